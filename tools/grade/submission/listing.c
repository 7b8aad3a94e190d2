#include "grade/submission/listing.h"

#include "base/file.h"
#include "base/number.h"
#include "base/span.h"
#include "grade/submission/file_names.h"

#include <errno.h>

enum { MOST_FILES = 20000, MOST_NESTED_ARCHIVES = 3, MOST_REMARKS = 5 };

static const grade_allowance for_one_submission = {.most_members = 200000,
                                                   .most_read = 1 << 30,
                                                   .most_written = 64 << 20,
                                                   .largest = GRADE_MOST_FILE_BYTES};

static void remark(cs_words *remarks, const char *text) {
    if (remarks->count < MOST_REMARKS && !cs_words_have(remarks, text)) {
        cs_words_add(remarks, text);
    }
}

static void add_fault(grade_file_listing *listing, const char *name, const char *deed,
                      const cs_error *why) {
    cs_string fault =
        cs_string_of("'%s' cannot be %s: %s", cs_excerpt_string(name).text, deed, why->message);
    remark(&listing->faults, fault.text);
    if (why->code != CACHESIM_BAD_INPUT) {
        listing->is_incomplete = true;
        listing->failure = *why;
        cs_error_reword(&listing->failure, "%s", fault.text);
    }
}

static void free_file(grade_listed_file *file) {
    free(file->name);
    free(file->path);
}

/* `like` has all but the name and the path. */
static void add_file(grade_file_listing *listing, grade_listed_file like, const char *name,
                     const char *path) {
    if (listing->files.count == MOST_FILES) {
        remark(&listing->faults, "there are more than the limit of 20,000 files");
        listing->is_incomplete = true;
        return;
    }
    like.name = strdup(name);
    like.path = path ? strdup(path) : NULL;
    like.is_archive = grade_is_archive_name(name);
    if (!like.name || (path && !like.path) ||
        !CS_APPEND(listing->files.items, listing->files.count, like)) {
        cs_error why;
        cs_error_set_no_memory(&why);
        add_fault(listing, name, "listed", &why);
        free_file(&like);
    }
}

static void add_unreadable(grade_file_listing *listing, const char *name, int cause) {
    remark(&listing->faults,
           cs_string_of("'%s' cannot be read: %s", cs_excerpt_string(name).text, strerror(cause))
               .text);
    listing->is_incomplete = true;
}

/* Some platforms put the assignment within the submission. */
static bool holds_keys(const grade_assignment *assignment, const char *path) {
    return cs_is_same_file(path, assignment->folder.text) ||
           cs_is_same_file(path, assignment->solution.text);
}

/* Files go before folders, so that those at the top are listed whatever lies below. */
static void add_folder(grade_file_listing *listing, const grade_part *part, const char *inner,
                       unsigned depth) {
    cs_auto_words names = {0};
    cs_auto_words folders = {0};
    cs_error ignored;
    if (!grade_list(grade_join(part->path, inner).text, &names, &ignored)) {
        add_unreadable(listing, *inner ? inner : cs_base_name(part->path), errno);
    }
    for (size_t i = 0; i < names.count; i++) {
        grade_path below = grade_join(inner, names.words[i]);
        grade_path name = grade_join(part->name, below.text);
        grade_path path = grade_join(part->path, below.text);
        struct stat status;
        if (lstat(path.text, &status) != 0) {
            add_unreadable(listing, name.text, errno);
        } else if (S_ISREG(status.st_mode)) {
            add_file(listing,
                     (grade_listed_file){.time = part->time, .is_loose = part->is_upload && !depth},
                     name.text, path.text);
        } else if (!S_ISDIR(status.st_mode) || depth == GRADE_MOST_DEPTH ||
                   grade_stray_length(listing->assignment, names.words[i])) {
            remark(&listing->passed, name.text);
        } else if (!holds_keys(listing->assignment, path.text)) {
            cs_words_add(&folders, below.text);
        }
    }
    for (size_t i = 0; i < folders.count; i++) {
        add_folder(listing, part, folders.words[i], depth + 1);
    }
}

