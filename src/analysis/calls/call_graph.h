/* Who calls whom, how often, and with what share of the samples. Counts are exact, and come from the paths. */
#pragma once

#include "model/project/samples.h"

typedef struct CallGraphNode CallGraphNode;

typedef struct {
    const CallGraphNode *caller, *callee;
    uint64_t calls;
    bool is_counted; /* Otherwise only samples tell of it, as of a call through a pointer or within a library. */
    double total;    /* Sampled in the callee and below it, when this caller had called it. */
    guint last_stack;
} CallArc;

/* A function with probes, or a library function. */
struct CallGraphNode {
    SampledFrame frame;
    uint64_t calls;                      /* A library function's are those that code with probes made by name. */
    uint64_t unnamed_calls;              /* Those of them that no caller accounts for. */
    uint64_t pointer_calls;              /* Those that it made through pointers, to targets that were not counted. */
    double self, total, waiting, probes; /* The last two are parts of the first. */
    uint64_t self_samples, total_samples;
    GPtrArray *callers, *callees; /* Of CallArc, heaviest first. */
    guint last_stack;
};

typedef struct {
    Metric by; /* BY_WORK if only counts are wanted. */
    Sampling sampling;
    GPtrArray *routines;    /* By their own share, and then by calls. */
    GHashTable *by_subject; /* The same by FunctionProfile, or by name. */
    GPtrArray *arcs;
} CallGraph;

CallGraph *call_graph_new(const Project *project, Metric by);
void call_graph_free(CallGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallGraph, call_graph_free)
