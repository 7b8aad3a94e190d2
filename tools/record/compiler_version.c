#include "record/compiler_version.h"

#include "base/process.h"

#include <stdio.h>

static const struct {
    const char *name;
    unsigned oldest;
    const char *macros[3]; /* that spell its version */
} families[] = {
    [COMPILER_GCC] = {"gcc", 11, {"__GNUC__ ", "__GNUC_MINOR__ ", "__GNUC_PATCHLEVEL__ "}},
    [COMPILER_CLANG] = {"clang",
                        14,
                        {"__clang_major__ ", "__clang_minor__ ", "__clang_patchlevel__ "}},
    [COMPILER_NVCC] = {"nvcc", 12},
};

static const char *after(const char *text, const char *lead) {
    const char *at = strstr(text, lead);
    return at ? at + strlen(lead) : "";
}

/* Macros, since each distributor words --version in its own way. Clang has gcc's too. */
static void read_macros(const char *text, compiler_identity *found) {
    bool is_clang = strstr(text, families[COMPILER_CLANG].macros[0]);
    found->family = is_clang ? COMPILER_CLANG : COMPILER_GCC;
    const char *const *macros = families[found->family].macros;
    (void)snprintf(found->version, sizeof found->version, "%lu.%lu.%lu",
                   strtoul(after(text, macros[0]), NULL, 10),
                   strtoul(after(text, macros[1]), NULL, 10),
                   strtoul(after(text, macros[2]), NULL, 10));
}

static void read_nvcc_banner(const char *text, compiler_identity *found) {
    const char *release = after(text, "release ");
    found->family = COMPILER_NVCC;
    (void)snprintf(found->version, sizeof found->version, "%.*s",
                   (int)strspn(release, "0123456789."), release);
}

static bool ask(const char *command, compiler_identity *found, cs_error *error) {
    bool is_nvcc = strstr(cs_base_name(command), "nvcc");
    cs_words question = {0};
    cs_auto_text answer = {0};
    if (is_nvcc) {
        CS_WORDS_ADD(&question, command, "--version");
    } else {
        CS_WORDS_ADD(&question, command, "-dM", "-E", "-x", "c", "/dev/null");
    }
    bool answered = cs_process_run(&question, NULL, &answer, error);
    if (!answered) {
        (void)fputs(cs_text_string(&answer), stderr);
    }
    (is_nvcc ? read_nvcc_banner : read_macros)(cs_text_string(&answer), found);
    return answered;
}

/* Debian keeps clang 14 as llvm-14/bin/clang. Merely starting it would slow a short recording by a
 * tenth. */
static bool read_path(const char *command, compiler_identity *found) {
    char *path = realpath(cs_process_find(command).text, NULL);
    const char *number = after(path ? path : "", "/usr/lib/llvm-");
    int digits = (int)strspn(number, "0123456789");
    bool is_known = digits && strcmp(number + digits, "/bin/clang") == 0;
    found->family = COMPILER_CLANG;
    (void)snprintf(found->version, sizeof found->version, "%.*s", digits, number);
    free(path);
    return is_known;
}

bool compiler_identify(const char *command, bool needs_all_digits, compiler_identity *found,
                       cs_error *error) {
    if ((needs_all_digits || !read_path(command, found)) && !ask(command, found, error)) {
        return false;
    }
    found->name = families[found->family].name;
    found->major = (unsigned)strtoul(found->version, NULL, 10);
    unsigned oldest = families[found->family].oldest;
    if (found->major == 0) {
        return CS_FAIL(error, "%s is neither clang, gcc nor nvcc", cs_excerpt_string(command).text);
    }
    return found->major >= oldest ||
           CS_FAIL(error, "%s is version %s, and recording needs %s %u or later",
                   cs_excerpt_string(command).text, found->version, found->name, oldest);
}
