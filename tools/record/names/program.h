/* What a built program's symbols and debug information say about its code and its data. Without
 * libdw it knows nothing. A `pc` is a return address. Strings last until the program is closed. */
#pragma once

#include "record/names/item_layout.h"
#include "record/pthread/events.h"

typedef struct program program;

typedef struct {
    const char *path, *function; /* "" where they are not known */
    unsigned line, column;
    uint32_t pc;
    unsigned depth;     /* how many of the scopes round the pc are round this place too */
    const char *folder; /* in which it was compiled, or NULL */
} source_place;

/* gcc leaves a path relative to that folder. */
static inline cs_string full_path_of(const source_place *place) {
    bool is_relative = place->folder && *place->path && *place->path != '/';
    return is_relative ? cs_string_of("%s/%s", place->folder, place->path)
                       : cs_string_of("%s", place->path);
}

typedef struct {
    const char *name, *path;
    unsigned line;
    uint64_t bytes;
    uint64_t declaration; /* its place in the debug information, or 0 */
} data_object;

/* As in cs_variable. */
typedef struct {
    cs_string item_type;
    uint64_t element_bytes, item_bytes, alignment;
    uint64_t header_bytes; /* before the first item of a block */
    uint64_t structure;    /* for program_layout; 0 unless the item is a struct of the user's */
} data_shape;

/* An object, or NULL, and where it starts. */
typedef struct {
    const data_object *object;
    uint64_t start;
} found_object;

typedef struct {
    uint64_t frame_pointer, stack_pointer; /* as the function began */
    uint32_t entry_pc;
} frame_base;

typedef struct {
    uint64_t low, high;
} address_range;

program *program_open(const char *path, cs_error *error);
void program_close(program *built);

/* The addresses that it is loaded into. */
address_range program_span(const program *built);

/* Notes what a recording of it will miss. */
void program_audit(const program *built, cs_symbols *symbols);

/* Tells the runtime how to find variable-length arrays. */
void program_give_rules(const program *built, channel *shared);

/* The innermost place for a pc, counting inlined calls, that `wanted` accepts. If it accepts none,
 * the result is false, and the place is the innermost of all. */
typedef bool place_test(const source_place *place, const void *context);
bool program_place(const program *built, uint32_t pc, place_test *wanted, const void *context,
                   source_place *place);

static inline bool is_system_path(const char *path) {
    return cs_starts_with(path, "/usr/") ? strstr(path, "/include/") != NULL
                                         : strstr(path, "/include/c++/") != NULL;
}

/* A template's name in the debug information goes on with its arguments. */
static inline bool is_function_named(const char *own, const char *name) {
    return cs_starts_with(own, name) && (!own[strlen(name)] || own[strlen(name)] == '<');
}

/* Whether it has versions of this function, and picks one as it loads, as glibc does for memset. */
bool program_picks_function(const program *built, const char *name);

bool program_has_function(const program *built, const char *name);
const char *program_function(const program *built, uint32_t pc); /* not an inlined one */

found_object program_global(const program *built, uint64_t address);
address_range program_gap(const program *built, uint64_t address); /* between two globals */
found_object program_thread_local(const program *built, uint64_t address, uint64_t anchor);
found_object program_local(const program *built, const frame_base *frame, uint32_t pc,
                           uint64_t address);
const data_object *program_sized_array(const program *built, unsigned number);

data_shape program_shape(const program *built, const data_object *object);

/* Of what a pointer or a container holds, given a path to it such as `s->rows[]`. */
data_shape program_shape_behind(const program *built, const source_place *place, const char *path);

/* Of what the call at this pc allocates, if it is that of a standard container. */
bool program_shape_allocated(const program *built, uint32_t pc, data_shape *shape);

/* Fills a layout that starts as {0}. False if it is of no use; free it either way. */
bool program_layout(const program *built, uint64_t structure, item_layout *layout);
