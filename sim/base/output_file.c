#include "base/output_file.h"

#include "base/file.h"
#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define ZLIB_CONST
#include <zlib.h>
#ifdef HAVE_ISAL
#include <isa-l/igzip_lib.h>
#endif

enum { GZIP_WINDOW = 15 + 16, GZIP_LEVEL = 4, GZIP_MEMORY_LEVEL = 8 };
enum { DRAFT_ATTEMPTS = 10000, LONGEST_STEM = 100 };

struct cs_output {
    cs_text name;
    int descriptor; /* the program's own, if that is the target; else -1 */
    cs_text target; /* past any links, so that they stay */
    cs_text draft;  /* empty if the target is a pipe or device, which gets a copy at the end */
    int fd;
    enum { DRAFTING, CREATED, REPLACED } state; /* once REPLACED, `draft` is the old file */
    bool compressing;
    z_stream gzip;
    bool is_hurried;
    cs_text pending; /* for ISA-L, which takes it in large pieces */
    bool uses_isal;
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
    if (cs_ends_with(path, ".gz")) {
        output->compressing = deflateInit2(&output->gzip, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW,
                                           GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK;
        if (!output->compressing) {
            return CS_OUT_OF_MEMORY(error);
        }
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

static bool put(cs_output *output, const void *bytes, size_t length, cs_error *error) {
    const char *place = output->draft.bytes ? output->name.bytes : cs_scratch_folder();
    if (output->draft.bytes && output->fd < 0 &&
        (output->fd = open(output->draft.bytes, O_WRONLY | O_APPEND | O_CLOEXEC)) < 0) {
        return cs_fail_errno(error, place, errno);
    }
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

static bool set_level(cs_output *output, int level, cs_error *error) {
    z_stream *gzip = &output->gzip;
    unsigned char room[1];
    bool ok = put_compressed(output, NULL, 0, Z_BLOCK, error);
    gzip->next_out = room; /* it wants some, though nothing is left to write */
    gzip->avail_out = sizeof room;
    (void)deflateParams(gzip, level, Z_DEFAULT_STRATEGY);
    return ok && put(output, room, sizeof room - gzip->avail_out, error);
}

/* In a large file that hardly shrinks, a search for matches is most of the time, and in vain. */
static bool hurry_over_noise(cs_output *output, cs_error *error) {
    enum { LARGE_BYTES = 1 << 24, POOR_RATIO = 3 };
    z_stream *gzip = &output->gzip;
    if (output->is_hurried || gzip->total_out < LARGE_BYTES ||
        gzip->total_in / POOR_RATIO > gzip->total_out) {
        return true;
    }
    output->is_hurried = true;
    return set_level(output, Z_BEST_SPEED, error);
}

bool cs_output_squeeze(cs_output *output, cs_error *error) {
    return !output->compressing || set_level(output, Z_BEST_COMPRESSION, error);
}

#ifdef HAVE_ISAL
/* A gzip file may have any number of members, and this writes one. */
static bool put_member(cs_output *output, cs_error *error) {
    enum { WORK_BYTES = ISAL_DEF_LVL1_DEFAULT };
    size_t length = output->pending.length;
    size_t room = length + length / 8 + 1024;
    struct isal_zstream *stream = malloc(sizeof *stream + WORK_BYTES + room);
    if (!stream || output->pending.failed) {
        free(stream);
        return CS_OUT_OF_MEMORY(error);
    }
    uint8_t *packed = (uint8_t *)(stream + 1) + WORK_BYTES;
    isal_deflate_stateless_init(stream);
    stream->gzip_flag = IGZIP_GZIP;
    stream->level = 1;
    stream->level_buf = (uint8_t *)(stream + 1);
    stream->level_buf_size = WORK_BYTES;
    stream->next_in = (uint8_t *)output->pending.bytes;
    stream->avail_in = (uint32_t)length;
    stream->next_out = packed;
    stream->avail_out = (uint32_t)room;
    bool ok = (isal_deflate_stateless(stream) == COMP_OK || CS_OUT_OF_MEMORY(error)) &&
              put(output, packed, stream->total_out, error);
    free(stream);
    cs_text_truncate(&output->pending, 0);
    return ok;
}
#endif

static bool end_member(cs_output *output, cs_error *error) {
#ifdef HAVE_ISAL
    if (output->uses_isal) {
        return !output->pending.length || put_member(output, error);
    }
#endif
    return put_compressed(output, NULL, 0, Z_FINISH, error);
}

bool cs_output_hurry(cs_output *output, cs_error *error) {
    if (!output->compressing || output->is_hurried) {
        return true;
    }
    output->is_hurried = true;
#ifdef HAVE_ISAL
    bool ok = end_member(output, error);
    output->uses_isal = true;
    return ok;
#else
    return set_level(output, Z_BEST_SPEED, error);
#endif
}

bool cs_output_write(cs_output *output, const void *bytes, size_t length, cs_error *error) {
    enum { MEMBER_BYTES = 1 << 18 };
    if (output->uses_isal) {
        cs_text_append(&output->pending, bytes, length);
        return (!output->pending.failed || CS_OUT_OF_MEMORY(error)) &&
               (output->pending.length < MEMBER_BYTES || end_member(output, error));
    }
    return output->compressing ? put_compressed(output, bytes, length, Z_NO_FLUSH, error) &&
                                     hurry_over_noise(output, error)
                               : put(output, bytes, length, error);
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
    if ((output->compressing && !end_member(output, error)) || !close_draft(output, error)) {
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
    if (output->compressing) {
        deflateEnd(&output->gzip);
    }
    cs_text_free(&output->pending);
    cs_text_free(&output->name);
    cs_text_free(&output->target);
    cs_text_free(&output->draft);
    free(output);
}

const char *cs_output_draft(const cs_output *output) {
    return output->draft.bytes;
}
