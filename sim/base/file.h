/* Files: whole writes, identity, and scratch files. */
#pragma once

#include "base/error.h"

/* `name` is for the error message. */
bool cs_write_all(int fd, const void *bytes, size_t length, const char *name, cs_error *error);

/* Copies the rest of one file to another. */
bool cs_copy_all(int from, const char *from_name, int to, const char *to_name, cs_error *error);

/* Whether both paths exist, and lead to one file or folder. */
bool cs_is_same_file(const char *one, const char *other);

/* Removes a file, or a folder and all that is in it, as far as it can. It follows no link. */
void cs_remove_tree(const char *path);

/* A nameless file under $TMPDIR, which vanishes when it is closed. -1 on failure. */
int cs_scratch_file(cs_error *error);

/* $TMPDIR, or /tmp. */
const char *cs_scratch_folder(void);
