/* A replacement policy of one's own, set against LRU on a trace of any format.
 * Install cachesim, as libcachesim(3) says, and try a loop that is too long for its set:
 *
 *     cc policy.c $(pkg-config --cflags --libs cachesim)
 *     for i in $(seq 10); do printf 'r %s\n' 0 100000 200000; done >loop.txt
 *     ./a.out 2way.yaml loop.txt        # LRU misses 30 times, and LIP 21
 *
 * The policy is LIP (Qureshi and others, ISCA 2007): a new line is the next victim until it is used
 * again, so a scan cannot drive out the lines that are in use. */
#include <cachesim.h>
#include <inttypes.h>
#include <stdio.h>

/* Each way keeps the time of its last hit, and each set a clock. */
static void fill(const cachesim_cache_set *set, uint32_t way, const cachesim_access *access) {
    (void)access;
    ((uint64_t *)set->way_state)[way] = 0;
}

static void hit(const cachesim_cache_set *set, uint32_t way, const cachesim_access *access) {
    (void)access;
    ((uint64_t *)set->way_state)[way] = ++*(uint64_t *)set->set_state;
}

static uint32_t victim(const cachesim_cache_set *set, const cachesim_access *access) {
    const uint64_t *used = set->way_state;
    uint32_t oldest = 0;
    (void)access;
    for (uint32_t way = 1; way < set->ways; way++) {
        oldest = used[way] < used[oldest] ? way : oldest;
    }
    return oldest;
}

static const cachesim_policy lip = {.way_bytes = sizeof(uint64_t),
                                    .set_bytes = sizeof(uint64_t),
                                    .fill = fill,
                                    .hit = hit,
                                    .victim = victim};

/* NULL stands for LRU. */
static bool measure(const char *config, const char *trace, const cachesim_policy *policy) {
    cachesim_error error;
    uint64_t misses = 0;
    cachesim *machine = cachesim_open(config, &error);
    bool ok = machine && cachesim_set(machine, "L1.replacement", "lru", &error) &&
              (!policy || cachesim_set_policy(machine, "L1", policy, &error)) &&
              cachesim_run(machine, trace, &error) &&
              cachesim_counter(machine, "L1.misses", CACHESIM_ALL_CORES, &misses, &error);
    cachesim_free(machine);
    if (ok) {
        printf("%s: %" PRIu64 " misses\n", policy ? "LIP" : "LRU", misses);
    } else {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    return ok;
}

int main(int count, char **words) {
    if (count != 3) {
        (void)fputs("usage: policy CONFIG TRACE\n", stderr);
        return 2;
    }
    return measure(words[1], words[2], NULL) && measure(words[1], words[2], &lip) ? 0 : 2;
}
