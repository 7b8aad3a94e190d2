#include "grade/tasks/case_run.h"

#include "grade/submission/file_names.h"
#include "grade/tasks/student_program.h"

/* Colours are ESC [, digits and semicolons, and m. */
static void drop_colours(cs_text *text) {
    size_t kept = 0;
    for (size_t i = 0; i < text->length; i++) {
        const char *at = text->bytes + i;
        size_t length = cs_starts_with(at, "\033[") ? 2 + strspn(at + 2, "0123456789;") : 0;
        if (length && at[length] == 'm') {
            i += length;
        } else {
            text->bytes[kept++] = *at;
        }
    }
    cs_text_truncate(text, kept);
}

static void take_output(const grade_sandbox *sandbox, const char *name, uint64_t limit,
                        grade_run *run) {
    cs_error ignored;
    if (strcmp(name, "stdout") == 0 || strcmp(name, "stderr") == 0) {
        run->printed = strcmp(name, "stdout") == 0 ? &run->outcome.output : &run->outcome.errors;
    } else if (grade_has_file(sandbox->work.text, name) &&
               cs_text_read_file(&run->file, grade_join(sandbox->work.text, name).text, limit,
                                 &ignored)) {
        run->printed = &run->file;
        run->file_name = name;
    } else {
        cs_text_truncate(&run->file, 0);
    }
}

bool grade_run_case(grade_attempt *attempt, const grade_case *own, const cs_text *trace,
                    grade_run *run, cs_error *error) {
    grade_limits limits = attempt->task->limits;
    const cs_words *names = &own->core_traces;
    grade_file *files = cs_zeroed((names->count + 1) * sizeof *files, error);
    bool ok = files;
    for (size_t i = 0; ok && i < names->count; i++) {
        files[i].name = grade_unpacked_name(names->words[i]);
        ok = grade_read_trace(
            grade_join(attempt->task->assignment->folder.text, names->words[i]).text,
            &files[i].contents, error);
    }
    grade_job job = {&own->command, NULL, trace, limits, files, names->count};
    ok = ok && grade_run_program(attempt, &job, &run->outcome, error);
    for (size_t i = 0; ok && i < own->outputs.count && !(run->printed && run->printed->length);
         i++) {
        take_output(&attempt->sandbox, own->outputs.words[i], limits.output, run);
    }
    drop_colours(&run->outcome.output);
    drop_colours(&run->outcome.errors);
    drop_colours(&run->file);
    grade_sandbox_clear(&attempt->sandbox);
    for (size_t i = 0; files && i < names->count; i++) {
        cs_text_free(&files[i].contents);
    }
    free(files);
    return ok;
}

void grade_run_free(grade_run *run) {
    grade_outcome_free(&run->outcome);
    cs_text_free(&run->file);
}
