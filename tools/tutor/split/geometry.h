/* The solver behind `split`. A machine has six sizes, and every given is the ratio of two of them:
 * "sets" is a way over a line, "tag bits" the log of memory over a way. A ratio is determined when
 * a chain of givens joins its two sizes, and givens contradict each other when a loop disagrees. */
#pragma once

#include "base/error.h"
#include "tutor/amount.h"

/* The first three are in the order of tutor_unit. A way is one line from every set. */
typedef enum {
    TUTOR_BYTE,
    TUTOR_WORD,
    TUTOR_LINE,
    TUTOR_WAY,
    TUTOR_CACHE,
    TUTOR_MEMORY,
    TUTOR_SIZES
} tutor_size;

typedef enum {
    TUTOR_GIVEN_MEMORY,
    TUTOR_GIVEN_ADDRESS_BITS,
    TUTOR_GIVEN_CACHE,
    TUTOR_GIVEN_LINE,
    TUTOR_GIVEN_WAYS,
    TUTOR_GIVEN_LINES,
    TUTOR_GIVEN_SETS,
    TUTOR_GIVEN_TAG_BITS,
    TUTOR_GIVEN_INDEX_BITS,
    TUTOR_GIVEN_OFFSET_BITS,
    TUTOR_GIVEN_WORD,
    TUTOR_GIVENS
} tutor_given;

extern const char *const tutor_given_names[]; /* as options */

typedef struct {
    const char *typed[TUTOR_GIVENS]; /* NULL where it was not given; they outlast the answer */
    tutor_unit unit;                 /* what an address counts, or TUTOR_NO_UNIT to infer it */
} tutor_question;

typedef enum {
    TUTOR_UNKNOWN,
    TUTOR_STATED,
    TUTOR_DERIVED, /* from its two sizes' ratios to `via` */
    TUTOR_FORCED,  /* it is 1, because it divides something that is 1 */
    TUTOR_KEPT,    /* from before the ways were changed */
} tutor_origin;

typedef struct {
    tutor_origin origin;
    tutor_ratio value;
    tutor_size via;
    unsigned givens; /* a bit for each that it rests on */
} tutor_fact;

typedef struct {
    tutor_question question;
    tutor_unit unit;
    bool assumed_word;    /* 4 bytes, to join sizes in words with sizes in bytes */
    bool rounded_memory;  /* up to a power of two */
    unsigned bare_sizes;  /* a bit for each size that had no unit */
    tutor_unit bare_unit; /* bytes or, if that is impossible, what an address counts */
    tutor_fact facts[TUTOR_SIZES][TUTOR_SIZES]; /* [smaller][larger]: how many make the larger */
} tutor_geometry;

/* Fails on a given that is unreadable or impossible, and names those that contradict. */
bool tutor_solve(const tutor_question *question, tutor_geometry *geometry, cs_error *error);

/* The same cache and memory, arranged in other ways. */
bool tutor_rearrange(const tutor_geometry *old, const char *ways, tutor_geometry *geometry,
                     cs_error *error);

static inline bool tutor_knows(const tutor_geometry *geometry, unsigned small, unsigned large) {
    return small == large || geometry->facts[small][large].origin != TUTOR_UNKNOWN;
}

/* 0 if it is not determined, or is too large to hold. */
uint64_t tutor_count(const tutor_geometry *geometry, unsigned small, unsigned large);

/* The bits that number the small sizes in the large. -1 if not determined, or no power of two. */
int tutor_bits(const tutor_geometry *geometry, unsigned small, unsigned large);

const char *tutor_fact_name(unsigned small, unsigned large);
cs_string tutor_show_fact(const tutor_geometry *geometry, unsigned small, unsigned large);

/* Whether the question gives it as a number of bits. */
bool tutor_is_given_width(const tutor_fact *fact);

/* "any one of --line, --lines or --sets", to determine everything; empty if nothing is free. */
cs_string tutor_what_would_settle(const tutor_geometry *geometry);
