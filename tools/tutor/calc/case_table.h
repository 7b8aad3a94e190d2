/* What report.c and case_table.c share. */
#pragma once

#include "tutor/calc/report.h"

static inline bool tutor_names_variants(const tutor_topic *topic) {
    return topic->variants && !topic->variants->signs;
}

/* report.c */
bool tutor_is_answer(const tutor_calculation *sum, unsigned index);
cs_string tutor_name_case(const tutor_cases *cases, const tutor_calculation *sum);
cs_string tutor_show_limit(const tutor_calculation *sum, const tutor_limit *limit);
void tutor_add_result(const tutor_calculation *sum, unsigned index, const tutor_sheet *sheet,
                      cs_table *table);

/* case_table.c */
void tutor_write_variants(const tutor_cases *cases, const tutor_sheet *sheet);
void tutor_write_cases(const tutor_cases *cases, const tutor_sheet *sheet);
