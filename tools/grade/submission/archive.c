#include "grade/submission/archive.h"

#include "base/file.h"
#include "base/number.h"
#include "grade/files.h"
#include "grade/submission/libarchive.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <unistd.h>

bool grade_looks_packed(const char *path) {
    enum { TAR_MAGIC_AT = 257 };
    static const char *const openings[] = {"PK\3\4", "\x1F\x8B", "BZh", "\3757zXZ"};
    char start[TAR_MAGIC_AT + sizeof "ustar"] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool is_packed = fd >= 0 && read(fd, start, sizeof start - 1) > 0 &&
                     cs_starts_with(start + TAR_MAGIC_AT, "ustar");
    close(fd);
    for (size_t i = 0; i < CS_COUNT_OF(openings); i++) {
        is_packed |= cs_starts_with(start, openings[i]);
    }
    return is_packed;
}

#ifdef HAVE_LIBARCHIVE

enum { BLOCK_BYTES = 1 << 16, LONGEST_NAME = 1000, LEAST_ON_DISK = 4096 };

#define NOT_WHOLE "it is not a whole zip or tar archive"

struct grade_archive {
    const grade_libarchive *call;
    struct archive *reader;
    grade_allowance *allowance;
    uint64_t size; /* of the present member, as its header has it */
};

static bool blame_archive(const grade_archive *archive, cs_error *error) {
    const char *cause = archive->call->error_string(archive->reader);
    cause = cause ? cause : "it is damaged";
    return CS_FAIL(error, "%s",
                   strstr(cause, "Unrecognized") ? NOT_WHOLE
                   : strstr(cause, "assphrase")  ? "it needs a password"
                                                 : cs_excerpt_string(cause).text);
}

static bool check_read(const grade_allowance *allowance, uint64_t more, cs_error *error) {
    return (more <= allowance->most_read && allowance->read + more <= allowance->most_read) ||
           CS_FAIL(error, "it expands past the limit of %s",
                   cs_show_size(allowance->most_read).text);
}

static bool check_room(const grade_allowance *allowance, uint64_t size, cs_error *error) {
    return (size <= allowance->largest || CS_FAIL(error, "it is larger than the limit of %s",
                                                  cs_show_size(allowance->largest).text)) &&
           (allowance->written + cs_max(size, LEAST_ON_DISK) <= allowance->most_written ||
            CS_FAIL(error, "with the others, it passes the limit of %s",
                    cs_show_size(allowance->most_written).text));
}

/* A header may understate the size, so the bytes are counted as they come. */
static bool copy_member(grade_archive *archive, int fd, cs_error *error) {
    grade_allowance *allowance = archive->allowance;
    char block[BLOCK_BYTES];
    uint64_t size = 0;
    for (ssize_t got; (got = archive->call->read_data(archive->reader, block, sizeof block));) {
        if (got < 0) {
            return blame_archive(archive, error);
        }
        size += (uint64_t)got;
        allowance->read += (uint64_t)got;
        if (!check_read(allowance, 0, error) || !check_room(allowance, size, error) ||
            !cs_write_all(fd, block, (size_t)got, cs_scratch_folder(), error)) {
            return false;
        }
    }
    allowance->written += cs_max(size, LEAST_ON_DISK);
    return true;
}

bool grade_save_member(const grade_member *member, const char *path, cs_error *error) {
    if (!check_room(member->archive->allowance, member->archive->size, error)) {
        return false;
    }
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0) {
        return errno == EEXIST ? CS_FAIL(error, "another member has its name")
                               : cs_fail_errno(error, cs_scratch_folder(), errno);
    }
    bool ok = copy_member(member->archive, fd, error);
    ok = (close(fd) == 0 || !ok || cs_fail_errno(error, cs_scratch_folder(), errno)) && ok;
    if (!ok) {
        unlink(path);
    }
    return ok;
}

/* Some archivers on Windows part names by backslashes. Gives the member's refusal. */
static const char *tidy_name(const char *given, cs_string *name) {
    cs_auto_words parts = {0};
    cs_words_split(&parts, given, "/\\");
    size_t kept = 0;
    for (size_t i = 0; i < parts.count; i++) {
        if (strcmp(parts.words[i], ".") != 0) {
            cs_string_add(name, "%s%s", kept++ ? "/" : "", parts.words[i]);
        }
    }
    return *given == '/' || cs_words_have(&parts, "..") ? "lies outside the archive"
           : !kept || parts.failed                      ? "has no name that can be read"
           : strlen(given) > LONGEST_NAME               ? "has a name of more than 1,000 bytes"
                                                        : NULL;
}

static void visit_member(grade_archive *archive, struct archive_entry *entry,
                         grade_member_visitor *visit, void *context) {
    const grade_libarchive *call = archive->call;
    const char *given = call->entry_pathname(entry);
    cs_string name = {""};
    grade_member member = {archive, name.text, tidy_name(given ? given : "", &name),
                           call->entry_filetype(entry) != AE_IFREG || call->entry_hardlink(entry)};
    if (!member.refusal && member.is_link) {
        member.refusal = "is not a plain file";
    }
    if (call->entry_filetype(entry) != AE_IFDIR && !(given && cs_ends_with(given, "\\"))) {
        visit(context, &member);
    }
}

