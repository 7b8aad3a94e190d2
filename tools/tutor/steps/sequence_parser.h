/* The grammar of a sequence: it cuts a text into clauses, and leaves their operands unread. */
#pragma once

#include "tutor/steps/sequence.h"

enum { TUTOR_WORD_BYTES = 96, TUTOR_NO_PROCESSOR = -1 };

typedef struct {
    char text[TUTOR_WORD_BYTES];
} tutor_word;

typedef struct {
    tutor_item item; /* but for its address and thread */
    int processor;   /* as it was numbered */
    tutor_word operand;
    bool is_variable; /* else the operand is an address, or a range of them */
    bool was_joined;  /* to its verb, as in R1 */
} tutor_clause;

typedef struct {
    const char *option;        /* that errors blame */
    const char *at;            /* the rest of the text */
    const cs_protocol *states; /* if a clause may be "P1 S u" */
    bool numbers_processors;
    unsigned radix; /* that was asked for, or 0 */
    int processor;  /* the last that was named; start it as TUTOR_NO_PROCESSOR */
    unsigned count; /* of clauses so far */
} tutor_parser;

/* Sets *more to false at the end of the text. */
bool tutor_next_clause(tutor_parser *parser, tutor_clause *clause, bool *more, cs_error *error);

/* The number in P1, C0 or CPU2, or TUTOR_NO_PROCESSOR. */
int tutor_processor_number(const char *word);

/* Splits "8-15" or "8..15" at its mark. False, with `last` the same as `first`, for one address. */
bool tutor_split_range(const char *operand, tutor_word *first, tutor_word *last);
