#include "gpu/scheduler.h"

#include "gpu/sample.h"
#include "gpu/turns.h"

void cs_gpu_run_free(cs_gpu_run *run) {
    cs_gpu_memory_free(&run->memory);
    free(run->launches);
}

static bool begin_launch(scheduler *state, cs_error *error) {
    cs_gpu_run *run = state->run;
    if (!CS_APPEND(run->launches, run->launch_count, (cs_launch_result){state->reader.launch})) {
        return CS_OUT_OF_MEMORY(error);
    }
    cs_launch_result *result = &run->launches[run->launch_count - 1];
    if (state->options.registers) {
        result->launch.registers = (uint32_t)state->options.registers;
    }
    result->occupancy = cs_occupancy_of(&state->config->gpu, &result->launch);
    state->per_sm = result->occupancy.blocks;
    state->next_sm = state->sms_used = 0;
    state->requests = state->most_requests = 0;
    state->earlier_references = state->references;
    state->last_run = run->memory.launch = run->launch_count - 1;
    cs_gpu_memory_begin_launch(&run->memory);
    for (unsigned id = 0; id < state->config->cores; id++) {
        state->sms[id] = (multiprocessor){state->places + id * state->config->gpu.blocks};
    }
    return state->per_sm ||
           CS_FAIL(error, "kernel %s cannot run on the %s: one block needs more %s than an SM has",
                   result->launch.name, state->config->gpu.name,
                   cs_limit_names[result->occupancy.limit]);
}

/* Gives the factor. */
static double scale_sample(scheduler *state, cs_launch_result *result) {
    double factor = cs_ratio(cs_volume(result->launch.grid), state->reader.blocks);
    cs_scale_sample(&state->run->memory, &state->baseline, factor);
    result->outcome.divergent_warps = cs_scaled_count(result->outcome.divergent_warps, factor);
    result->outcome.idle_threads = cs_scaled_count(result->outcome.idle_threads, factor);
    return factor;
}

static void estimate_time(const scheduler *state, cs_launch_result *result, double factor) {
    cs_mix mix = state->reader.mix;
    for (unsigned i = 0; i < CS_MIX_COUNTS; i++) {
        mix.of[i] = cs_scaled_count(mix.of[i], factor);
    }
    uint64_t blocks = state->reader.blocks;
    cs_workload load = {&result->launch,
                        &result->occupancy,
                        &result->counts,
                        &result->usage,
                        &mix,
                        cs_scaled_count(blocks, factor),
                        cs_ratio(state->most_requests, cs_max(state->requests, 1)) *
                            (double)blocks};
    result->estimate = cs_estimate_time(state->config, &load);
}

static bool keep_launch(scheduler *state) {
    kept_launch kept = {state->last_run, state->tally,
                        state->references - state->earlier_references,
                        cs_launch_fits_l2(&state->run->memory)};
    if (!CS_APPEND(state->kept.items, state->kept.count, kept)) {
        return false;
    }
    state->tally = (cs_tally){0};
    return true;
}

static bool end_launch(scheduler *state, cs_error *error) {
    cs_gpu_run *run = state->run;
    cs_launch_result *result = &run->launches[run->launch_count - 1];
    cs_gpu_memory_end_launch(&run->memory, state->sms_used);
    result->launch.knows_spills = state->reader.launch.knows_spills;
    result->launch.spill_bytes = state->reader.launch.spill_bytes;
    result->outcome = state->is_full ? (cs_outcome){.partial = true} : state->reader.outcome;
    double factor = result->outcome.sampled ? scale_sample(state, result) : 1;
    if (!cs_take_tally(&run->memory, &state->baseline, &state->tally)) {
        return CS_OUT_OF_MEMORY(error);
    }
    result->counts = cs_tally_counts(&run->memory, &state->tally);
    result->usage = run->memory.usage;
    estimate_time(state, result, factor);
    return !result->outcome.kept || keep_launch(state) || CS_OUT_OF_MEMORY(error);
}

/* It cannot be cut short, so it is left out if it would pass the limit. */
static bool repeat_launch(scheduler *state, cs_error *error) {
    cs_gpu_run *run = state->run;
    const kept_launch *kept = &state->kept.items[state->reader.repeated];
    cs_launch_result result = run->launches[kept->index];
    state->is_full = kept->references > state->options.limit - state->references;
    if (state->is_full) {
        return true;
    }
    result.is_repeat = true;
    state->references += kept->references;
    cs_repeat_tally(&run->memory, &state->baseline, &kept->tally);
    /* Had it run, it would have pushed out what another launch has since left in the L2. */
    if (!kept->fits_l2 && state->last_run != kept->index) {
        state->last_run = kept->index;
        cs_gpu_empty_l2(&run->memory);
        if (!cs_take_tally(&run->memory, &state->baseline, &state->tally)) {
            return CS_OUT_OF_MEMORY(error);
        }
        cs_add_counts(result.counts.of, cs_tally_counts(&run->memory, &state->tally).of,
                      CS_GPU_COUNTERS);
    }
    return CS_APPEND(run->launches, run->launch_count, result) || CS_OUT_OF_MEMORY(error);
}

