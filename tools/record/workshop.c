#include "record/workshop.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 8 };

bool workshop_open(workshop *shop, cs_error *error) {
    words_printf(&shop->paths, "%s/cachesim-XXXXXX", cs_scratch_folder());
    bool ok = (!shop->paths.failed || CS_OUT_OF_MEMORY(error)) &&
              (mkdtemp(shop->paths.words[0]) || cs_fail_errno(error, cs_scratch_folder(), errno));
    if (ok) {
        words_printf(&shop->settings, "TMPDIR=%s", workshop_folder(shop));
    } else {
        words_free(&shop->paths);
    }
    return ok;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    (void)remove(path);
    return 0;
}

void workshop_close(workshop *shop) {
    if (shop->paths.count) {
        nftw(workshop_folder(shop), remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    }
    words_free(&shop->paths);
    words_free(&shop->settings);
}

const char *workshop_path(workshop *shop, const char *name, cs_error *error) {
    words_printf(&shop->paths, "%s/%s", workshop_folder(shop), name);
    return !shop->paths.failed || CS_OUT_OF_MEMORY(error) ? shop->paths.words[shop->paths.count - 1]
                                                          : NULL;
}

const char *workshop_write(workshop *shop, const char *name, const void *bytes, size_t length,
                           cs_error *error) {
    const char *path = workshop_path(shop, name, error);
    if (!path) {
        return NULL;
    }
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0) {
        cs_fail_errno(error, path, errno);
        return NULL;
    }
    bool ok = cs_write_all(fd, bytes, length, path, error);
    close(fd);
    return ok ? path : NULL;
}

const char *workshop_unpack(workshop *shop, const char *carried, cs_error *error) {
    for (const cs_builtin_file *file = carried_files; file->name; file++) {
        if (strcmp(file->name, carried) == 0) {
            return workshop_write(shop, strrchr(carried, '/') + 1, file->bytes, file->length,
                                  error);
        }
    }
    cs_error_set(error, "this cachesim was built without %s", carried);
    return NULL;
}