/* In a compressed tar, even a member that is passed over must be inflated. */
static bool visit_members(grade_archive *archive, grade_member_visitor *visit, void *context,
                          cs_error *error) {
    const grade_libarchive *call = archive->call;
    grade_allowance *allowance = archive->allowance;
    bool is_compressed = call->filter_count(archive->reader) > 1;
    uint64_t earlier = allowance->read;
    struct archive_entry *entry;
    for (int status; (status = call->read_next_header(archive->reader, &entry)) != ARCHIVE_EOF;) {
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
            return blame_archive(archive, error);
        }
        if (++allowance->members > allowance->most_members) {
            return CS_FAIL(error, "it has more than the limit of %s members",
                           cs_show_count(allowance->most_members).text);
        }
        archive->size = (uint64_t)call->entry_size(entry);
        if (is_compressed) {
            allowance->read =
                cs_max(allowance->read, earlier + (uint64_t)call->filter_bytes(archive->reader, 0));
        }
        if (!check_read(allowance, is_compressed ? archive->size : 0, error)) {
            return false;
        }
        visit_member(archive, entry, visit, context);
    }
    return true;
}

static uint64_t little_endian(const unsigned char *bytes, size_t length) {
    return length ? *bytes | little_endian(bytes + 1, length - 1) << 8 : 0;
}

static bool has_signature(int fd, uint64_t place, const char *signature) {
    char found[4];
    return pread(fd, found, sizeof found, (off_t)place) == sizeof found &&
           memcmp(found, signature, sizeof found) == 0;
}

/* If a zip of zips is cut short, libarchive takes the last one within for the whole. But the record
 * that ends that one gives its directory's place from its own start, and not from the file's. */
static bool is_cut_zip(int fd) {
    enum { END_BYTES = 22, DIRECTORY_AT = 16, LOCATOR_BYTES = 20, ZIP64_END_AT = 8 };
    unsigned char tail[BLOCK_BYTES];
    struct stat status;
    if (!has_signature(fd, 0, "PK\3\4") || fstat(fd, &status) != 0) {
        return false;
    }
    off_t start = status.st_size > BLOCK_BYTES ? status.st_size - BLOCK_BYTES : 0;
    for (ssize_t at = pread(fd, tail, sizeof tail, start) - END_BYTES; at >= LOCATOR_BYTES; at--) {
        const unsigned char *locator = tail + at - LOCATOR_BYTES;
        if (memcmp(tail + at, "PK\5\6", 4) == 0) {
            return memcmp(locator, "PK\6\7", 4) == 0
                       ? !has_signature(fd, little_endian(locator + ZIP64_END_AT, 8), "PK\6\6")
                       : !has_signature(fd, little_endian(tail + at + DIRECTORY_AT, 4), "PK\1\2");
        }
    }
    return true;
}

/* A zip is read by its directory, so one that was cut short cannot pass for a smaller one. */
static bool start_reading(const grade_archive *archive, int fd, cs_error *error) {
    const grade_libarchive *call = archive->call;
    call->read_support_filter_bzip2(archive->reader);
    call->read_support_filter_gzip(archive->reader);
    call->read_support_filter_xz(archive->reader);
    call->read_support_format_tar(archive->reader);
    call->read_support_format_zip_seekable(archive->reader);
    return (!is_cut_zip(fd) || CS_FAIL(error, NOT_WHOLE)) &&
           (call->read_open_fd(archive->reader, fd, BLOCK_BYTES) == ARCHIVE_OK ||
            blame_archive(archive, error));
}

bool grade_read_archive(const char *path, grade_allowance *allowance, grade_member_visitor *visit,
                        void *context, cs_error *error) {
    grade_archive archive = {grade_load_libarchive(error), .allowance = allowance};
    if (!archive.call) {
        return false;
    }
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return cs_fail_errno(error, "reading it", errno);
    }
    /* libarchive gives names in the locale's encoding, or not at all. */
    locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t usual = uselocale(unicode);
    archive.reader = archive.call->read_new();
    bool ok = (archive.reader || CS_OUT_OF_MEMORY(error)) && start_reading(&archive, fd, error) &&
              visit_members(&archive, visit, context, error);
    archive.call->read_free(archive.reader);
    uselocale(usual);
    if (unicode) {
        freelocale(unicode);
    }
    close(fd);
    return ok;
}

#else

bool grade_save_member(const grade_member *member, const char *path, cs_error *error) {
    (void)member, (void)path;
    *error = (cs_error){"this cachesim was built without libarchive; on Debian, install "
                        "libarchive-dev and build it again",
                        CACHESIM_SYSTEM_ERROR};
    return false;
}

bool grade_read_archive(const char *path, grade_allowance *allowance, grade_member_visitor *visit,
                        void *context, cs_error *error) {
    (void)allowance, (void)visit, (void)context;
    return grade_save_member(NULL, path, error);
}

#endif
