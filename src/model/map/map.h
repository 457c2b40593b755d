/* The map: each function's control flow in its source's terms. Its strings are interned, and never freed. */
#pragma once

#include "base/keywords.h"
#include "base/order.h"
#include "model/map/constraints.h"
#include "model/map/effects.h"
#include "model/map/exclusions.h"
#include "model/map/operands.h"
#include "model/map/patterns.h"
#include "model/map/scheme.h"
#include "model/map/trace_plan.h"

typedef struct {
    const char *file; /* Absolute, unless -ffile-prefix-map has made it relative. */
    uint32_t line;
    uint32_t column; /* In bytes, from 1; 0 when it is not known. */
} Position;

typedef struct {
    uint32_t first, last;
} LineRange;

static inline bool is_same_line(Position left, Position right)
{
    return left.line == right.line && left.file == right.file;
}

/* Orders by file, and then by line. */
static inline int line_order(Position left, Position right)
{
    return left.file == right.file ? COMPARE(left.line, right.line) : strcmp(left.file, right.file);
}

/* The values are stored in maps. */
typedef enum {
    /* Where paths start. */
    STEP_ENTRY,
    STEP_LOOP_START,
    STEP_CUT_START,
    STEP_CATCH,
    /* What they pass. */
    STEP_STATEMENT,
    STEP_CALL,
    STEP_DECISION, /* Its edges are its decision's outcomes, in order. */
    STEP_IMPLIED,  /* A decision that the earlier ones have settled, as in `if (likely(a && b))`. */
    STEP_HIDDEN,   /* A branch that the user did not write, but that chooses between things that the user did. */
    /* Where they end. */
    STEP_RETURN,
    STEP_LOOP_END,
    STEP_CUT_END,
    STEP_DEAD_END, /* After a call that cannot return. */
    STEP_KIND_COUNT,
} StepKind;

/* What happens at one node of a function's path graph. */
typedef struct {
    StepKind kind;
    Position at;
    uint32_t more_lines; /* Of a statement or a condition that goes on past its line. */
    NodeId site; /* The first node for the same code. A destructor's call has a node for each way out of its scope. */
    NodeId next; /* At the end of a loop turn or at a cut: where the next path starts. */
    uint32_t decision;
    uint32_t outcome;   /* Of STEP_IMPLIED. */
    uint32_t label;     /* Of a label or computed goto: which of those at its place, from 1. */
    const char *callee; /* A symbol; empty for a call through a pointer and for other steps. */
} Step;

typedef struct {
    const char *value; /* "true", "false", a case's value, "default" or a label. */
    const char *label; /* A case as it is written, if that says more than its value; otherwise empty. */
} Outcome;

typedef struct {
    Position at;
    const char *text;
    bool in_macro;
    uint32_t outcome_count;
    Outcome *outcomes;
    Operand operand;
} Decision;

/* The values are stored in maps. */
typedef enum {
    ACCESS_USE,
    ACCESS_DEFINITION,
    ACCESS_UNSET, /* A declaration without a value. */
    ACCESS_KIND_COUNT,
} AccessKind;

/* What is done to a local variable or a parameter. Equal accesses are one place in the source. */
typedef struct {
    uint32_t variable;
    AccessKind kind;
    Position at;
} Access;

/* Where a function's counts are among its unit's. */
typedef struct {
    uint64_t counter_offset; /* In bytes. */
    uint64_t first_place;    /* In the unit's site space: that of its sites without a path, and of those with one. */
    uint64_t first_site;
    uint32_t bucket_bits; /* 0 if it has a counter for each path. */
} Layout;

typedef struct {
    const char *name;       /* With its parameters, in C++. */
    const char *short_name; /* Without them. */
    const char *symbol;
    Position at;
    uint32_t end_line;
    uint32_t expansion;   /* Tells apart the functions that one use of a macro defines; 0 outside macros. */
    bool is_implicit;     /* The user wrote no function here, only initialisers. */
    bool is_template;     /* It is the outline of one. */
    bool is_local;        /* Other units cannot call it by name. */
    bool has_guard;       /* It has a static local that is initialised when control first gets there. */
    bool has_operands;    /* Its decisions say which expressions they are in. Those of format 1 do not. */
    uint64_t fingerprint; /* Of its symbol, its code and its graph; not of its file or its lines. */
    uint64_t key; /* Of that and its file. Two functions have the same one exactly when their counts may be added. */
    uint64_t context; /* Of its fingerprint, and of the callees and constants that it reaches in its unit. */

    Graph *graph; /* A path graph. Node 0 is the entry. */
    Numbering *numbering;
    Step *steps;     /* By node. */
    uint32_t *costs; /* By edge: the instructions between its two steps. */
    uint32_t decision_count;
    Decision *decisions;
    uint32_t variable_count;
    const char **variables; /* Their names. */
    uint32_t *first_access; /* Those on edge e are [first_access[e], first_access[e + 1]), in order. */
    Access *accesses;
    uint32_t constraint_count;
    Constraint *constraints; /* By edge, and then in the order in which they come to hold. */
    Patterns patterns;
    bool has_effects; /* They are known, even if there are none. GCC's maps and format 1's do not have them. */
    uint32_t effect_count;
    MemoryEffect *effects; /* By node. */
    Scheme scheme;
    Layout layout;
} Function;

