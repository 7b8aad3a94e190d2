#define _GNU_SOURCE
#include "record/pthread/site_names.h"

#include "record/pthread/heap_names.h"

/* Keys of the variables that are named by code; the others' are pointers, and so smaller. */
#define FRAME_KEY (UINT64_C(1) << 63)
#define BLOCK_KEY (UINT64_C(1) << 62)
#define IN_WRAPPER UINT32_MAX

namer namer_new(const program *built, cs_symbols *symbols) {
    return (namer){built, symbols, cs_map_new(sizeof(uint64_t)), cs_map_new(sizeof(uint64_t)),
                   cs_map_new(sizeof(uint64_t))};
}

void namer_free(namer *names) {
    cs_map_free(&names->variables);
    cs_map_free(&names->sites);
    cs_map_free(&names->files);
}

static uint64_t *slot_for(namer *names, cs_map *map, uint64_t key) {
    static uint64_t spare = 1;
    uint64_t *slot = cs_map_insert(map, key);
    names->symbols->failed |= !slot;
    return slot ? slot : &spare;
}

static bool is_system_path(const char *path) {
    return cs_starts_with(path, "/usr/") ? strstr(path, "/include/") != NULL
                                         : strstr(path, "/include/c++/") != NULL;
}

static bool is_users(const source_place *place, const void *context) {
    (void)context;
    return *place->path && !is_system_path(place->path);
}

static bool is_users_call(const source_place *place, const void *context) {
    return is_users(place, context) && !strcasestr(place->function, "alloc");
}

/* A file goes by its own name, unless another has taken that. */
static const char *file_name(namer *names, const char *path) {
    const char *name = cs_base_name(path);
    uint64_t *owner = slot_for(names, &names->files, cs_hash_bytes(name, strlen(name)));
    uint64_t own = cs_hash_bytes(path, strlen(path));
    *owner = *owner ? *owner : own;
    name = *owner == own ? name : path;
    if (*path && !is_system_path(path)) {
        cs_add_source_text(names->symbols, name, path);
    }
    return name;
}

/* Copies of a function, inlined or unrolled, declare the same variable many times. */
static uint32_t add_once(namer *names, cs_variable variable) {
    const cs_symbols *symbols = names->symbols;
    for (uint32_t i = 0; i < symbols->variable_count && !symbols->failed; i++) {
        const cs_variable *old = &symbols->variables[i];
        if (old->line == variable.line && strcmp(old->name, variable.name) == 0 &&
            strcmp(old->file, variable.file) == 0 && strcmp(old->storage, variable.storage) == 0) {
            return i;
        }
    }
    return cs_add_variable(names->symbols, variable);
}

uint32_t name_object(namer *names, const data_object *object, const char *storage) {
    uint64_t *slot = slot_for(names, &names->variables, (uintptr_t)object);
    if (!*slot) {
        /* A library's symbol ends with its version. */
        cs_string name = cs_string_of("%.*s", (int)strcspn(object->name, "@"), object->name);
        *slot =
            1 + add_once(names, (cs_variable){name.text, storage, file_name(names, object->path),
                                              object->line, object->bytes, object->element_bytes});
    }
    return (uint32_t)*slot - 1;
}

uint32_t name_other(namer *names, const char *name, const char *storage) {
    uint64_t *slot = slot_for(names, &names->variables, (uintptr_t)name);
    *slot = *slot ? *slot : 1 + add_once(names, (cs_variable){name, storage, ""});
    return (uint32_t)*slot - 1;
}

uint32_t name_frame(namer *names, uint32_t entry_pc) {
    uint64_t *slot = slot_for(names, &names->variables, FRAME_KEY | entry_pc);
    if (!*slot) {
        const char *function = program_function(names->built, entry_pc);
        cs_string name = cs_string_of("(frame of %s)", function ? function : "an unnamed function");
        *slot = 1 + add_once(names, (cs_variable){name.text, "stack", ""});
    }
    return (uint32_t)*slot - 1;
}

cs_site place_of(namer *names, uint32_t pc) {
    source_place place;
    program_place(names->built, pc, is_users, NULL, &place);
    return (cs_site){file_name(names, place.path), place.function, place.line};
}

uint32_t name_marked(namer *names, const char *name, uint64_t bytes, uint32_t pc) {
    cs_site place = place_of(names, pc);
    return add_once(names, (cs_variable){name, "marked", place.file, place.line, bytes});
}

static uint32_t add_block(namer *names, uint32_t pc, const source_place *place, uint64_t bytes) {
    const char *file = file_name(names, place->path);
    const char *text = cs_find_source_text(names->symbols, file);
    cs_string name = text ? name_of_allocation(text, place->line, place->column) : (cs_string){{0}};
    uint64_t element_bytes = program_element_bytes(names->built, pc, name.text);
    if (!*name.text) {
        name = cs_string_of(*file ? "(heap from %.50s:%u)" : "(heap from a library)", file,
                            place->line);
    }
    return add_once(names,
                    (cs_variable){name.text, "heap", file, place->line, bytes, element_bytes});
}

bool name_block(namer *names, uint32_t pc, uint64_t bytes, bool insist, uint32_t *variable) {
    uint64_t *slot = slot_for(names, &names->variables, BLOCK_KEY | (uint64_t)insist << 32 | pc);
    if (!*slot) {
        source_place place;
        bool is_own =
            program_place(names->built, pc, insist ? is_users : is_users_call, NULL, &place);
        *slot = is_own || insist ? 1 + add_block(names, pc, &place, bytes) : IN_WRAPPER;
    }
    *variable = (uint32_t)*slot - 1;
    return *slot != IN_WRAPPER;
}

uint32_t name_site(namer *names, uint32_t pc, uint32_t variable, unsigned kind, unsigned size) {
    /* A size is at most 16, and a variable's index below 2^22. */
    uint64_t *slot =
        slot_for(names, &names->sites, (uint64_t)pc << 32 | variable << 10 | size << 4 | kind);
    if (!*slot) {
        cs_site site = place_of(names, pc);
        site.variable = variable;
        *slot = 1 + cs_add_site(names->symbols, site);
    }
    return (uint32_t)*slot - 1;
}
