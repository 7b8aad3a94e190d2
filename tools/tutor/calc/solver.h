/* The solver behind `calc`: from some of a topic's quantities, all that follow. */
#pragma once

#include "base/text_buffer.h"
#include "config/gpu.h"
#include "tutor/calc/units.h"

typedef enum {
    TUTOR_IS_FREE,
    TUTOR_IS_GIVEN,
    TUTOR_IS_ASSUMED,
    TUTOR_IS_FOUND,
    TUTOR_IS_BOUNDED, /* any value from `value` to `most` fits */
} tutor_standing;

typedef struct {
    tutor_standing standing;
    bool is_mentioned; /* even as "?", which asks for one that would be assumed */
    double value, most;
    const tutor_rule *rule; /* that it was found by; another's, if that had to be solved for it */
    unsigned givens;        /* a bit for each given or assumed quantity that it rests on */
} tutor_result;

/* Start it as {.topic = ...}, with a variant if the topic has those that a user names. */
typedef struct {
    const tutor_topic *topic;
    const char *variant;
    tutor_scale scale;
    tutor_result results[TUTOR_MOST_QUANTITIES]; /* in the order of the topic's quantities */
    unsigned order[TUTOR_MOST_QUANTITIES];       /* in which they were found */
    unsigned found;
} tutor_calculation;

const tutor_topic *tutor_topic_named(const char *name, cs_error *error);

/* Its index among the topic's, or -1. */
int tutor_quantity_named(const tutor_topic *topic, const char *name, size_t length);

/* Takes a quantity or a shorthand, such as "parallel" and "80%", or "size" and "76x62". */
bool tutor_give(tutor_calculation *calculation, const char *name, const char *text,
                cs_error *error);

/* Gives the occupancy topic the limits of this GPU's multiprocessors. */
bool tutor_give_gpu(tutor_calculation *calculation, const cs_gpu_config *gpu, cs_error *error);

/* Fails if the givens contradict each other, are impossible, or are too few to find anything. */
bool tutor_calculate(tutor_calculation *calculation, cs_error *error);

/* NAN unless it has one value. */
double tutor_calculated(const tutor_calculation *calculation, const char *name);

bool tutor_rule_applies(const tutor_calculation *calculation, const tutor_rule *rule);

/* The rule and the numbers that gave the result which was found `place`th. */
void tutor_show_working(const tutor_calculation *calculation, unsigned place, cs_text *rule,
                        cs_text *numbers);
