#include "grade/quiz/answer_sheet.h"

#include "base/encoding.h"
#include "grade/text_cleanup.h"

#include <ctype.h>

enum { MOST_REMARK_BYTES = 1000 };

/* "Q2.Tag bits" is "2.tag_bits". */
static bool read_key(const char *text, size_t length, grade_entry *entry) {
    size_t start = strspn(text, "Qq") == 1 && isdigit((unsigned char)text[1]);
    size_t kept = 0;
    while (length > start && isblank((unsigned char)text[length - 1])) {
        length--;
    }
    for (size_t i = start; i < length && kept + 1 < sizeof entry->key; i++) {
        bool is_joint = strchr(" \t-_", text[i]);
        if (!is_joint) {
            entry->key[kept++] = (char)tolower((unsigned char)text[i]);
        } else if (kept && !strchr("._", entry->key[kept - 1])) {
            entry->key[kept++] = '_';
        }
    }
    entry->key[kept] = '\0';
    return kept > 0;
}

static bool is_quoted(const char *value, size_t length) {
    return length > 1 && strchr("'\"", *value) && strchr(value + 1, *value) == value + length - 1;
}

static bool read_line(char *line, grade_entry *entry) {
    size_t key_length = strcspn(line, "(:=");
    char *rest = line[key_length] == '(' ? strchr(line + key_length, ')') : line + key_length;
    rest = rest ? rest + strspn(rest, ") \t") : line + key_length;
    if (!*rest || !strchr(":=", *rest) || !read_key(line, key_length, entry)) {
        return false;
    }
    char *value = grade_trim(rest + 1);
    size_t length = strlen(value);
    if (is_quoted(value, length)) {
        value[length - 1] = '\0';
        value = grade_trim(value + 1);
    }
    entry->value = value;
    return true;
}

static grade_entry *entry_named(const grade_answers *answers, const char *key) {
    for (size_t i = 0; i < answers->count; i++) {
        if (strcmp(answers->entries[i].key, key) == 0) {
            return &answers->entries[i];
        }
    }
    return NULL;
}

static bool add_entry(grade_answers *answers, const grade_entry *entry) {
    grade_entry *earlier = entry_named(answers, entry->key);
    if (earlier) {
        earlier->rival = strcmp(earlier->value, entry->value) ? entry->line : earlier->rival;
    } else if (answers->count < GRADE_MOST_ENTRIES) {
        answers->entries[answers->count++] = *entry;
    } else {
        return false;
    }
    return true;
}

bool grade_parse_answers(const char *bytes, size_t length, const char *name, grade_answers *answers,
                         cs_error *error) {
    if (length > GRADE_MOST_SHEET_BYTES) {
        return CS_FAIL(error, "%s is larger than the limit of 256 KiB", name);
    }
    if (!cs_decode_text(bytes, length, &answers->text) ||
        strncmp(cs_text_string(&answers->text), "{\\rtf", 5) == 0) {
        return CS_FAIL(error, "%s is not plain text; save it as a .txt file", name);
    }
    answers->entries = malloc(cs_min(length / 3 + 1, GRADE_MOST_ENTRIES) * sizeof(grade_entry));
    if (!answers->entries || answers->text.failed) {
        return CS_OUT_OF_MEMORY(error);
    }
    char *rest = answers->text.bytes;
    for (unsigned number = 1; rest; number++) {
        char *line = strsep(&rest, "\n");
        grade_entry entry = {.line = number};
        line = grade_trim(strsep(&line, "#"));
        if (!read_line(line, &entry)) {
            if (*line && answers->remarks.length < MOST_REMARK_BYTES) {
                cs_text_printf(&answers->remarks, "%s:%u: '%s' is not like '1.tag: 0CE7'\n", name,
                               number, cs_excerpt_string(line).text);
            }
        } else if (*entry.value && !add_entry(answers, &entry)) {
            return CS_FAIL(error, "%s:%u: there are more than the limit of 4096 answers", name,
                           number);
        }
    }
    return true;
}

void grade_answers_free(grade_answers *answers) {
    cs_text_free(&answers->text);
    cs_text_free(&answers->remarks);
    free(answers->entries);
}

const grade_entry *grade_find_entry(grade_answers *answers, const char *key) {
    grade_entry wanted;
    grade_entry *entry =
        read_key(key, strlen(key), &wanted) ? entry_named(answers, wanted.key) : NULL;
    if (entry) {
        entry->used = true;
    }
    return entry;
}

size_t grade_split_row(char *row, size_t columns, const char **cells) {
    const char *separator = columns == 1 ? "|" : "|;,\t ";
    while (separator[1] && !strchr(row, *separator)) {
        separator++;
    }
    size_t count = 0;
    size_t filled = 0;
    for (size_t i = 0; i < columns; i++) {
        cells[i] = "";
    }
    for (char *cell; (cell = strsep(&row, (char[]){*separator, 0}));) {
        cell = grade_trim(cell);
        if (count < columns) {
            cells[count] = cell;
        }
        count += *cell || !isblank((unsigned char)*separator);
        filled = *cell ? count : filled;
    }
    return filled;
}
