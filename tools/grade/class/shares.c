#define _GNU_SOURCE
#include "grade/class/shares.h"

#include "base/file.h"
#include "grade/tasks/student_program.h"

#include <sched.h>
#include <sys/statvfs.h>

/* A task keeps its build and runs a copy of it, and a program that passes its limit goes on
 * writing until the next look at it. */
enum { LIMITS_A_TASK = 4 };

size_t grade_room_for_jobs(const grade_assignment *assignment, size_t wanted) {
    uint64_t need = 0;
    for (size_t i = 0; i < assignment->task_count; i++) {
        const grade_task *task = &assignment->tasks[i];
        need += task->kind->runs_code ? LIMITS_A_TASK * grade_limits_for_building(task).disk : 0;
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
