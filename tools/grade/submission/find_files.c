#include "grade/submission/find_files.h"

#include "base/file.h"
#include "grade/submission/file_names.h"

#include <ctype.h>
#include <fnmatch.h>

enum { MOST_FOLDERS = 100 };

typedef enum { UNLIKE, ANY_TEXT, LIKE, RENAMED, EXACT } likeness;

/* A folder that may be the work's. */
typedef struct {
    cs_span name; /* with its slash; empty for the top */
    const grade_listed_file *sample;
    size_t files;  /* of the task's */
    uint64_t rank; /* by those, and then by how well they are named */
    int64_t time;
} candidate;

typedef struct {
    grade_attempt *attempt;
    const grade_listed_file *files, *end;
    likeness least;
    candidate folders[MOST_FOLDERS];
    size_t count;
} search;

/* A folder's best for one of the task's files, and another that a person should know of. */
typedef struct {
    const grade_listed_file *file, *rival;
    likeness likeness;
    bool is_tied;
} choice;

/* Its name from the folder on, or NULL if it lies elsewhere. */
static const char *name_in(cs_span folder, const grade_listed_file *file) {
    size_t length = cs_span_length(folder);
    return strncmp(file->name, folder.at, length) == 0 ? file->name + length : NULL;
}

const char *grade_name_as_extra(const grade_task *task, cs_span folder,
                                const grade_listed_file *file) {
    const char *name = file->packed <= cs_span_length(folder) ? name_in(folder, file) : NULL;
    return name && grade_is_allowed(task, name) ? name : NULL;
}

static likeness likeness_of_names(const grade_task *task, const grade_listed_file *file,
                                  const char *wanted) {
    const char *name = cs_base_name(file->name);
    const char *base = cs_base_name(wanted);
    bool is_only_file = task->files.count == 1;
    bool is_of_its_type = file->is_loose && grade_has_same_ending(name, base);
    if (file->is_archive && !grade_is_archive_name(base)) {
        return UNLIKE;
    }
    if ((base == wanted && grade_is_copy_name(name, base)) ||
        (is_only_file && (file->is_alone || (file->is_nameless && is_of_its_type)))) {
        return RENAMED;
    }
    if (grade_is_like(name, base) || grade_is_copy_name(name, base) ||
        (is_only_file && is_of_its_type)) {
        return LIKE;
    }
    return !task->kind->runs_code && task->assignment->task_count == 1 && grade_is_text_name(name)
               ? ANY_TEXT
               : UNLIKE;
}

/* A file that has another part to play is like nothing else. `name` is from the folder on. */
static likeness likeness_of(const search *job, const grade_listed_file *file, const char *name,
                            size_t index) {
    const grade_task *task = job->attempt->task;
    if (strcmp(name, task->files.words[index]) == 0) {
        return EXACT;
    }
    likeness own =
        strchr(name, '/') ? UNLIKE : likeness_of_names(task, file, task->files.words[index]);
    if (own < job->least || grade_is_named(task->assignment, name) ||
        (file->path && cs_is_same_file(file->path, task->assignment->path))) {
        return UNLIKE;
    }
    for (size_t i = 0; i < task->files.count; i++) {
        likeness other = likeness_of_names(task, file, task->files.words[i]);
        if (other > own || (other == own && i < index)) {
            return UNLIKE;
        }
    }
    return own;
}

/* Beside csim.c, a csim-test.c is no second version, but beside answers.txt, my-answers.txt is. */
static bool is_rival(const search *job, const choice *best, const grade_listed_file *file,
                     likeness own, const char *wanted) {
    bool is_near = own >= RENAMED || (!job->attempt->task->kind->runs_code &&
                                      grade_is_like(cs_base_name(file->name), wanted));
    return own != UNLIKE && file != best->file && file->time >= best->file->time &&
           (own == best->likeness || is_near || file->time > best->file->time);
}

static choice choose(const search *job, cs_span folder, size_t index) {
    choice best = {0};
    for (const grade_listed_file *file = job->files; file < job->end; file++) {
        const char *name = name_in(folder, file);
        likeness own = name ? likeness_of(job, file, name, index) : UNLIKE;
        /* A later csim (1).c is the same file again. */
        bool is_as_good = own == best.likeness || (own >= RENAMED && best.likeness >= RENAMED);
        if (best.file && is_as_good && file->time != best.file->time ? file->time > best.file->time
                                                                     : own > best.likeness) {
            best = (choice){file, .likeness = own};
        }
    }
    return best;
}

