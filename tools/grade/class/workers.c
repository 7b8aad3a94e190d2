#include "grade/class/workers.h"

#include "base/file.h"
#include "base/process.h"
#include "base/thread_pool.h"
#include "grade/class/shares.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A worker is sent an item's number, and answers with a length and that many bytes. */
typedef struct {
    const grade_work *work;
    size_t next, busy;
    bool is_stopped;
    int cause;                        /* why a worker could not be started */
    struct pollfd lines[CS_MAX_JOBS]; /* -1 where there is no worker */
    pid_t processes[CS_MAX_JOBS];
    size_t items[CS_MAX_JOBS];
} crew;

static bool receive(int line, void *bytes, size_t length) {
    cs_error ignored;
    size_t got = 1;
    for (char *at = bytes; length && got; at += got, length -= got) {
        if (!cs_read_some(line, at, length, &got, "", &ignored)) {
            return false;
        }
    }
    return !length;
}

static bool transmit(int line, const void *bytes, size_t length) {
    for (const char *at = bytes; length;) {
        ssize_t sent = send(line, at, length, MSG_NOSIGNAL);
        if (sent < 0) {
            return false;
        }
        at += sent;
        length -= (size_t)sent;
    }
    return true;
}

/* It ends when its line does, and so when the caller does. */
static void serve(const grade_work *work, int line) {
    size_t item;
    for (bool ok = true; ok && receive(line, &item, sizeof item);) {
        cs_auto_text reply = {0};
        work->work(work->context, item, &reply);
        ok = !reply.failed && transmit(line, &reply.length, sizeof reply.length) &&
             transmit(line, reply.bytes, reply.length);
    }
    _exit(0);
}

static bool hire(crew *all, size_t job) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) {
        all->cause = errno;
        return false;
    }
    pid_t child = fork();
    all->cause = errno;
    if (child == 0) {
        close(ends[0]);
        for (size_t i = 0; i < all->work->jobs; i++) {
            close(all->lines[i].fd);
        }
        grade_take_processors(job, all->work->jobs);
        int line = fcntl(ends[1], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(ends[1]);
        serve(all->work, line);
    }
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return false;
    }
    all->lines[job] = (struct pollfd){ends[0], POLLIN};
    all->processes[job] = child;
    return true;
}

/* Gives the status as waitpid does. */
static int dismiss(crew *all, size_t job) {
    close(all->lines[job].fd);
    all->lines[job].fd = -1;
    return cs_process_wait(all->processes[job]);
}

/* A worker that cannot be sent its item is found dead by the next poll. */
static void give_item(crew *all, size_t job) {
    bool is_there = all->lines[job].fd >= 0;
    if (all->is_stopped || all->next == all->work->count) {
        if (is_there) {
            dismiss(all, job);
        }
    } else if (is_there || hire(all, job)) {
        all->items[job] = all->next++;
        all->busy++;
        transmit(all->lines[job].fd, &all->items[job], sizeof *all->items);
    }
}

static void take_reply(crew *all, size_t job) {
    const grade_work *work = all->work;
    cs_auto_text reply = {0};
    cs_string why = {""};
    size_t length = 0;
    bool ok = receive(all->lines[job].fd, &length, sizeof length);
    cs_text_repeat(&reply, '\0', ok ? length : 0);
    ok = ok && !reply.failed && receive(all->lines[job].fd, reply.bytes, length);
    if (!ok) {
        int status = dismiss(all, job);
        why = cs_string_of("its marking was cut off: %s",
                           WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the worker ended");
    }
    all->busy--;
    all->is_stopped |= !work->take(work->context, all->items[job], ok ? &reply : NULL, why.text);
}

void grade_share_out(const grade_work *work) {
    crew all = {work};
    for (size_t job = 0; job < work->jobs; job++) {
        all.lines[job].fd = -1;
    }
    for (size_t job = 0; job < work->jobs; job++) {
        give_item(&all, job);
    }
    while (all.busy) {
        /* Under a low limit on descriptors, poll refuses even entries that are empty. */
        size_t used = work->jobs;
        while (all.lines[used - 1].fd < 0) {
            used--;
        }
        bool has_news = poll(all.lines, used, -1) > 0;
        for (size_t job = 0; has_news && job < used; job++) {
            if (all.lines[job].fd >= 0 && all.lines[job].revents) {
                take_reply(&all, job);
                give_item(&all, job);
            }
        }
    }
    cs_string why = cs_string_of("no worker could be started: %s", strerror(all.cause));
    while (!all.is_stopped && all.next < work->count) {
        all.is_stopped = !work->take(work->context, all.next++, NULL, why.text);
    }
}
