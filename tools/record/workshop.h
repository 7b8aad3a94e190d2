/* A scratch folder to build in, and the files that the program carries for that: kernels, headers
 * and runtimes. So an installed or a copied cachesim needs nothing beside it. */
#ifndef RECORD_WORKSHOP_H
#define RECORD_WORKSHOP_H

#include "config/builtin.h"
#include "record/process.h"

/* The files listed as `carried` in the Makefile. Ends with a NULL name. */
extern const cs_builtin_file carried_files[];

/* Start it as {0}. */
typedef struct {
    word_list paths;    /* the folder's, then each that was handed out */
    word_list settings; /* for a tool's environment, so that its scratch files go here too */
} workshop;

bool workshop_open(workshop *shop, cs_error *error);

/* Removes the folder, and all that is in it. */
void workshop_close(workshop *shop);

static inline const char *workshop_folder(const workshop *shop) {
    return shop->paths.words[0];
}

/* These give a path in the folder that lasts until it is closed, or NULL. */
const char *workshop_path(workshop *shop, const char *name, cs_error *error);
const char *workshop_write(workshop *shop, const char *name, const void *bytes, size_t length,
                           cs_error *error);

/* Writes a carried file, such as "traces/kernels/pthread/sum.c", under the last part of its name.
 */
const char *workshop_unpack(workshop *shop, const char *carried, cs_error *error);

#endif
