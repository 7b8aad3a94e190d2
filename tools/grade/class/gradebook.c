#include "grade/class/gradebook.h"

#include "grade/platforms/results.h"
#include "grade/text_cleanup.h"

enum { MOST_NOTE_BYTES = 900 };

void grade_gradebook_free(grade_gradebook *book) {
    for (size_t i = 0; i < book->count; i++) {
        cs_text_free(&book->rows[i].notes);
        cs_text_free(&book->rows[i].matches);
        cs_text_free(&book->rows[i].feedback);
    }
    free(book->rows);
}

void grade_add_notes(cs_text *notes, const char *lines) {
    CS_EACH_LINE (note, lines) {
        if (notes->length < MOST_NOTE_BYTES) {
            size_t room = MOST_NOTE_BYTES - notes->length;
            cs_text_add(notes, notes->length ? "; " : "");
            grade_add_clean(notes, note.at, cs_span_length(note), room);
            cs_text_add(notes, cs_span_length(note) > room ? "..." : "");
        }
    }
}

bool grade_is_marked(const grade_row *row) {
    bool is_marked = true;
    for (size_t i = 0; i < GRADE_MOST_TASKS; i++) {
        is_marked &= !row->scores.is_withheld[i];
    }
    return is_marked;
}

/* NULL if nothing gives one. */
static const char *name_of(const grade_row *row) {
    return row->student                         ? row->student->name
           : row->handin && row->handin->source ? row->handin->sender.name
                                                : NULL;
}

static bool is_late(const grade_row *row) {
    return row->handin && row->handin->is_late;
}

void grade_write_gradebook_csv(const grade_gradebook *book, cs_text *out) {
    const grade_assignment *assignment = book->assignment;
    cs_table table = cs_table_new("id|name|submitted|score|max_score");
    for (size_t i = 0; i < assignment->task_count; i++) {
        cs_table_cell(&table, assignment->tasks[i].name);
    }
    cs_table_cells(&table, "notes|late|matches");
    for (const grade_row *row = book->rows; row < book->rows + book->count; row++) {
        const grade_scores *scores = &row->scores;
        cs_table_end_row(&table);
        cs_table_cell(&table, row->id);
        cs_table_cell(&table, name_of(row) ? name_of(row) : "");
        cs_table_cell(&table, row->handin ? "yes" : "no");
        cs_table_cell(&table, grade_is_marked(row) ? grade_show_points(scores->score).text : "");
        cs_table_cell(&table, grade_show_points(assignment->points).text);
        for (size_t i = 0; i < assignment->task_count; i++) {
            cs_table_cell(&table,
                          scores->is_withheld[i] ? "" : grade_show_points(scores->tasks[i]).text);
        }
        cs_table_cell(&table, cs_text_string(&row->notes));
        cs_table_cell(&table, is_late(row) ? "yes" : "");
        cs_table_cell(&table, cs_text_string(&row->matches));
    }
    cs_table_write(&table, CS_AS_CSV, out);
}

static json_t *json_of_row(const grade_assignment *assignment, const grade_row *row) {
    const grade_scores *scores = &row->scores;
    json_t *tasks = json_array();
    for (size_t i = 0; i < assignment->task_count; i++) {
        cs_json_add(&tasks, CS_OBJECT({"name", cs_json_string(assignment->tasks[i].name)},
                                      {"score", scores->is_withheld[i]
                                                    ? json_null()
                                                    : grade_json_points(scores->tasks[i])}));
    }
    return CS_OBJECT(
        {"id", cs_json_string(row->id)}, {"name", cs_json_string(name_of(row))},
        {"submitted", json_boolean(row->handin)},
        {"score", grade_is_marked(row) ? grade_json_points(scores->score) : json_null()},
        {"tasks", tasks}, {"notes", cs_json_string(cs_text_string(&row->notes))},
        {"late", json_boolean(is_late(row))},
        {"matches", cs_json_string(cs_text_string(&row->matches))});
}

void grade_write_gradebook_json(const grade_gradebook *book, cs_text *out) {
    json_t *document = cs_json_document();
    json_t *students = json_array();
    for (size_t i = 0; i < book->count; i++) {
        cs_json_add(&students, json_of_row(book->assignment, &book->rows[i]));
    }
    CS_SET(&document, {"max_score", grade_json_points(book->assignment->points)},
           {"students", students});
    cs_json_write(document, out);
}
