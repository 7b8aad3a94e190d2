/* Questions that are a table, with a row for each reference. */
#include "base/number.h"
#include "grade/quiz/question.h"
#include "grade/tasks/trace_coverage.h"
#include "grade/text_cleanup.h"
#include "tutor/steps/report.h"

#include <inttypes.h>

enum { TAG, SET, RESULT, KIND, REPLACED, WRITEBACK, STATES, BUS, SOURCE, VALUE };

static const char *const column_names[] = {"tag",      "set",       "result", "kind",
                                           "replaced", "writeback", "states", "bus",
                                           "source",   "value",     NULL};

static const char *const column_meanings[] = {
    "tag, in hexadecimal",
    "set, from 0",
    "result: hit or miss",
    "kind of miss: compulsory, capacity, conflict, true sharing, false sharing or -",
    "replaced: the address of the line that leaves, in hexadecimal, or -",
    "writeback: yes if a dirty line goes to memory, else no",
    "each processor's state of that line afterwards, with I if it has no copy",
    "bus: the transactions, with + between them, or -",
    "source of the data: memory, a processor such as P1, or - if none is loaded",
    "value that is read or written, or -"};

typedef struct {
    cs_config config;
    tutor_sequence sequence;
    tutor_steps steps;
    unsigned first; /* the cache that the table is about */
    unsigned asked[CS_COUNT_OF(column_names)];
    size_t asked_count;
    int unit; /* that an address counts */
} table;

static bool resolve(const cs_node *map, tutor_question_text script, table *job, cs_error *error) {
    cs_error doubt;
    if (tutor_resolve_sequence(&script, &job->config, &job->sequence, &doubt)) {
        return true;
    }
    tutor_sequence_free(&job->sequence);
    script.is_lenient = true;
    if (!tutor_resolve_sequence(&script, &job->config, &job->sequence, error)) {
        return false;
    }
    cs_string reading = cs_string_of(
        "it has %s, any addresses are in base %u, and an item with no operation is a read",
        cs_show_counted(job->sequence.main.count, "step").text, job->sequence.radix.base);
    grade_note_doubt(map, &doubt, reading.text);
    return true;
}

static bool run_sequence(const cs_node *node, table *job, cs_error *error) {
    static const cs_field fields[] = {GRADE_KEY("seq"),
                                      GRADE_KEY("unit"),
                                      GRADE_KEY("preload"),
                                      GRADE_KEY("init"),
                                      GRADE_KEY("same-line"),
                                      GRADE_KEY("same-set"),
                                      {0}};
    const cs_node *map = cs_node_get(node, "steps");
    const cs_node *machine = cs_node_get(node, "machine");
    const cs_node *unit = cs_node_get(map, "unit");
    tutor_question_text script = {.numbers_processors = cs_node_get(machine, "protocol") ||
                                                        cs_node_get(machine, "cores")};
    int counted = unit ? cs_read_choice(unit, "unit", tutor_unit_names, error) : TUTOR_BYTES;
    if (counted < 0 || !cs_read_fields(map, fields, NULL, error) ||
        !grade_need(map, "seq", error) || !grade_need(node, "machine", error) ||
        !grade_read_text(map, "seq", &script.sequence, error) ||
        !grade_read_text(map, "preload", &script.preload, error) ||
        !grade_read_text(map, "init", &script.init, error) ||
        !grade_read_text(map, "same-line", &script.same_line, error) ||
        !grade_read_text(map, "same-set", &script.same_set, error) ||
        !grade_read_machine(NULL, node, &job->config, error)) {
        return false;
    }
    const cs_cache_config *cache = cs_first_cache(&job->config);
    job->first = (unsigned)(cache - job->config.caches);
    job->unit = counted;
    script.radix.counts_blocks = counted == TUTOR_BLOCKS;
    script.unit_bytes = counted == TUTOR_BLOCKS  ? cache->line
                        : counted == TUTOR_WORDS ? job->config.word
                                                 : 1;
    return (resolve(map, script, job, error) &&
            tutor_run_steps(&job->config, &job->sequence,
                            &(tutor_step_options){.rows = GRADE_MOST_ROWS}, &job->steps, error)) ||
           grade_blame(map, error);
}

static bool is_write(const tutor_step *step) {
    return step->item->ref.kind == CACHESIM_WRITE;
}

static bool has_flush(const tutor_step *step) {
    bool found = false;
    for (size_t i = 0; i < step->event_count; i++) {
        found |= step->events[i].type == CS_EVENT_FLUSH;
    }
    return found;
}

