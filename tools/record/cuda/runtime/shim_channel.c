/* The connection to cachesim, and errors. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "shim.h"

#include <elf.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

extern const Elf64_Ehdr __executable_start;
extern const char etext;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static int channel = -1;
static char
    *host_view; /* at the device's own addresses, and closed but for what the host may use */
static char *open_view;
static uint32_t fault;
static __thread uint32_t last_error;
static void *held_output;
static size_t held_length;
static bool has_crashed;

static void die(const char *reason) {
    (void)fprintf(stderr, "cachesim: %s\n", reason);
    (void)fflush(NULL);
    _exit(2);
}

void shim_lock(void) {
    pthread_mutex_lock(&lock);
}

void shim_unlock(void) {
    pthread_mutex_unlock(&lock);
}

void *shim_allocate(void *old, size_t bytes) {
    void *fresh = realloc(old, bytes + 1);
    if (!fresh) {
        die("the program is out of memory");
    }
    return fresh;
}

static void exchange(void *bytes, size_t length, bool sends) {
    for (char *at = bytes; length;) {
        ssize_t done =
            sends ? send(channel, at, length, MSG_NOSIGNAL) : recv(channel, at, length, 0);
        if (done > 0) {
            at += done;
            length -= (size_t)done;
        } else if (done == 0 || errno != EINTR) {
            (void)fflush(NULL); /* cachesim has given up, and says why */
            _exit(2);
        }
    }
}

static void explain_crash(int number, siginfo_t *info, void *context) {
    (void)context;
    (void)signal(number, SIG_DFL);
    if ((uintptr_t)info->si_addr - GPU_MEMORY_BASE < GPU_MEMORY_BYTES) {
        has_crashed = true;
        shim_complain(cudaSuccess, "host code uses a device pointer, or freed memory. Copy the "
                                   "data back with cudaMemcpy, or use cudaMallocManaged");
    }
}

static void flush_output(void) {
    shim_synchronise();
}

static void connect_once(void) {
    char *text = getenv(CUDA_CHANNEL_VARIABLE);
    if (!text) {
        die("this program runs only under 'cachesim record'");
    }
    int memory = (int)strtol(text, &text, 10);
    channel = (int)strtol(text + 1, NULL, 10);
    void *base = (void *)GPU_MEMORY_BASE; // NOLINT(performance-no-int-to-ptr)
    host_view = mmap(base, GPU_MEMORY_BYTES, PROT_NONE, MAP_SHARED | MAP_NORESERVE, memory, 0);
    open_view =
        mmap(NULL, GPU_MEMORY_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, memory, 0);
    if (host_view != base || open_view == MAP_FAILED) {
        die("the GPU's addresses are taken in this program; is it built with a sanitizer?");
    }
    madvise(host_view, GPU_MEMORY_BYTES, MADV_DONTDUMP);
    madvise(open_view, GPU_MEMORY_BYTES, MADV_DONTDUMP);
    close(memory);
    fcntl(channel, F_SETFD, FD_CLOEXEC);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = explain_crash, .sa_flags = SA_SIGINFO},
              NULL);
    (void)atexit(flush_output);
}

uint64_t shim_caller(const void *address) {
    uintptr_t start = (uintptr_t)&__executable_start;
    if ((uintptr_t)address <= start || (uintptr_t)address > (uintptr_t)&etext) {
        return 0;
    }
    return (uintptr_t)address - 1 - (__executable_start.e_type == ET_DYN ? start : 0);
}

static void find_callers(uint64_t *callers) {
    void *frames[2 * CUDA_CALLERS];
    int depth = backtrace(frames, 2 * CUDA_CALLERS);
    for (int i = 1, kept = 0; i < depth && kept < CUDA_CALLERS; i++) {
        /* The frame that a signal interrupted has its own address, not one to return to. */
        bool is_exact =
            has_crashed && i > 1 && !shim_caller(frames[i - 1]) && shim_caller(frames[i - 2]);
        callers[kept] = shim_caller((const char *)frames[i] + is_exact);
        kept += callers[kept] != 0;
    }
}

