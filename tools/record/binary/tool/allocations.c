/* Sees the program's allocator called, and what it returns. Replacing or wrapping the allocator, as
 * other tools do, would change the very references that are being recorded. */
#include "record/binary/tool/tool.h"

#include <libvex_guest_offsets.h>
#include <pub_tool_aspacemgr.h>
#include <pub_tool_stacktrace.h>
#include <pub_tool_threadstate.h>
#include <pub_tool_vki.h>

#if defined(VGA_amd64)
static const Int argument_registers[] = {OFFSET_amd64_RDI, OFFSET_amd64_RSI, OFFSET_amd64_RDX};
enum { RESULT_REGISTER = OFFSET_amd64_RAX };
#else
static const Int argument_registers[] = {OFFSET_arm64_X0, OFFSET_arm64_X1, OFFSET_arm64_X2};
enum { RESULT_REGISTER = OFFSET_arm64_X0 };
#endif

enum { USUAL_ALIGNMENT = 16 };

/* Arguments are numbered from 1, and 0 is none. */
static const struct allocator {
    const HChar *name;
    UChar bytes, count, alignment;
    Bool is_array_new;
    Bool stores_result, frees; /* through its first argument */
} allocators[] = {
    {"malloc", 1},
    {"calloc", 2, 1},
    {"realloc", 2, .frees = True},
    {"reallocarray", 3, 2, .frees = True},
    {"free", .frees = True},
    {"memalign", 2, .alignment = 1},
    {"aligned_alloc", 2, .alignment = 1},
    {"posix_memalign", 3, .alignment = 2, .stores_result = True},
    {"valloc", 1},
    {"operator new(unsigned long)", 1},
    {"operator new(unsigned long, std::nothrow_t const&)", 1},
    {"operator new(unsigned long, std::align_val_t)", 1, .alignment = 2},
    {"operator new[](unsigned long)", 1, .is_array_new = True},
    {"operator new[](unsigned long, std::nothrow_t const&)", 1, .is_array_new = True},
    {"operator new[](unsigned long, std::align_val_t)", 1, .alignment = 2, .is_array_new = True},
};

enum { START, BYTES, ALIGNMENT, IS_ARRAY_NEW, FIRST_CALL };

/* A call that has yet to return. One allocator may call another, and only the outer counts. */
typedef struct {
    Addr returns_at; /* the stack pointer then, or 0 if there is no such call */
    Addr result_at, old_block;
    uint64_t words[FIRST_CALL + TOOL_MOST_CALLS];
    UInt count; /* of those; 0 for free */
} pending_call;

static pending_call *pending, *running; /* one for each thread */
static Addr watched; /* less 1, so that no stack pointer is above it when there is no call */

void switch_allocations(ThreadId thread) {
    pending = pending ? pending : VG_(calloc)("cachesim.pending", VG_N_THREADS, sizeof *pending);
    running = &pending[thread];
    watched = running->returns_at - 1;
}

static void allocator_called(const struct allocator *called, UWord first, UWord second,
                             UWord third) {
    ThreadId thread = (ThreadId)(running - pending);
    const UWord arguments[] = {1, first, second, third};
    Addr returns_at = VG_(get_SP)(thread) + RETURN_ADDRESS_BYTES;
    Addr calls[1 + TOOL_MOST_CALLS];
    if (returns_at <= running->returns_at || is_silent) {
        return;
    }
    UInt depth = VG_(get_StackTrace)(thread, calls, 1 + TOOL_MOST_CALLS, NULL, NULL, 0);
    *running = (pending_call){returns_at,
                              called->stores_result ? first : 0,
                              called->frees ? first : 0,
                              {0, arguments[called->bytes] * arguments[called->count],
                               called->alignment ? arguments[called->alignment] : USUAL_ALIGNMENT,
                               called->is_array_new},
                              FIRST_CALL};
    for (UInt i = 1; i < depth; i++) {
        running->words[running->count++] = calls[i] + 1; /* Valgrind points into the call */
    }
    watched = returns_at - 1;
}

/* No message can be sent in the middle of a block of code, so this too waits for the return. */
static void free_called(Addr stack_pointer, Addr block) {
    Addr returns_at = stack_pointer + RETURN_ADDRESS_BYTES;
    if (returns_at > running->returns_at && block) {
        running->returns_at = returns_at;
        running->old_block = block;
        running->result_at = 0;
        running->count = 0;
        watched = returns_at - 1;
    }
}

