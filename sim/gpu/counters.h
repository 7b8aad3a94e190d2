/* Every counter of the GPU, declared once. cachesim-cuda(7) gives their meanings. */
#pragma once

#include "trace/recorded/cuda_launches.h"

/* The offsets below find the members of these groups, which come in the order of cs_warp_action. */
#define CS_CACHED_GROUP(X, PREFIX, name)                                                           \
    X(PREFIX##_REQUESTS, name "_requests")                                                         \
    X(PREFIX##_SECTORS, name "_sectors")                                                           \
    X(PREFIX##_LINES, name "_lines")                                                               \
    X(PREFIX##_BYTES, name "_bytes")                                                               \
    X(PREFIX##_MOVED, name "_bytes_moved")
#define CS_SHARED_GROUP(X, PREFIX, name)                                                           \
    X(PREFIX##_REQUESTS, name "_requests")                                                         \
    X(PREFIX##_PASSES, name "_passes")                                                             \
    X(PREFIX##_CONFLICTS, name "_conflicts")

enum { CS_REQUESTS_AT, CS_SECTORS_AT, CS_LINES_AT, CS_BYTES_AT, CS_MOVED_AT, CS_CACHED_GROUP_SIZE };
enum { CS_PASSES_AT = 1, CS_CONFLICTS_AT, CS_SHARED_GROUP_SIZE };

/* The last ones are in the order of cs_work's. */
#define CS_GPU_COUNTER_LIST(X)                                                                     \
    X(READS, "reads")                                                                              \
    X(WRITES, "writes")                                                                            \
    CS_CACHED_GROUP(X, LOAD, "global_load")                                                        \
    CS_CACHED_GROUP(X, STORE, "global_store")                                                      \
    CS_CACHED_GROUP(X, ATOMIC, "global_atomic")                                                    \
    CS_CACHED_GROUP(X, LOCAL_LOAD, "local_load")                                                   \
    CS_CACHED_GROUP(X, LOCAL_STORE, "local_store")                                                 \
    CS_SHARED_GROUP(X, SHARED_LOAD, "shared_load")                                                 \
    CS_SHARED_GROUP(X, SHARED_STORE, "shared_store")                                               \
    CS_SHARED_GROUP(X, SHARED_ATOMIC, "shared_atomic")                                             \
    X(CONSTANT_REQUESTS, "constant_requests")                                                      \
    X(CONSTANT_PASSES, "constant_passes")                                                          \
    X(COLLISIONS, "atomic_collisions")                                                             \
    X(THREAD_BYTES, "global_thread_bytes")                                                         \
    X(L1_HITS, "l1_hits")                                                                          \
    X(L1_MISSES, "l1_misses")                                                                      \
    X(L2_HITS, "l2_hits")                                                                          \
    X(L2_MISSES, "l2_misses")                                                                      \
    X(CONSTANT_HITS, "constant_hits")                                                              \
    X(CONSTANT_MISSES, "constant_misses")                                                          \
    X(DRAM_READ, "dram_bytes_read")                                                                \
    X(DRAM_WRITTEN, "dram_bytes_written")                                                          \
    X(INSTRUCTIONS, "instructions")                                                                \
    X(THREAD_INSTRUCTIONS, "thread_instructions")                                                  \
    X(FLOPS, "flops")                                                                              \
    X(DOUBLE_FLOPS, "double_flops")                                                                \
    X(BRANCHES, "branches")                                                                        \
    X(DIVERGENT_BRANCHES, "divergent_branches")

#define X(constant, name) CS_GPU_##constant,
typedef enum { CS_GPU_COUNTER_LIST(X) CS_GPU_COUNTERS } cs_gpu_counter;
#undef X

_Static_assert(CS_GPU_LOAD_REQUESTS + CS_ATOMIC * CS_CACHED_GROUP_SIZE == CS_GPU_ATOMIC_REQUESTS &&
                   CS_GPU_LOCAL_LOAD_REQUESTS + CS_STORE * CS_CACHED_GROUP_SIZE ==
                       CS_GPU_LOCAL_STORE_REQUESTS &&
                   CS_GPU_SHARED_LOAD_REQUESTS + CS_ACTIONS * CS_SHARED_GROUP_SIZE ==
                       CS_GPU_CONSTANT_REQUESTS,
               "the groups of each space follow one another, in the order of the actions");
_Static_assert(CS_GPU_INSTRUCTIONS + CS_WORK_COUNTS == CS_GPU_COUNTERS, "cs_work's come last");

typedef struct {
    uint64_t of[CS_GPU_COUNTERS];
} cs_gpu_counts;

extern const char *const cs_gpu_counter_names[]; /* ends with NULL */