/* "write miss", "miss (cold)" */
static void answer_result(const tutor_step *step, grade_cell *cell) {
    const char *kind = tutor_kind_name(step->kind);
    grade_accept_word(cell, !tutor_is_access(step) ? "-" : step->hit ? "hit" : "miss");
    if (step->hit && step->upgrade) {
        grade_accept_word(cell, "upgrade");
        grade_add_words(&cell->asides, "upgrade");
    }
    grade_add_words(&cell->asides, is_write(step) ? "cache|write|store" : "cache|read|load");
    grade_add_words(&cell->asides, kind);
    for (const char *const *other = grade_synonyms(kind); *other; other++) {
        grade_add_words(&cell->asides, *other);
    }
}

static void answer_kind(const tutor_step *step, grade_cell *cell) {
    const char *kind = tutor_kind_name(step->kind);
    grade_accept_word(cell, kind);
    grade_add_words(&cell->asides, *kind ? "miss" : "");
    grade_add_words(&cell->asides, strstr(kind, "sharing") ? "coherence" : "");
    grade_add_words(&cell->aliases, !*kind && step->hit ? "hit|no miss" : "");
}

static void answer_replaced(const table *job, const tutor_visit *visit, grade_cell *cell) {
    unsigned line = job->config.caches[job->first].line;
    if (!visit->evicted) {
        grade_accept_word(cell, "-");
        return;
    }
    grade_accept_bits(cell, visit->victim / job->sequence.unit_bytes, 0);
    if (cell->count) {
        cell->right->span = line / job->sequence.unit_bytes;
    }
    if (job->sequence.symbol_count) {
        grade_accept_word(cell, tutor_line_name(&job->steps, job->first, visit->victim).text);
    }
    cs_string block = cs_string_of("block %" PRIu64 "|block 0x%" PRIx64, visit->victim / line,
                                   visit->victim / line);
    grade_add_words(&cell->aliases, block.text);
    grade_add_words(&cell->asides, visit->victim_dirty ? "address|dirty" : "address|clean");
}

static void answer_writeback(const tutor_step *step, const tutor_visit *visit, grade_cell *cell) {
    grade_accept_word(cell, step->writeback ? "yes" : "no");
    grade_add_words(&cell->aliases, step->writeback ? "WB|writeback" : "no WB|no writeback|n/a");
    grade_add_words(&cell->asides, step->writeback ? "dirty" : "");
    grade_add_words(&cell->asides, step->writeback && has_flush(step) ? "flush" : "");
    grade_add_words(&cell->asides, visit->victim_dirty || step->writeback ? "" : "clean|not dirty");
}

/* The state in which a core met the step's line, or NULL if it took no part. */
static const cs_state *state_before(const table *job, const tutor_step *step, unsigned core) {
    const cs_config *config = tutor_config_of(&job->steps);
    unsigned line = config->caches[job->first].line;
    for (const tutor_event *event = step->events; event < step->events + step->event_count;
         event++) {
        if (event->type == CS_EVENT_TRANSITION && event->core == core &&
            event->address / line == step->item->ref.address / line) {
            return &config->protocol.states[event->from];
        }
    }
    return NULL;
}

/* What books call a cache's answer to a miss. Solihin's FlushOpt and Culler's Flush' leave memory
 * alone; both write Flush for a dirty line, and Culler does for an exclusive one. */
static void add_supply(const table *job, const tutor_step *step, grade_cell *cell) {
    const cs_state *supplier =
        step->source_core < 0 ? NULL : state_before(job, step, (unsigned)step->source_core);
    if (supplier && !has_flush(step)) {
        grade_add_words(&cell->asides, "FlushOpt|Flush Opt|Flush_Opt|Flush'|Flush\xE2\x80\x99");
    }
    if (supplier && (supplier->dirty || supplier->exclusive)) {
        grade_add_words(&cell->asides, "Flush");
    }
}

/* The shared line, as in BusRd(S), and the write-back of the line that leaves. */
static void add_signals(const table *job, const tutor_step *step, grade_cell *cell) {
    bool is_shared = false;
    for (unsigned core = 0; core < tutor_config_of(&job->steps)->cores; core++) {
        is_shared |= core != step->core && step->copies[core].present;
    }
    grade_add_words(&cell->asides, is_shared        ? "(S)|(C)"
                                   : is_write(step) ? ""
                                                    : "(!S)|(~S)|(!C)|(~C)");
    if (step->visits[job->first].victim_dirty) {
        grade_add_words(&cell->asides, "BusWB|WB|writeback|write-back|write back");
    }
}

