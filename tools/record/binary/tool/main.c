/* Joins the tool to Valgrind, and reports what the program does besides running code. */
#include "record/binary/tool/tool.h"
#include "record/pthread/cachesim-marks.h"

#include <pub_tool_aspacemgr.h>
#include <pub_tool_clientstate.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_options.h>
#include <pub_tool_vki.h>
#include <pub_tool_vkiscnums.h>

static void send_library(const HChar *path) {
    for (const DebugInfo *each = NULL; (each = VG_(next_DebugInfo)(each));) {
        if (VG_(strcmp)(VG_(DebugInfo_get_filename)(each), path) == 0) {
            SEND(TOOL_LOADED, path, (uint64_t)VG_(DebugInfo_get_text_bias)(each));
            return;
        }
    }
}

/* Valgrind gives a handle with the mapping that completes a library. */
static void mapped(Addr start, SizeT bytes, Bool reads, Bool writes, Bool runs, ULong handle) {
    const NSegment *segment = VG_(am_find_nsegment)(start);
    const HChar *path = segment ? VG_(am_get_filename)(segment) : NULL;
    (void)reads, (void)writes, (void)runs;
    SEND(TOOL_MAPPED, path ? path : "", start, bytes);
    if (handle && path) {
        send_library(path);
    }
}

static void moved(Addr from, Addr to, SizeT bytes) {
    (void)from;
    mapped(to, bytes, True, True, False, 0);
}

static void heap_grown(Addr start, SizeT bytes, ThreadId thread) {
    (void)thread;
    SEND(TOOL_MAPPED, "", start, bytes);
}

static void unmapped(Addr start, SizeT bytes) {
    SEND(TOOL_UNMAPPED, NULL, start, bytes);
}

static void thread_runs(ThreadId thread, ULong blocks) {
    static ThreadId last;
    (void)blocks;
    if (thread != last) {
        SEND(TOOL_THREAD_RUNS, NULL, (last = thread) - 1);
        switch_allocations(thread);
    }
}

static void thread_made(ThreadId parent, ThreadId child) {
    if (parent) {
        thread_runs(parent, 0);
        SEND(TOOL_THREAD_MADE, NULL, child - 1);
    }
}

static void thread_starts(ThreadId thread) {
    SizeT bytes = VG_(thread_get_stack_size)(thread);
    SEND(TOOL_STACK, NULL, VG_(thread_get_stack_max)(thread) + 1 - bytes, bytes);
}

static void thread_ended(ThreadId thread) {
    (void)thread;
    send_event(TOOL_THREAD_ENDED, NULL, 0, NULL);
}

static Bool take_mark(ThreadId thread, UWord *request, UWord *result) {
    *result = 0;
    if (request[0] == CACHESIM_REGION_REQUEST) {
        SEND(TOOL_REGION, NULL, request[1]);
    } else if (request[0] == CACHESIM_NAME_REQUEST &&
               VG_(am_is_valid_for_client)(request[3], 1, VKI_PROT_READ)) {
        SEND(TOOL_NAMED, (const HChar *)request[3], request[2], request[1], VG_(get_IP)(thread));
    }
    return request[0] == CACHESIM_REGION_REQUEST || request[0] == CACHESIM_NAME_REQUEST;
}

static void forked(ThreadId thread) {
    (void)thread;
    send_event(TOOL_FORKED, NULL, 0, NULL);
}

static void in_child(ThreadId thread) {
    (void)thread;
    leave_channel();
}

/* After an exec that works, this tool is gone. */
static void before_call(ThreadId thread, UInt number, UWord *arguments, UInt count) {
    (void)thread, (void)arguments, (void)count;
    if (number == __NR_execve || number == __NR_execveat) {
        turn_page();
    }
}

static void after_call(ThreadId thread, UInt number, UWord *arguments, UInt count, SysRes result) {
    (void)thread, (void)number, (void)arguments, (void)count, (void)result;
}

static void start(void) {
    open_channel();
    /* Otherwise Valgrind joins blocks as it does for Cachegrind, across calls too. */
    VG_(clo_vex_control).guest_chase &= !follows_calls;
    send_event(TOOL_STARTED, NULL, 0, VG_(args_the_exename));
}

static void finish(Int status) {
    (void)status;
    send_event(TOOL_FINISHED, NULL, 0, NULL);
    turn_page();
}

static void no_usage(void) {
}

static void introduce(void) {
    VG_(details_name)("cachesim");
    VG_(details_version)(NULL);
    VG_(details_description)("the recorder of cachesim");
    VG_(details_copyright_author)("Linked with Valgrind, and so under the GNU GPL.");
    VG_(details_bug_reports_to)("the developers of cachesim");
    VG_(details_avg_translation_sizeB)(300);
    /* As for Cachegrind: no register but the stack pointer need be right at a fault. */
    VG_(clo_vex_control).iropt_register_updates_default = VG_(clo_px_file_backed) =
        VexRegUpdSpAtMemAccess;
    VG_(basic_tool_funcs)(start, instrument, finish);
    VG_(needs_command_line_options)(take_channel_option, no_usage, no_usage);
    VG_(needs_client_requests)(take_mark);
    VG_(needs_syscall_wrapper)(before_call, after_call);
    VG_(track_new_mem_startup)(mapped);
    VG_(track_new_mem_mmap)(mapped);
    VG_(track_copy_mem_remap)(moved);
    VG_(track_new_mem_brk)(heap_grown);
    VG_(track_die_mem_munmap)(unmapped);
    VG_(track_start_client_code)(thread_runs);
    VG_(track_pre_thread_ll_create)(thread_made);
    VG_(track_pre_thread_first_insn)(thread_starts);
    VG_(track_pre_thread_ll_exit)(thread_ended);
    VG_(atfork)(NULL, forked, in_child);
}

VG_DETERMINE_INTERFACE_VERSION(introduce)