void function_free(Function *function);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Function, function_free)

static inline uint32_t function_access_count(const Function *function)
{
    return function->first_access[function->graph->edge_count];
}

/* A function's edges while they are being gathered. Append an edge's accesses, and then add the edge. */
typedef struct {
    GArray *edges, *costs, *first_access, *accesses;
} EdgeList;

EdgeList edge_list_new(void);
void edge_list_add(EdgeList *list, Edge edge, uint32_t cost);

/* Replaces the function's graph, costs and accesses, and frees the list. */
void function_take_edges(Function *function, uint32_t node_count, EdgeList *list);

/* What its `key` must be, given its fingerprint and its file. */
uint64_t function_key(const Function *function);

typedef struct {
    const char *path;
    uint64_t hash; /* Of its bytes; 0 if it could not be read. */
} SourceFile;

/* A file as the build named it, where that is through a symbolic link. */
typedef struct {
    const char *path, *alias;
} FileAlias;

uint64_t source_hash(const void *bytes, size_t size);

/* What stands for a function in a COUNT_CALLEE. */
uint64_t callee_id(const char *symbol);

/* One increment that stands for several. Each part is a record: `part` gains `amount` for each count of `counter`. */
typedef struct {
    uint64_t counter, part; /* In words, from the start of the unit's counters. */
    uint64_t amount;
} Fusion;

/* A translation unit. */
typedef struct {
    uint64_t id;
    GArray *files;          /* Of SourceFile: the user's files that it was compiled from. */
    const char *main_file;  /* The one of them that the compiler was given; null if that is not known. */
    uint64_t configuration; /* A hash of the macros that the compiler and its flags defined; 0 if that is not known. */
    bool is_from_gcc;
    GArray *aliases;      /* Of FileAlias. */
    GArray *exclusions;   /* Of Exclusion: the markers in those files, in order. */
    GPtrArray *functions; /* Of Function, in the order of their layouts. */
    GArray *fusions;      /* Of Fusion. */
    TracePlan *trace;     /* Null unless its functions log tokens. */
    GArray *sites;        /* Of MemorySite; null unless it was built in the memory mode. */
    GBytes *encoded;      /* Its map file, once it has been read or written. */
} Unit;

Unit *unit_new(void);
void unit_free(Unit *unit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unit, unit_free)

Mode unit_mode(const Unit *unit);

static inline bool unit_holds(const Unit *unit, unsigned data_flags)
{
    return mode_holds(unit_mode(unit), data_flags);
}

static inline bool unit_is_outline(const Unit *unit)
{
    return mode_info(unit_mode(unit))->origin == MAPPED_FROM_SYNTAX;
}

static inline const ModeInfo *function_mode(const Function *function)
{
    return mode_info(function->scheme.mode);
}

/* That of its first function, which it must have. All of an outline unit's are in that one. */
static inline const char *unit_first_file(const Unit *unit)
{
    return ((const Function *)unit->functions->pdata[0])->at.file;
}

static inline bool step_is_start(StepKind kind)
{
    return kind <= STEP_CATCH;
}

static inline bool step_is_end(StepKind kind)
{
    return kind >= STEP_RETURN;
}

static inline bool step_has_decision(StepKind kind)
{
    return kind == STEP_DECISION || kind == STEP_IMPLIED;
}

/* Whether the step's position is that of code which runs there. */
static inline bool step_is_code(StepKind kind)
{
    return kind == STEP_ENTRY || kind == STEP_STATEMENT || kind == STEP_CALL || step_has_decision(kind);
}

bool function_has_cuts(const Function *function);

/*
 * The Edges of a circulation, in which one more node stands for the rest of the program. First come the graph's own,
 * then one for each start and end but a loop's start, in order, and then one for each of the scheme's fake edges.
 */
GArray *function_arcs(const Function *function);

/* The outcome that a path takes when it follows `edge` out of a step that has a decision. */
uint32_t function_outcome(const Function *function, EdgeId edge);

/* Orders by file, line and name. */
int function_compare(const Function *left, const Function *right);

/* For tables of Functions by symbol and file. */
guint function_hash_name(const void *function);
gboolean functions_share_name(const void *left, const void *right);

/* For tables by where they are defined, in which a template, its instantiations and its variants are one. */
guint function_hash_definition(const void *function);
gboolean functions_share_definition(const void *left, const void *right);

guint position_hash(const void *position);
gboolean positions_are_equal(const void *left, const void *right);
