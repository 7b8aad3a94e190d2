/* What cachesim uses of POSIX and WASI lacks. Every file of the playground includes this first. */
#pragma once

#define _WASI_EMULATED_SIGNAL
#define _WASI_EMULATED_GETPID

#define __NEED_struct_winsize

/* Newer releases of the library declare some of the names below, so its headers come first. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <pthread.h>

/* Nothing sends a signal, so none need be held back. */
#define sigemptyset(set) (*(set) = 0)
#define sigaddset(set, number) ((void)(number))

/* There is one user, and there are no modes, pipes or terminals. */
#define geteuid() 0U
#define fchmod(fd, mode) 0
#define fchmodat(folder, name, mode, flags) ((void)0)
#define pipe(ends) (errno = ENOSYS, -1)
#define realpath(path, resolved) ((void)(path), (char *)0)
#define TIOCGWINSZ (-1)

/* Only the standard descriptors are copied, and wasi.js never closes those. */
#define dup(fd) (fd)

#define mkstemp playground_mkstemp
int playground_mkstemp(char *path);

/* The library's own would give other answers than Linux does. */
#define sysconf playground_sysconf
#define qsort playground_qsort
long playground_sysconf(int name);
void playground_qsort(void *items, size_t count, size_t size,
                      int (*compare)(const void *, const void *));
