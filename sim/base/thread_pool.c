#define _GNU_SOURCE
#include "base/thread_pool.h"

#include "base/bits.h"

#include <sched.h>
#include <unistd.h>

static uint64_t usable_processors(void) {
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return (uint64_t)CPU_COUNT(&allowed);
    }
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (uint64_t)online : 1;
}

size_t cs_default_jobs(void) {
    return cs_min(usable_processors(), CS_MAX_JOBS);
}

/* The lock is held before and after, but not during a task. */
static void work(cs_thread_pool *pool) {
    while (pool->claimed < pool->count) {
        size_t number = pool->claimed++;
        pthread_mutex_unlock(&pool->lock);
        pool->task(pool->context, number);
        pthread_mutex_lock(&pool->lock);
        if (++pool->finished == pool->count) {
            pthread_cond_signal(&pool->ended);
        }
    }
}

static void *help(void *argument) {
    cs_thread_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    for (work(pool); !pool->dismissed; work(pool)) {
        pthread_cond_wait(&pool->begun, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

void cs_thread_pool_start(cs_thread_pool *pool, size_t jobs, cs_task *task, void *context) {
    *pool = (cs_thread_pool){.task = task, .context = context};
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->begun, NULL);
    pthread_cond_init(&pool->ended, NULL);
    while (pool->helper_count + 1 < jobs && pool->helper_count < CS_MAX_JOBS &&
           pthread_create(&pool->helpers[pool->helper_count], NULL, help, pool) == 0) {
        pool->helper_count++;
    }
}

void cs_thread_pool_stop(cs_thread_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->dismissed = true;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->begun);
    for (size_t i = 0; i < pool->helper_count; i++) {
        pthread_join(pool->helpers[i], NULL);
    }
    pthread_cond_destroy(&pool->ended);
    pthread_cond_destroy(&pool->begun);
    pthread_mutex_destroy(&pool->lock);
}

void cs_thread_pool_begin(cs_thread_pool *pool, size_t count) {
    pthread_mutex_lock(&pool->lock);
    pool->count = count;
    pool->claimed = pool->finished = 0;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->begun);
}

void cs_thread_pool_finish(cs_thread_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    work(pool);
    while (pool->finished < pool->count) {
        pthread_cond_wait(&pool->ended, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
}
