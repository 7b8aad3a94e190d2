#include "grade/class/class.h"

#include "cli/console.h"
#include "cli/outputs.h"
#include "grade/class/enrolment.h"
#include "grade/class/import_files.h"
#include "grade/class/row_marking.h"
#include "grade/sandbox/hidden_paths.h"
#include "report/json.h"

#include <errno.h>

static grade_path feedback_path(const grade_class *all, const grade_row *row) {
    return grade_join(all->feedback,
                      cs_string_of("%s.%s", row->id, all->as_json ? "json" : "txt").text);
}

/* A folder that holds the lecturer's other files is a mistake of usage, so it is refused first. */
static bool check_feedback(const grade_class *all, const grade_gradebook *book, cs_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && all->feedback && i < book->count; i++) {
        const grade_handin *handin = book->rows[i].handin;
        grade_path path = feedback_path(all, &book->rows[i]);
        for (size_t j = 0; ok && handin && j < handin->parts.count; j++) {
            ok = cli_check_apart(path.text, handin->parts.items[j].path, error);
        }
        ok = ok && cli_check_kind(path.text, CLI_OTHER_FILE, error);
    }
    return ok;
}

/* Its report must show no score, and must replace any from an earlier run. */
static void explain_lack_of_mark(const grade_class *all, grade_row *row) {
    cs_text notes = {0};
    cs_text_printf(&notes, "not marked: %s", cs_text_string(&row->notes));
    cs_text_free(&row->notes);
    row->notes = notes;
    cs_text_truncate(&row->feedback, 0);
    if (all->as_json) {
        json_t *document = cs_json_document();
        CS_SET(&document, {"score", json_null()}, {"tests", json_array()},
               {"remarks", cs_json_string(notes.bytes)});
        cs_json_write(document, &row->feedback);
    } else {
        cs_text_printf(&row->feedback, "This is %s\n", cs_text_string(&notes));
    }
}

static void note_lack_of_feedback(grade_row *row, const char *why) {
    grade_add_notes(&row->notes, cs_string_of("its feedback is not written: %s", why).text);
    cs_text_free(&row->feedback);
}

static void write_gradebook(const grade_class *all, const grade_gradebook *book, cs_text *out) {
    if (all->system >= 0) {
        grade_write_import(all->system, book, out);
    } else {
        (all->as_json ? grade_write_gradebook_json : grade_write_gradebook_csv)(book, out);
    }
}

/* If the disk fills, the last reports give way to the gradebook. */
static bool write_all(const grade_class *all, grade_gradebook *book, cs_text *printed,
                      cs_error *error) {
    for (grade_row *row = book->rows; all->feedback && row < book->rows + book->count; row++) {
        if (!cli_write_file(feedback_path(all, row).text, &row->feedback, error)) {
            note_lack_of_feedback(row, error->message);
        }
    }
    if (!all->output) {
        write_gradebook(all, book, printed);
        return true;
    }
    for (size_t kept = all->feedback ? book->count : 0;; kept--) {
        cs_auto_text gradebook = {0};
        write_gradebook(all, book, &gradebook);
        if (cli_write_file(all->output, &gradebook, error)) {
            return true;
        }
        int cause = errno;
        while (kept && !book->rows[kept - 1].feedback.length) {
            kept--;
        }
        if (!kept || (cause != ENOSPC && cause != EDQUOT)) {
            return false;
        }
        cli_close_last_output();
        note_lack_of_feedback(&book->rows[kept - 1], strerror(cause));
    }
}

static void tell_notes(const grade_class *all, const grade_gradebook *book) {
    size_t unmarked = 0;
    for (const grade_row *row = book->rows; row < book->rows + book->count; row++) {
        unmarked += !grade_is_marked(row);
        if (row->notes.length) {
            cli_note("%s: %s", cs_excerpt_string(row->id).text, row->notes.bytes);
        }
    }
    cs_text summary = {0};
    if (all->system >= 0) {
        grade_comment_on_import(book, &summary);
    } else if (unmarked) {
        cs_text_printf(&summary, "%zu of %zu rows %s no score; see the notes\n", unmarked,
                       book->count, unmarked == 1 ? "has" : "have");
    }
    cli_notes(&summary);
}

bool grade_mark_class(const grade_class *all, cs_text *printed, bool *is_full, cs_error *error) {
    grade_staging staging = {0};
    grade_download download = {0};
    grade_handins handins = {0};
    grade_gradebook book = {all->assignment, all->roster};
    /* If this fails, so will each archive, with a note; but others need no room. */
    if (grade_staging_open(&staging, NULL, error)) {
        grade_keep_secret(all->hidden, staging.folder.text);
        all->hidden->scratch = staging.folder;
    }
    bool ok = grade_open_download(&download, all->download, all->assignment, all->roster, &staging,
                                  error);
    grade_leave_out(&download, all->output);
    grade_leave_out(&download, all->feedback);
    ok = ok && (!download.entries.failed || CS_OUT_OF_MEMORY(error)) &&
         grade_gather_handins(&download, all->assignment, all->roster, &handins, error);
    if (ok) {
        grade_read_claims(all, &staging, &handins);
    }
    ok = ok && grade_enrol(&book, &handins, error) && check_feedback(all, &book, error) &&
         grade_mark_rows(all, &staging, &book, error);
    grade_staging_close(&staging);
    *is_full = true;
    for (size_t i = 0; ok && i < book.count; i++) {
        *is_full &= book.rows[i].scores.is_full;
        if (!grade_is_marked(&book.rows[i])) {
            explain_lack_of_mark(all, &book.rows[i]);
        }
    }
    ok = ok && write_all(all, &book, printed, error);
    if (ok) {
        tell_notes(all, &book);
    }
    grade_gradebook_free(&book);
    grade_handins_free(&handins);
    grade_download_free(&download);
    return ok;
}
