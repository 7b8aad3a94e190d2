/* Runs a recorded program as if its local variables were all in registers. */
#pragma once

#include "run/one_machine.h"

/* As cs_run_stream, for one rereadable recording. `stack_bytes` gets how much of the stack it
 * touched, in words of 4 bytes, over all its threads, as far as 16 MiB. */
bool grade_run_without_stack(cs_simulation *simulation, const cs_config *config,
                             const cs_run_options *options, cs_stream *stream,
                             uint64_t *stack_bytes, cs_error *error);
