/* Everything that was recorded, as it is stored: every build's maps, and counts by run. */
#pragma once

#include "abi/tests.h"
#include "model/profile/snapshot.h"
#include "model/profile/stacks.h"
#include "model/profile/verdicts.h"

/* A program or shared library that has run. */
typedef struct {
    uint64_t id;
    const char *path;    /* Interned. */
    uint64_t linked_ns;  /* The file's modification time. */
    uint64_t changed_ns; /* Its status change time; 0 if that is not known. */
    uint64_t started_ns; /* When a process last loaded it; 0 if none has, or that is not known. */
    uint64_t starts;     /* How many times that has happened. */
    bool is_object;      /* It is an object file or an archive of them, which cannot start. */
    GArray *units;       /* Of unit ids. */
} Build;

/* What a source file was seen to be, where the times of its builds would say otherwise. */
typedef struct {
    const char *path;
    uint64_t hash;     /* 0 if it had been deleted. */
    uint64_t as_of_ns; /* The newest `changed_ns` of the builds that had it then. A later build overrules it. */
} SourceStatus;

typedef enum { ENDED_UNKNOWN, ENDED_BY_EXIT, ENDED_BY_SIGNAL } Ending;

/* What `footpath run` started, or a test of that. Runs that have no counts apart share a record if they ended alike. */
typedef struct {
    uint64_t id;
    char *label; /* Empty if it has none. */
    char *command;
    uint64_t arguments;  /* Tells command lines apart whose arguments were not kept, without giving them away. */
    uint64_t started_ns; /* Of the latest. */
    uint64_t times;
    Ending ending;
    uint32_t status; /* The exit status, or the signal. */
    uint32_t process;
    Runner runner;
    uint64_t parent; /* The run that a test is part of, which has what ran outside its tests; or 0. */
    Counts *counts;
    GArray *builds; /* The ids of those that its processes have loaded, if it has counts apart. */
} Run;

static inline bool run_has_counts_apart(const Run *run)
{
    return *run->label || run->runner;
}

typedef struct {
    uint64_t unit;
    uint64_t function; /* Its key. */
    PathId path;
    NodeId site;
    uint32_t has_path; /* 0 if only its place is known: its last path has been counted, and the next has not begun. */
} Frame;

typedef struct {
    uint32_t id;
    bool truncated; /* Its innermost frames did not fit in the store. */
    GArray *frames; /* Of Frame, outermost first. */
} Thread;

/* The values are stored in archives. */
typedef enum { PROCESS_RUNNING, PROCESS_EXITED, PROCESS_DIED } Fate;

/* What a process recorded of its own end, after a fault or an abort. */
typedef struct {
    uint32_t signal; /* 0 if it recorded nothing. */
    uint32_t thread;
    bool has_address;
    uint64_t address;
} Fault;

/* A process that has frames: it died, is still running, or left them behind in exit or exec. */
typedef struct {
    uint64_t id;
    uint32_t pid;
    uint64_t started_ns;
    uint64_t run;
    char *command;
    Fate fate;
    Fault fault;
    GPtrArray *threads; /* Of Thread. */
} Process;

/*
 * Each table is keyed by a pointer to a 64-bit id, and owns its values. Only snapshots are stored and merged; the
 * totals, which are `counts`, each run's `counts`, `builds` and `times`, and each build's `starts`, come from
 * profile_add_up.
 */
typedef struct {
    GHashTable *units;
    GHashTable *builds;
    GHashTable *runs;
    GHashTable *processes;
    GHashTable *verdicts;
    GHashTable *snapshots;
    GHashTable *source_statuses;
    GHashTable *stacks;    /* StackNodes. */
    GHashTable *addresses; /* SampledAddresses. */
    GHashTable *sources;   /* GBytes by source hash, from `merge --with-source`. */
    Counts *counts;        /* Those that belong to no labelled run. */
    uint32_t losses;       /* The Loss flags of its slots. */
    GPtrArray *problems;   /* Of char *: a message for each file that could not be read. */
} Profile;

Profile *profile_new(void);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/* It has no path and no units yet. */
Build *build_new(uint64_t id);
Run *run_new(uint64_t id, const char *label, const char *command);
Run *run_copy(const Run *run);
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)
uint64_t process_id(uint32_t pid, uint64_t started_ns);
Process *process_new(uint32_t pid, uint64_t started_ns, const char *command);
Thread *process_add_thread(Process *process, uint32_t id);

/* Each takes its argument, and merges it with what the profile has under the same id. Order does not matter. */
void profile_add_unit(Profile *profile, Unit *unit);
void profile_add_build(Profile *profile, Build *build);
void profile_add_run(Profile *profile, Run *run);
void profile_add_process(Profile *profile, Process *process);
void profile_add_verdicts(Profile *profile, Verdicts *verdicts);
void profile_add_source(Profile *profile, GBytes *text);
void profile_add_snapshot(Profile *profile, Snapshot *snapshot);
void profile_add_source_status(Profile *profile, SourceStatus *source_status);

/* Or null. */
const SourceStatus *profile_source_status_of(const Profile *profile, const char *path);

/* The tidy sum of all counts, with or without a label. */
Counts *profile_total_counts(const Profile *profile);

/* The same for an array of Run. */
Counts *runs_total_counts(const GPtrArray *runs);

/* The Runs that have a label, ordered by id. The array does not own them. */
GPtrArray *profile_labelled_runs(const Profile *profile);

/* The signal that ended a process, or 0 if nobody saw it. */
uint32_t profile_signal_of(const Profile *profile, const Process *process);

/* The values of one of a profile's tables, ordered by id. The array does not own them. */
GPtrArray *values_by_id(GHashTable *table);

/* The same, and empties the table: the caller then owns them. */
GPtrArray *take_values(GHashTable *table);

/* Whether it has code, and all of that was built in the memory mode. */
bool profile_is_of_memory(const Profile *profile);
