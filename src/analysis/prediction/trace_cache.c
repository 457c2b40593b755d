#include "analysis/prediction/trace_cache.h"

TraceCache trace_cache_new(CacheSizes sizes, CacheCounts *counts)
{
    return (TraceCache){sizes, counts, sizes.lines / sizes.ways, .tags = g_new0(uint64_t, sizes.lines)};
}

void trace_cache_clear(TraceCache *cache)
{
    g_free(cache->tags);
}

/* Puts the tag first in its set, and returns whether it was there. */
static bool touch(TraceCache *cache, uint64_t tag)
{
    uint64_t *set = cache->tags + ((tag >> 32) * cache->set_count >> 32) * cache->sizes.ways;
    uint64_t moving = tag;
    for (unsigned way = 0; way < cache->sizes.ways; way++) {
        const uint64_t displaced = set[way];
        set[way] = moving;
        if (displaced == tag)
            return true;
        moving = displaced;
    }
    return false;
}

void trace_cache_end_line(TraceCache *cache)
{
    if (cache->instructions) {
        const bool hits = touch(cache, cache->tag | 1); /* 0 is a free way. */
        cache->counts->lookups++;
        cache->counts->hits += hits;
        cache->counts->instructions += cache->instructions;
        cache->counts->instructions_hit += hits ? cache->instructions : 0;
    }
    cache->tag = cache->branches = cache->instructions = 0;
}

uint32_t trace_cache_pass_over(TraceCache *cache, uint32_t instructions)
{
    const uint32_t lines = instructions / cache->sizes.instructions - 2 * cache->sizes.lines;
    cache->counts->lookups += lines;
    cache->counts->instructions += (uint64_t)lines * cache->sizes.instructions;
    return instructions - lines * cache->sizes.instructions;
}
