/* The computer that we run on. */
#pragma once

#include <stdint.h>
#include <time.h>
#include <unistd.h>

static inline uint64_t cs_host_memory(void) {
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

/* Since some moment in the past. */
static inline double cs_host_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
