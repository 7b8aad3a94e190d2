#include "machine/fast/sweep_stack_array.h"

#include "base/bits.h"

#include <stdlib.h>

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>
#define VECTORS __attribute__((target("avx2,bmi")))
#endif

enum { LANES = 4, FEW_WAYS = 8, MANY_WAYS = 16 };

bool cs_stack_array_start(cs_stack_array *array, unsigned sets, unsigned ways, bool is_first) {
    *array = (cs_stack_array){.sets = sets, .ways = ways};
#ifdef VECTORS
    if (ways <= MANY_WAYS && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi")) {
        array->has_vectors = true;
        array->ways = ways <= LANES ? LANES : ways <= FEW_WAYS ? FEW_WAYS : MANY_WAYS;
    }
#endif
    array->entries = calloc(sets, array->ways * sizeof *array->entries);
    array->tops = is_first ? calloc(sets, sizeof *array->tops) : NULL;
    return array->entries && (array->tops || !is_first);
}

void cs_stack_array_free(cs_stack_array *array) {
    free(array->entries);
    free(array->tops);
}

/* Most of a trace changes nothing, and this finds that out with less work, and with no branch. */
static size_t drop_repeats(uint64_t *tops, uint64_t set_mask, uint64_t *accesses, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t access = accesses[i];
        uint64_t tag = access >> CS_STACK_LOW_BITS;
        uint64_t old = tops[tag & set_mask];
        uint64_t is_write = (access & CS_STACK_LOW_MASK) == CACHESIM_WRITE;
        uint64_t top = tag << 1 | is_write | (old == (tag << 1 | 1));
        tops[tag & set_mask] = top;
        accesses[kept] = access;
        kept += top != old;
    }
    return kept;
}

/* Counts an access whose line lay at `depth`, and returns the line's new entry. `old` is its old
 * entry, or any entry if it was absent. */
CS_INLINE uint64_t count_access(cs_stack_counts *counts, uint64_t access, size_t depth,
                                uint64_t old, size_t *changes) {
    uint64_t kind = access & CS_STACK_LOW_MASK;
    /* The caches that missed have written the line back, and now load it clean. */
    uint64_t clean_ways = cs_max(old & CS_STACK_LOW_MASK, depth);
    uint64_t dirtied = clean_ways & -(uint64_t)(kind == CACHESIM_WRITE);
    counts->accesses[kind][depth]++;
    counts->writes[dirtied]++;
    *changes += (depth | dirtied) != 0;
    return access - kind + clean_ways - dirtied;
}

static size_t run_portably(cs_stack_array *array, uint64_t *accesses, size_t count) {
    const size_t ways = array->ways;
    const uint64_t set_mask = array->sets - 1;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t access = accesses[kept] = accesses[i];
        uint64_t *stack = array->entries + (access >> CS_STACK_LOW_BITS & set_mask) * ways;
        uint64_t carried = stack[0];
        size_t depth = 0;
        while ((carried ^ access) > CS_STACK_LOW_MASK && ++depth < ways) {
            uint64_t next = stack[depth];
            stack[depth] = carried;
            carried = next;
        }
        stack[0] = count_access(&array->counts, access, depth, carried, &kept);
    }
    return kept;
}

#ifdef VECTORS
/* The same with no branch, since the depth is hard to predict. `ways` is a constant. */
VECTORS CS_INLINE size_t run_vectors_of(cs_stack_array *array, uint64_t *accesses, size_t count,
                                        size_t ways) {
    static const int64_t moving[2 * MANY_WAYS] = {-1, -1, -1, -1, -1, -1, -1, -1, -1,
                                                  -1, -1, -1, -1, -1, -1, -1, -1};
    const __m256i low = _mm256_set1_epi64x(CS_STACK_LOW_MASK);
    const uint64_t set_mask = array->sets - 1;
    uint64_t *const entries = array->entries;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t access = accesses[kept] = accesses[i];
        uint64_t *stack = entries + (access >> CS_STACK_LOW_BITS & set_mask) * ways;
        __m256i wanted = _mm256_or_si256(_mm256_set1_epi64x((int64_t)access), low);
        __m256i parts[MANY_WAYS / LANES];
        uint64_t found = UINT64_C(1) << ways;
#pragma GCC unroll 4
        for (size_t way = 0; way < ways; way += LANES) {
            parts[way / LANES] = _mm256_loadu_si256((const void *)(stack + way));
            __m256i equal = _mm256_cmpeq_epi64(_mm256_or_si256(parts[way / LANES], low), wanted);
            found |= (unsigned)_mm256_movemask_pd(_mm256_castsi256_pd(equal)) << way;
        }
        size_t depth = _tzcnt_u64(found);
        __m256i before = _mm256_set1_epi64x(
            (int64_t)count_access(&array->counts, access, depth, stack[depth % ways], &kept));
#pragma GCC unroll 4
        for (size_t way = 0; way < ways; way += LANES) {
            __m256i turned = _mm256_permute4x64_epi64(parts[way / LANES], _MM_SHUFFLE(2, 1, 0, 3));
            __m256i moves = _mm256_loadu_si256((const void *)(moving + MANY_WAYS + way - depth));
            __m256i moved = _mm256_blend_epi32(turned, before, 3);
            _mm256_storeu_si256((void *)(stack + way),
                                _mm256_blendv_epi8(parts[way / LANES], moved, moves));
            before = turned;
        }
    }
    return kept;
}

VECTORS static size_t run_vectors(cs_stack_array *array, uint64_t *accesses, size_t count) {
    if (array->ways == LANES) {
        return run_vectors_of(array, accesses, count, LANES);
    }
    return array->ways == FEW_WAYS ? run_vectors_of(array, accesses, count, FEW_WAYS)
                                   : run_vectors_of(array, accesses, count, MANY_WAYS);
}
#endif

size_t cs_stack_array_run(cs_stack_array *array, uint64_t *accesses, size_t count) {
    if (array->tops) {
        count = drop_repeats(array->tops, array->sets - 1, accesses, count);
    }
#ifdef VECTORS
    if (array->has_vectors) {
        return run_vectors(array, accesses, count);
    }
#endif
    return run_portably(array, accesses, count);
}
