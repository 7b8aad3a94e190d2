#include "cli/console.h"

#include "base/file.h"
#include "base/host.h"
#include "base/number.h"
#include "base/span.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

enum { BAR_WIDTH = 30, BAR_LINE_WIDTH = 70 };

void cli_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    cs_string note = cs_string_vof(format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "cachesim: note: %s\n", note.text);
}

void cli_notes(cs_text *lines) {
    CS_EACH_LINE (line, cs_text_string(lines)) {
        cli_note("%.*s", CS_SPAN_ARGUMENTS(line));
    }
    cs_text_free(lines);
}

static void draw(void *context, const cs_stream *stream, size_t more_records) {
    cli_bar *bar = context;
    bar->records += more_records;
    if (cs_host_seconds() < bar->next_draw) {
        return;
    }
    bar->next_draw = cs_host_seconds() + 0.1;
    bar->drawn = true;
    double done = cs_stream_progress(stream);
    char cells[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++) {
        cells[i] = i < done * BAR_WIDTH ? '#' : '.';
    }
    if (done < 0) {
        (void)fprintf(stderr, "\r%s records", cs_show_count(bar->records).text);
    } else {
        (void)fprintf(stderr, "\r[%s] %3.0f%%  %s records", cells, 100 * done,
                      cs_show_count(bar->records).text);
    }
}

cs_progress cli_bar_start(cli_bar *bar) {
    *bar = (cli_bar){.next_draw = cs_host_seconds() + 0.5};
    return (cs_progress){bar, isatty(STDERR_FILENO) ? draw : NULL};
}

void cli_bar_end(cli_bar *bar) {
    if (bar->drawn) {
        (void)fprintf(stderr, "\r%*s\r", BAR_LINE_WIDTH, "");
    }
    bar->drawn = false;
}

/* A signal handler can reach nothing else. */
static char draft[PATH_MAX];

static void remove_draft(int number) {
    unlink(draft);
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

cs_output *cli_output_open(const char *path, cs_error *error) {
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    cs_output *output = cs_output_open(path, error);
    if (output && cs_output_draft(output)) {
        (void)snprintf(draft, sizeof draft, "%s", cs_output_draft(output));
        for (size_t i = 0; i < CS_COUNT_OF(endings); i++) {
            if (signal(endings[i], remove_draft) == SIG_IGN) {
                (void)signal(endings[i], SIG_IGN);
            }
        }
    }
    return output;
}

void cli_output_close(cs_output *output) {
    cs_output_close(output);
    draft[0] = '\0';
}

bool cli_check_output(const cli_args *args, const char *option, cs_error *error) {
    const char *path = cli_value(args, option);
    if (!path) {
        return true;
    }
    bool is_input = false;
    for (size_t i = 0; i < args->operand_count; i++) {
        is_input |= cs_is_same_file(path, args->operands[i]);
    }
    for (size_t i = 0; i < args->given_count; i++) {
        is_input |=
            args->given[i].option->letter == 'c' && cs_is_same_file(path, args->given[i].value);
    }
    struct stat status;
    if (is_input && stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        return CS_FAIL(error, "%s: the results would replace this input; give --%s another name",
                       path, option);
    }
    cs_output *trial = cli_output_open(path, error);
    cli_output_close(trial);
    return trial != NULL;
}

bool cli_write_file(const char *path, const cs_text *text, cs_error *error) {
    cs_output *output =
        !text->failed || CS_OUT_OF_MEMORY(error) ? cli_output_open(path, error) : NULL;
    bool ok = output && cs_output_write(output, text->bytes, text->length, error) &&
              cs_output_commit(output, error);
    cli_output_close(output);
    return ok;
}
