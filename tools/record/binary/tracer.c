#include "record/binary/tracer.h"

#include "record/binary/only_in.h"
#include "record/pthread/cachesim-marks.h"
#include "record/pthread/compile.h"
#include "trace/recorded/reference_encoding.h"

enum { LOOK_AHEAD = 64, LONGEST_EVENT = 256 };

/* A short trace is mostly its code, which is worth squeezing. A long one must keep up. */
enum { SQUEEZED_BLOCKS = 2 };

struct binary_tracer {
    cs_stretch_writer writer;
    segment_table segments;
    code_names code;
    memory_names memory;
    trace_filter filter;
    record_result *result;
    run_facts facts;
    bool is_starting; /* no code has run, so the files that are loaded are the program's own */
    bool awaits_region, in_region;
    uint64_t blocks;
    uint32_t thread;
    int live_threads;
    call_state calls[CS_MAX_RECORDED_THREADS];
    uint64_t picked[1 + TOOL_LONGEST_SEGMENT]; /* the bases that a part of a segment has */
    view_finder views;
};

binary_tracer *binary_tracer_new(trace_filter filter, record_result *result) {
    binary_tracer *trace = calloc(1, sizeof *trace);
    if (!trace) {
        return NULL;
    }
    trace->memory = memory_names_new(&result->symbols);
    trace->code = code_names_new(&trace->memory);
    trace->segments = segment_table_new(&trace->code);
    trace->filter = filter;
    trace->result = result;
    if (!cs_stretch_model_start(&trace->writer.model)) {
        binary_tracer_free(trace);
        return NULL;
    }
    return trace;
}

void binary_tracer_free(binary_tracer *trace) {
    if (trace) {
        cs_stretch_writer_free(&trace->writer);
        segment_table_empty(&trace->segments);
        code_names_free(&trace->code);
        memory_names_free(&trace->memory);
        cs_map_free(&trace->views.views);
        cs_words_free(&trace->facts.programs);
        free(trace);
    }
}

const run_facts *binary_tracer_facts(const binary_tracer *trace) {
    return &trace->facts;
}

/* `bases` has the stack pointer first, if the stretch uses that. */
CS_INLINE void write_use(binary_tracer *trace, recorded_segment *recorded, const uint64_t *bases) {
    cs_stretch_writer *writer = &trace->writer;
    cs_stretch *stretch = recorded->stretch;
    cs_write_stretch(writer, stretch);
    if (stretch->uses_stack) {
        cs_write_stack(writer, *bases++);
    }
    base_viewer *viewer = recorded->viewers;
    for (cs_base *base = stretch->bases, *end = stretch->bases_end; base != end; base++, viewer++) {
        uint64_t address = *bases++;
        if (CS_LIKELY(holds(&viewer->now, address))) {
            cs_write_base(writer, base, &viewer->clues, address);
        } else {
            write_unguarded(&trace->views, writer, recorded->steps, viewer, base, address);
        }
    }
}

static bool is_open(const binary_tracer *trace) {
    return (trace->in_region || !trace->awaits_region) && !trace->facts.is_full &&
           (trace->live_threads > 1 || !trace->filter.parallel_only);
}

/* Whole segments that have been recorded before, which are nearly all. Gives the first word left.
 */
static const uint64_t *take_usual(binary_tracer *trace, const uint64_t *next, const uint64_t *end) {
    segment *const *numbered = trace->segments.numbered.items;
    size_t known = trace->segments.numbered.count;
    uint64_t room = trace->filter.limit - trace->result->references;
    while (next < end) {
        /* The words are in another core's cache. */
        __builtin_prefetch(next + LOOK_AHEAD);
        uint64_t head = *next;
        uint32_t number = (uint32_t)head - TOOL_FIRST_SEGMENT;
        const segment *own = number < known ? numbered[number] : NULL;
        if (CS_UNLIKELY(!own || !own->whole || own->whole->references > room ||
                        own->word_count != head >> 32 || head >> 32 >= (uint64_t)(end - next))) {
            break;
        }
        room -= own->whole->references;
        write_use(trace, own->whole, next + 1);
        next += 1 + (head >> 32);
    }
    trace->result->references = trace->filter.limit - room;
    return next;
}

