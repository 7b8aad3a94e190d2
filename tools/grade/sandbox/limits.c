#include "grade/sandbox/isolation.h"

#include "grade/sandbox/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

enum { TICK_MILLISECONDS = 20 };

/* The fields of /proc/PID/stat, as proc(5) numbers them. */
enum { FIRST_NUMBER = 4, GROUP, FIRST_TIME = 14, LAST_TIME = 17, THREADS = 20, RESIDENT = 24 };

/* A signal handler can reach nothing else. */
static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction usual[CS_COUNT_OF(endings)];
static volatile sig_atomic_t held_signal;
static unsigned holders;

static void hold(int number) {
    held_signal = number;
}

void grade_hold_signals(void) {
    for (size_t i = 0; holders == 0 && i < CS_COUNT_OF(endings); i++) {
        if (sigaction(endings[i], NULL, &usual[i]) == 0 && usual[i].sa_handler != SIG_IGN) {
            sigaction(endings[i], &(struct sigaction){.sa_handler = hold, .sa_flags = SA_RESTART},
                      NULL);
        }
    }
    holders++;
}

void grade_release_signals(void) {
    holders--;
    for (size_t i = 0; holders == 0 && i < CS_COUNT_OF(endings); i++) {
        sigaction(endings[i], &usual[i], NULL);
    }
    if (holders == 0 && held_signal) {
        (void)raise(held_signal);
    }
}

typedef struct {
    uint64_t ticks, pages, threads, bytes;
    dev_t disk;
    cs_map nameless;
} usage;

static void add_process(int folder, const char *name, pid_t group, usage *sum) {
    char line[1024];
    uint64_t fields[RESIDENT + 1] = {0};
    int fd = openat(folder, grade_join(name, "stat").text, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, line, sizeof line - 1);
    close(fd);
    line[length > 0 ? length : 0] = '\0';
    char *at = strrchr(line, ')');
    at = at ? at + strlen(") S") : NULL;
    for (unsigned i = FIRST_NUMBER; at && i <= RESIDENT; i++) {
        fields[i] = strtoull(at, &at, 10);
    }
    if (fields[GROUP] == (uint64_t)group) {
        for (unsigned i = FIRST_TIME; i <= LAST_TIME; i++) {
            sum->ticks += fields[i];
        }
        sum->threads += fields[THREADS];
        sum->pages += fields[RESIDENT];
        sum->bytes +=
            grade_nameless_bytes(grade_join("/proc", name).text, sum->disk, &sum->nameless);
    }
}

static uint64_t named_bytes(const grade_sandbox *sandbox) {
    return grade_folder_bytes(sandbox->root.text) + grade_stray_bytes(grade_stray_owner(sandbox));
}

/* Resident memory, since a limit on address space would stop Java, Go and our own recorder. */
static grade_ending check_usage(const grade_sandbox *sandbox, pid_t group,
                                const grade_limits *limits) {
    struct stat status = {0};
    lstat(sandbox->root.text, &status);
    usage sum = {.bytes = named_bytes(sandbox), .disk = status.st_dev, .nameless = cs_map_new(0)};
    DIR *all = opendir("/proc");
    for (const struct dirent *entry; all && (entry = readdir(all));) {
        if (getpgid((pid_t)strtol(entry->d_name, NULL, 10)) == group) {
            add_process(dirfd(all), entry->d_name, group, &sum);
        }
    }
    if (all) {
        closedir(all);
    }
    cs_map_free(&sum.nameless);
    return sum.threads > limits->processes                                  ? GRADE_PAST_PROCESSES
           : sum.bytes > limits->disk                                       ? GRADE_PAST_DISK
           : sum.pages * (uint64_t)sysconf(_SC_PAGESIZE) > limits->memory   ? GRADE_PAST_MEMORY
           : (double)sum.ticks > limits->cpu * (double)sysconf(_SC_CLK_TCK) ? GRADE_PAST_CPU
                                                                            : GRADE_EXITED;
}

/* False if nothing came. A pipe that has ended is watched no more. */
static bool take_output(struct pollfd *pipes, int milliseconds, grade_outcome *outcome) {
    char bytes[1 << 14];
    bool any = poll(pipes, 2, milliseconds) > 0;
    for (unsigned i = 0; any && i < 2; i++) {
        ssize_t got = pipes[i].revents ? read(pipes[i].fd, bytes, sizeof bytes) : -1;
        pipes[i].fd = got == 0 ? -1 : pipes[i].fd;
        cs_text_append(i ? &outcome->errors : &outcome->output, bytes, got > 0 ? (size_t)got : 0);
    }
    return any;
}

static bool is_flooded(const grade_outcome *outcome, const grade_limits *limits) {
    return outcome->output.length + outcome->errors.length > limits->output;
}

/* It is left uncollected, so that its id cannot pass to another group. */
static bool has_ended(pid_t leader, grade_outcome *outcome) {
    siginfo_t news = {0};
    waitid(P_PID, (id_t)leader, &news, WEXITED | WNOHANG | WNOWAIT);
    outcome->code = news.si_status;
    outcome->ending = news.si_pid && news.si_code != CLD_EXITED ? GRADE_SIGNALLED : GRADE_EXITED;
    return news.si_pid;
}

bool grade_watch(const grade_sandbox *sandbox, pid_t group, const int pipes[2],
                 const grade_limits *limits, grade_outcome *outcome) {
    struct pollfd watched[] = {{pipes[0], POLLIN}, {pipes[1], POLLIN}};
    double start = cs_host_seconds();
    double next_check = start + TICK_MILLISECONDS / 1e3;
    while (!outcome->ending && !held_signal && !is_flooded(outcome, limits) &&
           !has_ended(group, outcome)) {
        bool is_silent = watched[0].fd < 0 && watched[1].fd < 0;
        take_output(watched, is_silent ? 1 : TICK_MILLISECONDS, outcome);
        double now = cs_host_seconds();
        if (now - start > limits->wall) {
            outcome->ending = GRADE_PAST_WALL;
        } else if (sandbox->deadline && now > *sandbox->deadline) {
            outcome->ending = GRADE_PAST_DEADLINE;
        } else if (now >= next_check) {
            outcome->ending = check_usage(sandbox, group, limits);
            next_check = cs_host_seconds() + TICK_MILLISECONDS / 1e3;
        }
    }
    kill(-group, SIGKILL);
    while (waitpid(-group, NULL, 0) > 0 || errno == EINTR) {
    }
    while (!is_flooded(outcome, limits) && take_output(watched, 0, outcome)) {
    }
    outcome->ending = is_flooded(outcome, limits) ? GRADE_PAST_OUTPUT : outcome->ending;
    /* Or else a mark would hang on whether it ended just before a look, or just after. */
    if (!outcome->ending && named_bytes(sandbox) > limits->disk) {
        outcome->ending = GRADE_PAST_DISK;
    }
    return !held_signal;
}
