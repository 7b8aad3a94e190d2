#include "page/chart_axis.h"

#include <math.h>

static const double slack = 1e-9;

bool page_is_logarithmic(page_scale scale) {
    return scale == PAGE_LOG_BYTES || scale == PAGE_LOG_2 || scale == PAGE_LOG_10;
}

static double along(page_scale scale, double value) {
    return scale == PAGE_LOG_10 ? log10(value) : page_is_logarithmic(scale) ? log2(value) : value;
}

static double round_step(page_scale scale, double least) {
    if (scale == PAGE_BYTES) {
        return exp2(ceil(log2(fmax(least, 1))));
    }
    double decade = pow(10, floor(log10(least)));
    double digit = least / decade - slack;
    return decade * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

page_axis_range page_range_of(page_scale scale, double least, double most, unsigned steps) {
    page_axis_range range = {.scale = scale};
    if (page_is_logarithmic(scale)) {
        range.low = floor(along(scale, least) + slack);
        range.high = fmax(ceil(along(scale, most) - slack), range.low + 1);
        range.step = ceil((range.high - range.low) / steps);
    } else {
        most = most > 0 ? most : 1;
        range.step = round_step(scale, most / steps);
        range.high = ceil(most / range.step - slack) * range.step;
    }
    return range;
}

double page_place_on(const page_axis_range *range, double value) {
    return (along(range->scale, value) - range->low) / (range->high - range->low);
}

unsigned page_tick_count(const page_axis_range *range) {
    return 1 + (unsigned)((range->high - range->low) / range->step + slack);
}

double page_tick(const page_axis_range *range, unsigned index) {
    double at = range->low + index * range->step;
    return page_is_logarithmic(range->scale) ? pow(range->scale == PAGE_LOG_10 ? 10 : 2, at) : at;
}

cs_string page_show_tick(page_scale scale, double value) {
    static const char *const decimal[] = {"", "k", "M", "G", "T", "P", "E"};
    static const char *const binary[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
    bool is_size = scale == PAGE_BYTES || scale == PAGE_LOG_BYTES;
    bool is_plain = scale == PAGE_LOG_2 || (!is_size && value < 1e4);
    double base = is_size ? 1024 : 1000;
    unsigned power = 0;
    for (; !is_plain && value >= base && power + 1 < CS_COUNT_OF(decimal); power++) {
        value /= base;
    }
    const char *unit = (is_size ? binary : decimal)[power];
    return cs_string_of("%.7g%s", value, scale == PAGE_PERCENT ? "%" : unit);
}
