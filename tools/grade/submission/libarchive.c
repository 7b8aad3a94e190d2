#include "grade/submission/libarchive.h"

#if defined(LINK_LIBARCHIVE)

const grade_libarchive *grade_load_libarchive(cs_error *error) {
#define LINKED(name) archive_##name,
    static const grade_libarchive calls = {GRADE_ARCHIVE_CALLS(LINKED)};
    (void)error;
    return &calls;
}

#elif defined(HAVE_LIBARCHIVE)
#include <dlfcn.h>

/* Every libarchive 3 has this number. */
#ifdef __APPLE__
#define LIBRARY "libarchive.13.dylib"
#else
#define LIBRARY "libarchive.so.13"
#endif

static bool look_up(void *library, const char *name, void *call) {
    void *address = dlsym(library, name);
    memcpy(call, &address, sizeof address);
    return address;
}

const grade_libarchive *grade_load_libarchive(cs_error *error) {
    static grade_libarchive calls;
    static bool is_loaded;
    if (!is_loaded) {
        void *library = dlopen(LIBRARY, RTLD_LAZY);
#define LOOKED_UP(name) &&look_up(library, "archive_" #name, &calls.name)
        is_loaded = library GRADE_ARCHIVE_CALLS(LOOKED_UP);
    }
    if (!is_loaded) {
        *error = (cs_error){"archives need " LIBRARY "; on Debian, install libarchive-dev",
                            CACHESIM_SYSTEM_ERROR};
    }
    return is_loaded ? &calls : NULL;
}

#endif
