/* Tells a failed build that is our limit from one that is the program's mistake. */
#include "record/cuda/compile/job.h"
#include "record/cuda/compile/stamp.h"
#include "record/names/demangle.h"

#include <ctype.h>

#define CROSSES_FILES                                                                              \
    "device code that is shared between files is not supported; define it in a header, or "        \
    "include one file in the other"

static const struct {
    const char *prefix;
    const char *library; /* NULL where we have a part of it */
} families[] = {
    {"cuda"},
    {"cublas"},
    {"cufft", "cuFFT"},
    {"curand", "cuRAND's host library"},
    {"cusparse", "cuSPARSE"},
    {"cusolver", "cuSOLVER"},
    {"cudnn", "cuDNN"},
    {"cu", "the driver API"},
};

bool cuda_blame_name(const char *name, size_t length, cs_error *error) {
    cs_string shown = cs_excerpt_of(name, length);
    if (cs_ends_with(shown.text, "_v2")) {
        shown.text[strlen(shown.text) - strlen("_v2")] = 0;
    }
    for (size_t i = 0; i < CS_COUNT_OF(families); i++) {
        const char *prefix = families[i].prefix;
        if (!cs_starts_with(name, prefix) || !isupper((unsigned char)name[strlen(prefix)])) {
            continue;
        }
        if (families[i].library) {
            cs_error_set(error, "%s is not supported, nor is the rest of %s", shown.text,
                         families[i].library);
        } else {
            cs_error_set(error, "%s is not supported; cachesim-cuda(7) lists the calls that are",
                         shown.text);
        }
        return true;
    }
    return false;
}

/* A call that we lack shows as a name that the compiler or the linker does not know. */
static void blame_missing_call(const char *output, cs_error *error) {
    static const char *const leads[] = {"undefined reference to `", "undeclared identifier '",
                                        "unknown type name '", "undefined symbol: "};
    for (size_t i = 0; i < CS_COUNT_OF(leads); i++) {
        for (const char *at = output; (at = strstr(at, leads[i]));) {
            at += strlen(leads[i]);
            size_t length = strcspn(at, "'(\n");
            /* One with a list of parameters is C++, and so the program's own. */
            if (at[length] != '(' && cuda_blame_name(at, length, error)) {
                return;
            }
        }
    }
}

static bool has_any(const char *output, const char *const *signs) {
    while (*signs && !strstr(output, *signs)) {
        signs++;
    }
    return *signs != NULL;
}

#define HAS_ANY(output, ...) has_any(output, (const char *const[]){__VA_ARGS__, NULL})

/* CUDA 13 has dropped or changed these, and much course code is older. */
static bool needs_older_toolkit(const char *output) {
    return HAS_ANY(output, "\"cudaMemLocation\"", "\"cudaThreadSynchronize\"", "\"clockRate\"",
                   "\"memoryClockRate\"", "\"deviceOverlap\"", "\"computeMode\"",
                   "\"kernelExecTimeoutEnabled\"", "identifier \"__shfl", "without '.sync'") ||
           (strstr(output, "cudaDeviceProp") && strstr(output, "has no member named"));
}

static bool lacks_toolkit_header(const char *output) {
    return strstr(output, "' file not found") &&
           HAS_ANY(output, "error: 'cu", "error: 'thrust/", "error: 'nv", "error: 'mma.h",
                   "error: 'cooperative_groups/");
}

/* The interpreter serves these, or names them if they are called. */
static bool is_ours_to_serve(const char *name) {
    static const char *const served[] = {"vprintf", "malloc", "free", "__assertfail", NULL};
    return cs_word_index(name, served) >= 0 || cs_starts_with(name, "cachesim_") ||
           cs_starts_with(name + strspn(name, "_"), "cuda");
}

static cs_string demangled(const char *symbol) {
    cs_auto_words names = {0};
    demangle(&symbol, 1, &names);
    return cs_excerpt_string(names.count ? names.words[0] : symbol);
}

bool cuda_check_self_contained(const char *source, const char *object, cs_error *error) {
    cs_auto_text bytes = {0};
    if (!cs_text_read_file(&bytes, object, SIZE_MAX, error)) {
        return false;
    }
    for (const char *at = bytes.bytes; (at = cuda_find_from(&bytes, at, "\n.extern ")); at++) {
        cs_string line = cs_string_of("%.*s", (int)strcspn(at + 1, "[;\n"), at + 1);
        const char *last = strrchr(line.text, ' ') + 1;
        cs_string name = cs_string_of("%.*s", (int)strcspn(last, "("), last);
        if (!strstr(line.text, " .shared ") && !is_ours_to_serve(name.text)) {
            return CS_FAIL(error, "%s uses %s of another file: " CROSSES_FILES, source,
                           demangled(name.text).text);
        }
    }
    return true;
}

void cuda_explain_failure(const cuda_job *job, const char *output) {
    cs_error *error = job->error;
    if (HAS_ANY(output, "Unresolved extern function", "is treated as a static definition")) {
        cs_error_reword(error, "%s; " CROSSES_FILES, error->message);
    } else if (!job->build->is_nvcc && lacks_toolkit_header(output)) {
        cs_error_reword(error,
                        "%s; headers of the CUDA toolkit, other than its runtime's, need nvcc",
                        error->message);
    } else if (job->build->is_nvcc && needs_older_toolkit(output)) {
        cs_error_reword(error,
                        "%s; the program seems written for an older CUDA, which --compiler clang "
                        "takes, as does cc with CACHESIM_COMPILER=clang",
                        error->message);
    }
    blame_missing_call(output, error);
}
