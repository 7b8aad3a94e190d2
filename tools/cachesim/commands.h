/* The commands, a file each. */
#pragma once

#include "cli/options.h"
#include "gpu/scheduler.h"
#include "report/site_totals.h"
#include "run/driver.h"

extern const cli_command cli_run_command, cli_info_command, cli_convert_command, cli_verify_command,
    cli_config_command, cli_record_command, cli_cc_command, cli_scale_command;
extern const cli_command cli_split_command, cli_steps_command, cli_calc_command, cli_infer_command,
    cli_litmus_command;
extern const cli_command cli_sweep_command, cli_reuse_command, cli_diff_command;
extern const cli_command cli_quiz_command, cli_grade_command, cli_csim_command;

/* Those that this build has, and then NULL. */
extern const cli_command *const cli_commands[];

/* Reads the options of a run on a GPU, and refuses those that are for CPUs. */
bool cli_gpu_options(const cli_args *args, cs_gpu_options *options, cs_error *error);

/* What run does with a GPU. */
int cli_run_gpu(const cli_args *args, const cs_config *config, const cs_groupings *groupings,
                cs_text *out, cs_error *error);

/* What run does with several -c. */
int cli_compare(const cli_args *args, cs_text *out, cs_error *error);
