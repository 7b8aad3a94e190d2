#include "base/process.h"

#include "base/file.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

cs_string cs_process_find(const char *name) {
    if (strchr(name, '/')) {
        return cs_string_of("%s", access(name, X_OK) == 0 ? name : "");
    }
    for (const char *at = getenv("PATH"); at && *at; at += *at == ':') {
        cs_string path = cs_string_of("%.*s/%s", (int)strcspn(at, ":"), at, name);
        if (access(path.text, X_OK) == 0) {
            return path;
        }
        at += strcspn(at, ":");
    }
    return (cs_string){""};
}

static void add_environment(const cs_words *settings, cs_words *environment) {
    for (char **entry = environ; entry && *entry; entry++) {
        bool is_overridden = false;
        for (size_t i = 0; settings && i < settings->count; i++) {
            is_overridden |= strncmp(*entry, settings->words[i], strcspn(*entry, "=") + 1) == 0;
        }
        if (!is_overridden) {
            cs_words_add(environment, *entry);
        }
    }
    if (settings) {
        cs_words_extend(environment, settings);
    }
}

pid_t cs_process_start(const char *path, const cs_words *command, const cs_words *settings,
                       int output, cs_error *error) {
    cs_auto_words environment = {0};
    add_environment(settings, &environment);
    if (command->failed || command->count == 0 || environment.failed) {
        CS_OUT_OF_MEMORY(error);
        return -1;
    }
    pid_t process;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (output >= 0) {
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    }
    posix_spawnattr_t attributes;
    sigset_t defaults;
    sigemptyset(&defaults);
    sigaddset(&defaults, SIGXFSZ);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    int failure = posix_spawnp(&process, path ? path : command->words[0], &actions, &attributes,
                               command->words, environment.words);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (failure) {
        cs_fail_errno(error, command->words[0], failure);
        return -1;
    }
    return process;
}

int cs_process_exit_status(int status) {
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int cs_process_wait(pid_t process) {
    int status = 0;
    while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}

bool cs_process_run(cs_words *command, const cs_words *settings, cs_text *captured,
                    cs_error *error) {
    int fd = captured ? cs_scratch_file(error) : STDERR_FILENO;
    pid_t process = fd < 0 ? -1 : cs_process_start(NULL, command, settings, fd, error);
    bool ok = process > 0 &&
              (cs_process_wait(process) == 0 || CS_FAIL(error, "%s failed", command->words[0]));
    if (captured && fd >= 0) {
        char bytes[4096];
        lseek(fd, 0, SEEK_SET);
        for (ssize_t got; (got = read(fd, bytes, sizeof bytes)) > 0;) {
            cs_text_append(captured, bytes, (size_t)got);
        }
        close(fd);
    }
    cs_words_free(command);
    return ok;
}
