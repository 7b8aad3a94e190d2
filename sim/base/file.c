#include "base/file.h"

#include "base/text_buffer.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_DEPTH = 500 };

bool cs_write_all(int fd, const void *bytes, size_t length, const char *name, cs_error *error) {
    for (size_t done = 0; done < length;) {
        ssize_t written = write(fd, (const char *)bytes + done, length - done);
        if (written < 0 && errno != EINTR) {
            return cs_fail_errno(error, name, errno);
        }
        done += written < 0 ? 0 : (size_t)written;
    }
    return true;
}

bool cs_copy_all(int from, const char *from_name, int to, const char *to_name, cs_error *error) {
    char block[1 << 16];
    for (;;) {
        ssize_t got = read(from, block, sizeof block);
        if (got == 0) {
            return true;
        }
        if (got < 0 && errno != EINTR) {
            return cs_fail_errno(error, from_name, errno);
        }
        if (got > 0 && !cs_write_all(to, block, (size_t)got, to_name, error)) {
            return false;
        }
    }
}

bool cs_is_same_file(const char *one, const char *other) {
    struct stat first;
    struct stat second;
    return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* By descriptors, since a program may have made paths of any length, and folders of any mode. */
static void remove_tree(int parent, const char *name, unsigned depth) {
    if (unlinkat(parent, name, 0) == 0 || depth > MOST_DEPTH) {
        return;
    }
    fchmodat(parent, name, 0700, 0);
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            remove_tree(fd, entry->d_name, depth + 1);
        }
    }
    if (folder) {
        closedir(folder);
    }
    unlinkat(parent, name, AT_REMOVEDIR);
}

void cs_remove_tree(const char *path) {
    remove_tree(AT_FDCWD, path, 0);
}

const char *cs_scratch_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

int cs_scratch_file(cs_error *error) {
    cs_auto_text path = {0};
    cs_text_printf(&path, "%s/cachesim-XXXXXX", cs_scratch_folder());
    int fd = path.failed ? -1 : mkstemp(path.bytes);
    if (fd < 0) {
        cs_fail_errno(error, cs_scratch_folder(), errno);
        cs_error_reword(error, "cannot make a scratch file in %s; set TMPDIR", error->message);
    } else {
        unlink(path.bytes);
    }
    return fd;
}
