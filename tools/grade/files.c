#include "grade/files.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>

grade_path grade_join(const char *folder, const char *name) {
    grade_path path;
    const char *joint = *folder && !cs_ends_with(folder, "/") ? "/" : "";
    if (snprintf(path.text, sizeof path.text, "%s%s%s", folder, joint, name) >= PATH_MAX) {
        *path.text = '\0';
    }
    return path;
}

grade_path grade_folder_of(const char *path) {
    grade_path folder = grade_join("", strchr(path, '/') ? path : "./");
    char *slash = strrchr(folder.text, '/');
    if (slash) {
        slash[slash == folder.text] = '\0';
    }
    return folder;
}

bool grade_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

grade_path grade_resolve(const char *path) {
    grade_path real;
    if (!path || !realpath(path, real.text)) {
        *real.text = '\0';
    }
    return real;
}

bool grade_lies_in(const char *path, const char *folder) {
    grade_path inner = grade_join(grade_resolve(path).text, "");
    grade_path outer = grade_join(grade_resolve(folder).text, "");
    return *outer.text && strncmp(inner.text, outer.text, strlen(outer.text)) == 0;
}

bool grade_is_inner(const char *name) {
    return *name && !strchr("/.-", *name) && !strstr(name, "/.") && !cs_ends_with(name, "/");
}

bool grade_has_file(const char *folder, const char *name) {
    struct stat status;
    grade_path path = grade_join(folder, name);
    bool ok = lstat(path.text, &status) == 0 && S_ISREG(status.st_mode);
    for (const char *slash = name; ok && (slash = strchr(slash, '/')); slash++) {
        path = grade_folder_of(path.text);
        ok = lstat(path.text, &status) == 0 && S_ISDIR(status.st_mode);
    }
    return ok;
}

static int is_shown(const struct dirent *entry) {
    return entry->d_name[0] != '.' && strcmp(entry->d_name, "__MACOSX") != 0;
}

bool grade_list(const char *folder, cs_words *names, cs_error *error) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_shown, alphasort);
    if (count < 0) {
        return cs_fail_errno(error, folder, errno);
    }
    for (int i = 0; i < count; i++) {
        cs_words_add(names, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return !names->failed || CS_OUT_OF_MEMORY(error);
}

static bool walk(const char *top, const char *inner, unsigned depth, grade_visitor *visit,
                 void *context, cs_error *error) {
    cs_auto_words names = {0};
    bool ok = (depth <= GRADE_MOST_DEPTH ||
               CS_FAIL(error, "folders are nested deeper than the limit of 12")) &&
              grade_list(grade_join(top, inner).text, &names, error);
    for (size_t i = 0; ok && i < names.count; i++) {
        grade_path name = grade_join(inner, names.words[i]);
        grade_path path = grade_join(top, name.text);
        struct stat status;
        if (lstat(path.text, &status) != 0) {
            ok = cs_fail_errno(error, name.text, errno);
        } else if (S_ISDIR(status.st_mode)) {
            ok = walk(top, name.text, depth + 1, visit, context, error);
        } else if (S_ISREG(status.st_mode)) {
            ok = visit(context, path.text, name.text, &status, error);
        }
    }
    return ok;
}

bool grade_walk(const char *folder, grade_visitor *visit, void *context, cs_error *error) {
    return walk(folder, "", 0, visit, context, error);
}

bool grade_make_folder(const char *path, mode_t mode, cs_error *error) {
    return mkdir(path, mode) == 0 || (errno == EEXIST && grade_is_folder(path)) ||
           cs_fail_errno(error, path, errno);
}
