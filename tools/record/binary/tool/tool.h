/* The Valgrind tool behind `cachesim record ./program`. It is an executable of its own, linked with
 * Valgrind's core and no C library. It only reports; the recorder does the rest on another core. */
#pragma once

#include "record/binary/channel.h"

#include <pub_tool_basics.h>

#include <pub_tool_debuginfo.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_machine.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_tooliface.h>

/* messages.c */

/* Where the next word goes. Translated code may write one block's words past `page_full`. */
extern uint64_t *next_word, *page_full;
extern Bool follows_calls, is_silent;

/* Takes the option that has the descriptors. */
Bool take_channel_option(const HChar *option);
void open_channel(void);
void turn_page(void);

/* In a forked child, which is not recorded. */
void leave_channel(void);

/* `text` may be NULL. */
void send_event(tool_event kind, const uint64_t *words, SizeT count, const HChar *text);
#define SEND(kind, text, ...)                                                                      \
    send_event(kind, (const uint64_t[]){__VA_ARGS__},                                              \
               sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t), text)

/* segments.c */

IRSB *instrument(VgCallbackClosure *closure, IRSB *block, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                 IRType host_word);

/* places.c */

/* Sends an instruction, after those of its names that have changed. */
void describe_instruction(Addr address, UInt bytes);

/* allocations.c */

/* The first adds to a block that has jumped to the instruction `at`, and the second to one that
 * returns. */
void watch_for_allocator(IRSB *out, const IRSB *block, Int at, const VexGuestLayout *layout);
void watch_for_return(IRSB *out, const VexGuestLayout *layout);
void switch_allocations(ThreadId thread);

/* Valgrind's intermediate code is flat: each operand is a constant or a temporary. */

static inline IRExpr *constant(uint64_t value) {
    return IRExpr_Const(IRConst_U64(value));
}

static inline IRExpr *compute(IRSB *out, IRType type, IRExpr *value) {
    IRTemp result = newIRTemp(out->tyenv, type);
    addStmtToIRSB(out, IRStmt_WrTmp(result, value));
    return IRExpr_RdTmp(result);
}

static inline IRExpr *read_register(IRSB *out, Int offset) {
    return compute(out, Ity_I64, IRExpr_Get(offset, Ity_I64));
}

static inline IRExpr *read_variable(IRSB *out, const void *variable) {
    return compute(out, Ity_I64, IRExpr_Load(Iend_LE, Ity_I64, constant((Addr)variable)));
}

/* A call to one of our functions, to add to a block. */
#define CALL(function, arguments)                                                                  \
    unsafeIRDirty_0_N(0, #function, __extension__(void *)(function), arguments)
