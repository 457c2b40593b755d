#include "analysis/prediction/fetch.h"

#include <string.h>

/* Events do not tell which way a hidden branch went, so this takes its first. */
static uint32_t instructions_from(const Function *function, NodeId node)
{
    const Graph *graph = function->graph;
    uint32_t instructions = 0;
    for (;;) {
        const Step *step = &function->steps[node];
        if (step->kind == STEP_CUT_END && step->next > node) {
            node = step->next;
        } else if (step->kind == STEP_DECISION || !graph_out_degree(graph, node)) {
            return instructions;
        } else {
            instructions += function->costs[graph->first_edge[node]];
            node = graph->edges[graph->first_edge[node]].to;
        }
    }
}

static uint64_t name_of(const Function *function, NodeId node, uint32_t way)
{
    const char *slash = strrchr(function->at.file, '/');
    const uint64_t parts[] = {function->fingerprint, g_str_hash(slash ? slash + 1 : function->at.file), node, way};
    return source_hash(parts, sizeof parts);
}

static FetchRun fetch_run_at(const Function *function, NodeId node)
{
    return (FetchRun){name_of(function, node, 0), instructions_from(function, node)};
}

static FetchRun fetch_run_along(const Function *function, EdgeId id)
{
    const Edge edge = function->graph->edges[id];
    return (FetchRun){name_of(function, edge.from, id + 1), function->costs[id] + instructions_from(function, edge.to)};
}

FetchTransfer transfer_of(const Event *event)
{
    const Function *function = event->function;
    FetchTransfer transfer = {.kind = event->kind, .is_indirect = true};
    if (event->kind == EVENT_DECISION) {
        transfer.next = fetch_run_along(function, event->edge);
        transfer.is_indirect = way_of(event) == WAY_TARGET;
        transfer.is_branch = !transfer.is_indirect;
    } else if (event->kind == EVENT_TURN) {
        transfer.next = fetch_run_at(function, function->steps[event->node].next);
        transfer.is_indirect = false;
    } else if (event->kind == EVENT_CALL) {
        transfer.next = fetch_run_at(function, 0);
        transfer.after_call = event->caller ? fetch_run_at(event->caller, event->node) : (FetchRun){0};
        transfer.is_indirect = !event->caller || event->caller->steps[event->node].callee != function->symbol;
    }
    return transfer;
}

Fetcher fetcher_new(CacheSizes sizes, CacheCounts *counts)
{
    return (Fetcher){.cache = trace_cache_new(sizes, counts)};
}

void fetcher_finish(Fetcher *fetcher)
{
    trace_cache_end_line(&fetcher->cache);
    trace_cache_clear(&fetcher->cache);
    g_free(fetcher->waiting);
}

static void push(Fetcher *fetcher, FetchRun waiting)
{
    if (G_UNLIKELY(fetcher->depth == fetcher->capacity)) {
        fetcher->capacity = 2 * fetcher->capacity + 16;
        fetcher->waiting = g_renew(FetchRun, fetcher->waiting, fetcher->capacity);
    }
    fetcher->waiting[fetcher->depth++] = waiting;
}

void fetcher_change_frame(Fetcher *fetcher, const FetchTransfer *transfer)
{
    const FetchRun current = fetcher->current;
    /* How far a frame had come when it was abandoned or lost sight of is not known. */
    const bool has_run = transfer->kind == EVENT_CALL || transfer->kind == EVENT_RETURN;
    if (has_run && current.instructions > transfer->after_call.instructions)
        trace_cache_add_block(&fetcher->cache, current.name, current.instructions - transfer->after_call.instructions);
    if (transfer->is_indirect)
        trace_cache_end_line(&fetcher->cache);

    fetcher->current = transfer->next;
    if (EVENT_BIT(transfer->kind) & EVENTS_PUSHING)
        push(fetcher, transfer->after_call);
    if (EVENT_BIT(transfer->kind) & EVENTS_POPPING && fetcher->depth) {
        fetcher->depth--;
        fetcher->current = has_run ? fetcher->waiting[fetcher->depth] : (FetchRun){0};
    }
}
