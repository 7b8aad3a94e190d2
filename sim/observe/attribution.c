#include "observe/attribution.h"

#include "base/array.h"
#include "machine/engine.h"

static void notice(void *context, const cs_event *event) {
    cs_attribution *attribution = context;
    size_t site = attribution->machine->site;
    if (!CS_EXTEND(attribution->sites, attribution->count, site + 1)) {
        cs_machine_out_of_memory(attribution->machine);
        return;
    }
    cs_site_counts *counts = &attribution->sites[site];
    if (event->type == CS_EVENT_BEGIN) {
        attribution->first = event->level;
        counts->references[event->request->kind] += event->flag;
    } else if (event->type == CS_EVENT_END) {
        attribution->first = NULL;
    } else if (event->type == CS_EVENT_LOOKUP && !event->flag && attribution->first &&
               event->request->purpose == CS_ACCESS) {
        counts->misses += event->level == attribution->first;
        counts->misses_in[event->level->index]++;
    } else if (event->type == CS_EVENT_CLASS) {
        counts->classes[event->detail - CS_COMPULSORY] +=
            event->level == attribution->first || event->detail >= CS_TRUE_SHARING_UPGRADES;
    } else if (event->type == CS_EVENT_RESET) {
        memset(attribution->sites, 0, attribution->count * sizeof *attribution->sites);
    }
}

cs_attribution *cs_attribution_new(cs_machine *machine) {
    cs_attribution *attribution = calloc(1, sizeof *attribution);
    if (attribution) {
        attribution->machine = machine;
        uint32_t wanted = CS_EVENT_BIT(BEGIN) | CS_EVENT_BIT(END) | CS_EVENT_BIT(LOOKUP) |
                          CS_EVENT_BIT(CLASS) | CS_EVENT_BIT(RESET);
        cs_machine_observe(machine, (cs_observer){attribution, notice, wanted});
    }
    return attribution;
}

void cs_attribution_free(cs_attribution *attribution) {
    if (attribution) {
        free(attribution->sites);
        free(attribution);
    }
}