static void add_part(grade_file_listing *listing, const grade_part *part) {
    const char *place = *cs_base_name(part->path) ? cs_base_name(part->path) : part->path;
    struct stat status;
    remark(&listing->places, place);
    if (grade_is_folder(part->path)) {
        add_folder(listing, part, "", 0);
    } else if (lstat(part->path, &status) != 0) {
        if (errno != ENOENT) {
            add_unreadable(listing, place, errno);
        }
    } else if (S_ISREG(status.st_mode)) {
        add_file(listing,
                 (grade_listed_file){
                     .time = part->time, .is_loose = true, .is_nameless = part->is_nameless},
                 *part->name ? part->name : place, part->path);
    } else {
        remark(&listing->passed, place);
    }
}

/* The work may start at any folder of the archive. */
static bool could_be_wanted(const grade_task *task, const char *name) {
    const char *base = cs_base_name(name);
    bool is_wanted = !task->kind->runs_code && grade_is_text_name(base);
    for (size_t i = 0; i < task->files.count; i++) {
        const char *wanted = cs_base_name(task->files.words[i]);
        is_wanted |= grade_is_like(base, wanted) || grade_is_copy_name(base, wanted);
    }
    for (const char *rest = name; rest; rest = strchr(rest, '/') ? strchr(rest, '/') + 1 : NULL) {
        is_wanted |= grade_is_allowed(task, rest);
    }
    return is_wanted;
}

typedef struct {
    grade_file_listing *listing;
    grade_listed_file archive;
} unpacking;

/* What is saved is named by a number, so no name from an archive ever reaches the disk. */
static void add_member(void *context, const grade_member *member) {
    const unpacking *job = context;
    grade_file_listing *listing = job->listing;
    const grade_assignment *assignment = listing->assignment;
    grade_path name = grade_join(job->archive.name, member->name);
    size_t packed = strlen(job->archive.name) + 1;
    size_t stray = grade_stray_length(assignment, member->name);
    if (member->refusal && !member->is_link) {
        remark(&listing->faults,
               cs_string_of("'%s' %s", cs_excerpt_string(name.text).text, member->refusal).text);
        return;
    }
    if (stray || member->is_link ||
        cs_span_count(cs_span_of(member->name), '/') > GRADE_MOST_DEPTH) {
        name.text[stray ? packed + stray : strlen(name.text)] = '\0';
        if (*cs_base_name(name.text) != '.' && !cs_ends_with(name.text, "/__MACOSX")) {
            remark(&listing->passed, name.text);
        }
        return;
    }
    bool is_wanted = grade_is_archive_name(member->name);
    for (size_t i = 0; i < assignment->task_count; i++) {
        is_wanted |= could_be_wanted(&assignment->tasks[i], member->name);
    }
    grade_path path = grade_join(listing->staging.folder.text,
                                 cs_string_of("%zu", (size_t)listing->allowance.members).text);
    cs_error why;
    if (is_wanted && !grade_save_member(member, path.text, &why)) {
        add_fault(listing, name.text, "unpacked", &why);
        is_wanted = false;
    }
    add_file(listing, (grade_listed_file){.packed = packed, .time = job->archive.time}, name.text,
             is_wanted ? path.text : NULL);
}

/* Nothing is kept of an archive that cannot be read to its end. */
static void unpack(grade_file_listing *listing, grade_listed_file archive, unsigned depth) {
    size_t count = listing->files.count;
    cs_error why;
    if ((depth < MOST_NESTED_ARCHIVES ||
         CS_FAIL(&why, "archives are nested deeper than the limit of 3")) &&
        grade_staging_open(&listing->staging, listing->outer, &why) &&
        grade_read_archive(archive.path, &listing->allowance, add_member,
                           &(unpacking){listing, archive}, &why)) {
        return;
    }
    add_fault(listing, archive.name, "opened", &why);
    while (listing->files.count > count) {
        free_file(&listing->files.items[--listing->files.count]);
    }
}

static int compare_files(const void *one, const void *other) {
    const grade_listed_file *a = one;
    const grade_listed_file *b = other;
    size_t depth = cs_span_count(cs_span_of(a->name), '/');
    size_t other_depth = cs_span_count(cs_span_of(b->name), '/');
    int order = depth != other_depth ? cs_compare(depth, other_depth) : strcmp(a->name, b->name);
    return order ? order : (a->time < b->time) - (a->time > b->time);
}

