/* Threads that share out a round of numbered tasks. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

enum { CS_MAX_JOBS = 1024 };

/* One for each processor that we may use. */
size_t cs_default_jobs(void);

typedef void cs_task(void *context, size_t number);

typedef struct {
    cs_task *task;
    void *context;
    pthread_mutex_t lock;
    pthread_cond_t begun, ended;
    size_t count, claimed, finished;
    bool dismissed;
    size_t helper_count;
    pthread_t helpers[CS_MAX_JOBS];
} cs_thread_pool;

/* The caller is one of the `jobs`, so a thread that cannot be started only costs time. */
void cs_thread_pool_start(cs_thread_pool *pool, size_t jobs, cs_task *task, void *context);
void cs_thread_pool_stop(cs_thread_pool *pool);

/* Begins tasks 0 to count - 1, and returns at once. */
void cs_thread_pool_begin(cs_thread_pool *pool, size_t count);

/* Joins in, and returns when the round is over. */
void cs_thread_pool_finish(cs_thread_pool *pool);
