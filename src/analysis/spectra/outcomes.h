/* Which labelled runs can stand as tests, and whether each passed. */
#pragma once

#include "model/project/project.h"

typedef enum {
    OMITTED_UNENDED,  /* It is still running, or nobody saw how it ended. */
    OMITTED_UNPROBED, /* It started no program with probes. */
    OMITTED_OUTDATED, /* It ran code that has been edited since, or has been run again on a newer build. */
    OMISSION_COUNT,
} Omission;

typedef struct {
    GPtrArray *runs; /* It does not own them. */
    guint failed;
    guint omitted[OMISSION_COUNT];
} Outcomes;

Outcomes outcomes_of(const Project *project);
void outcomes_clear(Outcomes *outcomes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcomes, outcomes_clear)

/* For a run among some Outcomes. One that has no ending was killed, as at a time-out. */
static inline bool run_has_failed(const Run *run)
{
    return run->ending != ENDED_BY_EXIT || run->status;
}

/* Whether some function ran in both a failing and a passing run. */
bool outcomes_share_code(const Outcomes *outcomes);
