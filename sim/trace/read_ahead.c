#include "trace/read_ahead.h"

void cs_read_ahead_start(cs_read_ahead *ahead, cs_stages stages, bool threaded) {
    *ahead = (cs_read_ahead){
        .stages = stages, .slots = threaded ? CS_PIPELINE_SLOTS : 1, .wants_thread = threaded};
    pthread_mutex_init(&ahead->lock, NULL);
    pthread_cond_init(&ahead->changed, NULL);
}

static bool can_produce(const cs_read_ahead *ahead) {
    return !ahead->ended && !ahead->loading && ahead->claimed - ahead->consumed < ahead->slots;
}

/* The lock is held before and after, but not during the work. */
static void produce(cs_read_ahead *ahead, size_t worker) {
    const cs_stages *stages = &ahead->stages;
    size_t slot = ahead->claimed++ % ahead->slots;
    ahead->loading = true;
    pthread_mutex_unlock(&ahead->lock);
    bool more = stages->load(stages->context, slot, worker);

    pthread_mutex_lock(&ahead->lock);
    ahead->loading = false;
    ahead->ended |= !more;
    pthread_mutex_unlock(&ahead->lock);
    pthread_cond_signal(&ahead->changed);
    stages->decode(stages->context, slot, worker);

    pthread_mutex_lock(&ahead->lock);
    ahead->ready[slot] = true;
    pthread_cond_signal(&ahead->changed);
}

static void *work_ahead(void *argument) {
    cs_read_ahead *ahead = argument;
    pthread_mutex_lock(&ahead->lock);
    while (!ahead->ended) {
        if (can_produce(ahead)) {
            produce(ahead, 1);
        } else {
            pthread_cond_wait(&ahead->changed, &ahead->lock);
        }
    }
    pthread_mutex_unlock(&ahead->lock);
    return NULL;
}

bool cs_read_ahead_next(cs_read_ahead *ahead, size_t *slot) {
    pthread_mutex_lock(&ahead->lock);
    if (ahead->lent) {
        ahead->ready[ahead->consumed++ % ahead->slots] = false;
        /* Waking a thread costs a system call, so wait until it has a few slots to fill. */
        if (ahead->claimed - ahead->consumed <= ahead->slots / 2) {
            pthread_cond_signal(&ahead->changed);
        }
    }
    *slot = ahead->consumed % ahead->slots;
    while (!ahead->ready[*slot] && !(ahead->ended && ahead->claimed == ahead->consumed)) {
        if (can_produce(ahead) && !(ahead->has_thread && ahead->stays_put)) {
            produce(ahead, 0);
        } else {
            pthread_cond_wait(&ahead->changed, &ahead->lock);
        }
    }
    /* A trace of one chunk never needs the thread, and any trace can do without it. */
    if (ahead->wants_thread && !ahead->ended) {
        ahead->wants_thread = false;
        ahead->has_thread = pthread_create(&ahead->thread, NULL, work_ahead, ahead) == 0;
    }
    ahead->lent = ahead->ready[*slot];
    pthread_mutex_unlock(&ahead->lock);
    return ahead->lent;
}

void cs_read_ahead_halt(cs_read_ahead *ahead) {
    pthread_mutex_lock(&ahead->lock);
    ahead->ended = true;
    pthread_mutex_unlock(&ahead->lock);
    pthread_cond_signal(&ahead->changed);
    if (ahead->has_thread) {
        pthread_join(ahead->thread, NULL);
        ahead->has_thread = false;
    }
}

void cs_read_ahead_free(cs_read_ahead *ahead) {
    cs_read_ahead_halt(ahead);
    pthread_mutex_destroy(&ahead->lock);
    pthread_cond_destroy(&ahead->changed);
}
