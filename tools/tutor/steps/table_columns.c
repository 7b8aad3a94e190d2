/* The columns that say what the caches did in a step. */
#include "tutor/steps/clock_marks.h"
#include "tutor/steps/table_row.h"

#include <inttypes.h>

enum { MOST_SHOWN_LINES = 8 };

static void add_value(row *at, tutor_value value, const char *before) {
    if (value.known) {
        cs_text_printf(&at->cell, "%s%" PRId64, before, value.number);
    }
}

static void add_set(row *at, unsigned index) {
    const tutor_visit *visit = &at->step->visits[index];
    for (uint32_t i = 0; i < visit->line_count; i++) {
        const tutor_line *line = &visit->lines[i];
        if (line->age < MOST_SHOWN_LINES) {
            cs_text_add(&at->cell, at->cell.length ? " " : "[");
            tutor_add_marked(&at->cell, tutor_line_name(at->steps, index, line->place).text,
                             line->dirty, line->clock);
            if (line->rrpv != TUTOR_NONE) {
                cs_text_printf(&at->cell, ":%d", line->rrpv);
            }
        }
    }
    uint32_t held = visit->line_count + visit->unlisted;
    if (held > MOST_SHOWN_LINES) {
        cs_text_printf(&at->cell, " and %u more", held - MOST_SHOWN_LINES);
    }
    cs_text_add(&at->cell, held ? "]" : at->step->has_place ? "[]" : "");
}

static void add_victim(row *at, unsigned index, const char *owner) {
    const tutor_visit *visit = &at->step->visits[index];
    if (keeps(at, REPLACED)) {
        answer(at, owner, "Replaced",
               visit->evicted ? tutor_line_name(at->steps, index, visit->victim).text : "");
    }
}

static void add_writeback(row *at) {
    const cs_machine *machine = at->steps->simulation.machine;
    spare need = cs_machine_total(machine, CS_WRITEBACKS) ? WRITEBACKS
                 : cs_machine_total(machine, CS_FLUSHES)  ? FLUSHES
                                                          : NO_WRITEBACKS;
    if (keeps(at, need)) {
        answer(at, NULL, "Write-back?", at->step->writeback ? "yes" : "no");
    }
}

static uint64_t total_of(const row *at, unsigned index, unsigned counter) {
    return cs_cache_total(at->steps->simulation.machine, index, counter);
}

static void add_level(row *at, unsigned index) {
    const cs_config *config = tutor_config_of(at->steps);
    const cs_cache_config *cache = &config->caches[index];
    const tutor_visit *visit = &at->step->visits[index];
    const char *owner = config->cache_count > 1 ? cache->name : NULL;
    const tutor_textbook *book = at->view->book;
    const tutor_sequence *sequence = at->steps->sequence;
    tutor_location place = at->step->place;
    bool is_alone = !owner && !at->is_brief;
    bool shows = (visit->looked || !owner) && at->step->has_place;
    bool is_given = sequence->givens.has[TUTOR_CACHE_TABLE] && cache == cs_first_cache(config);
    bool is_full = !at->is_brief && cache->level == config->caches->level;
    if (is_alone && cache->line != at->steps->sequence->unit_bytes && keeps(at, BLOCK)) {
        answer(at, owner, "Block", shows ? tutor_show_block(at->steps, index, place).text : "");
    }
    if (is_full && keeps(at, TAG)) {
        answer(at, owner, book->fields[TUTOR_TAG],
               shows ? tutor_show_tag(at->steps, index, place).text : "");
    }
    if (cache->sets > 1) {
        answer(at, owner, tutor_field_name(book, TUTOR_INDEX, cache->ways == 1),
               shows ? tutor_show_set(at->steps, index, place).text : "");
    }
    if (is_given && cache->line > sequence->unit_bytes) {
        cs_string offset = tutor_show_digits(place.physical % cache->line / sequence->unit_bytes,
                                             sequence->radix.base,
                                             cs_bits_for(cache->line / sequence->unit_bytes));
        answer(at, owner, book->fields[TUTOR_OFFSET], shows ? offset.text : "");
    }
    answer(at, owner, owner ? "" : "Result", !visit->looked ? "" : visit->hit ? "hit" : "miss");
    if (is_given && sequence->givens.has_data) {
        answer(at, NULL, sequence->unit_bytes > 1 ? "Word read" : "Byte",
               tutor_show_datum(at->steps, at->step).text);
    }
    if (is_full && tutor_tells_kinds(at->steps) && keeps(at, KIND)) {
        answer(at, owner, "Kind", tutor_kind_name(visit->kind));
    }
    if (is_full || total_of(at, index, CS_EVICTIONS)) {
        add_victim(at, index, owner);
    }
}

