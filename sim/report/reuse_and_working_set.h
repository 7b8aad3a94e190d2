/* Reuse distances, the miss-ratio curve and the working set, for people and for programs. */
#pragma once

#include "report/json.h"
#include "run/reuse_distance.h"

typedef struct {
    uint64_t lines, misses;
} cs_curve_point;

/* Fills in the misses of points that are in order of their lines. */
void cs_reuse_curve(const cs_reuse *reuse, cs_curve_point *points, size_t count);

typedef enum { CS_CURVE, CS_DISTANCES, CS_WORKING_SET, CS_ALL_REUSE_TABLES } cs_reuse_table;

typedef struct {
    const cs_reuse *reuse;
    const cs_curve_point *points;
    size_t point_count;
} cs_reuse_report;

void cs_reuse_text(const cs_reuse_report *report, cs_reuse_table which, cs_text *out);
void cs_reuse_csv(const cs_reuse_report *report, cs_reuse_table which, cs_text *out);
json_t *cs_reuse_json(const cs_reuse_report *report);
