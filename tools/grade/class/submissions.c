#include "grade/class/submissions.h"

#include "base/file.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

static bool is_lone_file(const grade_attempt *attempt) {
    struct stat status;
    return attempt->task->files.count == 1 && lstat(attempt->folder.text, &status) == 0 &&
           S_ISREG(status.st_mode);
}

grade_path grade_handed_in(const grade_attempt *attempt, const char *name) {
    for (size_t i = 0; i < attempt->found.count; i++) {
        if (strcmp(attempt->task->files.words[i], name) == 0) {
            return grade_join(attempt->folder.text, attempt->found.words[i]);
        }
    }
    return attempt->folder;
}

/* Students often zip the folder, and not its files. `names` gets what the last folder has. */
static void find_folder(grade_attempt *attempt, cs_words *names) {
    cs_error ignored;
    attempt->folder = grade_join("", attempt->submission->path);
    for (unsigned depth = 0; grade_list(attempt->folder.text, names, &ignored); depth++) {
        struct stat status;
        grade_path inner = grade_join(attempt->folder.text, names->count ? names->words[0] : "");
        if (names->count != 1 || depth == GRADE_MOST_DEPTH || lstat(inner.text, &status) != 0 ||
            !S_ISDIR(status.st_mode) ||
            grade_has_file(attempt->folder.text, attempt->task->files.words[0])) {
            return;
        }
        attempt->folder = inner;
        cs_words_free(names);
    }
}

/* Whether the text has these bytes, in any case, with no letter or digit on either side. */
static bool has_piece(const char *text, const char *piece, size_t length) {
    for (const char *at = text; length && *at; at++) {
        if ((at == text || !isalnum((unsigned char)at[-1])) &&
            strncasecmp(at, piece, length) == 0 && !isalnum((unsigned char)at[length])) {
            return true;
        }
    }
    return false;
}

/* Answers.txt, answers (1).txt and answers.txt.txt are like answers.txt; x.h is unlike x.c. */
static bool is_like(const char *name, const char *wanted) {
    const char *dot = strrchr(wanted, '.');
    if (!dot) {
        return strcasecmp(name, wanted) == 0;
    }
    const char *ending = strchr(name, '.');
    return ending && has_piece(name, wanted, (size_t)(dot - wanted)) &&
           has_piece(ending, dot + 1, strlen(dot + 1));
}

static bool is_text_name(const char *name) {
    const char *dot = strrchr(name, '.');
    return !dot || cs_word_index(dot, (const char *const[]){".txt", ".text", ".md", NULL}) >= 0;
}

/* Whether it is a plain file that has no other part to play. */
static bool is_spare(const grade_attempt *attempt, const char *name) {
    const grade_assignment *assignment = attempt->task->assignment;
    bool is_taken = cs_words_have(&attempt->found, name);
    for (const grade_task *task = assignment->tasks;
         task < assignment->tasks + assignment->task_count; task++) {
        is_taken |= cs_words_have(&task->files, name) || cs_words_have(&task->provided, name);
    }
    return !is_taken && grade_has_file(attempt->folder.text, name) &&
           !cs_is_same_file(grade_join(attempt->folder.text, name).text, assignment->path);
}

/* How many spare files could be the wanted one. `last` gets the last of them. */
static size_t count_likely(const grade_attempt *attempt, const cs_words *names, const char *wanted,
                           bool takes_any_text, const char **last) {
    size_t count = 0;
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->words[i];
        if ((takes_any_text ? is_text_name(name) : is_like(name, wanted)) &&
            is_spare(attempt, name)) {
            *last = name;
            count++;
        }
    }
    return count;
}

static void find_file(grade_attempt *attempt, const cs_words *names, const char *wanted) {
    const grade_task *task = attempt->task;
    bool is_sheet = !task->kind->runs_code;
    bool is_there = grade_has_file(attempt->folder.text, wanted);
    const char *other = "";
    size_t count = count_likely(attempt, names, wanted, false, &other);
    if (!is_there && !count && is_sheet && task->assignment->task_count == 1) {
        count = count_likely(attempt, names, wanted, true, &other);
    }
    if (is_there && count && is_sheet) {
        grade_report(attempt, "%s was marked, and '%s' was not", wanted,
                     cs_excerpt_string(other).text);
    } else if (!is_there && count == 1) {
        grade_report(attempt, "'%s' was taken for %s", cs_excerpt_string(other).text, wanted);
    } else if (!is_there) {
        cs_text_printf(&attempt->obstacle, "%s is missing, or is not a plain file.\n", wanted);
        grade_report(attempt, "%s is missing%s", wanted,
                     count ? ", and several files could be it" : "");
    }
    cs_words_add(&attempt->found, !is_there && count == 1 ? other : wanted);
}

