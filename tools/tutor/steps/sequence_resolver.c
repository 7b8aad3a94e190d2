/* From a question's words to references. The first reading finds the base of the numbers, the
 * processors and the variables; then the variables get addresses; the second makes the items. */
#include "base/number.h"
#include "tutor/steps/loop_interpreter.h"
#include "tutor/steps/sequence_parser.h"

#include <stdio.h>

enum { SEQUENCE, PRELOAD, INIT, TEXTS, NONE = -1 };

typedef struct {
    const tutor_question_text *question;
    const cs_config *config;
    tutor_sequence *sequence;
    int lowest_processor, highest_processor;
    uint64_t highest_address;
    unsigned first_variable;
    int line_mates[TUTOR_MOST_SYMBOLS], set_mates[TUTOR_MOST_SYMBOLS]; /* a group's number */
    cs_error *error;
} reader;

typedef bool visitor(reader *read, unsigned text, const tutor_clause *clause);

static bool visit_clauses(reader *read, visitor *visit) {
    static const char *const options[TEXTS] = {"--seq", "--preload", "--init"};
    const tutor_question_text *question = read->question;
    const char *const texts[TEXTS] = {question->sequence, question->preload, question->init};
    for (unsigned text = 0; text < TEXTS; text++) {
        tutor_parser parser = {
            .option = options[text],
            .at = texts[text] ? texts[text] : "",
            .states = text == PRELOAD ? &read->config->protocol : NULL,
            .numbers_processors = question->numbers_processors && text != INIT,
            .radix = question->radix.base,
            .processor = TUTOR_NO_PROCESSOR,
        };
        tutor_clause clause;
        for (bool more = true; more;) {
            if (!tutor_next_clause(&parser, &clause, &more, read->error)) {
                return false;
            }
            if (more && !visit(read, text, &clause)) {
                return CS_FAIL(read->error, "%s, item %u: %s", options[text], parser.count,
                               read->error->message);
            }
        }
    }
    return true;
}

static int find_variable(const reader *read, const char *name) {
    for (unsigned i = read->first_variable; i < read->sequence->symbol_count; i++) {
        if (strcmp(read->sequence->symbols[i].name, name) == 0) {
            return (int)i;
        }
    }
    return NONE;
}

/* R1 W1 name no variable; so a value given to the only named one is for theirs. */
static int variable_of(const reader *read, unsigned text, const tutor_clause *clause) {
    int variable = find_variable(read, clause->operand.text);
    if (text == INIT && variable == NONE) {
        return clause->is_variable ? find_variable(read, "") : NONE;
    }
    return clause->is_variable || text == INIT ? variable : NONE;
}

static bool survey(reader *read, unsigned text, const tutor_clause *clause) {
    tutor_sequence *sequence = read->sequence;
    const tutor_item *item = &clause->item;
    bool takes_value = item->ref.kind == CACHESIM_WRITE || item->action == TUTOR_HOLDING;
    const char *word = clause->operand.text;
    if (text == INIT ? !item->has_value || takes_value || clause->processor >= 0
                     : item->has_value && !takes_value) {
        return CS_FAIL(read->error, "at '%s', %s", cs_excerpt_string(word).text,
                       text == INIT ? "expected a value, as in u=5"
                                    : "only a write has a value; --init gives memory its first");
    }
    sequence->has_values |= item->has_value;
    sequence->has_joined_address |= clause->was_joined;
    sequence->names_processors |= clause->processor >= 0;
    if (clause->processor >= 0 && clause->processor < read->lowest_processor) {
        read->lowest_processor = clause->processor;
    }
    if (clause->processor > read->highest_processor) {
        read->highest_processor = clause->processor;
    }
    if (variable_of(read, text, clause) != NONE) {
        return true;
    }
    if (!clause->is_variable) {
        tutor_word ends[2];
        tutor_split_range(word, &ends[0], &ends[1]);
        tutor_radix_survey(&sequence->radix, ends[0].text);
        tutor_radix_survey(&sequence->radix, ends[1].text);
        sequence->has_numbers = true;
        return true;
    }
    if (text == INIT) {
        return CS_FAIL(read->error, "the sequence has no variable '%s'", word);
    }
    if (sequence->symbol_count == TUTOR_MOST_SYMBOLS) {
        return CS_FAIL(read->error, "'%s' is past the limit of 256 variables", word);
    }
    tutor_symbol *symbol = &sequence->symbols[sequence->symbol_count++];
    (void)snprintf(symbol->name, sizeof symbol->name, "%.31s", word);
    return true;
}

