/* The lines that cores take from one another, and who uses which of their bytes. */
#pragma once

#include "machine/machine.h"

enum { CS_SHARING_CLASSES = 4, CS_MOST_USES = 1024 };

/* A mask has a bit for each of the line's first 64 bytes, or for each 64th of a longer line. */
typedef struct {
    uint32_t thread, site;
    uint64_t read, written;
    uint64_t blamed; /* sharing misses and upgrades */
} cs_line_use;

typedef struct {
    uint64_t address;
    uint64_t counts[CS_SHARING_CLASSES]; /* from CS_TRUE_SHARING on */
    cs_line_use *uses;                   /* since the line was first taken */
    size_t use_count;
} cs_contended_line;

typedef struct {
    cs_machine *machine;
    unsigned line_shift, grain_shift;
    cs_map lines;
    const cs_level *first;
    int miss_class; /* on the current access, or -1 */
} cs_contention;

/* Starts to observe a machine that has a classifier. NULL when memory runs out. */
cs_contention *cs_contention_new(cs_machine *machine);
void cs_contention_free(cs_contention *contention);

/* The lines with any sharing miss or upgrade, most first. Free the array, but not its uses. */
cs_contended_line *cs_rank_contention(const cs_contention *contention, size_t *count);

static inline uint64_t cs_true_sharing_of(const cs_contended_line *line) {
    return line->counts[0] + line->counts[CS_TRUE_SHARING_UPGRADES - CS_TRUE_SHARING];
}

static inline uint64_t cs_false_sharing_of(const cs_contended_line *line) {
    return line->counts[CS_FALSE_SHARING - CS_TRUE_SHARING] +
           line->counts[CS_FALSE_SHARING_UPGRADES - CS_TRUE_SHARING];
}
