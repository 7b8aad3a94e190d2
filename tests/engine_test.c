/* The engine against the plain model, over random machines and traces. */
#include "harness.h"
#include "model.h"

enum { MACHINES = 1500, REFERENCES = 1500 };

static bool chance(cs_random *random, unsigned one_in) {
    return cs_random_below(random, one_in) == 0;
}

static const char *either(cs_random *random, const char *usual, const char *other) {
    return chance(random, 3) ? other : usual;
}

static void add_cache(cs_random *random, cs_text *yaml, const char *role, unsigned line,
                      unsigned inclusion, bool plain) {
    static const unsigned way_counts[] = {1, 2, 3, 4, 7, 8, 9, 16, 17, 32};
    static const unsigned set_counts[] = {1, 2, 3, 4, 4, 5, 8, 16};
    unsigned ways = PICK(random, way_counts);
    const char *policy = chance(random, 30) ? "lru" : PICK(random, model_policies);
    policy = strcmp(policy, "plru") != 0 || cs_is_power_of_two(ways) ? policy : "lru";
    cs_text_printf(yaml,
                   "- {%s, size: %u, line: %u, ways: %u, replacement: %s, latency: %u, "
                   "read_through: %s, inclusion: %s",
                   role, ways * PICK(random, set_counts) * line, line, ways, policy,
                   1 + cs_random_below(random, 20), chance(random, 10) ? "false" : "true",
                   cs_inclusion_names[inclusion]);
    if (!plain) {
        cs_text_printf(yaml, ", write: %s, allocate: %s, sector: %u",
                       either(random, "back", "through"), either(random, "true", "false"),
                       chance(random, 4) ? line >> cs_random_below(random, 3) : line);
    }
    cs_text_add(yaml, "}\n");
}

/* Gives the kind of inclusion that the lower levels have. */
static unsigned random_machine(cs_random *random, cs_text *yaml) {
    static const char *const lower_names[] = {"name: L2, level: 2", "name: L3, level: 3"};
    unsigned inclusion = chance(random, 2) ? CS_NON_INCLUSIVE : 1 + cs_random_below(random, 2);
    unsigned line = 4U << cs_random_below(random, 3);
    bool plain = inclusion == CS_EXCLUSIVE || chance(random, 2);
    unsigned shape = cs_random_below(random, inclusion == CS_EXCLUSIVE ? 2 : 4);
    cs_text_add(yaml, "caches:\n");
    add_cache(random, yaml, shape < 2 ? "name: L1" : "name: L1, holds: data", line, 0, plain);
    if (shape == 3) {
        add_cache(random, yaml, "name: L1I, level: 1, holds: instructions", line, 0, true);
    }
    unsigned lower_levels = shape == 2 ? 0 : cs_random_below(random, 3);
    for (unsigned i = 0; i < cs_min(lower_levels, 2); i++) {
        line <<= inclusion != CS_EXCLUSIVE && chance(random, 3);
        add_cache(random, yaml, lower_names[i], line, inclusion, plain);
    }
    /* The model leaves out what becomes of a line that is in flight when its inclusive copy goes,
     * and the lines that a fill without a read reserves. The tester with values covers those. */
    bool free_hand = inclusion == CS_NON_INCLUSIVE;
    cs_text_printf(yaml,
                   "word: %u\nconventions: {straddle: %s, miss_order: %s, full_line_write: %s, "
                   "write_buffer: %s}\n",
                   1U << cs_random_below(random, 4), either(random, "split", "first"),
                   either(random, "writeback-first", free_hand ? "fill-first" : "writeback-first"),
                   either(random, "fetch", free_hand ? "no-fetch" : "fetch"),
                   either(random, "true", "false"));
    return inclusion;
}

static void random_trace(cs_random *random, cs_ref *refs) {
    static const uint16_t sizes[] = {0, 0, 0, 1, 4, 4, 8, 16, 40};
    uint32_t span = 64U << cs_random_below(random, 8);
    uint64_t base = chance(random, 2) ? 0 : UINT64_C(0xFEDCBA9876540000);
    for (size_t i = 0; i < REFERENCES; i++) {
        uint16_t size = PICK(random, sizes);
        uint64_t address = base + cs_random_below(random, span);
        if (i > 8 && chance(random, 2)) {
            address = refs[i - 1 - cs_random_below(random, 8)].address;
        }
        address -= cs_is_power_of_two(size) && chance(random, 2) ? address % size : 0;
        refs[i] = (cs_ref){address, 0, size, (uint16_t)cs_random_below(random, CS_REFERENCE_KINDS)};
    }
}

