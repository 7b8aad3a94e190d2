/* Cuts each block of code, as it is translated, into segments that run whole or not at all. It
 * tells the recorder what each one does, and adds a few stores that say when it has run.
 *
 * Addresses that differ by a constant, as those of a struct's fields or a frame's slots do, share a
 * base, and only that is stored. */
#include "record/binary/tool/tool.h"

enum { MOST_STEPS = TOOL_LONGEST_SEGMENT - 4 }; /* an atomic access becomes three */

/* A value, as an earlier temporary plus a constant. */
typedef struct {
    IRTemp root;
    uint64_t offset;
    Bool is_stack_pointer; /* the root is */
} sum;

typedef struct {
    IRSB *out;
    const VexGuestLayout *layout;
    sum *sums;             /* for each temporary */
    IRExpr *stack_pointer; /* as the block began, if calls are followed */
    IRExpr *next;          /* what `next_word` holds */
    Addr next_instruction; /* unless it jumps */
    UInt steps;
    IRTemp bases[TOOL_FIRST_BASE + TOOL_LONGEST_SEGMENT];
    UInt base_count;
} translation;

static IRExpr *add_bytes(IRSB *out, IRExpr *pointer, IRExpr *bytes) {
    return compute(out, Ity_I64, IRExpr_Binop(Iop_Add64, pointer, bytes));
}

static void store_word(translation *job, UInt *count, IRExpr *value) {
    IRExpr *at = add_bytes(job->out, job->next, constant(sizeof(uint64_t) * (*count)++));
    addStmtToIRSB(job->out, IRStmt_Store(Iend_LE, at, value));
}

static void start_segment(translation *job) {
    job->steps = 0;
    job->bases[TOOL_STACK_BASE] = IRTemp_INVALID;
    job->base_count = TOOL_FIRST_BASE;
}

/* With a guard, the words count only if it holds. */
static void end_segment(translation *job, IRJumpKind ending, IRExpr *guard) {
    static uint64_t number = TOOL_FIRST_SEGMENT;
    UInt count = 1; /* the first word is stored last, when this is known */
    if (!job->steps) {
        return;
    }
    SEND(TOOL_SEGMENT, NULL,
         ending == Ijk_Call  ? TOOL_CALLS
         : ending == Ijk_Ret ? TOOL_RETURNS
                             : TOOL_JUMPS);
    if (job->stack_pointer) {
        store_word(job, &count, job->stack_pointer);
    }
    for (UInt base = TOOL_STACK_BASE; base < job->base_count; base++) {
        if (job->bases[base] != IRTemp_INVALID) {
            store_word(job, &count, IRExpr_RdTmp(job->bases[base]));
        }
    }
    addStmtToIRSB(job->out,
                  IRStmt_Store(Iend_LE, job->next, constant(number++ | (count - 1ULL) << 32)));
    IRExpr *bytes = constant(count * sizeof(uint64_t));
    bytes = guard ? compute(job->out, Ity_I64, IRExpr_ITE(guard, bytes, constant(0))) : bytes;
    job->next = add_bytes(job->out, job->next, bytes);
    addStmtToIRSB(job->out, IRStmt_Store(Iend_LE, constant((Addr)&next_word), job->next));
    start_segment(job);
}

static void add_step(translation *job, UInt count) {
    if (job->steps >= MOST_STEPS) {
        end_segment(job, Ijk_Boring, NULL);
    }
    job->steps += count;
}

static sum sum_of(const translation *job, const IRExpr *operand) {
    return operand->tag == Iex_Const ? (sum){IRTemp_INVALID, operand->Iex.Const.con->Ico.U64}
                                     : job->sums[operand->Iex.RdTmp.tmp];
}

