/* The part of a trace that counts: --warmup and --limit. */
#pragma once

#include "base/error.h"
#include "trace/ref.h"

typedef struct {
    uint64_t warmup;
    uint64_t limit;  /* references after the warm-up; 0 for all */
    uint64_t passed; /* kept only if there is a warm-up or a limit */
} cs_window;

static inline bool cs_window_is_warming(const cs_window *window) {
    return window->passed < window->warmup;
}

static inline bool cs_window_is_full(const cs_window *window) {
    return window->limit && !cs_window_is_warming(window) &&
           window->passed - window->warmup >= window->limit;
}

/* Takes records off the front of a batch, up to the end of the warm-up or else to the limit. */
cs_batch cs_window_take(cs_window *window, cs_batch *batch);

/* Fails if the warm-up left nothing to count. */
bool cs_window_check_end(const cs_window *window, cs_error *error);
