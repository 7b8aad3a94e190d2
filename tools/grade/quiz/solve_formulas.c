/* Questions that split and calc answer. */
#include "grade/quiz/question.h"
#include "tutor/calc/solver.h"
#include "tutor/radix.h"
#include "tutor/split/address_fields.h"

#include <math.h>
#include <strings.h>

enum { WIDTHS = 0, FIELDS = 3, ADDRESS_BITS = 6, COUNTS, TAG_STORE = 13 };

static const char *const split_cells[] = {
    "tag_bits",     "index_bits",     "offset_bits", "tag",  "index",      "offset",
    "address_bits", "sets",           "lines",       "ways", "line_bytes", "cache_bytes",
    "memory_bytes", "tag_store_bits", NULL};

static const tutor_size split_counts[][2] = {{TUTOR_LINE, TUTOR_WAY},   {TUTOR_LINE, TUTOR_CACHE},
                                             {TUTOR_WAY, TUTOR_CACHE},  {TUTOR_BYTE, TUTOR_LINE},
                                             {TUTOR_BYTE, TUTOR_CACHE}, {TUTOR_BYTE, TUTOR_MEMORY}};

typedef struct {
    tutor_geometry geometry;
    tutor_place place; /* nothing is known of it without an address */
    unsigned status_bits;
} split;

static bool read_split(const cs_node *map, split *solved, cs_error *error) {
    cs_field fields[TUTOR_GIVENS + 4] = {
        GRADE_KEY("address"),
        GRADE_KEY("unit"),
        {CS_FIELD("status-bits", CS_WHOLE, split, status_bits), .most = 1024}};
    tutor_question question = {.unit = TUTOR_NO_UNIT};
    const cs_node *unit = cs_node_get(map, "unit");
    const char *address = NULL;
    bool ok = grade_read_text(map, "address", &address, error);
    for (unsigned i = 0; ok && i < TUTOR_GIVENS; i++) {
        fields[3 + i] = (cs_field)GRADE_KEY(tutor_given_names[i]);
        ok = grade_read_text(map, tutor_given_names[i], &question.typed[i], error);
    }
    int index = ok && unit ? cs_read_choice(unit, "unit", tutor_unit_names, error) : TUTOR_NO_UNIT;
    if (!ok || index < 0 || !cs_read_fields(map, fields, solved, error)) {
        return false;
    }
    question.unit = (tutor_unit)index;
    if (!tutor_solve(&question, &solved->geometry, error)) {
        return grade_blame(map, error);
    }
    if (address) {
        int bits = tutor_address_bits(&solved->geometry);
        tutor_radix radix = {.address_bits = bits < 0 ? 0 : (unsigned)bits};
        uint64_t value;
        tutor_radix_survey(&radix, address);
        if (!tutor_radix_decide(&radix, error)) {
            grade_note_doubt(map, error, "the address is decimal");
            radix.base = 10;
        }
        if (!tutor_read_address(&radix, address, &value, error)) {
            return grade_blame(map, error);
        }
        solved->place = tutor_locate(&solved->geometry, value);
    }
    return true;
}

/* What else is true of a count: "4 lines per set", "direct mapped". */
static void add_shape(const tutor_geometry *geometry, grade_cell *cell) {
    bool is_direct = tutor_count(geometry, TUTOR_WAY, TUTOR_CACHE) == 1;
    bool is_full = tutor_count(geometry, TUTOR_LINE, TUTOR_WAY) == 1;
    if (strcmp(cell->name, "ways") == 0) {
        grade_add_words(&cell->asides, "line|lines|block|blocks|per set|/set|associativity");
        grade_add_words(&cell->aliases, is_direct ? "direct mapped|direct" : "");
        grade_add_words(&cell->aliases, is_full ? "fully associative" : "");
    } else if (strcmp(cell->name, "sets") == 0) {
        grade_add_words(&cell->asides, is_direct ? "lines|blocks" : "");
    } else if (strcmp(cell->name, "lines") == 0) {
        grade_add_words(&cell->asides, is_direct ? "sets" : is_full ? "ways" : "");
    } else if (strcmp(cell->name, "line_bytes") == 0) {
        grade_add_words(&cell->asides, "per line|per block|/line|/block");
    }
}

static void answer_split(const split *solved, unsigned which, grade_cell *cell) {
    const tutor_geometry *geometry = &solved->geometry;
    int bits = which < ADDRESS_BITS ? tutor_field_bits(geometry, which % TUTOR_FIELDS)
                                    : tutor_address_bits(geometry);
    grade_unit unit = grade_unit_of_cell(cell->name);
    unit.word_bytes = tutor_count(geometry, TUTOR_BYTE, TUTOR_WORD);
    if (which >= COUNTS) {
        uint64_t count = which == TAG_STORE
                             ? tutor_count_storage(geometry, solved->status_bits).tag_store
                             : tutor_count(geometry, split_counts[which - COUNTS][0],
                                           split_counts[which - COUNTS][1]);
        if (count) {
            grade_accept_count(cell, count, unit);
            add_shape(geometry, cell);
        }
    } else if (which < FIELDS || which == ADDRESS_BITS) {
        if (bits >= 0) {
            grade_accept_count(cell, (uint64_t)bits, unit);
        }
    } else if (solved->place.known[which - FIELDS]) {
        if (bits == 0) {
            grade_accept_word(cell, "-");
        }
        grade_accept_bits(cell, solved->place.fields[which - FIELDS],
                          bits < 0 ? 0 : (unsigned)bits);
    }
}

static void explain_split(const split *solved, cs_text *why) {
    tutor_working working;
    tutor_work_out(&solved->geometry, solved->status_bits, &working);
    for (const tutor_working_line *line = working.lines; line < working.lines + working.count;
         line++) {
        cs_text_printf(why, "%s = %s%s%s = %s\n", line->quantity.text, line->rule.text,
                       *line->numbers.text ? " = " : "", line->numbers.text, line->result.text);
    }
}

