/* The kinds of value in an assignment that a field table cannot read. Each reader takes a map and a
 * key, and leaves its result alone if the key is absent. */
#pragma once

#include "base/process.h"
#include "base/random.h"
#include "config/machine.h"

#define GRADE_KEY(name)                                                                            \
    { name, CS_OTHER }

/* NULL, with an error, if it is absent. */
const cs_node *grade_need(const cs_node *map, const char *key, cs_error *error);

/* A list with something in it, or NULL with an error. */
const cs_node *grade_need_list(const cs_node *map, const char *key, cs_error *error);

bool grade_read_text(const cs_node *map, const char *key, const char **text, cs_error *error);

bool grade_read_choice(const cs_node *map, const char *key, const char *const *choices, int *index,
                       cs_error *error);

bool grade_read_whole(const cs_node *map, const char *key, uint64_t least, uint64_t most,
                      uint64_t *value, cs_error *error);

/* From 0 to 1,000,000; a share may be like 2%. */
bool grade_read_real(const cs_node *map, const char *key, double *value, cs_error *error);

/* A list, or one value that blanks part into words. */
bool grade_read_words(const cs_node *map, const char *key, cs_words *words, cs_error *error);

/* The machine that the key `machine` of each of these describes; the later changes the earlier. */
bool grade_read_machine(const cs_node *outer, const cs_node *inner, cs_config *config,
                        cs_error *error);

/* Puts the node's place before the error's message, and is false. */
bool grade_blame(const cs_node *node, cs_error *error);

/* An assignment that opened once must always open, so what a command refuses as doubtful gets a
 * note here, which says how it was read. */
void grade_note_doubt(const cs_node *node, cs_error *doubt, const char *reading);

/* A generator that depends on each of these words, up to a NULL, but not on their case. */
cs_random grade_seed(const char *const *words);
#define GRADE_SEED(...) grade_seed((const char *const[]){__VA_ARGS__, NULL})
