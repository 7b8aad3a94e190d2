/* Folders of submissions and assignments. Nothing here follows a symbolic link inside one. */
#pragma once

#include "base/process.h"

#include <limits.h>
#include <sys/stat.h>

enum { GRADE_MOST_DEPTH = 12 };

typedef struct {
    char text[PATH_MAX];
} grade_path;

/* Empty, and so no file's, if it would be too long. */
grade_path grade_join(const char *folder, const char *name);

grade_path grade_folder_of(const char *path);
bool grade_is_folder(const char *path);

/* Without links; empty if `path` is NULL or is not there. */
grade_path grade_resolve(const char *path);

/* Whether it is the folder, or lies anywhere below it. */
bool grade_lies_in(const char *path, const char *folder);

/* Whether a name stays within its folder. */
bool grade_is_inner(const char *name);

/* Whether `name` is a plain file in the folder, with no link on the way to it. */
bool grade_has_file(const char *folder, const char *name);

/* Adds a folder's names in order, but for those that start with a dot, and archivers' litter. */
bool grade_list(const char *folder, cs_words *names, cs_error *error);

/* Visits the files that grade_list shows, in every folder within. `name` is from the top. */
typedef bool grade_visitor(void *context, const char *path, const char *name,
                           const struct stat *status, cs_error *error);
bool grade_walk(const char *folder, grade_visitor *visit, void *context, cs_error *error);

/* For each folder on the way from `top`, which starts the path, cuts the path's text short there.
 * An empty path has none. */
#define GRADE_EACH_PARENT(path, top)                                                               \
    for (char *slash_ = (path).text + strlen(top);                                                 \
         *(path).text && (slash_ = strchr(slash_ + 1, '/')) && (*slash_ = '\0', true);             \
         *slash_ = '/')

/* One that is there already will do. */
bool grade_make_folder(const char *path, mode_t mode, cs_error *error);
