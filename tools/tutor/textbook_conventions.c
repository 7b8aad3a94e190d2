#include "tutor/textbook_conventions.h"

#define USUAL_FIELDS .fields = {"Tag", "Set", "Offset"}, .direct_index = "Set"

const char *const tutor_textbook_names[] = {"stallings", "hennessy", "csapp",
                                            "culler",    "solihin",  NULL};

static const tutor_textbook books[] = {
    {USUAL_FIELDS},
    {.title = "Stallings", .fields = {"Tag", "Set", "Word"}, .direct_index = "Line"},
    {.title = "Hennessy and Patterson",
     .fields = {"Tag", "Index", "Block offset"},
     .direct_index = "Index",
     .protocol = "msi",
     .upgrades_are_misses = true},
    {.title = "Bryant and O'Hallaron",
     .fields = {"Tag", "Set index", "Block offset"},
     .direct_index = "Set index"},
    {.title = "Culler, Singh and Gupta",
     USUAL_FIELDS,
     .protocol = "msi",
     .key = "coherence.upgrade",
     .value = "false",
     .numbers_processors = true},
    {.title = "Solihin",
     USUAL_FIELDS,
     .cost = "hit=1,upgrade=60,transfer=90",
     .numbers_processors = true},
};

const tutor_textbook *tutor_textbook_at(int index) {
    return &books[index + 1];
}