static void find_rival(const search *job, cs_span folder, size_t index, choice *best) {
    uint64_t checksum = 0;
    for (const grade_listed_file *file = job->files;
         best->file && !best->is_tied && file < job->end; file++) {
        const char *name = name_in(folder, file);
        likeness own = name ? likeness_of(job, file, name, index) : UNLIKE;
        if (!is_rival(job, best, file, own, job->attempt->task->files.words[index])) {
            continue;
        }
        checksum = checksum ? checksum : grade_checksum(best->file);
        if (grade_checksum(file) != checksum) {
            best->rival = file;
            best->is_tied = own == best->likeness;
        }
    }
}

static void add_candidate(search *job, cs_span name) {
    const cs_words *wanted = &job->attempt->task->files;
    for (size_t i = 0; i < job->count; i++) {
        if (cs_span_length(job->folders[i].name) == cs_span_length(name) &&
            memcmp(job->folders[i].name.at, name.at, cs_span_length(name)) == 0) {
            return;
        }
    }
    candidate folder = {name};
    for (size_t i = 0; i < wanted->count; i++) {
        choice best = choose(job, name, i);
        if (best.file) {
            folder.sample = folder.sample ? folder.sample : best.file;
            folder.files++;
            folder.rank += wanted->count + 1 + (best.likeness >= RENAMED);
            folder.time = best.file->time > folder.time ? best.file->time : folder.time;
        }
    }
    job->folders[job->count++] = folder;
}

static bool lies_in(const grade_listed_file *file, const char *folder) {
    return fnmatch(cs_string_of("*/%s/*", folder).text, grade_join("/", file->name).text, 0) == 0;
}

/* `folder` is a pattern for the only one to look in, or NULL. */
static void find_candidates(search *job, const char *folder) {
    const cs_words *wanted = &job->attempt->task->files;
    for (const grade_listed_file *file = job->files; file < job->end; file++) {
        for (size_t i = 0; i < wanted->count && job->count < MOST_FOLDERS; i++) {
            const char *name = cs_base_name(file->name);
            if (cs_ends_with(file->name, wanted->words[i])) {
                const char *tail = strchr(file->name, '\0') - strlen(wanted->words[i]);
                name = tail == file->name || tail[-1] == '/' ? tail : name;
            }
            if ((!folder || lies_in(file, folder)) && likeness_of(job, file, name, i) != UNLIKE) {
                add_candidate(job, (cs_span){file->name, name});
            }
        }
    }
}

static bool encloses(const candidate *outer, const candidate *inner) {
    return cs_span_length(outer->name) < cs_span_length(inner->name) &&
           name_in(outer->name, inner->sample);
}

/* Of all that would be marked, but for what lies in another candidate. */
static uint64_t checksum_of(const search *job, const candidate *folder) {
    const grade_task *task = job->attempt->task;
    uint64_t sum = 0;
    for (size_t i = 0; i < task->files.count; i++) {
        const grade_listed_file *file = choose(job, folder->name, i).file;
        sum += file ? grade_checksum(file) * (2 * i + 1) : 0;
    }
    for (const grade_listed_file *file = job->files; file < job->end; file++) {
        const char *name = grade_name_as_extra(task, folder->name, file);
        for (size_t i = 0; name && i < job->count; i++) {
            const candidate *other = &job->folders[i];
            name = encloses(folder, other) && name_in(other->name, file) ? NULL : name;
        }
        if (name && !file->is_archive && !grade_is_named(task->assignment, name)) {
            sum += cs_hash(grade_checksum(file) ^ GRADE_SEED(name).state);
        }
    }
    return sum;
}

static void report_tie(grade_attempt *attempt, const char *wanted, const grade_listed_file *one,
                       const grade_listed_file *other) {
    cs_string tie =
        cs_string_of("%s could be '%s' or '%s', which differ", wanted,
                     cs_excerpt_string(one->name).text, cs_excerpt_string(other->name).text);
    cs_text_printf(&attempt->obstacle, "%s; hand in only one.\n", tie.text);
    grade_report(attempt, "%s", tie.text);
    attempt->is_withheld = true;
}

