#include "grade/tasks/simulator_case.h"

#include "base/number.h"
#include "grade/submission/file_names.h"
#include "grade/tasks/command.h"
#include "grade/tasks/student_program.h"

enum { MOST_DRAWN = 1000000, USUAL_ADDRESS_BITS = 32, FEWEST_ADDRESS_BITS = 16 };

/* A list or a map, as the flag of the same name would have it. */
static const char *as_flag(const cs_node *node, cs_string *text) {
    for (const cs_node *each = node->first; each; each = each->next) {
        cs_string_add(text, "%s%s%s%s", each == node->first ? "" : ",", each->key ? each->key : "",
                      each->key ? "=" : "", each->text);
    }
    return node->first ? text->text : node->text;
}

/* Each key is added in turn, so that a fault is laid at its own line. */
static bool read_dialect(const cs_node *task, cs_dialect *dialect, cs_error *error) {
    cs_dialect_text given = {0};
    const char **values[] = {&given.format, &given.columns, &given.ops, &given.radix};
    static const char *const keys[] = {"format", "columns", "ops", "radix"};
    cs_string texts[CS_COUNT_OF(keys)] = {0};
    for (size_t i = 0; i < CS_COUNT_OF(keys); i++) {
        const cs_node *node = cs_node_get(task, keys[i]);
        *values[i] = node ? as_flag(node, &texts[i]) : NULL;
        if (node && !cs_dialect_read(given, dialect, error)) {
            return grade_blame(node, error);
        }
    }
    return true;
}

static bool draw_trace(const grade_test *test, grade_case *own, cs_error *error) {
    uint64_t count = 0;
    uint64_t bits = USUAL_ADDRESS_BITS;
    if (!grade_read_whole(test->node, "random", 1, MOST_DRAWN, &count, error) ||
        !grade_read_whole(test->node, "address-bits", FEWEST_ADDRESS_BITS, 64, &bits, error)) {
        return false;
    }
    const cs_format *format = own->dialect.format;
    if (!format || !format->emit || (own->config.cores > 1 && !format->has_threads) ||
        own->dialect.ops.count || own->dialect.radix) {
        return CS_BLAME(test->node, error,
                        "a random trace needs its task's format: one that 'cachesim convert' "
                        "writes, with core numbers if there are several, and no columns, ops or "
                        "radix");
    }
    if (cs_first_cache(&own->config)->size >> (bits - 6)) {
        return CS_BLAME(test->node, error, "this cache needs more address-bits");
    }
    grade_draw_trace(&own->config, format, count, (unsigned)bits,
                     GRADE_SEED(test->task->assignment->secret, test->task->name,
                                cs_show_count(test->number).text),
                     &own->trace);
    return !own->trace.failed || CS_OUT_OF_MEMORY(error);
}

/* A machine that does not say has as many cores as its traces. */
static bool settle_cores(const grade_test *test, grade_case *own, unsigned cores, cs_error *error) {
    own->config.cores = own->config.cores ? own->config.cores : cores;
    return own->config.cores == 1 || !*own->config.why_one_core.message ||
           CS_BLAME(test->node, error, "%s", own->config.why_one_core.message);
}

static bool parse_trace(const grade_test *test, const char *name, grade_case *own, cs_batch *refs,
                        cs_error *error) {
    if (!grade_parse_trace(&own->trace, name, &own->dialect, refs, error)) {
        return false;
    }
    unsigned cores = 1;
    for (size_t i = 0; i < refs->count; i++) {
        cores = (unsigned)cs_max(cores, refs->refs[i].thread + 1);
    }
    return (refs->count || CS_BLAME(test->node, error, "the trace is empty")) &&
           settle_cores(test, own, cores, error);
}

static bool list_traces(const grade_test *test, const cs_node *list, grade_case *own,
                        cs_error *error) {
    cs_words *names = &own->core_traces;
    bool ok = grade_read_words(test->node, "trace", names, error) &&
              (names->count <= (own->config.cores ? own->config.cores : CS_MAX_CORES) ||
               CS_BLAME(list, error, "there are more traces than cores"));
    for (size_t i = 0; ok && i < names->count; i++) {
        cs_auto_text text = {0};
        ok = grade_check_own_file(test->task, list, names->words[i], error) &&
             grade_read_trace(grade_join(test->task->assignment->folder.text, names->words[i]).text,
                              &text, error);
    }
    return ok && settle_cores(test, own, (unsigned)names->count, error);
}

/* A trace is ours to understand only if a figure is to come from our machine. */
static bool read_trace(const grade_test *test, bool is_run, grade_case *own, cs_batch *refs,
                       cs_error *error) {
    const cs_node *file = cs_node_get(test->node, "trace");
    bool is_drawn = cs_node_get(test->node, "random");
    if (file ? is_drawn : !is_drawn && is_run) {
        return CS_BLAME(test->node, error, "a case needs one of trace and random");
    }
    if (!read_dialect(test->task->node, &own->dialect, error)) {
        return false;
    }
    if (file && file->type == CS_LIST) {
        return list_traces(test, file, own, error);
    }
    grade_path path = grade_join(test->task->assignment->folder.text, file ? file->text : "random");
    return (file ? grade_check_own_file(test->task, file, file->text, error) &&
                       grade_read_trace(path.text, &own->trace, error)
                 : !is_drawn || draw_trace(test, own, error)) &&
           (!is_run || parse_trace(test, path.text, own, refs, error));
}

