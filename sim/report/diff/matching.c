#include "report/diff/matching.h"

#include "base/hash_map.h"

#include <ctype.h>

/* What a row can be known by. A line's name is its function's, and a variable's text is that of its
 * declaration. ABOVE and BELOW are the nearest lines that are not blank. */
typedef enum { NAME, STORAGE, FILE_NAME, TEXT, ABOVE, BELOW, NUMBER, TRAITS } trait;
#define BY(trait) (1U << (trait))

/* Each pass pairs the rows that are left and share these traits; among equals, first with first.
 * SIMILAR is a pass of its own, for edited lines. A list ends with 0. */
enum { SIMILAR = BY(TRAITS), AROUND = BY(ABOVE) | BY(BELOW) };
static const unsigned line_passes[] = {BY(NAME) | BY(TEXT) | AROUND | BY(FILE_NAME),
                                       BY(NAME) | BY(TEXT) | AROUND,
                                       BY(NAME) | BY(TEXT) | BY(ABOVE),
                                       BY(NAME) | BY(TEXT) | BY(BELOW),
                                       BY(NAME) | BY(TEXT),
                                       BY(TEXT) | AROUND,
                                       BY(TEXT),
                                       SIMILAR,
                                       BY(NAME) | AROUND,
                                       BY(NAME) | BY(NUMBER) | BY(FILE_NAME),
                                       BY(NAME) | BY(NUMBER),
                                       BY(NUMBER) | BY(FILE_NAME),
                                       0};
static const unsigned function_passes[] = {BY(NAME) | BY(FILE_NAME), BY(NAME), 0};
static const unsigned data_passes[] = {BY(NAME) | BY(STORAGE) | BY(TEXT) | BY(FILE_NAME),
                                       BY(NAME) | BY(STORAGE) | BY(TEXT), BY(NAME) | BY(STORAGE),
                                       BY(NAME), 0};

/* Lines that are less alike than this are not one line, edited. */
#define LEAST_SIMILARITY 0.6
enum { FEWEST_TOKENS = 4, MOST_TOKENS = 64, MOST_CANDIDATES = 200 };

typedef struct entry {
    json_t *row;
    cs_span file, text;
    uint64_t line;
    size_t rank;             /* settles ties: a variable's index, or else the row's */
    uint64_t traits[TRAITS]; /* hashes; 0 for one that it lacks */
    uint64_t key;            /* in this pass; 0 if it takes no part */
    struct entry *match;
    bool is_own; /* false in a library's header, whose source a trace leaves out */
} entry;

typedef struct {
    entry *entries; /* in the order of the source */
    entry **by_key;
    size_t count;
} version;

