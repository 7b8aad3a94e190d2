/* The folders that programs run in. A program may have made anything there, so nothing here
 * follows a link, or trusts a path to be short. */
#pragma once

#include "base/hash_map.h"
#include "grade/files.h"

/* Copies the files, links and folders that `user` owns from one folder into another, with their
 * modes and times. A user of 0 stands for ourselves. */
bool grade_copy_tree(const char *from, const char *to, uid_t user, cs_error *error);

/* What all within a folder takes of its disk. */
uint64_t grade_folder_bytes(const char *path);

/* Where there is no mount namespace, a sandbox's own user can write in /tmp and its like. These
 * measure and remove what it has there, and do nothing for a user of 0. */
uint64_t grade_stray_bytes(uid_t user);
void grade_remove_strays(uid_t user);

/* What the files take that a process holds open on a disk, but that have lost their names.
 * `process` is its folder in /proc, and `seen` has the inodes that are counted already. */
uint64_t grade_nameless_bytes(const char *process, dev_t disk, cs_map *seen);
