#include "grade/quiz/answer_match.h"
#include "harness.h"

typedef struct {
    const char *key, *right[10], *wrong[12];
} spellings;

static void check_spellings(const char *name, const spellings *answers) {
    grade_cell cell = {0};
    memcpy(cell.name, name, strlen(name));
    grade_accept_typed(&cell, answers->key);
    REQUIRE(grade_is_right(&cell, answers->key, -1), "%s is not itself", answers->key);
    for (const char *const *given = answers->right; *given; given++) {
        REQUIRE(grade_is_right(&cell, *given, -1), "%s is %s", *given, answers->key);
    }
    for (const char *const *given = answers->wrong; *given; given++) {
        REQUIRE(!grade_is_right(&cell, *given, -1), "%s is not %s", *given, answers->key);
    }
    grade_cell_free(&cell);
}

START_TEST(equivalent_spellings_count) {
    static const spellings cases[] = {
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
        {"1.2 G", {"1.2", "1.2G"}, {"1.2 M"}},
    };
    for (size_t i = 0; i < CS_COUNT_OF(cases); i++) {
        check_spellings("", &cases[i]);
    }
}
END_TEST

/* A byte is 8 bits, a K of them 1024, and a K of anything a second 1000. */
START_TEST(units_count) {
    static const spellings cases[] = {
        {"128 bytes",
         {"128", "1024 bits", "1 Kbit", "128B", "128 b", "128-byte lines", "128 (bytes)", "2^7 B"},
         {"128 bits", "1024", "128 words", "128 lines", "128 KB", "128 B/s", "128 B (128 bits)"}},
        {"32 KB",
         {"32kb", "32 kilobytes", "32 KiB", "256 Kb", "32K", "32 768 B", "32.768 kB"},
         {"32 Kb", "32 Kbit", "256 kb", "32", "32 MB", "32 KB or 256 Kb"}},
        {"20 bits", {"20", "20b", "20-bit", "2.5 bytes", "twenty"}, {"20 B", "20 bytes", "2000%"}},
        {"7.976 ns",
         {"7.976 nanoseconds", "7,976 ps", "7.98 nsec", "7.976 \xC3\x97 10^-9 s"},
         {"7.976 microseconds", "7.976 cycles", "7.976x", "7.976 bytes", "at least 7.976 ns"}},
        {"90 seconds", {"90", "1.5 minutes", "ninety secs"}, {"90 h", "5Ah"}},
        {"25.6 GB/s",
         {"25.6", "204.8 Gbps", "25600 MBps", "25.6 gigabytes per second", "25.6 G/s", "25.6gb/s"},
         {"25.6 Gb/s", "25.6 Gbit/s", "25.6 GB", "25.6 GFLOPS", "25.6 GiB/s"}},
        {"1800 GFLOPS", {"1.8 teraflops", "1800 GFLOP/s"}, {"1800 GB/s", "1800 TFLOPS"}},
        {"2.5 GHz", {"2.5", "2500 MHz"}, {"2.5 MHz", "2.5 ns"}},
        {"4.52x",
         {"4.52", "4.52\xC3\x97", "\xC3\x97 4.52", "4.5 times", "about 4.5", "452 percent"},
         {"4.52%", "4.52 s", "4.52 cores", "up to 4.52"}},
        {"4-way", {"4", "four ways", "4-way set associative"}, {"4 sets", "2-way or 4-way"}},
        {"64", {"sixty-four", "64 bits", "64 bytes", "64 ns", "64 cycles"}, {"64 KB", "64 cats"}},
        {"1M", {"1048576", "1 M", "1 MiB"}, {"1", "1 miss"}},
        {"4.000", {"4", "4.000 ns"}, {"4000"}},
        {"3CC", {"0x3CC"}, {"3 cycles"}},
        {"2/1", {"2"}, {"1"}},
    };
    for (size_t i = 0; i < CS_COUNT_OF(cases); i++) {
        check_spellings("", &cases[i]);
    }
}
END_TEST

START_TEST(a_cells_name_may_give_its_unit) {
    check_spellings("tag_bits", &(spellings){"16", {"2 bytes", "16 tag bits"}, {"16 bytes"}});
    check_spellings("size_kb", &(spellings){"32", {"32", "32 KB", "32768 B"}, {"32 bytes"}});
    check_spellings("time_ns", &(spellings){"1500", {"1.5 us"}, {"1500 ms"}});
    check_spellings("misses", &(spellings){"4", {"4 cache misses", "4 times"}, {"4 hits"}});
    check_spellings("line", &(spellings){"64", {"64 bytes"}});
    check_spellings("latency_min", &(spellings){"4", {"4 cycles"}});
    check_spellings("hits", &(spellings){"0.75", {"75%"}});
    check_spellings("s", &(spellings){"4", {"4 bits"}});
    check_spellings("cost_of_misses", &(spellings){"400", {"400 cycles"}});
}
END_TEST

SUITE(grade, equivalent_spellings_count, units_count, a_cells_name_may_give_its_unit)
