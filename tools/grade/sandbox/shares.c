#define _GNU_SOURCE
#include "grade/sandbox/shares.h"

#include "base/file.h"

#include <sched.h>
#include <sys/statvfs.h>

/* A submission has its build and one run's folder, and a program that passes its limit goes on
 * writing until the next look at it. */
enum { LIMITS_A_JOB = 16 };

size_t grade_room_for_jobs(const grade_assignment *assignment, size_t wanted) {
    uint64_t need = 0;
    for (size_t i = 0; i < assignment->task_count; i++) {
        need += LIMITS_A_JOB * assignment->tasks[i].limits.file;
    }
    struct statvfs disk;
    if (!need || statvfs(cs_scratch_folder(), &disk) != 0) {
        return wanted;
    }
    return cs_max(1, cs_min(wanted, (uint64_t)disk.f_bavail * disk.f_frsize / need));
}

void grade_take_processors(size_t job, size_t jobs) {
#ifdef GRADE_HAS_SANDBOX
    cpu_set_t all;
    cpu_set_t own;
    CPU_ZERO(&own);
    if (sched_getaffinity(0, sizeof all, &all) != 0) {
        return;
    }
    size_t shares = cs_min(jobs, (size_t)CPU_COUNT(&all));
    for (size_t cpu = 0, rank = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, &all) && rank++ % shares == job % shares) {
            CPU_SET(cpu, &own);
        }
    }
    sched_setaffinity(0, sizeof own, &own);
#else
    (void)job, (void)jobs;
#endif
}
