/* A heap block takes the name of the variable that its allocation assigns, declares or fills. If a
 * function only hands it on, the trail goes on in its caller. */
#pragma once

#include "record/source/tokens.h"
#include "trace/recorded/symbols.h"

/* Start it as {0}. */
typedef struct {
    source_files files;
    cs_map turns; /* for calls that share a place */
    bool lacks_a_source;
} heap_namer;

typedef struct {
    const char *path;
    unsigned line, column; /* from 1; column 0 is unknown */
    uint64_t identity;     /* tells apart the calls that share those */
} source_call;

/* Start it as {0}, and give it the user's calls from the innermost outwards. */
typedef struct {
    cs_string name;     /* the best so far, or "" */
    cs_string callee;   /* the function that the next call is of; "" for an allocator */
    bool is_in_library; /* that function is a system header's */
    bool is_settled;    /* no caller can say more */
    bool is_shifted;    /* the name points into the block, and not at its start */

    cs_string suffix;  /* leads from what the callee hands on to the block */
    size_t argument;   /* which it hands that on through, from 1; 0 for its result */
    bool is_reference; /* that argument is no pointer */
    unsigned steps;
} name_trail;

void heap_namer_free(heap_namer *namer);

/* True if this call gives the trail a new name or place. The first source that cannot be read gets
 * a note.
 */
bool follow_trail(heap_namer *namer, name_trail *trail, source_call call, cs_symbols *symbols);
