/* What goes to standard error while a command works, and the files that it writes. */
#pragma once

#include "cli/options.h"
#include "trace/merged_traces.h"

void cli_note(const char *format, ...) CS_PRINTF(1, 2);

/* A note for each line of the text, which is then freed. */
void cli_notes(cs_text *lines);

/* Appears only on a terminal, and only once a run has proved to be long. */
typedef struct {
    double next_draw;
    uint64_t records;
    bool drawn;
} cli_bar;

cs_progress cli_bar_start(cli_bar *bar);
void cli_bar_end(cli_bar *bar);

/* cs_output_open and cs_output_close, with no draft left behind if a signal ends the program. */
cs_output *cli_output_open(const char *path, cs_error *error);
void cli_output_close(cs_output *output);

/* Before the work, which may be long: can the option's file be written, and is it no input? */
bool cli_check_output(const cli_args *args, const char *option, cs_error *error);

/* Writes a whole text as one file. */
bool cli_write_file(const char *path, const cs_text *text, cs_error *error);
