/* Whole runs of one machine. Each starts the simulation, and takes it through all its passes; free
 * it even on failure. */
#pragma once

#include "run/driver.h"
#include "trace/merged_traces.h"

/* The stream must be rereadable if cs_needs_rereading says so. */
bool cs_run_stream(cs_simulation *simulation, const cs_config *config,
                   const cs_run_options *options, cs_stream *stream, cs_progress progress,
                   cs_error *error);

bool cs_run_records(cs_simulation *simulation, const cs_config *config,
                    const cs_run_options *options, cs_batch records, cs_error *error);
