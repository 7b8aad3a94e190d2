#include "grade/sandbox/scratch.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

enum { MOST_DEPTH = 100, BLOCK_BYTES = 512, LEAST_BYTES = 4096 };

/* Past any limit, and safe to add up. What lies too deep to see could be any amount. */
#define VAST (UINT64_C(1) << 60)

static int open_folder(int parent, const char *name) {
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static DIR *list_folder(int parent, const char *name) {
    int fd = open_folder(parent, name);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (fd >= 0 && !folder) {
        close(fd);
    }
    return folder;
}

/* The next entry that is still there. NULL at the end. */
static const char *next_entry(DIR *folder, int flags, struct stat *status) {
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *name = entry->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
            fstatat(dirfd(folder), name, status, flags) == 0) {
            return name;
        }
    }
    return NULL;
}

typedef struct {
    uid_t user;
    cs_error *error;
} copying;

/* A file that the program has locked against its own user is left out. */
static bool copy_file(const copying *job, int from, int to, const char *name) {
    int in = openat(from, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (in < 0) {
        return errno == EACCES || cs_fail_errno(job->error, name, errno);
    }
    int out = openat(to, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool ok = (out >= 0 || cs_fail_errno(job->error, name, errno)) &&
              cs_copy_all(in, name, out, name, job->error);
    close(in);
    close(out);
    return ok;
}

static bool copy_link(const copying *job, int from, int to, const char *name) {
    grade_path target = {""};
    return (readlinkat(from, name, target.text, sizeof target.text - 1) >= 0 &&
            symlinkat(target.text, to, name) == 0) ||
           cs_fail_errno(job->error, name, errno);
}

/* The times keep make from building again. */
static void copy_status(const copying *job, int to, const char *name, const struct stat *status) {
    if (job->user && fchownat(to, name, job->user, job->user, AT_SYMLINK_NOFOLLOW) != 0) {
        return;
    }
    if (!S_ISLNK(status->st_mode)) {
        fchmodat(to, name, status->st_mode & 0777, 0);
        utimensat(to, name, (struct timespec[]){status->st_mtim, status->st_mtim}, 0);
    }
}

static bool copy_folder(const copying *job, DIR *folder, int to, unsigned depth);

static bool copy_inner_folder(const copying *job, int from, int to, const char *name,
                              unsigned depth) {
    int inner = mkdirat(to, name, 0700) == 0 ? open_folder(to, name) : -1;
    bool ok = (inner >= 0 || cs_fail_errno(job->error, name, errno)) &&
              (depth == MOST_DEPTH || copy_folder(job, list_folder(from, name), inner, depth + 1));
    close(inner);
    return ok;
}

/* Closes the folder, which may be NULL. */
static bool copy_folder(const copying *job, DIR *folder, int to, unsigned depth) {
    bool ok = true;
    struct stat status;
    for (const char *name;
         ok && folder && (name = next_entry(folder, AT_SYMLINK_NOFOLLOW, &status));) {
        int from = dirfd(folder);
        if (job->user && status.st_uid != job->user) {
            continue;
        }
        ok = S_ISDIR(status.st_mode)   ? copy_inner_folder(job, from, to, name, depth)
             : S_ISLNK(status.st_mode) ? copy_link(job, from, to, name)
                                       : !S_ISREG(status.st_mode) || copy_file(job, from, to, name);
        copy_status(job, to, name, &status);
    }
    if (folder) {
        closedir(folder);
    }
    return ok;
}

bool grade_copy_tree(const char *from, const char *to, uid_t user, cs_error *error) {
    int target = open_folder(AT_FDCWD, to);
    bool ok = (target >= 0 || cs_fail_errno(error, to, errno)) &&
              copy_folder(&(copying){user, error}, list_folder(AT_FDCWD, from), target, 0);
    close(target);
    return ok;
}

/* An empty file costs the disk something too. A sparse one, or a second name, costs all its length
 * once it is copied. */
static uint64_t bytes_of(const struct stat *status) {
    return cs_max(cs_max((uint64_t)status->st_blocks * BLOCK_BYTES, LEAST_BYTES),
                  (uint64_t)status->st_size);
}

static uint64_t measure_folder(DIR *folder, unsigned depth) {
    uint64_t bytes = 0;
    struct stat status;
    for (const char *name;
         folder && bytes < VAST && (name = next_entry(folder, AT_SYMLINK_NOFOLLOW, &status));) {
        bytes += cs_min(bytes_of(&status), VAST);
        if (S_ISDIR(status.st_mode)) {
            bytes += depth < MOST_DEPTH
                         ? measure_folder(list_folder(dirfd(folder), name), depth + 1)
                         : VAST;
        }
    }
    if (folder) {
        closedir(folder);
    }
    return cs_min(bytes, VAST);
}

uint64_t grade_folder_bytes(const char *path) {
    return measure_folder(list_folder(AT_FDCWD, path), 0);
}

static void list_strays(uid_t user, cs_words *paths) {
    static const char *const places[] = {"/tmp", "/var/tmp", "/dev/shm"};
    for (size_t i = 0; user && i < CS_COUNT_OF(places); i++) {
        DIR *folder = list_folder(AT_FDCWD, places[i]);
        struct stat status;
        for (const char *name;
             folder && (name = next_entry(folder, AT_SYMLINK_NOFOLLOW, &status));) {
            if (status.st_uid == user) {
                cs_words_add(paths, grade_join(places[i], name).text);
            }
        }
        if (folder) {
            closedir(folder);
        }
    }
}

uint64_t grade_stray_bytes(uid_t user) {
    cs_auto_words paths = {0};
    uint64_t bytes = 0;
    struct stat status;
    list_strays(user, &paths);
    for (size_t i = 0; i < paths.count && lstat(paths.words[i], &status) == 0; i++) {
        bytes = cs_min(bytes + cs_min(bytes_of(&status), VAST) + grade_folder_bytes(paths.words[i]),
                       VAST);
    }
    return bytes;
}

void grade_remove_strays(uid_t user) {
    cs_auto_words paths = {0};
    list_strays(user, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        cs_remove_tree(paths.words[i]);
    }
}

uint64_t grade_nameless_bytes(const char *process, dev_t disk, cs_map *seen) {
    DIR *folder = list_folder(AT_FDCWD, grade_join(process, "fd").text);
    uint64_t bytes = 0;
    struct stat status;
    while (folder && next_entry(folder, 0, &status)) {
        if (status.st_nlink == 0 && status.st_dev == disk && cs_map_add(seen, status.st_ino)) {
            bytes += (uint64_t)status.st_blocks * BLOCK_BYTES;
        }
    }
    if (folder) {
        closedir(folder);
    }
    return bytes;
}
