#include "base/array.h"

#include <stdlib.h>

static size_t room_for(size_t count) {
    return count ? (size_t)1 << cs_bits_for(count) : 0;
}

bool cs_array_extend(void *items, size_t *count, size_t wanted, size_t item_bytes) {
    char *bytes;
    memcpy(&bytes, items, sizeof bytes);
    if (wanted > room_for(*count)) {
        size_t size = wanted < SIZE_MAX / 2 / item_bytes ? room_for(wanted) * item_bytes : 0;
        bytes = size ? realloc(bytes, size) : NULL;
        if (!bytes) {
            return false;
        }
        memcpy(items, &bytes, sizeof bytes);
    }
    memset(bytes + *count * item_bytes, 0, (wanted - *count) * item_bytes);
    *count = wanted;
    return true;
}

size_t cs_count_until(const void *items, size_t count, size_t item_bytes, uint64_t key) {
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (*(const uint64_t *)(const void *)((const char *)items + middle * item_bytes) <= key) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}
