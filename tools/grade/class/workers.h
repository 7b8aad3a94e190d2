/* Sharing out items among processes, any of which may die. They are not threads, since each starts
 * and collects others. */
#pragma once

#include "base/text_buffer.h"

typedef struct {
    size_t count, jobs;
    void *context;
    /* In a worker. */
    void (*work)(void *context, size_t item, cs_text *reply);
    /* In the caller, once for each item. `reply` is NULL if there is none, and `why` says why.
     * False stops the giving out of items. */
    bool (*take)(void *context, size_t item, const cs_text *reply, const char *why);
} grade_work;

void grade_share_out(const grade_work *work);
