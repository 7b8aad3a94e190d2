/* The blocks in which a recorded trace stores its symbols. */
#pragma once

#include "trace/recorded/symbols.h"

/* Writes the symbols and the end block, and commits the output. */
bool cs_finish_recording(cs_output *output, const cs_symbols *symbols, cs_error *error);

/* Adds the contents of a block of symbols. False for any other type. */
bool cs_symbols_take(cs_symbols *symbols, cs_block *block);
