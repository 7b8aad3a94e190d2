/* What binutils and ptxas know: host lines, readable names and register counts. */
#include "record/cuda/session.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_ORIGINS_SOUGHT = 256, NAMES_AT_ONCE = 256 };

/* Reads "/path/add.cu:20 (discriminator 2)". */
static bool take_origin(char *line, cuda_origin *origin, cs_symbols *symbols) {
    char *colon = strrchr(line, ':');
    if (!colon) {
        return false;
    }
    *colon = 0;
    uint64_t number = strtoull(colon + 1, NULL, 10);
    if (!number || ptx_is_system_path(line)) {
        return false;
    }
    origin->line = number;
    (void)snprintf(origin->file, sizeof origin->file, "%s", cs_base_name(line));
    cs_add_source_text(symbols, origin->file, line);
    return true;
}

static void seek_origin(cuda_session *session, cuda_origin *origin) {
    const uint64_t *callers = session->question.callers;
    cs_words command = {0};
    cs_auto_text output = {0};
    cs_error ignored;
    CS_WORDS_ADD(&command, "addr2line", "-i", "-e", session->build.program);
    for (size_t i = 0; i < CUDA_CALLERS; i++) {
        cs_words_printf(&command, "%" PRIx64, callers[i]);
    }
    char *rest = cs_process_run(&command, NULL, &output, &ignored) ? output.bytes : NULL;
    while (rest && !take_origin(strsep(&rest, "\n"), origin, session->device.symbols)) {
    }
}

cuda_origin *cuda_origin_of(cuda_session *session) {
    uint64_t key = 0;
    for (size_t i = 0; i < CUDA_CALLERS; i++) {
        key = cs_hash_on(key, session->question.callers[i]);
    }
    size_t count = session->origins.count;
    cuda_origin *origin = cs_map_insert(&session->origins, key);
    if (origin && session->origins.count > count && count < MOST_ORIGINS_SOUGHT) {
        seek_origin(session, origin);
    }
    return origin;
}

cs_string cuda_show_origin(cuda_session *session) {
    const cuda_origin *origin = cuda_origin_of(session);
    return origin && origin->line ? cs_show_place(origin->file, origin->line)
                                  : cs_show_place("an unknown line", 0);
}

/* What follows the first & after the call's name: d_a in cudaMalloc((void **)&d_a, size). */
static cs_string name_in_line(const char *text, uint64_t line) {
    text = cs_line_numbered(text, line);
    const char *end = text ? text + strcspn(text, "\n") : NULL;
    const char *at = text ? strstr(text, "cuda") : NULL;
    at = at && at < end ? memchr(at, '&', (size_t)(end - at)) : NULL;
    at = at ? at + strspn(at, "& (") : "";
    size_t length = strcspn(at, ",) \t\r\n");
    return length ? cs_excerpt_of(at, length) : cs_excerpt_string("(unnamed)");
}

uint32_t cuda_name_allocation(cuda_session *session, const char *storage, uint64_t bytes) {
    cs_symbols *symbols = session->device.symbols;
    cuda_origin *origin = cuda_origin_of(session);
    if (origin && !origin->is_named) {
        cs_string name = name_in_line(cs_find_source_text(symbols, origin->file), origin->line);
        origin->variable = cs_add_variable(
            symbols, (cs_variable){name.text, storage, origin->file, origin->line, bytes});
        origin->is_named = true;
    }
    return origin ? origin->variable : session->device.no_variable;
}

static void demangle_some(ptx_module *module, const char **names, size_t count) {
    cs_words command = {0};
    cs_auto_text output = {0};
    cs_error ignored;
    CS_WORDS_ADD(&command, "c++filt", "-p", "--");
    for (size_t i = 0; i < count; i++) {
        cs_words_add(&command, names[i]);
    }
    char *kept = cs_process_run(&command, NULL, &output, &ignored) && output.bytes
                     ? ptx_allocate(module, output.length + 1)
                     : NULL;
    if (kept) {
        char *rest = memcpy(kept, output.bytes, output.length);
        for (size_t i = 0; i < count && *rest; i++) {
            names[i] = rest;
            rest += strcspn(rest, "\n");
            *rest = 0;
            rest += rest < kept + output.length;
        }
    }
}

/* nvcc hides what has internal linkage in a namespace whose name changes with each build. */
static const char *without_hidden_scope(const char *name) {
    const char *scope = strstr(name, "::");
    bool is_hidden = cs_starts_with(name, "_INTERNAL_") || *name == '(';
    return scope && is_hidden ? without_hidden_scope(scope + 2) : name;
}

const char **cuda_demangle(ptx_module *module) {
    size_t count = module->variable_count + module->function_count;
    const char **names = ptx_allocate(module, count * sizeof *names);
    for (size_t i = 0; names && i < count; i++) {
        names[i] = i < module->variable_count ? module->variables[i].name
                                              : module->functions[i - module->variable_count].name;
    }
    for (size_t done = 0; names && done < count; done += NAMES_AT_ONCE) {
        demangle_some(module, names + done, cs_min(count - done, NAMES_AT_ONCE));
    }
    for (size_t i = 0; names && i < count; i++) {
        if (i >= module->variable_count) {
            module->functions[i - module->variable_count].shown = without_hidden_scope(names[i]);
        } else if (strrchr(names[i], ':')) {
            names[i] = strrchr(names[i], ':') + 1;
        }
    }
    return names;
}

void cuda_count_registers(cuda_session *session, cs_text *report) {
    cs_temp_folder *temp = &session->request->temp;
    const char *compiler = session->build.compiler;
    cs_error ignored;
    const char *ptx = cs_temp_folder_write(temp, "module.ptx", cs_text_string(&session->given),
                                           session->given.length, &ignored);
    const char *binary = cs_temp_folder_path(temp, "module.cubin", &ignored);
    if (!ptx || !binary) {
        return;
    }
    cs_words command = {0};
    cs_words_printf(&command, "%.*sptxas", (int)(cs_base_name(compiler) - compiler), compiler);
    cs_words_printf(&command, "-arch=sm_%u", session->build.capability);
    CS_WORDS_ADD(&command, "-v", ptx, "-o", binary);
    for (size_t i = 0; i < session->request->flags.count; i++) {
        const char *flag = session->request->flags.words[i];
        if (strstr(flag, "-maxrregcount=")) {
            cs_words_add(&command, flag);
        }
    }
    cs_process_run(&command, &temp->settings, report, &ignored);
}

uint32_t cuda_registers_in(const cs_text *report, const char *kernel) {
    cs_auto_text lead = {0};
    cs_text_printf(&lead, "entry function '%s'", kernel);
    const char *at = lead.failed ? NULL : strstr(cs_text_string(report), lead.bytes);
    at = at ? strstr(at, "Used ") : NULL;
    return at ? (uint32_t)cs_min(strtoul(at + strlen("Used "), NULL, 10), UINT8_MAX) : 0;
}
