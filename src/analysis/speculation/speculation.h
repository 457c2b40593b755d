/* What would be gained if calls ran beside the code that follows them, after Singer and others' simulator. */
#pragma once

#include "analysis/speculation/site_facts.h"
#include "base/pair_table.h"
#include "model/map/function_set.h"
#include "model/map/memory_events.h"
#include "model/map/rules.h"

typedef enum {
    STRATEGY_SQUASH_ALWAYS,
    STRATEGY_COMMIT_ALWAYS,
    STRATEGY_RANDOM,
    STRATEGY_INTELLIGENT,
    STRATEGY_ORACLE,
    STRATEGY_COUNT,
} Strategy;

extern const char *const strategy_names[STRATEGY_COUNT];

/* In cycles, of which an instruction takes one. */
typedef struct {
    unsigned threshold, spawn, commit, squash;
    unsigned cores;     /* 0 if there is no limit. */
    unsigned megabytes; /* That the simulator may take for what one thread has written. */
} SpeculativeMachine;

extern const SpeculativeMachine papers_machine;

typedef struct {
    const MemorySite *write, *read;
    uint64_t times;
} MemoryConflict;

/* The calls from one place to one function that reach the threshold. */
typedef struct {
    const MemorySite *call;
    const Function *callee;
    Features features;
    Prediction prediction;
    uint64_t spawns, cycles;
    uint64_t squashes;       /* Under commit-always. */
    MemoryConflict conflict; /* The commonest cause of those. */
    uint64_t refusals;       /* The spawns that the oracle does not make, since they would squash. */
    int64_t gain;            /* Its part of the cycles that the oracle saves. */
    const char *unknown; /* A function without probes that runs in it or beside it; empty if it has no name; or null. */
} SpawnSite;

/* Under commit-always. */
static inline uint64_t spawn_site_count(const SpawnSite *site, SpawnFate fate)
{
    return fate == FATE_SQUASH ? site->squashes : site->spawns - site->squashes;
}

/* The variable in a conflict, by the name that its read has, or else its write. */
const char *conflict_variable(const MemoryConflict *conflict);

typedef struct {
    uint64_t cycles, spawns, squashes;
} StrategyTotals;

typedef struct {
    SpeculativeMachine machine;
    const Rules *rules;
    CallTable *calls;
    SiteReader *reader;
    GRand *coin;
    StrategyTotals totals[STRATEGY_COUNT];
    uint64_t events;
    guint threads;
    bool lacks_memory; /* Some thread was simulated only until it had written as much as the machine allows. */
    double accuracy;   /* Once it is ranked: the share of the spawns under commit-always whose fate the rules give. */
    double balanced_accuracy; /* The mean of that for squashes and that for commits. */
    GPtrArray *sites;
    PairTable by_place;  /* The number of a SpawnSite, from 1. */
    PairTable conflicts; /* How often, by the SpawnSite, and by the numbers of the write and the read. */
    GPtrArray *numbered; /* MemorySites, from 1. */
    PairTable numbers;
} Speculation;

/* The rules must outlive it. It takes the table, which has the program's functions. */
Speculation *speculation_new(SpeculativeMachine machine, const Rules *rules, CallTable *calls);
void speculation_free(Speculation *speculation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Speculation, speculation_free)

SpawnSite *speculation_site(Speculation *speculation, const MemorySite *call, const Function *callee);

/* A number of 24 bits, which is 0 once there are too many. */
uint32_t speculation_number(Speculation *speculation, const MemorySite *site);

void speculation_add_conflict(Speculation *speculation, SpawnSite *site, uint32_t write, const MemorySite *read);

/* Ends it. Puts first the sites that gain most, and then those that have most cycles. */
void speculation_rank(Speculation *speculation);

/* Then leaves only the sites whose caller or callee is chosen. The totals stay those of the whole run. */
void speculation_keep(Speculation *speculation, const FunctionSet *chosen);

double speculation_speedup(const Speculation *speculation, Strategy strategy);