static void compare(const cs_machine *machine, const model_counts *expected, bool classes,
                    const char *yaml) {
    for (unsigned index = 0; index < machine->config.cache_count; index++) {
        for (unsigned i = 0; i <= (classes ? CS_CONFLICT : CS_PREFETCHES_USED); i++) {
            uint64_t got = cs_cache_total(machine, index, i);
            REQUIRE(got == expected->caches[index][i], "%s.%s is %d, not %d, on\n%s",
                    machine->config.caches[index].name, cs_cache_counters[i].name, (int)got,
                    (int)expected->caches[index][i], yaml);
        }
    }
    for (unsigned i = 0; i < CS_CORE_COUNTERS; i++) {
        REQUIRE(cs_core_total(machine, i) == expected->core[i], "%s differ on\n%s",
                cs_core_counters[i].name, yaml);
    }
    REQUIRE(memcmp(machine->counts.memory, expected->memory, sizeof expected->memory) == 0,
            "memory traffic differs on\n%s", yaml);
}

START_TEST(the_engine_counts_as_the_plain_model_does) {
    cs_random random = {1};
    cs_ref refs[REFERENCES];
    for (int round = 0; round < MACHINES; round++) {
        cs_text yaml = {0};
        unsigned inclusion = random_machine(&random, &yaml);
        cs_text_add(&yaml, round % 3 ? "cores: 1\n" : "");
        cs_text_printf(&yaml, "coherence: {%s}\n", round % 5 ? "" : "protocol: none");
        cs_config config = config_of(yaml.bytes);
        cs_batch trace = {refs, REFERENCES};
        random_trace(&random, refs);
        model_counts expected = model_run(&config, trace);
        /* An observer of every access closes all the short cuts, and classing misses some. */
        cs_run_options all = {.classify = true, .attribute = true, .check = round % 8 == 0};
        cs_simulation slow = simulate(&config, all, trace);
        compare(slow.machine, &expected, inclusion == CS_NON_INCLUSIVE, yaml.bytes);
        for (int classify = 0; classify < 2; classify++) {
            cs_simulation run = simulate(&config, (cs_run_options){.classify = classify}, trace);
            require_same_counts(run.machine, slow.machine, classify, yaml.bytes);
            cs_simulation_free(&run);
        }
        cs_simulation_free(&slow);
        cs_text_free(&yaml);
    }
}
END_TEST

START_TEST(both_ways_of_searching_a_set_find_exactly_the_equal_bytes) {
    cs_random random = {2};
    for (int round = 0; round < 20000; round++) {
        static const uint8_t bytes[] = {0, 1, 0x7F, 0x80, 0x81, 0xFF};
        uint8_t tags[CS_NARROW_WAYS];
        uint8_t wanted = PICK(&random, bytes);
        unsigned expected = 0;
        for (unsigned way = 0; way < CS_NARROW_WAYS; way++) {
            tags[way] = PICK(&random, bytes);
            expected |= (unsigned)(tags[way] == wanted) << way;
        }
        REQUIRE(cs_match_partial_tags(tags, wanted) == expected &&
                    cs_match_partial_tags_portable(tags, wanted) == expected,
                "round %d", round);
    }
}
END_TEST

static uint64_t misses_under(const char *policy, unsigned seed, cs_batch trace) {
    cs_text yaml = {0};
    cs_text_printf(&yaml, "{caches: [{size: 64, line: 16, ways: full, replacement: %s}], seed: %u}",
                   policy, seed);
    cs_config config = config_of(yaml.bytes);
    cs_simulation run = simulate(&config, (cs_run_options){0}, trace);
    uint64_t misses = cs_cache_total(run.machine, 0, CS_MISSES);
    cs_simulation_free(&run);
    cs_text_free(&yaml);
    return misses;
}

/* Five lines go round four ways. Belady's rule misses once in four. A random victim is wanted
 * again after 1, 2, 3 or 4 references, so one reference in 2.5 misses. */
START_TEST(a_loop_just_too_large_parts_the_policies) {
    enum { LENGTH = 10000 };
    static cs_ref refs[LENGTH];
    for (size_t i = 0; i < LENGTH; i++) {
        refs[i].address = i % 5 * 16;
    }
    cs_batch trace = {refs, LENGTH};
    ck_assert_uint_eq(misses_under("lru", 1, trace), LENGTH);
    ck_assert_uint_eq(misses_under("opt", 1, trace), 4 + (LENGTH - 4) / 4);
    uint64_t random = misses_under("random", 1, trace);
    ck_assert_double_eq_tol((double)random, LENGTH / 2.5, 120);
    ck_assert_uint_eq(misses_under("random", 1, trace), random);
    ck_assert_uint_ne(misses_under("random", 2, trace), random);
}
END_TEST

SUITE(engine, both_ways_of_searching_a_set_find_exactly_the_equal_bytes,
      the_engine_counts_as_the_plain_model_does, a_loop_just_too_large_parts_the_policies)
