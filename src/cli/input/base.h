/* --against, which names earlier data to compare coverage with. */
#pragma once

#include "analysis/coverage/baseline.h"
#include "cli/input/coverage_input.h"

extern const GOptionEntry base_options[];

bool base_is_wanted(void);

typedef struct {
    LoadedProfile loaded;
    Scope *scope;
    Coverage *coverage;
    Baseline *baseline; /* Null without the option. */
} Base;

/* Reads it with the same filters, and compares. `base` starts as zeros; clear it either way. */
bool base_load(Base *base, Invocation *invocation, const CoverageInput *input, const Coverage *coverage,
               bool scores_by_verdicts, GError **error);
void base_clear(Base *base);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Base, base_clear)
