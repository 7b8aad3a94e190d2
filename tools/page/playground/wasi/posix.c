#include "sweep/runner.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* Half of what wasm.mk lets the memory grow to: the rest is for all that is not a machine. */
enum { MEMORY_BYTES = 1 << 30, PAGE_BYTES = 1 << 16 };

long playground_sysconf(int name) {
    switch (name) {
    case _SC_PHYS_PAGES:
        return MEMORY_BYTES / PAGE_BYTES;
    case _SC_PAGESIZE:
        return PAGE_BYTES;
    default:
        return -1;
    }
}

/* A scratch file is unlinked as soon as it is made, so one name serves for all. */
int playground_mkstemp(char *path) {
    return open(path, O_RDWR | O_CREAT | O_EXCL);
}

/* A merge sort, so that equal items keep their order, as they do under glibc. */
void playground_qsort(void *items, size_t count, size_t size,
                      int (*compare)(const void *, const void *)) {
    if (count < 2) {
        return;
    }
    size_t half = count / 2;
    char *out = items, *right = out + half * size, *end = out + count * size;
    playground_qsort(out, half, size, compare);
    playground_qsort(right, count - half, size, compare);
    char *copy = malloc(half * size);
    if (!copy) {
        abort();
    }
    memcpy(copy, out, half * size);
    for (char *left = copy; left < copy + half * size; out += size) {
        char **least = right < end && compare(left, right) > 0 ? &right : &left;
        memcpy(out, *least, size);
        *least += size;
    }
    free(copy);
}

json_t *sweep_on_slurm(const sweep_job *sweep, cs_error *error) {
    (void)sweep;
    cs_error_set(error, "--slurm needs the installed program, since a browser cannot start jobs");
    return NULL;
}
