/* The {name} in an assignment's commands and questions. */
#pragma once

#include "base/text_buffer.h"

/* Appends `form` with each {name} replaced. `fill` is false for a name that it does not know. */
typedef bool grade_filler(const void *context, const char *name, cs_text *out);
bool grade_expand(const char *form, grade_filler *fill, const void *context, cs_text *out,
                  cs_error *error);
