/* One part of a sweep, as a file. It holds that part's results, and says whose part it is. */
#pragma once

#include "report/sweep/results.h"

enum { CS_SHARD_VERSION = 1, CS_MAX_SHARDS = 10000 };

/* Part `index` of `count`, from 1. The whole sweep is 1/1. */
typedef struct {
    size_t index, count;
} cs_part;

bool cs_part_parse(const char *text, cs_part *part, cs_error *error);

/* A part takes the runs from its start to the next part's, so that it reads few of the traces. */
static inline size_t cs_part_start(size_t index, size_t count, size_t runs) {
    return (size_t)((uint64_t)(index - 1) * runs / count);
}

/* Tells accidents apart; it is no defence against forgery. Start it as {0}. */
typedef struct {
    uint32_t crc;
    uint64_t length;
} cs_digest;

void cs_digest_add(cs_digest *digest, const void *bytes, size_t length);
bool cs_digest_json(cs_digest *digest, const json_t *value); /* false for NULL */
bool cs_digest_file(cs_digest *digest, const char *path, cs_error *error);
cs_string cs_show_digest(cs_digest digest);

/* Turns results into a shard. Takes `traces`, which maps the name of each that the part read to
 * its digest. NULL when memory runs out. */
json_t *cs_shard_seal(json_t *results, cs_part part, const char *sweep, json_t *traces);

/* Refuses a file that is no shard, or is damaged. */
json_t *cs_shard_read(const char *path, cs_error *error);

cs_part cs_shard_part(const json_t *shard);

/* Whether it is of this sweep, and read none of these traces with other contents. */
bool cs_shard_belongs(const json_t *shard, const char *sweep, const json_t *traces);

/* The results of the whole sweep. Refuses shards that are missing, repeated or of another. */
json_t *cs_shards_merge(const char *const *paths, size_t count, cs_error *error);

/* Writes the indices from 1 to `count` for which `chosen[index]` holds, as "1-3,7". */
void cs_write_indices(const bool *chosen, size_t count, cs_text *out);
