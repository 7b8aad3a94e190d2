/* Notes that warn of a trace or a run that may not be what the user meant. */
#include "report/report.h"

static void note_cautions(const cs_trace_info *info, cs_text *out) {
    const struct {
        bool applies;
        const char *text;
    } cautions[] = {
        {info->cautions.decimal, "was read as hexadecimal, but no address near its start has a "
                                 "letter; if they are decimal, give --decimal"},
        {info->cautions.binary, "was read as hexadecimal, but its addresses have no digit but 0 "
                                "and 1; if they are binary, give --radix 2"},
        {info->cautions.own_codes, "was read as din, where 3 reads, 4 copies back and 5 "
                                   "invalidates; if the codes are a course's own, give --ops"},
        {info->cautions.codes_from_1, "was read with 1 as a write, but it has no code 0 near its "
                                      "start; if 1 reads and 2 writes, give --ops 1=read,2=write"},
        {info->cautions.decimal_sizes,
         "was read with hexadecimal sizes, so 16 is 22 bytes; if they are decimal, name the "
         "columns, as in --columns op,address,size"},
        {info->cautions.odd_sizes, "was read as having sizes, but few are powers of two; if that "
                                   "column is something else, give --columns"},
    };
    for (size_t i = 0; i < CS_COUNT_OF(cautions); i++) {
        if (cautions[i].applies) {
            cs_text_printf(out, "%s %s\n", info->name, cautions[i].text);
        }
    }
}

void cs_trace_notes(const cs_stream *stream, cs_text *out) {
    for (size_t i = 0; i < cs_stream_file_count(stream); i++) {
        const cs_trace_info *info = cs_stream_info(stream, i);
        const char *reason = info->symbols ? cs_find_fact(info->symbols, CS_FACT_CUT_SHORT) : NULL;
        if (reason) {
            cs_text_printf(out, "%s was cut short: %s\n", info->name, reason);
        }
        if (info->symbols && info->symbols->lacks_blocks) {
            cs_text_printf(out,
                           "%s has launches that are samples or repeats, which only a GPU's config "
                           "counts in full; record it with --every-launch, and with no --sample\n",
                           info->name);
        }
        note_cautions(info, out);
    }
}

void cs_fetch_notes(const cs_config *config, const cs_stream *stream, cs_text *out) {
    const char *name = cs_first_cache(config)->name;
    if (cs_is_binary_recording(cs_stream_info(stream, 0)->symbols) &&
        config->first[CS_DATA_SIDE] == config->first[CS_INSTRUCTION_SIDE]) {
        cs_text_printf(out,
                       "%s takes this trace's instruction fetches as well as its data; -c "
                       "cachegrind.yaml parts them, and --set %s.holds=data leaves them out\n",
                       name, name);
    }
}

bool cs_unnamed_code_note(const json_t *rows, cs_grouping grouping, cs_text *out) {
    enum { SLIGHT_ROW = 10 }; /* one with less than this part of the misses */
    uint64_t all_misses = 0;
    CS_EACH (row, rows) {
        all_misses += cs_count_at(row, "misses");
    }
    CS_EACH (row, rows) {
        const char *library = cs_string_at(row, "library");
        if (*library && cs_starts_with(cs_string_at(row, "name"), "(no ") &&
            SLIGHT_ROW * cs_count_at(row, "misses") > all_misses) {
            cs_append_printable(out, library);
            cs_text_printf(
                out,
                " has no %s for its busy code; build it with -g and do not strip it, or "
                "install its debug package, such as Debian's -dbgsym, and record again\n",
                grouping == CS_BY_SOURCE ? "lines" : "names");
            return true;
        }
    }
    return false;
}

static void note_idle_keys(const cs_config *config, cs_text *out) {
    const cs_cache_config *first = cs_first_cache(config);
    if (config->vm.present && first->ways == 1 && first->policy != &cs_lru_policy) {
        cs_text_printf(out,
                       "%s is direct-mapped, so its policy chooses nothing; that of pages is "
                       "virtual.replacement, and each TLB has its own\n",
                       first->name);
    }
    if (config->vm.huge_range_count && !config->vm.huge_page) {
        cs_text_add(out, "no page is huge, since huge_ranges has no huge_page beside it\n");
    }
}

void cs_run_notes(const cs_machine *machine, cs_text *out) {
    const cs_config *config = cs_machine_config(machine);
    uint64_t skipped = cs_core_total(machine, CS_SKIPPED);
    note_idle_keys(config, out);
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
