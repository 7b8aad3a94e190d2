#include "record/names/demangle.h"

#include "base/number.h"
#include "base/process.h"

enum { SYMBOLS_AT_ONCE = 256 };

static void demangle_some(const char *const *symbols, size_t count, cs_words *names) {
    cs_words command = {0};
    cs_auto_text output = {0};
    cs_auto_words lines = {0};
    cs_error ignored;
    CS_WORDS_ADD(&command, "c++filt", "-p", "--");
    for (size_t i = 0; i < count; i++) {
        cs_words_add(&command, symbols[i]);
    }
    if (cs_process_run(&command, NULL, &output, &ignored)) {
        cs_words_split(&lines, cs_text_string(&output), "\n");
    }
    for (size_t i = 0; i < count; i++) {
        cs_words_add(names, lines.count == count ? lines.words[i] : symbols[i]);
    }
}

void demangle(const char *const *symbols, size_t count, cs_words *names) {
    for (size_t done = 0; done < count; done += SYMBOLS_AT_ONCE) {
        demangle_some(symbols + done, cs_min(count - done, SYMBOLS_AT_ONCE), names);
    }
}
