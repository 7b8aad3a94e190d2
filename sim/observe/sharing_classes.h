/* Telling true sharing from false, by the bytes that each core uses and writes. */
#pragma once

#include "machine/machine.h"

typedef struct cs_sharing cs_sharing;

/* Starts to observe a machine whose private lines have this size, and to count the classes of its
 * upgrades. NULL when memory runs out. */
cs_sharing *cs_sharing_new(cs_machine *machine, unsigned line_bytes);
void cs_sharing_free(cs_sharing *sharing);

/* For a lookup that missed: CS_TRUE_SHARING, CS_FALSE_SHARING, or -1 if no core took the line. */
int cs_sharing_class(const cs_sharing *sharing, const cs_event *lookup);

/* Counts a class at a level, and tells the observers. */
void cs_count_class(cs_level *level, unsigned counter, uint64_t line);
