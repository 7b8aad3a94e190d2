#include "grade/tasks/without_stack.h"

#include "base/array.h"

enum { WORD_BYTES = 4, BATCH = 1024, MOST_WORDS = 1 << 22 };

typedef struct {
    CS_ARRAY(bool) is_on_stack; /* by site */
    cs_map words;               /* of the stack */
} stack_filter;

/* The symbols come at a recording's end. */
static bool find_sites(stack_filter *filter, cs_stream *stream, cs_error *error) {
    if (!cs_stream_finish(stream, error)) {
        return false;
    }
    const cs_symbols *symbols = cs_stream_info(stream, 0)->symbols;
    if (!CS_EXTEND(filter->is_on_stack.items, filter->is_on_stack.count, symbols->site_count)) {
        return CS_OUT_OF_MEMORY(error);
    }
    for (size_t i = 0; i < symbols->site_count; i++) {
        uint64_t variable = symbols->sites[i].variable;
        filter->is_on_stack.items[i] = variable < symbols->variable_count &&
                                       strcmp(symbols->variables[variable].storage, "stack") == 0;
    }
    return true;
}

static bool note_words(stack_filter *filter, const cs_ref *ref, cs_error *error) {
    uint64_t last = cs_last_byte(ref->address, cs_max(ref->size, 1)) / WORD_BYTES;
    bool ok = true;
    for (uint64_t word = ref->address / WORD_BYTES; ok && word <= last; word++) {
        ok = filter->words.count > MOST_WORDS || cs_map_insert(&filter->words, word) ||
             CS_OUT_OF_MEMORY(error);
    }
    return ok;
}

static bool feed(stack_filter *filter, cs_simulation *simulation, cs_batch batch, cs_error *error) {
    cs_ref refs[BATCH];
    uint32_t sites[BATCH];
    size_t count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < batch.count; i++) {
        uint32_t site = batch.sites ? batch.sites[i] : 0;
        if (cs_is_reference(&batch.refs[i]) && site < filter->is_on_stack.count &&
            filter->is_on_stack.items[site]) {
            ok = note_words(filter, &batch.refs[i], error);
        } else {
            refs[count] = batch.refs[i];
            sites[count++] = site;
        }
        if (ok && (count == BATCH || i + 1 == batch.count)) {
            ok = cs_simulation_feed(simulation, (cs_batch){refs, count, sites}, error);
            count = 0;
        }
    }
    return ok;
}

bool grade_run_without_stack(cs_simulation *simulation, const cs_config *config,
                             const cs_run_options *options, cs_stream *stream,
                             uint64_t *stack_bytes, cs_error *error) {
    stack_filter filter = {.words = cs_map_new(0)};
    bool ok = cs_simulation_start(simulation, config, options, error) &&
              find_sites(&filter, stream, error);
    while (ok && simulation->pass != CS_FINISHED) {
        ok = cs_stream_rewind(stream, error);
        for (cs_batch batch = {.count = 1};
             ok && batch.count && cs_simulation_wants_more(simulation);) {
            ok = cs_stream_next(stream, &batch, error) && feed(&filter, simulation, batch, error);
        }
        ok = ok && cs_simulation_end_pass(simulation, error);
    }
    *stack_bytes = filter.words.count * WORD_BYTES;
    free(filter.is_on_stack.items);
    cs_map_free(&filter.words);
    return ok && cs_stream_finish(stream, error);
}
