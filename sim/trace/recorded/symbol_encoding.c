#include "trace/recorded/symbol_encoding.h"

static const uint8_t block_types[] = {CS_FACTS_BLOCK, CS_VARIABLES_BLOCK, CS_SITES_BLOCK,
                                      CS_TEXTS_BLOCK, CS_INSTANCES_BLOCK, CS_HAZARDS_BLOCK};

/* The strings of its place, in the order in which they are stored. */
#define PLACE_STRINGS(site)                                                                        \
    { &(site).file, &(site).function, &(site).library }

/* A site is stored as a change to the one before, with a bit for each of those strings, and these.
 * Fetches and data take turns, so the variable is often that of the site before the last. */
enum { NEW_FIELD = 8, NEW_VARIABLE = 16, FORMER_VARIABLE = 32, NEW_LINE = 64 };

static cs_site site_before(const cs_symbols *symbols, size_t index) {
    return index ? symbols->sites[index - 1] : (cs_site){"", "", .field = {"", ""}, .library = ""};
}

static uint64_t former_variable(const cs_symbols *symbols, size_t index) {
    return site_before(symbols, index ? index - 1 : 0).variable;
}

static bool is_same_field(cs_item_field one, cs_item_field other) {
    return one.name == other.name && one.type == other.type && one.offset == other.offset &&
           one.bytes == other.bytes;
}

static void put_site(cs_text *payload, const cs_symbols *symbols, size_t index) {
    cs_site site = symbols->sites[index];
    cs_site last = site_before(symbols, index);
    const char **old[] = PLACE_STRINGS(last);
    const char **strings[] = PLACE_STRINGS(site);
    unsigned bits = site.variable == last.variable                     ? 0
                    : site.variable == former_variable(symbols, index) ? FORMER_VARIABLE
                                                                       : NEW_VARIABLE;
    bits |= (is_same_field(site.field, last.field) ? 0 : NEW_FIELD) |
            (site.line == last.line ? 0 : NEW_LINE);
    for (size_t i = 0; i < CS_COUNT_OF(strings); i++) {
        bits |= (unsigned)(*strings[i] != *old[i]) << i;
    }
    cs_put_number(payload, bits);
    for (size_t i = 0; i < CS_COUNT_OF(strings); i++) {
        if (bits >> i & 1) {
            cs_put_string(payload, *strings[i]);
        }
    }
    if (bits & NEW_FIELD) {
        cs_put_string(payload, site.field.name);
        cs_put_string(payload, site.field.type);
        cs_put_number(payload, site.field.offset);
        cs_put_number(payload, site.field.bytes);
    }
    if (bits & NEW_VARIABLE) {
        cs_put_number(payload, site.variable);
    }
    if (bits & NEW_LINE) {
        cs_put_number(payload, cs_fold_sign(site.line - last.line));
    }
}

static void put_entry(cs_text *payload, const cs_symbols *symbols, uint8_t type, size_t index) {
    if (type == CS_FACTS_BLOCK) {
        cs_put_string(payload, symbols->facts[index].key);
        cs_put_string(payload, symbols->facts[index].value);
    } else if (type == CS_TEXTS_BLOCK) {
        cs_put_string(payload, symbols->texts[index].file);
        cs_put_string(payload, symbols->texts[index].text);
    } else if (type == CS_VARIABLES_BLOCK) {
        const cs_variable *variable = &symbols->variables[index];
        cs_put_string(payload, variable->name);
        cs_put_string(payload, variable->storage);
        cs_put_string(payload, variable->file);
        cs_put_number(payload, variable->line);
        cs_put_number(payload, variable->bytes);
        cs_put_number(payload, variable->element_bytes);
        cs_put_string(payload, variable->item_type);
        cs_put_number(payload, variable->item_bytes);
        cs_put_number(payload, variable->alignment);
        cs_put_number(payload, variable->instances);
    } else if (type == CS_INSTANCES_BLOCK) {
        cs_put_number(payload, symbols->instances[index].variable);
        cs_put_number(payload, symbols->instances[index].start);
        cs_put_number(payload, symbols->instances[index].bytes);
    } else if (type == CS_HAZARDS_BLOCK) {
        const char **strings[] = CS_HAZARD_STRINGS(symbols->hazards[index]);
        cs_put_number(payload, symbols->hazards[index].kind);
        for (size_t i = 0; i < CS_COUNT_OF(strings); i++) {
            cs_put_string(payload, *strings[i]);
        }
    } else {
        put_site(payload, symbols, index);
    }
}

