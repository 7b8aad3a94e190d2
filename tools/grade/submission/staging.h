/* A private folder for what is unpacked. It is removed however we end, even by SIGKILL. */
#pragma once

#include "grade/files.h"

/* Start it as {0}. */
typedef struct {
    grade_path folder; /* empty until it is open */
    pid_t janitor;     /* removes it once no process holds the lifeline; or 0 */
    int lifeline;
} grade_staging;

/* Does nothing if it is open. It goes under $TMPDIR, unless `outer` is another that is open. */
bool grade_staging_open(grade_staging *staging, const grade_staging *outer, cs_error *error);
void grade_staging_close(grade_staging *staging);
