/*
 * A trace cache, after Rotenberg, Bennett and Smith: its lines hold blocks in the order in which they ran. Prediction
 * is taken to be perfect, so a lookup hits if the cache has the very line that comes next.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { MOST_LINES = 1 << 20, MOST_WAYS = 64, MOST_LINE_BRANCHES = 64, MOST_LINE_INSTRUCTIONS = 4096 };

/* None may be 0, and `lines` must be a multiple of `ways`. */
typedef struct {
    unsigned lines, ways;
    unsigned branches, instructions; /* The most in a line. */
} CacheSizes;

typedef struct {
    uint64_t lookups, hits;
    uint64_t instructions, instructions_hit;
} CacheCounts;

typedef struct {
    CacheSizes sizes;
    CacheCounts *counts;
    uint32_t set_count;
    uint64_t *tags; /* Hashes of lines' blocks. Each set has its most recently used first. */

    /* The line that is being filled. */
    uint64_t tag;
    unsigned branches, instructions;
} TraceCache;

/* An empty cache, which adds to `counts`. */
TraceCache trace_cache_new(CacheSizes sizes, CacheCounts *counts);
void trace_cache_clear(TraceCache *cache);

/* Looks up the line that is being filled, unless it is empty, and begins another. */
void trace_cache_end_line(TraceCache *cache);

/* A block that is several times the cache's size evicts itself. This counts misses for its start, and returns the rest.
 */
uint32_t trace_cache_pass_over(TraceCache *cache, uint32_t instructions);

/* Adds a block, which `name` tells from all others. If it does not fit, it takes as many new lines as it needs. */
static inline void trace_cache_add_block(TraceCache *cache, uint64_t name, uint32_t instructions)
{
    if (cache->instructions + instructions > cache->sizes.instructions)
        trace_cache_end_line(cache);
    if (G_UNLIKELY(instructions > 4 * (uint64_t)cache->sizes.lines * cache->sizes.instructions))
        instructions = trace_cache_pass_over(cache, instructions);
    while (instructions) {
        const unsigned part = MIN(instructions, cache->sizes.instructions);
        cache->tag = ((cache->tag ^ cache->tag >> 32) + name + instructions) * UINT64_C(0x9e3779b97f4a7c15);
        cache->instructions += part;
        instructions -= part;
        if (instructions)
            trace_cache_end_line(cache);
    }
}

/* The last block ended in a two-way branch. */
static inline void trace_cache_add_branch(TraceCache *cache)
{
    if (++cache->branches == cache->sizes.branches)
        trace_cache_end_line(cache);
}