static void write_picked(binary_tracer *trace, recorded_segment *recorded, const uint64_t *words) {
    uint64_t *bases = trace->picked;
    if (!recorded) {
        trace->writer.payload.failed = true;
        return;
    }
    const cs_stretch *stretch = recorded->stretch;
    for (ptrdiff_t i = !stretch->uses_stack; i <= stretch->bases_end - stretch->bases; i++) {
        bases[i] = words[recorded->words[i]];
    }
    trace->result->references += recorded->references;
    write_use(trace, recorded, bases + !stretch->uses_stack);
}

/* Drops the steps past the limit, and is true if there were any. */
static bool cut_at_limit(const binary_tracer *trace, const segment *own, bool *wanted) {
    uint64_t references = trace->result->references;
    for (size_t i = 0; i < own->step_count; i++) {
        references += wanted[i] && own->steps[i].kind != CACHESIM_SYNC;
        wanted[i] &= references <= trace->filter.limit;
    }
    return references > trace->filter.limit;
}

static void take_segment(binary_tracer *trace, segment *own, const uint64_t *words) {
    const char *function = trace->filter.only_in;
    bool is_whole =
        !function || is_within(&trace->code, function, &trace->calls[trace->thread], own, *words++);
    recorded_segment **kept = is_whole ? &own->whole : &own->inlined;
    trace->is_starting = false;
    trace->facts.met_function |= is_whole || own->has_inlined;
    if (!is_open(trace) || !(is_whole || own->has_inlined)) {
        return;
    }
    if (*kept && (*kept)->references <= trace->filter.limit - trace->result->references) {
        write_picked(trace, *kept, words);
        return;
    }
    bool wanted[TOOL_LONGEST_SEGMENT];
    memset(wanted, true, sizeof wanted);
    if (!is_whole) {
        pick_inlined(&trace->code, function, own, wanted);
    }
    trace->facts.is_full = cut_at_limit(trace, own, wanted);
    if (memchr(wanted, true, own->step_count)) {
        free(*kept);
        *kept = record_segment(&trace->code, &trace->writer.model, own, wanted);
        write_picked(trace, *kept, words);
    }
}

static void start_program(binary_tracer *trace, const char *name) {
    cs_words_add(&trace->facts.programs, name);
    segment_table_empty(&trace->segments);
    view_finder_reset(&trace->views, &trace->code);
    memory_forget(&trace->memory);
    trace->calls[0] = (call_state){0};
    trace->facts.threads += !trace->facts.threads;
    trace->live_threads = 1;
    trace->is_starting = true;
    trace->awaits_region = trace->in_region = trace->facts.finished = false;
}

static void load(binary_tracer *trace, uint64_t bias, const char *path) {
    const program *built = memory_loaded(&trace->memory, bias, path);
    if (built && trace->filter.only_in && program_picks_function(built, trace->filter.only_in)) {
        trace->facts.picks_function = cs_string_of("%s", cs_base_name(path));
    }
    trace->awaits_region |= trace->is_starting && file_contains(path, CACHESIM_REGION_STAMP,
                                                                sizeof CACHESIM_REGION_STAMP);
    trace->facts.has_region |= trace->awaits_region;
    trace->facts.has_more_than_region |= trace->awaits_region && trace->result->references;
}

static void allocate(binary_tracer *trace, const uint64_t *words, size_t count) {
    enum { START, BYTES, ALIGNMENT, IS_ARRAY_NEW, CALLS };
    uint32_t traits =
        cs_highest_bit(words[ALIGNMENT] | 1) | (words[IS_ARRAY_NEW] ? ARRAY_NEW_TRAIT : 0);
    uint32_t variable = name_allocation(&trace->code, words[BYTES], traits, words + CALLS,
                                        cs_max(count, CALLS) - CALLS);
    memory_allocated(&trace->memory, (cs_instance){variable, words[START], words[BYTES]}, traits);
}

static void take_thread_event(binary_tracer *trace, tool_event kind, uint32_t thread) {
    if (kind == TOOL_THREAD_RUNS) {
        cs_write_thread(&trace->writer, trace->thread = thread);
    } else if (kind == TOOL_THREAD_MADE) {
        trace->calls[thread] = inherited_calls(&trace->calls[trace->thread]);
        trace->facts.threads++;
    }
    trace->live_threads += (kind == TOOL_THREAD_MADE) - (kind == TOOL_THREAD_ENDED);
}

