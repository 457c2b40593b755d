/*
 * Slides a window over each thread. It holds a fixed number of decisions, and the calls, returns and loop turns between
 * them. It never spans a gap or a switch of context, and leaves out decisions that earlier ones have settled.
 */
#pragma once

#include "model/map/function_set.h"
#include "model/trace/events.h"

enum {
    LONGEST_WINDOW = 128,     /* In decisions. */
    MOST_WINDOW_STEPS = 1024, /* A window with more is skipped. */
};

/* Stands for an Event, in every regeneration of a folder. */
typedef uint32_t WindowSymbol;

typedef struct {
    uint64_t hash;
    uint64_t end; /* The number of its last decision. Those of two threads are far apart. */
    const WindowSymbol *steps;
    uint32_t step_count;
} Window;

/* The window lasts only for the call. */
typedef void WindowVisitor(void *context, const Window *window);

typedef struct {
    guint length;
    uint64_t decisions; /* In the latest regeneration. */
    GPtrArray *events;  /* By WindowSymbol: copies, whose `id` is the symbol. */

    /* Private. */
    const FunctionSet *starts;
    GHashTable *symbols;
    GArray *meanings;
    uint64_t powers[MOST_WINDOW_STEPS + 1];
    WindowVisitor *visit;
    void *context;
} Windows;

/* `length` is from 2 to LONGEST_WINDOW. Only windows that start in `starts`, which must outlive it, are visited. */
Windows *windows_new(guint length, const FunctionSet *starts);
void windows_free(Windows *windows);

/* A sink for one regeneration, which replaces any earlier one. */
TraceSink windows_sink(Windows *windows, WindowVisitor *visit, void *context);

static inline const Event *windows_event(const Windows *windows, WindowSymbol symbol)
{
    return windows->events->pdata[symbol];
}
