/* The names and places that a finding gives. */
#include "findings/evidence.h"

/* A name with a twentieth of the heaviest one's weight is no news. */
enum { MOST_SOURCES = 2, MOST_NAMES = 16, MOST_SITES = 256, SLIGHT_NAME = 20 };

bool cs_is_nameless(const cs_variable *variable) {
    return *variable->name == '(' && !cs_is_on_heap(variable);
}

static bool is_own_file(const cs_evidence *evidence, const char *file) {
    return !evidence->has_libraries || cs_find_source_text(evidence->symbols, file);
}

bool cs_is_own_data(const cs_evidence *evidence, uint32_t site) {
    return is_own_file(evidence, cs_variable_at(evidence, site)->file);
}

bool cs_is_own_code(const cs_evidence *evidence, uint32_t site) {
    return is_own_file(evidence, cs_site_at(evidence, site)->file);
}

cs_string cs_name_of(const cs_evidence *evidence, uint32_t site, cs_naming naming) {
    const cs_site *place = cs_site_at(evidence, site);
    const char *field = place->field.name;
    if (naming == CS_NAME_SOURCE) {
        return cs_show_place(place->file, place->line);
    }
    if (naming == CS_NAME_FIELD) {
        return cs_string_of("%s", field);
    }
    const cs_variable *variable = cs_variable_at(evidence, site);
    bool has_field = naming == CS_NAME_ARRAY
                         ? strchr(field, '[') && variable->bytes == variable->item_bytes
                         : naming == CS_NAME_OBJECT && *field;
    return cs_string_of("%s%s%s", variable->name, has_field ? "." : "", has_field ? field : "");
}

void cs_add_names(const cs_evidence *evidence, const cs_tally *tally, cs_naming naming,
                  cs_words *names) {
    cs_auto_words met = {0};
    uint64_t weights[MOST_SITES] = {0};
    for (size_t i = 0; i < cs_min(tally->count, MOST_SITES); i++) {
        cs_string name = cs_name_of(evidence, tally->items[i].site, naming);
        size_t at = 0;
        while (at < met.count && strcmp(met.words[at], name.text) != 0) {
            at++;
        }
        if (at == met.count) {
            cs_words_add(&met, name.text);
        }
        weights[at] += *name.text ? tally->items[i].weight : 0;
    }
    uint64_t most = 0;
    for (size_t left = naming == CS_NAME_SOURCE ? MOST_SOURCES : MOST_NAMES; left > 0; left--) {
        size_t next = 0;
        for (size_t at = 0; at < met.count; at++) {
            next = weights[at] > weights[next] ? at : next;
        }
        most = cs_max(most, weights[next]);
        if (weights[next] && weights[next] * SLIGHT_NAME >= most &&
            !cs_words_have(names, met.words[next])) {
            cs_words_add(names, met.words[next]);
        }
        weights[next] = 0;
    }
    names->failed |= met.failed;
}

cs_words cs_names_in(const cs_evidence *evidence, const cs_case *found, cs_naming naming) {
    cs_words names = {0};
    cs_add_names(evidence, &found->victims, naming, &names);
    cs_add_names(evidence, &found->culprits, naming, &names);
    return names;
}

static int by_name(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

cs_words cs_arrays_in(const cs_evidence *evidence, const cs_case *found) {
    cs_words names = cs_names_in(evidence, found, CS_NAME_ARRAY);
    if (names.count) {
        qsort((void *)names.words, names.count, sizeof *names.words, by_name);
    }
    return names;
}

cs_string cs_join_names(const cs_words *names, size_t first, const char *quote) {
    cs_string list = {{0}};
    for (size_t i = first; i < names->count; i++) {
        const char *joint = i + 1 == names->count ? " and " : ", ";
        cs_string_add(&list, "%s%s%s%s", i == first ? "" : joint, quote, names->words[i], quote);
    }
    return list;
}

cs_string cs_show_sources(const cs_evidence *evidence, const cs_case *found) {
    cs_auto_words sources = cs_names_in(evidence, found, CS_NAME_SOURCE);
    return cs_string_of("%s%s", sources.count ? " at " : "", cs_join_names(&sources, 0, "").text);
}

cs_string cs_show_struct(const cs_variable *variable) {
    return strchr(variable->item_type, '{') ? cs_string_of("its struct")
                                            : cs_string_of("`%s`", variable->item_type);
}

cs_string cs_introduce(const cs_evidence *evidence, uint32_t site, cs_naming naming) {
    const cs_variable *variable = cs_variable_at(evidence, site);
    cs_string words = cs_string_of("`%s`", cs_name_of(evidence, site, naming).text);
    if (*variable->file) {
        cs_string_add(&words, ", %s at %s,", cs_is_on_heap(variable) ? "allocated" : "declared",
                      cs_show_place(variable->file, variable->line).text);
    }
    return words;
}
