/* The commands, a file each. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "analysis/simulation.h"
#include "options.h"

extern const cli_command cli_run_command, cli_info_command, cli_convert_command, cli_verify_command,
    cli_config_command, cli_record_command, cli_cc_command;
extern const cli_command cli_split_command, cli_steps_command, cli_calc_command;
extern const cli_command cli_sweep_command, cli_reuse_command;
extern const cli_command cli_quiz_command, cli_grade_command, cli_csim_command;

/* The options of run that sweep takes too, and their reader. */
extern const cli_option cli_simulation_options[];
bool cli_run_options(const cli_args *args, cs_run_options *options, cs_error *error);

/* What run does with a GPU. `grouping` is a cs_grouping. */
int cli_run_gpu(const cli_args *args, const cs_config *config, int grouping, cs_text *out,
                cs_error *error);

/* What record does with a program. A sandbox cleans up by itself, and needs no supervisor. */
int cli_record(const cli_args *args, bool is_supervised, cs_error *error);

/* What run does with several -c. */
int cli_compare(const cli_args *args, cs_text *out, cs_error *error);

#endif
