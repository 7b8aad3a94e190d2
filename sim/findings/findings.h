/* What is wrong with a recorded program, and what to change. cachesim-findings(7) has the rules. */
#pragma once

#include "report/report.h"

/* Adds "findings" to the result, if the run had that option and the trace is of a program for a
 * CPU. `symbols` may be NULL. */
void cs_add_findings(cs_result *result, const cs_simulation *simulation, const cs_symbols *symbols);

/* The "hazards" of a run of a CUDA trace. */
json_t *cs_hazards_json(const cs_symbols *symbols);

/* A run's hazards in the form of findings, and then those. NULL if it has neither to show. */
json_t *cs_hazards_and_findings(const json_t *run);

/* Those of a CPU or a GPU. Past the first `most`, they are only named. */
void cs_findings_text(const json_t *findings, size_t most, const char *indent, cs_text *out);

/* What the findings of a run could not see, a line each. */
void cs_blind_spots_text(const json_t *run, cs_text *out);
