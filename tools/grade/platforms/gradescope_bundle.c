#include "grade/platforms/gradescope_bundle.h"

#include "base/file.h"
#include "cli/inputs.h"
#include "cli/outputs.h"
#include "config/builtin.h"
#include "grade/platforms/machine_files.h"
#include "grade/platforms/packages.h"
#include "grade/platforms/zip.h"
#include "grade/sandbox/hidden_paths.h"

#define SOURCE "cachesim-source.tar.gz"

/* The scripts under gradescope/, compiled in. */
extern const cs_builtin_file grade_scripts[];

typedef struct {
    const grade_assignment *assignment;
    const char *target;
    grade_zip zip;
    cs_words held; /* of the assignment's folder */
} packing;

static bool add_file(packing *job, const char *path, const char *name, cs_error *error) {
    cs_auto_text contents = {0};
    return cs_read_keeping(cli_kept_pipes(), &contents, path, GRADE_MOST_ZIP_BYTES, error) &&
           grade_zip_add(&job->zip, name, 0644, &contents, error);
}

static bool hold(packing *job, const char *name, cs_error *error) {
    if (cs_words_have(&job->held, name)) {
        return true;
    }
    cs_words_add(&job->held, name);
    return add_file(job, grade_join(job->assignment->folder.text, name).text,
                    grade_join("assignment", name).text, error);
}

static bool mentions(const cs_node *node, const char *name) {
    bool found = strstr(node->text, name);
    for (const cs_node *child = node->first; !found && child; child = child->next) {
        found = mentions(child, name);
    }
    return found;
}

/* The scripts know the assignment by the usual name. */
static bool add_own_file(void *context, const char *path, const char *name,
                         const struct stat *status, cs_error *error) {
    (void)status;
    packing *job = context;
    bool is_main = cs_is_same_file(path, job->assignment->path);
    bool is_spare = strcmp(name, "assignment.yaml") == 0 || cs_is_same_file(path, job->target) ||
                    (cs_starts_with(name, "wrong-") && !mentions(job->assignment->root, name));
    return is_main || is_spare || hold(job, name, error);
}

/* A walk passes over those that are links, or hidden. */
static bool add_machine_files(packing *job, cs_error *error) {
    cs_auto_words names = {0};
    bool ok = grade_list_machine_files(job->assignment, &names, error);
    for (size_t i = 0; ok && i < names.count; i++) {
        ok = hold(job, names.words[i], error);
    }
    return ok;
}

/* Beside us in the build folder, or in an installed tree, wherever that has been moved. */
static bool add_source(packing *job, cs_error *error) {
    grade_path programs = grade_folder_of(grade_own_path().text);
    const grade_path places[] = {grade_join(programs.text, SOURCE),
                                 grade_join(programs.text, "../share/cachesim/" SOURCE),
                                 grade_join(CS_DATA_FOLDER, SOURCE)};
    for (size_t i = 0; i < CS_COUNT_OF(places); i++) {
        if (access(places[i].text, F_OK) == 0) {
            return add_file(job, places[i].text, SOURCE, error);
        }
    }
    return CS_FAIL(error, "a bundle holds %s, which is not in %s; run 'make install'", SOURCE,
                   CS_DATA_FOLDER);
}

static bool add_packages(packing *job, cs_error *error) {
    const grade_assignment *assignment = job->assignment;
    cs_auto_text list = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < assignment->packages.count; i++) {
        const char *name = assignment->packages.words[i];
        cs_text_printf(&list, "%s\n", name);
        ok = (*name != '-' && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789+-.")]) ||
             CS_BLAME(cs_node_get(assignment->root, "packages"), error, "'%s' is no package's name",
                      cs_excerpt_string(name).text);
    }
    cs_auto_words implied = {0};
    cs_auto_words unknown = {0};
    grade_imply_packages(assignment, &implied, &unknown);
    for (size_t i = 0; i < implied.count; i++) {
        if (!cs_words_have(&assignment->packages, implied.words[i])) {
            cs_text_printf(&list, "%s\n", implied.words[i]);
        }
    }
    list.failed |= implied.failed;
    return ok && grade_zip_add(&job->zip, "packages.txt", 0644, &list, error);
}

bool grade_write_bundle(const grade_assignment *assignment, const char *path, cs_error *error) {
    packing job = {assignment, path};
    bool ok = true;
    for (const cs_builtin_file *script = grade_scripts; ok && script->name; script++) {
        cs_auto_text text = {0};
        cs_text_add(&text, (const char *)script->bytes);
        ok = grade_zip_add(&job.zip, strrchr(script->name, '/') + 1, 0755, &text, error);
    }
    ok = ok && add_packages(&job, error) && add_source(&job, error) &&
         add_file(&job, assignment->path, "assignment/assignment.yaml", error) &&
         add_machine_files(&job, error) &&
         (assignment->is_piped || grade_walk(assignment->folder.text, add_own_file, &job, error));
    grade_zip_finish(&job.zip);
    ok = ok && cli_write_file(path, &job.zip.bytes, error);
    cs_text_free(&job.zip.bytes);
    cs_words_free(&job.held);
    return ok;
}
