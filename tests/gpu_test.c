/* The coalescer, the banks and the warp format against plain models; occupancy against figures. */
#include "config/builtin.h"
#include "gpu/scheduler.h"
#include "harness.h"
#include "trace/recorded/symbol_encoding.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { WINDOW = 8192, ROUNDS = 2000 };

static cs_pattern random_pattern(cs_random *random) {
    static const unsigned spreads[] = {1, 4, 32, 100, 500};
    cs_pattern pattern = {.site = cs_random_below(random, 9),
                          .lanes =
                              (uint32_t)cs_random_next(random) | 1U << cs_random_below(random, 32),
                          .size = (uint8_t)(1U << cs_random_below(random, 5))};
    unsigned spread = PICK(random, spreads);
    pattern.lanes |= 0U - cs_random_below(random, 2);
    CS_EACH_LANE(lane, pattern.lanes) {
        uint64_t address = (uint64_t)(cs_random_below(random, spread) + 7) * pattern.size;
        pattern.base = pattern.base ? pattern.base : address;
        pattern.offsets[lane] = address - pattern.base;
    }
    return pattern;
}

/* Marks the units that the bytes of some lanes fall in, and returns how many there are. */
static unsigned mark(const cs_pattern *pattern, uint32_t lanes, unsigned unit, bool *marks) {
    unsigned count = 0;
    memset(marks, 0, WINDOW);
    CS_EACH_LANE(lane, pattern->lanes & lanes) {
        for (unsigned i = 0; i < pattern->size; i++) {
            bool *place = &marks[(pattern->base + pattern->offsets[lane] + i) / unit];
            count += !*place;
            *place = true;
        }
    }
    return count;
}

START_TEST(sectors_are_those_that_the_bytes_fall_in) {
    cs_random random = {1};
    cs_footprint *footprint = malloc(CS_FOOTPRINT_BYTES);
    bool marks[WINDOW];
    uint64_t units[CS_MOST_UNITS];
    for (unsigned round = 0; round < ROUNDS; round++) {
        cs_pattern pattern = random_pattern(&random);
        unsigned shift = 5 + round % 3;
        cs_footprint_of(&pattern, footprint);
        REQUIRE(footprint->bytes == mark(&pattern, UINT32_MAX, 1, marks), "bytes, %u", round);
        REQUIRE(footprint->addresses * pattern.size == footprint->bytes, "addresses, %u", round);
        unsigned count = cs_units_of(footprint, pattern.base, shift, units);
        REQUIRE(count == mark(&pattern, UINT32_MAX, 1U << shift, marks), "count, %u", round);
        for (unsigned i = 0; i < count; i++) {
            REQUIRE(marks[units[i]] && (!i || units[i] > units[i - 1]), "units, %u", round);
        }
    }
    free(footprint);
}
END_TEST

/* Makes lanes share addresses with the lanes 1 or 2 away, but for perhaps one. */
static void pair_lanes(cs_pattern *pattern, cs_random *random) {
    unsigned distance = 1 + cs_random_below(random, 2);
    unsigned odd_one = cs_random_below(random, 2 * CS_LANES);
    CS_EACH_LANE(lane, pattern->lanes) {
        if (lane & distance && pattern->lanes >> (lane - distance) & 1 && lane != odd_one) {
            pattern->offsets[lane] = pattern->offsets[lane - distance];
        }
    }
}

/* The rule is from NVIDIA's forum: forums.developer.nvidia.com/t/77228. */
static unsigned lanes_served_together(const cs_pattern *pattern) {
    bool differ[3] = {false};
    CS_EACH_LANE(one, pattern->lanes) {
        for (unsigned other = 0; other < CS_LANES; other++) {
            if ((one ^ other) <= 2 && pattern->lanes >> other & 1) {
                differ[one ^ other] |= pattern->offsets[one] != pattern->offsets[other];
            }
        }
    }
    bool is_packed = pattern->action == CS_LOAD && !(differ[1] && differ[2]);
    return pattern->size == 16 ? (is_packed ? 16 : 8) : pattern->size == 8 && !is_packed ? 16 : 32;
}

