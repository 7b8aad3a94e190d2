/* The {name} in a question's text, and in what a kernel's driver must print. */
#pragma once

#include "base/text_buffer.h"

/* Appends `form` with each {name} replaced. `fill` is false for a name that it does not know. */
typedef bool grade_filler(const void *context, const char *name, cs_text *out);
bool grade_expand(const char *form, grade_filler *fill, const void *context, cs_text *out,
                  cs_error *error);
