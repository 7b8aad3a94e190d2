#define _GNU_SOURCE
#include "record/source/heap_names.h"

#include "record/source/destinations.h"

enum { MOST_STEPS = 5, MOST_CALLS_AT_A_PLACE = 32, LONGEST_SUFFIX = 24 };

typedef struct {
    const source_token *items[MOST_CALLS_AT_A_PLACE];
    size_t count;
} call_list;

void heap_namer_free(heap_namer *namer) {
    source_files_free(&namer->files);
    cs_map_free(&namer->turns);
}

static cs_string text_of(const source_token *token) {
    return cs_string_of("%.*s", CS_SPAN_ARGUMENTS(token->text));
}

static bool is_call(const source_token *token) {
    return is_name(token) && is_opener(token + 1) && token_is(token + 1, "( <");
}

static bool is_wanted_call(const source_token *token, const name_trail *trail) {
    if (*trail->callee.text) {
        return is_call(token) && token_is(token, trail->callee.text);
    }
    return token_is(token, "new") ||
           (is_call(token) &&
            token_is(token, "malloc calloc realloc aligned_alloc memalign posix_memalign mmap "
                            "mmap64 _mm_malloc __builtin_malloc __builtin_calloc cudaMalloc "
                            "cudaMallocAsync cudaMallocManaged cudaMallocHost cudaHostAlloc "
                            "cudaMallocPitch"));
}

