/* A simulated machine: cores, their caches, and what joins them. This is how run/driver.c works it;
 * inspect.h is how anyone looks at it; and access.c has its rules. */
#pragma once

#include "machine/access_log.h"
#include "machine/event.h"

enum { CS_MAX_OBSERVERS = 8 };

/* For opt: for each access to one cache, the number of the next access to the same line. Or the
 * same of pages. */
typedef struct {
    uint64_t *next_use;
    size_t count;
} cs_future;

/* There are CS_MAX_CACHES for each core, and then that of the pages. */
enum { CS_FUTURE_OF_PAGES = CS_MAX_CORES * CS_MAX_CACHES, CS_FUTURES };

/* `futures` is needed only under opt, and must outlast the machine. */
cs_machine *cs_machine_new(const cs_config *config, const cs_future *futures, cs_error *error);
void cs_machine_free(cs_machine *machine);

/* An upper bound on this computer's memory that the caches can come to use. */
uint64_t cs_machine_host_bytes(const cs_machine *machine);

/* Before the first record; at most CS_MAX_OBSERVERS. */
void cs_machine_observe(cs_machine *machine, cs_observer observer);

/* Likewise; at most CS_MAX_LOG_READERS. False when memory runs out. */
bool cs_machine_log_to(cs_machine *machine, cs_log_reader reader);

/* After a failure the machine can only be freed. */
bool cs_machine_feed(cs_machine *machine, cs_batch batch, cs_error *error);

/* If `count` is not 0, a fetch from the line that its thread last fetched in its set changes only
 * counts, whatever data came between, so long as no other thread did. The caller may keep such
 * fetches back, and give their number instead, with that of those which lie in two such lines. */
typedef struct {
    unsigned line_shift;
    uint32_t count;
} cs_fetch_sets;

cs_fetch_sets cs_machine_fetch_sets(const cs_machine *machine);
void cs_machine_count_fetch_hits(cs_machine *machine, uint32_t thread, uint64_t count,
                                 uint64_t straddles);

/* Flushes, if the conventions say so, and brings every count up to date. */
bool cs_machine_finish(cs_machine *machine, cs_error *error);

/* Bring the counts up to date: all but dirty_at_end, and that one, which takes a scan. */
void cs_machine_settle(cs_machine *machine);
void cs_machine_count_dirty(cs_machine *machine);

void cs_machine_reset_counts(cs_machine *machine);

/* What exam questions do between references. A core gives up its private copies of a line, as if
 * to make room; a line that it has takes another valid state; a device reads or writes memory, past
 * every cache, which counts as uncached at core 0. Their addresses are physical. */
void cs_machine_evict(cs_machine *machine, unsigned id, uint64_t address);
void cs_machine_force_state(cs_machine *machine, unsigned id, uint64_t address, unsigned state);
void cs_machine_bypass(cs_machine *machine, unsigned kind, uint64_t address, uint32_t size);

/* A core reads or writes a physical address, with no translation. A question gives the tags of a
 * cache's lines, whose frames may belong to no page that it mentions. */
void cs_machine_use_line(cs_machine *machine, unsigned id, unsigned kind, uint64_t address);

/* What a question says is there at the start, the least recently used first. A page and its frame
 * go by their first addresses. The page must be absent, with room for it; false when memory runs
 * out. A TLB is given only a page that is mapped, and that it lacks. */
bool cs_machine_map_page(cs_machine *machine, uint64_t page, uint64_t frame, bool written);
void cs_machine_load_tlb(cs_machine *machine, unsigned core, unsigned tlb, uint64_t page);

/* Clears a mapped page's use bit, if the frames' policy is clock or nru-clean. */
void cs_machine_clear_use(cs_machine *machine, uint64_t page);

/* Faults take these frames first, in this order. They must outlast the machine. */
void cs_machine_offer_frames(cs_machine *machine, const uint64_t *frames, size_t count);

/* For observers. The first failure is kept, and the current reference still runs to its end. */
void cs_machine_fail(cs_machine *machine, const char *format, ...) CS_PRINTF(2, 3);
void cs_machine_out_of_memory(cs_machine *machine);

/* False, with the error, if the machine has failed. */
bool cs_machine_check(const cs_machine *machine, cs_error *error);
