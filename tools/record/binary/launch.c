#include "record/binary/launch.h"

#include "base/file.h"
#include "config.h"
#include "record/child_process.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#ifdef VALGRIND_PLATFORM
static const char tool_suffix[] = "-" VALGRIND_PLATFORM;
#else
static const char tool_suffix[] = "";
#endif

/* Its path without the suffix, or empty. It is beside a cachesim that is not installed. */
static cs_string find_tool(void) {
    char own[PATH_MAX];
    int folder = realpath("/proc/self/exe", own) ? (int)(cs_base_name(own) - own) : 0;
    const cs_string places[] = {cs_string_of("%.*scachesim", folder, own),
                                cs_string_of("%.*s../libexec/cachesim/cachesim", folder, own),
                                cs_string_of("%s/cachesim", CS_TOOL_FOLDER)};
    for (size_t i = 0; i < CS_COUNT_OF(places); i++) {
        if (cs_process_exists(cs_string_of("%s%s", places[i].text, tool_suffix).text)) {
            return places[i];
        }
    }
    return (cs_string){""};
}

static bool is_32_bit(const char *path) {
    char start[EI_NIDENT] = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool is_elf = read(fd, start, sizeof start) > 0 && memcmp(start, ELFMAG, SELFMAG) == 0;
    close(fd);
    return is_elf && start[EI_CLASS] == ELFCLASS32;
}

bool check_valgrind(const record_request *request, cs_error *error) {
    const char *need = request->built ? "a program that 'cachesim cc' did not build" : "--binary";
    if (!*tool_suffix) {
        return CS_FAIL(error,
                       "%s needs Valgrind, and this cachesim was built without it\n"
                       "  install valgrind (on Fedora, also valgrind-devel), then configure and "
                       "build cachesim again",
                       need);
    }
    if (!cs_process_exists("valgrind")) {
        return CS_FAIL(error, "%s needs Valgrind, which is not on PATH; install valgrind", need);
    }
    if (!*find_tool().text) {
        return CS_FAIL(error, "%s needs cachesim%s, which is neither beside cachesim nor in %s",
                       need, tool_suffix, CS_TOOL_FOLDER);
    }
    return !request->built || !is_32_bit(cs_process_find(request->built).text) ||
           CS_FAIL(error, "%s: only 64-bit programs can be recorded", request->built);
}

/* Valgrind starts again after an exec, which may be in another folder. */
static cs_string from_root(const char *path) {
    char whole[PATH_MAX];
    return cs_string_of("%s", *path != '/' && realpath(path, whole) ? whole : path);
}

/* Valgrind takes a % there for the start of a pattern. */
static void add_log_option(cs_words *command, const char *path) {
    cs_auto_text escaped = {0};
    for (; *path; path++) {
        cs_text_repeat(&escaped, *path, *path == '%' ? 2 : 1);
    }
    cs_words_printf(command, "--log-file=%s", cs_text_string(&escaped));
}

pid_t start_under_valgrind(const record_request *request, tool_ends ends, cs_error *error) {
    cs_auto_words command = {0};
    cs_auto_text to_root = {0};
    /* Valgrind looks for a tool in its own folder, so the name climbs out of that. VALGRIND_LIB
     * would also do, but the program would see it, and load other files than it does under
     * Cachegrind. */
    enum { DEEPEST_FOLDER = 16 };
    for (int i = 0; i < DEEPEST_FOLDER; i++) {
        cs_text_add(&to_root, i ? "/.." : "..");
    }
    CS_WORDS_ADD(&command, "valgrind", "--command-line-only=yes", "--quiet", "--vgdb=no",
                 "--fair-sched=try", "--show-below-main=yes", "--trace-children=yes",
                 "--child-silent-after-fork=yes", "--sigill-diagnostics=yes");
    cs_words_printf(&command, "--tool=%s%s", cs_text_string(&to_root), find_tool().text);
    cs_words_printf(&command, "--channel=%d,%d", ends.memory, ends.socket);
    add_log_option(&command, from_root(ends.log).text);
    cs_words_add(&command, request->executable);
    cs_words_extend(&command, &request->arguments);
    cs_auto_words settings = {0};
    if (*cs_scratch_folder() != '/') {
        cs_words_printf(&settings, "TMPDIR=%s", from_root(cs_scratch_folder()).text);
    }
    return child_start(NULL, &command, &settings, -1, error);
}
