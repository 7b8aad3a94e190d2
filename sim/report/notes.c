/* Notes that warn of a trace or a run that may not be what the user meant. */
#include "report/report.h"

void cs_trace_notes(const cs_stream *stream, cs_text *out) {
    for (size_t i = 0; i < cs_stream_file_count(stream); i++) {
        const cs_trace_info *info = cs_stream_info(stream, i);
        const char *reason = info->symbols ? cs_find_fact(info->symbols, CS_FACT_CUT_SHORT) : NULL;
        if (reason) {
            cs_text_printf(out, "%s was cut short: %s\n", info->name, reason);
        }
        if (info->looks_decimal) {
            cs_text_printf(out,
                           "%s was read as hexadecimal, but no address near its start has a "
                           "letter; if they are decimal, give --decimal\n",
                           info->name);
        }
    }
}

void cs_run_notes(const cs_machine *machine, cs_text *out) {
    const cs_config *config = cs_machine_config(machine);
    uint64_t skipped = cs_core_total(machine, CS_SKIPPED);
    if (skipped) {
        bool fetches = config->first[CS_INSTRUCTION_SIDE] == CS_MEMORY_BELOW;
        cs_text_printf(out, "skipped %s, since no cache holds %s\n",
                       cs_show_counted(skipped, "reference").text,
                       fetches ? "instructions" : "data");
    }
    for (unsigned index = 0; index < config->cache_count; index++) {
        if (config->caches[index].holds == CS_HOLDS_INSTRUCTIONS &&
            (int)index == config->first[CS_INSTRUCTION_SIDE] &&
            cs_cache_total(machine, index, CS_FETCHES) == 0) {
            cs_text_printf(out, "%s holds instructions, but the trace has no fetches\n",
                           config->caches[index].name);
        }
    }
}
