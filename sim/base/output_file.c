#include "base/output_file.h"

#include "base/file.h"
#include "base/gzip_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DRAFT_ATTEMPTS = 10000, LONGEST_STEM = 100 };

struct cs_output {
    cs_text name;
    int descriptor; /* the program's own, if that is the target; else -1 */
    cs_text target; /* past any links, so that they stay */
    cs_text draft;  /* empty if the target is a pipe or device, which gets a copy at the end */
    int fd;
    enum { DRAFTING, CREATED, REPLACED } state; /* once REPLACED, `draft` is the old file */
    cs_gzip_writer *gzip;                       /* or NULL */
};

/* Makes a new file beside the target. Its name must fit, however long the target's is. */
static int create_beside(const cs_output *output, cs_text *path, cs_error *error) {
    const char *target = output->target.bytes;
    const char *stem = cs_base_name(target);
    size_t length = strnlen(stem, LONGEST_STEM);
    while (length > 0 && (stem[length] & 0xC0) == 0x80) {
        length--; /* to a whole UTF-8 character */
    }
    int fd = -1;
    for (int attempt = 0; fd < 0; attempt++) {
        cs_text_truncate(path, 0);
        cs_text_printf(path, "%.*s.%ld-%d.part", (int)(stem + length - target), target,
                       (long)getpid(), attempt);
        fd = path->failed ? -1 : open(path->bytes, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd < 0 && (errno != EEXIST || attempt == DRAFT_ATTEMPTS)) {
            cs_fail_errno(error, output->name.bytes, errno);
            cs_text_free(path);
            break;
        }
    }
    return fd;
}

static bool open_scratch(cs_output *output, cs_error *error) {
    output->fd = cs_scratch_file(error);
    return output->fd >= 0;
}

static bool start_descriptor(cs_output *output, cs_error *error) {
    int flags = fcntl(output->descriptor, F_GETFL);
    return flags >= 0 && (flags & O_ACCMODE) != O_RDONLY
               ? open_scratch(output, error)
               : cs_fail_errno(error, output->name.bytes, EBADF);
}

static bool start_path(cs_output *output, const char *path, cs_error *error) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT) {
        return cs_fail_errno(error, path, errno);
    }
    if (exists && S_ISDIR(status.st_mode)) {
        return cs_fail_errno(error, path, EISDIR);
    }
    if (exists && !S_ISREG(status.st_mode)) {
        return open_scratch(output, error);
    }
    cs_follow_links(path, &output->target);
    if (output->target.failed) {
        return CS_OUT_OF_MEMORY(error);
    }
    output->fd = create_beside(output, &output->draft, error);
    if (output->fd >= 0 && exists) {
        (void)fchmod(output->fd, status.st_mode & 0777);
    }
    return output->fd >= 0;
}

static bool put(void *context, const void *bytes, size_t length, cs_error *error) {
    cs_output *output = context;
    const char *place = output->draft.bytes ? output->name.bytes : cs_scratch_folder();
    if (output->draft.bytes && output->fd < 0 &&
        (output->fd = open(output->draft.bytes, O_WRONLY | O_APPEND | O_CLOEXEC)) < 0) {
        return cs_fail_errno(error, place, errno);
    }
    return cs_write_all(output->fd, bytes, length, place, error);
}

static bool start(cs_output *output, const char *path, cs_error *error) {
    bool is_standard = strcmp(path, "-") == 0;
    cs_text_add(&output->name, is_standard ? "standard output" : path);
    if (output->name.failed) {
        return CS_OUT_OF_MEMORY(error);
    }
    if (!*path) {
        return CS_FAIL(error, "the name of the output is empty");
    }
    if (cs_ends_with(path, ".zst") || cs_ends_with(path, ".xz") || cs_ends_with(path, ".bz2")) {
        return CS_FAIL(error, "%s: cachesim compresses only with gzip; name the file .gz", path);
    }
    if (cs_ends_with(path, ".gz") && !(output->gzip = cs_gzip_writer_new(put, output))) {
        return CS_OUT_OF_MEMORY(error);
    }
    output->descriptor = is_standard ? STDOUT_FILENO : cs_descriptor_named(path);
    return output->descriptor >= 0 ? start_descriptor(output, error)
                                   : start_path(output, path, error);
}

