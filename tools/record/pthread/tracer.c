#include "record/pthread/tracer.h"

#include "record/pthread/shortcuts.h"
#include "record/pthread/timed_run.h"
#include "trace/recorded/reference_encoding.h"

enum {
    BATCH = 1024,
    SHORT_BATCH = 16,
    RECORDS_PER_EVENT = 4,
    LARGEST_ACCESS = 16,
    LOOK_AHEAD = 64
};

typedef struct {
    event operand;
    size_t wanted_from; /* the depth at which it entered the --only-in function, or SIZE_MAX */
    char name[LONGEST_NAME];
    size_t name_length;
} thread_state;

struct tracer {
    namer names;
    address_map *memory;
    const channel *shared;
    trace_filter filter;
    record_result *result;
    cs_predictor *predictor;
    cs_text payload, deadlock;
    cs_map wanted_code; /* from a pc to 1, or to 2 if it is in the --only-in function */
    bool in_region, full;
    unsigned live_threads;
    size_t count, batch; /* it is flushed once the first reaches the second */
    cs_ref refs[BATCH + RECORDS_PER_EVENT];
    uint32_t sites[BATCH + RECORDS_PER_EVENT];
    shortcut_table shortcuts;
    thread_state threads[MOST_THREADS];
};

tracer *tracer_new(const program *built, const channel *shared, trace_filter filter,
                   record_result *result) {
    tracer *trace = calloc(1, sizeof *trace);
    if (!trace) {
        return NULL;
    }
    trace->names = namer_new(built, &result->symbols);
    trace->memory = address_map_new(&trace->names, shared);
    trace->shared = shared;
    trace->filter = filter;
    trace->batch = BATCH;
    trace->result = result;
    trace->predictor = cs_predictor_new();
    trace->wanted_code = cs_map_new(sizeof(uint64_t));
    trace->threads[0].wanted_from = SIZE_MAX;
    if (!trace->memory || !trace->predictor) {
        tracer_free(trace);
        return NULL;
    }
    return trace;
}

void tracer_free(tracer *trace) {
    if (trace) {
        address_map_free(trace->memory);
        namer_free(&trace->names);
        cs_predictor_free(trace->predictor);
        cs_text_free(&trace->payload);
        cs_text_free(&trace->deadlock);
        cs_map_free(&trace->wanted_code);
        free(trace);
    }
}

bool tracer_is_full(const tracer *trace) {
    return trace->full;
}

const char *tracer_deadlock(const tracer *trace) {
    return cs_text_string(&trace->deadlock);
}

/* The function may have been inlined, so it is known by its code and not by its calls. */
static bool is_wanted_code(tracer *trace, unsigned thread, uint32_t pc) {
    if (!trace->filter.only_in || trace->threads[thread].wanted_from != SIZE_MAX) {
        return true;
    }
    uint64_t *known = cs_map_insert(&trace->wanted_code, pc);
    source_place place;
    if (known && !*known) {
        *known = 1U + program_place(trace->names.built, pc, is_in_function, trace->filter.only_in,
                                    &place);
    }
    return known && *known == 2;
}

static bool is_open(const tracer *trace) {
    return (trace->in_region || !trace->shared->has_region) &&
           (trace->live_threads > 1 || !trace->filter.parallel_only);
}

CS_INLINE void put(tracer *trace, cs_ref ref, uint32_t site) {
    trace->refs[trace->count] = ref;
    trace->sites[trace->count++] = site;
}

/* A synchronisation stands on both sides of its access, so that flushing there covers that too. */
static void take_access(tracer *trace, const event *access) {
    if (access->size == 0 || access->size > LARGEST_ACCESS || !is_open(trace) ||
        !is_wanted_code(trace, access->thread, access->pc)) {
        return;
    }
    const shortcut *way = make_shortcut(&trace->shortcuts, &trace->names, trace->memory, access);
    unsigned kind = access->kind % EVENT_ORDERED;
    cs_ref sync = {0, access->thread, 0, CACHESIM_SYNC};
    if (access->kind & EVENT_ORDERED) {
        put(trace, sync, way->sync_site);
    }
    for (unsigned part = CACHESIM_READ; part <= CACHESIM_WRITE; part++) {
        if (kind == part || kind == EVENT_UPDATE) {
            trace->full = trace->result->references == trace->filter.limit;
            if (trace->full) {
                return;
            }
            trace->result->references++;
            put(trace,
                (cs_ref){access->address + way->place.shift, access->thread, access->size,
                         (uint16_t)part},
                way->sites[part]);
        }
    }
    if (access->kind & EVENT_ORDERED) {
        put(trace, sync, way->sync_site);
    }
}