/* One whose definition was not found. */
static bool is_macro_call(const source_token *token) {
    cs_string name = text_of(token);
    return is_call(token) && !name.text[strspn(name.text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
}

static token_range find_position(token_list tokens, source_call call, bool is_written) {
    token_range found = {0};
    for (size_t i = 0; call.line && i < tokens.count; i++) {
        const source_token *at = &tokens.items[i];
        text_position own = is_written ? at->written : at->expanded;
        if (own.line == call.line && (!call.column || own.column == call.column)) {
            found = (token_range){found.first ? found.first : at, at + 1};
        }
    }
    return found;
}

/* Recent clangs place a macro's argument where it is written. */
static token_range tokens_at(token_list tokens, source_call call) {
    token_range found = find_position(tokens, call, false);
    return found.first ? found : find_position(tokens, call, true);
}

static call_list calls_in(token_range range, const name_trail *trail) {
    call_list calls = {0};
    for (const source_token *at = range.first; at < range.end; at++) {
        if (is_wanted_call(at, trail) && calls.count < MOST_CALLS_AT_A_PLACE) {
            calls.items[calls.count++] = at;
        }
    }
    return calls;
}

static cs_string destination_name(const source_token *call) {
    destination found = destination_of(call, &(name_trail){0});
    return found.path.root ? spell_path(&found.path, "") : (cs_string){{0}};
}

/* As when a macro that checks its argument also repeats it. */
static bool have_one_destination(const call_list *calls) {
    cs_string first = destination_name(calls->items[0]);
    bool are_alike = *first.text;
    for (size_t i = 1; i < calls->count; i++) {
        are_alike &= strcmp(destination_name(calls->items[i]).text, first.text) == 0;
    }
    return are_alike;
}

/* Calls that share a place are first met in the order of the source, if all are sure to be made. */
static const source_token *take_turn(heap_namer *namer, const call_list *calls, source_call call) {
    for (size_t i = 1; i < calls->count; i++) {
        if (guard_of(calls->items[i]) != guard_of(calls->items[0])) {
            return have_one_destination(calls) ? calls->items[0] : NULL;
        }
    }
    if (!namer->turns.stride) {
        namer->turns = cs_map_new(sizeof(uint64_t));
    }
    uint64_t place = cs_hash((uintptr_t)calls->items[0]);
    uint64_t key = cs_hash_on(place, call.identity + 1);
    uint64_t *turn = cs_map_find(&namer->turns, key);
    if (!turn) {
        uint64_t *met = cs_map_insert(&namer->turns, place);
        uint64_t next = met ? (*met)++ : 0;
        turn = met ? cs_map_insert(&namer->turns, key) : NULL;
        if (turn) {
            *turn = next;
        }
    }
    return turn ? calls->items[*turn % calls->count] : NULL;
}

/* A compiler may point at any token of the call, or of the assignment round it. */
static token_range expression_round(token_range place) {
    const source_token *first = is_closer(place.first) ? place.first->partner : place.first;
    const source_token *end = first;
    while (!ends_statement(first - 1) && !is_opener(first - 1) && !token_is(first - 1, ",")) {
        first = token_before(first - 1) + 1;
    }
    while (end < place.end || !(ends_statement(end) || is_closer(end) || token_is(end, ","))) {
        end = token_after(end);
    }
    return (token_range){first, end};
}

static const source_token *find_call(heap_namer *namer, token_range place, source_call call,
                                     const name_trail *trail) {
    call_list calls = calls_in(place, trail);
    if (trail->is_in_library) {
        return place.first + 1 == place.end ? place.first
               : calls.count == 1           ? calls.items[0]
                                            : NULL;
    }
    const source_token *opener = is_closer(place.first) ? place.first->partner : place.first;
    if (!calls.count && is_opener(opener)) {
        calls = calls_in(chain_round(opener), trail);
        calls.count = calls.count && calls.items[0] < opener;
    }
    calls = calls.count ? calls : calls_in(expression_round(place), trail);
    /* Without a column, the line may be any of the call's. */
    for (opener = place.first; !calls.count && !call.column && (opener = opener_round(opener)) &&
                               !token_is(opener, "{");) {
        calls = calls_in((token_range){opener - 1, opener->partner}, trail);
    }
    if (!calls.count) {
        return is_macro_call(place.first) && !trail->argument ? place.first : NULL;
    }
    return calls.count == 1 ? calls.items[0] : take_turn(namer, &calls, call);
}

/* Counts from 1; 0 if it is no parameter. */
static size_t find_parameter(function_syntax function, const source_token *name,
                             bool *is_reference) {
    token_range each;
    for (size_t i = 0; find_argument(function.parameters, i, &each); i++) {
        if (tokens_match(each.end - 1, name)) {
            *is_reference = token_is(each.end - 2, "&");
            return i + 1;
        }
    }
    return 0;
}

static bool is_local(function_syntax function, const source_token *name) {
    const source_token *at = function.body;
    while (at < name && !tokens_match(at, name)) {
        at++;
    }
    return is_declared_here(at) || (token_is(at - 1, "*") && token_is(at - 2, "("));
}

static bool is_returned(function_syntax function, const source_token *name) {
    for (const source_token *at = name; at < function.body->partner; at++) {
        if (tokens_match(at, name) && !token_is(at - 1, ". -> * &") && token_is(at + 1, "; )") &&
            destination_of(at, &(name_trail){0}).is_returned) {
            return true;
        }
    }
    return false;
}

/* As in p = (cell *)((uintptr_t)p + 63 & ~63). */
static bool is_rounded_later(function_syntax function, const source_token *name) {
    bool is_assigning = false;
    for (const source_token *at = name; at < function.body->partner; at++) {
        is_assigning = (is_assigning && !ends_statement(at)) ||
                       (at > name && tokens_match(at, name) && token_is(at + 1, "= +="));
        if (is_assigning && token_is(at, "~ %")) {
            return true;
        }
    }
    return false;
}

/* Whether the function hands the block on, and if so how. */
static bool leads_outwards(name_trail *trail, const destination *found, function_syntax function) {
    const source_token *root = found->path.root;
    trail->is_reference = false;
    trail->argument = root ? find_parameter(function, root, &trail->is_reference) : 0;
    if (trail->argument) {
        return trail->is_reference != found->path.is_dereferenced;
    }
    if (found->is_returned || (root && !found->path.is_dereferenced && is_local(function, root) &&
                               is_returned(function, root))) {
        return true;
    }
    /* An allocator of the program's own gives out some part of the block. */
    bool is_allocator = strcasestr(text_of(function.name).text, "alloc") &&
                        (!root || (!*found->path.rest.text && is_local(function, root)));
    trail->is_shifted |= is_allocator;
    return is_allocator;
}

bool follow_trail(heap_namer *namer, name_trail *trail, source_call call, cs_symbols *symbols) {
    cs_error error = {0};
    token_range place = tokens_at(tokens_of_file(&namer->files, call.path, &error), call);
    if (*error.message && !namer->lacks_a_source) {
        namer->lacks_a_source = true;
        cs_add_fact(symbols, CS_FACT_NOTE,
                    "heap blocks could not be named, since their names come from the source: %s",
                    error.message);
    }
    const source_token *token = place.first ? find_call(namer, place, call, trail) : NULL;
    function_syntax function = token ? function_round(token) : (function_syntax){0};
    trail->is_settled = true;
    /* A macro that cannot be read hides the name, but its uses are still different arrays. */
    if (!token) {
        return place.first && *trail->name.text;
    }
    /* A name for each path through a recursion would be too many. */
    if (function.name && token_is(function.name, trail->callee.text) && trail->steps) {
        return false;
    }
    destination found = destination_of(token, trail);
    trail->is_shifted |= found.is_shifted || (found.path.root && function.name &&
                                              is_rounded_later(function, found.path.root));
    if (found.path.root) {
        trail->name = spell_path(&found.path, trail->suffix.text);
    }
    trail->suffix = cs_string_of("%s%s", found.path.rest.text, trail->suffix.text);
    if (function.name && ++trail->steps < MOST_STEPS &&
        strlen(trail->suffix.text) <= LONGEST_SUFFIX && leads_outwards(trail, &found, function)) {
        trail->is_settled = trail->is_in_library = false;
        trail->callee = text_of(function.name);
    }
    return found.path.root || (*trail->name.text && is_macro_call(token));
}