static void add_levels(row *at) {
    unsigned count = tutor_config_of(at->steps)->cache_count;
    for (unsigned index = 0; index < count; index++) {
        if (count == 1 || total_of(at, index, CS_HITS) || total_of(at, index, CS_MISSES)) {
            add_level(at, index);
        }
    }
    add_writeback(at);
    const cs_cache_config *cache = tutor_config_of(at->steps)->caches;
    if (count == 1 && !at->is_brief &&
        keeps(at, tutor_has_rrpvs(cache) || tutor_has_clock(cache) ? RRPVS : SET_AFTERWARDS)) {
        add_set(at, 0);
        column(at, NULL, "Set afterwards");
    }
}

static void add_traffic(row *at) {
    tutor_write_traffic(at->steps, at->step, &at->cell);
    if (cs_has_directory(tutor_config_of(at->steps))) {
        prose_column(at, "Messages");
    } else {
        column(at, NULL, "Bus");
    }
}

static void add_directory(row *at) {
    const tutor_step *step = at->step;
    cs_core_set listed = step->entry.listed;
    cs_text_printf(&at->cell, "%s {", tutor_entry_names[step->entry.state]);
    CS_EACH_CORE (core, &listed, CS_MAX_CORES) {
        cs_text_printf(&at->cell, "%s%s", (int)core == cs_core_set_first(&listed) ? "" : ",",
                       tutor_core_name(at->steps, core).text);
    }
    answer(at, NULL, "Directory", "}");
    if (tutor_config_of(at->steps)->coherence.network.placement == CS_NUMA && keeps(at, HOME)) {
        answer(at, NULL, "Home", tutor_core_name(at->steps, step->home).text);
    }
    answer(at, NULL, "Hops", cs_show_count(step->hops).text);
}

static void add_cores(row *at) {
    const cs_config *config = tutor_config_of(at->steps);
    const tutor_step *step = at->step;
    if (keeps(at, RESULT)) {
        answer(at, NULL, "Result", tutor_result_name(step, at->view));
    }
    if (!at->is_brief && keeps(at, KIND)) {
        answer(at, NULL, "Kind", tutor_kind_name(step->kind));
    }
    for (unsigned core = 0; core < config->cores; core++) {
        cs_text_add(&at->cell, step->copies[core].state);
        add_value(at, step->copies[core].value, " ");
        column(at, NULL, tutor_core_name(at->steps, core).text);
    }
    if (cs_has_directory(tutor_config_of(at->steps))) {
        add_directory(at);
    } else {
        add_traffic(at);
    }
    if (!at->is_brief) {
        if (keeps(at, SOURCE)) {
            answer(at, NULL, "Data from", tutor_source_name(at->steps, step).text);
        }
        unsigned first = (unsigned)(cs_first_cache(config) - config->caches);
        if (total_of(at, first, CS_EVICTIONS)) {
            add_victim(at, first, NULL);
        }
        add_writeback(at);
    }
}

static void value_column(row *at, const char *heading, tutor_value value) {
    add_value(at, value, "");
    answer(at, NULL, heading, !at->step->stale ? "" : value.known ? " (stale)" : "(stale)");
}

static void add_lock(row *at) {
    value_column(at, "Read", at->step->lock.read);
    if (keeps(at, WRITTEN)) {
        add_value(at, at->step->lock.written, "");
        column(at, NULL, "Written");
    }
    if (at->steps->successes + at->steps->failures) {
        answer(at, NULL, "Outcome", tutor_outcome_name(at->step));
    }
}

void tutor_add_cache_columns(row *at) {
    const tutor_steps *steps = at->steps;
    const tutor_step *step = at->step;
    if (at->view->as_coherence) {
        add_cores(at);
    } else {
        add_levels(at);
    }
    if (steps->sequence->lock_ops) {
        add_lock(at);
    } else if (steps->sequence->has_values || steps->stale_reads) {
        value_column(at, "Value", step->value);
    }
    if (steps->sequence->has_values && keeps(at, MEMORY)) {
        add_value(at, step->in_memory, "");
        column(at, NULL, "Memory");
    }
    if (steps->options.prices && keeps(at, COST)) {
        answer(at, NULL, "Cost", cs_show_count(step->cost).text);
    }
    if (at->view->as_coherence && cs_has_directory(tutor_config_of(steps)) && !at->is_brief) {
        add_traffic(at);
    }
    if (at->view->why) {
        tutor_explain_access(steps, (size_t)(step - steps->steps), &at->cell);
        prose_column(at, "Why");
    }
}
