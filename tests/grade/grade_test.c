#include "grade/quiz/answer_match.h"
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

SUITE(grade, equivalent_spellings_count)
