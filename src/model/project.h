/* A profile as its user sees it: each function once, from its newest build, with all the counts that it has made. */
#pragma once

#include "model/path.h"
#include "model/profile.h"

typedef struct {
    Path path;
    uint64_t count;
} CountedPath;

typedef struct {
    const Function *function;
    const Unit *unit;
    uint64_t calls;
    bool is_variant;          /* Another Subject has the same name and file. */
    GArray *paths;            /* Of CountedPath: those that ran, finished or not. */
    GArray *inherited;        /* Of CountedPath: prefixes that `paths` holds too often, as after fork. */
    const Verdicts *verdicts; /* Or null. */
    bool copies_differ; /* Its units give it different callees or constants, so a proof about one is not about all. */
} Subject;

typedef struct {
    const Profile *profile;
    GPtrArray *subjects;  /* Of Subject, by file and line. Functions that never ran are here too. */
    GPtrArray *set_aside; /* Of Function: versions that have counts, but have since been edited or deleted. */
    uint64_t unreadable;  /* Counts that fit no path of their function. */
} Project;

/* The profile must outlive the result. */
Project *project_new(const Profile *profile);
void project_free(Project *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Project, project_free)
