#include "base/hash_map.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 64, SPARSE_CAPACITY = 1 << 15 };

cs_map cs_map_new(size_t value_bytes) {
    return (cs_map){.stride = 1 + (value_bytes + 7) / 8};
}

void cs_map_free(cs_map *map) {
    free(map->cells);
    *map = (cs_map){.stride = map->stride};
}

static void copy_cell(const cs_map *map, uint64_t *to, const uint64_t *from) {
    for (size_t i = 0; i < map->stride; i++) {
        to[i] = from[i];
    }
}

static bool grow(cs_map *map) {
    cs_map larger = *map;
    larger.capacity = map->capacity ? 2 * map->capacity : FIRST_CAPACITY;
    larger.shift = 64 - cs_lowest_bit(larger.capacity);
    larger.cells = calloc(larger.capacity + 1, map->stride * sizeof *map->cells);
    if (!larger.cells) {
        return false;
    }
    size_t cursor = 0;
    uint64_t key;
    for (const uint64_t *value; (value = cs_map_next(map, &cursor, &key));) {
        copy_cell(map, cs_map_probe(&larger, key), value - 1);
    }
    free(map->cells);
    *map = larger;
    return true;
}

void *cs_map_insert(cs_map *map, uint64_t key) {
    /* While it fits in the host's caches, a sparser table mispredicts far fewer probes. */
    size_t sparseness = map->capacity < SPARSE_CAPACITY ? 4 : 2;
    if (sparseness * map->count >= map->capacity && !grow(map)) {
        return NULL;
    }
    uint64_t *cell = cs_map_probe(map, key);
    if (*cell == 0) {
        *cell = key == UINT64_MAX ? 1 : key + 1;
        map->count++;
    }
    return cell + 1;
}

void cs_map_remove(cs_map *map, void *value) {
    uint64_t *hole = (uint64_t *)value - 1;
    size_t mask = map->capacity - 1;
    size_t at = (size_t)(hole - map->cells) == map->capacity * map->stride
                    ? map->capacity
                    : cs_hash(*hole - 1) >> map->shift;
    while (map->cells + at * map->stride != hole) {
        at = (at + 1) & mask;
    }
    /* Pull later entries back, so that no probe meets a gap before its key. */
    for (size_t i = (at + 1) & mask; at < map->capacity; i = (i + 1) & mask) {
        uint64_t *cell = map->cells + i * map->stride;
        if (*cell == 0) {
            break;
        }
        size_t home = cs_hash(*cell - 1) >> map->shift;
        if (((i - home) & mask) >= ((i - at) & mask)) {
            copy_cell(map, hole, cell);
            hole = cell;
            at = i;
        }
    }
    memset(hole, 0, map->stride * sizeof *hole);
    map->count--;
}

void *cs_map_next(const cs_map *map, size_t *cursor, uint64_t *key) {
    while (map->cells && *cursor <= map->capacity) {
        size_t at = (*cursor)++;
        uint64_t *cell = map->cells + at * map->stride;
        if (*cell != 0) {
            *key = at == map->capacity ? UINT64_MAX : *cell - 1;
            return cell + 1;
        }
    }
    return NULL;
}
