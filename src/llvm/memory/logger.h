/* Puts the memory mode's probes in one function, and their sites in its unit. */
#pragma once

#include "model/map/memory_events.h"
#include "llvm/ir/ir.h"

typedef struct {
    const Ir *ir;
    Unit *unit;
    LLVMValueRef page;        /* The unit's TracePage. */
    const Function *function; /* Null in code from a system header. */
    GHashTable *escaping;
    LLVMValueRef clock; /* A variable: the instructions since the last event, in earlier blocks. */
    uint64_t cost;      /* And those in this one. */
    uint32_t line;
    bool can_follow;  /* Whatever comes now runs if, and only if, the last site does. */
    bool is_entering; /* The last site is a leaf's entry, which the next one is to imply. */
} Logger;

/* These insert at the builder's position. */

/* Adds a site, and gives the first two arguments of every probe. */
void logger_add_site(Logger *logger, SiteKind kind, uint32_t size, const char *name, LLVMValueRef *arguments);

/* Returns the instructions since the last event, and starts again from 0. */
LLVMValueRef logger_take_clock(Logger *logger);

/* Adds a site that the last one implies, and returns false if it cannot. */
bool log_follower(Logger *logger, SiteKind kind, uint32_t size, const char *name, Implication implication);

void log_plain(Logger *logger, SiteKind kind, const char *name);

/* Does nothing if no call could see that memory. `size` is an integer. */
void log_access(Logger *logger, SiteKind kind, LLVMValueRef address, LLVMValueRef size);

/* The same at an offset from what the site number `base` has touched. Returns false, and does nothing, if that needs a
 * probe. */
bool log_implied_access(Logger *logger, SiteKind kind, LLVMValueRef address, uint32_t size, guint base, int32_t offset);

static inline MemorySite *logger_last_site(const Logger *logger)
{
    return &g_array_index(logger->unit->sites, MemorySite, logger->unit->sites->len - 1);
}

/* Calls a function of the runtime that touches none of the program's memory. */
LLVMValueRef log_through(const Ir *ir, const char *name, LLVMTypeRef result, LLVMValueRef *arguments, unsigned count);
