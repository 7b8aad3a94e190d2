/* Blocks of stretches: what goes in comes out, and leaving out idle fetches changes no count. */
#include "random_case.h"
#include "trace/recorded/stretch_writer.h"
#include "trace/recorded/symbol_encoding.h"

#include <stdlib.h>
#include <unistd.h>

enum { STRETCHES = 24, MOST_STEPS = 14, BASES = 3, VIEWS = 3, SITES = 40, MOST_MADE = 60000 };

typedef struct {
    cs_step steps[MOST_STEPS];
    size_t count;
    cs_stretch *stretch;
    cs_base_clues clues[BASES];
    uint64_t addresses[BASES];
} drawn_stretch;

/* A trace, as a file and as the records that it stands for. */
typedef struct {
    char path[32];
    cs_ref refs[MOST_MADE + MOST_STEPS];
    uint32_t sites[MOST_MADE + MOST_STEPS];
    size_t count;
} made_trace;

/* Code and data share a few kilobytes, so that they meet in the caches. */
static void draw_stretch(cs_random *random, drawn_stretch *own) {
    uint64_t code = cs_random_below(random, 3000);
    unsigned bases = CS_FIRST_BASE;
    *own = (drawn_stretch){.count = 1 + cs_random_below(random, MOST_STEPS)};
    for (cs_step *step = own->steps; step < own->steps + own->count; step++) {
        unsigned choice = cs_random_below(random, 30);
        uint32_t site = choice % 2 && step > own->steps ? (step[-1].site + choice / 2 % 2) % SITES
                                                        : cs_random_below(random, SITES);
        uint8_t base =
            (uint8_t)cs_random_below(random, (uint32_t)cs_min(bases + 1, CS_FIRST_BASE + BASES));
        uint16_t size = (uint16_t)(1 + cs_random_below(random, 15));
        code += choice == 0 ? 200 : 0;
        *step = choice < 18   ? (cs_step){code, site, size, CACHESIM_FETCH, CS_NO_BASE}
                : choice < 29 ? (cs_step){cs_random_below(random, 90), site, size, choice % 2, base}
                              : (cs_step){0, site, 0, CACHESIM_SYNC, CS_NO_BASE};
        code += choice < 18 ? size : 0;
        bases += step->base == bases;
    }
}

/* It keeps a stride, follows the base before, or jumps. */
static uint64_t draw_address(cs_random *random, size_t habit, uint64_t last, uint64_t leader,
                             uint64_t mask) {
    bool surprises = cs_random_below(random, 12) == 0;
    uint64_t address = surprises || habit % 3 == 0 ? cs_random_next(random) >> habit % 64
                       : habit % 3 == 1            ? last + 8 * habit - 64
                                                   : (leader << habit % 4) + 24;
    return address & mask;
}

static uint32_t site_in_view(uint32_t view, size_t step) {
    return (uint32_t)(view * 7 + step) % SITES;
}

static void write_base(cs_random *random, cs_stretch_writer *writer, drawn_stretch *own,
                       size_t index) {
    cs_base *base = &own->stretch->bases[index];
    uint32_t view = base->views.count && cs_random_below(random, 10)
                        ? base->view
                        : cs_random_below(random, (uint32_t)cs_min(base->views.count + 1, VIEWS));
    bool is_new = view == base->views.count;
    uint32_t sites[MOST_STEPS];
    size_t count = 0;
    for (size_t i = 0; i < own->count; i++) {
        sites[count] = site_in_view(view, i);
        count += own->steps[i].base == CS_FIRST_BASE + index;
    }
    REQUIRE(!is_new || cs_add_view(&writer->model, base, sites, count), "no memory");
    if (is_new || view != base->view) {
        cs_write_view(writer, base, &own->clues[index], own->addresses[index], view, is_new);
    } else {
        cs_write_base(writer, base, &own->clues[index], own->addresses[index]);
    }
}

