/* The map from addresses to blocks, against an array with an entry for each granule. */
#include "harness.h"
#include "record/names/block_map.h"

enum { FIRST = (1 << 20) - (1 << 15), GRANULES = 1 << 12, UNSURE = -1 };

/* What a small block leaves of its pages may lose its name. */
static void paint_model(int *model, named_block fresh, bool is_small) {
    uint64_t page_end = (fresh.high + 4095) / 4096 * 4096;
    for (uint64_t at = fresh.low / 4096 * 4096; is_small && at < page_end; at += GRANULE) {
        int *own = &model[(at - FIRST) / GRANULE];
        *own = *own % 2 ? *own : UNSURE;
    }
    for (uint64_t at = fresh.low; at < fresh.high; at += GRANULE) {
        model[(at - FIRST) / GRANULE] = (int)fresh.variable;
    }
}

/* Small blocks have the odd variables, and some large ones may join their neighbours. */
START_TEST(an_address_is_in_the_latest_block_that_covered_it) {
    static int model[GRANULES + 1024];
    block_map blocks = block_map_new();
    cs_random random = {1};
    for (int round = 0; round < 3000; round++) {
        bool is_small = cs_random_below(&random, 3) > 0;
        uint64_t low = FIRST + GRANULE * cs_random_below(&random, GRANULES);
        uint64_t bytes = GRANULE * (1 + cs_random_below(&random, is_small ? 8 : 600));
        uint32_t variable = 2 + 2 * cs_random_below(&random, 3) + is_small;
        named_block fresh = {low, low + bytes, variable, variable == 2 ? 0 : low};
        block_map_add(&blocks, fresh, is_small);
        paint_model(model, fresh, is_small);
        for (int look = 0; look < 40; look++) {
            uint64_t address = look ? FIRST + cs_random_below(&random, GRANULES * GRANULE) : low;
            int expected = model[(address - FIRST) / GRANULE];
            extent found;
            int got = block_map_find(&blocks, address, &found) ? (int)found.variable : 0;
            REQUIRE(got == expected || (expected == UNSURE && got % 2 == 0), "round %d: %d, not %d",
                    round, got, expected);
            REQUIRE(found.low <= address && address < found.high, "round %d: outside", round);
        }
    }
    ck_assert(!blocks.failed);
    block_map_free(&blocks);
}
END_TEST

SUITE(block_map, an_address_is_in_the_latest_block_that_covered_it)
