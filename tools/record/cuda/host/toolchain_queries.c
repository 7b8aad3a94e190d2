/* What binutils know: host lines and readable names. */
#include "record/cuda/host/session.h"
#include "record/names/demangle.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_ORIGINS_SOUGHT = 256 };
enum { ALLOCATION_ALIGNMENT = 256 }; /* as NVIDIA promises */

uint64_t cuda_hash_callers(const uint64_t *callers) {
    uint64_t key = 0;
    for (size_t i = 0; i < CUDA_CALLERS; i++) {
        key = cs_hash_on(key, callers[i]);
    }
    return key;
}

/* The places of some calls, innermost first, a line for each. */
static char *list_calls(const cuda_session *session, const uint64_t *callers, cs_text *output) {
    cs_words command = {0};
    cs_error ignored;
    if (session->origins.count > MOST_ORIGINS_SOUGHT) {
        return NULL;
    }
    CS_WORDS_ADD(&command, "addr2line", "-i", "-e", session->build.program);
    for (size_t i = 0; i < CUDA_CALLERS; i++) {
        cs_words_printf(&command, "%" PRIx64, callers[i]);
    }
    return cs_process_run(&command, NULL, output, &ignored) ? output->bytes : NULL;
}

/* Takes the next of the user's own, from lines such as "/path/add.cu:20 (discriminator 2)". */
static bool take_call(char **lines, source_call *call) {
    while (*lines) {
        char *line = strsep(lines, "\n");
        char *colon = strrchr(line, ':');
        if (colon) {
            *colon = 0;
            call->path = line;
            call->line = (unsigned)strtoul(colon + 1, NULL, 10);
        }
        if (colon && call->line && !ptx_is_system_path(line)) {
            return true;
        }
    }
    return false;
}

static void place_origin(cuda_session *session, cuda_origin *origin, source_call call) {
    origin->line = call.line;
    (void)snprintf(origin->file, sizeof origin->file, "%s", cs_base_name(call.path));
    cs_add_source_text(session->device.symbols, origin->file, call.path);
}

static cuda_origin *find_origin(cuda_session *session, const uint64_t *callers) {
    size_t count = session->origins.count;
    cuda_origin *origin = cs_map_insert(&session->origins, cuda_hash_callers(callers));
    cs_auto_text output = {0};
    char *lines =
        origin && session->origins.count > count ? list_calls(session, callers, &output) : NULL;
    source_call call = {0};
    if (origin && take_call(&lines, &call)) {
        place_origin(session, origin, call);
    }
    return origin;
}

cuda_origin *cuda_origin_of(cuda_session *session) {
    return find_origin(session, session->question.callers);
}

cs_string cuda_show_callers(cuda_session *session, const uint64_t *callers) {
    const cuda_origin *origin = find_origin(session, callers);
    return origin && origin->line ? cs_show_place(origin->file, origin->line)
                                  : cs_show_place("an unknown line", 0);
}

cs_string cuda_show_origin(cuda_session *session) {
    return cuda_show_callers(session, session->question.callers);
}

static uint32_t add_allocation(cuda_session *session, cuda_origin *origin, cs_variable variable) {
    cs_auto_text output = {0};
    char *lines = list_calls(session, session->question.callers, &output);
    source_call call = {.identity = cuda_hash_callers(session->question.callers)};
    name_trail trail = {0};
    while (!trail.is_settled && take_call(&lines, &call)) {
        if (follow_trail(&session->heap, &trail, call, session->device.symbols) || !origin->line) {
            place_origin(session, origin, call);
        }
    }
    variable.name = *trail.name.text ? trail.name.text : "(unnamed)";
    variable.file = origin->file;
    variable.line = origin->line;
    return cs_add_variable(session->device.symbols, variable);
}

uint32_t cuda_name_allocation(cuda_session *session, const char *storage, const gpu_region *block) {
    cs_symbols *symbols = session->device.symbols;
    cuda_origin *origin =
        cs_map_insert(&session->origins, cuda_hash_callers(session->question.callers));
    if (origin && !origin->is_named) {
        origin->variable = add_allocation(session, origin,
                                          (cs_variable){.storage = storage,
                                                        .bytes = block->bytes,
                                                        .alignment = ALLOCATION_ALIGNMENT});
        origin->is_named = true;
    }
    if (origin && !symbols->failed &&
        symbols->variables[origin->variable].instances++ < CS_MOST_INSTANCES) {
        cs_add_instance(symbols, (cs_instance){origin->variable, block->address, block->bytes});
    }
    return origin ? origin->variable : session->device.no_variable;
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
    cs_auto_words plain = {0};
    demangle(names, names ? count : 0, &plain);
    for (size_t i = 0; names && i < count; i++) {
        size_t bytes = plain.failed ? 0 : strlen(plain.words[i]) + 1;
        char *kept = bytes ? ptx_allocate(module, bytes) : NULL;
        names[i] = kept ? memcpy(kept, plain.words[i], bytes) : names[i];
        if (i >= module->variable_count) {
            module->functions[i - module->variable_count].shown = without_hidden_scope(names[i]);
        } else if (strrchr(names[i], ':')) {
            names[i] = strrchr(names[i], ':') + 1;
        }
    }
    return names;
}
