#include "grade/quiz/answer_match.h"
#include "grade/roster.h"
#include "grade/tasks/output_pattern.h"
#include "grade/tasks/shrink_trace.h"
#include "harness.h"

START_TEST(equivalent_spellings_count) {
    static const struct {
        const char *key, *right[10], *wrong[12];
    } cases[] = {
        {"0x0CE7",
         {"0CE7", "0xce7", "ce7h", "0b110011100111", "00 1100 1110 0111", "3303"},
         {"CE8", "0x3303", "", "CE7 CE7"}},
        {"0x10",
         {"10", "16", "00010000", "10 (hex)", "16 in decimal", "0x10 (16)", "10000 = 0x10"},
         {"2", "0b10", "0x16", "16 (hex)", "10 (decimal)", "10 (binary)", "10 (11)"}},
        {"20",
         {"32-7-5 = 20", "tag = 32 - 12 = 20 bits", "20.", "(20)"},
         {"32-7-5 = 19", "19 = 20", "20 = 19", "19 or 32-12 = 20", "a = 19, b = 20", "!= 20",
          ">= 20", "20?", "20 (or 19)", "20/1", "="}},
        {"7 cycles", {"7cc", "seven", "2 + 0.05*100 = 7 cycles"}, {"six", "7 ns"}},
        {"conflict",
         {"conflict miss", "Conflict."},
         {"miss", "not conflict", "conflict/capacity miss"}},
        {"BusRdX", {"Bus Read Exclusive"}, {"BusRd", "BusRd/X", "BusRd(x)"}},
        {"BusUpgr+Flush", {"BusUpgrade, flush"}, {"BusUpgrade", "Flush"}},
        {"E", {"e", "(E)"}, {"Exclusive", "A, E"}},
        {"4096", {"4,096", "4K", "0x1000", "4096.0", "4096 lines"}, {"4095", "4097", "4.096"}},
        {"3.3333", {"3.33", "3,33", "10/3", "3.36", "3.33x"}, {"3.37", "3.29", "3", "nan"}},
        {"12.6 ns", {"12.6", "12.6ns", "0.0126 us"}, {"12.6 ms", "13"}},
        {"41.667%", {"41.7%", "0.417", "41.7"}, {"0.417%", "43%"}},
        {"miss",
         {"Miss", "M"},
         {"hit", "-", "miss hit", "hit or miss", "hit/miss", "miss (hit)", "hit = miss",
          "hit->miss", ".", "()"}},
        {"-5", {"-5"}, {"5"}},
    };
    for (size_t i = 0; i < CS_COUNT_OF(cases); i++) {
        grade_cell cell = {0};
        grade_accept_typed(&cell, cases[i].key);
        for (const char *const *given = cases[i].right; *given; given++) {
            REQUIRE(grade_is_right(&cell, *given, -1), "%s is %s", *given, cases[i].key);
        }
        for (const char *const *given = cases[i].wrong; *given; given++) {
            REQUIRE(!grade_is_right(&cell, *given, -1), "%s is not %s", *given, cases[i].key);
        }
        grade_cell_free(&cell);
    }
}
END_TEST

static int64_t count_in(const char *output, const char *pattern, unsigned core) {
    cs_text text = {0};
    grade_printed_count printed;
    cs_text_add(&text, output);
    bool found = grade_find_count(pattern, core, &text, &printed);
    cs_text_free(&text);
    return found ? (int64_t)printed.count : -1;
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

START_TEST(rosters_as_spreadsheets_save_them) {
    static const char *const files[] = {
        "id,name\n007,Zo\xC3\xAB Ng\n",
        ("\xEF\xBB\xBF"
         "Class list;;\r\n;;\r\nFirst name;Surname;ID number\r\nZo\xC3\xAB;Ng;007\r\n;;\r\n"),
        "Email\tStudent ID\tFull Name\nz@example.edu\t\"007\"\t\"Zo\xEB Ng\""};
    for (size_t i = 0; i < CS_COUNT_OF(files); i++) {
        grade_roster roster = {0};
        cs_error error;
        REQUIRE(grade_parse_roster(files[i], strlen(files[i]), "r", &roster, &error), "%s",
                error.message);
        ck_assert_uint_eq(roster.count, 1);
        ck_assert_str_eq(roster.students->id, "007");
        ck_assert_str_eq(roster.students->name, "Zo\xC3\xAB Ng");
        grade_roster_free(&roster);
    }
}
END_TEST

SUITE(grade, equivalent_spellings_count, patterns_find_their_number,
      patterns_prefer_the_line_that_fits_best, shrinking_keeps_only_what_shows_the_fault,
      rosters_as_spreadsheets_save_them)
