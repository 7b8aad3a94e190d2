/* The tool's end of the channel. */
#include "record/binary/tool/tool.h"

#include <pub_tool_clientstate.h>
#include <pub_tool_libcassert.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_vki.h>

/* These are in Valgrind's core, but not in its headers for tools. Without the first, each word
 * would be copied twice. */
SysRes VG_(am_shared_mmap_file_float_valgrind)(SizeT length, UInt protection, Int fd,
                                               Off64T offset);
Int VG_(safe_fd)(Int fd);
Int VG_(fcntl)(Int fd, Int command, Addr argument);
extern Bool VG_(clo_trace_children);

enum { LONGEST_BLOCK_WORDS = 2048 };
static const HChar option_name[] = "--channel=";

uint64_t *next_word, *page_full;
Bool follows_calls, is_silent;

static tool_channel *shared;
static Int memory_fd = -1, socket_fd = -1;
static uint64_t *page, pages_sent;

static void start_page(uint64_t *words) {
    next_word = page = words;
    page_full = words + TOOL_PAGE_WORDS - LONGEST_BLOCK_WORDS;
}

Bool take_channel_option(const HChar *option) {
    HChar *end;
    if (VG_(strncmp)(option, option_name, sizeof option_name - 1) != 0) {
        return False;
    }
    memory_fd = (Int)VG_(strtoll10)(option + sizeof option_name - 1, &end);
    socket_fd = *end ? (Int)VG_(strtoll10)(end + 1, NULL) : -1;
    return True;
}

/* Out of the program's reach, but still open for the tool that follows an exec. */
static Int hide(Int fd) {
    fd = VG_(safe_fd)(fd);
    VG_(fcntl)(fd, VKI_F_SETFD, 0);
    return fd;
}

static void pass_on_option(void) {
    static HChar option[64];
    VG_(sprintf)(option, "%s%d,%d", option_name, memory_fd, socket_fd);
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++) {
        HChar **word = VG_(indexXA)(VG_(args_for_valgrind), i);
        *word = VG_(strncmp)(*word, option_name, sizeof option_name - 1) == 0 ? option : *word;
    }
}

/* After an exec, the recorder is still reading the last tool's pages. A count of 0 asks it to say
 * when it has done so, and to start again at the first. */
static void take_over(void) {
    UChar answer = TOOL_FALL_SILENT;
    VG_(write)(socket_fd, &(uint32_t){0}, sizeof(uint32_t));
    while (VG_(read)(socket_fd, &answer, 1) == 1 && answer != TOOL_READY) {
    }
}

void open_channel(void) {
    SysRes mapped = VG_(am_shared_mmap_file_float_valgrind)(
        VG_PGROUNDUP(sizeof *shared), VKI_PROT_READ | VKI_PROT_WRITE, memory_fd, 0);
    if (socket_fd < 0 || sr_isError(mapped)) {
        VG_(fmsg)("this tool runs only under 'cachesim record'\n");
        VG_(exit)(2);
    }
    shared = (tool_channel *)sr_Res(mapped);
    follows_calls = shared->follows_calls != 0;
    memory_fd = hide(memory_fd);
    socket_fd = hide(socket_fd);
    pass_on_option();
    take_over();
    start_page(shared->pages[0]);
}

/* Code that is translated already goes on writing, where nobody reads. */
void leave_channel(void) {
    static uint64_t scrap[TOOL_PAGE_WORDS];
    if (!is_silent) {
        VG_(close)(memory_fd);
        VG_(close)(socket_fd);
    }
    is_silent = True;
    VG_(clo_trace_children) = False;
    start_page(scrap);
}

void turn_page(void) {
    uint32_t count = (uint32_t)(next_word - page);
    UChar answer = TOOL_GO_ON;
    if (!is_silent && !count) {
        return;
    }
    if (is_silent || VG_(write)(socket_fd, &count, sizeof count) != sizeof count ||
        (++pages_sent >= TOOL_PAGES && VG_(read)(socket_fd, &answer, 1) != 1) ||
        answer == TOOL_FALL_SILENT) {
        leave_channel();
    } else if (answer == TOOL_STOP) {
        VG_(exit)(0);
    } else {
        start_page(shared->pages[pages_sent % TOOL_PAGES]);
    }
}

void send_event(tool_event kind, const uint64_t *words, SizeT count, const HChar *text) {
    SizeT length = text ? VG_(strnlen)(text, TOOL_LONGEST_TEXT) : 0;
    SizeT all = count + (text ? length / sizeof *words + 1 : 0);
    if (next_word > page_full) {
        turn_page();
    }
    next_word[all] = 0;
    next_word[0] = kind | all << 32;
    for (SizeT i = 0; i < count; i++) {
        next_word[1 + i] = words[i];
    }
    VG_(memcpy)(next_word + 1 + count, text, length);
    next_word += 1 + all;
}
