#include "observe/data_versions.h"

#include <stdlib.h>

enum { MEMORY_BLOCK_SHIFT = 6 };

typedef struct {
    uint64_t *bytes;
    uint64_t holds;
} block;

cs_versions cs_versions_of_memory(void) {
    return (cs_versions){cs_map_new(sizeof(block)), MEMORY_BLOCK_SHIFT, true};
}

cs_versions cs_versions_of_cache(unsigned line_shift) {
    return (cs_versions){cs_map_new(sizeof(block)), line_shift, false};
}

void cs_versions_free(cs_versions *versions) {
    size_t cursor = 0;
    uint64_t line;
    for (block *each; (each = cs_map_next(&versions->blocks, &cursor, &line));) {
        free(each->bytes);
    }
    cs_map_free(&versions->blocks);
}

bool cs_versions_hold(cs_versions *versions, uint64_t line) {
    size_t size = (size_t)1 << versions->block_shift;
    block *held = cs_map_insert(&versions->blocks, line);
    if (held && held->holds++ == 0) {
        held->bytes = calloc(size, sizeof *held->bytes);
        for (size_t i = 0; held->bytes && versions->is_memory && i < size; i++) {
            held->bytes[i] = CS_FIRST_VERSION;
        }
    }
    return held && held->bytes;
}

void cs_versions_release(cs_versions *versions, uint64_t line) {
    block *held = cs_map_find(&versions->blocks, line);
    if (held && --held->holds == 0) {
        free(held->bytes);
        cs_map_remove(&versions->blocks, held);
    }
}

/* The holder's bytes from `address`, or NULL. Cuts `size` down to what lies in the same block. */
static uint64_t *locate(const cs_versions *versions, uint64_t address, uint32_t *size) {
    uint64_t block_size = UINT64_C(1) << versions->block_shift;
    uint64_t offset = address & (block_size - 1);
    const block *held = cs_map_find(&versions->blocks, address >> versions->block_shift);
    *size = (uint32_t)cs_min(*size, block_size - offset);
    return held && held->bytes ? held->bytes + offset : NULL;
}

void cs_versions_load(const cs_versions *versions, uint64_t address, uint32_t size,
                      uint64_t *bytes) {
    for (uint32_t done = 0, run; done < size; done += run) {
        run = size - done;
        const uint64_t *own = locate(versions, address + done, &run);
        for (uint32_t i = 0; i < run && (own || versions->is_memory); i++) {
            bytes[done + i] = own ? own[i] : CS_FIRST_VERSION;
        }
    }
}

bool cs_versions_store(cs_versions *versions, uint64_t address, uint32_t size,
                       const uint64_t *bytes, bool only_gaps) {
    for (uint32_t done = 0, run; done < size; done += run) {
        run = size - done;
        uint64_t *own = locate(versions, address + done, &run);
        if (!own && versions->is_memory) {
            if (!cs_versions_hold(versions, (address + done) >> versions->block_shift)) {
                return false;
            }
            own = locate(versions, address + done, &run);
        }
        for (uint32_t i = 0; own && i < run; i++) {
            if (bytes[done + i] != CS_NO_VERSION && !(only_gaps && own[i] != CS_NO_VERSION)) {
                own[i] = bytes[done + i];
            }
        }
    }
    return true;
}
