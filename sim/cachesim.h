/* libcachesim: configure a machine, feed it references, read its counters.
 *
 * The library has no global state, never prints and never exits. A simulator belongs to one
 * thread at a time; separate simulators are independent. A function that returns false or NULL
 * has put the reason in its `error`, unless that is NULL. */
#ifndef CACHESIM_H
#define CACHESIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define CACHESIM_API __attribute__((visibility("default")))
#else
#define CACHESIM_API
#endif

typedef struct cachesim cachesim;

typedef struct {
    char message[1024];
} cachesim_error;

typedef enum {
    CACHESIM_OK,
    CACHESIM_BAD_INPUT, /* a config, a trace or an argument */
    CACHESIM_NO_MEMORY,
    CACHESIM_SYSTEM_ERROR /* such as a file that cannot be read */
} cachesim_code;

typedef enum {
    CACHESIM_READ,
    CACHESIM_WRITE,
    CACHESIM_FETCH,
    /* The rest are records that steer the machine. They are not references. */
    CACHESIM_COPY_BACK,      /* write back the dirty lines that hold these bytes */
    CACHESIM_INVALIDATE,     /* discard the lines that hold these bytes */
    CACHESIM_COPY_BACK_ALL,  /* write back every dirty line */
    CACHESIM_INVALIDATE_ALL, /* discard every line */
    CACHESIM_SYNC,           /* the thread synchronises with others */
    CACHESIM_COMPUTE,        /* the thread computes for `address` cycles */
    CACHESIM_INSTRUCTIONS    /* the thread has run `address` more instructions */
} cachesim_kind;

typedef struct {
    uint64_t address;
    uint32_t thread;
    uint16_t size; /* bytes; 0 for the aligned word around the address */
    uint16_t kind; /* a cachesim_kind */
} cachesim_ref;

enum { CACHESIM_ALL_CORES = -1 };

CACHESIM_API const char *cachesim_version(void);

/* Of an error that a function has filled in. */
CACHESIM_API cachesim_code cachesim_error_code(const cachesim_error *error);

/* ---- A machine */

/* Builds the machine that `yaml` describes; see cachesim-config(5). */
CACHESIM_API cachesim *cachesim_new(const char *yaml, cachesim_error *error);

/* The same, from a file or the name of a bundled config, such as "2way.yaml". */
CACHESIM_API cachesim *cachesim_open(const char *name, cachesim_error *error);

CACHESIM_API void cachesim_free(cachesim *simulator);

/* These three change the machine before its first record; if one fails, it is left as it was. The
 * first sets a key as --set does: "L1.ways" to "4". The second has it count the classes of miss. */
CACHESIM_API bool cachesim_set(cachesim *simulator, const char *key, const char *value,
                               cachesim_error *error);
CACHESIM_API bool cachesim_classify(cachesim *simulator, cachesim_error *error);
typedef struct cachesim_policy cachesim_policy; /* see below; it must outlast the simulator */
CACHESIM_API bool cachesim_set_policy(cachesim *simulator, const char *cache,
                                      const cachesim_policy *policy, cachesim_error *error);

/* ---- Simulating. After a failure the simulator can only be freed. */

/* Simulates `count` records in order. */
CACHESIM_API bool cachesim_feed(cachesim *simulator, const cachesim_ref *refs, size_t count,
                                cachesim_error *error);

/* Simulates one record, and says whether it hit, wholly, in the first cache that it reached. */
CACHESIM_API bool cachesim_step(cachesim *simulator, cachesim_ref ref, bool *hit,
                                cachesim_error *error);

/* Ends a warm-up: the counters start again, and the caches keep their lines. */
CACHESIM_API void cachesim_reset_counters(cachesim *simulator);

/* Marks the end of the trace, which matters under `flush_at_end`. */
CACHESIM_API bool cachesim_finish(cachesim *simulator, cachesim_error *error);

/* Simulates a whole trace file on a machine that has had no record, and finishes, as the program
 * does. Only this gives a policy the sites of a recorded trace. */
CACHESIM_API bool cachesim_run(cachesim *simulator, const char *path, cachesim_error *error);

/* ---- Results */

/* Reads a counter by its name in cachesim-counting(7): "references", "cycles", "memory.reads",
 * "L1.misses". `core` is CACHESIM_ALL_CORES or, except for memory, a core. */
CACHESIM_API bool cachesim_counter(cachesim *simulator, const char *name, int core, uint64_t *value,
                                   cachesim_error *error);

/* Each gives NULL past the last. A name lasts until the next call of the same function, or a
 * change to the machine. */
CACHESIM_API const char *cachesim_cache_name(const cachesim *simulator, size_t index);
CACHESIM_API const char *cachesim_counter_name(cachesim *simulator, size_t index);

CACHESIM_API unsigned cachesim_cores(const cachesim *simulator);

/* ---- Reading a trace of any format, compressed or not; see cachesim-trace(5) */

typedef struct cachesim_trace cachesim_trace;

/* "-" is standard input. `format` is NULL to have it recognised. */
CACHESIM_API cachesim_trace *cachesim_trace_open(const char *path, const char *format,
                                                 cachesim_error *error);

/* Gives the next records, which last until the next call. At the end `count` is 0. */
CACHESIM_API bool cachesim_trace_read(cachesim_trace *trace, const cachesim_ref **refs,
                                      size_t *count, cachesim_error *error);
CACHESIM_API void cachesim_trace_close(cachesim_trace *trace);

/* ---- A replacement policy. The bundled ones are written against this too. */

/* The access that a cache is serving. A write-back from above is a write, and a fill is a read. */
typedef struct {
    uint64_t address;
    uint64_t site;     /* in a recorded trace, a number for the place in the code; else 0 */
    uint64_t next_use; /* for opt alone: when this line is next wanted */
    cachesim_kind kind;
} cachesim_access;

/* One set of one cache. The state starts as zeros, and is aligned to 8 bytes. */
typedef struct {
    uint32_t index, ways;
    void *way_state; /* an array, with an element for each way */
    void *set_state;
    void *cache_state;
    void *context;    /* the policy's */
    uint64_t *random; /* for cachesim_random */
} cachesim_cache_set;

/* Only `victim` is required. Empty ways fill first, so it is asked only when the set is full. */
struct cachesim_policy {
    size_t way_bytes, set_bytes, cache_bytes; /* of state */
    void (*fill)(const cachesim_cache_set *set, uint32_t way, const cachesim_access *access);
    void (*hit)(const cachesim_cache_set *set, uint32_t way, const cachesim_access *access);
    void (*remove)(const cachesim_cache_set *set, uint32_t way); /* evicted or invalidated */
    uint32_t (*victim)(const cachesim_cache_set *set, const cachesim_access *access);

    /* Lists the ways that hold a line, the next victim first, and gives their number. Without it,
     * lines are shown and flushed in the order of their ways. */
    uint32_t (*order)(const cachesim_cache_set *set, uint32_t *ways);
    const char *victim_is; /* for explaining a step: "the least recently used" */
    void *context;
};

/* A number below `limit`, which follows from the config's seed. */
CACHESIM_API uint32_t cachesim_random(const cachesim_cache_set *set, uint32_t limit);

#ifdef __cplusplus
}
#endif

#endif
