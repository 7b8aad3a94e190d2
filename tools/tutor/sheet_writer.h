/* An answer as a series of named tables, in any of the table styles, filled in or left blank. */
#pragma once

#include "report/table.h"

typedef struct {
    cs_table_style style;
    bool blank, colour;
    const char *only; /* the name of the one table to write, or NULL for all */
    cs_text *out;
} tutor_sheet;

bool tutor_sheet_wants(const tutor_sheet *sheet, const char *name);

/* Writes the table, if it is wanted, and frees it. The title, if any, is never a user's text. */
void tutor_sheet_table(const tutor_sheet *sheet, const char *name, const char *title,
                       cs_table *table);

/* Lines of the form "label\ttext", which only the other styles set as a table. Frees them. */
void tutor_sheet_notes(const tutor_sheet *sheet, const char *name, cs_text *lines);

/* A cell that a worksheet leaves for the student. */
void tutor_answer(const tutor_sheet *sheet, cs_table *table, const char *format, ...)
    CS_PRINTF(3, 4);

/* The same, from a text, which it frees. */
void tutor_answer_text(const tutor_sheet *sheet, cs_table *table, cs_text *text);

/* Sets text apart from what came before. */
void tutor_sheet_gap(const tutor_sheet *sheet);