/* Of two with one name, the later upload stands. If neither is later and they differ, none does. */
static void merge_twins(grade_file_listing *listing, grade_listed_file *kept,
                        grade_listed_file *twin) {
    if (kept->time != twin->time) {
        listing->has_earlier = true;
    } else if (kept->path && grade_checksum(kept) != grade_checksum(twin)) {
        remark(&listing->faults, cs_string_of("two different files are named '%s'",
                                              cs_excerpt_string(kept->name).text)
                                     .text);
        free(kept->path);
        kept->path = NULL;
    }
    free_file(twin);
}

/* Puts the files from this one on in order. */
static void sort_files(grade_file_listing *listing, size_t first) {
    grade_listed_file *files = listing->files.items;
    size_t kept = first;
    if (listing->files.count > first) {
        qsort(files + first, listing->files.count - first, sizeof *files, compare_files);
    }
    for (size_t i = first; i < listing->files.count; i++) {
        if (kept > first && strcmp(files[kept - 1].name, files[i].name) == 0) {
            merge_twins(listing, &files[kept - 1], &files[i]);
        } else {
            files[kept++] = files[i];
        }
    }
    listing->files.count = kept;
}

/* A copy of an assignment, such as Autolab's autograde.tar, must not lend its solution. */
static void drop_examples(grade_file_listing *listing) {
    cs_auto_words examples = {0};
    for (size_t i = 0; i < listing->files.count; i++) {
        const char *name = listing->files.items[i].name;
        int folder = (int)(cs_base_name(name) - name);
        if (strcmp(name + folder, "assignment.yaml") == 0) {
            cs_words_printf(&examples, "%.*ssolution/", folder, name);
            cs_words_printf(&examples, "%.*swrong-", folder, name);
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < listing->files.count; i++) {
        grade_listed_file file = listing->files.items[i];
        bool is_example = false;
        for (size_t j = 0; j < examples.count; j++) {
            is_example |= cs_starts_with(file.name, examples.words[j]);
        }
        if (is_example) {
            free_file(&file);
        } else {
            listing->files.items[kept++] = file;
        }
    }
    listing->files.count = kept;
}

void grade_list_parts(grade_file_listing *listing, const grade_part *parts, size_t count) {
    listing->allowance = for_one_submission;
    for (size_t i = 0; i < count; i++) {
        add_part(listing, &parts[i]);
    }
    sort_files(listing, 0);
    grade_listed_file *lone = listing->files.count == 1 ? listing->files.items : NULL;
    if (lone && lone->is_loose && lone->path) {
        lone->is_alone = true;
        lone->is_archive |= !strchr(lone->name, '.') && grade_looks_packed(lone->path);
    }
    for (size_t depth = 0, first = 0; first < listing->files.count; depth++) {
        for (size_t end = listing->files.count; first < end; first++) {
            if (listing->files.items[first].is_archive && listing->files.items[first].path) {
                unpack(listing, listing->files.items[first], (unsigned)depth);
            }
        }
        sort_files(listing, first);
    }
    sort_files(listing, 0);
    drop_examples(listing);
}

void grade_list_path(grade_file_listing *listing, const char *path) {
    grade_path copy = grade_join("", path);
    grade_list_parts(listing, &(grade_part){copy.text, "", .is_nameless = true}, 1);
}

void grade_file_listing_free(grade_file_listing *listing) {
    for (size_t i = 0; i < listing->files.count; i++) {
        free_file(&listing->files.items[i]);
    }
    free(listing->files.items);
    cs_words_free(&listing->places);
    cs_words_free(&listing->passed);
    cs_words_free(&listing->faults);
    grade_staging_close(&listing->staging);
}

bool grade_read_listed(const grade_listed_file *file, size_t limit, cs_text *contents,
                       cs_error *error) {
    if (!file->path) {
        cs_error_set(error, "%s could not be unpacked", cs_excerpt_string(file->name).text);
        error->code = CACHESIM_SYSTEM_ERROR;
        return false;
    }
    if (cs_text_read_file(contents, file->path, limit, error)) {
        return true;
    }
    return cs_starts_with(error->message, file->path) &&
           CS_REWORD(error, "%s%s", cs_excerpt_string(file->name).text,
                     error->message + strlen(file->path));
}

uint64_t grade_checksum(const grade_listed_file *file) {
    cs_auto_text contents = {0};
    cs_error ignored;
    return grade_read_listed(file, GRADE_MOST_FILE_BYTES, &contents, &ignored)
               ? cs_hash_bytes(contents.bytes, contents.length)
               : 0;
}