START_TEST(passes_are_the_most_words_in_one_bank) {
    cs_random random = {2};
    bool words[WINDOW];
    for (unsigned round = 0; round < ROUNDS; round++) {
        cs_pattern pattern = random_pattern(&random);
        pattern.action = round % 3 ? CS_LOAD : CS_STORE;
        if (round % 2) {
            pair_lanes(&pattern, &random);
        }
        unsigned together = lanes_served_together(&pattern);
        cs_bank_use expected = {0};
        for (unsigned first = 0; first < CS_LANES; first += together) {
            unsigned in_bank[CS_BANKS] = {0};
            unsigned most = 0;
            mark(&pattern, (uint32_t)cs_bit_range(first, first + together - 1), 4, words);
            for (unsigned word = 0; word < WINDOW / 4; word++) {
                most = (unsigned)cs_max(most, in_bank[word % CS_BANKS] += words[word]);
            }
            expected.passes += most;
            expected.conflicts += most ? most - 1 : 0;
        }
        cs_bank_use use = cs_bank_use_of(&pattern, pattern.base);
        REQUIRE(use.passes == expected.passes && use.conflicts == expected.conflicts, "%u", round);
    }
}
END_TEST

START_TEST(full_sectors_and_atomic_turns_are_as_counted_one_by_one) {
    cs_random random = {6};
    cs_footprint *footprint = malloc(CS_FOOTPRINT_BYTES);
    bool bytes[WINDOW];
    unsigned turns[CS_MOST_UNITS];
    for (unsigned round = 0; round < ROUNDS / 4; round++) {
        cs_pattern pattern = random_pattern(&random);
        uint8_t lanes_at[WINDOW] = {0};
        unsigned full = 0;
        unsigned touched = 0;
        cs_footprint_of(&pattern, footprint);
        cs_atomic_turns(&pattern, pattern.base, turns);
        memset(bytes, 0, sizeof bytes);
        CS_EACH_LANE(lane, pattern.lanes) {
            lanes_at[pattern.base + pattern.offsets[lane]]++;
            memset(bytes + pattern.base + pattern.offsets[lane], true, pattern.size);
        }
        for (unsigned sector = 0; sector < WINDOW; sector += CS_GPU_SECTOR) {
            unsigned most = 0;
            for (unsigned i = 0; i < CS_GPU_SECTOR; i++) {
                most = (unsigned)cs_max(most, lanes_at[sector + i]);
            }
            full += !memchr(bytes + sector, false, CS_GPU_SECTOR);
            REQUIRE(!most || turns[touched++] == most, "turns, %u", round);
        }
        REQUIRE(cs_full_sectors(footprint, pattern.base) == full, "full sectors, %u", round);
    }
    free(footprint);
}
END_TEST

START_TEST(local_memory_coalesces_when_threads_use_one_index) {
    cs_footprint *footprint = malloc(CS_FOOTPRINT_BYTES);
    uint64_t units[CS_MOST_UNITS];
    cs_pattern pattern = {.lanes = UINT32_MAX, .size = 16};
    cs_local_footprint_of(&pattern, 48, footprint);
    ck_assert_uint_eq(cs_units_of(footprint, 0, 5, units), 16);
    pattern.size = 4;
    for (unsigned lane = 0; lane < CS_LANES; lane++) {
        pattern.offsets[lane] = 4 * lane;
    }
    cs_local_footprint_of(&pattern, 0, footprint);
    ck_assert_uint_eq(cs_units_of(footprint, 0, 5, units), 32);
    free(footprint);
}
END_TEST

static cs_occupancy occupancy(const char *name, uint32_t threads, uint32_t registers,
                              uint32_t shared) {
    cs_error error;
    cs_config config;
    ck_assert(cs_config_find_gpu(name, &config, &error));
    return cs_occupancy_of(&config.gpu,
                           &(cs_launch){"", {1, 1, 1}, {threads, 1, 1}, shared, registers});
}

