/* A temporary folder under $TMPDIR. */
#pragma once

#include "base/error.h"
#include "base/word_list.h"

/* Start it as {0}. */
typedef struct {
    cs_words paths;    /* the folder's, then each that was handed out */
    cs_words settings; /* for a tool's environment, so that its scratch files go here too */
} cs_temp_folder;

bool cs_temp_folder_open(cs_temp_folder *temp, cs_error *error);

/* Removes the folder, and all that is in it. */
void cs_temp_folder_close(cs_temp_folder *temp);

static inline const char *cs_temp_folder_name(const cs_temp_folder *temp) {
    return temp->paths.words[0];
}

/* These give a path in the folder that lasts until it is closed, or NULL. */
const char *cs_temp_folder_path(cs_temp_folder *temp, const char *name, cs_error *error);
const char *cs_temp_folder_write(cs_temp_folder *temp, const char *name, const void *bytes,
                                 size_t length, cs_error *error);
