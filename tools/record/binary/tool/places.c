/* What Valgrind knows of an instruction, from symbols and from any separate debug files. */
#include "record/binary/tool/tool.h"

#include <pub_tool_libcprint.h>

static void send_if_new(tool_event kind, const HChar *name) {
    static HChar sent[TOOL_FILE - TOOL_LIBRARY + 1][TOOL_LONGEST_TEXT + 1];
    HChar *last = sent[kind - TOOL_LIBRARY];
    if (VG_(strncmp)(last, name, TOOL_LONGEST_TEXT) != 0) {
        VG_(snprintf)(last, TOOL_LONGEST_TEXT + 1, "%s", name);
        send_event(kind, NULL, 0, name);
    }
}

/* Joining a path takes longer than all the rest, and Valgrind keeps one copy of each part. */
static void send_file(const HChar *folder, const HChar *file) {
    static const HChar *last_folder = "";
    static const HChar *last_file = "";
    HChar path[TOOL_LONGEST_TEXT + 1];
    if (folder != last_folder || file != last_file) {
        Bool is_whole = !*folder || *file == '/';
        VG_(snprintf)
        (path, sizeof path, "%s%s%s", is_whole ? "" : folder, is_whole ? "" : "/", file);
        send_if_new(TOOL_FILE, path);
    }
    last_folder = folder;
    last_file = file;
}

void describe_instruction(Addr address, UInt bytes) {
    DiEpoch now = VG_(current_DiEpoch)();
    const HChar *name;
    const HChar *folder;
    UInt line;
    send_if_new(TOOL_LIBRARY, VG_(get_objname)(now, address, &name) ? name : "");
    send_if_new(TOOL_FUNCTION, VG_(get_fnname)(now, address, &name) ? name : "");
    if (!VG_(get_filename_linenum)(now, address, &name, &folder, &line)) {
        name = folder = "";
        line = 0;
    }
    send_file(folder, name);
    SEND(TOOL_INSTRUCTION, NULL, address, bytes, line);
}
