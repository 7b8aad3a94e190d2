/* The results of one submission: for people, for programs, and as each platform wants them. */
#pragma once

#include "grade/marking.h"
#include "report/json.h"

typedef void grade_writer(const grade_results *results, cs_text *out);

typedef struct {
    grade_writer *write;
    double seconds; /* a little less than it allows by default */
} grade_platform;

extern const char *const grade_platform_names[];
extern const grade_platform grade_platforms[];

grade_writer grade_write_text, grade_write_json;

cs_string grade_show_points(double points);
json_t *grade_json_points(double points);
