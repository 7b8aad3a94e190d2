/* A zip archive, built in memory. Files are stored as they are, with one fixed date. */
#pragma once

#include "base/text_buffer.h"

enum { GRADE_MOST_ZIP_BYTES = 1 << 29 };

/* Start it as {0}. */
typedef struct {
    cs_text bytes, directory;
    unsigned count;
} grade_zip;

bool grade_zip_add(grade_zip *zip, const char *name, unsigned mode, const cs_text *contents,
                   cs_error *error);

/* Leaves the archive in `bytes`, for the caller to free. */
void grade_zip_finish(grade_zip *zip);
