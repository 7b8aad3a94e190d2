/* Words as students spell them. A list here has | after each of its entries. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { GRADE_MOST_SYNONYMS = 7 };

/* Other ways to write a word, up to a NULL. */
const char *const *grade_synonyms(const char *word);

/* Whether `given` is the word or a synonym. Each part of a word like BusRd+Flush may be one. */
bool grade_is_word(const char *word, const char *given);

/* The same, for any word of a list. */
bool grade_is_listed(const char *list, const char *given);

/* Takes the list's words out of the text, and then any brackets that are left empty. */
void grade_drop_listed(const char *list, char *text);
