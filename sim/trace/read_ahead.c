#include "trace/read_ahead.h"

void cs_pipeline_start(cs_pipeline *pipeline, cs_stages stages, bool threaded) {
    *pipeline = (cs_pipeline){
        .stages = stages, .slots = threaded ? CS_PIPELINE_SLOTS : 1, .wants_thread = threaded};
    pthread_mutex_init(&pipeline->lock, NULL);
    pthread_cond_init(&pipeline->changed, NULL);
}

static bool can_produce(const cs_pipeline *pipeline) {
    return !pipeline->ended && !pipeline->loading &&
           pipeline->claimed - pipeline->consumed < pipeline->slots;
}

/* The lock is held before and after, but not during the work. */
static void produce(cs_pipeline *pipeline, size_t worker) {
    const cs_stages *stages = &pipeline->stages;
    size_t slot = pipeline->claimed++ % pipeline->slots;
    pipeline->loading = true;
    pthread_mutex_unlock(&pipeline->lock);
    bool more = stages->load(stages->context, slot, worker);

    pthread_mutex_lock(&pipeline->lock);
    pipeline->loading = false;
    pipeline->ended |= !more;
    pthread_mutex_unlock(&pipeline->lock);
    pthread_cond_signal(&pipeline->changed);
    stages->decode(stages->context, slot, worker);

    pthread_mutex_lock(&pipeline->lock);
    pipeline->ready[slot] = true;
    pthread_cond_signal(&pipeline->changed);
}

static void *work_ahead(void *argument) {
    cs_pipeline *pipeline = argument;
    pthread_mutex_lock(&pipeline->lock);
    while (!pipeline->ended) {
        if (can_produce(pipeline)) {
            produce(pipeline, 1);
        } else {
            pthread_cond_wait(&pipeline->changed, &pipeline->lock);
        }
    }
    pthread_mutex_unlock(&pipeline->lock);
    return NULL;
}

bool cs_pipeline_next(cs_pipeline *pipeline, size_t *slot) {
    pthread_mutex_lock(&pipeline->lock);
    if (pipeline->lent) {
        pipeline->ready[pipeline->consumed++ % pipeline->slots] = false;
        /* Waking a thread costs a system call, so wait until it has a few slots to fill. */
        if (pipeline->claimed - pipeline->consumed <= pipeline->slots / 2) {
            pthread_cond_signal(&pipeline->changed);
        }
    }
    *slot = pipeline->consumed % pipeline->slots;
    while (!pipeline->ready[*slot] &&
           !(pipeline->ended && pipeline->claimed == pipeline->consumed)) {
        if (can_produce(pipeline)) {
            produce(pipeline, 0);
        } else {
            pthread_cond_wait(&pipeline->changed, &pipeline->lock);
        }
    }
    /* A trace of one chunk never needs the thread, and any trace can do without it. */
    if (pipeline->wants_thread && !pipeline->ended) {
        pipeline->wants_thread = false;
        pipeline->has_thread = pthread_create(&pipeline->thread, NULL, work_ahead, pipeline) == 0;
    }
    pipeline->lent = pipeline->ready[*slot];
    pthread_mutex_unlock(&pipeline->lock);
    return pipeline->lent;
}

void cs_pipeline_halt(cs_pipeline *pipeline) {
    pthread_mutex_lock(&pipeline->lock);
    pipeline->ended = true;
    pthread_mutex_unlock(&pipeline->lock);
    pthread_cond_signal(&pipeline->changed);
    if (pipeline->has_thread) {
        pthread_join(pipeline->thread, NULL);
        pipeline->has_thread = false;
    }
}

void cs_pipeline_free(cs_pipeline *pipeline) {
    cs_pipeline_halt(pipeline);
    pthread_mutex_destroy(&pipeline->lock);
    pthread_cond_destroy(&pipeline->changed);
}
