#include "record/names/site_names.h"

#include "trace/ref.h"

#include <stdlib.h>

/* Keys of the variables that are named by code; the others' are pointers, and so smaller. */
#define FRAME_KEY (UINT64_C(1) << 63)

namer namer_new(const program *built, cs_symbols *symbols) {
    cs_map empty = cs_map_new(sizeof(uint64_t));
    return (namer){built, symbols, empty, empty, empty, empty, empty, empty};
}

static void free_layout(item_layout *layout) {
    if (layout) {
        item_layout_free(layout);
        free(layout);
    }
}

void namer_free(namer *names) {
    uint64_t key;
    size_t cursor = 0;
    for (item_layout **layout; (layout = cs_map_next(&names->layouts, &cursor, &key));) {
        free_layout(*layout);
    }
    cs_map_free(&names->variables);
    cs_map_free(&names->sites);
    cs_map_free(&names->files);
    cs_map_free(&names->layouts);
    cs_map_free(&names->places);
    cs_map_free(&names->calls);
    free(names->details.items);
    heap_namer_free(&names->heap);
}

uint64_t *slot_for(namer *names, cs_map *map, uint64_t key) {
    static uint64_t spare = 1;
    uint64_t *slot = cs_map_insert(map, key);
    names->symbols->failed |= !slot;
    return slot ? slot : &spare;
}

bool is_users(const source_place *place, const void *context) {
    (void)context;
    return *place->path && !is_system_path(place->path);
}

bool is_in_function(const source_place *place, const void *name) {
    return is_function_named(place->function, name);
}

/* A file goes by its own name, unless another has taken that. */
const char *name_file(namer *names, const source_place *place) {
    const char *path = place->path;
    const char *name = cs_base_name(path);
    uint64_t *owner = slot_for(names, &names->files, cs_hash_bytes(name, strlen(name)));
    uint64_t own = cs_hash_bytes(path, strlen(path));
    *owner = *owner ? *owner : own;
    name = *owner == own ? name : path;
    bool can_be_found = *path == '/' || place->folder;
    if (can_be_found && is_users(place, NULL) &&
        (*slot_for(names, &names->files, cs_hash(own)))++ == 0) {
        cs_add_source_text(names->symbols, name, full_path_of(place).text);
    }
    return name;
}

static const item_layout *layout_of(namer *names, uint64_t structure) {
    uint64_t key = cs_hash_on(cs_hash((uintptr_t)names->built), structure);
    item_layout **slot = cs_map_find(&names->layouts, key);
    if (!slot && structure && (slot = cs_map_insert(&names->layouts, key))) {
        *slot = calloc(1, sizeof **slot);
        if (*slot && !program_layout(names->built, structure, *slot)) {
            free_layout(*slot);
            *slot = NULL;
        }
    }
    return slot ? *slot : NULL;
}

const variable_details *details_of(const namer *names, uint32_t variable) {
    static const variable_details none;
    return variable < names->details.count ? &names->details.items[variable] : &none;
}

void find_touched(const namer *names, const extent *place, uint64_t address, unsigned size,
                  touched_members *touched) {
    const variable_details *details = details_of(names, place->variable);
    touched->count = touched->key = 0;
    touched->same = (address_comb){place->low, place->high};
    if (details->layout) {
        find_members(details->layout, place->start + details->header_bytes, address, size, touched);
    }
}

static bool is_same_variable(const cs_variable *old, const cs_variable *fresh) {
    return old->line == fresh->line && old->item_bytes == fresh->item_bytes &&
           strcmp(old->name, fresh->name) == 0 && strcmp(old->file, fresh->file) == 0 &&
           strcmp(old->storage, fresh->storage) == 0 &&
           strcmp(old->item_type, fresh->item_type) == 0;
}

/* Copies of a function, inlined or unrolled, declare the same variable many times. */
uint32_t name_shaped(namer *names, cs_variable variable, const data_shape *shape) {
    cs_symbols *symbols = names->symbols;
    variable_details details = {layout_of(names, shape->structure), shape->header_bytes};
    variable.item_type = shape->item_type.text;
    variable.item_bytes = shape->item_bytes;
    variable.element_bytes = shape->element_bytes;
    variable.alignment = shape->alignment;
    for (uint32_t i = 0; i < symbols->variable_count && !symbols->failed; i++) {
        const variable_details *old = details_of(names, i);
        if (is_same_variable(&symbols->variables[i], &variable) &&
            !old->layout == !details.layout && old->header_bytes == details.header_bytes) {
            return i;
        }
    }
    uint32_t index = cs_add_variable(symbols, variable);
    symbols->failed |= !CS_EXTEND(names->details.items, names->details.count, index + 1U);
    if (!symbols->failed) {
        names->details.items[index] = details;
    }
    return index;
}

uint32_t name_plain(namer *names, cs_variable variable) {
    return name_shaped(names, variable, &(data_shape){0});
}

