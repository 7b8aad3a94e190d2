#include "observe/contended_lines.h"

#include "base/array.h"
#include "machine/engine.h"

static void forget_lines(cs_contention *contention) {
    size_t cursor = 0;
    uint64_t key;
    for (cs_contended_line *line; (line = cs_map_next(&contention->lines, &cursor, &key));) {
        free(line->uses);
    }
    cs_map_free(&contention->lines);
}

/* NULL if the line has as many uses as it can hold. */
static cs_line_use *use_of(cs_machine *machine, cs_contended_line *line) {
    for (cs_line_use *use = line->uses; use && use < line->uses + line->use_count; use++) {
        if (use->thread == machine->thread && use->site == machine->site) {
            return use;
        }
    }
    if (line->use_count == CS_MOST_USES) {
        return NULL;
    }
    if (!CS_APPEND(line->uses, line->use_count, (cs_line_use){machine->thread, machine->site})) {
        cs_machine_out_of_memory(machine);
        return NULL;
    }
    return &line->uses[line->use_count - 1];
}

static void end_access(cs_contention *contention, const cs_request *request) {
    cs_contended_line *line =
        cs_map_find(&contention->lines, request->address >> contention->line_shift);
    cs_line_use *use = line ? use_of(contention->machine, line) : NULL;
    if (line && contention->miss_class >= 0) {
        line->counts[contention->miss_class]++;
    }
    if (use) {
        unsigned offset = (unsigned)(request->address - line->address);
        *(request->kind == CACHESIM_WRITE ? &use->written : &use->read) |=
            cs_bit_range(offset >> contention->grain_shift,
                         (offset + request->size - 1) >> contention->grain_shift);
        use->blamed += contention->miss_class >= 0;
    }
}

static void follow_line(cs_contention *contention, uint64_t number) {
    cs_contended_line *line = cs_map_insert(&contention->lines, number);
    if (line) {
        line->address = number << contention->line_shift;
    } else {
        cs_machine_out_of_memory(contention->machine);
    }
}

/* The classifier observes first, so its class for an upgrade comes before the access ends. */
static void notice(void *context, const cs_event *event) {
    cs_contention *contention = context;
    if (event->type == CS_EVENT_BEGIN) {
        contention->first = event->level;
        contention->miss_class = -1;
    } else if (event->type == CS_EVENT_REMOVE && event->detail == CS_INVALIDATED) {
        follow_line(contention, event->line);
    } else if (event->type == CS_EVENT_CLASS && event->detail >= CS_TRUE_SHARING &&
               (event->level == contention->first || event->detail >= CS_TRUE_SHARING_UPGRADES)) {
        contention->miss_class = (int)event->detail - CS_TRUE_SHARING;
        follow_line(contention, event->line);
    } else if (event->type == CS_EVENT_END && event->level->is_coherent) {
        end_access(contention, event->request);
    } else if (event->type == CS_EVENT_RESET) {
        forget_lines(contention);
    }
}

cs_contention *cs_contention_new(cs_machine *machine) {
    cs_contention *contention = calloc(1, sizeof *contention);
    if (contention) {
        const cs_core *core = machine->cores[0];
        contention->machine = machine;
        contention->line_shift = core->coherent_count ? core->coherent[0]->line_shift : 0;
        contention->grain_shift = (unsigned)cs_max(contention->line_shift, 6) - 6;
        contention->lines = cs_map_new(sizeof(cs_contended_line));
        uint32_t wanted = CS_EVENT_BIT(BEGIN) | CS_EVENT_BIT(END) | CS_EVENT_BIT(REMOVE) |
                          CS_EVENT_BIT(CLASS) | CS_EVENT_BIT(RESET);
        cs_machine_observe(machine, (cs_observer){contention, notice, wanted});
    }
    return contention;
}

void cs_contention_free(cs_contention *contention) {
    if (contention) {
        forget_lines(contention);
        free(contention);
    }
}

static uint64_t weight(const cs_contended_line *line) {
    return cs_true_sharing_of(line) + cs_false_sharing_of(line);
}

static int compare_lines(const void *left, const void *right) {
    const cs_contended_line *a = left;
    const cs_contended_line *b = right;
    int order = cs_compare(weight(b), weight(a));
    return order ? order : cs_compare(a->address, b->address);
}

cs_contended_line *cs_rank_contention(const cs_contention *contention, size_t *count) {
    cs_contended_line *ranked = malloc((contention->lines.count + 1) * sizeof *ranked);
    size_t cursor = 0;
    uint64_t key;
    *count = 0;
    if (!ranked) {
        return NULL;
    }
    for (const cs_contended_line *line; (line = cs_map_next(&contention->lines, &cursor, &key));) {
        ranked[*count] = *line;
        *count += weight(line) > 0;
    }
    qsort(ranked, *count, sizeof *ranked, compare_lines);
    return ranked;
}
