/* Many LRU caches in one pass. A set of w ways holds the w most recent of its lines, so one stack
 * of lines for each set serves every cache with that line size and that number of sets.
 *
 * The stacks only stand in for real machines. At the end of the trace, or at the first record that
 * they cannot model, each machine is given the lines and the counts that it would have had. */
#pragma once

#include "machine/machine.h"

typedef struct cs_stacks cs_stacks;

bool cs_stacks_suit(const cs_machine *machine);

/* Whether the configs of two machines that suit can share stacks. */
bool cs_stacks_match(const cs_config *one, const cs_config *other);

/* The machines must be new, unobserved and matching. NULL when memory runs out. */
cs_stacks *cs_stacks_new(cs_machine *const *machines, size_t count);
void cs_stacks_free(cs_stacks *stacks);

/* Returns the records from the first that needs a real machine; mostly none. */
cs_batch cs_stacks_feed(cs_stacks *stacks, cs_batch batch);

void cs_stacks_reset_counts(cs_stacks *stacks);

/* Brings every machine up to date. After this the stacks can only be freed. */
void cs_stacks_hand_over(cs_stacks *stacks);