cuda_answer shim_ask_with(cuda_question question, const void *bytes, void **extra) {
    cuda_answer answer;
    shim_lock();
    if (channel < 0) {
        connect_once();
    }
    if (!*question.callers) {
        find_callers(question.callers);
    }
    exchange(&question, sizeof question, true);
    exchange((void *)bytes, question.length, true);
    exchange(&answer, sizeof answer, false);
    if (extra) {
        *extra = shim_allocate(NULL, answer.length);
        exchange(*extra, answer.length, false);
    }
    fault = answer.fault;
    shim_unlock();
    shim_result(answer.status);
    return answer;
}

cudaError_t shim_result(uint32_t status) {
    last_error = status ? status : last_error;
    return (cudaError_t)status;
}

cudaError_t shim_complain(cudaError_t status, const char *message) {
    shim_ask_with((cuda_question){.call = CUDA_COMPLAIN, .length = (uint32_t)strlen(message)},
                  message, NULL);
    return shim_result(status);
}

void shim_hold_output(void *bytes, size_t length) {
    shim_lock();
    if (held_length) {
        (void)fwrite(held_output, 1, held_length, stdout);
    }
    free(held_output);
    held_output = bytes;
    held_length = length;
    shim_unlock();
}

cudaError_t shim_synchronise(void) {
    shim_hold_output(NULL, 0);
    return shim_result(fault);
}

char *shim_reach(uint64_t address) {
    return address - GPU_MEMORY_BASE < GPU_MEMORY_BYTES
               ? open_view + (address - GPU_MEMORY_BASE)
               : (char *)address; // NOLINT(performance-no-int-to-ptr)
}

void *shim_expose(uint64_t address, uint64_t bytes, bool exposed) {
    uint64_t within_page = address % (uint64_t)sysconf(_SC_PAGESIZE);
    char *place = host_view + (address - GPU_MEMORY_BASE);
    if (bytes && mprotect(place - within_page, bytes + within_page,
                          exposed ? PROT_READ | PROT_WRITE : PROT_NONE) != 0) {
        die("the program has too many managed or pinned allocations");
    }
    return place;
}

cudaError_t cudaPeekAtLastError(void) {
    if (last_error) {
        SHIM_ASK(CUDA_ACKNOWLEDGE, 0);
    }
    return (cudaError_t)(fault ? fault : last_error);
}

cudaError_t cudaGetLastError(void) {
    cudaError_t error = cudaPeekAtLastError();
    last_error = 0;
    return error;
}

#define NAMED(name) name, #name

static const struct {
    cudaError_t code;
    const char *name, *meaning;
} errors[] = {
    {NAMED(cudaSuccess), "no error"},
    {NAMED(cudaErrorInvalidValue), "invalid argument"},
    {NAMED(cudaErrorMemoryAllocation), "out of memory"},
    {NAMED(cudaErrorInvalidConfiguration), "invalid configuration argument"},
    {NAMED(cudaErrorInvalidSymbol), "invalid device symbol"},
    {NAMED(cudaErrorInvalidDeviceFunction), "invalid device function"},
    {NAMED(cudaErrorInvalidDevice), "invalid device ordinal"},
    {NAMED(cudaErrorInvalidResourceHandle), "invalid resource handle"},
    {NAMED(cudaErrorNotReady), "device not ready"},
    {NAMED(cudaErrorIllegalAddress), "an illegal memory access was encountered"},
    {NAMED(cudaErrorLaunchOutOfResources), "too many resources requested for launch"},
    {NAMED(cudaErrorLaunchTimeout), "the launch timed out and was terminated"},
    {NAMED(cudaErrorAssert), "device-side assert triggered"},
    {NAMED(cudaErrorMisalignedAddress), "misaligned address"},
    {NAMED(cudaErrorLaunchFailure), "unspecified launch failure"},
    {NAMED(cudaErrorUnknown), "unknown error"},
};

static size_t index_of_error(cudaError_t code) {
    size_t i = 0;
    while (errors[i].code != code && errors[i].code != cudaErrorUnknown) {
        i++;
    }
    return i;
}

const char *cudaGetErrorName(cudaError_t error) {
    return errors[index_of_error(error)].name;
}

const char *cudaGetErrorString(cudaError_t error) {
    return errors[index_of_error(error)].meaning;
}