static bool read_command(const grade_test *test, const cs_config *config, grade_case *own,
                         cs_error *error) {
    cs_auto_words traces = {0};
    for (size_t i = 0; i < own->core_traces.count; i++) {
        cs_words_add(&traces, grade_unpacked_name(own->core_traces.words[i]).text);
    }
    CS_WORDS_ADD(&traces, traces.count ? NULL : GRADE_INPUT_PATH);
    return (!traces.failed || CS_OUT_OF_MEMORY(error)) &&
           grade_need(grade_holder(test, "run"), "run", error) &&
           grade_read_command(test, "run", config, &traces, &own->command, error);
}

static bool read_outputs(const grade_test *test, grade_case *own, cs_error *error) {
    const cs_node *holder = grade_holder(test, "output");
    cs_words_add(&own->outputs, "stdout");
    bool ok = grade_read_words(holder, "output", &own->outputs, error);
    for (size_t i = 0; ok && i < own->outputs.count; i++) {
        const char *name = own->outputs.words[i];
        ok = (*name && *name != '/' && !strstr(name, "..")) ||
             CS_BLAME(cs_node_get(holder, "output"), error,
                      "output must be stdout, stderr, or a file within the program's folder");
    }
    return ok && (!own->outputs.failed || CS_OUT_OF_MEMORY(error));
}

static bool read_choices(const grade_test *test, grade_case *own, cs_error *error) {
    int credit = 0;
    int turns = 0;
    bool ok = grade_read_choice(grade_holder(test, "credit"), "credit",
                                (const char *const[]){"counters", "all", NULL}, &credit, error) &&
              grade_read_choice(grade_holder(test, "interleave"), "interleave",
                                (const char *const[]){"timed", "round-robin", NULL}, &turns, error);
    own->needs_all = credit == 1;
    own->is_timed = turns == 0;
    return ok;
}

static bool run_core_traces(const grade_test *test, const grade_case *own, cs_run_options options,
                            cs_simulation *simulation, cs_error *error) {
    cs_auto_words paths = {0};
    for (size_t i = 0; i < own->core_traces.count; i++) {
        cs_words_add(
            &paths,
            grade_join(test->task->assignment->folder.text, own->core_traces.words[i]).text);
    }
    cs_stream_options files = {(const char *const *)paths.words, paths.count, own->dialect,
                               .per_core = true, .rereadable = true};
    cs_stream *stream =
        !paths.failed || CS_OUT_OF_MEMORY(error) ? cs_stream_open(&files, error) : NULL;
    options.timed = own->is_timed;
    bool ok = stream &&
              cs_run_stream(simulation, &own->config, &options, stream, (cs_progress){0}, error);
    cs_stream_close(stream);
    return ok;
}

static bool work_out(const grade_test *test, grade_case *own, cs_batch batch, cs_error *error) {
    cs_observer observer = grade_coverage_observer(&own->coverage, &own->config);
    cs_run_options options = {.classify = true, .observer = &observer};
    cs_simulation simulation = {0};
    bool ok = (own->core_traces.count
                   ? run_core_traces(test, own, options, &simulation, error)
                   : cs_run_records(&simulation, &own->config, &options, batch, error)) ||
              grade_blame(test->node, error);
    for (size_t i = 0; ok && i < own->figures.count; i++) {
        grade_figure *figure = &own->figures.items[i];
        for (unsigned copy = 0; ok && figure->origin == GRADE_FROM_MACHINE && copy < figure->copies;
             copy++) {
            ok = grade_value_of(figure, copy, simulation.machine, &figure->right[copy]) ||
                 CS_OUT_OF_MEMORY(error);
        }
    }
    if (ok) {
        grade_coverage_finish(&own->coverage, simulation.machine);
    }
    cs_simulation_free(&simulation);
    return ok;
}

static bool read_machine(const grade_test *test, grade_case *own, cs_error *error) {
    return grade_need(grade_holder(test, "machine"), "machine", error) &&
           grade_read_machine(test->task->node, test->node, &own->config, error) &&
           (!own->config.gpu.present || CS_BLAME(test->node, error, "only a kernel runs on a GPU"));
}

bool grade_read_case(grade_test *test, cs_error *error) {
    static const cs_field fields[] = {GRADE_CASE_FIELDS,
                                      GRADE_SIMULATOR_FIELDS,
                                      GRADE_KEY("trace"),
                                      GRADE_KEY("random"),
                                      GRADE_KEY("address-bits"),
                                      GRADE_KEY("with"),
                                      {0}};
    grade_case *own = test->detail;
    cs_batch refs = {0};
    bool is_run = grade_needs_machine(test);
    bool has_machine = is_run || cs_node_get(test->node, "random") ||
                       cs_node_get(grade_holder(test, "machine"), "machine");
    const cs_config *config = has_machine ? &own->config : NULL;
    bool ok = cs_read_fields(test->node, fields, test, error) &&
              (!has_machine || read_machine(test, own, error)) &&
              grade_read_status(grade_holder(test, "status"), &own->status, error) &&
              read_choices(test, own, error) && read_trace(test, is_run, own, &refs, error) &&
              grade_read_figures(test, config, &own->figures, error) &&
              read_command(test, config, own, error) && read_outputs(test, own, error) &&
              (!is_run || work_out(test, own, refs, error));
    for (size_t i = 0; i < own->figures.count; i++) {
        own->awaits_solution |= own->figures.items[i].origin == GRADE_FROM_SOLUTION;
    }
    free((void *)refs.refs);
    return ok;
}

void grade_case_free(void *detail) {
    grade_case *own = detail;
    cs_text_free(&own->trace);
    cs_words_free(&own->core_traces);
    cs_words_free(&own->command);
    cs_words_free(&own->outputs);
    grade_figures_free(&own->figures);
}
