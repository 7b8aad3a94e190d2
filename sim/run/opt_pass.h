/* The first of opt's two passes: it records the lines that each such cache is asked for. */
#pragma once

#include "machine/machine.h"

typedef struct cs_opt_pass cs_opt_pass;

bool cs_needs_opt_pass(const cs_config *config);

/* Makes a stand-in for the real machine, which the caller feeds the whole trace and then frees. */
cs_opt_pass *cs_opt_pass_new(const cs_config *config, cs_machine **stand_in, cs_error *error);
void cs_opt_pass_free(cs_opt_pass *opt_pass);

/* Once, after that: the futures for cs_machine_new. NULL when memory runs out. */
const cs_future *cs_opt_pass_futures(cs_opt_pass *opt_pass);
