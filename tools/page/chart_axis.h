/* An axis of a chart: its range, and round numbers to mark on it. */
#pragma once

#include "page/chart.h"

/* `low`, `high` and `step` are exponents on a logarithmic scale. */
typedef struct {
    page_scale scale;
    double low, high, step;
} page_axis_range;

bool page_is_logarithmic(page_scale scale);

/* Covers `least` to `most`, and 0 too if the scale is linear, in at most `steps` steps. */
page_axis_range page_range_of(page_scale scale, double least, double most, unsigned steps);

/* From 0 at the low end to 1 at the high end. */
double page_place_on(const page_axis_range *range, double value);

unsigned page_tick_count(const page_axis_range *range);
double page_tick(const page_axis_range *range, unsigned index);
cs_string page_show_tick(page_scale scale, double value);
