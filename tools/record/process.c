#include "record/process.h"

#include "base/bits.h"
#include "base/file.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

void words_add(word_list *list, const char *word) {
    char **words = realloc(list->words, (list->count + 2) * sizeof *words);
    char *copy = words ? strdup(word) : NULL;
    list->words = words ? words : list->words;
    list->failed |= !copy;
    if (words) {
        words[list->count] = copy;
        list->count += copy != NULL;
        words[list->count] = NULL;
    }
}

void words_printf(word_list *list, const char *format, ...) {
    cs_text word = {0};
    va_list arguments;
    va_start(arguments, format);
    cs_text_vprintf(&word, format, arguments);
    va_end(arguments);
    list->failed |= word.failed;
    words_add(list, cs_text_string(&word));
    cs_text_free(&word);
}

void words_add_all(word_list *list, const char *const *words) {
    for (; words && *words; words++) {
        words_add(list, *words);
    }
}

void words_extend(word_list *list, const word_list *more) {
    list->failed |= more->failed;
    words_add_all(list, (const char *const *)more->words);
}

void words_free(word_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        free(list->words[i]);
    }
    free(list->words);
    *list = (word_list){0};
}

bool process_exists(const char *program) {
    bool found = strchr(program, '/') && access(program, X_OK) == 0;
    cs_text path = {0};
    for (const char *at = getenv("PATH"); at && *at && !found; at += *at == ':') {
        int length = (int)strcspn(at, ":");
        cs_text_truncate(&path, 0);
        cs_text_printf(&path, "%.*s/%s", length, at, program);
        found = access(cs_text_string(&path), X_OK) == 0;
        at += length;
    }
    cs_text_free(&path);
    return found;
}

enum { GRACE_SECONDS = 2 };

/* A signal handler can reach nothing else. */
static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static struct sigaction usual[CS_COUNT_OF(endings)];
static volatile pid_t running;
static volatile sig_atomic_t was_asked_to_end;

void process_endings(sigset_t *set) {
    sigemptyset(set);
    for (size_t i = 0; i < CS_COUNT_OF(endings); i++) {
        struct sigaction now;
        if (sigaction(endings[i], NULL, &now) == 0 && now.sa_handler != SIG_IGN) {
            sigaddset(set, endings[i]);
        }
    }
}

bool process_is_from_keyboard(const siginfo_t *info) {
    return (info->si_signo == SIGINT || info->si_signo == SIGQUIT) && info->si_code != SI_USER &&
           info->si_code != SI_QUEUE;
}

int process_exit_status(int status) {
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static void end_grace(int number) {
    (void)number;
    kill(running, SIGKILL);
}

static void pass_on(int number, siginfo_t *info, void *context) {
    (void)context;
    if (!process_is_from_keyboard(info)) {
        kill(running, number);
    }
    if (!was_asked_to_end) {
        was_asked_to_end = true;
        sigaction(SIGALRM, &(struct sigaction){.sa_handler = end_grace, .sa_flags = SA_RESTART},
                  NULL);
        alarm(GRACE_SECONDS);
    }
}

static void add_environment(const word_list *settings, word_list *environment) {
    for (char **entry = environ; entry && *entry; entry++) {
        bool is_overridden = false;
        for (size_t i = 0; settings && i < settings->count; i++) {
            is_overridden |= strncmp(*entry, settings->words[i], strcspn(*entry, "=") + 1) == 0;
        }
        if (!is_overridden) {
            words_add(environment, *entry);
        }
    }
    if (settings) {
        words_extend(environment, settings);
    }
}

static pid_t spawn(const char *path, const word_list *command, const word_list *settings,
                   const posix_spawn_file_actions_t *actions, cs_error *error) {
    word_list environment = {0};
    add_environment(settings, &environment);
    if (command->failed || command->count == 0 || environment.failed) {
        words_free(&environment);
        CS_OUT_OF_MEMORY(error);
        return -1;
    }
    pid_t process;
    posix_spawnattr_t attributes;
    sigset_t defaults;
    sigemptyset(&defaults);
    sigaddset(&defaults, SIGXFSZ);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    int failure = posix_spawnp(&process, path ? path : command->words[0], actions, &attributes,
                               command->words, environment.words);
    posix_spawnattr_destroy(&attributes);
    words_free(&environment);
    if (failure) {
        cs_fail_errno(error, command->words[0], failure);
        return -1;
    }
    return process;
}

pid_t process_start(const char *path, const word_list *command, const word_list *settings,
                    cs_error *error) {
    struct sigaction passing = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    process_endings(&passing.sa_mask);
    running = spawn(path, command, settings, NULL, error);
    for (size_t i = 0; running > 0 && i < CS_COUNT_OF(endings); i++) {
        sigaction(endings[i], sigismember(&passing.sa_mask, endings[i]) ? &passing : NULL,
                  &usual[i]);
    }
    return running;
}

static int collect(pid_t process) {
    int status = 0;
    while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}

int process_wait(pid_t process, int *signal_number) {
    int status = collect(process);
    for (size_t i = 0; i < CS_COUNT_OF(endings); i++) {
        sigaction(endings[i], &usual[i], NULL);
    }
    if (was_asked_to_end) {
        alarm(0);
    }
    if (signal_number) {
        *signal_number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    }
    return process_exit_status(status);
}

bool process_run(word_list *command, const word_list *settings, cs_text *captured,
                 cs_error *error) {
    int fd = captured ? cs_scratch_file(error) : STDERR_FILENO;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fd, STDERR_FILENO);
    pid_t process = fd < 0 ? -1 : spawn(NULL, command, settings, &actions, error);
    posix_spawn_file_actions_destroy(&actions);
    bool ok =
        process > 0 && (collect(process) == 0 || CS_FAIL(error, "%s failed", command->words[0]));
    if (captured && fd >= 0) {
        char bytes[4096];
        lseek(fd, 0, SEEK_SET);
        for (ssize_t got; (got = read(fd, bytes, sizeof bytes)) > 0;) {
            cs_text_append(captured, bytes, (size_t)got);
        }
        close(fd);
    }
    words_free(command);
    return ok;
}
