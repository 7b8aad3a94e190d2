/* The functions behind cachesim-marks.h. */
#include "runtime.h"

#include <string.h>

EXPORT void cachesim_mark_region(int inside) {
    rt_sync();
    rt_open_accounts(inside != 0);
    rt_mark(EVENT_REGION, rt_pointer(inside != 0), 0);
}

EXPORT void cachesim_mark_name(const volatile void *start, size_t bytes, const char *name) {
    size_t length = strnlen(name, LONGEST_NAME - 1);
    rt_sync();
    for (size_t at = 0; at < length; at += sizeof(uint64_t)) {
        uint64_t letters = 0;
        memcpy(&letters, name + at, length - at < sizeof letters ? length - at : sizeof letters);
        rt_mark(EVENT_LETTERS, rt_pointer(letters), 0);
    }
    rt_mark(EVENT_OPERAND, rt_pointer(bytes), 0);
    rt_mark(EVENT_NAME, rt_pointer((uintptr_t)start), CALLER);
}
