#include "base/temp_folder.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool cs_temp_folder_open(cs_temp_folder *temp, cs_error *error) {
    cs_words_printf(&temp->paths, "%s/cachesim-XXXXXX", cs_scratch_folder());
    bool ok = (!temp->paths.failed || CS_OUT_OF_MEMORY(error)) &&
              (mkdtemp(temp->paths.words[0]) || cs_fail_errno(error, cs_scratch_folder(), errno));
    if (ok) {
        cs_words_printf(&temp->settings, "TMPDIR=%s", cs_temp_folder_name(temp));
    } else {
        cs_words_free(&temp->paths);
    }
    return ok;
}

void cs_temp_folder_close(cs_temp_folder *temp) {
    if (temp->paths.count) {
        cs_remove_tree(cs_temp_folder_name(temp));
    }
    cs_words_free(&temp->paths);
    cs_words_free(&temp->settings);
}

const char *cs_temp_folder_path(cs_temp_folder *temp, const char *name, cs_error *error) {
    cs_words_printf(&temp->paths, "%s/%s", cs_temp_folder_name(temp), name);
    return !temp->paths.failed || CS_OUT_OF_MEMORY(error) ? temp->paths.words[temp->paths.count - 1]
                                                          : NULL;
}

const char *cs_temp_folder_write(cs_temp_folder *temp, const char *name, const void *bytes,
                                 size_t length, cs_error *error) {
    const char *path = cs_temp_folder_path(temp, name, error);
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
