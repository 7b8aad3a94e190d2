/* What passes between the runtime, inside a traced program, and `cachesim record`.
 *
 * They share one block of memory. The runtime fills its pages of events in turn, and sends the
 * count of each over a socket; a byte comes back when that page may be used again, and is not 0
 * once the recorder wants no more. */
#pragma once

#include "record/pthread/timing.h"

#define CHANNEL_VARIABLE "CACHESIM_CHANNEL" /* the descriptors of the memory and of the socket */
#define CHANNEL_STAMP_STEM "cachesim runtime, interface "
#define CHANNEL_STAMP CHANNEL_STAMP_STEM "2" /* in every program that has the runtime */

/* Fixed addresses, so that a trace does not depend on where the system would have put things. */
#define STACKS_AT UINT64_C(0x1000000000)
#define STACK_SPACING UINT64_C(0x4010000)
#define HEAP_AT UINT64_C(0x2200000000)
#define MAPPINGS_AT UINT64_C(0x3000000000)
#define FIXED_END UINT64_C(0x7000000000)

/* Where memory that the system placed is taken to be. */
#define FIRST_STACK_AT UINT64_C(0x7100000000)
#define OTHER_PAGES_AT UINT64_C(0x7200000000)
enum { FIRST_STACK_BYTES = 8 << 20 };

enum { THREAD_BITS = 10, MOST_THREADS = 1 << THREAD_BITS };
enum { CHANNEL_PAGES = 8, PAGE_EVENTS = 1 << 14 };
enum { MOST_SIZED_ARRAYS = 64, MOST_ARRAY_RULES = 512, LONGEST_NAME = 64 };

/* By their numbers in DWARF. Only a register that calls preserve can be read in a caller. */
#if defined(__x86_64__)
enum { FRAME_REGISTER = 6, STACK_REGISTER = 7, BASE_REGISTER = 3 };
#define PRESERVED_REGISTERS UINT64_C(0xF0C8)
#else
enum { FRAME_REGISTER = 29, STACK_REGISTER = 31, BASE_REGISTER = 19 };
#define PRESERVED_REGISTERS UINT64_C(0xBFF80000)
#endif

typedef enum {
    EVENT_READ,
    EVENT_WRITE,
    EVENT_UPDATE,      /* an atomic read and write */
    EVENT_ORDERED = 4, /* added to one of those: it synchronises */
    /* The rest take no logical time. "After (a, p)" means after an operand with those fields. */
    EVENT_OPERAND = 8,
    EVENT_ENTER,    /* the frame pointer, after (stack pointer, call site) */
    EVENT_LEAVE,    /* the function returns */
    EVENT_ALLOCATE, /* a block, after (bytes, its traits) */
    EVENT_ARRAY,    /* where the sized array numbered `pc` starts */
    EVENT_START,    /* the address of the thread's TLS anchor; `pc` is its parent, after
                     * (0, the parent's call site) */
    EVENT_END,      /* of the thread */
    EVENT_FENCE,    /* the thread synchronises, through no word of the program's */
    EVENT_REGION,   /* 1 as the region of interest begins, 0 as it ends */
    EVENT_LETTERS,  /* eight more of a name */
    EVENT_NAME,     /* names a block, after (bytes) */
    EVENT_STUCK,    /* what a deadlocked thread waits on, after (holder + 1); `size`: a wait_kind */
    EVENT_SPENT,    /* a sample of time at an address, after (cycles); `size`: a spending */
} event_kind;

/* The traits of a block: the logarithm of its promised alignment, and whether new[] made it. */
enum { ALIGNMENT_TRAIT = 0xFF, ARRAY_NEW_TRAIT = 0x100 };

typedef enum {
    WAIT_MUTEX,
    WAIT_RWLOCK,
    WAIT_SPINLOCK,
    WAIT_CONDITION,
    WAIT_BARRIER,
    WAIT_SEMAPHORE,
    WAIT_ONCE,
    WAIT_FUTEX,
    WAIT_JOIN,
    WAIT_SLEEP,
    WAIT_WORK, /* an OpenMP thread, for the next parallel region */
} wait_kind;

/* `pc` is a return address in the program, or 0 for one in a library. */
typedef union {
    struct {
        uint64_t address;
        uint32_t pc;
        uint16_t thread;
        uint8_t kind, size;
    };
    uint64_t words[2];
} event;

/* While a frame is between these return addresses, a variable-length array starts at a register
 * plus an offset, or at the pointer stored there. */
typedef struct {
    uint32_t first_pc, last_pc;
    uint16_t array, dwarf_register;
    bool indirect;
    int32_t offset;
} array_rule;

typedef struct {
    /* Set before the program starts. */
    uint32_t cpus;
    uint32_t quantum; /* 0 to order the threads by `time` */
    bool stops_at_limit;
    time_settings time;
    uint32_t rule_count, function_count;
    array_rule rules[MOST_ARRAY_RULES];
    uint32_t functions[MOST_SIZED_ARRAYS][2]; /* the code that has such arrays: start and end */

    /* Set by the runtime. */
    uint64_t program_end, first_stack;
    bool has_region, read_clock, read_cpus;
    bool finished, stopped;  /* the second, at the limit */
    uint32_t exiting_thread; /* if it ended the program under the others */
    char refusal[128];       /* what the program asked for that cannot be recorded */

    _Alignas(64) event pages[CHANNEL_PAGES][PAGE_EVENTS];
    time_accounts accounts;
} channel;

static inline uint64_t stack_top_of(unsigned thread) {
    return STACKS_AT + (thread + 1) * STACK_SPACING;
}
