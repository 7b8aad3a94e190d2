/* How long a GPU is taken to work, for a program's events. It is a rough model. */
#pragma once

#include "config/machine.h"
#include "gpu/coalescer.h"
#include "trace/recorded/cuda_launches.h"

enum { CS_LAUNCH_NANOSECONDS = 3000, CS_COPY_NANOSECONDS = 2000, CS_EVENT_NANOSECONDS = 500 };
enum { CS_HOST_GIGABYTES_A_SECOND = 12 };

static inline double cs_copy_nanoseconds(uint64_t bytes, double gigabytes_a_second) {
    return CS_COPY_NANOSECONDS + (double)bytes / gigabytes_a_second;
}

/* Issuing the warps' instructions and passes, and then moving every sector to or from DRAM. */
static inline double cs_launch_nanoseconds(const cs_config *config, const cs_launch *launch,
                                           uint64_t instructions, uint64_t passes,
                                           uint64_t sectors) {
    const cs_gpu_config *gpu = &config->gpu;
    uint64_t sms = cs_min(cs_volume(launch->grid), config->cores);
    double cycles = (double)instructions / gpu->schedulers + (double)passes;
    return CS_LAUNCH_NANOSECONDS + cycles / (double)sms * 1000 / gpu->megahertz +
           (double)sectors * CS_GPU_SECTOR / gpu->gigabytes_a_second;
}
