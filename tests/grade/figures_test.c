#include "grade/tasks/output_pattern.h"
#include "grade/tasks/shrink_trace.h"
#include "harness.h"

static int64_t count_in(const char *output, const char *pattern, unsigned core) {
    cs_text text = {0};
    grade_printed printed;
    cs_text_add(&text, output);
    bool found = grade_find_number(pattern, core, true, &text, &printed);
    cs_text_free(&text);
    return found ? (int64_t)printed.number.value : -1;
}

START_TEST(patterns_find_their_number) {
    ck_assert_int_eq(count_in("hits:4 misses:5", "misses: {}", 0), 5);
    ck_assert_int_eq(count_in("read_misses: 1\nMisses :  12,345\n", "misses: {}", 0), 12345);
    ck_assert_int_eq(
        count_in("cache 10\n misses 7\ncache 1\n misses 8", "cache {core} ... misses {}", 1), 8);
    ck_assert_int_eq(count_in("misses: 0.25", "misses: {}", 0), -1);
    ck_assert_int_eq(count_in("misses: -3", "misses: {}", 0), -1);
    ck_assert_int_eq(count_in("misses: 18446744073709551621", "misses: {}", 0), -1);
}
END_TEST

START_TEST(patterns_prefer_the_line_that_fits_best) {
    static const char per_core[] = "core {core} ... misses {}";
    ck_assert_int_eq(count_in("Read misses = 5\n  Misses = 6", "Misses = {}", 0), 6);
    ck_assert_int_eq(count_in("Read misses = 5\nTotal misses = 6", "Misses = {}", 0), 6);
    ck_assert_int_eq(count_in("Total misses = 9\nMisses = 6\nMisses = 7", "Misses = {}", 0), 6);
    ck_assert_int_eq(count_in("read-misses:5 hits:1 misses:6", "misses: {}", 0), 6);
    ck_assert_int_eq(count_in("Cache misses = 5", "Misses = {}", 0), 5);
    ck_assert_int_eq(count_in("core 0\nread misses 1\nmisses 2\ncore 1\nmisses 3", per_core, 0), 2);
    ck_assert_int_eq(count_in("core 0 data misses 1\nmisses 9", per_core, 0), 1);
    ck_assert_int_eq(count_in("core 0\nL1 misses 1\ncore 1\nL1 misses 2\nmisses 3", per_core, 0),
                     1);
}
END_TEST

START_TEST(a_core_never_takes_anothers_figure) {
    static const char per_core[] = "core {core} ... misses {}";
    static const char by_counter[] =
        "core 0 hits 1\ncore 1 hits 2\ncore 0 misses 3\ncore 1 misses 4";
    ck_assert_int_eq(count_in("core 0\ncore 1\nmisses 1", per_core, 0), -1);
    ck_assert_int_eq(count_in("core 0\nlost to core 1: 7\nmisses 2", per_core, 0), 2);
    ck_assert_int_eq(count_in(by_counter, per_core, 0), 3);
    ck_assert_int_eq(count_in(by_counter, per_core, 1), 4);
    ck_assert_int_eq(count_in(by_counter, "core {core+1} ... misses {}", 0), 4);
}
END_TEST

static grade_trial_outcome has_both(void *trials, const cs_text *trace) {
    ++*(unsigned *)trials;
    const char *text = cs_text_string(trace);
    return strstr(text, "<123>") && strstr(text, "<877>") ? GRADE_FAULT_SHOWS : GRADE_FAULT_GONE;
}

START_TEST(shrinking_keeps_only_what_shows_the_fault) {
    cs_text trace = {0};
    unsigned trials = 0;
    for (unsigned i = 0; i < 1000; i++) {
        cs_text_printf(&trace, "<%u>\n", i);
    }
    grade_shrink(&trace, 1, has_both, &trials);
    ck_assert_str_eq(trace.bytes, "<0>\n<123>\n<877>\n");
    ck_assert_uint_lt(trials, 100);
    cs_text_free(&trace);
}
END_TEST

SUITE(figures, a_core_never_takes_anothers_figure, patterns_find_their_number,
      patterns_prefer_the_line_that_fits_best, shrinking_keeps_only_what_shows_the_fault)
