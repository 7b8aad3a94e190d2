/* What a recorded trace says about its program. A site is one place in the code at work on one
 * field of one variable, so a reference's site is all that attribution needs. */
#pragma once

#include "base/hash_map.h"
#include "base/word_list.h"
#include "trace/recorded/container.h"

enum { CS_MAX_SITES = 1 << 22, CS_MOST_INSTANCES = 64, CS_MOST_TEXTS = 256 };

/* Keys of facts that reports treat specially. A key may be repeated. */
#define CS_FACT_NOTE "note"            /* something that the trace misses, or that may mislead */
#define CS_FACT_CUT_SHORT "cut short"  /* why the trace ends before the program's work did */
#define CS_FACT_RECORDER "recorded by" /* only if it saw every instruction, as Valgrind does */

#define CS_CODE_STORAGE "code" /* of the variables that fetches have */

typedef struct {
    const char *key, *value;
} cs_fact;

/* Strings are "" and numbers 0 where they are not known. An item is what is left of a variable
 * without its dimensions: of `struct cell grid[8][4]`, an element is a row and an item a cell. */
typedef struct {
    const char *name;
    const char *storage; /* "global", "heap", "stack" and so on */
    const char *file;    /* where it is declared or allocated */
    uint64_t line;
    uint64_t bytes, element_bytes;
    const char *item_type;
    uint64_t item_bytes;
    uint64_t alignment; /* that its declaration or its allocator promises */
    uint64_t instances; /* the blocks or frames that it has had */
} cs_variable;

/* Where a variable lay. A trace keeps the first CS_MOST_INSTANCES places of each. */
typedef struct {
    uint64_t variable, start, bytes;
} cs_instance;

/* A member of an item, with the path to it: "pos.x" or "counts[]". */
typedef struct {
    const char *name, *type;
    uint64_t offset, bytes;
} cs_item_field;

typedef struct {
    const char *file, *function;
    uint64_t line;
    uint64_t variable; /* an index */
    cs_item_field field;
    const char *library; /* the file that holds the code, which may be the program's own */
} cs_site;

typedef struct {
    const char *file; /* as the sites name it */
    const char *text;
} cs_source_text;

typedef enum {
    CS_RACE,
    CS_UNINITIALIZED,
    CS_WARP_HAZARD,
    CS_HOST_HAZARD,
    CS_HAZARD_KINDS
} cs_hazard_kind;

extern const char *const cs_hazard_names[]; /* ends with NULL */

/* Something that a CUDA program may get away with here, but not on a GPU. */
typedef struct {
    cs_hazard_kind kind;
    const char *kernel, *variable; /* either may be "" */
    const char *sources[2];        /* as "sum.cu:14"; the second may be "" */
    const char *text, *advice;     /* whole sentences */
} cs_hazard;

/* Its strings, in the order in which they are stored. */
#define CS_HAZARD_STRINGS(hazard)                                                                  \
    {                                                                                              \
        &(hazard).kernel, &(hazard).variable, &(hazard).sources[0], &(hazard).sources[1],          \
            &(hazard).text, &(hazard).advice                                                       \
    }

/* Start it as {0}. Running out of memory sets `failed`, so a builder checks once, at the end. */
typedef struct {
    cs_fact *facts;
    cs_variable *variables;
    cs_site *sites;
    cs_source_text *texts;
    cs_instance *instances;
    cs_hazard *hazards;
    size_t fact_count, variable_count, site_count, text_count, instance_count, hazard_count;
    uint32_t version;  /* of the format that a reader found them in */
    cs_map names;      /* from a hash to one of the strings */
    cs_words strings;  /* that those point to */
    bool has_launches; /* a reader has met those of a CUDA program */
    bool lacks_blocks; /* and turned into references some that are samples or repeats */
    bool failed;
} cs_symbols;

void cs_symbols_free(cs_symbols *symbols);

/* A copy with '?' for control codes, which is the same pointer for the same name. NULL is "". */
const char *cs_keep_name(cs_symbols *symbols, const char *name);

/* These keep the strings in that way. They return the index. */
void cs_add_fact(cs_symbols *symbols, const char *key, const char *format, ...) CS_PRINTF(3, 4);
uint32_t cs_add_variable(cs_symbols *symbols, cs_variable variable);
uint32_t cs_add_site(cs_symbols *symbols, cs_site site);
void cs_add_instance(cs_symbols *symbols, cs_instance instance);
void cs_add_hazard(cs_symbols *symbols, cs_hazard hazard);

void cs_keep_source_text(cs_symbols *symbols, const char *file, const char *text);

/* Keeps a copy of the source at `path` as `file`, unless it has one, or that cannot be read. */
void cs_add_source_text(cs_symbols *symbols, const char *file, const char *path);

/* The text of a file, or NULL. */
const char *cs_find_source_text(const cs_symbols *symbols, const char *file);

/* "sum.c:14", with as much as is known. A site with no file is "(no line)". */
cs_string cs_show_place(const char *file, uint64_t line);
cs_string cs_show_site(const cs_site *site);

/* The first fact with this key, or NULL. */
const char *cs_find_fact(const cs_symbols *symbols, const char *key);
