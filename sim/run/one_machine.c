#include "run/one_machine.h"

#include "machine/clocks.h"

enum { TIMED_RECORDS_PER_TICK = 1 << 14 };

static bool feed_in_order(cs_simulation *simulation, cs_stream *stream, cs_progress progress,
                          cs_error *error) {
    for (cs_batch batch = {.count = 1}; batch.count > 0 && cs_simulation_wants_more(simulation);) {
        if (!cs_stream_next(stream, &batch, error) ||
            !cs_simulation_feed(simulation, batch, error)) {
            return false;
        }
        cs_tick(progress, stream, batch.count);
    }
    return true;
}

static bool feed_filtered(cs_simulation *simulation, cs_stream *stream, cs_progress progress,
                          cs_error *error) {
    cs_fetch_sets sets = cs_simulation_fetch_sets(simulation);
    if (!sets.count || !cs_stream_has_stretches(stream)) {
        return feed_in_order(simulation, stream, progress, error);
    }
    const cs_fetch_filter *filter =
        cs_stream_filter_fetches(stream, sets.line_shift, sets.count, error);
    return filter && feed_in_order(simulation, stream, progress, error) &&
           (!cs_simulation_wants_more(simulation) ||
            cs_simulation_add_fetches(simulation, filter, error));
}

typedef struct {
    bool has_ended, awaits_bus;
    cs_ref record; /* that does */
    uint32_t pc;
} timed_file;

/* The file whose turn comes first, the lowest among equals, or NULL if all have ended. */
static timed_file *next_file(const cs_machine *machine, timed_file *files, size_t count) {
    timed_file *next = NULL;
    cs_turn first = {0};
    for (unsigned i = 0; i < count; i++) {
        cs_turn turn = cs_turn_of(machine, i, files[i].awaits_bus);
        bool is_earlier =
            turn.time != first.time ? turn.time < first.time : turn.asked < first.asked;
        if (!files[i].has_ended && (!next || is_earlier)) {
            next = &files[i];
            first = turn;
        }
    }
    return next;
}

static bool take_turn(cs_simulation *simulation, cs_stream *stream, uint32_t number,
                      timed_file *file, cs_error *error) {
    if (file->awaits_bus) {
        file->awaits_bus = false;
    } else {
        cs_batch next;
        if (!cs_stream_take(stream, number, &next, error)) {
            return false;
        }
        *file = next.count ? (timed_file){false, cs_awaits_bus(simulation->machine, next.refs),
                                          *next.refs, *next.pcs}
                           : (timed_file){.has_ended = true};
    }
    return file->has_ended || file->awaits_bus ||
           cs_simulation_feed(simulation, (cs_batch){&file->record, 1, .pcs = &file->pc}, error);
}

static bool feed_by_clock(cs_simulation *simulation, cs_stream *stream, cs_progress progress,
                          cs_error *error) {
    size_t count = cs_stream_file_count(stream);
    timed_file *files = calloc(count, sizeof *files);
    bool ok = files || CS_OUT_OF_MEMORY(error);
    for (uint64_t turns = 1; ok && cs_simulation_wants_more(simulation); turns++) {
        timed_file *file = next_file(simulation->machine, files, count);
        if (!file) {
            break;
        }
        ok = take_turn(simulation, stream, (uint32_t)(file - files), file, error);
        if (turns % TIMED_RECORDS_PER_TICK == 0) {
            cs_tick(progress, stream, TIMED_RECORDS_PER_TICK);
        }
    }
    free(files);
    return ok;
}

bool cs_run_stream(cs_simulation *simulation, const cs_config *config,
                   const cs_run_options *options, cs_stream *stream, cs_progress progress,
                   cs_error *error) {
    cs_run_options own = *options;
    *simulation = (cs_simulation){0};
    if (options->timed && cs_pages_under_opt(&config->vm)) {
        return CS_FAIL(error, "opt cannot choose pages under --interleave timed, where its choices "
                              "would change the order of the references");
    }
    if (options->timed && cs_needs_opt_pass(config) &&
        config->cores < cs_stream_file_count(stream)) {
        return CS_FAIL(error, "opt with --interleave timed needs a core for each file");
    }
    if (!options->timed && !cs_stream_peek(stream, error)) {
        return false;
    }
    if ((!config->cores || options->findings) && !options->timed) {
        const cs_format *format = cs_stream_info(stream, 0)->format;
        own.has_one_thread = cs_stream_file_count(stream) == 1 && format && !format->has_threads;
        own.may_try_one_core = cs_stream_can_rewind(stream);
    }
    bool ok = cs_simulation_start(simulation, config, &own, error);
    while (ok && simulation->pass != CS_FINISHED) {
        bool by_clock = options->timed && simulation->pass == CS_SIMULATING;
        cs_progress shown = simulation->pass > CS_LOOKING_AHEAD ? progress : (cs_progress){0};
        ok = (by_clock ? feed_by_clock : feed_filtered)(simulation, stream, shown, error) &&
             cs_simulation_end_pass(simulation, error) &&
             (simulation->pass == CS_FINISHED ? cs_stream_finish : cs_stream_rewind)(stream, error);
    }
    return ok;
}

bool cs_run_records(cs_simulation *simulation, const cs_config *config,
                    const cs_run_options *options, cs_batch records, cs_error *error) {
    bool ok = cs_simulation_start(simulation, config, options, error);
    while (ok && simulation->pass != CS_FINISHED) {
        ok = cs_simulation_feed(simulation, records, error) &&
             cs_simulation_end_pass(simulation, error);
    }
    return ok;
}
