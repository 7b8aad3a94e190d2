/* A counter as an assignment names it: misses, L2.misses, cycles, memory.writes, or a GPU's. */
#pragma once

#include "machine/inspect.h"

/* A GPU's has only its index. `node` is for the message. */
bool grade_find_counter(const cs_config *config, const cs_node *node, const char *name,
                        cs_counter *counter, cs_error *error);
