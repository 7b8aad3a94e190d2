/* What a page needs to replay steps without simulating them: after each step, the parts of the
 * machine that it changed, read from the engine. */
#pragma once

#include "page/page.h"
#include "tutor/steps/report.h"

enum { PAGE_MOST_STEPS = 2000, PAGE_MOST_WORDS = 32 };

/* Start it as {0}. A frame maps the key of each part that changed to the part as it now is:
 * "CACHE CORE SET" (or "victim" for SET) to lines, "home ADDRESS" to an entry, "memory" to words,
 * "tlb TLB CORE SET" to pages, and "page ADDRESS" to a list of that page, or of none if it has
 * left. Frame 0 is the machine at the start; after a warm-up, only the sets that steps search. */
typedef struct {
    json_t *frames, *latest;
    uint64_t words[PAGE_MOST_WORDS]; /* whose values are shown */
    size_t word_count, bytes, most_steps;
    bool started;
} page_replay;

static inline cs_string page_key_of_page(uint64_t address) {
    return cs_string_of("page %s", cs_show_address(address).text);
}

/* For tutor_step_options.watch. */
void page_watch_steps(void *context, const tutor_steps *steps);
void page_replay_free(page_replay *replay);

/* protocol_moves.c: the states of a protocol, and the moves that its diagram draws. */
json_t *page_protocol_json(const cs_config *config);

/* steps_page.c: one machine, or several that ran the same steps. `stream` may be NULL. */
bool page_write_steps(const cli_args *args, const tutor_steps *machines, const page_replay *replays,
                      unsigned count, const tutor_view *view, const cs_stream *stream,
                      cs_error *error);
