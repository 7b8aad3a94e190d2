/* What the runtime inside a CUDA program says to cachesim, over a socket. Each question and each
 * answer is a struct, then `length` more bytes. Device memory is a file that both have mapped. */
#ifndef CUDA_PROTOCOL_H
#define CUDA_PROTOCOL_H

#include <stdint.h>

/* "MEMORY,SOCKET": two descriptors. */
#define CUDA_CHANNEL_VARIABLE "CACHESIM_CUDA"

#define GPU_MEMORY_BASE (UINT64_C(1) << 37)
#define GPU_MEMORY_BYTES (UINT64_C(1) << 35)

typedef enum {
    CUDA_DESCRIBE,      /* -> gpu_description */
    CUDA_LOAD,          /* the PTX -> module */
    CUDA_FIND_KERNEL,   /* module; its name -> kernel; an offset and a size for each parameter */
    CUDA_FIND_VARIABLE, /* module; its name -> address, bytes */
    CUDA_ALLOCATE,      /* bytes, gpu_storage -> address */
    CUDA_FREE,          /* address, whether by cudaFreeHost -> bytes */
    CUDA_LOCATE,        /* address -> gpu_storage, or nothing if it is the host's */
    CUDA_COPY,          /* to, its pitch, from, its pitch, width, height, cudaMemcpyKind */
    CUDA_FILL,          /* to, its pitch, the byte, nothing, width, height */
    CUDA_LAUNCH,        /* kernel, grid, block, shared bytes; parameters -> what it printed */
    CUDA_INSPECT,       /* kernel, threads, shared -> blocks, registers, shared, threads, target */
    CUDA_ALLOW_SHARED,  /* kernel, bytes */
    CUDA_READ_CLOCK,    /* -> nanoseconds */
    CUDA_MEASURE,       /* -> bytes free */
    CUDA_RESET,
    CUDA_ACKNOWLEDGE, /* the program has learnt that a launch was refused */
    CUDA_COMPLAIN,    /* what the program did wrong */
    CUDA_CALLS
} cuda_call;

typedef enum { GPU_DEVICE, GPU_MANAGED, GPU_PINNED, GPU_VARIABLE, GPU_HEAP } gpu_storage;

/* The values of cudaError_t. */
enum {
    CUDA_INVALID_VALUE = 1,
    CUDA_NO_MEMORY = 2,
    CUDA_INVALID_CONFIGURATION = 9,
    CUDA_ILLEGAL_ADDRESS = 700,
    CUDA_OUT_OF_RESOURCES = 701,
    CUDA_TIMEOUT = 702,
    CUDA_ASSERTION = 710,
    CUDA_MISALIGNED = 716,
    CUDA_LAUNCH_FAILURE = 719,
};

enum { CUDA_CALLERS = 8 };

typedef struct {
    uint32_t call, length;
    uint64_t values[8];
    uint64_t callers[CUDA_CALLERS]; /* offsets in the program's file, innermost first; then 0 */
} cuda_question;

typedef struct {
    uint32_t status;
    uint32_t fault; /* which every later call must report, or 0 */
    uint64_t length;
    uint64_t values[5];
} cuda_answer;

typedef struct {
    char name[64];
    uint64_t memory;
    int capability, sms, blocks, warps, registers, shared, shared_reserved, l2_bytes, kilohertz;
    int gigabytes_a_second;
} gpu_description;

enum { GPU_USUAL_SHARED = 48 << 10 }; /* a block gets more only if its kernel asks */

#endif