static void follow_sum(translation *job, IRTemp result, const IRExpr *value) {
    sum *own = &job->sums[result];
    IROp operation = value->tag == Iex_Binop ? value->Iex.Binop.op : Iop_INVALID;
    if (value->tag == Iex_Get) {
        own->is_stack_pointer = value->Iex.Get.offset == job->layout->offset_SP;
    } else if (value->tag == Iex_RdTmp) {
        *own = sum_of(job, value);
    } else if ((operation == Iop_Add64 || operation == Iop_Sub64) &&
               value->Iex.Binop.arg2->tag == Iex_Const) {
        uint64_t term = sum_of(job, value->Iex.Binop.arg2).offset;
        *own = sum_of(job, value->Iex.Binop.arg1);
        own->offset += operation == Iop_Add64 ? term : -term;
    }
}

static UInt base_for(translation *job, sum address) {
    UInt base = TOOL_STACK_BASE;
    if (address.root == IRTemp_INVALID) {
        return TOOL_NO_BASE;
    }
    if (address.is_stack_pointer && job->bases[base] == IRTemp_INVALID) {
        job->bases[base] = address.root;
    }
    job->bases[job->base_count] = address.root;
    while (job->bases[base] != address.root) {
        base++;
    }
    job->base_count += base == job->base_count;
    return base;
}

static void add_access(translation *job, tool_access kind, const IRExpr *address, Int bytes) {
    sum parts = sum_of(job, address);
    add_step(job, kind == TOOL_ATOMIC ? 3 : 1);
    SEND(TOOL_ACCESS, NULL, kind, (UInt)bytes, base_for(job, parts), parts.offset);
}

/* An access that may not happen, such as a lane of a masked load, is a segment of its own. */
static void add_guarded(translation *job, tool_access kind, const IRExpr *address, Int bytes,
                        IRExpr *guard) {
    Bool is_sure = guard->tag == Iex_Const && guard->Iex.Const.con->Ico.U1;
    if (!is_sure) {
        end_segment(job, Ijk_Boring, NULL);
    }
    add_access(job, kind, address, bytes);
    if (!is_sure) {
        end_segment(job, Ijk_Boring, guard);
    }
}

static Int bytes_of(const translation *job, const IRExpr *value) {
    return sizeofIRType(typeOfIRExpr(job->out->tyenv, value));
}

static void add_guarded_load(translation *job, const IRLoadG *load) {
    IRType widened;
    IRType loaded;
    typeOfIRLoadGOp(load->cvt, &widened, &loaded);
    add_guarded(job, TOOL_READ, load->addr, sizeofIRType(loaded), load->guard);
}

static void add_helper(translation *job, const IRDirty *call) {
    if (call->mFx == Ifx_Read || call->mFx == Ifx_Modify) {
        add_guarded(job, TOOL_READ, call->mAddr, call->mSize, call->guard);
    }
    if (call->mFx == Ifx_Write || call->mFx == Ifx_Modify) {
        add_guarded(job, TOOL_WRITE, call->mAddr, call->mSize, call->guard);
    }
}

static void add_linked(translation *job, const IRStmt *access) {
    const IRExpr *stored = access->Ist.LLSC.storedata;
    add_access(job, stored ? TOOL_ATOMIC : TOOL_READ, access->Ist.LLSC.addr,
               stored ? bytes_of(job, stored)
                      : sizeofIRType(typeOfIRTemp(job->out->tyenv, access->Ist.LLSC.result)));
}

/* Valgrind makes an atomic update a load and then a swap, but it is one access. */
static Bool starts_a_swap(const IRSB *block, Int at) {
    while (++at < block->stmts_used && block->stmts[at]->tag != Ist_IMark) {
        if (block->stmts[at]->tag == Ist_CAS) {
            return True;
        }
    }
    return False;
}

