/* The names that Canvas, Moodle and Brightspace give to the entries of their downloads. */
#pragma once

#include "base/span.h"

typedef enum {
    GRADE_FROM_LECTURER,
    GRADE_FROM_CANVAS,
    GRADE_FROM_MOODLE,
    GRADE_FROM_BRIGHTSPACE,
    GRADE_FROM_GRADESCOPE
} grade_source;

/* The spans lie in the entry's name. */
typedef struct {
    grade_source source;
    cs_span person, number; /* the platform's own for them; either may be empty */
    cs_span prefix;         /* all that the platform added */
    const char *file;       /* the student's own name for it; empty for a platform's folder */
    int64_t time;           /* later is greater; 0 if unknown */
    bool is_late;
} grade_download_name;

/* The source is GRADE_FROM_LECTURER if it is like none of them. */
grade_download_name grade_read_download_name(const char *entry);

/* Canvas calls a csim.c that is handed in again csim-1.c. Gives the name as it was. */
cs_string grade_without_canvas_suffix(const char *name);
