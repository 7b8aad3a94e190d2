/* A class's submissions as the lecturer has them: a folder, or an archive of one. */
#pragma once

#include "grade/assignment.h"
#include "grade/class/roster.h"
#include "grade/submission/staging.h"

/* Start it as {0}. */
typedef struct {
    const char *name;  /* as it was given */
    grade_path folder; /* that has an entry or more for each student */
    cs_words entries;
    cs_words lost, causes; /* files that could not be unpacked, from the folder on, and why */
} grade_download;

/* An archive goes into `staging`. Free the download even on failure. */
bool grade_open_download(grade_download *download, const char *path,
                         const grade_assignment *assignment, const grade_roster *roster,
                         grade_staging *staging, cs_error *error);

/* Takes out the entry that is this file or folder, such as an earlier run's gradebook. */
void grade_leave_out(grade_download *download, const char *path);

void grade_download_free(grade_download *download);

/* Adds a line for each file of the entry that was lost. */
void grade_tell_losses(const grade_download *download, const char *entry, cs_text *out);
