/* --sharing: the contended lines, and who uses which bytes of them. */
#include "report/contended_lines.h"

enum { MOST_NAMES = 8, THREADS_SHOWN = 8, ADVICE_SHOWN = 3, MAP_WIDTH = 84 };

/* A line's uses, gathered. Threads are in order, and the rest the most blamed first. */
typedef struct {
    const cs_contended_line *line;
    cs_line_use threads[CS_MOST_USES];
    const cs_variable *variables[MOST_NAMES];
    const cs_site *sources[MOST_NAMES];
    size_t thread_count, variable_count, source_count;
} summary;

static int by_blame(const void *left, const void *right) {
    const cs_line_use *a = left;
    const cs_line_use *b = right;
    int order = cs_compare(cs_sharing_in(b->counts), cs_sharing_in(a->counts));
    order = order ? order : cs_compare(a->thread, b->thread);
    return order ? order : cs_compare(a->site, b->site);
}

static void add_names(summary *sum, const cs_symbols *symbols, const cs_site *site) {
    const cs_variable *variable = &symbols->variables[site->variable];
    size_t at = 0;
    while (at < sum->variable_count && sum->variables[at] != variable) {
        at++;
    }
    if (at == sum->variable_count && at < MOST_NAMES) {
        sum->variables[sum->variable_count++] = variable;
    }
    for (at = 0; at < sum->source_count; at++) {
        if (sum->sources[at]->line == site->line &&
            strcmp(sum->sources[at]->file, site->file) == 0) {
            return;
        }
    }
    if (at < MOST_NAMES && *site->file) {
        sum->sources[sum->source_count++] = site;
    }
}

static void add_thread(summary *sum, const cs_line_use *use) {
    cs_line_use *place = sum->threads;
    cs_line_use *end = sum->threads + sum->thread_count;
    while (place < end && place->thread < use->thread) {
        place++;
    }
    if (place == end || place->thread != use->thread) {
        memmove(place + 1, place, (size_t)(end - place) * sizeof *place);
        *place = (cs_line_use){.thread = use->thread};
        sum->thread_count++;
    }
    place->read |= use->read;
    place->written |= use->written;
    cs_add_counts(place->counts, use->counts, CS_SHARING_CLASSES);
}

static void summarise(const cs_contended_line *line, const cs_symbols *symbols, summary *sum) {
    cs_line_use uses[CS_MOST_USES];
    memcpy(uses, line->uses, line->use_count * sizeof *uses);
    qsort(uses, line->use_count, sizeof *uses, by_blame);
    sum->line = line;
    sum->thread_count = sum->variable_count = sum->source_count = 0;
    for (const cs_line_use *use = uses; use < uses + line->use_count; use++) {
        add_thread(sum, use);
        /* What merely lies in the line is not to blame. */
        if (symbols && use->site < symbols->site_count &&
            20 * cs_sharing_in(use->counts) >= cs_sharing_in(uses->counts)) {
            add_names(sum, symbols, &symbols->sites[use->site]);
        }
    }
}

cs_string cs_describe_rivals(const cs_contended_line *line, bool falsely, bool may_both_write) {
    const char *bytes = falsely ? "different" : "the same";
    summary sum;
    summarise(line, NULL, &sum);
    if (sum.thread_count < 2) {
        return cs_string_of("threads use %s bytes of one line", bytes);
    }
    const cs_line_use *rivals = sum.threads;
    qsort(sum.threads, sum.thread_count, sizeof *rivals, by_blame);
    return cs_string_of("threads %u and %u %s %s bytes of one line",
                        (unsigned)cs_min(rivals[0].thread, rivals[1].thread),
                        (unsigned)cs_max(rivals[0].thread, rivals[1].thread),
                        may_both_write && rivals[0].written && rivals[1].written ? "write" : "use",
                        bytes);
}

