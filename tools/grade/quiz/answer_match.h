/* One blank of a question: its right answers, and the spellings that count as them. */
#pragma once

#include "base/text_buffer.h"
#include "grade/quiz/quantity.h"
#include "grade/quiz/spelling.h"
#include "tutor/calc/units.h"

enum { GRADE_ANSWER_BYTES = 72 };

/* The longest answer that is read. */
typedef struct {
    char text[2 * GRADE_ANSWER_BYTES];
} grade_phrase;

typedef enum { GRADE_WORD, GRADE_NUMBER, GRADE_BITS } grade_form;

typedef struct {
    grade_form form;
    char text[GRADE_ANSWER_BYTES]; /* as a key shows it */
    double number;
    grade_unit unit;
    bool is_percentage;
    uint64_t bits;
    unsigned width;
    uint64_t span; /* how many addresses a line has, if this is its first */
} grade_answer;

/* Start it as {0}. */
typedef struct {
    char name[32];
    grade_answer *right;
    size_t count;
    bool failed; /* for lack of memory */
    /* Lists, as in spelling.h. */
    cs_text aliases; /* right too, though no key shows them */
    cs_text asides;  /* true here, so they may come with the answer */
    cs_text earlier; /* the state before, as in I->E */
} grade_cell;

void grade_cell_free(grade_cell *cell);

/* Each adds a right answer. */
void grade_accept_word(grade_cell *cell, const char *word);
void grade_accept_count(grade_cell *cell, uint64_t count, grade_unit unit);
void grade_accept_measure(grade_cell *cell, double value, tutor_measure measure, tutor_scale scale,
                          grade_unit unit);
void grade_accept_bits(grade_cell *cell, uint64_t value, unsigned width);

/* Adds to one of a cell's lists. Several words have | between them. */
void grade_add_words(cs_text *list, const char *words);

/* Adds a protocol's state to a list, with its names in full. */
void grade_add_state(cs_text *list, const char *state);

/* Adds the right answer that a lecturer typed, whose spelling says which form it has. */
void grade_accept_typed(grade_cell *cell, const char *text);

/* How far off a number may be. `tolerance` is a share; if it is negative, the usual rule holds. */
double grade_margin(const grade_answer *answer, double tolerance);

/* Whether it is one of the right answers, and nothing more. It must fit in a grade_phrase. */
bool grade_is_spelt_right(const grade_cell *cell, const char *given, double tolerance);

/* answer_extraction.c: the same, with whatever else a marker would allow. */
bool grade_is_right(const grade_cell *cell, const char *given, double tolerance);