void grade_find_files(grade_attempt *attempt) {
    const cs_words *files = &attempt->task->files;
    cs_auto_words names = {0};
    find_folder(attempt, &names);
    for (size_t i = 0; i < files->count && !is_lone_file(attempt); i++) {
        find_file(attempt, &names, files->words[i]);
    }
    if (attempt->obstacle.length) {
        cs_text_printf(&attempt->obstacle, "The submission has%s", names.count ? ":" : " nothing");
        for (size_t i = 0; i < names.count && i < GRADE_MOST_LISTED; i++) {
            cs_text_printf(&attempt->obstacle, " %s", cs_excerpt_string(names.words[i]).text);
        }
        cs_text_add(&attempt->obstacle, names.count > GRADE_MOST_LISTED ? " ...\n" : "\n");
    }
}

bool grade_read_sheet(grade_attempt *attempt, cs_error *why) {
    const char *name = attempt->task->files.words[0];
    cs_auto_text file = {0};
    return cs_text_read_file(&file, grade_handed_in(attempt, name).text, GRADE_MOST_SHEET_BYTES,
                             why) &&
           grade_parse_answers(cs_text_string(&file), file.length, name, &attempt->answers, why);
}

bool grade_is_same_id(const char *one, const char *other) {
    return strcasecmp(one + strspn(one, "0"), other + strspn(other, "0")) == 0;
}

/* The id on the first sheet that gives one. */
static grade_student claimant_of(const grade_assignment *assignment, const char *path) {
    grade_student claimant = {"", ""};
    for (size_t i = 0; !*claimant.id && i < assignment->task_count; i++) {
        grade_attempt attempt = {&assignment->tasks[i], &(grade_submission){path}};
        cs_error ignored;
        if (attempt.task->kind->runs_code) {
            continue;
        }
        grade_find_files(&attempt);
        const grade_entry *claim = !attempt.obstacle.length && grade_read_sheet(&attempt, &ignored)
                                       ? grade_find_entry(&attempt.answers, "student")
                                       : NULL;
        if (claim && grade_check_id(claim->value, &ignored)) {
            (void)snprintf(claimant.id, sizeof claimant.id, "%s", claim->value);
        }
        grade_end_attempt(&attempt);
    }
    return claimant;
}

static bool has_name(const grade_student *student, const char *text) {
    return has_piece(text, student->name, strlen(student->name));
}

static bool has_id(const grade_student *student, const char *text) {
    return grade_is_same_id(student->id, text) || has_piece(text, student->id, strlen(student->id));
}

static bool is_id(const grade_student *student, const char *text) {
    return *text && grade_is_same_id(student->id, text);
}

/* NULL unless exactly one student fits. */
static const grade_student *only_one(const grade_roster *roster,
                                     bool (*fits)(const grade_student *, const char *),
                                     const char *text) {
    const grade_student *found = NULL;
    size_t count = 0;
    for (size_t i = 0; i < roster->count; i++) {
        if (fits(&roster->students[i], text)) {
            found = &roster->students[i];
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

/* The name of the file goes before the sheet's word, which may be a copy of another's. A person's
 * name goes before a number, which in a download may be the platform's own. */
grade_student grade_find_owner(const grade_assignment *assignment, const grade_roster *roster,
                               const char *path, const char *name) {
    static const grade_student nobody;
    const grade_student *owner = only_one(roster, has_name, name);
    owner = owner ? owner : only_one(roster, has_id, name);
    if (owner) {
        return *owner;
    }
    grade_student claimant = claimant_of(assignment, path);
    cs_error ignored;
    if (roster->count) {
        owner = only_one(roster, is_id, claimant.id);
        return owner ? *owner : nobody;
    }
    return has_id(&claimant, name) || !grade_check_id(name, &ignored) ? claimant : nobody;
}
