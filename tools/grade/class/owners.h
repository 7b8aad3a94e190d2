/* Whose a hand-in is, when it is not named by their id. */
#pragma once

#include "grade/class/handins.h"

typedef struct {
    const char *id; /* NULL if it is nobody's in particular */
    bool is_certain;
} grade_owner;

/* The roster may be empty. If it is, or if there is no owner, the hand-in's claim may help. */
grade_owner grade_find_owner(const grade_assignment *assignment, const grade_roster *roster,
                             const grade_handin *handin);

bool grade_has_senders_name(const grade_student *student, const grade_handin *handin);

/* Appends the id on the first of its sheets that gives one. */
void grade_read_claim(const grade_file_listing *listing, cs_text *claim);
