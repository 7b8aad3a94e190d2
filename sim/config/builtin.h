/* The files under configs/, compiled into the library by build-aux/embed. */
#pragma once

#include "config/machine.h"

typedef struct {
    const char *name;           /* as from the top of the source: "configs/2way.yaml" */
    const unsigned char *bytes; /* followed by a zero */
    size_t length;
} cs_builtin_file;

/* Ends with a NULL name. */
extern const cs_builtin_file cs_builtin_files[];

/* The file `name` in `folder`, such as "configs/". The suffix may be left off. */
const cs_builtin_file *cs_builtin_find(const char *folder, const char *name);

/* The same for a machine, which may be a GPU. */
const cs_builtin_file *cs_builtin_config(const char *name);

/* The name within `folder` of a file that lies directly in it, else NULL. */
const char *cs_builtin_name_in(const cs_builtin_file *file, const char *folder);

cs_node *cs_builtin_parse(const cs_builtin_file *file, cs_error *error);

/* Reads the config at this path, else the bundled or installed one of this name. `kept` may be
 * NULL. */
cs_node *cs_config_find(const char *name, cs_kept_pipes *kept, cs_error *error);

/* The same, read and checked, for a config that must be a GPU's. */
bool cs_config_find_gpu(const char *name, cs_config *config, cs_error *error);
