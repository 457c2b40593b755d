/* Where is the bug? Ranks what failing runs did by how well it tells them from passing ones. */
#pragma once

#include "analysis/spectra/events.h"
#include "analysis/spectra/scores.h"
#include "model/project/changes.h"

/* What is ranked: decisions and their combinations on one path; decisions alone; or runs of statements. */
typedef enum { SUSPECT_LEVEL_PATHS, SUSPECT_LEVEL_BRANCHES, SUSPECT_LEVEL_LINES, SUSPECT_LEVEL_COUNT } SuspectLevel;

extern const char *const level_names[SUSPECT_LEVEL_COUNT];

/* How near a suspect is to what a diff has changed. */
typedef enum { CHANGE_ELSEWHERE, CHANGE_IN_FUNCTION, CHANGE_ON_ITS_LINES } Nearness;

typedef struct {
    const FunctionProfile *profiled;
    GArray *events;      /* All of these on one path, in its order. For SUSPECT_LEVEL_LINES, the first statement. */
    GArray *lines;       /* Of uint32_t: theirs, and those of the statements that each leads straight to. */
    const Path *example; /* One that has them, and ran in a failing run. */
    guint failed, passed;
    double score;
    guint parted_pairs; /* The failing runs that reached it, while the nearest passing run to each did not. */
    double code_weight; /* Its lines. They count for more if it has an outcome, and code further on, that never ran. */
    Nearness change;
    bool is_in_test; /* Only if the runs are a runner's tests, each of which has code that no other runs. */
    guint group;     /* From 1. Those of one group have the same score. */
    guint rank;      /* From 1. Nothing tells those of one rank apart. */
} Suspect;

typedef struct {
    GArray *suspects; /* Most suspect first. */
    guint failed, passed;
    Formula formula;
} SuspectRanking;

/* The spectra must be of these FunctionProfiles, and have a run of each kind. Code that `changes` has comes first; it
 * may be null. */
SuspectRanking suspect_ranking_of(const Profile *profile, const GPtrArray *functions, const Spectra *spectra,
                                  Formula formula, SuspectLevel level, const Changes *changes);
void suspect_ranking_clear(SuspectRanking *ranking);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SuspectRanking, suspect_ranking_clear)

/* Whether failing runs did it more often than passing ones. Ochiai rates highly even what all runs do. */
bool suspect_goes_with_failure(const Suspect *suspect, const SuspectRanking *ranking);

/* Its last decision, or else its first event. */
PathEvent suspect_event(const Suspect *suspect);
