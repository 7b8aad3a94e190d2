/* The sandbox's parts that need Linux. */
#pragma once

#include "grade/sandbox/sandbox.h"

/* Where a run that has its own /tmp finds its sandbox. */
#define GRADE_BOX "/tmp/box"

/* The user whose files in the system's /tmp are the run's, or 0 if it has none there. */
static inline uid_t grade_stray_owner(const grade_sandbox *sandbox) {
    return sandbox->hidden && sandbox->hidden->has_own_tmp ? 0 : sandbox->user;
}

/* isolation.c: gives the sandbox a user of its own, if we are root, and readies us to collect every
 * process that its programs leave. */
bool grade_claim_user(grade_sandbox *sandbox, cs_error *error);

/* In a new process: gives up all that it can. It then leads a group that nothing can leave. */
bool grade_isolate(const grade_sandbox *sandbox, const grade_limits *limits, cs_error *error);

/* limits.c: collects the output of a group until its leader ends or it passes a limit, and then
 * ends all of it. Here `disk` includes what its folder started with. False if a signal told us to
 * stop. */
bool grade_watch(const grade_sandbox *sandbox, pid_t group, const int pipes[2],
                 const grade_limits *limits, grade_outcome *outcome);

/* While any sandbox is open, a signal to stop waits until its programs and folder are gone. */
void grade_hold_signals(void);
void grade_release_signals(void);
