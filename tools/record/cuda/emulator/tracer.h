/* Writes launches, their warps' requests and copies into a trace. The first failure is kept. */
#pragma once

#include "base/hash_map.h"
#include "trace/recorded/cuda_launches.h"
#include "trace/recorded/symbols.h"

enum { GPU_PATTERN_SLOTS = 2 * CS_MAX_PATTERNS, GPU_SEEN_SLOTS = 1 << 12 };

typedef struct {
    cs_output *output;
    cs_symbols *symbols;
    uint64_t references, limit;
    bool is_full;    /* a request has gone unrecorded */
    bool in_launch;  /* that is being recorded */
    uint64_t launch; /* counts them */
    bool failed;
    cs_error failure;

    cs_text payload, block;
    cs_map sites;
    cs_pattern *patterns;
    uint32_t pattern_count;
    uint16_t numbers[GPU_PATTERN_SLOTS]; /* by hash; those of earlier launches linger */
    uint64_t seen_once[GPU_SEEN_SLOTS];  /* hashes of patterns that have been seen once */
} gpu_tracer;

/* NULL when memory runs out. */
gpu_tracer *gpu_tracer_new(cs_output *output, cs_symbols *symbols, uint64_t limit);
void gpu_tracer_free(gpu_tracer *tracer);
bool gpu_tracer_finish(gpu_tracer *tracer, cs_error *error);

/* Its strings are told apart by their addresses. */
uint32_t gpu_trace_site(gpu_tracer *tracer, cs_site site);

void gpu_trace_copy(gpu_tracer *tracer, cs_direction direction, uint64_t bytes);
void gpu_trace_launch(gpu_tracer *tracer, const cs_launch *launch);

/* The rest do nothing outside a launch that is being recorded. */

/* A pattern gets its number when it is seen again; until then this is CS_SPELLED_OUT. */
uint32_t gpu_number_pattern(gpu_tracer *tracer, const cs_pattern *pattern);

/* Records as many of a request's lanes as the limit allows, and stops the recording. */
void gpu_trace_last_request(gpu_tracer *tracer, cs_warp_writer *writer, cs_pattern pattern);

/* For each warp of a block in turn, and then for the block. */
void gpu_trace_warp(gpu_tracer *tracer, cs_warp_writer *writer);
void gpu_trace_block(gpu_tracer *tracer);

void gpu_trace_work(gpu_tracer *tracer, const cs_work *work);
void gpu_trace_outcome(gpu_tracer *tracer, const cs_outcome *outcome);