bool cs_finish_recording(cs_output *output, const cs_symbols *symbols, cs_error *error) {
    const size_t counts[] = {symbols->fact_count, symbols->variable_count, symbols->site_count,
                             symbols->text_count, symbols->instance_count, symbols->hazard_count};
    cs_auto_text payload = {0};
    bool ok = !symbols->failed || CS_OUT_OF_MEMORY(error);
    for (size_t table = 0; table < CS_COUNT_OF(block_types); table++) {
        for (size_t i = 0; ok && i < counts[table]; i++) {
            put_entry(&payload, symbols, block_types[table], i);
            if (payload.length >= CS_USUAL_BLOCK_BYTES || i + 1 == counts[table]) {
                ok = cs_write_block(output, block_types[table], &payload, error);
            }
        }
    }
    return ok && cs_write_block(output, CS_END_BLOCK, &payload, error) &&
           cs_output_commit(output, error);
}

static void take_variable(cs_symbols *symbols, cs_block *block, cs_variable variable) {
    variable.file = cs_take_string(block);
    variable.line = cs_take_number(block);
    variable.bytes = cs_take_number(block);
    variable.element_bytes = cs_take_number(block);
    if (symbols->version >= 2) {
        variable.item_type = cs_take_string(block);
        variable.item_bytes = cs_take_number(block);
        variable.alignment = cs_take_number(block);
        variable.instances = cs_take_number(block);
    }
    cs_add_variable(symbols, variable);
}

static cs_item_field take_field(cs_block *block) {
    cs_item_field field = {cs_take_string(block)};
    field.type = cs_take_string(block);
    field.offset = cs_take_number(block);
    field.bytes = cs_take_number(block);
    return field;
}

static void take_old_site(cs_symbols *symbols, cs_block *block, cs_site site) {
    site.line = cs_take_number(block);
    site.variable = cs_take_number(block);
    site.field = symbols->version == 2 ? take_field(block) : site.field;
    block->malformed |= site.variable >= symbols->variable_count;
    cs_add_site(symbols, site);
}

static void take_site(cs_symbols *symbols, cs_block *block) {
    cs_site site = site_before(symbols, symbols->site_count);
    const char **strings[] = PLACE_STRINGS(site);
    uint64_t bits = cs_take_number(block);
    for (size_t i = 0; i < CS_COUNT_OF(strings); i++) {
        *strings[i] = bits >> i & 1 ? cs_take_string(block) : *strings[i];
    }
    site.field = bits & NEW_FIELD ? take_field(block) : site.field;
    site.variable = bits & NEW_VARIABLE      ? cs_take_number(block)
                    : bits & FORMER_VARIABLE ? former_variable(symbols, symbols->site_count)
                                             : site.variable;
    site.line += bits & NEW_LINE ? cs_unfold_sign(cs_take_number(block)) : 0;
    block->malformed |= bits >= 2 * NEW_LINE || site.variable >= symbols->variable_count;
    cs_add_site(symbols, site);
}

static void take_instance(cs_symbols *symbols, cs_block *block) {
    cs_instance instance = {.variable = cs_take_number(block)};
    instance.start = cs_take_number(block);
    instance.bytes = cs_take_number(block);
    block->malformed |= instance.variable >= symbols->variable_count;
    cs_add_instance(symbols, instance);
}

static void take_hazard(cs_symbols *symbols, cs_block *block) {
    uint64_t kind = cs_take_number(block);
    cs_hazard hazard = {(cs_hazard_kind)(kind % CS_HAZARD_KINDS)};
    const char **strings[] = CS_HAZARD_STRINGS(hazard);
    for (size_t i = 0; i < CS_COUNT_OF(strings); i++) {
        *strings[i] = cs_take_string(block);
    }
    block->malformed |= kind >= CS_HAZARD_KINDS;
    cs_add_hazard(symbols, hazard);
}

static void take_named_entry(cs_symbols *symbols, cs_block *block) {
    const char *first = cs_take_string(block);
    const char *second = cs_take_string(block);
    if (block->type == CS_FACTS_BLOCK) {
        cs_add_fact(symbols, first, "%s", second);
    } else if (block->type == CS_TEXTS_BLOCK) {
        block->malformed |= symbols->text_count == CS_MOST_TEXTS;
        cs_keep_source_text(symbols, first, second);
    } else if (block->type == CS_VARIABLES_BLOCK) {
        take_variable(symbols, block, (cs_variable){.name = first, .storage = second});
    } else {
        take_old_site(symbols, block, (cs_site){.file = first, .function = second});
    }
}

bool cs_symbols_take(cs_symbols *symbols, cs_block *block) {
    bool known = memchr(block_types, block->type, sizeof block_types) != NULL;
    while (known && block->at < block->end && !block->malformed && !symbols->failed) {
        (block->type == CS_INSTANCES_BLOCK ? take_instance
         : block->type == CS_HAZARDS_BLOCK ? take_hazard
         : block->type == CS_SITES_BLOCK && symbols->version >= 3
             ? take_site
             : take_named_entry)(symbols, block);
    }
    return known;
}
