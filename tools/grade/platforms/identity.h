/* Whose submission a platform has handed us. */
#pragma once

#include "grade/marking.h"

/* Adds the ids that the platform gives, each member's for a group, unless there is one already.
 * `platform` is -1 for none. Fails if it gives none and questions are drawn, since a sheet's own
 * word would let a friend's earn its marks. */
bool grade_identify(int platform, const grade_assignment *assignment, grade_submission *submission,
                    cs_error *error);

/* The ids that these stand for; either may be NULL. A roster may have a whole address, or only its
 * first part. A student may have typed their own number, so it never passes for an address. */
void grade_add_address(const char *address, cs_words *ids);
void grade_add_number(const char *number, cs_words *ids);
