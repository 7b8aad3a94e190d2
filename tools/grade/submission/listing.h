/* All the files of one submission, in whatever folders and archives they came. */
#pragma once

#include "base/array.h"
#include "grade/assignment.h"
#include "grade/submission/archive.h"
#include "grade/submission/staging.h"

enum { GRADE_MOST_FILE_BYTES = 32 << 20 };

/* A file or a folder that was handed in. */
typedef struct {
    char *path;
    char *name;       /* in the listing; if it is empty, a folder's contents are at the top */
    int64_t time;     /* of its upload, in any unit; 0 if unknown */
    bool is_upload;   /* a folder that a platform made, of files that were handed in singly */
    bool is_nameless; /* a file whose name says whose it is, and not what */
} grade_part;

typedef struct {
    char *name;    /* an archive is listed, and is also the folder of its members */
    char *path;    /* NULL if no task could want it, or if it could not be had */
    size_t packed; /* the length of the start of its name that is an archive's, with the slash */
    int64_t time;
    bool is_loose, is_alone; /* handed in singly; and with nothing else */
    bool is_nameless, is_archive;
} grade_listed_file;

/* Start it as {0}, but for the first two. */
typedef struct {
    const grade_assignment *assignment;
    const grade_staging *outer;        /* where to unpack; may be NULL */
    CS_ARRAY(grade_listed_file) files; /* the shallowest first; no two have one name */
    cs_words places;                   /* the parts, as they are called on disk */
    cs_words passed;                   /* folders and links that were not looked into */
    cs_words faults;                   /* what could not be read, and why */
    bool has_earlier;                  /* some file was uploaded again */
    bool is_incomplete;                /* through no fault of the student's */
    cs_error failure;                  /* of this system, if it has a code */
    grade_staging staging;
    grade_allowance allowance;
} grade_file_listing;

/* These cannot fail: what goes wrong is among the faults. */
void grade_list_parts(grade_file_listing *listing, const grade_part *parts, size_t count);
void grade_list_path(grade_file_listing *listing, const char *path);
void grade_file_listing_free(grade_file_listing *listing);

/* The error has the file's own name. Its code is CACHESIM_BAD_INPUT if the file is too large. */
bool grade_read_listed(const grade_listed_file *file, size_t limit, cs_text *contents,
                       cs_error *error);

/* Equal for equal contents, and for files that cannot be read. */
uint64_t grade_checksum(const grade_listed_file *file);