/* Plain accesses that have a shortcut, which are nearly all. Gives the first event left. */
static const event *take_usual(tracer *trace, const event *next, const event *end) {
    size_t count = trace->count;
    uint64_t room = cs_min(trace->batch - count, trace->filter.limit - trace->result->references);
    for (end = next + cs_min((uint64_t)(end - next), room); next < end; next++, count++) {
        /* The events are in another core's cache. */
        __builtin_prefetch(next + LOOK_AHEAD);
        event access = *next;
        const shortcut *way = find_shortcut(&trace->shortcuts, &access);
        if (CS_UNLIKELY(!way)) {
            break;
        }
        trace->refs[count] = way->plain_ref;
        trace->refs[count].address = access.address + way->plain_ref.address;
        trace->sites[count] = way->plain_site;
    }
    trace->result->references += count - trace->count;
    trace->count = count;
    return next;
}

/* Takes the whole rounds of a loop that the encoder expects, and gives their number of events. */
static size_t take_loop(tracer *trace, const event *events, size_t count) {
    cs_guessed_loop loop;
    cs_guess_loop(trace->predictor, &loop);
    size_t period = loop.period;
    uint64_t rounds =
        period ? cs_min(count, trace->filter.limit - trace->result->references) / period : 0;
    for (size_t i = 0; rounds && i < period; i++) {
        const shortcut *way = find_shortcut(&trace->shortcuts, &events[i]);
        bool is_expected = way && way->plain_site == loop.steps[i].site &&
                           events[i].thread == loop.thread &&
                           events[i].address + way->place.shift == loop.steps[i].address;
        rounds = is_expected
                     ? cs_min(rounds, rounds_within(way, events[i].address, loop.steps[i].stride))
                     : 0;
    }
    uint64_t done = rounds > 0;
    for (const event *round = events; done < rounds; done++, round += period) {
        uint64_t differs = 0;
        __builtin_prefetch(round + LOOK_AHEAD);
        for (size_t i = 0; i < period; i++) {
            differs |= (round[period + i].address - round[i].address - loop.steps[i].stride) |
                       (round[period + i].words[1] ^ round[i].words[1]);
        }
        if (differs) {
            break;
        }
    }
    if (done) {
        cs_encode_rounds(trace->predictor, &loop, done);
    }
    trace->result->references += done * period;
    return done * period;
}

static void tell_of_wait(tracer *trace, const event *stuck, uint64_t holder) {
    static const char *const objects[] = {"mutex",   "read-write lock", "spin lock", "condition",
                                          "barrier", "semaphore",       "once",      "futex"};
    cs_text *out = &trace->deadlock;
    cs_site place = place_of(&trace->names, stuck->pc);
    cs_text_printf(out, "%sthread %u waits%s%s", out->length ? "; " : "", stuck->thread,
                   *place.file ? " at " : "", cs_show_place(place.file, place.line).text);
    if (stuck->size < CS_COUNT_OF(objects)) {
        uint32_t variable = address_map_find(trace->memory, stuck).variable;
        const cs_symbols *symbols = trace->names.symbols;
        cs_text_printf(out, " for the %s in `%s`", objects[stuck->size],
                       symbols->failed ? "" : symbols->variables[variable].name);
    }
    if (holder) {
        cs_text_printf(
            out, stuck->size == WAIT_JOIN ? " for thread %u to end" : ", which thread %u holds",
            (unsigned)holder - 1);
    }
}

static void take_name(tracer *trace, thread_state *thread, const event *next) {
    if (next->kind == EVENT_LETTERS && thread->name_length < LONGEST_NAME) {
        memcpy(thread->name + thread->name_length, &next->address, sizeof next->address);
        thread->name_length += sizeof next->address;
    } else if (next->kind == EVENT_NAME) {
        thread->name[cs_min(thread->name_length, LONGEST_NAME - 1)] = '\0';
        thread->name_length = 0;
        uint64_t bytes = thread->operand.address;
        address_map_mark(trace->memory, next->address, bytes,
                         name_marked(&trace->names, thread->name, bytes, next->pc));
        memset(&trace->shortcuts, 0, sizeof trace->shortcuts);
    }
}

