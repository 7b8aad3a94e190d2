#include "grade/class/gradebook.h"

#include "base/span.h"
#include "cli/console.h"
#include "cli/outputs.h"
#include "grade/class/submissions.h"
#include "grade/sandbox/shares.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/wait.h>

typedef struct {
    char id[NAME_MAX + 1], entry[NAME_MAX + 1]; /* the entry is empty if nothing was handed in */
    const char *name;
    grade_student owner; /* of a second entry from one student */
    cs_output *feedback; /* or NULL; the parent opens it, and a worker fills it */
    char notes[512];
    double score, tasks[GRADE_MOST_TASKS];
    bool is_marked, is_full;
} line;

/* Shared by the workers. They are processes, since each starts and collects others. */
typedef struct {
    atomic_size_t next;
    atomic_bool has_failed;
    cs_error failure;
    size_t count;
    line lines[];
} book;

static line *find_line(book *shared, const char *id) {
    for (size_t i = 0; i < shared->count; i++) {
        if (strcasecmp(shared->lines[i].id, id) == 0) {
            return &shared->lines[i];
        }
    }
    return NULL;
}

static line *line_of(book *shared, const char *id) {
    line *own = find_line(shared, id);
    if (!own) {
        own = &shared->lines[shared->count++];
        (void)snprintf(own->id, sizeof own->id, "%.255s", id);
    }
    return own;
}

/* Adds each line of the text to the student's notes, as far as they have room. */
static void add_notes(line *own, const char *text) {
    CS_EACH_LINE (note, text) {
        size_t used = strlen(own->notes);
        (void)snprintf(own->notes + used, sizeof own->notes - used, "%s%.*s", used ? "; " : "",
                       CS_SPAN_ARGUMENTS(note));
    }
}

/* An entry that is not named by its owner's id waits for the second round, so that it never takes
 * the place of one that is. */
static bool enter(const grade_class *all, const char *entry, cs_words *waiting, book *shared,
                  cs_error *error) {
    grade_path path = grade_join(all->folder, entry);
    grade_path name = grade_join("", entry);
    if (strchr(name.text, '.') && !grade_is_folder(path.text)) {
        *strrchr(name.text, '.') = '\0';
    }
    const line *named = find_line(shared, name.text);
    grade_student owner =
        named && named->name ? (grade_student){"", ""}
                             : grade_find_owner(all->assignment, all->roster, path.text, name.text);
    bool is_misnamed = *owner.id && strcasecmp(owner.id, name.text) != 0;
    if (is_misnamed && waiting) {
        cs_words_add(waiting, entry);
        return !waiting->failed || CS_OUT_OF_MEMORY(error);
    }
    line *own = line_of(shared, is_misnamed ? owner.id : name.text);
    cs_string note = {""};
    if (is_misnamed && *own->entry) {
        note = cs_string_of("'%s' seems to be from %s too, and has a row of its own",
                            cs_excerpt_string(entry).text, owner.id);
        add_notes(own, note.text);
        own = line_of(shared, name.text);
        own->owner = owner;
    } else if (is_misnamed) {
        note =
            cs_string_of("'%s' was taken to be from %s", cs_excerpt_string(entry).text, owner.id);
    } else if (all->roster->count && !own->name) {
        note = cs_string_of("not on the roster");
    }
    if (*own->entry) {
        return CS_FAIL(error, "%s: '%s' and '%s' are from one student; remove one", all->folder,
                       cs_excerpt_string(own->entry).text, cs_excerpt_string(entry).text);
    }
    add_notes(own, note.text);
    (void)snprintf(own->entry, sizeof own->entry, "%s", entry);
    return true;
}

static bool enrol(const grade_class *all, const cs_words *entries, book *shared, cs_error *error) {
    cs_auto_words waiting = {0};
    bool ok = true;
    for (size_t i = 0; i < all->roster->count; i++) {
        line_of(shared, all->roster->students[i].id)->name = all->roster->students[i].name;
    }
    for (size_t i = 0; ok && i < entries->count; i++) {
        ok = enter(all, entries->words[i], &waiting, shared, error);
    }
    for (size_t i = 0; ok && i < waiting.count; i++) {
        ok = enter(all, waiting.words[i], NULL, shared, error);
    }
    return ok;
}

static bool open_feedback(const grade_class *all, line *own, cs_error *error) {
    cs_string name = cs_string_of("%s.%s", own->id, all->as_json ? "json" : "txt");
    grade_path path = grade_join(all->feedback, name.text);
    bool ok = cli_check_apart(path.text, grade_join(all->folder, own->entry).text, error) &&
              cli_check_kind(path.text, CLI_OTHER_FILE, error);
    own->feedback = ok ? cli_output_open(path.text, error) : NULL;
    return own->feedback && cs_output_fill(own->feedback, &(cs_text){0}, error);
}

static bool write_feedback(const grade_class *all, const line *own, const grade_results *results,
                           cs_error *error) {
    cs_auto_text report = {0};
    (all->as_json ? grade_write_json : grade_write_text)(results, &report);
    return cs_output_fill(own->feedback, &report, error);
}

