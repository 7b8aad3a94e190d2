/* Names for people. A C++ function's may have hundreds of characters. */
#pragma once

#include "base/short_string.h"

#include <stddef.h>

enum { CS_SHORT_NAME = 48 }; /* a width for where no table sets one */

/* A function or a variable in at most `width` bytes, which must be from 8 to 1000. It loses no more
 * than it must of its template arguments, parameters, return type, scopes and middle, in turn. */
cs_string cs_shorten_name(const char *name, size_t width);

/* The same for a file or a line of one, which first loses its folders. */
cs_string cs_shorten_place(const char *place, size_t width);

/* "libc" for "libc.so.6". */
cs_string cs_shorten_library(const char *library, size_t width);