static void add_records(made_trace *made, const drawn_stretch *own, uint32_t thread,
                        uint64_t stack) {
    for (size_t i = 0; i < own->count; i++) {
        cs_step step = own->steps[i];
        bool has_view = step.base >= CS_FIRST_BASE;
        uint64_t base = has_view ? own->addresses[step.base - CS_FIRST_BASE] : step.base * stack;
        made->refs[made->count] = (cs_ref){base + step.offset, thread, step.size, step.kind};
        made->sites[made->count++] =
            has_view ? site_in_view(own->stretch->bases[step.base - CS_FIRST_BASE].view, i)
                     : step.site;
    }
}

static void finish_file(cs_output *output) {
    cs_error error;
    cs_symbols symbols = {0};
    cs_add_variable(&symbols, (cs_variable){"v", "global", "a.c", 1});
    for (uint64_t line = 0; line < SITES; line++) {
        cs_add_site(&symbols, (cs_site){"a.c", "f", line});
    }
    REQUIRE(cs_finish_recording(output, &symbols, &error), "%s", error.message);
    cs_output_close(output);
    cs_symbols_free(&symbols);
}

static void make_trace(cs_random *random, size_t records, uint32_t threads, uint64_t mask,
                       made_trace *made) {
    cs_error error;
    drawn_stretch all[STRETCHES];
    cs_stretch_writer *writer = calloc(1, sizeof *writer);
    close(mkstemp(strcpy(made->path, "/tmp/cachesim-test-XXXXXX")));
    cs_output *output = cs_output_open(made->path, &error);
    REQUIRE(output && cs_write_header(output, &error) && writer &&
                cs_stretch_model_start(&writer->model),
            "no start");
    for (size_t i = 0; i < STRETCHES; i++) {
        draw_stretch(random, &all[i]);
    }
    uint64_t stack = 0;
    uint64_t leader = 0;
    made->count = 0;
    for (size_t at = 0; made->count < records;) {
        unsigned choice = cs_random_below(random, 100);
        at = choice < 15 ? cs_random_below(random, STRETCHES) : at / 3 * 3 + (at + 1) % 3;
        drawn_stretch *own = &all[at];
        if (choice == 99) {
            cs_write_thread(writer, cs_random_below(random, threads));
        }
        own->stretch =
            own->stretch ? own->stretch : cs_add_stretch(&writer->model, own->steps, own->count, 0);
        cs_write_stretch(writer, own->stretch);
        if (own->stretch->uses_stack) {
            cs_write_stack(writer, stack = draw_address(random, 1 + at * 3, stack, 0, mask));
        }
        for (size_t i = 0; own->stretch->bases + i < own->stretch->bases_end; i++) {
            leader = own->addresses[i] =
                draw_address(random, at + i, own->addresses[i], leader, mask);
            write_base(random, writer, own, i);
        }
        add_records(made, own, writer->model.thread, stack);
        if (choice == 98 || made->count >= records) {
            cs_end_stretches(writer);
            REQUIRE(cs_write_block(output, CS_STRETCHES_BLOCK, &writer->payload, &error),
                    "no block");
        }
    }
    finish_file(output);
    cs_stretch_writer_free(writer);
    free(writer);
}

static cs_stream *stream_of(const char *const *path) {
    cs_error error;
    cs_stream *stream = cs_stream_open(&(cs_stream_options){path, 1}, &error);
    REQUIRE(stream, "%s", error.message);
    return stream;
}

START_TEST(records_come_back_as_they_went_in) {
    static made_trace made;
    const char *path = made.path;
    cs_random random = {1};
    for (int round = 0; round < 4; round++) {
        make_trace(&random, MOST_MADE, CS_MAX_RECORDED_THREADS, UINT64_MAX, &made);
        cs_stream *stream = stream_of(&path);
        cs_error error;
        size_t count = 0;
        for (cs_batch batch = {.count = 1}; batch.count; count += batch.count) {
            REQUIRE(cs_stream_next(stream, &batch, &error), "%s", error.message);
            REQUIRE(!batch.count ||
                        (count + batch.count <= made.count &&
                         !memcmp(batch.refs, made.refs + count, batch.count * sizeof(cs_ref)) &&
                         !memcmp(batch.sites, made.sites + count, batch.count * sizeof(uint32_t))),
                    "misread after %zu", count);
        }
        ck_assert_uint_eq(count, made.count);
        cs_stream_close(stream);
        unlink(path);
    }
}
END_TEST