static bool is_in_word(char c) {
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

/* The hash of the next word or sign, or 0 at the end. Blanks, and a comment after code, are not
 * part of a line's text. */
static uint64_t take_token(cs_span *text) {
    cs_skip_blanks(text);
    const char *start = text->at;
    if (start == text->end || (cs_span_length(*text) > 1 && cs_starts_with(start, "//"))) {
        return 0;
    }
    const char *close = cs_span_length(*text) > 3 ? text->end - 2 : NULL;
    if (close && cs_starts_with(start, "/*") && cs_starts_with(close, "*/") &&
        strstr(start + 2, "*/") == close) {
        return 0;
    }
    do {
        text->at++;
    } while (text->at < text->end && is_in_word(*start) && is_in_word(*text->at));
    return cs_hash_bytes(start, (size_t)(text->at - start)) | 1;
}

static uint64_t hash_of_text(cs_span text) {
    uint64_t hash = 0;
    for (uint64_t token; (token = take_token(&text));) {
        hash = cs_hash_on(hash, token) | 1;
    }
    return hash;
}

static uint64_t hash_of_name(const char *name) {
    return cs_hash_bytes(name, strlen(name)) | 1;
}

/* Less its place, which moves, as in "(heap from tree.c:18).key". */
static uint64_t hash_of_data_name(const json_t *row) {
    const char *name = cs_string_at(row, "name");
    const char *place = cs_string_at(row, "declared");
    const char *found = *place ? strstr(name, place) : NULL;
    return found ? cs_hash_on(hash_of_name(found + strlen(place)), (uint64_t)(found - name)) | 1
                 : hash_of_name(name);
}

static uint64_t hash_of_neighbour(const cs_source_lines *source, uint64_t line, int step) {
    uint64_t hash = 0;
    while (!hash && (line += (uint64_t)step) > 0 && line <= source->count) {
        hash = hash_of_text(cs_source_line(source, line));
    }
    return hash | 1;
}

static entry entry_of(cs_grouping grouping, json_t *row, size_t rank, cs_sources *sources) {
    entry made = {row, cs_span_of(cs_string_at(row, "file")), .line = cs_count_at(row, "line"),
                  .rank = rank};
    if (!cs_groups_code(grouping)) {
        const char *colon = strrchr(cs_string_at(row, "declared"), ':');
        made.file = cs_span_of(cs_string_at(row, "declared"));
        made.rank = cs_count_at(row, "index");
        made.file.end = colon ? colon : made.file.end;
        made.line = colon ? strtoull(colon + 1, NULL, 10) : 0;
    }
    cs_string file = cs_string_of("%.*s", CS_SPAN_ARGUMENTS(made.file));
    const cs_source_lines *source = cs_source_of(sources, file.text);
    const json_t *library = json_object_get(row, "library");
    made.is_own = source || (!*file.text && !library) || !sources->symbols->text_count;
    made.text = cs_span_trim(cs_source_line(source, made.line));
    made.traits[NAME] = grouping == CS_BY_SOURCE ? hash_of_name(cs_string_at(row, "function"))
                                                 : hash_of_data_name(row);
    made.traits[STORAGE] = hash_of_name(cs_string_at(row, "storage"));
    bool goes_by_library = library && (grouping == CS_BY_FUNCTION || !*file.text);
    made.traits[FILE_NAME] =
        hash_of_name(goes_by_library ? cs_string_at(row, "library") : cs_base_name(file.text));
    made.traits[TEXT] = hash_of_text(made.text);
    made.traits[NUMBER] = 2 * made.line + 1;
    if (made.traits[TEXT]) {
        made.traits[ABOVE] = hash_of_neighbour(source, made.line, -1);
        made.traits[BELOW] = hash_of_neighbour(source, made.line, 1);
    }
    return made;
}

static int compare_places(const void *left, const void *right) {
    const entry *a = left;
    const entry *b = right;
    int order = cs_compare(cs_span_length(a->file), cs_span_length(b->file));
    order = order ? order : memcmp(a->file.at, b->file.at, cs_span_length(a->file));
    order = order ? order : cs_compare(a->line, b->line);
    return order ? order : cs_compare(a->rank, b->rank);
}

static int compare_keys(const void *left, const void *right) {
    const entry *a = *(entry *const *)left;
    const entry *b = *(entry *const *)right;
    return a->key != b->key ? cs_compare(a->key, b->key) : (a > b) - (a < b);
}

static void sort_by(version *side, unsigned traits) {
    for (entry *each = side->entries; each < side->entries + side->count; each++) {
        each->key = !each->match;
        for (unsigned i = 0; i < TRAITS && each->key; i++) {
            if (traits & BY(i)) {
                each->key = each->traits[i] ? cs_hash_on(each->key, each->traits[i]) | 1 : 0;
            }
        }
        side->by_key[each - side->entries] = each;
    }
    qsort((void *)side->by_key, side->count, sizeof(entry *), compare_keys);
}

static void join(entry *old, entry *new) {
    old->match = new;
    new->match = old;
}

static size_t tokens_of(cs_span text, uint64_t tokens[MOST_TOKENS]) {
    size_t count = 0;
    while (count < MOST_TOKENS && (tokens[count] = take_token(&text))) {
        count++;
    }
    return count;
}

/* Dice's coefficient, of the tokens that two lines have in the same order. */
static double similarity(cs_span one, cs_span other) {
    uint64_t a[MOST_TOKENS];
    uint64_t b[MOST_TOKENS];
    size_t a_count = tokens_of(one, a);
    size_t b_count = tokens_of(other, b);
    uint64_t common[MOST_TOKENS + 1] = {0};
    for (size_t i = 0; i < a_count; i++) {
        uint64_t diagonal = 0;
        for (size_t j = 1; j <= b_count; j++) {
            uint64_t above = common[j];
            common[j] = a[i] == b[j - 1] ? diagonal + 1 : cs_max(above, common[j - 1]);
            diagonal = above;
        }
    }
    return cs_ratio(2 * common[b_count], a_count + b_count);
}

static entry *most_similar(const entry *line, entry *const *candidates, size_t count) {
    entry *best = NULL;
    double most = LEAST_SIMILARITY;
    for (size_t i = 0; i < count; i++) {
        double alike = candidates[i]->match ? 0 : similarity(line->text, candidates[i]->text);
        if (alike > most) {
            most = alike;
            best = candidates[i];
        }
    }
    return best;
}

/* Of one function's lines, pairs those that are each other's likest. */
static void join_similar(entry *const *old, size_t old_count, entry *const *new, size_t new_count) {
    old_count = cs_min(old_count, MOST_CANDIDATES);
    new_count = cs_min(new_count, MOST_CANDIDATES);
    for (size_t i = 0; i < old_count; i++) {
        entry *best = most_similar(old[i], new, new_count);
        if (best && most_similar(best, old, old_count) == old[i]) {
            join(old[i], best);
        }
    }
}

static void join_in_order(entry *const *old, entry *const *new, size_t count, unsigned traits) {
    for (size_t i = 0; i < count; i++) {
        /* Where there is text to go by, a number says nothing. */
        bool is_numbered = old[i]->line && !(old[i]->traits[TEXT] && new[i]->traits[TEXT]);
        if (!(traits & BY(NUMBER)) || is_numbered || (!old[i]->line && traits & BY(NAME))) {
            join(old[i], new[i]);
        }
    }
}

static size_t run_length(const version *side, size_t from, uint64_t key) {
    size_t end = from;
    while (end < side->count && side->by_key[end]->key == key) {
        end++;
    }
    return end - from;
}

static void run_pass(version *old, version *new, unsigned traits) {
    sort_by(old, traits == SIMILAR ? BY(NAME) : traits);
    sort_by(new, traits == SIMILAR ? BY(NAME) : traits);
    for (size_t i = 0, j = 0; i < old->count && j < new->count;) {
        uint64_t key = cs_min(old->by_key[i]->key, new->by_key[j]->key);
        size_t old_count = run_length(old, i, key);
        size_t new_count = run_length(new, j, key);
        if (key && traits == SIMILAR) {
            join_similar(old->by_key + i, old_count, new->by_key + j, new_count);
        } else if (key) {
            join_in_order(old->by_key + i, new->by_key + j, cs_min(old_count, new_count), traits);
        }
        i += old_count;
        j += new_count;
    }
}

double cs_source_in_common(cs_sources sources[CS_VERSIONS]) {
    cs_map seen = cs_map_new(sizeof(uint64_t)); /* a line's text to a bit for each version */
    uint64_t lines = 0;
    uint64_t common = 0;
    for (unsigned side = 0; side < CS_VERSIONS; side++) {
        const cs_symbols *symbols = sources[side].symbols;
        for (size_t i = 0; i < symbols->text_count; i++) {
            CS_EACH_LINE (line, symbols->texts[i].text) {
                uint64_t tokens[MOST_TOKENS];
                cs_span text = cs_without_returns(line);
                if (*text.at == '#' || tokens_of(text, tokens) < FEWEST_TOKENS) {
                    continue;
                }
                uint64_t *sides = cs_map_insert(&seen, hash_of_text(text));
                sources[side].failed |= !sides;
                if (sides && !(*sides & 1U << side)) {
                    lines++;
                    common += *sides != 0;
                    *sides |= 1U << side;
                }
            }
        }
    }
    cs_map_free(&seen);
    return cs_ratio(2 * common, lines);
}

static bool read_version(cs_grouping grouping, const json_t *rows, cs_sources *sources,
                         version *side) {
    side->count = json_array_size(rows);
    side->entries = calloc(side->count + 1, sizeof *side->entries);
    side->by_key = (entry **)calloc(side->count + 1, sizeof(entry *));
    if (!rows || !side->entries || !side->by_key) {
        return false;
    }
    CS_EACH (row, rows) {
        side->entries[row_index] = entry_of(grouping, row, row_index, sources);
    }
    qsort(side->entries, side->count, sizeof *side->entries, compare_places);
    return !sources->failed;
}

/* Any two programs may have a "(frame of main)", or a line that is like another. */
static bool is_unmistakable(cs_grouping grouping, const entry *new) {
    const entry *old = new->match;
    bool have_texts = old->traits[TEXT] && new->traits[TEXT];
    bool is_named =
        *cs_string_at(new->row, "name") != '(' ||
        (*cs_string_at(new->row, "library") &&
         (*cs_string_at(new->row, "function") || old->traits[FILE_NAME] == new->traits[FILE_NAME]));
    return (have_texts && old->traits[TEXT] == new->traits[TEXT]) ||
           (is_named && !(have_texts && grouping == CS_BY_SOURCE));
}

static cs_row_pair pair_of(cs_grouping grouping, const entry *new) {
    return (cs_row_pair){{new->match ? new->match->row : NULL, new->row},
                         new->is_own,
                         new->match &&is_unmistakable(grouping, new)};
}

bool cs_match_rows(cs_grouping grouping, json_t *const rows[CS_VERSIONS],
                   cs_sources sources[CS_VERSIONS], cs_row_pairs *pairs) {
    version old = {0};
    version new = {0};
    bool ok = read_version(grouping, rows[CS_OLD], &sources[CS_OLD], &old) &&
              read_version(grouping, rows[CS_NEW], &sources[CS_NEW], &new);
    const unsigned *pass = grouping == CS_BY_SOURCE     ? line_passes
                           : grouping == CS_BY_FUNCTION ? function_passes
                                                        : data_passes;
    for (; ok && *pass; pass++) {
        run_pass(&old, &new, *pass);
    }
    for (size_t i = 0; ok && i < new.count; i++) {
        ok = CS_APPEND(pairs->items, pairs->count, pair_of(grouping, &new.entries[i]));
    }
    for (size_t i = 0; ok && i < old.count; i++) {
        ok = old.entries[i].match ||
             CS_APPEND(pairs->items, pairs->count,
                       (cs_row_pair){{old.entries[i].row}, old.entries[i].is_own});
    }
    free(old.entries);
    free(new.entries);
    free((void *)old.by_key);
    free((void *)new.by_key);
    return ok;
}
