/* Whose submission a platform has handed us. */
#pragma once

#include "grade/marking.h"

/* Adds the ids that the platform gives, unless there is one already. `platform` is -1 for none. */
bool grade_identify(int platform, const grade_assignment *assignment, grade_submission *submission,
                    cs_error *error);
