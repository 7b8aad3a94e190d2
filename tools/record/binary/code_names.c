#include "record/binary/code_names.h"

#include "record/names/block_names.h"

#include <inttypes.h>

code_names code_names_new(memory_names *memory) {
    cs_map empty = cs_map_new(sizeof(uint64_t));
    return (code_names){memory, .by_end = empty, .sites = empty, .blocks = empty};
}

void code_names_free(code_names *code) {
    free(code->instructions.items);
    cs_map_free(&code->by_end);
    cs_map_free(&code->sites);
    cs_map_free(&code->blocks);
}

uint32_t add_instruction(code_names *code, instruction fresh) {
    namer *names = &code->memory->names;
    uint64_t *slot = slot_for(names, &code->by_end, fresh.address + fresh.bytes);
    const instruction *old =
        *slot && !names->symbols->failed ? &code->instructions.items[*slot - 1] : NULL;
    if (!old || old->address != fresh.address || old->scope.library != fresh.scope.library ||
        old->scope.function != fresh.scope.function) {
        names->symbols->failed |=
            !CS_APPEND(code->instructions.items, code->instructions.count, fresh);
        *slot = code->instructions.count;
    }
    return (uint32_t)*slot - 1;
}

static bool is_outside_marks(const source_place *place, const void *context) {
    return is_users(place, context) && !cs_ends_with(place->path, "cachesim-marks.h");
}

/* False if the code before this return address has no place that `wanted` accepts. */
static bool find_place(code_names *code, uint64_t call, place_test *wanted, const void *context,
                       source_place *place) {
    const loaded_file *file = memory_file_at(code->memory, call - 1);
    *place = (source_place){"", ""};
    return file && call - file->bias <= UINT32_MAX &&
           program_place(file->built, (uint32_t)(call - file->bias), wanted, context, place);
}

/* Valgrind gives the innermost line, but code from a system header counts at the user's line that
 * it was inlined into. Valgrind has no line for code that was merged, or whose debug information is
 * too new for it. */
static cs_site site_at(code_names *code, uint32_t index) {
    instruction *own = &code->instructions.items[index];
    namer *names = &code->memory->names;
    if (!own->is_settled) {
        source_place place = {own->scope.path, "", own->line};
        source_place found;
        if (!(place.line && is_outside_marks(&place, NULL)) &&
            (find_place(code, own->address + own->bytes, is_outside_marks, NULL, &found) ||
             !*place.path)) {
            place = found;
        }
        own->scope.path = cs_keep_name(names->symbols, name_file(names, &place));
        own->line = place.line;
        own->is_settled = true;
    }
    return (cs_site){own->scope.path, own->scope.function, own->line,
                     .library = cs_base_name(own->scope.library)};
}

uint32_t name_fetch_site(code_names *code, uint32_t index) {
    namer *names = &code->memory->names;
    cs_site site = site_at(code, index);
    uint64_t key = cs_hash_on(cs_hash((uintptr_t)site.file), (uintptr_t)site.function);
    uint64_t *slot = slot_for(names, &code->sites,
                              cs_hash_on(cs_hash_on(key, (uintptr_t)site.library), site.line));
    if (!*slot) {
        site.variable = *site.library ? name_part(names, "code", site.library, CS_CODE_STORAGE)
                                      : name_other(names, "(generated code)", CS_CODE_STORAGE);
        *slot = 1 + cs_add_site(names->symbols, site);
    }
    return (uint32_t)*slot - 1;
}

uint32_t name_data_site(code_names *code, uint32_t index, cs_ref access, uint32_t variable,
                        const touched_members *touched) {
    namer *names = &code->memory->names;
    uint64_t key = cs_hash_on(cs_hash((uint64_t)index << 32 | variable),
                              (uint64_t)access.size << 16 | access.kind);
    uint64_t *slot = slot_for(names, &code->sites, cs_hash_on(key, touched ? touched->key : 0));
    if (!*slot) {
        *slot = 1 + add_site(names, site_at(code, index), variable, touched);
    }
    return (uint32_t)*slot - 1;
}

static const instruction *instruction_before(const code_names *code, uint64_t call) {
    const uint64_t *slot = cs_map_find(&code->by_end, call);
    return slot && *slot ? &code->instructions.items[*slot - 1] : NULL;
}