START_TEST(occupancy_is_as_the_courses_give_it) {
    ck_assert_uint_eq(occupancy("fermi", 256, 0, 0).blocks, 6);
    ck_assert_uint_eq(occupancy("fermi", 512, 0, 0).blocks, 3);
    ck_assert_uint_eq(occupancy("fermi", 64, 0, 0).limit, CS_LIMIT_BLOCKS);
    ck_assert_uint_eq(occupancy("a100", 256, 34, 0).warps, 48);
    ck_assert_uint_eq(occupancy("a100", 256, 34, 0).limit, CS_LIMIT_REGISTERS);
    /* 164 KiB hold four blocks of 32 KiB, not five, since each has 1 KiB more reserved. */
    ck_assert_uint_eq(occupancy("a100", 128, 0, 32768).blocks, 4);
    ck_assert_uint_eq(occupancy("t4", 128, 0, 32768).blocks, 2);
}
END_TEST

START_TEST(requests_come_back_as_they_were_written) {
    enum { PATTERNS = 200, REQUESTS = 80000 };
    cs_pattern *patterns = calloc(PATTERNS, sizeof *patterns);
    cs_warp_writer writer = {0};
    cs_warp_reader reader;
    cs_warp_request request;
    cs_random random = {3};
    for (unsigned i = 1; i < PATTERNS; i++) {
        patterns[i] = random_pattern(&random);
    }
    cs_warp_writer_restart(&writer);
    for (unsigned reads = 0; reads < 2; reads++) {
        random = (cs_random){4};
        for (uint32_t i = 0; i < REQUESTS; i++) {
            bool is_regular = i > 5000; /* for longer than one run can be */
            uint32_t number = is_regular ? 1 + i % 3 : cs_random_below(&random, PATTERNS);
            uint64_t base = is_regular ? 0 - (uint64_t)i * number : cs_random_next(&random);
            bool is_spelled = !is_regular && number % 7 == 1;
            if (reads) {
                const cs_pattern *wanted = &patterns[number];
                REQUIRE(
                    cs_read_request(&reader, patterns, PATTERNS, &request) &&
                        request.base == (is_spelled ? wanted->base : base) &&
                        request.pattern->lanes == wanted->lanes &&
                        !memcmp(request.pattern->offsets, wanted->offsets, sizeof wanted->offsets),
                    "request %u", i);
            } else if (is_spelled) {
                cs_spell_request(&writer, &patterns[number]);
            } else {
                cs_write_request(&writer, patterns, number, base);
            }
        }
        if (!reads) {
            cs_warp_writer_end(&writer);
            cs_warp_reader_start(&reader, (const uint8_t *)writer.bytes.bytes, writer.bytes.length);
        }
    }
    ck_assert(!cs_read_request(&reader, patterns, PATTERNS, &request) && !reader.bytes.malformed);
    ck_assert_uint_lt(writer.bytes.length, 100000);
    cs_text_free(&writer.bytes);
    free(patterns);
}
END_TEST

/* Blocks of two warps. Each warp reads the lines 0 to 3 of its own, one word of each, twice. */
static cs_text launch_of(unsigned blocks, bool has_barrier) {
    cs_pattern patterns[2] = {{0}, {.lanes = 1, .size = 4}};
    cs_text payload = {0};
    cs_warp_writer writer = {0};
    cs_put_launch(&payload, &(cs_launch){"k", {blocks, 1, 1}, {64, 1, 1}});
    cs_put_number(&payload, CS_PATTERN_ENTRY);
    cs_put_pattern(&payload, &patterns[1]);
    for (unsigned warp = 0; warp < 2 * blocks; warp++) {
        cs_warp_writer_restart(&writer);
        for (unsigned i = 0; i <= 8; i++) {
            if (has_barrier && i == warp % 2 * 8) {
                cs_write_request(&writer, patterns, CS_BARRIER_PATTERN, 0);
            }
            if (i < 8) {
                cs_write_request(&writer, patterns, 1, (4 * warp + i % 4) * CS_GPU_LINE);
            }
        }
        cs_warp_writer_end(&writer);
        cs_put_number(&payload, CS_BYTES_ENTRY);
        cs_put_number(&payload, 1 + writer.bytes.length);
        cs_put_number(&payload, writer.bytes.length);
        cs_text_append(&payload, writer.bytes.bytes, writer.bytes.length);
        if (warp % 2) {
            cs_put_number(&payload, CS_THREAD_BLOCK_ENTRY);
        }
    }
    cs_put_mix(&payload, &(cs_mix){{40, [CS_MIX_MEMORY_WAITS] = 8}});
    cs_put_outcome(&payload, &(cs_outcome){0});
    cs_text_free(&writer.bytes);
    return payload;
}

