#include "run/one_machine.h"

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

/* The file whose core is furthest behind, the lowest among equals, or -1 if all have ended. */
static int next_file(const cs_machine *machine, const bool *ended, size_t files) {
    int next = -1;
    uint64_t earliest = UINT64_MAX;
    for (unsigned file = 0; file < files; file++) {
        uint64_t clock = cs_thread_clock(machine, file);
        if (!ended[file] && clock < earliest) {
            next = (int)file;
            earliest = clock;
        }
    }
    return next;
}

static bool feed_by_clock(cs_simulation *simulation, cs_stream *stream, cs_progress progress,
                          cs_error *error) {
    size_t files = cs_stream_file_count(stream);
    bool *ended = calloc(files, sizeof *ended);
    bool ok = ended || CS_OUT_OF_MEMORY(error);
    for (uint64_t records = 1; ok && cs_simulation_wants_more(simulation); records++) {
        int file = next_file(simulation->machine, ended, files);
        const cs_ref *ref = NULL;
        if (file < 0) {
            break;
        }
        ok = cs_stream_take(stream, (uint32_t)file, &ref, error) &&
             cs_simulation_feed(simulation, (cs_batch){ref, ref != NULL}, error);
        ended[file] = !ref;
        if (records % TIMED_RECORDS_PER_TICK == 0) {
            cs_tick(progress, stream, TIMED_RECORDS_PER_TICK);
        }
    }
    free(ended);
    return ok;
}

bool cs_run_stream(cs_simulation *simulation, const cs_config *config,
                   const cs_run_options *options, cs_stream *stream, cs_progress progress,
                   cs_error *error) {
    cs_run_options own = *options;
    *simulation = (cs_simulation){0};
    if (options->timed && cs_needs_opt_pass(config) &&
        config->cores < cs_stream_file_count(stream)) {
        return CS_FAIL(error, "opt with --interleave timed needs a core for each file");
    }
    if (!config->cores && !options->timed) {
        if (!cs_stream_peek(stream, error)) {
            return false;
        }
        const cs_format *format = cs_stream_info(stream, 0)->format;
        own.has_one_thread = cs_stream_file_count(stream) == 1 && format && !format->has_threads;
        own.may_try_one_core = cs_stream_can_rewind(stream);
    }
    bool ok = cs_simulation_start(simulation, config, &own, error);
    while (ok && simulation->pass != CS_FINISHED) {
        bool by_clock = options->timed && simulation->pass == CS_SIMULATING;
        cs_progress shown = simulation->pass > CS_LOOKING_AHEAD ? progress : (cs_progress){0};
        ok = (by_clock ? feed_by_clock : feed_in_order)(simulation, stream, shown, error) &&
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