/* The file of a call that the file's own debug information covers, or NULL. */
static const loaded_file *describing_file(code_names *code, uint64_t call) {
    const loaded_file *file = memory_file_at(code->memory, call - 1);
    return file && program_function(file->built, (uint32_t)(call - file->bias)) ? file : NULL;
}

/* The innermost call from code that has its own debug information. Failing that, the innermost
 * that is not in a wrapper such as xmalloc. */
static size_t choose_call(code_names *code, const uint64_t *calls, size_t count) {
    size_t chosen = count;
    for (size_t i = 0; i < count; i++) {
        if (describing_file(code, calls[i])) {
            return i;
        }
        const instruction *call = chosen < count ? NULL : instruction_before(code, calls[i]);
        chosen = call && !strstr(call->scope.function, "alloc") ? i : chosen;
    }
    return chosen < count ? chosen : 0;
}

static uint32_t name_by_source(code_names *code, const loaded_file *file, allocation made,
                               const uint64_t *calls, size_t count) {
    for (; made.call_count < cs_min(count, MOST_CALLS); made.call_count++) {
        uint64_t call = calls[made.call_count];
        bool is_own = memory_file_at(code->memory, call - 1) == file;
        made.calls[made.call_count] = is_own ? (uint32_t)(call - file->bias) : 0;
    }
    code->memory->names.built = file->built;
    return name_block(&code->memory->names, &made);
}

static uint32_t name_by_call(code_names *code, uint64_t call, uint64_t bytes) {
    const loaded_file *file = memory_file_at(code->memory, call - 1);
    const instruction *own = instruction_before(code, call);
    cs_site site = own ? site_at(code, (uint32_t)(own - code->instructions.items))
                       : (cs_site){"", "", .library = ""};
    cs_string caller =
        describing_file(code, call) && *site.file ? cs_show_place(site.file, site.line)
        : *site.function
            ? cs_string_of("%.*s", (int)strcspn(site.function, "("), site.function)
            : cs_string_of("%s+0x%" PRIx64, site.library, call - (file ? file->bias : 0));
    cs_string name = cs_string_of("(heap from %.100s)", caller.text);
    return name_plain(&code->memory->names,
                      (cs_variable){name.text, "heap", site.file, site.line, bytes});
}

uint32_t name_allocation(code_names *code, uint64_t bytes, uint32_t traits, const uint64_t *calls,
                         size_t count) {
    if (!count) {
        return name_other(&code->memory->names, "(heap)", "heap");
    }
    size_t chosen = choose_call(code, calls, count);
    const loaded_file *file = chosen == 0 ? describing_file(code, calls[0]) : NULL;
    if (file) {
        return name_by_source(code, file, (allocation){bytes, traits}, calls, count);
    }
    const instruction *call = instruction_before(code, calls[chosen]);
    uint64_t *slot = slot_for(&code->memory->names, &code->blocks,
                              call ? (uint64_t)(call - code->instructions.items) : UINT64_MAX);
    *slot = *slot ? *slot : 1 + name_by_call(code, calls[chosen], bytes);
    return (uint32_t)*slot - 1;
}

void name_marked_block(code_names *code, const char *name, uint64_t start, uint64_t bytes,
                       uint64_t call) {
    namer *names = &code->memory->names;
    source_place place;
    find_place(code, call, is_outside_marks, NULL, &place);
    cs_variable variable = {name, "marked", name_file(names, &place), place.line, bytes};
    block_map_mark(&code->memory->blocks,
                   (named_block){start, start + bytes, name_plain(names, variable), start});
}

/* A symbol is as in "sum", "sum.constprop.0" or "int ns::sum<int>(int const*)". */
bool is_code_of(const code_names *code, uint32_t index, const char *function) {
    const char *symbol = code->instructions.items[index].scope.function;
    size_t length = strlen(function);
    int depth = 0;
    for (const char *at = symbol; *at; at++) {
        if (depth == 0 && (at == symbol || strchr(": ", at[-1])) &&
            strncmp(at, function, length) == 0 && strchr("(<.@[", at[length])) {
            const char *parameters = strchr(at + length, '(');
            /* Not the class or the result of another function. */
            return at[length] != '<' || !parameters || parameters[-1] == '>';
        }
        depth += (*at == '(' || *at == '<') - (*at == ')' || *at == '>');
    }
    return false;
}

bool is_inlined_from(code_names *code, uint32_t index, const char *function) {
    const instruction *own = &code->instructions.items[index];
    source_place place;
    return find_place(code, own->address + own->bytes, is_in_function, function, &place);
}
