/* A ring of chunks that a second thread fills ahead of their consumer. A chunk is made in two
 * steps: `load`, one at a time and in order, and `decode`, which may overlap. A consumer with
 * nothing to do makes chunks too, so both processors stay busy whichever step is slowest. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

enum { CS_PIPELINE_SLOTS = 8, CS_PIPELINE_WORKERS = 2 };

/* `worker` is 0 on the consumer's thread and 1 on the other. */
typedef struct {
    void *context;
    bool (*load)(void *context, size_t slot, size_t worker); /* false if this is the last */
    void (*decode)(void *context, size_t slot, size_t worker);
} cs_stages;

typedef struct {
    cs_stages stages;
    size_t slots;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t claimed, consumed;
    bool ready[CS_PIPELINE_SLOTS];
    bool loading, ended, lent, wants_thread, has_thread;
    bool stays_put; /* set it if loading has much state, which should stay in one core's cache */
} cs_read_ahead;

/* Unless `threaded`, it uses slot 0 and the caller's thread alone. */
void cs_read_ahead_start(cs_read_ahead *ahead, cs_stages stages, bool threaded);

/* Takes back the previous slot and lends the next. False after the last. */
bool cs_read_ahead_next(cs_read_ahead *ahead, size_t *slot);

/* Waits for the other thread, which the caller must first free from a blocking load. */
void cs_read_ahead_halt(cs_read_ahead *ahead);
void cs_read_ahead_free(cs_read_ahead *ahead);
