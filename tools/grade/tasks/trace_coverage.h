/* What a simulator task's traces make happen, and so what they can test. */
#pragma once

#include "grade/assignment.h"
#include "machine/machine.h"

/* Start it as {0}. */
typedef struct {
    const cs_config *config; /* NULL if the case is not run on our machine */
    uint16_t reached[CS_MAX_STATES][CS_PROTOCOL_EVENTS]; /* a bit for each next state */
    unsigned possible, seen;                             /* a bit for each cache event */
} grade_coverage;

/* Starts to follow a run on `config`, which must outlast the coverage. */
cs_observer grade_coverage_observer(grade_coverage *coverage, const cs_config *config);

/* Takes in the counts at the end of that run. */
void grade_coverage_finish(grade_coverage *coverage, const cs_machine *machine);

/* With `upgrade: false`, for one, a table has transitions for a transaction that nothing sends. */
bool grade_is_sent(const cs_protocol *protocol, unsigned transaction);

/* simulator_task.c */
const grade_coverage *grade_coverage_of(const grade_test *test);

/* A line for each thing that no case of a simulator task reaches. */
void grade_list_gaps(const grade_assignment *assignment, cs_text *out);
