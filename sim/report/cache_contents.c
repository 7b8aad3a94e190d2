/* The lines that the caches hold, set by set. Within a set the next victim comes last. */
#include "report/report.h"

typedef struct {
    const cs_config *config;
    bool has_cores;
    cs_table table;
    json_t *list;
} listing;

/* A letter for each sector: D for dirty, v for valid, . for neither. Empty for a whole line. */
static cs_string spell_sectors(const cs_cache_config *cache, const cs_held_line *line) {
    cs_string letters = {""};
    for (unsigned i = 0; cache->sector != cache->line && i < cache->line / cache->sector; i++) {
        letters.text[i] =
            ".vDD"[(line->valid_sectors >> i & 1) | (line->dirty_sectors >> i & 1) << 1];
    }
    return letters;
}

static void add_row(void *context, const cs_held_line *line) {
    listing *all = context;
    cs_table *table = &all->table;
    const cs_cache_config *cache = &all->config->caches[line->cache];
    cs_string sectors = spell_sectors(cache, line);
    cs_table_end_row(table);
    cs_table_printf(table, "%s%s", cache->name, line->in_victim_cache ? " victim" : "");
    if (all->has_cores) {
        cs_table_cell(table, cache->shared ? "all" : cs_show_count(line->core).text);
    }
    cs_table_printf(table, "%u", line->set);
    cs_table_printf(table, "%u", line->way);
    cs_table_cell(table, cs_show_address(line->tag).text);
    cs_table_cell(table, cs_show_address(line->address).text);
    cs_table_printf(table, "%s%s%s", line->dirty ? "yes" : "no", *sectors.text ? " " : "",
                    sectors.text);
    if (all->has_cores) {
        cs_table_cell(table, line->state ? line->state : "");
    }
}

void cs_contents_text(const cs_machine *machine, cs_text *out) {
    listing all = {cs_machine_config(machine), cs_machine_cores(machine) > 1};
    cs_table_cells(&all.table, all.has_cores ? "cache|core|set|way|tag|address|dirty|state"
                                             : "cache|set|way|tag|address|dirty");
    out->failed |= !cs_visit_lines(machine, add_row, &all);
    cs_table_paragraph(&all.table, out);
}

static void add_entry(void *context, const cs_held_line *line) {
    listing *all = context;
    const cs_cache_config *cache = &all->config->caches[line->cache];
    cs_string sectors = spell_sectors(cache, line);
    cs_json_add(
        &all->list,
        CS_OBJECT({"cache", cs_json_string(cache->name)},
                  {"core", cache->shared ? json_null() : cs_json_count(line->core)},
                  {"set", cs_json_count(line->set)}, {"way", cs_json_count(line->way)},
                  {"tag", cs_json_address(line->tag)}, {"address", cs_json_address(line->address)},
                  {"dirty", json_boolean(line->dirty)}, {"state", cs_json_string(line->state)},
                  {line->in_victim_cache ? "victim" : NULL, json_true()},
                  {*sectors.text ? "sectors" : NULL, json_string(sectors.text)}));
}

json_t *cs_contents_json(const cs_machine *machine) {
    listing all = {cs_machine_config(machine), .list = json_array()};
    if (!cs_visit_lines(machine, add_entry, &all)) {
        cs_json_add(&all.list, NULL);
    }
    return all.list;
}
