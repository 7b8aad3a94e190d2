/* The miss-ratio curve against the engine, and the working set against plain counting. */
#include "harness.h"
#include "report/reuse_and_working_set.h"

#include <stdlib.h>

enum { ROUNDS = 60, REFERENCES = 5000, SPAN = 1 << 13, POINTS = 12 };

/* Longer than the slots that the distances start with, so that they are renumbered. */
static cs_reuse random_reuse(cs_random *random, cs_ref *refs, cs_reuse_options options) {
    static const uint16_t sizes[] = {0, 0, 1, 4, 8, 40};
    uint32_t span = SPAN >> cs_random_below(random, 6);
    uint64_t base = cs_random_below(random, 2) ? 0 : -(uint64_t)span;
    size_t count = 1 + cs_random_below(random, REFERENCES);
    for (size_t i = 0; i < count; i++) {
        bool again = i > 20 && cs_random_below(random, 2);
        refs[i] =
            (cs_ref){again ? refs[i - 1 - cs_random_below(random, 20)].address
                           : base + cs_random_below(random, span),
                     0, PICK(random, sizes), (uint16_t)cs_random_below(random, CS_REFERENCE_KINDS)};
    }
    cs_reuse reuse = cs_reuse_new(options);
    cs_error error;
    REQUIRE(cs_reuse_add(&reuse, (cs_batch){refs, count}, &error), "%s", error.message);
    ck_assert_uint_eq(reuse.references + reuse.skipped, count);
    return reuse;
}

START_TEST(each_point_of_the_curve_equals_the_fully_associative_lru_run) {
    static const char *const holdings[] = {"data", "instructions", "all"};
    static cs_ref refs[REFERENCES];
    cs_random random = {3};
    for (int round = 0; round < ROUNDS; round++) {
        cs_reuse_options options = {1U << cs_random_below(&random, 7), cs_random_below(&random, 3)};
        cs_reuse reuse = random_reuse(&random, refs, options);
        cs_curve_point points[POINTS];
        for (size_t i = 0; i < POINTS; i++) {
            points[i].lines = i ? points[i - 1].lines + 1 + cs_random_below(&random, 1U << i) : 1;
        }
        cs_reuse_curve(&reuse, points, POINTS);
        for (size_t i = 0; i < POINTS; i++) {
            cs_text yaml = {0};
            cs_text_printf(&yaml, "caches: [{size: %u, line: %u, ways: full, holds: %s}]",
                           (unsigned)points[i].lines * options.line, options.line,
                           holdings[options.holds]);
            cs_config config = config_of(yaml.bytes);
            cs_simulation run = simulate(&config, (cs_run_options){0},
                                         (cs_batch){refs, reuse.references + reuse.skipped});
            REQUIRE(points[i].misses == cs_cache_total(run.machine, 0, CS_MISSES) &&
                        reuse.accesses - points[i].misses ==
                            cs_cache_total(run.machine, 0, CS_HITS),
                    "round %d differs on %s", round, yaml.bytes);
            cs_simulation_free(&run);
            cs_text_free(&yaml);
        }
        cs_reuse_free(&reuse);
    }
}
END_TEST

static uint64_t count_lines(const cs_ref *refs, size_t count, unsigned line) {
    bool seen[2 * SPAN] = {false};
    uint64_t lines = 0;
    for (const cs_ref *ref = refs; ref < refs + count; ref++) {
        for (uint64_t i = 0; i < cs_max(ref->size, 1) && ref->address + i >= ref->address; i++) {
            bool *flag = &seen[(ref->address + i) / line % CS_COUNT_OF(seen)];
            lines += !*flag;
            *flag = true;
        }
    }
    return lines;
}

START_TEST(the_working_set_is_the_lines_of_each_window) {
    static cs_ref refs[REFERENCES];
    cs_random random = {4};
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t window = round % 2 ? 1 + cs_random_below(&random, 900) : 0;
        cs_reuse reuse = random_reuse(&random, refs, (cs_reuse_options){8, CS_HOLDS_ALL, window});
        uint64_t length = cs_reuse_period_length(&reuse);
        ck_assert(window ? length == window : reuse.period_count <= CS_MOST_CHOSEN_PERIODS);
        ck_assert_uint_eq(reuse.period_count, (reuse.references + length - 1) / length);
        for (size_t i = 0; i < reuse.period_count; i++) {
            size_t count = cs_min(length, reuse.references - i * length);
            REQUIRE(cs_reuse_working_set(&reuse, i) == count_lines(refs + i * length, count, 8),
                    "round %d differs in window %zu", round, i);
        }
        cs_reuse_free(&reuse);
    }
}
END_TEST

SUITE(reuse, each_point_of_the_curve_equals_the_fully_associative_lru_run,
      the_working_set_is_the_lines_of_each_window)
