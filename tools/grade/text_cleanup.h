/* Text that comes from students and spreadsheets, made fit to read and to show. */
#pragma once

#include "base/text_buffer.h"

/* Cuts the blanks from both ends, in place. */
char *grade_trim(char *text);

/* Appends at most `room` bytes as UTF-8, with no control codes but line feeds and tabs. */
void grade_add_clean(cs_text *out, const char *bytes, size_t length, size_t room);

/* Appends the start of a program's output, with a bar before each line. */
void grade_quote(cs_text *out, const cs_text *output);
