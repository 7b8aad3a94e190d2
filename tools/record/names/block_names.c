#include "record/names/block_names.h"

#define ASK_THE_CALLER UINT64_MAX

typedef struct {
    name_trail trail;
    source_place place; /* that gave the name, or else the user's outermost so far */
    data_shape shape;
    bool is_containers;  /* the shape is that of a standard allocator, and so is sure */
    bool holds_own_type; /* the block is of the type that its name points to */
} search;

static bool is_outside(const source_place *place, const void *depth) {
    return place->depth < *(const unsigned *)depth;
}

/* The rows of a vector of vectors are allocated by the same call as the whole. */
static void find_row(const namer *names, search *at) {
    enum { MOST_DIMENSIONS = 4 };
    cs_string path = at->trail.name;
    for (int i = 0; i < MOST_DIMENSIONS && *at->shape.item_type.text; i++) {
        data_shape held = program_shape_behind(names->built, &at->place, path.text);
        if (strcmp(held.item_type.text, at->shape.item_type.text) == 0) {
            at->trail.name = path;
            return;
        }
        cs_string_add(&path, "[]");
    }
}

static void take_place(namer *names, search *at, const source_place *place) {
    name_trail *trail = &at->trail;
    if (!is_users(place, NULL)) {
        /* Once the trail has begun, a library's code breaks it. */
        trail->is_settled = trail->steps > 0;
        trail->callee = cs_string_of("%.*s", (int)strcspn(place->function, "<"), place->function);
        trail->is_in_library = !cs_starts_with(place->function, "_mm_malloc");
        at->holds_own_type = !trail->is_in_library ||
                             cs_starts_with(place->function, "make_unique") ||
                             cs_starts_with(place->function, "valarray");
        return;
    }
    cs_string path = full_path_of(place);
    source_call call = {path.text, place->line, place->column, place->pc};
    bool is_renamed = follow_trail(&names->heap, trail, call, names->symbols);
    at->place = is_renamed || !*trail->name.text ? *place : at->place;
    if (is_renamed && !at->is_containers && at->holds_own_type && at->shape.item_bytes <= 1) {
        data_shape shape = program_shape_behind(names->built, place, trail->name.text);
        at->shape = *shape.item_type.text ? shape : at->shape;
    }
}

static uint32_t add_block(namer *names, const allocation *made, search *at) {
    const char *file = name_file(names, &at->place);
    data_shape *shape = &at->shape;
    if (!*at->trail.name.text) {
        at->trail.name = cs_string_of(*file ? "(heap from %.50s:%u)" : "(heap from a library)",
                                      file, at->place.line);
    } else if (at->is_containers) {
        find_row(names, at);
    }
    shape->structure = at->trail.is_shifted ? 0 : shape->structure;
    /* Before items that have destructors, new[] keeps their number. */
    if (made->traits & ARRAY_NEW_TRAIT && shape->item_bytes && !at->trail.is_shifted &&
        made->bytes % shape->item_bytes == sizeof(size_t)) {
        shape->header_bytes = sizeof(size_t);
    }
    return name_shaped(
        names, (cs_variable){at->trail.name.text, "heap", file, at->place.line, made->bytes},
        shape);
}

/* Gives the number of calls that decided it: one more than there are, if another might have. */
static size_t search_calls(namer *names, const allocation *made, uint32_t *variable) {
    search at = {.place = {"", ""}, .trail.is_settled = !made->calls[0], .holds_own_type = true};
    size_t count = 0;
    at.is_containers = program_shape_allocated(names->built, made->calls[0], &at.shape);
    for (; !at.trail.is_settled && count < made->call_count; count++) {
        source_place place;
        for (unsigned depth = UINT32_MAX;
             !at.trail.is_settled &&
             program_place(names->built, made->calls[count], is_outside, &depth, &place);
             depth = place.depth) {
            take_place(names, &at, &place);
        }
    }
    *variable = add_block(names, made, &at);
    return cs_max(1, count + !at.trail.is_settled);
}

static uint64_t key_with(uint64_t key, const allocation *made, size_t index) {
    return cs_hash_on(key, index < made->call_count ? made->calls[index] + UINT64_C(2) : 1);
}

uint32_t name_block(namer *names, const allocation *made) {
    uint64_t key = (uintptr_t)names->built;
    for (size_t i = 0; i <= made->call_count; i++) {
        key = key_with(key, made, i);
        const uint64_t *known = cs_map_find(&names->calls, key);
        if (!known) {
            break;
        }
        if (*known != ASK_THE_CALLER) {
            return (uint32_t)*known;
        }
    }
    uint32_t variable;
    size_t count = search_calls(names, made, &variable);
    key = (uintptr_t)names->built;
    for (size_t i = 0; i < count; i++) {
        key = key_with(key, made, i);
        uint64_t *slot = cs_map_insert(&names->calls, key);
        names->symbols->failed |= !slot;
        if (slot) {
            *slot = i + 1 < count ? ASK_THE_CALLER : variable;
        }
    }
    return variable;
}