/* A trace with no names gets this in place of findings. */
static void advise_by_line(const cs_contention *contention, const cs_contended_line *lines,
                           size_t count, cs_text *out) {
    /* A line with a hundredth of the worst one's trouble is no news. */
    for (const cs_contended_line *line = lines;
         line < lines + cs_min(count, ADVICE_SHOWN) &&
         100 * cs_sharing_in(line->counts) >= cs_sharing_in(lines->counts);
         line++) {
        bool falsely = cs_false_sharing_in(line->counts) > cs_true_sharing_in(line->counts);
        cs_text_printf(out, "The line at %s is %s shared: %s; ",
                       cs_show_address(line->address).text, falsely ? "falsely" : "truly",
                       cs_describe_rivals(line, falsely, true).text);
        if (falsely) {
            cs_text_printf(out, "pad and align each thread's part to %u bytes.\n",
                           1U << contention->line_shift);
        } else {
            cs_text_add(out, "padding cannot help, so share it less often.\n");
        }
    }
}

static void write_conclusion(cs_result *result, const cs_contention *contention,
                             const cs_contended_line *lines, size_t count) {
    cs_text *out = &result->sharing_advice;
    uint64_t references = cs_count_at(result->tree, "references");
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += cs_sharing_in(lines[i].counts);
    }
    if (result->cores == 1) {
        cs_text_add(out, "Sharing  none, since one core cannot show it\n");
    } else if (result->understates_sharing) {
        cs_text_printf(out, "Sharing  %s in Valgrind's long turns; there may be far more\n",
                       cs_show_counted(count, "contended line").text);
    } else if (count == 0) {
        cs_text_printf(out, "Sharing  none: no core lost a line that it wanted to another core%s\n",
                       cs_invalidates(result->config)
                           ? ""
                           : " (this protocol never invalidates; try --protocol mesi)");
    } else {
        cs_text_printf(out, "Sharing  %s; %s of references missed or upgraded because of sharing\n",
                       cs_show_counted(count, "contended line").text,
                       cs_show_percent(total, references).text);
        const json_t *findings = json_object_get(result->tree, "findings");
        bool is_found = false;
        CS_EACH (finding, findings) {
            is_found |= cs_ends_with(cs_string_at(finding, "kind"), "sharing");
        }
        if (total * 1000 < references && !is_found) {
            cs_text_add(out, "\nThat is next to none, so there is little to gain here.\n");
        } else if (!findings) {
            cs_text_add(out, "\n");
            advise_by_line(contention, lines, count, out);
        }
    }
}

/* As a list of [first, last]. */
static json_t *bytes_json(uint64_t mask, unsigned grain_shift) {
    json_t *ranges = json_array();
    while (mask) {
        unsigned first = cs_lowest_bit(mask);
        uint64_t gaps = ~mask & cs_bit_range(first, 63);
        unsigned end = gaps ? cs_lowest_bit(gaps) : 64;
        mask &= ~cs_bit_range(first, end - 1);
        cs_json_add(&ranges,
                    json_pack("[ii]", (int)(first << grain_shift), (int)(end << grain_shift) - 1));
    }
    return ranges;
}

static json_t *line_json(const summary *sum, unsigned grain_shift) {
    json_t *entry = CS_OBJECT({"line", cs_json_address(sum->line->address)});
    json_t *variables = json_array();
    json_t *sources = json_array();
    json_t *threads = json_array();
    for (unsigned i = 0; i < CS_SHARING_CLASSES; i++) {
        cs_json_set_count(&entry, cs_cache_counters[CS_TRUE_SHARING + i].name,
                          sum->line->counts[i]);
    }
    for (size_t i = 0; i < sum->variable_count; i++) {
        cs_json_add(&variables, cs_json_string(sum->variables[i]->name));
    }
    for (size_t i = 0; i < sum->source_count; i++) {
        cs_json_add(
            &sources,
            cs_json_string(cs_show_place(sum->sources[i]->file, sum->sources[i]->line).text));
    }
    for (const cs_line_use *use = sum->threads; use < sum->threads + sum->thread_count; use++) {
        cs_json_add(&threads, CS_OBJECT({"thread", cs_json_count(use->thread)},
                                        {"read", bytes_json(use->read, grain_shift)},
                                        {"written", bytes_json(use->written, grain_shift)}));
    }
    return CS_SET(&entry, {"variables", variables}, {"sources", sources}, {"threads", threads});
}

