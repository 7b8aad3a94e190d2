#include "trace/recorded/symbols.h"

#include "base/array.h"

#include <inttypes.h>
#include <stdio.h>

enum { LONGEST_STRING = 4096, LONGEST_SOURCE = 1 << 20 };

const char *const cs_hazard_names[] = {"race", "uninitialized", "warp", "host", NULL};

void cs_symbols_free(cs_symbols *symbols) {
    cs_words_free(&symbols->strings);
    cs_map_free(&symbols->names);
    free(symbols->texts);
    free(symbols->facts);
    free(symbols->variables);
    free(symbols->sites);
    free(symbols->instances);
    free(symbols->hazards);
    *symbols = (cs_symbols){0};
}

static char *copy_of(cs_symbols *symbols, const char *string, int longest) {
    cs_words *strings = &symbols->strings;
    cs_words_printf(strings, "%.*s", longest, string ? string : "");
    symbols->failed |= strings->failed;
    return strings->failed ? NULL : strings->words[strings->count - 1];
}

const char *cs_keep_name(cs_symbols *symbols, const char *name) {
    symbols->names = symbols->names.stride ? symbols->names : cs_map_new(sizeof(char *));
    char **kept =
        name && *name ? cs_map_insert(&symbols->names, cs_hash_bytes(name, strlen(name))) : NULL;
    if (!kept) {
        symbols->failed |= name && *name;
        return "";
    }
    if (!*kept || strcmp(*kept, name) != 0) {
        *kept = copy_of(symbols, name, LONGEST_STRING);
        for (char *at = *kept; at && *at; at++) {
            if ((unsigned char)*at < ' ' || *at == 0x7F) {
                *at = '?';
            }
        }
    }
    return *kept ? *kept : "";
}

#define ADD(symbols, items, count, ...)                                                            \
    (((symbols)->count < CS_MAX_SITES &&                                                           \
      CS_APPEND((symbols)->items, (symbols)->count, __VA_ARGS__)) ||                               \
     ((symbols)->failed = true, false))

void cs_add_fact(cs_symbols *symbols, const char *key, const char *format, ...) {
    char value[LONGEST_STRING + 1];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    (void)ADD(symbols, facts, fact_count,
              (cs_fact){cs_keep_name(symbols, key), cs_keep_name(symbols, value)});
}

uint32_t cs_add_variable(cs_symbols *symbols, cs_variable variable) {
    variable.name = cs_keep_name(symbols, variable.name);
    variable.storage = cs_keep_name(symbols, variable.storage);
    variable.file = cs_keep_name(symbols, variable.file);
    variable.item_type = cs_keep_name(symbols, variable.item_type);
    bool ok = ADD(symbols, variables, variable_count, variable);
    return ok ? (uint32_t)symbols->variable_count - 1 : 0;
}

uint32_t cs_add_site(cs_symbols *symbols, cs_site site) {
    site.file = cs_keep_name(symbols, site.file);
    site.function = cs_keep_name(symbols, site.function);
    site.library = cs_keep_name(symbols, site.library);
    site.field.name = cs_keep_name(symbols, site.field.name);
    site.field.type = cs_keep_name(symbols, site.field.type);
    return ADD(symbols, sites, site_count, site) ? (uint32_t)symbols->site_count - 1 : 0;
}

void cs_add_instance(cs_symbols *symbols, cs_instance instance) {
    (void)ADD(symbols, instances, instance_count, instance);
}

void cs_add_hazard(cs_symbols *symbols, cs_hazard hazard) {
    const char **strings[] = CS_HAZARD_STRINGS(hazard);
    for (size_t i = 0; i < CS_COUNT_OF(strings); i++) {
        *strings[i] = cs_keep_name(symbols, *strings[i]);
    }
    (void)ADD(symbols, hazards, hazard_count, hazard);
}

void cs_keep_source_text(cs_symbols *symbols, const char *file, const char *text) {
    (void)ADD(
        symbols, texts, text_count,
        (cs_source_text){cs_keep_name(symbols, file), copy_of(symbols, text, CS_MAX_BLOCK_BYTES)});
}

void cs_add_source_text(cs_symbols *symbols, const char *file, const char *path) {
    cs_auto_text text = {0};
    cs_error ignored;
    if (!symbols->failed && symbols->text_count < CS_MOST_TEXTS &&
        !cs_find_source_text(symbols, file) &&
        cs_text_read_file(&text, path, LONGEST_SOURCE, &ignored)) {
        cs_keep_source_text(symbols, file, cs_text_string(&text));
    }
}

const char *cs_find_source_text(const cs_symbols *symbols, const char *file) {
    for (size_t i = 0; i < symbols->text_count; i++) {
        if (strcmp(symbols->texts[i].file, file) == 0) {
            return symbols->texts[i].text;
        }
    }
    return NULL;
}

cs_string cs_show_place(const char *file, uint64_t line) {
    return *file && line ? cs_string_of("%s:%" PRIu64, file, line) : cs_string_of("%s", file);
}

cs_string cs_show_site(const cs_site *site) {
    return cs_show_place(*site->file ? site->file : "(no line)", site->line);
}

const char *cs_find_fact(const cs_symbols *symbols, const char *key) {
    for (size_t i = 0; i < symbols->fact_count; i++) {
        if (strcmp(symbols->facts[i].key, key) == 0) {
            return symbols->facts[i].value;
        }
    }
    return NULL;
}
