/* A path, or the part of one that ran, spelled out as steps. */
#pragma once

#include "base/error.h"
#include "model/map/map.h"

#include <gmp.h>

typedef struct {
    const Function *function;
    PathId number; /* The Ball-Larus id; for a prefix, that of the first path that begins with it. */
    NodeId site;   /* Where a prefix stops; NO_NODE for a whole path. */
    NodeId first;
    NodeId last;
    GArray *edges; /* Of EdgeId. */
    uint64_t cost;
} Path;

/*
 * Spells out path `number`, up to `site` unless that is NO_NODE. A prefix that stops in the last call before a dead
 * end is that whole path. Returns false if the function has no such path; `path` must be cleared either way.
 */
bool path_init(Path *path, const Function *function, PathId number, NodeId site);
void path_clear(Path *path);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Path, path_clear)

/* Finds the number of the prefix of path `number` that stops at `site`. Returns false if the path does not pass it. */
bool path_prefix_number(const Function *function, PathId number, NodeId site, PathId *prefix);

/* Orders the paths of one function: whole ones first, and each kind by number. */
int path_compare(const Path *left, const Path *right);

/* In decimal. Prefixes have the ids above those of whole paths. */
char *path_id(const Path *path);

/* The inverse of path_id. The id may start with #. */
bool path_init_from_id(Path *path, const Function *function, const char *id, GError **error);

/* Whether control left through a call that never came back, or the thread stopped. */
bool path_is_unfinished(const Path *path);

/* The lines that a path passes in one file, in order, as uint32_t. */
GArray *path_lines(const Path *path, const char *file);

/* A decision, and the way that it went. */
typedef struct {
    const Decision *decision;
    const Outcome *outcome;
} Choice;

/* What a path decides when it follows `edge` out of a step that has a decision. */
Choice function_choice(const Function *function, EdgeId edge);

/* The Choices that a path makes, in order. */
GArray *path_choices(const Path *path);

/* Sets `count`, which must be initialised, to the number of paths that the function would have without its cuts. */
void function_potential_paths(const Function *function, mpz_t count);

/* The same, for the paths that keep to `edges`, which is by edge. */
void function_count_paths(const Function *function, const bool *edges, mpz_t count);

/* A string that g_free frees. */
char *decimal_of(const mpz_t number);
