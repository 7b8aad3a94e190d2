#include "trace/statistics.h"

cs_statistics cs_statistics_new(void) {
    return (cs_statistics){
        .lowest = UINT64_MAX,
        .threads = cs_map_new(sizeof(uint64_t)),
        .pages = cs_map_new(sizeof(uint64_t)),
    };
}

void cs_statistics_free(cs_statistics *statistics) {
    cs_map_free(&statistics->threads);
    cs_map_free(&statistics->pages);
}

static bool add_reference(cs_statistics *statistics, const cs_ref *ref) {
    uint64_t last = cs_last_byte(ref->address, cs_max(ref->size, 1));
    uint64_t *thread = cs_map_insert(&statistics->threads, ref->thread);
    if (!thread) {
        return false;
    }
    ++*thread;
    statistics->references++;
    statistics->sized += ref->size != 0;
    statistics->lowest = cs_min(statistics->lowest, ref->address);
    statistics->highest = cs_max(statistics->highest, last);
    for (uint64_t line = ref->address / CS_STATISTICS_LINE_BYTES;
         line <= last / CS_STATISTICS_LINE_BYTES; line++) {
        uint64_t *page = cs_map_insert(&statistics->pages, line / 64);
        if (!page) {
            return false;
        }
        statistics->lines += !(*page >> line % 64 & 1);
        *page |= UINT64_C(1) << line % 64;
    }
    return true;
}

bool cs_statistics_add(cs_statistics *statistics, cs_batch batch) {
    for (const cs_ref *ref = batch.refs; ref && ref < batch.refs + batch.count; ref++) {
        statistics->kinds[ref->kind]++;
        statistics->compute_cycles += ref->kind == CACHESIM_COMPUTE ? ref->address : 0;
        statistics->instructions +=
            ref->kind == CACHESIM_INSTRUCTIONS ? ref->address : ref->kind == CACHESIM_FETCH;
        if (cs_is_reference(ref) && !add_reference(statistics, ref)) {
            return false;
        }
    }
    return true;
}
