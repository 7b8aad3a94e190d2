/* The output of `cachesim steps`: how the question was read, and then its tables in order. */
#include "cachesim/steps_question.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "tutor/steps/loop/interpreter.h"

enum { SHORT_TABLE = 16 }; /* so many steps are shown whole on any screen */

static void note_sequence(const question *asked, const tutor_sheet *sheet, cs_text *notes) {
    const tutor_sequence *sequence = asked->sequences;
    const tutor_machine *machine = asked->machines;
    const tutor_symbol *lookalike = NULL;
    bool has_variables = false;
    for (unsigned i = 0; i < sequence->symbol_count; i++) {
        const tutor_symbol *symbol = &sequence->symbols[i];
        has_variables |= !symbol->rank && *symbol->name;
        lookalike = !symbol->rank && tutor_is_numeral(symbol->name) ? symbol : lookalike;
        if (symbol->is_lone) {
            cs_text_printf(notes, "Variable\t%s starts at %s, and takes %s\n", symbol->name,
                           tutor_show_address(asked->steps, symbol->address).text,
                           cs_show_size(symbol->bytes).text);
        } else if (symbol->rank) {
            cs_text_printf(notes, "Array\t%s starts at %s, has %s elements, and is stored by %s\n",
                           symbol->name, tutor_show_address(asked->steps, symbol->address).text,
                           cs_show_size(symbol->element).text,
                           symbol->column_major ? "columns" : "rows");
        }
    }
    tutor_note_loop(sequence, notes);
    if (asked->options.warmup) {
        cs_text_printf(notes, "Warm-up\tcounts and steps start after %s\n",
                       cs_show_counted(asked->options.warmup, "reference").text);
    }
    if (cli_has(asked->args, "loop")) {
        cs_text_add(notes,
                    "Loop\treads from left to right, then writes; scalars are in registers\n");
    }
    if (asked->restated.odd_page) {
        cs_text_printf(notes,
                       "Addresses\tare shown as their pages, which hold %s each\nNumbers\t%s\n",
                       cs_show_count(asked->restated.odd_page).text,
                       tutor_describe_radix(&sequence->radix).text);
    } else if (sequence->has_numbers && (machine->assumed_blocks || machine->counts_pages)) {
        cs_text_printf(
            notes, "Addresses\tcount %s%s (--unit changes that)\n",
            machine->counts_pages ? "pages" : "blocks",
            machine->assumed_blocks || machine->assumed_pages ? ", since no size is given" : "");
        cs_text_printf(notes, "Numbers\t%s\n", tutor_describe_radix(&sequence->radix).text);
    } else if (sequence->has_numbers) {
        tutor_note_reading(&machine->geometry, asked->stream ? NULL : &sequence->radix, notes);
    }
    if (has_variables && sequence->paging.has_page_variables) {
        cs_text_add(notes, "Variables\thave a page each, since no cache is given\n");
    } else if (has_variables) {
        cs_text_printf(notes, "Variables\thave a line each%s\n",
                       cli_has(asked->args, "same-line") ? ", but for those of --same-line"
                                                         : " (--same-line changes that)");
    }
    if (lookalike && (sequence->has_numbers || strlen(lookalike->name) > 3)) {
        cli_note("%s is read as a variable; for the address, write 0x%s or give --radix 16",
                 lookalike->name, lookalike->name);
    }
    if (sequence->preload_radix.any_unmarked &&
        sequence->preload_radix.base != sequence->radix.base) {
        cs_string base = tutor_describe_radix(&sequence->preload_radix);
        if (tutor_shows_conventions(asked->args, sheet)) {
            cs_text_printf(notes, "Preload\t%s\n", base.text);
        } else {
            cli_note("the preload's base is not the sequence's: it is %s", base.text);
        }
    }
    if (asked->was_parted) {
        cs_text_add(notes, "String\thas a reference in each character, since nothing parts them\n");
    }
    if (*sequence->givens.oddity.message) {
        cli_note("%s; no reference uses it", sequence->givens.oddity.message);
    }
    if (sequence->assumptions) {
        cli_note("the left side of an && or || is not known, so its right side is assumed to run");
    }
    if (sequence->has_doubtful_value) {
        cli_note("'write A to B' stores the value A at the address B; for a range, write A..B");
    }
    if (sequence->has_joined_address) {
        cs_text_add(notes,
                    "R1\treads address 1; under --protocol or --cores, it is a read by P1\n");
    }
}

static void write_json(const question *asked, cs_text *out) {
    json_t *document = tutor_steps_json(asked->steps);
    if (asked->stream) {
        cs_json_set(&document, "traces", cs_traces_json(asked->stream));
    }
    if (asked->count > 1) {
        cs_json_set(&document, "versus", tutor_steps_json(&asked->steps[1]));
    }
    if (asked->count > 2) {
        json_t *others = json_array();
        for (unsigned which = 2; which < asked->count; which++) {
            cs_json_add(&others, tutor_steps_json(&asked->steps[which]));
        }
        cs_json_set(&document, "also_versus", others);
    }
    cs_json_write(document, out);
}

/* It is part of the question, so a worksheet has it too. Whoever typed the tables has them already.
 */
static void write_start(const question *asked, const tutor_sheet *sheet) {
    const tutor_sequence *sequence = asked->sequences;
    tutor_sheet given = *sheet;
    given.blank = false;
    if (!sequence->preload.count && !(tutor_has_start(sequence) && (sheet->blank || sheet->only))) {
        return;
    }
    tutor_paging_contents(asked->starts, asked->count, &given);
    if (sequence->preload.count || sequence->givens.has[TUTOR_CACHE_TABLE]) {
        tutor_steps_contents(asked->starts, asked->count, &asked->view, &given);
    }
}

void cli_write_steps_answer(const question *asked, tutor_sheet *sheet) {
    const tutor_steps *steps = asked->steps;
    cs_text notes = {0};
    cs_run_notes(steps->simulation.machine, &notes);
    cli_notes(&notes);
    tutor_note_machines(steps, asked->count, &asked->view, &notes);
    note_sequence(asked, sheet, &notes);
    if (!cli_has(asked->args, "json")) {
        tutor_steps_answer(steps, asked->count, &asked->view, sheet);
    }
    tutor_tell_conventions(asked->args, sheet, &notes);
    if (cli_has(asked->args, "json")) {
        write_json(asked, sheet->out);
        return;
    }
    write_start(asked, sheet);
    /* On a screen the answer has made the comparison, and the room goes to the steps. */
    bool compares_first = asked->count > 1 && !sheet->screen.rows;
    if (compares_first) {
        tutor_steps_summary(steps, asked->count, &asked->view, sheet);
    }
    tutor_steps_table(steps, asked->count, &asked->view, sheet);
    if (steps->total <= SHORT_TABLE || !asked->view.may_cut_rows) {
        tutor_sheet_keep(sheet);
    }
    if (!compares_first) {
        tutor_steps_summary(steps, asked->count, &asked->view, sheet);
    }
    tutor_steps_arrays(steps, asked->count, sheet);
    tutor_paging_contents(steps, asked->count, sheet);
    /* The last row already shows where a lone variable is. */
    bool is_plain = asked->view.as_coherence && !asked->sequences->has_numbers &&
                    asked->sequences->symbol_count == 1;
    if (sheet->only || !is_plain) {
        tutor_steps_contents(steps, asked->count, &asked->view, sheet);
    }
}