static void take_sample(tracer *trace, const event *sample, uint64_t cycles) {
    uint32_t variable = sample->address ? address_map_find(trace->memory, sample).variable
                                        : name_other(&trace->names, "", "other");
    uint32_t site = name_site(&trace->names, sample->pc, variable, NULL, CACHESIM_COMPUTE, 0);
    uint64_t *total = cs_map_insert(&trace->result->timed->samples, sample_key(site, sample->size));
    if (total) {
        *total += cycles;
    }
    trace->result->symbols.failed |= !total;
}

static void take_marker(tracer *trace, const event *next) {
    thread_state *thread = &trace->threads[next->thread];
    unsigned parent = next->pc % MOST_THREADS;
    address_map_follow(trace->memory, next, &thread->operand);
    switch (next->kind) {
    case EVENT_OPERAND:
        thread->operand = *next;
        break;
    case EVENT_ENTER:
        if (thread->wanted_from == SIZE_MAX &&
            is_wanted_code(trace, next->thread, thread->operand.pc)) {
            thread->wanted_from = address_map_depth(trace->memory, next->thread);
        }
        break;
    case EVENT_LEAVE:
        thread->wanted_from = address_map_depth(trace->memory, next->thread) < thread->wanted_from
                                  ? SIZE_MAX
                                  : thread->wanted_from;
        break;
    case EVENT_START:
        trace->live_threads++;
        thread->wanted_from =
            is_wanted_code(trace, parent, trace->threads[parent].operand.pc) ? 0 : SIZE_MAX;
        /* A thread begins and ends by synchronising. */
        __attribute__((fallthrough));
    case EVENT_END:
    case EVENT_FENCE:
        if ((next->thread || next->kind != EVENT_START) && is_open(trace) &&
            is_wanted_code(trace, next->thread, 0)) {
            put(trace, (cs_ref){0, next->thread, 0, CACHESIM_SYNC},
                name_sync_site(&trace->names, 0));
        }
        trace->live_threads -= next->kind == EVENT_END;
        break;
    case EVENT_REGION:
        trace->in_region = next->address;
        break;
    case EVENT_STUCK:
        tell_of_wait(trace, next, thread->operand.address);
        break;
    case EVENT_SPENT:
        if (trace->result->timed) {
            take_sample(trace, next, thread->operand.address);
        }
        break;
    default:
        take_name(trace, thread, next);
    }
}

static bool flush(tracer *trace, bool is_last, cs_error *error) {
    if (trace->result->symbols.failed) {
        return CS_OUT_OF_MEMORY(error);
    }
    cs_batch batch = {trace->refs, trace->count, trace->sites};
    trace->count = 0;
    if (trace->result->timed) {
        return cs_simulation_feed(&trace->result->timed->simulation, batch, error);
    }
    cs_encode_references(trace->predictor, batch, &trace->payload);
    if (!is_last && trace->payload.length < CS_USUAL_BLOCK_BYTES) {
        return true;
    }
    cs_end_references(trace->predictor, &trace->payload);
    return cs_write_block(trace->result->output, CS_REFERENCES_BLOCK, &trace->payload, error);
}

bool tracer_take(tracer *trace, const event *events, size_t count, cs_error *error) {
    for (const event *next = events, *end = events + count; next < end && !trace->full;) {
        if (!trace->filter.only_in && is_open(trace)) {
            next = take_usual(trace, next, end);
        }
        if (next < end && trace->count < trace->batch) {
            /* A copy, since a stray pointer in the program can reach the channel. */
            event own = *next++;
            if (own.thread >= MOST_THREADS) {
                return CS_FAIL(error, "the program has overwritten the recorder's memory");
            }
            (own.kind < EVENT_OPERAND ? take_access : take_marker)(trace, &own);
        }
        if (trace->count < trace->batch) {
            continue;
        }
        if (!flush(trace, false, error)) {
            return false;
        }
        if (!trace->result->timed && !trace->filter.only_in && is_open(trace)) {
            /* Where one loop has ended, another is likely to begin soon. */
            size_t taken = take_loop(trace, next, (size_t)(end - next));
            trace->batch = taken > 4 * SHORT_BATCH ? SHORT_BATCH : cs_min(2 * trace->batch, BATCH);
            next += taken;
        }
    }
    return true;
}

bool tracer_finish(tracer *trace, cs_error *error) {
    return flush(trace, true, error);
}
