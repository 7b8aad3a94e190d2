/* Starts other programs, from a list of words and never through a shell. */
#ifndef RECORD_PROCESS_H
#define RECORD_PROCESS_H

#include "base/text.h"

#include <signal.h>
#include <sys/types.h>

/* Start it as {0}. It owns its words, and a NULL follows them. Running out of memory sets
 * `failed`, which makes starting it fail. */
typedef struct {
    char **words;
    size_t count;
    bool failed;
} word_list;

void words_add(word_list *list, const char *word);
void words_printf(word_list *list, const char *format, ...) CS_PRINTF(2, 3);
void words_add_all(word_list *list, const char *const *words); /* up to a NULL; may be NULL */
void words_extend(word_list *list, const word_list *more);
void words_free(word_list *list);

#define WORDS_ADD(list, ...) words_add_all(list, (const char *const[]){__VA_ARGS__, NULL})

/* Whether the program is on PATH. */
bool process_exists(const char *program);

/* The signals that ask us to end, less those that we were started to ignore, as by nohup. */
void process_endings(sigset_t *set);

/* The terminal sends these to our children too, so passing one on would send it twice. */
bool process_is_from_keyboard(const siginfo_t *info);

/* What a shell makes of a status from waitpid: the exit status, or 128 + N after signal N. */
int process_exit_status(int status);

/* Starts a program in our stead, one at a time. Until it has been waited for, a signal that would
 * end us goes to it, and it is killed if it still runs two seconds later.
 *
 * `path` is the file to run, or NULL to look for the first word on PATH. `settings` are NAME=VALUE,
 * and override its environment; it may be NULL. Gives -1 on failure. */
pid_t process_start(const char *path, const word_list *command, const word_list *settings,
                    cs_error *error);

/* Gives its exit status. `signal_number` gets the signal that ended it or 0, unless it is NULL. */
int process_wait(pid_t process, int *signal_number);

/* Runs a tool to its end, and frees the command. Its output goes to standard error, or with its
 * errors into `captured` if that is not NULL. False if it could not start or did not succeed. */
bool process_run(word_list *command, const word_list *settings, cs_text *captured, cs_error *error);

#endif
