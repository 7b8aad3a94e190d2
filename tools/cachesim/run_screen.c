#include "cachesim/run_screen.h"

#include "base/span.h"
#include "findings/findings.h"

/* In lines. A table has its heading, three rows and a blank line at least. */
enum { LEAST_TABLE = 5, LAST_LINES = 2 };

static size_t height_of(const cs_text *text) {
    return cs_span_count(cs_span_of(cs_text_string(text)), '\n');
}

/* Frees the part. True if the width cut it. */
static bool add_paragraphs(cli_screen screen, cs_text *part, cs_text *out) {
    bool is_cut = cli_fit_width(screen, part);
    const char *start = cs_text_string(part) + strspn(cs_text_string(part), "\n");
    cs_text_printf(out, "%s%s", out->length && *start ? "\n" : "", start);
    out->failed |= part->failed;
    cs_text_free(part);
    return is_cut;
}

/* As many as fit in `room` lines, and at least one. True if any is left out. */
static bool add_findings(cli_screen screen, const json_t *findings, size_t room, cs_text *out) {
    size_t shown = json_array_size(findings);
    for (;; shown--) {
        cs_text_truncate(out, 0);
        cs_findings_text(findings, shown, "   ", out);
        cli_fit_width(screen, out);
        if (shown <= 1 || height_of(out) <= room) {
            return shown < json_array_size(findings);
        }
    }
}

static bool add_table(cli_screen screen, cs_text *table, size_t room, cs_text *out) {
    size_t start = out->length;
    bool is_cut = add_paragraphs(screen, table, out);
    const char *text = cs_text_string(out);
    const char *end = cs_line_numbered(text + start, room + 1);
    if (!end || !*end) {
        return is_cut;
    }
    cs_text_truncate(out, (size_t)(end - text) - (end[-2] == '\n'));
    return true;
}

void cli_fit_run(cli_screen screen, cli_run_parts *parts, cs_text *out) {
    cli_fit_width(screen, &parts->totals);
    cli_fit_width(screen, &parts->blind_spots);
    size_t others = height_of(&parts->blind_spots) + height_of(&parts->totals) + 1 + LAST_LINES +
                    LEAST_TABLE * parts->table_count;
    bool is_cut = parts->findings && add_findings(screen, parts->findings,
                                                  screen.rows - cs_min(screen.rows, others), out);
    cs_text_add(out, cs_text_string(&parts->blind_spots));
    out->failed |= parts->blind_spots.failed;
    cs_text_free(&parts->blind_spots);
    add_paragraphs(screen, &parts->totals, out);
    for (size_t i = 0; i < parts->table_count; i++) {
        size_t left = screen.rows - cs_min(screen.rows, height_of(out) + LAST_LINES);
        is_cut |= add_table(screen, &parts->tables[i],
                            cs_max(left / (parts->table_count - i), LEAST_TABLE), out);
    }
    is_cut |= add_paragraphs(screen, &parts->listings, out);
    screen.rows = cs_max(screen.rows, height_of(out) + LAST_LINES);
    /* A long description would keep every count off the screen. */
    cli_fit_width(screen, &parts->setting);
    bool is_short = height_of(out) + height_of(&parts->setting) + 1 + LAST_LINES <= screen.rows &&
                    height_of(&parts->setting) <= screen.rows / 2;
    is_cut |= add_paragraphs(screen, is_short ? &parts->setting : &parts->counts, out);
    is_cut |= add_paragraphs(screen, is_short ? &parts->counts : &parts->setting, out);
    /* A table here has fewer columns than in full. */
    cli_fit_height(screen, is_cut || parts->table_count, out);
}