/* In bytes. */
static bool read_range(const reader *read, const tutor_clause *clause, uint64_t ends[2]) {
    const tutor_sequence *sequence = read->sequence;
    tutor_word words[2];
    tutor_split_range(clause->operand.text, &words[0], &words[1]);
    for (unsigned i = 0; i < 2; i++) {
        if (!tutor_read_address(&sequence->radix, words[i].text, &ends[i], read->error)) {
            return false;
        }
        if (__builtin_mul_overflow(ends[i], sequence->unit_bytes, &ends[i])) {
            return CS_FAIL(read->error, "'%s', in bytes, is past the limit of 64 bits",
                           words[i].text);
        }
    }
    return ends[0] <= ends[1] ||
           CS_FAIL(read->error, "the range '%s' must have its low end first", clause->operand.text);
}

static bool find_highest(reader *read, unsigned text, const tutor_clause *clause) {
    uint64_t ends[2] = {0};
    bool ok = variable_of(read, text, clause) != NONE || read_range(read, clause, ends);
    read->highest_address = cs_max(read->highest_address, ends[1]);
    return ok;
}

static bool read_groups(reader *read, const char *option, const char *text, int *groups) {
    int group = 0;
    for (unsigned i = 0; i < TUTOR_MOST_SYMBOLS; i++) {
        groups[i] = NONE;
    }
    for (size_t length; text && *text; text += cs_max(length, 1)) {
        length = strcspn(text, " ,;");
        group += *text == ';';
        cs_string name = cs_excerpt_of(text, length);
        int variable = length ? find_variable(read, name.text) : NONE;
        if (length && (variable == NONE || groups[variable] != NONE)) {
            return CS_FAIL(read->error, "%s: '%s' is %s", option, name.text,
                           variable == NONE ? "no variable of the sequence"
                                            : "named twice; list each group once, as in a,b,c");
        }
        if (length) {
            groups[variable] = group;
        }
    }
    return true;
}

/* The first variable of its group, or itself. */
static unsigned leader_of(const int *groups, unsigned variable) {
    unsigned first = 0;
    while (first < variable && (groups[variable] == NONE || groups[first] != groups[variable])) {
        first++;
    }
    return first;
}

static bool number_processors(reader *read, unsigned *home) {
    tutor_sequence *sequence = read->sequence;
    const char *named = read->question->home;
    int number = named ? tutor_processor_number(named) : 1;
    if (number < 0) {
        return CS_FAIL(read->error, "--home needs a processor, such as P2, not '%s'",
                       cs_excerpt_string(named).text);
    }
    int highest = named && number > read->highest_processor ? number : read->highest_processor;
    sequence->first_number = read->lowest_processor > 0 && number > 0;
    unsigned needed = highest < 0 ? 1 : (unsigned)highest + 1 - sequence->first_number;
    unsigned most = read->config->cores ? read->config->cores : CS_MAX_CORES;
    sequence->cores = (unsigned)cs_max(sequence->cores, needed);
    *home = named ? (unsigned)number - sequence->first_number : 0;
    return needed <= most ||
           CS_FAIL(read->error, "P%d needs %u cores, but %s %u; %s", highest, needed,
                   read->config->cores ? "the machine has" : "the limit is", most,
                   read->question->numbers_processors
                       ? "give more --cores or, if it is an address, write it apart, as in 'R 100'"
                       : "give more --cores");
}

/* Variables lie above every named address. With --home, they take only that node's lines. */
static bool place_variables(reader *read, unsigned home) {
    tutor_sequence *sequence = read->sequence;
    const cs_config *config = read->config;
    const cs_cache_config *cache = cs_first_cache(config);
    unsigned word = (unsigned)cs_min(config->word, cache->line);
    uint64_t nodes = read->question->home ? cs_max(config->cores, sequence->cores) : 1;
    uint64_t step = nodes * cache->line;
    uint64_t span = step * cache->sets * (TUTOR_MOST_SYMBOLS / cache->sets + 1);
    uint64_t next = sequence->has_numbers ? (read->highest_address / step + 1) * step : 0;
    uint64_t rivals = 0;
    if (read->question->home && sequence->has_numbers) {
        return CS_FAIL(read->error, "--home places variables, but an address has a home of its "
                                    "own; see coherence.directory.homes in cachesim-config(5)");
    }
    if (read->first_variable < sequence->symbol_count && read->highest_address >> 62) {
        return CS_FAIL(read->error, "variables need room above the addresses, which must be below "
                                    "2^62");
    }
    for (unsigned i = read->first_variable; i < sequence->symbol_count; i++) {
        tutor_symbol *symbol = &sequence->symbols[i];
        unsigned line_mate = leader_of(read->line_mates, i);
        unsigned set_mate = leader_of(read->set_mates, i);
        symbol->bytes = symbol->element = word;
        if (line_mate < i && set_mate < i) {
            return CS_FAIL(read->error, "'%s' is placed by --same-line, so name '%s' in --same-set",
                           symbol->name, sequence->symbols[line_mate].name);
        }
        if (line_mate < i) {
            symbol->address = sequence->symbols[line_mate].address;
            for (unsigned other = line_mate; other < i; other++) {
                symbol->address += read->line_mates[other] == read->line_mates[i] ? word : 0;
            }
            if (symbol->address % cache->line == 0) {
                return CS_FAIL(
                    read->error,
                    "--same-line: a line of %s has no room for '%s'; give a longer --line",
                    cs_show_size(cache->line).text, symbol->name);
            }
        } else if (set_mate < i) {
            symbol->address = (sequence->symbols[set_mate].address & ~(uint64_t)(cache->line - 1)) +
                              span * ++rivals;
        } else {
            symbol->address = next + (uint64_t)home * cache->line;
            next += step;
        }
    }
    return true;
}

