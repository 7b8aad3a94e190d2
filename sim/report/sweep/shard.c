#include "report/sweep/shard.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <zlib.h>

enum { LARGEST_SHARD = 1 << 30 };

static bool is_valid(cs_part part) {
    return part.index >= 1 && part.index <= part.count && part.count <= CS_MAX_SHARDS;
}

bool cs_part_parse(const char *text, cs_part *part, cs_error *error) {
    size_t length = strcspn(text, "/");
    uint64_t index = 0;
    uint64_t count = 0;
    bool ok = text[length] && cs_parse_whole(cs_excerpt_of(text, length).text, &index) &&
              cs_parse_whole(text + length + 1, &count);
    *part = (cs_part){(size_t)cs_min(index, SIZE_MAX), (size_t)cs_min(count, SIZE_MAX)};
    return (ok && is_valid(*part)) ||
           CS_FAIL(error, "--shard needs I/N, with I from 1 to N and N at most %s, not '%s'",
                   cs_show_count(CS_MAX_SHARDS).text, cs_excerpt_string(text).text);
}

void cs_digest_add(cs_digest *digest, const void *bytes, size_t length) {
    digest->crc = (uint32_t)crc32_z(digest->crc, bytes, length);
    digest->length += length;
}

static int add_piece(const char *bytes, size_t length, void *digest) {
    cs_digest_add(digest, bytes, length);
    return 0;
}

/* With the precision that cs_json_write has, so that the digest survives being written. */
bool cs_digest_json(cs_digest *digest, const json_t *value) {
    return value &&
           json_dump_callback(value, add_piece, digest,
                              JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)) == 0;
}

bool cs_digest_file(cs_digest *digest, const char *path, cs_error *error) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        return cs_fail_errno(error, path, errno);
    }
    char block[1 << 16];
    for (size_t length; (length = fread(block, 1, sizeof block, file)) > 0;) {
        cs_digest_add(digest, block, length);
    }
    bool ok = !ferror(file) || cs_fail_errno(error, path, errno);
    (void)fclose(file);
    return ok;
}

cs_string cs_show_digest(cs_digest digest) {
    return cs_string_of("%08" PRIx32 "%" PRIx64, digest.crc, digest.length);
}

json_t *cs_shard_seal(json_t *results, cs_part part, const char *sweep, json_t *traces) {
    cs_json_set(&results, "shard",
                CS_OBJECT({"version", cs_json_count(CS_SHARD_VERSION)},
                          {"index", cs_json_count(part.index)},
                          {"count", cs_json_count(part.count)}, {"sweep", json_string(sweep)},
                          {"traces", traces}));
    cs_digest digest = {0};
    bool ok = cs_digest_json(&digest, results);
    return CS_SET(&results, {"checksum", ok ? json_string(cs_show_digest(digest).text) : NULL});
}

cs_part cs_shard_part(const json_t *shard) {
    return (cs_part){(size_t)cs_count_at(shard, "shard.index"),
                     (size_t)cs_count_at(shard, "shard.count")};
}

static bool check_shard(json_t *shard, const char *path, cs_error *error) {
    uint64_t version = cs_count_at(shard, "shard.version");
    if (version == 0) {
        return CS_FAIL(error, "%s: this is no shard; 'cachesim sweep --shard I/N' writes those",
                       path);
    }
    if (version != CS_SHARD_VERSION) {
        return CS_FAIL(error, "%s: the shard has version %" PRIu64 ", and this cachesim reads %d",
                       path, version, CS_SHARD_VERSION);
    }
    cs_string checksum = cs_excerpt_string(cs_string_at(shard, "checksum"));
    cs_digest digest = {0};
    json_object_del(shard, "checksum");
    return (cs_digest_json(&digest, shard) && is_valid(cs_shard_part(shard)) &&
            strcmp(checksum.text, cs_show_digest(digest).text) == 0) ||
           CS_FAIL(error, "%s: the shard has changed since it was written; run it again", path);
}

json_t *cs_shard_read(const char *path, cs_error *error) {
    cs_auto_text bytes = {0};
    cs_auto_text text = {0};
    json_error_t fault;
    if (!cs_text_read_file(&bytes, path, LARGEST_SHARD, error)) {
        return NULL;
    }
    cs_decode_bytes(cs_text_string(&bytes), bytes.length, &text);
    json_auto_t *shard = json_loadb(cs_text_string(&text), text.length, 0, &fault);
    if (!shard) {
        cs_error_set(error, "%s:%d: this is no whole shard: %s", path, fault.line,
                     cs_excerpt_string(fault.text).text);
    }
    return shard && check_shard(shard, path, error) ? json_incref(shard) : NULL;
}

