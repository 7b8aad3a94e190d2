/* A class's marks, and how we write them for people and for programs. */
#pragma once

#include "grade/class/handins.h"

typedef struct {
    double score, tasks[GRADE_MOST_TASKS];
    bool is_withheld[GRADE_MOST_TASKS]; /* until a person has looked into it */
    bool is_full;
} grade_scores;

typedef struct grade_row {
    char id[NAME_MAX + 1];
    const grade_student *student;  /* on the roster; or NULL */
    const grade_handin *handin;    /* or NULL */
    const struct grade_row *first; /* of its student, if this is another hand-in of theirs */
    bool may_have_handed_in;       /* though none is known to be theirs */
    grade_scores scores;
    cs_text notes, matches; /* for a person; and routine */
    cs_text feedback;
} grade_row;

/* Start it as {0}, but for the first two. The roster's students come first, in its order. */
typedef struct {
    const grade_assignment *assignment;
    const grade_roster *roster;
    grade_row *rows;
    size_t count;
} grade_gradebook;

void grade_gradebook_free(grade_gradebook *book);

/* Adds each line to a row's notes or matches, as far as they have room. */
void grade_add_notes(cs_text *notes, const char *lines);

/* Whether no task is withheld, so that there is a score. */
bool grade_is_marked(const grade_row *row);

void grade_write_gradebook_csv(const grade_gradebook *book, cs_text *out);
void grade_write_gradebook_json(const grade_gradebook *book, cs_text *out);
