/* WASI has one thread, so the caller does all the work, and never waits. */
#pragma once

#include <errno.h>
#include <sys/types.h>

#define pthread_create(thread, attributes, start, argument) ((void)(start), EAGAIN)
#define pthread_join(thread, result) ((void)(thread))
#define pthread_sigmask(how, set, old) ((void)(set), (void)(old))

#define pthread_mutex_init(mutex, attributes) ((void)(mutex))
#define pthread_mutex_destroy(mutex) ((void)(mutex))
#define pthread_mutex_lock(mutex) ((void)(mutex))
#define pthread_mutex_unlock(mutex) ((void)(mutex))

#define pthread_cond_init(condition, attributes) ((void)(condition))
#define pthread_cond_destroy(condition) ((void)(condition))
#define pthread_cond_signal(condition) ((void)(condition))
#define pthread_cond_broadcast(condition) ((void)(condition))
#define pthread_cond_wait(condition, mutex) __builtin_trap()