static void add_work(scheduler *state) {
    const cs_work *work = &state->reader.work;
    cs_gpu_site *site = cs_gpu_site_for(&state->run->memory, work->site);
    if (site) {
        cs_add_counts(site->counts.of + CS_GPU_INSTRUCTIONS, work->counts, CS_WORK_COUNTS);
    }
}

static bool run_entry(scheduler *state, cs_block *block, cs_error *error) {
    cs_entry_type type = cs_take_entry(&state->reader, block);
    state->malformed |= block->malformed;
    if (type == CS_LAUNCH_ENTRY) {
        state->is_full = state->references >= state->options.limit;
        return state->is_full || begin_launch(state, error);
    }
    if (type == CS_REPEAT_ENTRY) {
        return repeat_launch(state, error);
    }
    if (type == CS_THREAD_BLOCK_ENTRY) {
        cs_place_block(state);
    }
    if (type == CS_WORK_ENTRY || type == CS_OUTCOME_ENTRY) {
        cs_finish_blocks(state);
    }
    if (type == CS_OUTCOME_ENTRY || state->is_full) {
        return end_launch(state, error);
    }
    if (type == CS_WORK_ENTRY) {
        add_work(state);
    }
    return true;
}

static bool run_blocks(scheduler *state, cs_stream *stream, cs_recording *recording,
                       cs_progress progress, cs_error *error) {
    cs_block block;
    if (!cs_recording_next_block(recording, &block, error)) {
        return false;
    }
    if (block.type != CS_LAUNCHES_BLOCK) {
        return CS_FAIL(error, "a GPU runs only the trace of a CUDA program; try -c desktop.yaml");
    }
    while (block.type == CS_LAUNCHES_BLOCK && !must_stop(state)) {
        uint64_t before = state->references;
        bool ok = block.at < block.end ? run_entry(state, &block, error)
                                       : cs_recording_next_block(recording, &block, error);
        if (!ok) {
            return false;
        }
        if (state->references > before) {
            cs_tick(progress, stream, state->references - before);
        }
    }
    bool is_whole = block.type == CS_END_BLOCK && !state->reader.in_launch;
    if (!cs_machine_finish(state->run->memory.machine, error) ||
        !cs_recording_skip(recording, error)) {
        return false;
    }
    return (!state->malformed && (is_whole || state->is_full) &&
            state->reader.sites <= state->run->symbols->site_count) ||
           CS_FAIL(error, "the recorded trace is corrupt: a block makes no sense");
}

scheduler *cs_gpu_scheduler_new(cs_gpu_run *run, const cs_config *config, cs_gpu_options options,
                                cs_error *error) {
    scheduler *state =
        cs_gpu_memory_start(&run->memory, config, error) ? cs_zeroed(sizeof *state, error) : NULL;
    if (!state) {
        return NULL;
    }
    *state =
        (scheduler){run, {options.limit ? options.limit : UINT64_MAX, options.registers}, config};
    state->places =
        cs_zeroed((size_t)config->cores * config->gpu.blocks * sizeof *state->places, error);
    if (!state->places) {
        free(state);
        return NULL;
    }
    return state;
}

void cs_gpu_scheduler_free(scheduler *state) {
    if (!state) {
        return;
    }
    for (size_t i = 0; i < (size_t)state->config->cores * state->config->gpu.blocks; i++) {
        cs_thread_block_free(&state->places[i].threads);
    }
    for (size_t i = 0; i < state->kept.count; i++) {
        free(state->kept.items[i].tally.items);
    }
    cs_launch_reader_free(&state->reader);
    free(state->places);
    free(state->kept.items);
    free(state->tally.items);
    free(state->baseline.items);
    free(state);
}

bool cs_gpu_feed(scheduler *state, cs_block block, cs_error *error) {
    while (block.at < block.end && !must_stop(state)) {
        if (!run_entry(state, &block, error)) {
            return false;
        }
    }
    return !must_stop(state) || CS_OUT_OF_MEMORY(error);
}

bool cs_run_gpu(cs_gpu_run *run, const cs_config *config, cs_gpu_options options, cs_stream *stream,
                cs_progress progress, cs_error *error) {
    *run = (cs_gpu_run){0};
    cs_recording *recording = cs_stream_recording(stream, 0, error);
    scheduler *state = recording ? cs_gpu_scheduler_new(run, config, options, error) : NULL;
    if (!state) {
        return false;
    }
    run->symbols = cs_stream_info(stream, 0)->symbols;
    bool ok = run_blocks(state, stream, recording, progress, error) ||
              CS_REWORD(error, "%s: %s", cs_stream_info(stream, 0)->name, error->message);
    memcpy(run->copies, state->reader.copies, sizeof run->copies);
    memcpy(run->copied_bytes, state->reader.copied_bytes, sizeof run->copied_bytes);
    cs_gpu_scheduler_free(state);
    return ok;
}
