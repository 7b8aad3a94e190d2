/* The page of `cachesim steps`. */
#include "base/span.h"
#include "base/word_list.h"
#include "page/steps_replay.h"
#include "report/report.h"
#include "tutor/steps/totals.h"

enum { STEP_ROOM = 3600 * PAGE_KB };

/* The cells of the table, which the page shows and marks by, and does not work out again. */
static json_t *row_json(const tutor_steps *steps, const tutor_step *step, const tutor_view *view) {
    cs_text traffic = {0};
    json_t *tags = json_array();
    tutor_write_traffic(steps, step, &traffic);
    for (unsigned cache = 0; step->has_place && cache < tutor_config_of(steps)->cache_count;
         cache++) {
        cs_json_add(&tags, json_string(tutor_show_tag(steps, cache, step->place).text));
    }
    return CS_OBJECT(
        {"result", json_string(tutor_result_name(step, view))},
        {"kind", json_string(tutor_tells_kinds(steps) ? tutor_kind_name(step->kind) : "")},
        {"tags", tags}, {"traffic", cs_json_take_text(&traffic)});
}

/* The book's names for the fields of an address, at each cache. */
static json_t *fields_json(const cs_config *config, const tutor_textbook *book) {
    json_t *list = json_array();
    for (unsigned index = 0; index < config->cache_count; index++) {
        bool is_direct = config->caches[index].ways == 1;
        cs_json_add(&list, json_pack("{ss ss ss}", "tag", book->fields[TUTOR_TAG], "set",
                                     tutor_field_name(book, TUTOR_INDEX, is_direct), "offset",
                                     book->fields[TUTOR_OFFSET]));
    }
    return list;
}

/* The JSON of --json, in which each step also has its row and its frame. */
static json_t *machine_json(const tutor_steps *whole, const page_replay *replay,
                            const tutor_view *view, size_t room) {
    tutor_steps steps = *whole;
    const tutor_sequence *sequence = steps.sequence;
    if (!replay->frames || !replay->latest) {
        return NULL;
    }
    steps.count = json_array_size(replay->frames) - 1;
    json_t *machine = tutor_steps_json(&steps);
    json_t *list = json_object_get(machine, "steps");
    cs_text about = {0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *step = json_array_get(list, i);
        const json_t *levels = json_object_get(step, "levels");
        for (size_t index = 0; index < json_array_size(levels); index++) {
            json_object_del(json_array_get(levels, index), "lines");
        }
        about.failed |= json_object_set(step, "frame", json_array_get(replay->frames, i + 1)) != 0;
        about.failed |=
            json_object_set_new(step, "row", row_json(whole, &steps.steps[i], view)) != 0;
        if (steps.steps[i].translation_count) {
            uint64_t page = steps.steps[i].translations->page;
            about.failed |=
                json_object_set_new(
                    step, "page",
                    CS_OBJECT({"key", cs_json_string(page_key_of_page(page).text)},
                              {"name", cs_json_string(tutor_page_name(whole, page).text)})) != 0;
        }
    }
    json_t *start = json_array_get(replay->frames, 0);
    page_fit(list, room - cs_min(page_size_of(start), room));
    page_fit_run(machine);
    json_object_del(machine, "contents");
    json_object_del(machine, "initial_contents");
    json_object_del(machine, "pages");
    json_object_del(machine, "initial_pages");
    cs_describe_machine(tutor_config_of(whole), tutor_config_of(whole)->cores, &about);
    return CS_SET(&machine, {"about", cs_json_take_text(&about)}, {"start", json_incref(start)},
                  {"protocol", page_protocol_json(tutor_config_of(whole))},
                  {"fields", fields_json(tutor_config_of(whole), view->book)},
                  {"has_addresses", json_boolean(sequence->has_numbers || !sequence->symbol_count ||
                                                 sequence->symbols->rank)},
                  {"as_coherence", json_boolean(view->as_coherence)},
                  {"address_bits", cs_json_count(sequence->radix.address_bits)},
                  {"physical_bits", cs_json_count(sequence->paging.physical_bits)},

                  {"warmup", cs_json_count(steps.options.warmup)},
                  {"total_hits", cs_json_count(steps.hits + steps.misses - misses_of(whole, view))},
                  {"total_misses", cs_json_count(misses_of(whole, view))});
}

/* The table's conventions, each a label and its text, but for those on how to read its cells. */
static json_t *conventions_json(const tutor_steps *machines, unsigned count,
                                const tutor_view *view) {
    static const char *const of_cells[] = {"Lines", "RRPV", "Clock", "Rows", NULL};
    cs_auto_text notes = {0};
    tutor_note_machines(machines, count, view, &notes);
    json_t *list = notes.failed ? NULL : json_array();
    CS_EACH_LINE (line, cs_text_string(&notes)) {
        cs_string label = cs_string_of("%.*s", (int)strcspn(line.at, "\t"), line.at);
        cs_text text = {0};
        line.at += strcspn(line.at, "\t") + 1;
        if (cs_word_index(label.text, of_cells) < 0) {
            cs_text_printf(&text, "%.*s", CS_SPAN_ARGUMENTS(line));
            cs_json_add(&list,
                        json_pack("[oo]", cs_json_string(label.text), cs_json_take_text(&text)));
        }
    }
    page_fit(list, 50 * PAGE_KB);
    return list;
}

bool page_write_steps(const cli_args *args, const tutor_steps *machines, const page_replay *replays,
                      unsigned count, const tutor_view *view, const cs_stream *stream,
                      cs_error *error) {
    json_t *data = cs_json_document();
    json_t *list = json_array();
    for (unsigned which = 0; which < count; which++) {
        json_t *machine = machine_json(&machines[which], &replays[which], view, STEP_ROOM / count);
        cs_json_set(
            &machine, "name",
            cs_json_string(count > 1 ? tutor_machine_name(machines, count, which).text : ""));
        cs_json_add(&list, machine);
    }
    cs_text notes = {0};
    if (stream) {
        cs_trace_notes(stream, &notes);
    }
    cs_run_notes(machines->simulation.machine, &notes);
    CS_SET(&data, {"machines", list}, {"book", cs_json_string(view->book->title)},
           {"conventions", conventions_json(machines, count, view)},
           {"notes", cs_json_take_text(&notes)},
           {"traces", stream ? cs_traces_json(stream) : json_array()},
           {"limited", json_boolean(cli_has(args, "limit"))},
           {"practice", json_boolean(cli_has(args, "blank"))});
    page_fit_run(data);
    return page_deliver(args, (page_parts){.kind = "steps", .data = data}, error);
}
