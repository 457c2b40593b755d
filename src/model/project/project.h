/* A profile as its user sees it: each function once, from its newest build, with all the counts that it has made. */
#pragma once

#include "abi/metrics.h"
#include "model/map/path.h"
#include "model/profile/profile.h"

/* In place of a Metric to weigh paths by: their count times their cost. */
#define BY_WORK METRIC_NONE

typedef struct {
    Path path;
    uint64_t count;
    bool is_estimate;
    uint8_t measured;             /* A bit for each Metric that the data has. */
    uint64_t costs[METRIC_COUNT]; /* Of all its runs that were measured, times COST_SCALE. */
    /* How many samples those rest on, and the part of them that is not known to be its own. */
    float samples[METRIC_COUNT], shared_samples[METRIC_COUNT];
    double probe_time; /* The part of its time that was sampled in probes, in nanoseconds. */
} CountedPath;

typedef struct {
    const Function *outline;
    NodeId node;
} UncompiledStep;

typedef struct {
    const Function *function;
    const Unit *unit;
    uint64_t calls;
    bool is_variant;          /* Another FunctionProfile has the same name and file. */
    GArray *paths;            /* Of CountedPath: those that ran, finished or not, in order. */
    GArray *inherited;        /* Of CountedPath: prefixes that `paths` holds too often, as after fork. */
    const Verdicts *verdicts; /* Or null. */
    bool copies_differ; /* Its units give it different callees or constants, so a proof about one is not about all. */
    uint64_t *edge_counts; /* By edge: what runs in the edges mode add to `paths`. Null if there were none. */
    Counts *callees;       /* Those of the kind COUNT_CALLEE. Null if there were none. */
    Counts *sizes;         /* The same for those at SIZES_SITE. */
    uint64_t cold;         /* Paths that runs in the targeted mode did not tell apart. */
    bool counts_paths;     /* Some build of it does, and not only edges. */
    GArray *uncompiled;    /* Of UncompiledStep: what its template has and no instantiation does; or null. */
    bool lacks_counts;     /* They are 1 for whatever ran, however often. */
    bool lacks_records;    /* Its counts come from only some of the branches that were taken. */
} FunctionProfile;

/* It has no counts yet. */
FunctionProfile *function_profile_new(const Function *function, const Unit *unit);
void function_profile_free(FunctionProfile *profiled);

/* Puts an array of CountedPath in order, and leaves each path once, with all that is known of it. */
void counted_paths_gather(GArray *paths);

/* The one of its `paths` that equals this path, which may be of a twin of its function; or null. */
const CountedPath *profiled_find_path(const FunctionProfile *profiled, const Path *path);

/* How many times its paths ran, cold ones too. */
uint64_t profiled_path_count(const FunctionProfile *profiled);

/* Whether its calls, and its lines' counts, may be more or fewer than they say. */
static inline bool profiled_is_estimate(const FunctionProfile *profiled)
{
    return profiled->function->scheme.infers || profiled->cold || profiled->lacks_records;
}

static inline bool profiled_has_run(const FunctionProfile *profiled)
{
    return profiled->paths->len || profiled->edge_counts || profiled->cold;
}

/* Whether nothing is known of its paths, since it was built in the edges mode or read from machine code. */
bool profiled_lacks_paths(const FunctionProfile *profiled);

/* All that was sampled of one Metric. */
typedef struct {
    bool was_sampled; /* There may still be no samples. */
    uint64_t samples;
    double amount;
    double waiting, in_libraries, in_probes, on_no_path; /* Parts of that, which overlap. */
} Sampling;

typedef struct {
    const Profile *profile;
    GPtrArray *functions;      /* Of FunctionProfile, by file and line. Functions that never ran are here too. */
    GPtrArray *set_aside;      /* Of Function: versions that have counts, but have since been edited or deleted. */
    uint64_t unreadable;       /* Counts that fit no path of their function. */
    bool has_mode[MODE_COUNT]; /* Some function was last built in it, or has counts that only it makes. */
    bool has_metric[METRIC_COUNT];
    Counts *samples;                 /* Those of its counts that are of samples. */
    Sampling sampling[METRIC_COUNT]; /* Zeros until samples_charge_paths. */
} Project;

/* The lines of a file as a unit was compiled from it; or null, and then why not. */
typedef const GPtrArray *LineFinder(const Profile *profile, SourceFile file, const char **problem);

/* Whether some of its data has these DataFlags. */
bool project_holds(const Project *project, unsigned data_flags);

/* The first of its modes that counts something, and yet lacks one of these DataFlags; or null. */
const ModeInfo *project_mode_without(const Project *project, unsigned data_flags);

bool project_has_counts_from(const Project *project, MapOrigin origin);

/* The profile must outlive the result. */
Project *project_new(const Profile *profile);

/* The same with only these tidy counts. If it `keeps_old_versions`, each function is the newest that they are of. */
Project *project_of_counts(const Profile *profile, const Counts *counts, bool keeps_old_versions);

/* Puts the functions in order and finds the variants, once more have been added. */
void project_sort(Project *project);

void project_free(Project *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Project, project_free)
