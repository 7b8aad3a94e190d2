/* Several calculations side by side. */
#include "tutor/calc/case_table.h"

enum { MOST_ACROSS = 6 };

void tutor_write_variants(const tutor_cases *cases, const tutor_sheet *sheet) {
    cs_table table = {0};
    for (size_t row = 0; row <= cases->count; row++) {
        const tutor_calculation *sum = &cases->items[row ? row - 1 : 0];
        cs_table_cell(&table, row ? sum->variant : sum->topic->name);
        for (unsigned index = 0; sum->topic->quantities[index].name; index++) {
            if (row) {
                tutor_add_result(sum, index, sheet, &table);
            } else {
                cs_table_cell(&table, sum->topic->quantities[index].name);
            }
        }
        cs_table_end_row(&table);
    }
    tutor_sheet_table(sheet, "results", NULL, &table);
}

/* What tells the cases apart, and then what was found in any of them. */
static size_t choose_quantities(const tutor_cases *cases, unsigned *chosen) {
    size_t count = 0;
    for (unsigned listed = 2; listed-- > 0;) {
        for (unsigned index = 0; cases->items->topic->quantities[index].name; index++) {
            bool is_shown = listed;
            for (size_t i = 0; i < cases->count; i++) {
                is_shown |= tutor_is_answer(&cases->items[i], index);
            }
            if (is_shown && (cases->listed >> index & 1) == listed) {
                chosen[count++] = index;
            }
        }
    }
    return count;
}

/* The columns of a table of cases, in this order. */
typedef struct {
    const tutor_cases *cases;
    unsigned quantities[TUTOR_MOST_QUANTITIES];
    const tutor_choice *choices[TUTOR_MOST_CHOICES]; /* that tell the cases apart */
    size_t numbers, variants, choice_count, quantity_count, limits, speedups;
} case_fields;

static case_fields choose_fields(const tutor_cases *cases, const tutor_sheet *sheet) {
    const tutor_topic *topic = cases->items->topic;
    case_fields fields = {.cases = cases,
                          .numbers = cases->are_designs && sheet->style != CS_AS_CSV,
                          .variants = tutor_names_variants(topic),
                          .speedups = tutor_cost_of(cases) >= 0};
    fields.quantity_count = choose_quantities(cases, fields.quantities);
    for (const tutor_choice *choice = topic->choices; choice && choice->name; choice++) {
        if (tutor_cases_differ_in(cases, choice)) {
            fields.choices[fields.choice_count++] = choice;
        }
    }
    while (topic->limits && topic->limits[fields.limits].name) {
        fields.limits++;
    }
    return fields;
}

/* With no case, the field is its name. */
static void add_field(const case_fields *fields, const tutor_calculation *sum, size_t field,
                      const tutor_sheet *sheet, cs_table *table) {
    const tutor_topic *topic = fields->cases->items->topic;
    size_t choice = field - fields->numbers - fields->variants;
    size_t quantity = choice - fields->choice_count;
    size_t limit = quantity - fields->quantity_count;
    if (field < fields->numbers) {
        cs_table_cell(table, sum ? tutor_name_case(fields->cases, sum).text : "case");
    } else if (field < fields->numbers + fields->variants) {
        cs_table_cell(table, sum ? sum->variant : topic->name);
    } else if (choice < fields->choice_count) {
        const tutor_choice *own = fields->choices[choice];
        cs_table_cell(table, sum ? own->words[tutor_word_chosen(sum, own)] : own->name);
    } else if (!sum) {
        cs_table_cell(table, quantity < fields->quantity_count
                                 ? topic->quantities[fields->quantities[quantity]].name
                             : limit < fields->limits ? topic->limits[limit].name
                                                      : "times-as-fast");
    } else if (quantity < fields->quantity_count) {
        tutor_add_result(sum, fields->quantities[quantity], sheet, table);
    } else {
        tutor_answer(sheet, table, "%s",
                     limit < fields->limits
                         ? tutor_show_limit(sum, &topic->limits[limit]).text
                         : tutor_show_real(tutor_times_as_fast(fields->cases, sum)).text);
    }
}

/* A row for each case or, where that is narrower for a reader, a column. */
void tutor_write_cases(const tutor_cases *cases, const tutor_sheet *sheet) {
    case_fields chosen = choose_fields(cases, sheet);
    size_t fields = chosen.numbers + chosen.variants + chosen.choice_count + chosen.quantity_count +
                    chosen.limits + chosen.speedups;
    bool is_turned =
        sheet->style != CS_AS_CSV && fields - chosen.numbers > MOST_ACROSS && cases->count < fields;
    cs_table table = {0};
    for (size_t row = 0; row < (is_turned ? fields : cases->count + 1); row++) {
        for (size_t column = 0; column < (is_turned ? cases->count + 1 : fields); column++) {
            size_t which = is_turned ? column : row;
            add_field(&chosen, which ? &cases->items[which - 1] : NULL, is_turned ? row : column,
                      sheet, &table);
        }
        cs_table_end_row(&table);
    }
    tutor_sheet_table(sheet, "results", NULL, &table);
}