cs_output *cs_output_open(const char *path, cs_error *error) {
    cs_output *output = cs_zeroed(sizeof *output, error);
    if (!output) {
        return NULL;
    }
    output->fd = -1;
    if (!start(output, path ? path : "-", error)) {
        cs_output_close(output);
        return NULL;
    }
    return output;
}

bool cs_output_write(cs_output *output, const void *bytes, size_t length, cs_error *error) {
    return output->gzip ? cs_gzip_write(output->gzip, bytes, length, error)
                        : put(output, bytes, length, error);
}

bool cs_output_squeeze(cs_output *output, cs_error *error) {
    return !output->gzip || cs_gzip_squeeze(output->gzip, error);
}

bool cs_output_hurry(cs_output *output, cs_error *error) {
    return !output->gzip || cs_gzip_hurry(output->gzip, error);
}

/* Some file systems report a full disk only here. */
static bool close_draft(cs_output *output, cs_error *error) {
    if (!output->draft.bytes || output->fd < 0) {
        return true;
    }
    int fd = output->fd;
    output->fd = -1;
    return close(fd) == 0 || cs_fail_errno(error, output->name.bytes, errno);
}

bool cs_output_fill(cs_output *output, const cs_text *text, cs_error *error) {
    return (!text->failed || CS_OUT_OF_MEMORY(error)) &&
           cs_output_write(output, text->bytes, text->length, error) && close_draft(output, error);
}

/* Opening /dev/stdout anew would lose the shell's place in the file. */
static bool copy_out(cs_output *output, cs_error *error) {
    const char *name = output->name.bytes;
    int to = output->descriptor >= 0 ? dup(output->descriptor) : open(name, O_WRONLY | O_CLOEXEC);
    if (to < 0) {
        return cs_fail_errno(error, name, errno);
    }
    lseek(output->fd, 0, SEEK_SET);
    bool ok = cs_copy_all(output->fd, cs_scratch_folder(), to, name, error);
    close(to);
    return ok;
}

/* The draft and the old file change places. With a link, the target is never absent meanwhile, but
 * not every file system has links, and we might be unable to remove one to another user's file. */
static bool replace(cs_output *output, bool is_ours, cs_error *error) {
    const char *target = output->target.bytes;
    cs_auto_text old = {0};
    int fd = create_beside(output, &old, error);
    if (fd < 0) {
        return false;
    }
    close(fd);
    unlink(old.bytes);
    bool is_linked = is_ours && link(target, old.bytes) == 0;
    if (!is_linked && rename(target, old.bytes) != 0) {
        return cs_fail_errno(error, output->name.bytes, errno);
    }
    if (rename(output->draft.bytes, target) != 0) {
        cs_fail_errno(error, output->name.bytes, errno);
        (void)(is_linked ? unlink(old.bytes) : rename(old.bytes, target));
        return false;
    }
    (void)rename(old.bytes, output->draft.bytes);
    output->state = REPLACED;
    return true;
}

bool cs_output_commit(cs_output *output, cs_error *error) {
    if ((output->gzip && !cs_gzip_finish(output->gzip, error)) || !close_draft(output, error)) {
        return false;
    }
    if (!output->draft.bytes) {
        return copy_out(output, error);
    }
    struct stat status;
    if (stat(output->target.bytes, &status) == 0 && !S_ISDIR(status.st_mode)) {
        return replace(output, status.st_uid == geteuid(), error);
    }
    if (rename(output->draft.bytes, output->target.bytes) != 0) {
        return cs_fail_errno(error, output->name.bytes, errno);
    }
    output->state = CREATED;
    return true;
}

void cs_output_undo(cs_output *output) {
    if (output->state == REPLACED) {
        (void)rename(output->draft.bytes, output->target.bytes);
    } else if (output->state == CREATED) {
        unlink(output->target.bytes);
    }
    output->state = DRAFTING;
}

void cs_output_close(cs_output *output) {
    if (!output) {
        return;
    }
    if (output->fd >= 0) {
        close(output->fd);
    }
    if (output->draft.bytes) {
        unlink(output->draft.bytes);
    }
    cs_gzip_writer_free(output->gzip);
    cs_text_free(&output->name);
    cs_text_free(&output->target);
    cs_text_free(&output->draft);
    free(output);
}

const char *cs_output_draft(const cs_output *output) {
    return output->draft.bytes;
}