/* True if the reader could leave fetches out. */
static bool compare_with_every_record(cs_random *random, const cs_config *config, const char *yaml,
                                      uint32_t threads) {
    static made_trace made;
    const char *path = made.path;
    cs_run_options options = {.attribute = cs_random_below(random, 2),
                              .classify = cs_random_below(random, 8) == 0};
    cs_simulation probe;
    cs_simulation quick;
    cs_error error;
    REQUIRE(cs_simulation_start(&probe, config, &options, &error), "%s", error.message);
    bool filters = cs_simulation_fetch_sets(&probe).count > 0;
    cs_simulation_free(&probe);
    if (!filters) {
        return false;
    }
    make_trace(random, 2500, threads, 4095, &made);
    cs_stream *stream = stream_of(&path);
    REQUIRE(cs_run_stream(&quick, config, &options, stream, (cs_progress){0}, &error), "%s",
            error.message);
    options.observer = &idle_observer;
    cs_simulation slow = simulate(config, options, (cs_batch){made.refs, made.count, made.sites});
    require_same_counts(quick.machine, slow.machine, options.classify, yaml);
    if (options.attribute) {
        require_same_sites(quick.attribution, slow.attribution, yaml);
    }
    cs_simulation_free(&quick);
    cs_simulation_free(&slow);
    cs_stream_close(stream);
    unlink(path);
    return true;
}

/* A drawn machine seldom has lines as long as the filter needs, so others are made to suit it. */
START_TEST(leaving_out_idle_fetches_changes_no_count) {
    static random_case drawn;
    static const char *const policies[] = {"lru", "fifo", "random", "plru", "srrip", "lfu"};
    static const char *const others[] = {"",
                                         "cores: 1, conventions: {straddle: once},",
                                         "cores: 2, coherence: {protocol: msi},",
                                         "coherence: {protocol: dragon},",
                                         "cores: 3, coherence: {interconnect: directory},",
                                         "coherence: {flush_at_sync: true},",
                                         "conventions: {straddle: first},"};
    static const char *const lower[] = {"", ", {size: 1K, line: 64, ways: 2, level: 2}",
                                        ", {size: 512, line: 64, level: 2, shared: true}",
                                        ", {size: 512, line: 64, level: 2, inclusion: inclusive}",
                                        ", {size: 512, line: 64, level: 2, inclusion: exclusive}"};
    cs_random random = {2};
    unsigned filtered = 0;
    for (int round = 0; round < 400; round++) {
        draw_case(&random, &drawn);
        compare_with_every_record(&random, &drawn.config, drawn.yaml.bytes, drawn.cores);
        cs_string yaml = cs_string_of(
            "{%s caches: [{name: I, level: 1, holds: instructions, size: %u, line: 64, ways: 2, "
            "replacement: %s}, {name: D, level: 1, holds: data, size: 256, line: 64}%s]}",
            PICK(&random, others), 128U << cs_random_below(&random, 4), PICK(&random, policies),
            PICK(&random, lower));
        cs_config config;
        cs_error error;
        filtered +=
            try_config(yaml.text, &config, &error) &&
            compare_with_every_record(&random, &config, yaml.text, 1 + cs_random_below(&random, 3));
    }
    ck_assert_uint_gt(filtered, 40);
    cs_text_free(&drawn.yaml);
}
END_TEST

SUITE(stretches, records_come_back_as_they_went_in, leaving_out_idle_fetches_changes_no_count)