static void answer_bus(const table *job, const tutor_step *step, grade_cell *cell) {
    uint64_t address = step->item->ref.address;
    cs_string variable = tutor_name_at(&job->sequence, address);
    /* Without its brackets, x would make a BusRd of BusRdX. */
    cs_string asides =
        cs_string_of("(%s)|(0x%" PRIx64 ")|%s",
                     *variable.text ? variable.text : tutor_show_address(&job->steps, address).text,
                     address / job->sequence.unit_bytes, is_write(step) ? "PrWr" : "PrRd");
    grade_add_words(&cell->asides, asides.text);
    grade_add_words(&cell->asides, "and|then|&|;|->|\xE2\x86\x92");
    add_supply(job, step, cell);
    add_signals(job, step, cell);
    if (step->source_core >= 0) {
        cs_string name = tutor_core_name(&job->steps, (unsigned)step->source_core);
        cs_text_printf(&cell->asides, "(%s)|by %s|from %s|", name.text, name.text, name.text);
    }
    cs_auto_text plain = {0};
    cs_auto_text with_flush = {0};
    for (const tutor_event *event = step->events; event < step->events + step->event_count;
         event++) {
        if (event->type == CS_EVENT_TRANSACTION) {
            const char *name = cs_protocol_event_names[event->detail];
            cs_text_printf(&plain, "%s%s", plain.length ? "+" : "", name);
            cs_text_printf(&with_flush, "%s%s", with_flush.length ? "+" : "", name);
        } else if (event->type == CS_EVENT_FLUSH) {
            cs_text_add(&with_flush, "+Flush");
        }
    }
    grade_accept_word(cell, cs_text_string(&plain));
    if (with_flush.length > plain.length) {
        grade_accept_word(cell, cs_text_string(&with_flush));
    }
    grade_add_words(&cell->aliases, plain.length ? "" : "no bus|no transaction|silent");
}

/* "cache 1", "P1's cache" */
static void accept_supplier(const tutor_steps *steps, unsigned core, grade_cell *cell) {
    cs_string name = tutor_core_name(steps, core);
    cs_string aliases = cs_string_of("%s|C%s", name.text + 1, name.text + 1);
    grade_accept_word(cell, name.text);
    grade_add_words(&cell->aliases, aliases.text);
}

/* Where any cache may answer a miss, each that heard it is right. */
static void answer_source(const tutor_steps *steps, const tutor_step *step, grade_cell *cell) {
    bool any_may =
        tutor_config_of(steps)->coherence.supplier == CS_BY_ANY && step->source_core >= 0;
    grade_add_words(&cell->asides, has_flush(step) ? "from|flush" : "from");
    if (step->source_core >= 0) {
        accept_supplier(steps, (unsigned)step->source_core, cell);
        grade_add_words(&cell->asides, "either|cache|cache of|core|CPU|processor|'s|\xE2\x80\x99s");
    } else {
        grade_accept_word(cell, tutor_source_name(steps, step).text);
        grade_add_words(&cell->asides, step->source_cache >= 0 ? "cache" : "");
        grade_add_words(&cell->aliases, step->hit ? "own cache|local cache|own|local|self" : "");
    }
    for (const tutor_event *event = step->events;
         any_may && event < step->events + step->event_count; event++) {
        if (event->type == CS_EVENT_TRANSITION && event->detail <= CS_BUS_RDX &&
            (int)event->core != step->source_core) {
            accept_supplier(steps, event->core, cell);
        }
    }
}

static void answer_state(const table *job, const tutor_step *step, unsigned core,
                         grade_cell *cell) {
    const cs_config *config = tutor_config_of(&job->steps);
    const tutor_copy *copy = &step->copies[core];
    const char *state = copy->present ? copy->state : "I";
    grade_accept_word(cell, state);
    grade_add_state(&cell->aliases, state);
    if (!copy->present) {
        grade_accept_word(cell, "-");
    }
    if (!cs_is_coherent(config)) {
        return;
    }
    const cs_state *before = state_before(job, step, core);
    grade_add_state(&cell->earlier, before ? before->name : state);
}

static void answer(const table *job, const tutor_step *step, unsigned column, grade_cell *cell) {
    const cs_cache_config *cache = &job->config.caches[job->first];
    const tutor_visit *visit = &step->visits[job->first];
    uint64_t block = step->item->ref.address / cache->line;
    if (column == TAG) {
        grade_accept_bits(cell, block / cache->sets, 0);
    } else if (column == SET) {
        grade_accept_count(cell, block % cache->sets, grade_unit_named("set"));
    } else if (column == RESULT) {
        answer_result(step, cell);
    } else if (column == KIND) {
        answer_kind(step, cell);
    } else if (column == REPLACED) {
        answer_replaced(job, visit, cell);
    } else if (column == WRITEBACK) {
        answer_writeback(step, visit, cell);
    } else if (column == BUS) {
        answer_bus(job, step, cell);
    } else if (column == SOURCE) {
        answer_source(&job->steps, step, cell);
        add_supply(job, step, cell);
    } else if (column == VALUE && step->value.known) {
        cs_string value = cs_string_of("%lld", (long long)step->value.number);
        grade_accept_typed(cell, value.text);
    } else {
        grade_accept_word(cell, "-");
    }
}