static void take_statement(translation *job, const IRSB *block, Int at) {
    const IRStmt *next = block->stmts[at];
    switch (next->tag) {
    case Ist_IMark:
        if (next->Ist.IMark.addr != job->next_instruction) {
            watch_for_allocator(job->out, block, at, job->layout);
        }
        job->next_instruction = next->Ist.IMark.addr + next->Ist.IMark.len;
        add_step(job, 1);
        describe_instruction(next->Ist.IMark.addr, next->Ist.IMark.len ? next->Ist.IMark.len : 1);
        break;
    case Ist_WrTmp:
        follow_sum(job, next->Ist.WrTmp.tmp, next->Ist.WrTmp.data);
        if (next->Ist.WrTmp.data->tag == Iex_Load && !starts_a_swap(block, at)) {
            add_access(job, TOOL_READ, next->Ist.WrTmp.data->Iex.Load.addr,
                       bytes_of(job, next->Ist.WrTmp.data));
        }
        break;
    case Ist_Store:
        add_access(job, TOOL_WRITE, next->Ist.Store.addr, bytes_of(job, next->Ist.Store.data));
        break;
    case Ist_LoadG:
        add_guarded_load(job, next->Ist.LoadG.details);
        break;
    case Ist_StoreG:
        add_guarded(job, TOOL_WRITE, next->Ist.StoreG.details->addr,
                    bytes_of(job, next->Ist.StoreG.details->data), next->Ist.StoreG.details->guard);
        break;
    case Ist_CAS:
        add_access(job, TOOL_ATOMIC, next->Ist.CAS.details->addr,
                   bytes_of(job, next->Ist.CAS.details->dataLo)
                       << (next->Ist.CAS.details->dataHi != NULL));
        break;
    case Ist_LLSC:
        add_linked(job, next);
        break;
    case Ist_Dirty:
        add_helper(job, next->Ist.Dirty.details);
        break;
    case Ist_Exit:
        /* Each aligned vector access has a way out for a fault, which loses the segment as any
         * fault does. */
        if (next->Ist.Exit.jk != Ijk_SigSEGV && next->Ist.Exit.jk != Ijk_SigBUS) {
            end_segment(job, next->Ist.Exit.jk, NULL);
        }
        break;
    default:
        break;
    }
}

static void start_block(translation *job) {
    IRSB *out = job->out;
    IRDirty *call = CALL(turn_page, mkIRExprVec_0());
    call->guard = compute(
        out, Ity_I1,
        IRExpr_Binop(Iop_CmpLT64U, read_variable(out, &page_full), read_variable(out, &next_word)));
    /* So that the optimiser reads it again. */
    call->mFx = Ifx_Modify;
    call->mAddr = constant((Addr)&next_word);
    call->mSize = sizeof next_word;
    addStmtToIRSB(out, IRStmt_Dirty(call));
    job->next = read_variable(out, &next_word);
    job->stack_pointer = follows_calls ? read_register(out, job->layout->offset_SP) : NULL;
    start_segment(job);
}

IRSB *instrument(VgCallbackClosure *closure, IRSB *block, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                 IRType host_word) {
    (void)closure, (void)extents, (void)host, (void)guest_word, (void)host_word;
    if (is_silent) {
        return block;
    }
    translation job = {deepCopyIRSBExceptStmts(block), layout,
                       LibVEX_Alloc((SizeT)block->tyenv->types_used * sizeof(sum))};
    for (IRTemp each = 0; each < (IRTemp)block->tyenv->types_used; each++) {
        job.sums[each] = (sum){each};
    }
    for (Int at = 0; at < block->stmts_used; at++) {
        IRStmt *next = block->stmts[at];
        if (!job.next && next->tag == Ist_IMark) {
            start_block(&job);
        }
        /* What comes before the first instruction is Valgrind's own. */
        if (job.next) {
            take_statement(&job, block, at);
        }
        addStmtToIRSB(job.out, next);
    }
    end_segment(&job, block->jumpkind, NULL);
    if (block->jumpkind == Ijk_Ret) {
        watch_for_return(job.out, layout);
    }
    return job.out;
}
