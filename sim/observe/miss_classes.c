#include "observe/miss_classes.h"

#include "machine/engine.h"
#include "observe/sharing_classes.h"

struct cs_classifier {
    cs_machine *machine;
    cs_sharing *sharing; /* NULL if no core can take a line from another */
    cs_shadow shadows[]; /* for each core, one for each cache */
};

static cs_shadow *shadow_of(cs_classifier *classifier, const cs_level *level) {
    const cs_cache_config *config = level->config;
    unsigned core = config->shared ? 0 : level->core->id;
    cs_shadow *own = &classifier->shadows[core * level->machine->config.cache_count + level->index];
    if (CS_UNLIKELY(!own->tags)) {
        uint32_t lines = config->sets * config->ways;
        bool no_tree = config->policy == &cs_plru_policy && !cs_is_power_of_two(lines);
        own->seen = cs_map_new(sizeof(uint64_t));
        own->sector_bits = level->line_shift - level->sector_shift;
        own->tags = cs_cache_new(&(cs_cache_shape){
            .sets = 1,
            .ways = lines,
            .policy = no_tree ? &cs_lru_policy : config->policy,
            .seed = level->cache->random.state,
            .has_sectors = config->sector != config->line,
        });
    }
    if (!own->tags) {
        cs_machine_out_of_memory(classifier->machine);
        return NULL;
    }
    return own;
}

/* Whether any of these sectors is new to the cache. */
static bool note_seen(cs_classifier *classifier, cs_shadow *own, uint64_t line, uint64_t sectors) {
    bool is_new;
    if (!cs_shadow_note_seen(own, line, sectors, &is_new)) {
        cs_machine_out_of_memory(classifier->machine);
    }
    return is_new;
}

static void look_up(cs_classifier *classifier, cs_shadow *own, const cs_event *event) {
    cs_level *level = event->level;
    const cs_request *request = event->request;
    bool is_write = request->kind == CACHESIM_WRITE;
    uint64_t sectors = cs_level_sectors(level, request);
    cachesim_access access = cs_access_of(level, request);
    bool allocates = cs_allocates(level, request);
    bool shadow_hit = allocates && !own->tags->sectors
                          ? cs_shadow_use(own, event->line, &access)
                          : cs_shadow_access(own, event->line, sectors, allocates, &access);
    if (cs_passes_by(level, request) && !is_write) {
        cs_shadow_drop(own, event->line);
    }
    if (event->flag) {
        return;
    }
    bool is_new = note_seen(classifier, own, event->line, sectors);
    if (request->purpose != CS_ACCESS) {
        return;
    }
    int miss_class = classifier->sharing ? cs_sharing_class(classifier->sharing, event) : -1;
    cs_count_class(level, miss_class < 0 ? cs_miss_class(shadow_hit, is_new) : (unsigned)miss_class,
                   event->line);
}

static void notice(void *context, const cs_event *event) {
    cs_classifier *classifier = context;
    bool taken = event->type == CS_EVENT_REMOVE && event->detail != CS_EVICTED;
    bool inserted = event->type == CS_EVENT_INSTALL && event->flag;
    cs_shadow *own = event->type == CS_EVENT_LOOKUP || taken || inserted
                         ? shadow_of(classifier, event->level)
                         : NULL;
    if (own && taken) {
        cs_shadow_drop(own, event->line);
    } else if (own && inserted) {
        uint64_t sectors =
            cs_bit_range(0, event->level->config->line / event->level->config->sector - 1);
        cachesim_access access = {event->line << event->level->line_shift,
                                  classifier->machine->site};
        cs_shadow_access(own, event->line, sectors, true, &access);
        note_seen(classifier, own, event->line, sectors);
    } else if (own) {
        look_up(classifier, own, event);
    }
}

cs_classifier *cs_classifier_new(cs_machine *machine) {
    size_t count = (machine->config.cores ? machine->config.cores : CS_MAX_CORES) *
                   machine->config.cache_count;
    cs_classifier *classifier = calloc(1, sizeof *classifier + count * sizeof(cs_shadow));
    if (!classifier) {
        return NULL;
    }
    cs_core *core = machine->cores[0];
    classifier->machine = machine;
    if (core->coherent_count && machine->config.cores != 1) {
        classifier->sharing = cs_sharing_new(machine, core->coherent[0]->config->line);
        if (!classifier->sharing) {
            free(classifier);
            return NULL;
        }
    }
    for (unsigned index = 0; machine->config.cores == 1 && index < machine->config.cache_count;
         index++) {
        core->levels[index].fast.shadow = shadow_of(classifier, &core->levels[index]);
    }
    uint32_t wanted = CS_EVENT_BIT(LOOKUP) | CS_EVENT_BIT(INSTALL) | CS_EVENT_BIT(REMOVE);

    cs_machine_observe(machine,
                       (cs_observer){classifier, notice, wanted, machine->config.cores == 1});
    return classifier;
}

void cs_classifier_free(cs_classifier *classifier) {
    if (!classifier) {
        return;
    }
    const cs_machine *machine = classifier->machine;
    for (size_t i = 0; i < machine->core_count * machine->config.cache_count; i++) {
        cs_cache_free(classifier->shadows[i].tags);
        cs_map_free(&classifier->shadows[i].seen);
    }
    cs_sharing_free(classifier->sharing);
    free(classifier);
}
