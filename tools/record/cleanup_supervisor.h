/* Leaves no process and no file behind, however a command ends: by SIGKILL too.
 *
 * A killed process cannot clean up, so the command goes on as the last of three:
 *
 *   the front        is the one that the user started. It passes signals on, and ends as the
 *                    worker does.
 *   the supervisor   has a name and a process group of its own, so that what kills the others
 *                    spares it. It adopts orphans, and cleans up once either of the others ends.
 *   the worker       stays in the user's process group, so that it keeps the terminal. */
#pragma once

#include "base/temp_folder.h"

/* Returns in the worker. Call it before any thread is started. The folder is removed at the end,
 * and so is `draft`, a file that the worker renames once it is whole; that may be NULL. */
bool supervise(cs_temp_folder *temp, const char *draft, cs_error *error);
