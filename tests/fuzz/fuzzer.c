/* libFuzzer's way in. tools/scripts/fuzz names the target in FUZZ_TARGET. */
#include "targets.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    const char *name = getenv("FUZZ_TARGET");
    const fuzz_target *target = fuzz_targets;
    while (target->name && (!name || strcmp(target->name, name) != 0)) {
        target++;
    }
    char *copy = calloc(length + 1, 1);
    if (!target->name || !copy) {
        abort();
    }
    target->run(memcpy(copy, bytes, length), length);
    free(copy);
    return 0;
}
