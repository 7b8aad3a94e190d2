/* Readable names for the symbols of C++, from c++filt. */
#pragma once

#include "base/word_list.h"

/* Adds a word for each symbol, without parameters; it is the symbol itself if that fails. */
void demangle(const char *const *symbols, size_t count, cs_words *names);