bool grade_solve_split(grade_posing *posing, cs_error *error) {
    const cs_node *map = cs_node_get(posing->node, "split");
    const cs_node *ask = cs_node_get(posing->node, "ask");
    split solved = {0};
    size_t usual = cs_node_get(map, "address") ? ADDRESS_BITS : FIELDS;
    size_t count = ask ? posing->asked.count : usual;
    if (!read_split(map, &solved, error)) {
        return false;
    }
    if (!grade_make_cells(posing->question, 1, count, error)) {
        return grade_blame(map, error);
    }
    for (size_t i = 0; i < count; i++) {
        int which = ask ? cs_word_index(posing->asked.words[i], split_cells) : (int)i;
        if (which < 0) {
            return CS_BLAME(ask, error, "a split can ask for %s", cs_list_words(split_cells).text);
        }
        grade_cell *cell = grade_name_cell(posing->question, 0, i, split_cells[which]);
        answer_split(&solved, (unsigned)which, cell);
        if (cell->count == 0) {
            return CS_BLAME(map, error, "these givens do not determine %s", cell->name);
        }
    }
    if (posing->explains) {
        explain_split(&solved, &posing->question->rows->why);
    }
    return true;
}

static bool read_calculation(const cs_node *map, tutor_calculation *calculation, cs_error *error) {
    const cs_node *topic = grade_need(map, "topic", error);
    const cs_node *variant = cs_node_get(map, "variant");
    if (!topic) {
        return false;
    }
    calculation->topic = tutor_topic_named(topic->text, error);
    if (!calculation->topic) {
        return grade_blame(topic, error);
    }
    const tutor_variant *all = calculation->topic->variants;
    bool has_names = all && !all->signs[0];
    for (; has_names && variant && all->name; all++) {
        calculation->variant =
            strcasecmp(all->name, variant->text) ? calculation->variant : all->name;
    }
    if (has_names ? !calculation->variant : variant != NULL) {
        return CS_BLAME(map, error,
                        "a network, and only that, needs a variant such as ring or mesh");
    }
    for (const cs_node *given = map->first; given; given = given->next) {
        if (given != topic && given != variant &&
            !tutor_give(calculation, given->key, given->text, error)) {
            return grade_blame(given, error);
        }
    }
    return tutor_calculate(calculation, error) || grade_blame(map, error);
}

static void explain_calculation(const tutor_calculation *calculation, cs_text *why) {
    for (unsigned place = 0; place < calculation->found; place++) {
        const tutor_quantity *quantity = &calculation->topic->quantities[calculation->order[place]];
        double value = calculation->results[calculation->order[place]].value;
        cs_auto_text rule = {0};
        cs_auto_text numbers = {0};
        tutor_show_working(calculation, place, &rule, &numbers);
        cs_text_printf(why, "%s is %s: %s, that is %s\n", quantity->name,
                       tutor_show_measure(value, quantity->measure, &calculation->scale).text,
                       cs_text_string(&rule), cs_text_string(&numbers));
    }
}

/* The units that the quantities' names do not tell. */
static grade_unit unit_of(const tutor_quantity *quantity, grade_cell *cell) {
    static const struct {
        const char *names, *unit, *asides;
    } units[] = {
        {"line|shared|sm-shared|shared-unit|shared-reserved|block-shared|", "bytes", ""},
        {"by-threads|by-registers|by-shared|real-by-registers|real-by-shared|", "blocks", ""},
        {"blocks|real-blocks|", "blocks", "per SM|/SM|resident"},
        {"idle|", "threads", ""},
        {"limit|growth|", "x", "speedup|faster"},
        {"master|tree|", "steps", ""},
        {"degree|bisection|", "links", ""},
        {"diameter|", "hops", "steps"},
        {"intensity|ridge|", "flops/byte", ""},
        {"peak|attainable|", "flops", ""},
        {"bandwidth|", "B/s", ""}};
    for (size_t i = 0; i < CS_COUNT_OF(units); i++) {
        if (grade_is_listed(units[i].names, quantity->name)) {
            grade_add_words(&cell->asides, units[i].asides);
            return grade_unit_named(units[i].unit);
        }
    }
    return grade_unit_of_cell(quantity->name);
}

bool grade_solve_calc(grade_posing *posing, cs_error *error) {
    tutor_calculation calculation = {0};
    const cs_node *ask = grade_need(posing->node, "ask", error);
    if (!ask || !read_calculation(cs_node_get(posing->node, "calc"), &calculation, error)) {
        return false;
    }
    if (!grade_make_cells(posing->question, 1, posing->asked.count, error)) {
        return grade_blame(ask, error);
    }
    for (size_t i = 0; i < posing->asked.count; i++) {
        const char *name = posing->asked.words[i];
        int index = tutor_quantity_named(calculation.topic, name, strlen(name));
        const tutor_quantity *quantity = index < 0 ? NULL : &calculation.topic->quantities[index];
        double value = quantity ? tutor_calculated(&calculation, quantity->name) : NAN;
        if (!quantity || isnan(value)) {
            return CS_BLAME(ask, error,
                            "'%s' does not follow from these givens; see 'cachesim calc %s --list'",
                            cs_excerpt_string(name).text, calculation.topic->name);
        }
        grade_cell *cell = grade_name_cell(posing->question, 0, i, quantity->name);
        grade_accept_measure(cell, value, quantity->measure, calculation.scale,
                             unit_of(quantity, cell));
    }
    if (posing->explains) {
        explain_calculation(&calculation, &posing->question->rows->why);
    }
    return true;
}