static void report_rival(grade_attempt *attempt, const grade_listed_file *marked,
                         const grade_listed_file *other) {
    bool is_later = other->time > marked->time;
    grade_report(attempt, "%s was marked, and %s'%s' was not", cs_excerpt_string(marked->name).text,
                 is_later ? "the later " : "", cs_excerpt_string(other->name).text);
    attempt->has_rival = true;
    attempt->is_doubtful |= is_later;
}

/* Work that has a second version within it, such as old/, is where it was asked to be. Between two
 * that lie side by side, only the time of their upload can decide. */
static void weigh_against(const search *job, const candidate *best, const candidate *other) {
    grade_attempt *attempt = job->attempt;
    bool is_as_good = other->rank >= best->rank;
    if (other->time < best->time) {
        grade_report_match(attempt, "the latest upload was marked");
    } else if (is_as_good && (!encloses(best, other) || best->sample->is_nameless)) {
        report_tie(attempt, attempt->task->files.words[0], best->sample, other->sample);
    } else if (is_as_good || other->time > best->time || !attempt->task->kind->runs_code) {
        report_rival(attempt, best->sample, other->sample);
        attempt->is_doubtful |= other->rank > best->rank;
    }
}

static bool has_answers(const grade_listed_file *file) {
    cs_auto_text text = {0};
    grade_answers answers = {0};
    cs_error ignored;
    bool has_one = false;
    if (grade_read_listed(file, GRADE_MOST_SHEET_BYTES, &text, &ignored) &&
        grade_parse_answers(cs_text_string(&text), text.length, "", &answers, &ignored)) {
        for (size_t i = 0; i < answers.count; i++) {
            has_one |= isdigit((unsigned char)*answers.entries[i].key);
        }
    }
    grade_answers_free(&answers);
    return has_one;
}

/* Beside better names further in, a week3.txt at the top counts, but a README.md does not. */
static void add_text_at_top(search *job) {
    const grade_listed_file *first = job->files;
    while (first + 1 < job->end && first->is_archive) {
        first++;
    }
    cs_span top = {first->name, cs_base_name(first->name)};
    choice text = choose(job, top, 0);
    if (text.likeness == ANY_TEXT && job->count < MOST_FOLDERS && has_answers(text.file)) {
        add_candidate(job, top);
    }
}

static const candidate *best_candidate(const search *job) {
    const candidate *best = job->folders;
    const candidate *end = job->folders + job->count;
    for (const candidate *other = best; other < end; other++) {
        if (other->rank > best->rank || (other->rank == best->rank && other->time > best->time)) {
            best = other;
        }
    }
    for (const candidate *outer = job->folders; outer < end; outer++) {
        if (outer->files == best->files && outer->time == best->time && encloses(outer, best)) {
            best = outer;
        }
    }
    return best;
}

/* Empty if no folder has any of the files. */
static cs_span find_folder(search *job) {
    job->least = LIKE;
    /* A repository may hold a whole term's work, with a makefile for each part of it. */
    const char *folder = job->attempt->task->folder;
    find_candidates(job, folder);
    if (folder && !job->count) {
        find_candidates(job, NULL);
    }
    job->least = ANY_TEXT;
    job->count ? add_text_at_top(job) : find_candidates(job, NULL);
    const candidate *best = best_candidate(job);
    uint64_t checksum = job->count > 1 ? checksum_of(job, best) : 0;
    for (size_t i = 0; i < job->count && !job->attempt->is_withheld; i++) {
        const candidate *other = &job->folders[i];
        if (other != best && checksum_of(job, other) != checksum) {
            weigh_against(job, best, other);
        }
    }
    return job->count ? best->name : cs_span_of("");
}

static void report_choice(grade_attempt *attempt, const choice *best, const char *wanted) {
    const grade_listed_file *file = best->file;
    cs_string name = cs_excerpt_string(file->name);
    if (best->rival) {
        report_rival(attempt, file, best->rival);
    }
    if (file->is_alone && grade_is_document_name(file->name) &&
        !grade_has_same_ending(file->name, wanted)) {
        grade_report(attempt, "there is only '%s' for %s", name.text, wanted);
        attempt->is_doubtful = true;
    } else if (strcmp(file->name, wanted) != 0 && !(file->is_nameless && file->is_alone)) {
        grade_report_match(attempt, "'%s' was taken for %s", name.text, wanted);
    }
}

