/* The installed library's functions. */
#include "harness.h"

#include <pthread.h>
#include <unistd.h>

static uint64_t counter(cachesim *simulator, const char *name, int core) {
    uint64_t value;
    cachesim_error error;
    REQUIRE(cachesim_counter(simulator, name, core, &value, &error), "%s", error.message);
    return value;
}

START_TEST(counters_can_be_read_between_references) {
    cachesim_error error;
    cachesim *simulator = cachesim_open("2way.yaml", &error);
    const cachesim_ref refs[] = {{0x10, 0, 4, CACHESIM_WRITE}, {0x14, 0, 4}, {0x18, 1, 4}};
    ck_assert(cachesim_feed(simulator, refs, 2, &error));
    ck_assert_uint_eq(counter(simulator, "L1.hits", CACHESIM_ALL_CORES), 1);
    ck_assert_uint_eq(counter(simulator, "L1.dirty_at_end", 0), 1);
    ck_assert(cachesim_feed(simulator, refs + 2, 1, &error) && cachesim_finish(simulator, &error));
    ck_assert_uint_eq(counter(simulator, "references", CACHESIM_ALL_CORES), 3);
    ck_assert_uint_eq(counter(simulator, "L1.transfers", 1), 1);
    ck_assert_uint_eq(counter(simulator, "memory.writes", CACHESIM_ALL_CORES), 1);
    cachesim_free(simulator);
}
END_TEST

START_TEST(misuse_is_an_error_and_no_crash) {
    cachesim_error error;
    uint64_t value;
    ck_assert_ptr_null(cachesim_new("caches: [{size: 100}]", &error));
    ck_assert_ptr_null(cachesim_open("no-such.yaml", &error));
    ck_assert_ptr_nonnull(strstr(error.message, "no-such.yaml"));
    cachesim *simulator = cachesim_new("caches: [{}]", &error);
    ck_assert(!cachesim_counter(simulator, "L2.misses", 0, &value, &error));
    ck_assert(!cachesim_counter(simulator, "L1.mises", 0, &value, &error));
    ck_assert(!cachesim_counter(simulator, "L1.misses", 300, &value, &error));
    ck_assert(!cachesim_feed(simulator, &(cachesim_ref){.kind = 99}, 1, &error));
    cachesim_free(simulator);
    cachesim_free(NULL);
}
END_TEST

/* Replaces a stride by the misses of one pass over 1 MiB. */
static void *sweep_memory(void *stride_then_misses) {
    uint64_t *number = stride_then_misses;
    cachesim_error error;
    cachesim *simulator = cachesim_open("2way", &error);
    for (uint64_t address = 0; address < 1 << 20; address += *number) {
        cachesim_feed(simulator, &(cachesim_ref){.address = address}, 1, &error);
    }
    cachesim_counter(simulator, "L1.misses", CACHESIM_ALL_CORES, number, &error);
    cachesim_free(simulator);
    return NULL;
}

START_TEST(two_simulators_run_at_once) {
    uint64_t numbers[] = {4, 128};
    pthread_t other;
    ck_assert_int_eq(pthread_create(&other, NULL, sweep_memory, &numbers[0]), 0);
    sweep_memory(&numbers[1]);
    pthread_join(other, NULL);
    ck_assert_uint_eq(numbers[0], (1 << 20) / 64);
    ck_assert_uint_eq(numbers[1], (1 << 20) / 128);
}
END_TEST

static cachesim *two_lines(void) {
    return cachesim_new("caches: [{size: 128, line: 64, ways: 2}]", NULL);
}

/* Reads the lines that the letters stand for, and spells each hit in upper case. */
static void require_hits(cachesim *simulator, const char *lines) {
    for (const char *at = lines; *at; at++) {
        bool hit;
        ck_assert(cachesim_step(simulator, (cachesim_ref){(uint64_t)(*at & 31) * 64}, &hit, NULL));
        REQUIRE(hit == (*at < 'a'), "step %d of %s", (int)(at - lines), lines);
    }
}

START_TEST(a_step_says_whether_it_hit_and_a_reset_keeps_the_lines) {
    cachesim *simulator = two_lines();
    require_hits(simulator, "abAcAb");
    cachesim_reset_counters(simulator);
    require_hits(simulator, "ABc");
    ck_assert_uint_eq(counter(simulator, "L1.hits", 0), 2);
    ck_assert_uint_eq(counter(simulator, "references", 0), 3);
    cachesim_free(simulator);
}
END_TEST

