#include "grade/class/download.h"

#include "base/file.h"
#include "grade/class/download_names.h"
#include "grade/class/gradescope_export.h"
#include "grade/submission/archive.h"
#include "grade/submission/file_names.h"

static const grade_allowance for_a_class = {.most_members = 1000000,
                                            .most_read = 16ULL << 30,
                                            .most_written = 8ULL << 30,
                                            .largest = 1 << 30};

typedef struct {
    grade_download *download;
    const grade_assignment *assignment;
} unpacking;

/* No link is ever made there, and no name has "..", so nothing can land outside the folder. */
static bool save_at(const grade_member *member, const char *folder, cs_error *error) {
    grade_path path = grade_join(folder, member->name);
    bool ok = *path.text || CS_FAIL(error, "its name is too long");
    GRADE_EACH_PARENT (path, folder) {
        ok = ok && (grade_make_folder(path.text, 0700, error) ||
                    CS_REWORD(error, "%s", strrchr(error->message, ':') + strlen(": ")));
    }
    return ok && grade_save_member(member, path.text, error);
}

static void add_member(void *context, const grade_member *member) {
    const unpacking *job = context;
    cs_error why;
    if (member->is_link ||
        (!member->refusal && grade_stray_length(job->assignment, member->name)) ||
        (member->refusal ? CS_FAIL(&why, "it %s", member->refusal)
                         : save_at(member, job->download->folder.text, &why))) {
        return;
    }
    cs_words_add(&job->download->lost, member->name);
    cs_words_add(&job->download->causes, why.message);
}

static bool unpack(grade_download *download, const grade_assignment *assignment,
                   grade_staging *staging, cs_error *error) {
    grade_allowance allowance = for_a_class;
    if (!grade_staging_open(staging, NULL, error)) {
        return false;
    }
    download->folder = grade_join(staging->folder.text, "class");
    return grade_make_folder(download->folder.text, 0700, error) &&
           (grade_read_archive(download->name, &allowance, add_member,
                               &(unpacking){download, assignment}, error) ||
            CS_REWORD(error, "%s: %s", download->name, error->message)) &&
           (!(download->lost.failed || download->causes.failed) || CS_OUT_OF_MEMORY(error));
}

/* An entry of which nothing was saved must still have its row. */
static bool list_entries(grade_download *download, cs_error *error) {
    cs_words_free(&download->entries);
    bool ok = grade_list(download->folder.text, &download->entries, error);
    for (size_t i = 0; ok && i < download->lost.count; i++) {
        const char *name = download->lost.words[i];
        cs_string entry = cs_string_of("%.*s", (int)strcspn(name, "/"), name);
        if (!*entry.text || *entry.text == '.') {
            ok = CS_FAIL(error, "%s: '%s' cannot be unpacked: %s", download->name,
                         cs_excerpt_string(name).text, download->causes.words[i]);
        } else if (!cs_words_have(&download->entries, entry.text)) {
            cs_words_add(&download->entries, entry.text);
        }
    }
    return ok;
}

/* Whether the only entry holds the class, and is not a class of one. */
static bool is_wrapper(const grade_download *download, const grade_assignment *assignment,
                       const grade_roster *roster, bool was_packed) {
    const char *entry = download->entries.words[0];
    cs_auto_words names = {0};
    cs_error ignored;
    if (grade_read_download_name(entry).source || grade_student_with_id(roster, entry) ||
        !grade_list(grade_join(download->folder.text, entry).text, &names, &ignored)) {
        return false;
    }
    bool has_work = false;
    bool has_download = cs_words_have(&names, GRADE_GRADESCOPE_METADATA);
    for (size_t i = 0; i < names.count; i++) {
        has_work |= grade_is_named(assignment, names.words[i]);
        has_download |= grade_read_download_name(names.words[i]).source != GRADE_FROM_LECTURER;
    }
    return !has_work && (has_download || was_packed);
}

static void enter_wrapper(grade_download *download) {
    const char *entry = download->entries.words[0];
    download->folder = grade_join(download->folder.text, entry);
    for (size_t i = 0; i < download->lost.count; i++) {
        char *name = download->lost.words[i];
        const char *inner = name + strlen(entry) + (name[strlen(entry)] == '/');
        memmove(name, inner, strlen(inner) + 1);
    }
}

bool grade_open_download(grade_download *download, const char *path,
                         const grade_assignment *assignment, const grade_roster *roster,
                         grade_staging *staging, cs_error *error) {
    struct stat status;
    bool is_packed = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    download->name = path;
    download->folder = grade_join("", path);
    bool ok = (!is_packed || unpack(download, assignment, staging, error)) &&
              list_entries(download, error);
    if (ok && download->entries.count == 1 && is_wrapper(download, assignment, roster, is_packed)) {
        enter_wrapper(download);
        ok = list_entries(download, error);
    }
    return ok &&
           (download->entries.count || CS_FAIL(error, "%s: there is no submission in it", path));
}

void grade_leave_out(grade_download *download, const char *path) {
    cs_words kept = {.failed = download->entries.failed};
    for (size_t i = 0; i < download->entries.count; i++) {
        const char *entry = download->entries.words[i];
        if (!path || !cs_is_same_file(grade_join(download->folder.text, entry).text, path)) {
            cs_words_add(&kept, entry);
        }
    }
    cs_words_free(&download->entries);
    download->entries = kept;
}

void grade_download_free(grade_download *download) {
    cs_words_free(&download->entries);
    cs_words_free(&download->lost);
    cs_words_free(&download->causes);
}

void grade_tell_losses(const grade_download *download, const char *entry, cs_text *out) {
    for (size_t i = 0, told = 0; i < download->lost.count && told < 3; i++) {
        const char *name = download->lost.words[i];
        if (cs_starts_with(name, entry) && strchr("/", name[strlen(entry)])) {
            cs_text_printf(out, "'%s' cannot be unpacked: %s\n", cs_excerpt_string(name).text,
                           download->causes.words[i]);
            told++;
        }
    }
}
