/* How many blocks of a launch fit on one SM, by the rules of the toolkit's cuda_occupancy.h. */
#pragma once

#include "config/gpu.h"
#include "trace/recorded/cuda_launches.h"

typedef enum {
    CS_LIMIT_WARPS,
    CS_LIMIT_BLOCKS,
    CS_LIMIT_SHARED,
    CS_LIMIT_REGISTERS,
    CS_LIMITS
} cs_occupancy_limit;

extern const char *const cs_limit_names[CS_LIMITS];

enum { CS_NO_LIMIT = 1 << 30 };

typedef struct {
    unsigned allowed[CS_LIMITS]; /* blocks, by each limit alone */
    cs_occupancy_limit limit;    /* the first that allows fewest */
    unsigned blocks, warps;
} cs_occupancy;

cs_occupancy cs_occupancy_of(const cs_gpu_config *gpu, const cs_launch *launch);