/* `words` is a copy, with zeros after it. False if it makes no sense. */
static bool take_event(binary_tracer *trace, tool_event kind, const uint64_t *words, size_t count) {
    switch (kind) {
    case TOOL_STARTED:
        start_program(trace, (const char *)words);
        break;
    case TOOL_FINISHED:
        trace->facts.finished = true;
        break;
    case TOOL_FORKED:
        trace->facts.forks++;
        break;
    case TOOL_MAPPED:
        memory_mapped(&trace->memory, words[0], words[1], (const char *)(words + 2));
        break;
    case TOOL_UNMAPPED:
        memory_unmapped(&trace->memory, words[0], words[1]);
        break;
    case TOOL_LOADED:
        load(trace, words[0], (const char *)(words + 1));
        break;
    case TOOL_STACK:
        memory_is_stack(&trace->memory, words[0], words[1]);
        break;
    case TOOL_ALLOCATED:
        allocate(trace, words, count);
        break;
    case TOOL_FREED:
        memory_freed(&trace->memory, words[0]);
        break;
    case TOOL_THREAD_RUNS:
    case TOOL_THREAD_MADE:
    case TOOL_THREAD_ENDED:
        take_thread_event(trace, kind, words[0] % CS_MAX_RECORDED_THREADS);
        break;
    case TOOL_REGION:
        trace->in_region = words[0];
        trace->facts.ignored_region |= !trace->awaits_region;
        break;
    case TOOL_NAMED:
        name_marked_block(&trace->code, (const char *)(words + 3), words[0], words[1], words[2]);
        break;
    default:
        return kind >= TOOL_LIBRARY && kind <= TOOL_SEGMENT &&
               define_segment(&trace->segments, kind, words, (const char *)words);
    }
    return true;
}

/* A stray pointer in the program can reach the channel, so nothing in it is taken on trust. */
static bool take_message(binary_tracer *trace, uint32_t kind, const uint64_t *words, size_t count) {
    if (kind >= TOOL_FIRST_SEGMENT) {
        size_t number = kind - TOOL_FIRST_SEGMENT;
        segment *own =
            number < trace->segments.numbered.count ? trace->segments.numbered.items[number] : NULL;
        bool is_sound = own && count == own->word_count + (trace->filter.only_in != NULL);
        if (is_sound) {
            take_segment(trace, own, words);
        }
        return is_sound;
    }
    enum { MOST_FIXED_WORDS = 4 };
    uint64_t copy[LONGEST_EVENT + MOST_FIXED_WORDS];
    if (count > LONGEST_EVENT) {
        return false;
    }
    memcpy(copy, words, count * sizeof *words);
    memset(copy + count, 0, MOST_FIXED_WORDS * sizeof *words);
    return take_event(trace, (tool_event)kind, copy, count);
}

static bool check_room(const binary_tracer *trace, cs_error *error) {
    const cs_symbols *symbols = &trace->result->symbols;
    if (trace->writer.model.weight > CS_MOST_STRETCH_STEPS || symbols->site_count == CS_MAX_SITES) {
        return CS_FAIL(error, "the program runs more code than a trace can name; record a part "
                              "of it, with --only-in or --limit");
    }
    return !(symbols->failed || trace->memory.blocks.failed || trace->writer.payload.failed) ||
           CS_OUT_OF_MEMORY(error);
}

static bool write_block(binary_tracer *trace, cs_error *error) {
    cs_end_stretches(&trace->writer);
    cs_output *output = trace->result->output;
    trace->blocks++;
    return (trace->blocks != 1 || cs_output_squeeze(output, error)) &&
           (trace->blocks <= SQUEEZED_BLOCKS || cs_output_hurry(output, error)) &&
           cs_write_block(output, CS_STRETCHES_BLOCK, &trace->writer.payload, error);
}

bool binary_tracer_take(binary_tracer *trace, const uint64_t *words, size_t count,
                        cs_error *error) {
    for (const uint64_t *next = words, *end = words + count; next < end && !trace->facts.is_full;) {
        if (!trace->filter.only_in && is_open(trace) &&
            (next = take_usual(trace, next, end)) == end) {
            break;
        }
        uint64_t head = *next++;
        if (head >> 32 > (uint64_t)(end - next) ||
            !take_message(trace, (uint32_t)head, next, head >> 32)) {
            return check_room(trace, error) &&
                   CS_FAIL(error, "the program has overwritten the recorder's memory");
        }
        if (!check_room(trace, error)) {
            return false;
        }
        next += head >> 32;
    }
    return check_room(trace, error) &&
           (trace->writer.payload.length < CS_USUAL_BLOCK_BYTES || write_block(trace, error));
}

bool binary_tracer_finish(binary_tracer *trace, cs_error *error) {
    demangle_variables(&trace->result->symbols);
    return write_block(trace, error);
}