static bool give_value(reader *read, uint64_t address, const tutor_clause *clause) {
    cs_map *initial = &read->sequence->initial;
    uint64_t word = tutor_word_at(read->config, address);
    int64_t *value = cs_map_find(initial, word);
    if (value && *value != clause->item.value) {
        return CS_FAIL(read->error,
                       "the word at '%s' has another value already; if it is a "
                       "byte, give --word 1",
                       clause->operand.text);
    }
    value = cs_map_insert(initial, word);
    if (value) {
        *value = clause->item.value;
    }
    return value || CS_OUT_OF_MEMORY(read->error);
}

static bool add_items(reader *read, unsigned text, const tutor_clause *clause) {
    tutor_sequence *sequence = read->sequence;
    tutor_items *list = text == SEQUENCE ? &sequence->main : &sequence->preload;
    tutor_item item = clause->item;
    int variable = variable_of(read, text, clause);
    uint64_t ends[2];
    if (variable != NONE) {
        ends[0] = ends[1] = sequence->symbols[variable].address;
    } else if (!read_range(read, clause, ends)) {
        return false;
    }
    if (text != SEQUENCE &&
        (ends[1] - ends[0]) / sequence->unit_bytes >= TUTOR_MOST_PRELOADS - list->count) {
        return CS_FAIL(read->error, "this is past the limit of 4,096 items; use the sequence");
    }
    item.ref.thread =
        clause->processor < 0 ? 0 : (unsigned)clause->processor - sequence->first_number;
    const cs_protocol *protocol = &read->config->protocol;
    if (item.action == TUTOR_HOLDING) {
        bool is_dirty = protocol->state_count ? protocol->states[item.state].dirty
                                              : item.state == TUTOR_PLAIN_DIRTY;
        item.ref.kind = is_dirty ? CACHESIM_WRITE : CACHESIM_READ;
    }
    bool is_in_memory = text == INIT || (item.has_value && item.ref.kind == CACHESIM_READ &&
                                         item.state != CS_INVALID);
    for (item.ref.address = ends[0];; item.ref.address += sequence->unit_bytes) {
        bool ok = (!is_in_memory || give_value(read, item.ref.address, clause)) &&
                  (text == INIT || tutor_add_item(list, item, read->error));
        if (!ok || item.ref.address == ends[1]) {
            return ok;
        }
    }
}

bool tutor_resolve_sequence(const tutor_question_text *question, const cs_config *config,
                            tutor_sequence *sequence, cs_error *error) {
    reader read = {.question = question,
                   .config = config,
                   .sequence = sequence,
                   .lowest_processor = 1,
                   .highest_processor = TUTOR_NO_PROCESSOR,
                   .error = error};
    unsigned home;
    sequence->initial = cs_map_new(sizeof(int64_t));
    sequence->unit_bytes = cs_max(question->unit_bytes, 1);
    sequence->radix = question->radix;
    if (sequence->main.count) {
        tutor_radix_survey(&sequence->radix, "0x0");
        read.lowest_processor = 0;
    }
    if ((question->arrays || question->loop) &&
        !tutor_run_loops(question, config, sequence, error)) {
        return false;
    }
    read.first_variable = sequence->symbol_count;
    sequence->has_numbers = sequence->main.count > 0;
    for (size_t i = 0; i < sequence->main.count; i++) {
        read.highest_address = cs_max(read.highest_address, sequence->main.items[i].ref.address);
    }
    if (!visit_clauses(&read, survey)) {
        return false;
    }
    tutor_radix_decide(&sequence->radix);
    return visit_clauses(&read, find_highest) && number_processors(&read, &home) &&
           read_groups(&read, "--same-line", question->same_line, read.line_mates) &&
           read_groups(&read, "--same-set", question->same_set, read.set_mates) &&
           place_variables(&read, home) && visit_clauses(&read, add_items);
}
