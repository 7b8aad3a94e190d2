/* The text of `run` on a terminal: the answer, the start of what was asked for, and as much of the
 * working as then fits. */
#pragma once

#include "cli/screen.h"
#include "report/site_totals.h"

typedef struct {
    const json_t *findings; /* or NULL */
    cs_text totals;
    cs_text blind_spots;                  /* of the findings */
    cs_text tables[2 * CS_GROUPINGS + 2]; /* each is a paragraph or more, and may be cut short */
    size_t table_count;
    cs_text listings; /* these are whole, however long */
    cs_text setting;  /* the trace and the machine */
    cs_text counts;
} cli_run_parts;

/* Frees the parts. */
void cli_fit_run(cli_screen screen, cli_run_parts *parts, cs_text *out);