static json_t *traces_of(const json_t *shard) {
    return json_object_get(json_object_get(shard, "shard"), "traces");
}

bool cs_shard_belongs(const json_t *shard, const char *sweep, const json_t *traces) {
    const char *name;
    json_t *digest;
    bool belongs = strcmp(cs_string_at(shard, "shard.sweep"), sweep) == 0;
    json_object_foreach(traces_of(shard), name, digest) {
        const json_t *known = json_object_get(traces, name);
        belongs &= !known || json_equal(known, digest);
    }
    return belongs;
}

void cs_write_indices(const bool *chosen, size_t count, cs_text *out) {
    const char *comma = "";
    for (size_t first = 1, last = 1; first <= count; first = ++last) {
        if (!chosen[first]) {
            continue;
        }
        while (last < count && chosen[last + 1]) {
            last++;
        }
        cs_text_printf(out, "%s%zu", comma, first);
        if (last > first) {
            cs_text_printf(out, "-%zu", last);
        }
        comma = ",";
    }
}

typedef struct {
    const char *first_path;
    const json_t *first; /* which the others must match */
    json_t *traces;      /* of all so far */
    json_t *shards[CS_MAX_SHARDS + 1];
} collection;

static bool check_fit(const collection *all, const json_t *shard, const char *path,
                      cs_error *error) {
    cs_part part = cs_shard_part(shard);
    size_t count = cs_shard_part(all->first).count;
    if (!cs_shard_belongs(shard, cs_string_at(all->first, "shard.sweep"), all->traces)) {
        return CS_FAIL(error,
                       "%s is a shard of another sweep than %s: the machines, the options, the "
                       "traces or the version of cachesim differ",
                       path, all->first_path);
    }
    if (part.count != count) {
        return CS_FAIL(error, "%s is one of %zu shards, but %s is one of %zu", path, part.count,
                       all->first_path, count);
    }
    return !all->shards[part.index] ||
           CS_FAIL(error, "%s: shard %zu/%zu was given twice", path, part.index, count);
}

static bool collect(collection *all, const char *path, cs_error *error) {
    json_t *shard = cs_shard_read(path, error);
    if (!shard || (all->first && !check_fit(all, shard, path, error))) {
        json_decref(shard);
        return false;
    }
    all->first = all->first ? all->first : shard;
    all->shards[cs_shard_part(shard).index] = shard;
    return json_object_update(all->traces, traces_of(shard)) == 0 || CS_OUT_OF_MEMORY(error);
}

static bool check_whole(const collection *all, size_t given, cs_error *error) {
    size_t count = cs_shard_part(all->first).count;
    if (given == count) {
        return true;
    }
    bool missing[CS_MAX_SHARDS + 1];
    cs_auto_text list = {0};
    for (size_t index = 1; index <= count; index++) {
        missing[index] = !all->shards[index];
    }
    cs_write_indices(missing, count, &list);
    cs_error_set(error, "of the %zu shards, %zu %s missing: %s", count, count - given,
                 count - given == 1 ? "is" : "are", cs_text_string(&list));
    return false;
}

json_t *cs_shards_merge(const char *const *paths, size_t count, cs_error *error) {
    collection *all = cs_zeroed(sizeof *all, error);
    if (!all) {
        return NULL;
    }
    all->first_path = count ? paths[0] : NULL;
    all->traces = json_object();
    bool ok = count || CS_FAIL(error, "--merge needs the files that --shard wrote");
    for (size_t i = 0; ok && i < count; i++) {
        ok = collect(all, paths[i], error);
    }
    ok = ok && check_whole(all, count, error);
    json_t *results = cs_results_new();
    for (size_t index = 1; index <= CS_MAX_SHARDS; index++) {
        json_auto_t *shard = all->shards[index];
        ok = ok && (!shard || cs_results_extend(results, shard) || CS_OUT_OF_MEMORY(error));
    }
    json_decref(all->traces);
    free(all);
    if (!ok) {
        json_decref(results);
    }
    return ok ? results : NULL;
}
