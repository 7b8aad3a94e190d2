#include "grade/submission/file_names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <strings.h>

bool grade_has_piece(const char *text, const char *piece, size_t length) {
    for (const char *at = text; length && *at; at++) {
        if ((at == text || !isalnum((unsigned char)at[-1])) &&
            strncasecmp(at, piece, length) == 0 && !isalnum((unsigned char)at[length])) {
            return true;
        }
    }
    return false;
}

/* With its dot; or empty. */
static const char *ending_of(const char *name) {
    const char *dot = strrchr(cs_base_name(name), '.');
    return dot ? dot : name + strlen(name);
}

bool grade_is_like(const char *name, const char *wanted) {
    const char *dot = ending_of(wanted);
    const char *endings = strchr(name, '.');
    return *dot && endings && grade_has_piece(name, wanted, (size_t)(dot - wanted)) &&
           grade_has_piece(endings, dot + 1, strlen(dot + 1));
}

bool grade_is_copy_name(const char *name, const char *wanted) {
    const char *ending = ending_of(wanted);
    size_t stem = (size_t)(ending - wanted);
    if (strncasecmp(name, wanted, stem) != 0 || isalnum((unsigned char)name[stem])) {
        return false;
    }
    const char *rest = name + stem + strspn(name + stem, " -");
    rest += strncasecmp(rest, "copy", 4) == 0 ? 4 : 0;
    rest += strspn(rest, " ()0123456789");
    if (strncasecmp(rest, ending, strlen(ending)) != 0) {
        return false;
    }
    rest += strlen(ending);
    return !*rest || strcasecmp(rest, ending) == 0 || strcasecmp(rest, ".txt") == 0;
}

bool grade_has_same_ending(const char *name, const char *wanted) {
    return *ending_of(wanted) && strcasecmp(ending_of(name), ending_of(wanted)) == 0;
}

#define ENDS_WITH_ONE_OF(name, ...)                                                                \
    (cs_word_index(ending_of(name), (const char *const[]){__VA_ARGS__, NULL}) >= 0)

bool grade_is_text_name(const char *name) {
    return ENDS_WITH_ONE_OF(name, "", ".txt", ".text", ".md");
}

bool grade_is_document_name(const char *name) {
    return !grade_is_archive_name(name) &&
           ENDS_WITH_ONE_OF(name, ".pdf", ".doc", ".docx", ".odt", ".pages", ".pptx", ".xlsx",
                            ".png", ".jpg", ".jpeg", ".rtf", ".html", ".gz");
}

static bool is_compressed(const char *name) {
    return ENDS_WITH_ONE_OF(name, ".gz", ".bz2", ".xz", ".zst");
}

cs_string grade_unpacked_name(const char *name) {
    size_t length = strlen(name) - (is_compressed(name) ? strlen(ending_of(name)) : 0);
    return cs_string_of("%.*s", (int)length, name);
}

/* Where ".tar" is in lab.tar.gz, or in a copy such as lab.tar (1).gz; or NULL. */
static const char *compressed_tar_ending(const char *name) {
    const char *at = ending_of(name);
    while (at > name && strchr(" -()0123456789", at[-1])) {
        at--;
    }
    return is_compressed(name) && at - name >= 4 && strncasecmp(at - 4, ".tar", 4) == 0 ? at - 4
                                                                                        : NULL;
}

/* Those that cannot be opened count too, so that a note says so. */
bool grade_is_archive_name(const char *name) {
    return compressed_tar_ending(name) ||
           ENDS_WITH_ONE_OF(name, ".zip", ".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".7z", ".rar");
}

size_t grade_stem_length(const char *name) {
    const char *tar = compressed_tar_ending(name);
    return (size_t)((tar ? tar : ending_of(name)) - name);
}

bool grade_is_named(const grade_assignment *assignment, const char *name) {
    bool is_named = false;
    for (const grade_task *task = assignment->tasks;
         task < assignment->tasks + assignment->task_count; task++) {
        is_named |= cs_words_have(&task->files, name) || cs_words_have(&task->provided, name);
    }
    return is_named;
}

bool grade_is_allowed(const grade_task *task, const char *name) {
    bool is_allowed = false;
    for (size_t i = 0; i < task->also.count; i++) {
        is_allowed |= fnmatch(task->also.words[i], name, 0) == 0;
    }
    return is_allowed;
}

static bool mentions(const cs_words *names, const char *folder) {
    bool is_mentioned = false;
    for (size_t i = 0; i < names->count; i++) {
        is_mentioned |= grade_has_piece(names->words[i], folder, strlen(folder));
    }
    return is_mentioned;
}

static bool is_stray(const grade_assignment *assignment, const char *name) {
    static const char *const made_by_tools[] = {"__MACOSX", "__pycache__",   "node_modules",
                                                "venv",     "site-packages", NULL};
    bool is_stray = cs_word_index(name, made_by_tools) >= 0;
    for (const grade_task *task = assignment->tasks;
         is_stray && task < assignment->tasks + assignment->task_count; task++) {
        is_stray = !mentions(&task->files, name) && !mentions(&task->also, name);
    }
    return is_stray || *name == '.';
}

size_t grade_stray_length(const grade_assignment *assignment, const char *path) {
    for (const char *at = path; *at; at += *at == '/') {
        size_t length = strcspn(at, "/");
        if (is_stray(assignment, cs_string_of("%.*s", (int)length, at).text)) {
            return (size_t)(at - path) + length;
        }
        at += length;
    }
    return 0;
}