static bool mark_line(const grade_class *all, line *own, cs_error *error) {
    grade_path path = grade_join(all->folder, *own->entry ? own->entry : own->id);
    grade_submission submission = {path.text, .hidden = all->hidden,
                                   .seconds = all->assignment->seconds,
                                   .wants_feedback = all->feedback};
    grade_results results = {0};
    cs_words_add(&submission.identities, *own->owner.id ? own->owner.id : own->id);
    own->is_marked = grade_mark_submission(all->assignment, &submission, &results, error) &&
                     (!all->feedback || write_feedback(all, own, &results, error));
    add_notes(own, *own->entry ? cs_text_string(&results.file_notes) : "");
    own->score = results.score;
    own->is_full = results.is_full;
    for (size_t i = 0; i < all->assignment->task_count; i++) {
        own->tasks[i] = grade_task_score(&results, &all->assignment->tasks[i]);
    }
    grade_results_free(&results);
    cs_words_free(&submission.identities);
    return own->is_marked;
}

static void work(const grade_class *all, book *shared, pid_t parent) {
    cs_error error;
    for (size_t i;
         getppid() == parent && !shared->has_failed && (i = shared->next++) < shared->count;) {
        if (!mark_line(all, &shared->lines[i], &error) &&
            !atomic_exchange(&shared->has_failed, true)) {
            shared->failure = error;
        }
    }
    _exit(0);
}

static bool share_out(const grade_class *all, book *shared, cs_error *error) {
    pid_t self = getpid();
    for (size_t i = 0; all->feedback && i < shared->count; i++) {
        if (!open_feedback(all, &shared->lines[i], error)) {
            return false;
        }
    }
    size_t jobs = grade_room_for_jobs(all->assignment, cs_min(all->jobs, shared->count));
    for (size_t i = 0; i < jobs; i++) {
        if (fork() == 0) {
            grade_take_processors(i, jobs);
            work(all, shared, self);
        }
    }
    while (wait(NULL) > 0 || errno == EINTR) {
    }
    for (size_t i = 0; i < shared->count; i++) {
        if (!shared->lines[i].is_marked) {
            return shared->has_failed ? CS_FAIL(error, "%s", shared->failure.message)
                                      : CS_FAIL(error, "the marking of %s was cut off",
                                                cs_excerpt_string(shared->lines[i].id).text);
        }
    }
    return true;
}

static void write_csv(const grade_assignment *assignment, const book *shared, cs_text *out) {
    cs_table table = cs_table_new("id|name|submitted|score|max_score");
    for (size_t i = 0; i < assignment->task_count; i++) {
        cs_table_cell(&table, assignment->tasks[i].name);
    }
    cs_table_cell(&table, "notes");
    for (const line *own = shared->lines; own < shared->lines + shared->count; own++) {
        cs_table_end_row(&table);
        cs_table_cell(&table, own->id);
        cs_table_cell(&table, own->name ? own->name : "");
        cs_table_cell(&table, *own->entry ? "yes" : "no");
        cs_table_cell(&table, grade_show_points(own->score).text);
        cs_table_cell(&table, grade_show_points(assignment->points).text);
        for (size_t i = 0; i < assignment->task_count; i++) {
            cs_table_cell(&table, grade_show_points(own->tasks[i]).text);
        }
        cs_table_cell(&table, own->notes);
    }
    cs_table_write(&table, CS_AS_CSV, out);
}

static void write_json(const grade_assignment *assignment, const book *shared, cs_text *out) {
    json_t *document = cs_json_document();
    json_t *students = json_array();
    for (const line *own = shared->lines; own < shared->lines + shared->count; own++) {
        json_t *tasks = json_array();
        for (size_t i = 0; i < assignment->task_count; i++) {
            cs_json_add(&tasks,
                        json_pack("{so so}", "name", cs_json_string(assignment->tasks[i].name),
                                  "score", grade_json_points(own->tasks[i])));
        }
        cs_json_add(&students,
                    json_pack("{so so sb so so so}", "id", cs_json_string(own->id), "name",
                              cs_json_string(own->name), "submitted", *own->entry != '\0', "score",
                              grade_json_points(own->score), "tasks", tasks, "notes",
                              cs_json_string(own->notes)));
    }
    CS_SET(&document, {"max_score", grade_json_points(assignment->points)}, {"students", students});
    cs_json_write(document, out);
}

bool grade_mark_class(const grade_class *all, cs_text *gradebook, bool *is_full, cs_error *error) {
    cs_auto_words entries = {0};
    bool ok =
        grade_list(all->folder, &entries, error) &&
        (entries.count || CS_FAIL(error, "%s: there is no submission in it", all->folder)) &&
        (entries.count <= GRADE_MOST_STUDENTS ||
         CS_FAIL(error, "%s: there are more than the limit of 10,000 submissions", all->folder));
    size_t bytes = sizeof(book) + (entries.count + all->roster->count) * sizeof(line);
    book *shared = ok ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)
                      : MAP_FAILED;
    ok = ok && (shared != MAP_FAILED || CS_OUT_OF_MEMORY(error)) &&
         enrol(all, &entries, shared, error) && share_out(all, shared, error);
    if (ok) {
        (all->as_json ? write_json : write_csv)(all->assignment, shared, gradebook);
        *is_full = true;
        for (size_t i = 0; i < shared->count; i++) {
            const line *own = &shared->lines[i];
            *is_full &= own->is_full;
            if (*own->notes) {
                cli_note("%s: %s", cs_excerpt_string(own->id).text, own->notes);
            }
        }
    }
    if (shared != MAP_FAILED) {
        munmap(shared, bytes);
    }
    return ok;
}
