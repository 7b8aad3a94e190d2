/* CSV as spreadsheets write it: a field in quotes may hold separators and line feeds. */
#pragma once

#include "base/span.h"

/* Takes a row off the text, and gives the number of its fields, or -1 if a quote is never closed.
 * The first `room` are kept, without their blanks and outer quotes. With `has_comments`, a # after
 * a blank ends the text. */
int cs_csv_row(cs_span *text, char separator, bool has_comments, cs_span *fields, int room);

/* A field on one line, with each doubled quote made single. */
cs_string cs_csv_string(cs_span field);
