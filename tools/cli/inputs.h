/* The options that several commands share: which machine, which traces, and how to run them. */
#pragma once

#include "cli/options.h"
#include "report/site_totals.h"
#include "run/driver.h"
#include "trace/merged_traces.h"

extern const cli_option cli_config_options[], cli_machine_options[], cli_trace_options[],
    cli_simulation_options[];

/* Changes a tree as one option says, if it is one that describes the machine. */
bool cli_apply(cs_node *root, const cli_given *given, cs_error *error);

/* The configs, protocols and assignments that this command has read from pipes. */
cs_kept_pipes *cli_kept_pipes(void);

/* The tree of the config `name`, or of a lone L1 if it is NULL, as the options change it. */
cs_node *cli_machine_tree(const cli_args *args, const char *name, cs_error *error);

/* The same, for a command that takes at most one -c. */
cs_node *cli_only_machine_tree(const cli_args *args, cs_error *error);

/* Reads a tree, for the command's traces. */
bool cli_read_machine(const cli_args *args, const cs_node *root, cs_config *config,
                      cs_error *error);

size_t cli_config_count(const cli_args *args); /* of -c */

/* Both, for a command that takes at most one -c. */
bool cli_machine(const cli_args *args, cs_config *config, cs_error *error);

/* Opens the operands. `options` needs only `rereadable` and `thread_limit`. */
cs_stream *cli_open_traces(const cli_args *args, cs_stream_options options, cs_error *error);

bool cli_run_options(const cli_args *args, cs_run_options *options, cs_error *error);

#define CLI_BY_OPTION(help)                                                                        \
    { "by", 0, "variable|source|function|field|library", help }

/* Every --by, each of which may be a list. */
bool cli_groupings(const cli_args *args, cs_groupings *groupings, cs_error *error);

/* Fails unless the stream's one trace is a recording, and says what can be done with another.
 * `user` is what needs the symbols, and `instead` a way to do without. */
bool cli_check_symbols(cs_stream *stream, const char *user, const char *instead, cs_error *error);

/* Whether a recording, which has been read to its end, has what they need. */
bool cli_check_groupings(const cs_groupings *groupings, const cs_stream *stream, cs_error *error);

/* A note, if these groupings need more than the recording holds. */
void cli_grouping_notes(const cs_groupings *groupings, const cs_stream *stream, cs_text *notes);

/* Hands `consume` each batch within --limit, under a progress bar. */
typedef bool cli_consumer(void *context, cs_batch batch, cs_error *error);
bool cli_read_traces(const cli_args *args, cs_stream *stream, cli_consumer *consume, void *context,
                     cs_error *error);
