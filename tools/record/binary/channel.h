/* What passes from our Valgrind tool to `cachesim record`.
 *
 * They share pages of words. The tool fills them in turn, and sends the count of each over a
 * socket; a byte comes back when that page may be used again. A page holds whole messages.
 *
 * A message starts with a word that has its kind in the low half, and the count of the words that
 * follow in the high half. Most say that a segment of straight code has run. Their kind is its
 * number, and the words are the stack pointer, if calls are followed, and then each of its bases.
 */
#pragma once

#include <stdint.h>

enum { TOOL_PAGES = 8, TOOL_PAGE_WORDS = 1 << 15 };
enum { TOOL_GO_ON, TOOL_FALL_SILENT, TOOL_STOP, TOOL_READY }; /* the byte that comes back */
enum { TOOL_LONGEST_TEXT = 1023, TOOL_MOST_CALLS = 16, TOOL_LONGEST_SEGMENT = 250 };

typedef struct {
    uint64_t follows_calls; /* set before the program starts */
    _Alignas(64) uint64_t pages[TOOL_PAGES][TOOL_PAGE_WORDS];
} tool_channel;

/* A text comes last, and ends with a zero byte. */
typedef enum {
    TOOL_STARTED,  /* a program has, perhaps by exec; segments are numbered afresh: its name */
    TOOL_FINISHED, /* it has ended under the tool's eyes */
    TOOL_FORKED,

    /* The definition of the next segment, as it is translated. Names last until the next. */
    TOOL_LIBRARY,     /* its path */
    TOOL_FUNCTION,    /* its name */
    TOOL_FILE,        /* its path */
    TOOL_INSTRUCTION, /* address, bytes, line */
    TOOL_ACCESS,      /* by the last instruction: a tool_access, bytes, base, offset */
    TOOL_SEGMENT,     /* ends the definition: a tool_ending */

    TOOL_MAPPED,    /* start, bytes, and the path of the file or nothing */
    TOOL_UNMAPPED,  /* start, bytes */
    TOOL_LOADED,    /* a program or a library: what was added to its addresses, and its path */
    TOOL_STACK,     /* start, bytes */
    TOOL_ALLOCATED, /* start, bytes, alignment, whether by new[], and the return addresses */
    TOOL_FREED,     /* start */

    TOOL_THREAD_RUNS, /* its number, from 0 */
    TOOL_THREAD_MADE, /* its number; by the thread that runs */
    TOOL_THREAD_ENDED,

    TOOL_REGION, /* 1 as the region of interest begins, 0 as it ends */
    TOOL_NAMED,  /* start, bytes, return address, name */

    TOOL_FIRST_SEGMENT = 32
} tool_event;

typedef enum { TOOL_READ, TOOL_WRITE, TOOL_ATOMIC } tool_access;
typedef enum { TOOL_JUMPS, TOOL_CALLS, TOOL_RETURNS } tool_ending;
enum { TOOL_NO_BASE, TOOL_STACK_BASE, TOOL_FIRST_BASE };

/* What a call puts on the stack. */
#if defined(__x86_64__)
enum { RETURN_ADDRESS_BYTES = 8 };
#else
enum { RETURN_ADDRESS_BYTES = 0 };
#endif
