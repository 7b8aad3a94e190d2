/* What several cores add to the text of a result. */
#include "report/report.h"

/* Rows are the cores, and then their total. */
static int start_row(const cs_result *result, unsigned row, cs_table *table) {
    cs_table_end_row(table);
    cs_table_cell(table, row < result->cores ? cs_show_count(row).text : "all");
    return row < result->cores ? (int)row : CS_ALL_CORES;
}

static void write_cores(const cs_result *result, cs_text *out) {
    cs_table table = cs_table_new("core|references");
    for (unsigned index = 0; index < result->config->cache_count; index++) {
        cs_table_printf(&table, "%s misses", result->config->caches[index].name);
    }
    cs_table_cells(&table, result->is_timed ? "cycles|computing|bus wait" : "cycles");
    for (unsigned row = 0; row <= result->cores; row++) {
        int core = start_row(result, row, &table);
        const json_t *counts = cs_core_in(result, core);
        cs_table_cell(&table, CS_SHOWN(counts, "references"));
        for (unsigned index = 0; index < result->config->cache_count; index++) {
            cs_table_cell(&table, CS_SHOWN(cs_cache_in(result, core, index), "misses"));
        }
        cs_table_cell(&table, CS_SHOWN(counts, "cycles"));
        if (result->is_timed) {
            cs_table_cell(&table, CS_SHOWN(counts, "compute_cycles"));
            cs_table_cell(&table, CS_SHOWN(counts, "bus_wait_cycles"));
        }
    }
    cs_table_paragraph(&table, out);
}

/* Over the last private level, which may be split. */
static uint64_t count_at_bus(const cs_result *result, int core, unsigned counter) {
    uint64_t sum = 0;
    for (unsigned index = 0; index < result->config->cache_count; index++) {
        if (cs_is_last_private(result->config, index)) {
            sum += cs_count_at(cs_cache_in(result, core, index), cs_cache_counters[counter].name);
        }
    }
    return sum;
}

/* Of the commands, only BusRd is shown when none was sent. */
static void write_counters(const cs_result *result, unsigned first, unsigned last, cs_text *out) {
    bool is_shown[CS_CACHE_COUNTERS] = {0};
    cs_table table = cs_table_new("core");
    for (unsigned counter = first; counter <= last; counter++) {
        is_shown[counter] =
            counter <= CS_SENT_BUS_RD || count_at_bus(result, CS_ALL_CORES, counter);
        if (is_shown[counter]) {
            cs_table_cell(&table, first == CS_SENT_BUS_RD ? cs_protocol_event_names[counter - first]
                                                          : cs_cache_counters[counter].name);
        }
    }
    for (unsigned row = 0; row <= result->cores; row++) {
        int core = start_row(result, row, &table);
        for (unsigned counter = first; counter <= last; counter++) {
            if (is_shown[counter]) {
                cs_table_count(&table, count_at_bus(result, core, counter));
            }
        }
    }
    cs_table_paragraph(&table, out);
}

static void write_transitions(const cs_result *result, cs_text *out) {
    const cs_state *states = result->config->protocol.states;
    const cs_state *end = states + result->config->protocol.state_count;
    cs_table table = cs_table_new("changes");
    for (const cs_state *to = states; to < end; to++) {
        cs_table_printf(&table, "to %s", to->name);
    }
    for (const cs_state *from = states; from < end; from++) {
        const json_t *row =
            json_object_get(json_object_get(result->tree, "transitions"), from->name);
        cs_table_end_row(&table);
        cs_table_printf(&table, "from %s", from->name);
        for (const cs_state *to = states; to < end; to++) {
            cs_table_cell(&table, from == to ? "-" : CS_SHOWN(row, to->name));
        }
    }
    cs_table_paragraph(&table, out);
}

static void write_network(const cs_coherence_config *config, const json_t *counts, cs_text *out) {
    static const char *const formats[] = {[CS_FULL_VECTOR] = "a full bit vector",
                                          [CS_COARSE_VECTOR] = "a coarse vector",
                                          [CS_LIMITED_POINTERS] = "limited pointers"};
    cs_table table = cs_table_new("message|sent");
    for (unsigned kind = 0; kind < CS_MESSAGE_KINDS; kind++) {
        uint64_t sent = cs_count_at(json_object_get(counts, "by_kind"), cs_message_names[kind]);
        if (sent) {
            cs_table_end_row(&table);
            cs_table_cell(&table, cs_message_names[kind]);
            cs_table_count(&table, sent);
        }
    }
    cs_table_paragraph(&table, out);
    cs_text_printf(out, "\nNetwork  %s, %s: %s messages, of which %s stayed in their node\n",
                   cs_topology_names[config->network.topology],
                   config->network.placement == CS_NUMA ? "NUMA" : "dancehall",
                   CS_SHOWN(counts, "messages"), CS_SHOWN(counts, "local_messages"));
    cs_text_printf(out, "         %s bytes; %s links crossed; requesters waited for %s hops\n",
                   CS_SHOWN(counts, "bytes"), CS_SHOWN(counts, "links"), CS_SHOWN(counts, "hops"));
    cs_text_printf(out, "Homes    %s requests to the local home and %s to a remote one\n",
                   CS_SHOWN(counts, "local_requests"), CS_SHOWN(counts, "remote_requests"));
    cs_text_printf(out, "         with %s, sharers take %s bits a line: %.4g%% of memory\n",
                   formats[config->directory.sharers], CS_SHOWN(counts, "entry_bits"),
                   100 * json_real_value(json_object_get(counts, "overhead")));
}

void cs_coherence_text(const cs_result *result, cs_text *out) {
    const json_t *bus = json_object_get(result->tree, "bus");
    write_cores(result, out);
    if (cs_any_has_states(result->config)) {
        write_counters(result, CS_UPGRADES, CS_TRANSFERS, out);
        write_counters(result, CS_SENT_BUS_RD, CS_SENT_BUS_WR, out);
        write_transitions(result, out);
    }
    if (!bus) {
        write_network(&result->config->coherence, json_object_get(result->tree, "directory"), out);
    } else if (cs_count_at(bus, "transactions")) {
        cs_text_printf(out,
                       "\nBus      %s transactions, write-backs included, moved %s bytes of data\n",
                       CS_SHOWN(bus, "transactions"), CS_SHOWN(bus, "bytes"));
    }
}

void cs_check_text(const cs_result *result, cs_text *out) {
    const json_t *check = json_object_get(result->tree, "check");
    uint64_t conflicts = cs_count_at(check, "writer_conflicts");
    uint64_t unlisted = cs_count_at(check, "stale_reads") + conflicts;
    if (check && !unlisted) {
        cs_text_printf(out, "Check    passed: all %s reads saw the latest write%s\n",
                       CS_SHOWN(check, "reads"),
                       cs_any_has_states(result->config) ? ", and no writer shared its line" : "");
    } else if (check) {
        cs_text_printf(out, "Check    FAILED: %s of %s reads were stale%s%s\n",
                       CS_SHOWN(check, "stale_reads"), CS_SHOWN(check, "reads"),
                       conflicts ? ", and a writer shared its line " : "",
                       conflicts ? cs_show_counted(conflicts, "time").text : "");
    }
    CS_EACH (fault, json_object_get(check, "first")) {
        cs_text_printf(out, "         reference %s: %s\n", CS_SHOWN(fault, "reference"),
                       cs_string_at(fault, "message"));
        unlisted--;
    }
    if (unlisted) {
        cs_text_printf(out, "         and %s more\n", cs_show_count(unlisted).text);
    }
}