static void fill_row(const table *job, size_t row, grade_posing *posing) {
    const tutor_step *step = &job->steps.steps[row];
    grade_question *question = posing->question;
    size_t column = 0;
    question->rows[row].label = cs_excerpt_string(tutor_show_reference(&job->steps, step).text);
    for (const unsigned *asked = job->asked; asked < job->asked + job->asked_count; asked++) {
        if (*asked != STATES) {
            answer(job, step, *asked,
                   grade_name_cell(question, row, column++, column_names[*asked]));
        }
        for (unsigned core = 0; *asked == STATES && core < tutor_config_of(&job->steps)->cores;
             core++) {
            answer_state(
                job, step, core,
                grade_name_cell(question, row, column++, tutor_core_name(&job->steps, core).text));
        }
    }
    if (posing->explains) {
        tutor_explain_step(&job->steps, row, &question->rows[row].why);
        cs_text_add(&question->rows[row].why, "\n");
    }
}

static void add_meaning(const table *job, unsigned column, cs_text *out) {
    const cs_config *config = tutor_config_of(&job->steps);
    const cs_protocol *protocol = &config->protocol;
    const char *words[CS_MAX_STATES + CS_TRANSACTIONS + 1] = {NULL};
    size_t count = 0;
    bool is_coherent = cs_is_coherent(config);
    for (unsigned i = 0; is_coherent && column == STATES && i < protocol->state_count; i++) {
        words[count++] = protocol->states[i].name;
    }
    for (unsigned i = 0; is_coherent && column == BUS && i < CS_TRANSACTIONS; i++) {
        if (grade_is_sent(protocol, i)) {
            words[count++] = cs_protocol_event_names[i];
        }
    }
    cs_text_add(out, column_meanings[column]);
    if (count || column == STATES) {
        cs_text_printf(out, " (%s)", count ? cs_list_words(words).text : "I, V or D");
    }
}

/* The answers depend on the conventions, so the question states them. */
static void describe(const table *job, bool as_coherence, grade_question *question) {
    cs_text *out = &question->text;
    tutor_note_rules(tutor_config_of(&job->steps), as_coherence, ": ", ".\n", out);
    if (job->sequence.has_numbers) {
        unsigned base = job->sequence.radix.base;
        cs_text_printf(out, "Addresses are in %s, and count %ss.\n",
                       base == 16  ? "hexadecimal"
                       : base == 2 ? "binary"
                                   : "decimal",
                       tutor_unit_names[job->unit]);
    }
    cs_text_add(out, "For each step, give");
    for (size_t i = 0; i < job->asked_count; i++) {
        cs_text_printf(out, " (%c) ", (char)('a' + i));
        add_meaning(job, job->asked[i], out);
        cs_text_add(out, i + 1 < job->asked_count ? ";" : ".\n");
        add_meaning(job, job->asked[i], &question->legend);
        cs_text_add(&question->legend, "\n");
    }
}

static bool fill_table(table *job, grade_posing *posing, cs_error *error) {
    unsigned cores = tutor_config_of(&job->steps)->cores;
    size_t columns = 0;
    if (posing->asked.count == 0) {
        cs_words_add_all(&posing->asked,
                         cores > 1
                             ? (const char *const[]){"states", "bus", "source", NULL}
                             : (const char *const[]){"set", "result", "kind", "writeback", NULL});
    }
    for (size_t i = 0; i < posing->asked.count; i++) {
        int index = cs_word_index(posing->asked.words[i], column_names);
        if (index < 0 || i + 1 == CS_COUNT_OF(job->asked)) {
            return CS_FAIL(error, "a table can ask once for %s", cs_list_words(column_names).text);
        }
        job->asked[job->asked_count++] = (unsigned)index;
        columns += index == STATES ? cores : 1;
    }
    if (!grade_make_cells(posing->question, job->steps.total, columns, error)) {
        return false;
    }
    for (size_t row = 0; row < job->steps.total; row++) {
        fill_row(job, row, posing);
    }
    describe(job, cores > 1, posing->question);
    return true;
}

bool grade_solve_steps(grade_posing *posing, cs_error *error) {
    table *job = cs_zeroed(sizeof *job, error);
    if (!job) {
        return false;
    }
    posing->question->is_table = true;
    bool ok = run_sequence(posing->node, job, error) &&
              (fill_table(job, posing, error) || grade_blame(posing->node, error));
    tutor_steps_free(&job->steps);
    tutor_sequence_free(&job->sequence);
    free(job);
    return ok;
}
