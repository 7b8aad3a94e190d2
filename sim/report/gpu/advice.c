/* The lines of a CUDA program whose requests waste most, and what to do about each. */
#include "report/gpu/report.h"

enum { MOST_ADVISED = 3, SLIGHT_WASTE = 32 };

/* Sectors or passes beyond those needed, or 0 if at least half of them were. */
static uint64_t waste_of(const cs_gpu_site *site) {
    const cs_pattern *sample = &site->sample;
    if (sample->space == CS_SHARED && sample->action != CS_ATOMIC) {
        const uint64_t *group =
            site->counts.of + CS_GPU_SHARED_LOAD_REQUESTS + sample->action * CS_SHARED_GROUP_SIZE;
        return 2 * group[CS_CONFLICTS_AT] >= group[CS_PASSES_AT] ? group[CS_CONFLICTS_AT] : 0;
    }
    const uint64_t *group =
        site->counts.of + CS_GPU_LOAD_REQUESTS + sample->action * CS_CACHED_GROUP_SIZE;
    /* A request of one sector cannot be improved, however little of it is wanted. */
    uint64_t needed = cs_max(group[CS_BYTES_AT] / CS_GPU_SECTOR, group[CS_REQUESTS_AT]);
    bool is_wasteful = sample->space == CS_GLOBAL && group[CS_SECTORS_AT] >= 2 * needed &&
                       group[CS_SECTORS_AT] > 2 * group[CS_REQUESTS_AT];
    return is_wasteful ? group[CS_SECTORS_AT] - needed : 0;
}

/* The bytes from each lane to the next, or 0 if they differ. */
static uint64_t stride_of(const cs_pattern *sample) {
    uint64_t stride = sample->lanes == UINT32_MAX ? sample->offsets[1] : 0;
    for (unsigned lane = 2; lane < CS_LANES; lane++) {
        stride = sample->offsets[lane] == lane * stride ? stride : 0;
    }
    return stride >> 63 ? -stride : stride;
}

static bool are_alike(const cs_site *a, const cs_site *b) {
    return a->variable == b->variable && a->line == b->line && strcmp(a->file, b->file) == 0;
}

static void advise(const cs_gpu_run *run, size_t index, cs_text *out) {
    static const char *const verbs[CS_ACTIONS] = {"loaded", "stored", "updated"};
    const cs_site *site = &run->symbols->sites[index];
    const cs_gpu_site *counted = &run->memory.sites[index];
    bool is_shared = counted->sample.space == CS_SHARED;
    uint64_t stride = stride_of(&counted->sample);
    cs_text_printf(out, "\n`%s`, %s at %s in %s, %s: a request takes up to %u %s",
                   run->symbols->variables[site->variable].name, verbs[counted->sample.action],
                   cs_show_site(site).text, site->function,
                   is_shared ? "has bank conflicts" : "is not coalesced", counted->cost,
                   is_shared ? "passes" : "sectors");
    if (stride) {
        cs_text_printf(out, ", since neighbouring threads are %s bytes apart",
                       cs_show_count(stride).text);
    }
    cs_text_add(out, is_shared
                         ? ". Pad each row by one element, or let threadIdx.x pick the column.\n"
                         : ". Let threadIdx.x pick neighbouring elements, or go through a "
                           "tile in shared memory.\n");
}

void cs_gpu_advice(const cs_gpu_run *run, cs_text *out) {
    const cs_site *sites = run->symbols->sites;
    size_t site_count = cs_min(run->memory.site_count, run->symbols->site_count);
    size_t advised[MOST_ADVISED];
    size_t count = 0;
    for (; count < MOST_ADVISED; count++) {
        uint64_t most = SLIGHT_WASTE;
        for (size_t i = 0; i < site_count; i++) {
            bool is_new = true;
            for (size_t earlier = 0; earlier < count; earlier++) {
                is_new &= !are_alike(&sites[i], &sites[advised[earlier]]);
            }
            if (is_new && waste_of(&run->memory.sites[i]) > most) {
                most = waste_of(&run->memory.sites[i]);
                advised[count] = i;
            }
        }
        if (most == SLIGHT_WASTE) {
            break;
        }
        advise(run, advised[count], out);
    }
    if (count) {
        cs_text_add(out,
                    "\nJudge a change by its sectors and passes: waste can raise a hit rate.\n");
    }
}