START_TEST(a_key_can_be_set_before_the_first_record) {
    cachesim_error error;
    cachesim *simulator = two_lines();
    ck_assert(cachesim_set(simulator, "L1.replacement", "fifo", NULL));
    ck_assert(!cachesim_set(simulator, "L1.ways", "3", &error));
    ck_assert_int_eq(cachesim_error_code(&error), CACHESIM_BAD_INPUT);
    require_hits(simulator, "abAcBa");
    ck_assert(!cachesim_set(simulator, "L1.ways", "1", NULL));
    cachesim_free(simulator);
}
END_TEST

START_TEST(misses_can_be_classified_and_every_listed_counter_read) {
    uint64_t value;
    cachesim *simulator = two_lines();
    ck_assert(!cachesim_counter(simulator, "L1.conflict", 0, &value, NULL));
    ck_assert(cachesim_set(simulator, "L1.ways", "1", NULL) && cachesim_classify(simulator, NULL));
    require_hits(simulator, "acabdc");
    ck_assert_uint_eq(counter(simulator, "L1.compulsory", 0), 4);
    ck_assert_uint_eq(counter(simulator, "L1.conflict", 0), 1);
    ck_assert_uint_eq(counter(simulator, "L1.capacity", 0), 1);
    size_t listed = 0;
    for (const char *name; (name = cachesim_counter_name(simulator, listed)); listed++) {
        counter(simulator, name, CACHESIM_ALL_CORES);
    }
    ck_assert_uint_eq(listed, CS_CACHE_COUNTERS + CS_CORE_COUNTERS + CS_MEMORY_COUNTERS);
    ck_assert_str_eq(cachesim_cache_name(simulator, 0), "L1");
    ck_assert_ptr_null(cachesim_cache_name(simulator, 1));
    cachesim_free(simulator);
}
END_TEST

static uint32_t way_by_kind(const cachesim_cache_set *set, const cachesim_access *access) {
    *(uint64_t *)set->context = access->address;
    return access->kind;
}

START_TEST(a_policy_sees_the_access_and_its_mistakes_are_errors) {
    uint64_t seen = 0;
    cachesim_error error;
    cachesim_policy policy = {.victim = way_by_kind, .context = &seen};
    cachesim *simulator = two_lines();
    ck_assert(!cachesim_set_policy(simulator, "L2", &policy, NULL));
    ck_assert(!cachesim_set_policy(simulator, "L1", &(cachesim_policy){0}, NULL));
    ck_assert(cachesim_set_policy(simulator, "L1", &policy, NULL) &&
              cachesim_set(simulator, "L1.holds", "all", NULL));
    require_hits(simulator, "abcdB");
    ck_assert(cachesim_feed(simulator, &(cachesim_ref){0x1008, .kind = CACHESIM_WRITE}, 1, NULL));
    ck_assert_uint_eq(seen, 0x1008);
    require_hits(simulator, "Db");
    ck_assert(
        !cachesim_feed(simulator, &(cachesim_ref){0x2000, .kind = CACHESIM_FETCH}, 1, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "none of its ways"));
    cachesim_free(simulator);
}
END_TEST

START_TEST(a_trace_can_be_read_or_run_whole) {
    static const char text[] = "r 40\nw 80\nr c0\nr 40\nr 80\n";
    cachesim_error error;
    int file = file_of(text, strlen(text));
    cs_string path = cs_string_of("/dev/fd/%d", file);
    const cachesim_ref *refs;
    size_t count;
    cachesim_trace *trace = cachesim_trace_open(path.text, NULL, NULL);
    ck_assert(cachesim_trace_read(trace, &refs, &count, NULL) && count == 5);
    ck_assert(refs[1].address == 0x80 && refs[1].kind == CACHESIM_WRITE);
    ck_assert(cachesim_trace_read(trace, &refs, &count, NULL) && count == 0);
    cachesim_trace_close(trace);

    /* Belady's choice for the third line is the second, so only the first hits again. */
    cachesim *simulator = two_lines();
    ck_assert(cachesim_set(simulator, "L1.replacement", "opt", NULL));
    ck_assert(!cachesim_run(simulator, "no-such-trace", &error));
    ck_assert_int_eq(cachesim_error_code(&error), CACHESIM_SYSTEM_ERROR);
    ck_assert(lseek(file, 0, SEEK_SET) == 0 && cachesim_run(simulator, path.text, NULL));
    ck_assert_uint_eq(counter(simulator, "L1.misses", 0), 4);
    cachesim_free(simulator);
    close(file);
}
END_TEST

SUITE(api, counters_can_be_read_between_references, misuse_is_an_error_and_no_crash,
      two_simulators_run_at_once, a_step_says_whether_it_hit_and_a_reset_keeps_the_lines,
      a_key_can_be_set_before_the_first_record,
      misses_can_be_classified_and_every_listed_counter_read,
      a_policy_sees_the_access_and_its_mistakes_are_errors, a_trace_can_be_read_or_run_whole)
