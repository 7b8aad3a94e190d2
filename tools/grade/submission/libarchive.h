/* The calls that we make of libarchive. With the libraries that it needs, it would double the time
 * that every command takes to start, so it is loaded when the first archive is met. */
#pragma once

#include "base/error.h"
#include "config.h"

#ifdef HAVE_LIBARCHIVE
#include <archive.h>
#include <archive_entry.h>

#define GRADE_ARCHIVE_CALLS(CALL)                                                                  \
    CALL(entry_filetype)                                                                           \
    CALL(entry_hardlink)                                                                           \
    CALL(entry_pathname)                                                                           \
    CALL(entry_size)                                                                               \
    CALL(error_string)                                                                             \
    CALL(filter_bytes)                                                                             \
    CALL(filter_count)                                                                             \
    CALL(read_data)                                                                                \
    CALL(read_free)                                                                                \
    CALL(read_new)                                                                                 \
    CALL(read_next_header)                                                                         \
    CALL(read_open_fd)                                                                             \
    CALL(read_support_filter_bzip2)                                                                \
    CALL(read_support_filter_gzip)                                                                 \
    CALL(read_support_filter_xz)                                                                   \
    CALL(read_support_format_tar)                                                                  \
    CALL(read_support_format_zip_seekable)

typedef struct {
#define GRADE_ARCHIVE_MEMBER(name) __typeof__(archive_##name) *(name);
    GRADE_ARCHIVE_CALLS(GRADE_ARCHIVE_MEMBER)
} grade_libarchive;

/* NULL if it is not installed. */
const grade_libarchive *grade_load_libarchive(cs_error *error);
#endif
