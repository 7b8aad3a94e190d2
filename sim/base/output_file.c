#include "base/output_file.h"

#include "base/file.h"
#include "base/text_buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WINDOW = 15 + 16, GZIP_LEVEL = 4, GZIP_MEMORY_LEVEL = 8, DRAFT_ATTEMPTS = 100 };

struct cs_output {
    const char *name;
    char *target;  /* NULL for standard output */
    cs_text draft; /* empty if the target is a pipe or device, which gets a copy at the end */
    int fd;
    bool compressing;
    z_stream gzip;
};

static bool open_draft(cs_output *output, const struct stat *existing, cs_error *error) {
    if (existing && access(output->target, W_OK) != 0) {
        return cs_fail_errno(error, output->name, errno);
    }
    for (int attempt = 0; output->fd < 0; attempt++) {
        cs_text_truncate(&output->draft, 0);
        cs_text_printf(&output->draft, "%s.%ld-%d.part", output->target, (long)getpid(), attempt);
        if (output->draft.failed) {
            cs_text_free(&output->draft);
            return CS_OUT_OF_MEMORY(error);
        }
        output->fd = open(output->draft.bytes, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (output->fd < 0 && (errno != EEXIST || attempt == DRAFT_ATTEMPTS)) {
            cs_fail_errno(error, output->name, errno);
            cs_text_free(&output->draft);
            return false;
        }
    }
    if (existing) {
        (void)fchmod(output->fd, existing->st_mode & 0777);
    }
    return true;
}

static bool start(cs_output *output, const char *path, cs_error *error) {
    struct stat status;
    bool exists = path && stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode)) {
        return cs_fail_errno(error, path, EISDIR);
    }
    if (path &&
        (cs_ends_with(path, ".zst") || cs_ends_with(path, ".xz") || cs_ends_with(path, ".bz2"))) {
        return CS_FAIL(error, "%s: cachesim compresses only with gzip; name the file .gz", path);
    }
    bool regular = path && (!exists || S_ISREG(status.st_mode));
    if (path) {
        /* Through a link, replace the file and keep the link. */
        output->target = exists && regular ? realpath(path, NULL) : strdup(path);
        if (!output->target) {
            return cs_fail_errno(error, path, errno);
        }
    }
    if (path && cs_ends_with(path, ".gz")) {
        output->compressing = deflateInit2(&output->gzip, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW,
                                           GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK;
        if (!output->compressing) {
            return CS_OUT_OF_MEMORY(error);
        }
    }
    if (regular) {
        return open_draft(output, exists ? &status : NULL, error);
    }
    output->fd = cs_scratch_file(error);
    return output->fd >= 0;
}

cs_output *cs_output_open(const char *path, cs_error *error) {
    cs_output *output = cs_zeroed(sizeof *output, error);
    if (!output) {
        return NULL;
    }
    if (path && strcmp(path, "-") == 0) {
        path = NULL;
    }
    output->name = path ? path : "standard output";
    output->fd = -1;
    if (!start(output, path, error)) {
        cs_output_close(output);
        return NULL;
    }
    return output;
}

static bool put(cs_output *output, const void *bytes, size_t length, cs_error *error) {
    const char *place = output->draft.bytes ? output->name : cs_scratch_folder();
    return cs_write_all(output->fd, bytes, length, place, error);
}

static bool put_compressed(cs_output *output, const void *bytes, size_t length, int flush,
                           cs_error *error) {
    unsigned char block[1 << 15];
    output->gzip.next_in = bytes;
    output->gzip.avail_in = (uInt)length;
    do {
        output->gzip.next_out = block;
        output->gzip.avail_out = sizeof block;
        (void)deflate(&output->gzip, flush); /* it fails only on a broken stream */
        if (!put(output, block, sizeof block - output->gzip.avail_out, error)) {
            return false;
        }
    } while (output->gzip.avail_out == 0);
    return true;
}

bool cs_output_write(cs_output *output, const void *bytes, size_t length, cs_error *error) {
    return output->compressing ? put_compressed(output, bytes, length, Z_NO_FLUSH, error)
                               : put(output, bytes, length, error);
}

static bool copy_out(cs_output *output, cs_error *error) {
    int to = output->target ? open(output->target, O_WRONLY | O_CLOEXEC) : dup(STDOUT_FILENO);
    if (to < 0) {
        return cs_fail_errno(error, output->name, errno);
    }
    lseek(output->fd, 0, SEEK_SET);
    bool ok = cs_copy_all(output->fd, cs_scratch_folder(), to, output->name, error);
    close(to);
    return ok;
}

bool cs_output_commit(cs_output *output, cs_error *error) {
    if (output->compressing && !put_compressed(output, "", 0, Z_FINISH, error)) {
        return false;
    }
    if (!output->draft.bytes) {
        return copy_out(output, error);
    }
    int fd = output->fd;
    output->fd = -1;
    if (close(fd) != 0 || rename(output->draft.bytes, output->target) != 0) {
        return cs_fail_errno(error, output->name, errno);
    }
    cs_text_truncate(&output->draft, 0);
    return true;
}

void cs_output_close(cs_output *output) {
    if (!output) {
        return;
    }
    if (output->fd >= 0) {
        close(output->fd);
    }
    if (output->draft.length > 0) {
        unlink(output->draft.bytes);
    }
    if (output->compressing) {
        deflateEnd(&output->gzip);
    }
    cs_text_free(&output->draft);
    free(output->target);
    free(output);
}

const char *cs_output_draft(const cs_output *output) {
    return output->draft.bytes;
}
