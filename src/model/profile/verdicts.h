/* What `solve` has found out about one function's paths. Strings are interned. */
#pragma once

#include "model/map/path.h"

/* The values of both are stored. */
typedef enum { VERDICT_UNKNOWN, VERDICT_FEASIBLE, VERDICT_INFEASIBLE, VERDICT_COUNT } Verdict;
typedef enum { INPUT_NUMBER, INPUT_STRING, INPUT_NULL, INPUT_OTHER, INPUT_KIND_COUNT } InputKind;

extern const char *const verdict_names[VERDICT_COUNT];

typedef struct {
    const char *name; /* An expression, such as item->next->type. */
    InputKind kind;
    const char *value; /* A string has C's escapes, and no quotes. */
} Input;

typedef struct {
    PathId path;
    Verdict verdict;
    const char *reason; /* Why it is unknown, or why a feasible path has no test; otherwise empty. */
    const char *test;   /* The statements of a test; or empty. */
    GArray *conflict;   /* The EdgeIds that no path from its start can all take. */
    GArray *inputs;     /* Of Input. */
} SolverResult;

/* For verdicts_add to take. */
SolverResult *solver_result_new(PathId path, Verdict verdict, const char *reason);

/* The reason for an unknown path has this in it if wider limits on time or memory might decide it. */
#define RAN_OUT " ran out of "

/* They hold for a function in one context, since they rest on its callees and tables too. */
typedef struct {
    uint64_t context, function;
    uint64_t solver; /* A hash of the version that gave them, and of what it took for inputs. */
    uint64_t effort; /* A hash of the limits under which the unknown paths stayed so; 0 after an interrupt. */
    GTree *results;  /* SolverResult by a pointer to its path. */
} Verdicts;

Verdicts *verdicts_new(uint64_t context, uint64_t function);
void verdicts_free(Verdicts *verdicts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Verdicts, verdicts_free)

uint64_t verdicts_id(uint64_t context, uint64_t function);

/* Takes the result, in place of any for its path. */
void verdicts_add(Verdicts *verdicts, SolverResult *solved);

/* Null if there is none, or if `verdicts` is null. */
const SolverResult *verdicts_find(const Verdicts *verdicts, PathId path);

/* The SolverResults, by path. The array does not own them. */
GPtrArray *verdicts_list(const Verdicts *verdicts);

/* Positive if `left` knows more. Merging keeps that one. */
int verdicts_compare(const Verdicts *left, const Verdicts *right);

/* The Choices of a result's conflict. */
GArray *solver_result_conflict(const SolverResult *solved, const Function *function);

/* Both are rising lists of EdgeIds. */
bool edges_contain(const GArray *edges, const GArray *conflict);

gboolean conflicts_equal(const void *left, const void *right);

/* The edge that a path which has the conflict cannot take, though it may get that far. */
EdgeId conflict_end(const GArray *conflict);