uint32_t name_object(namer *names, const data_object *object, const char *storage) {
    uint64_t *slot = slot_for(names, &names->variables, (uintptr_t)object);
    if (!*slot) {
        /* A library's symbol ends with its version. */
        cs_string name = cs_string_of("%.*s", (int)strcspn(object->name, "@"), object->name);
        data_shape shape = program_shape(names->built, object);
        cs_variable variable = {name.text, storage, name_file(names, &(source_place){object->path}),
                                object->line, object->bytes};
        *slot = 1 + name_shaped(names, variable, &shape);
    }
    return (uint32_t)*slot - 1;
}

uint32_t name_other(namer *names, const char *name, const char *storage) {
    uint64_t *slot = slot_for(names, &names->variables, (uintptr_t)name);
    *slot = *slot ? *slot : 1 + name_plain(names, (cs_variable){name, storage, ""});
    return (uint32_t)*slot - 1;
}

uint32_t name_part(namer *names, const char *part, const char *path, const char *storage) {
    cs_string name = cs_string_of("(%s of %s)", part, cs_base_name(path));
    uint64_t *slot =
        slot_for(names, &names->variables, cs_hash_bytes(name.text, strlen(name.text)));
    *slot = *slot ? *slot : 1 + name_plain(names, (cs_variable){name.text, storage, ""});
    return (uint32_t)*slot - 1;
}

uint32_t name_synchronisation(namer *names) {
    return name_other(names, "(synchronisation)", "other");
}

uint32_t name_frame(namer *names, uint32_t entry_pc) {
    uint64_t *slot = slot_for(names, &names->variables, FRAME_KEY | entry_pc);
    if (!*slot) {
        const char *function = program_function(names->built, entry_pc);
        cs_string name = cs_string_of("(frame of %s)", function ? function : "an unnamed function");
        *slot = 1 + name_plain(names, (cs_variable){name.text, "stack", ""});
    }
    return (uint32_t)*slot - 1;
}

cs_site place_of(namer *names, uint32_t pc) {
    source_place place;
    program_place(names->built, pc, is_users, NULL, &place);
    return (cs_site){name_file(names, &place), place.function, place.line};
}

uint32_t name_marked(namer *names, const char *name, uint64_t bytes, uint32_t pc) {
    cs_site place = place_of(names, pc);
    return name_plain(names, (cs_variable){name, "marked", place.file, place.line, bytes});
}

void count_block(namer *names, uint32_t variable, uint32_t traits) {
    if (!names->symbols->failed) {
        cs_variable *own = &names->symbols->variables[variable];
        uint64_t header = details_of(names, variable)->header_bytes;
        uint64_t promised =
            UINT64_C(1) << cs_lowest_bit(UINT64_C(1) << (traits & ALIGNMENT_TRAIT) % 64 | header);
        own->alignment = own->instances++ ? cs_min(own->alignment, promised) : promised;
    }
}

static bool is_new_place(namer *names, cs_instance place) {
    uint64_t key = cs_hash_on(cs_hash_on(cs_hash(place.start), place.bytes), place.variable);
    uint64_t *met = slot_for(names, &names->places, key);
    return (*met)++ == 0 && !names->symbols->failed;
}

static bool has_room(const namer *names, uint64_t variable) {
    return details_of(names, (uint32_t)variable)->kept_instances < CS_MOST_INSTANCES &&
           names->symbols->instance_count < CS_MAX_SITES;
}

static void keep_instance(namer *names, cs_instance place, uint64_t shift) {
    variable_details *details = &names->details.items[place.variable];
    uint64_t header = cs_min(details->header_bytes, place.bytes);
    details->kept_instances++;
    cs_add_instance(names->symbols, (cs_instance){place.variable, place.start + shift + header,
                                                  place.bytes - header});
}

void keep_block(namer *names, cs_instance block, uint64_t shift) {
    if (has_room(names, block.variable) && is_new_place(names, block)) {
        keep_instance(names, block, shift);
    }
}

void count_place(namer *names, cs_instance place, uint64_t shift) {
    if (is_new_place(names, place)) {
        names->symbols->variables[place.variable].instances++;
        if (has_room(names, place.variable)) {
            keep_instance(names, place, shift);
        }
    }
}

uint32_t add_site(namer *names, cs_site place, uint32_t variable, const touched_members *touched) {
    cs_string name;
    place.variable = variable;
    if (touched && touched->count && !names->symbols->failed) {
        place.field = field_of(touched, names->symbols->variables[variable].bytes, &name);
    }
    return cs_add_site(names->symbols, place);
}

uint32_t name_site(namer *names, uint32_t pc, uint32_t variable, const touched_members *touched,
                   unsigned kind, unsigned size) {
    /* A size is at most 16, and a variable's index below 2^22. */
    uint64_t key = (uint64_t)pc << 32 | variable << 10 | size << 4 | kind;
    bool has_field = touched && touched->count;
    uint64_t *slot =
        slot_for(names, &names->sites, has_field ? cs_hash_on(touched->key, key) : key);
    *slot = *slot ? *slot : 1 + add_site(names, place_of(names, pc), variable, touched);
    return (uint32_t)*slot - 1;
}

uint32_t name_sync_site(namer *names, uint32_t pc) {
    return name_site(names, pc, name_synchronisation(names), NULL, CACHESIM_SYNC, 0);
}
