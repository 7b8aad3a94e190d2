/* Reading zip and tar archives that nobody has vouched for. No link is made or followed, and the
 * caller says where each member goes. */
#pragma once

#include "base/error.h"

/* What may be unpacked, and what has been. Archives within archives share one. */
typedef struct {
    uint64_t most_members, most_read, most_written, largest;
    uint64_t members, read, written;
} grade_allowance;

typedef struct grade_archive grade_archive;

typedef struct {
    grade_archive *archive;
    const char *name;    /* with one slash between its parts, and no "." among them */
    const char *refusal; /* why it cannot be saved, as in "is a link"; or NULL */
    bool is_link;
} grade_member;

/* Visits all but the folders. The error does not name the archive, and its code is
 * CACHESIM_BAD_INPUT if the archive is to blame. */
typedef void grade_member_visitor(void *context, const grade_member *member);
bool grade_read_archive(const char *path, grade_allowance *allowance, grade_member_visitor *visit,
                        void *context, cs_error *error);

/* Makes a new file, or else leaves none. The error is as above. */
bool grade_save_member(const grade_member *member, const char *path, cs_error *error);

/* Whether a file starts as an archive does, or as a compressed file. */
bool grade_looks_packed(const char *path);