/* If the stack is any higher, an exception or a longjmp has left the allocator. */
static void allocator_returned(Addr stack_pointer, UWord result) {
    if (running->result_at) {
        Bool is_stored = (UInt)result == 0 && VG_(am_is_valid_for_client)(
                                                  running->result_at, sizeof(Addr), VKI_PROT_READ);
        result = is_stored ? *(Addr *)running->result_at : 0;
    }
    Bool has_returned = stack_pointer == running->returns_at;
    Bool is_free = running->count == 0;
    if (has_returned && running->old_block &&
        (is_free || (result && result != running->old_block))) {
        SEND(TOOL_FREED, NULL, running->old_block);
    }
    if (has_returned && !is_free && result) {
        running->words[START] = result;
        send_event(TOOL_ALLOCATED, running->words, running->count, NULL);
    }
    running->returns_at = 0;
    watched = running->returns_at - 1;
}

static const struct allocator *allocator_at(Addr address) {
    const HChar *name;
    if (VG_(get_fnname_if_entry)(VG_(current_DiEpoch)(), address, &name)) {
        for (SizeT i = 0; i < sizeof allocators / sizeof *allocators; i++) {
            if (VG_(strcmp)(name, allocators[i].name) == 0) {
                return &allocators[i];
            }
        }
    }
    return NULL;
}

/* Valgrind may have joined the caller's code to the allocator's, as in a static program. It then
 * drops the caller's setting of a register that the allocator soon sets again. */
static Bool may_lose_arguments(const struct allocator *called, const IRSB *block, Int at) {
    UInt used = 1U << called->bytes | 1U << called->count | 1U << called->alignment |
                (UInt)(called->stores_result || called->frees) << 1;
    Bool is_joined = False;
    for (Int before = 0; before < at; before++) {
        is_joined |= block->stmts[before]->tag == Ist_IMark;
    }
    for (; is_joined && at < block->stmts_used && block->stmts[at]->tag != Ist_Exit; at++) {
        for (UInt i = 0; block->stmts[at]->tag == Ist_Put && i < 3; i++) {
            if (used & 2U << i && block->stmts[at]->Ist.Put.offset == argument_registers[i]) {
                return True;
            }
        }
    }
    return False;
}

void watch_for_allocator(IRSB *out, const IRSB *block, Int at, const VexGuestLayout *layout) {
    Addr address = block->stmts[at]->Ist.IMark.addr;
    const struct allocator *called = allocator_at(address);
    if (!called || may_lose_arguments(called, block, at)) {
        return;
    }
    IRExpr *first = read_register(out, argument_registers[0]);
    if (!called->bytes) {
        IRExpr *stack_pointer = read_register(out, layout->offset_SP);
        addStmtToIRSB(out, IRStmt_Dirty(CALL(free_called, mkIRExprVec_2(stack_pointer, first))));
        return;
    }
    IRDirty *call =
        CALL(allocator_called,
             mkIRExprVec_4(constant((Addr)called), first, read_register(out, argument_registers[1]),
                           read_register(out, argument_registers[2])));
    /* It walks the stack, so the registers must be in their places. */
    call->nFxState = 1;
    VG_(memset)(&call->fxState, 0, sizeof call->fxState);
    call->fxState[0].fx = Ifx_Read;
    call->fxState[0].size = (UShort)layout->total_sizeB;
    addStmtToIRSB(out, IRStmt_Put(layout->offset_IP, constant(address)));
    addStmtToIRSB(out, IRStmt_Dirty(call));
}

void watch_for_return(IRSB *out, const VexGuestLayout *layout) {
    IRExpr *stack_pointer = read_register(out, layout->offset_SP);
    IRDirty *call =
        CALL(allocator_returned, mkIRExprVec_2(stack_pointer, read_register(out, RESULT_REGISTER)));
    call->guard = compute(out, Ity_I1,
                          IRExpr_Binop(Iop_CmpLT64U, read_variable(out, &watched), stack_pointer));
    addStmtToIRSB(out, IRStmt_Dirty(call));
}
