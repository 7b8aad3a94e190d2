/* The traces that a student's simulator is given. They stay text, so that what is cut from one
 * is still in the lecturer's own spelling. */
#pragma once

#include "base/random.h"
#include "run/one_machine.h"

enum { GRADE_MOST_TRACE_BYTES = 64 << 20 };

/* Appends the text of a trace, which may be compressed. "-" is standard input. */
bool grade_read_trace(const char *path, cs_text *text, cs_error *error);

/* References that crowd a few sets, from every core. */
void grade_draw_trace(const cs_config *config, const cs_format *format, uint64_t count,
                      unsigned address_bits, cs_random random, cs_text *text);

/* Reads the records, which the caller frees, into an empty batch. The dialect gains the
 * format that was recognised. */
bool grade_parse_trace(const cs_text *text, const char *name, cs_dialect *dialect, cs_batch *refs,
                       cs_error *error);