/* False if it is missing. */
static bool find_file(const search *job, size_t index) {
    grade_attempt *attempt = job->attempt;
    const char *wanted = attempt->task->files.words[index];
    choice best = choose(job, attempt->folder, index);
    find_rival(job, attempt->folder, index, &best);
    if (!best.file) {
        cs_text_printf(&attempt->obstacle, "%s is missing, or is not a plain file.\n", wanted);
        grade_report(attempt, "%s is missing", wanted);
    } else if (best.is_tied) {
        report_tie(attempt, wanted, best.file, best.rival);
    } else if (!best.file->path ||
               !CS_APPEND(attempt->found.items, attempt->found.count, best.file)) {
        cs_text_printf(&attempt->obstacle, "%s cannot be used; see the remarks.\n", wanted);
        attempt->is_withheld = true;
    } else {
        report_choice(attempt, &best, wanted);
    }
    return best.file;
}

static void add_names(cs_text *out, const char *before, const cs_words *names) {
    for (size_t i = 0; i < names->count; i++) {
        cs_text_printf(out, "%s'%s'", i ? ", " : before, cs_excerpt_string(names->words[i]).text);
    }
}

static void say_where_we_looked(grade_attempt *attempt) {
    const grade_file_listing *listing = attempt->listing;
    size_t count = listing->files.count;
    cs_auto_text files = {0};
    cs_auto_text places = {0};
    for (size_t i = 0; i < count && i < GRADE_MOST_LISTED; i++) {
        cs_text_printf(&files, " %s", cs_excerpt_string(listing->files.items[i].name).text);
    }
    cs_text_add(&files, !count ? " nothing" : count > GRADE_MOST_LISTED ? " ..." : "");
    cs_text_printf(&attempt->obstacle, "The submission has%s%s\n", count ? ":" : "", files.bytes);
    add_names(&places, "looked all through ", &listing->places);
    add_names(&places, " but for ", &listing->passed);
    if (places.length) {
        grade_report(attempt, "%s, and found%s", places.bytes, cs_text_string(&files));
    }
}

void grade_find_files(grade_attempt *attempt) {
    attempt->listing = attempt->submission->listing;
    if (!attempt->listing) {
        attempt->own_listing.assignment = attempt->task->assignment;
        grade_list_path(&attempt->own_listing, attempt->submission->path);
        attempt->listing = &attempt->own_listing;
    }
    const grade_file_listing *listing = attempt->listing;
    search job = {attempt, listing->files.items};
    job.end = listing->files.count ? job.files + listing->files.count : job.files;
    attempt->folder = find_folder(&job);
    bool has_all = true;
    for (size_t i = 0; i < attempt->task->files.count && !attempt->is_withheld; i++) {
        has_all &= find_file(&job, i);
    }
    if (!has_all) {
        say_where_we_looked(attempt);
        attempt->is_withheld |= listing->faults.count > 0;
    }
    for (size_t i = 0; i < listing->faults.count; i++) {
        grade_report(attempt, "%s", listing->faults.words[i]);
    }
    for (const grade_listed_file *file = job.files; attempt->found.count && file < job.end;
         file++) {
        attempt->is_doubtful |=
            listing->faults.count && file->is_archive && file->time > attempt->found.items[0]->time;
    }
    if (listing->has_earlier) {
        grade_report_match(attempt, "the latest upload was marked");
    }
}

bool grade_read_handed_in(grade_attempt *attempt, const grade_listed_file *file, size_t limit,
                          cs_text *contents, cs_error *why) {
    bool ok = grade_read_listed(file, limit, contents, why);
    attempt->is_withheld |= !ok && why->code != CACHESIM_BAD_INPUT;
    return ok;
}

bool grade_read_sheet(grade_attempt *attempt, cs_error *why) {
    cs_auto_text file = {0};
    return grade_read_handed_in(attempt, attempt->found.items[0], GRADE_MOST_SHEET_BYTES, &file,
                                why) &&
           grade_parse_answers(cs_text_string(&file), file.length, attempt->task->files.words[0],
                               &attempt->answers, why);
}