void cs_add_sharing(cs_result *result, const cs_contention *contention, const cs_symbols *symbols,
                    size_t most_lines) {
    size_t count;
    cs_contended_line *lines = cs_rank_contention(contention, &count);
    json_t *list = lines ? json_array() : NULL;
    summary sum;
    for (size_t i = 0; lines && i < cs_min(count, most_lines); i++) {
        summarise(&lines[i], symbols, &sum);
        cs_json_add(&list, line_json(&sum, contention->grain_shift));
    }
    if (lines) {
        write_conclusion(result, contention, lines, count);
    }
    result->sharing_line = 1U << contention->line_shift;
    cs_json_set(&result->tree, "sharing", list);
    free(lines);
}

static bool has_byte(const json_t *ranges, json_int_t byte) {
    bool found = false;
    CS_EACH (range, ranges) {
        found |= json_integer_value(json_array_get(range, 0)) <= byte &&
                 byte <= json_integer_value(json_array_get(range, 1));
    }
    return found;
}

static void write_line(const json_t *line, unsigned line_bytes, unsigned grain, const char *gap,
                       cs_text *out) {
    const json_t *threads = json_object_get(line, "threads");
    cs_text_printf(out, "\nline %s: %s false and %s true sharing misses and upgrades\n",
                   cs_string_at(line, "line"),
                   cs_show_count(cs_count_at(line, "false_sharing") +
                                 cs_count_at(line, "false_sharing_upgrades"))
                       .text,
                   cs_show_count(cs_count_at(line, "true_sharing") +
                                 cs_count_at(line, "true_sharing_upgrades"))
                       .text);
    CS_EACH (name, json_object_get(line, "variables")) {
        cs_text_printf(out, "%s%s", name_index ? ", " : "  holds ", json_string_value(name));
    }
    CS_EACH (place, json_object_get(line, "sources")) {
        cs_text_printf(out, "%s%s", place_index ? ", " : "; used at ", json_string_value(place));
    }
    cs_text_add(out, json_array_size(json_object_get(line, "variables")) ? "\n" : "");
    for (size_t i = 0; i < cs_min(json_array_size(threads), THREADS_SHOWN); i++) {
        const json_t *use = json_array_get(threads, i);
        cs_text_printf(out, "  thread %-3u", (unsigned)cs_count_at(use, "thread"));
        for (unsigned byte = 0; byte < line_bytes; byte += grain) {
            cs_text_add(out, !byte ? " " : byte / grain % 8 ? "" : gap);
            cs_text_add(out, has_byte(json_object_get(use, "written"), byte) ? "W"
                             : has_byte(json_object_get(use, "read"), byte)  ? "r"
                                                                             : ".");
        }
        cs_text_add(out, "\n");
    }
    if (json_array_size(threads) > THREADS_SHOWN) {
        cs_text_printf(out, "  and %zu more threads\n", json_array_size(threads) - THREADS_SHOWN);
    }
}

void cs_sharing_text(const cs_result *result, size_t columns, cs_text *out) {
    bool is_narrow = columns && columns < MAP_WIDTH;
    const json_t *lines = json_object_get(result->tree, "sharing");
    unsigned grain = (result->sharing_line + 63) / 64;
    cs_text_add(out, cs_text_string(&result->sharing_advice));
    for (size_t i = 0; i < cs_min(json_array_size(lines), CS_SHARING_LINES_SHOWN); i++) {
        write_line(json_array_get(lines, i), result->sharing_line, grain, is_narrow ? "" : " ",
                   out);
    }
    if (json_array_size(lines)) {
        cs_text_printf(
            out,
            "\nEach mark is %u byte%s: W written, r only read, since the line was first taken.\n",
            grain, cs_plural(grain));
    }
}