/* Takes the payload. Gives the L1's hits, or -1 if the trace is refused, as a CPU must agree. */
static int hits_of(cs_text payload, unsigned sms, unsigned resident, unsigned lines) {
    char yaml[400];
    char path[] = "/tmp/cachesim-gpu-XXXXXX";
    const char *paths[] = {path};
    cs_error error;
    cs_symbols symbols = {0};
    (void)snprintf(
        yaml, sizeof yaml,
        "{cores: %u, gpu: {blocks: %u}, coherence: {protocol: none}, caches: [{size: %u, "
        "line: 128, sector: 32, ways: full, write: through}, {shared: true, size: 8K, line: 128}]}",
        sms, resident, lines * CS_GPU_LINE);
    cs_config config = config_of(yaml);
    close(mkstemp(path));
    cs_add_site(&symbols, (cs_site){.variable = cs_add_variable(&symbols, (cs_variable){0})});
    cs_output *output = cs_output_open(path, &error);
    REQUIRE(cs_write_header(output, &error) &&
                cs_write_block(output, CS_LAUNCHES_BLOCK, &payload, &error) &&
                cs_finish_recording(output, &symbols, &error),
            "%s", error.message);
    cs_output_close(output);
    cs_stream *stream = cs_stream_open(&(cs_stream_options){paths, 1}, &error);
    unlink(path);
    cs_gpu_run run;
    bool ok = cs_run_gpu(&run, &config, (cs_gpu_options){0}, stream, (cs_progress){0}, &error);
    int hits = ok && run.launch_count ? (int)run.launches->counts.of[CS_GPU_L1_HITS] : -1;
    cs_batch batch = {.count = 1};
    bool readable = cs_stream_rewind(stream, &error);
    while (readable && batch.count) {
        readable = cs_stream_next(stream, &batch, &error);
    }
    REQUIRE(readable || hits <= 0, "%s", error.message);
    cs_gpu_run_free(&run);
    cs_stream_close(stream);
    cs_symbols_free(&symbols);
    cs_text_free(&payload);
    return hits;
}

/* A warp hits on its second pass only if the lines of all that take turns with it fit in the L1. */
START_TEST(resident_warps_take_turns) {
    ck_assert_int_eq(hits_of(launch_of(4, false), 1, 1, 8), 32);
    ck_assert_int_eq(hits_of(launch_of(4, false), 1, 1, 7), 0);
    ck_assert_int_eq(hits_of(launch_of(4, false), 1, 2, 15), 0);
    ck_assert_int_eq(hits_of(launch_of(4, false), 1, 2, 16), 32);
    ck_assert_int_eq(hits_of(launch_of(4, false), 4, 2, 8), 32);
    /* One warp works before the barrier, and the other after it. */
    ck_assert_int_eq(hits_of(launch_of(4, true), 1, 1, 4), 32);
}
END_TEST

START_TEST(damaged_launches_are_refused_or_run) {
    cs_random random = {5};
    unsigned refused = 0;
    for (unsigned round = 0; round < 150; round++) {
        cs_text payload = launch_of(2, true);
        if (round % 2) {
            cs_text_truncate(&payload, payload.length - 4); /* its outcome */
            cs_put_outcome(&payload, &(cs_outcome){.sampled = true, .kept = true});
            cs_put_repeat(&payload, 0);
        }
        ((uint8_t *)payload.bytes)[cs_random_below(&random, (uint32_t)payload.length)] ^=
            (uint8_t)(1 << cs_random_below(&random, 7));
        refused += hits_of(payload, 2, 2, 8) < 0;
    }
    ck_assert_uint_gt(refused, 30);
}
END_TEST

SUITE(gpu, sectors_are_those_that_the_bytes_fall_in, passes_are_the_most_words_in_one_bank,
      full_sectors_and_atomic_turns_are_as_counted_one_by_one,
      local_memory_coalesces_when_threads_use_one_index, occupancy_is_as_the_courses_give_it,
      requests_come_back_as_they_were_written, resident_warps_take_turns,
      damaged_launches_are_refused_or_run)
