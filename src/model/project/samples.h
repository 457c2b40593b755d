/* Samples in a project's terms: stacks of its functions and of library functions, and the paths that they belong to. */
#pragma once

#include "model/project/path_shares.h"

/* With fewer, a share of a half is uncertain by more than 14 points. */
enum { FEWEST_SAMPLES = 50 };

/* Its strings are interned. One that has neither `profiled` nor `name` stands for frames that are left out. */
typedef struct {
    const FunctionProfile *profiled;
    const char *name;   /* Of a library function, or its file and offset. */
    const char *module; /* That function's file; null if only its caller tells of it. */
} SampledFrame;

/* What tells one frame from another. Names are interned, so their addresses serve. */
static inline const void *frame_subject(SampledFrame frame)
{
    return frame.profiled ? (const void *)frame.profiled : frame.name;
}

typedef struct {
    const SampledFrame *frames; /* Outermost first. There is at least one. */
    guint depth;
    guint path_depth;     /* How many lead to the last that is profiled; 0 if none is. */
    const GArray *shares; /* Of PathShare, among that one's paths. It may be empty. */
    Metric metric;
    double amount;
    uint64_t samples;
    bool is_waiting, is_in_probe, is_repeat;
} SampledStack;

typedef void StackVisitor(const SampledStack *stack, void *context);

/* `counts` are tidy, and all or part of the project's. Samples in code that has since been edited are left out. */
void samples_visit(const Project *project, const Counts *counts, StackVisitor *visit, void *context);

/* Sets the project's `sampling`, and adds to its paths' costs. */
void samples_charge_paths(Project *project);

/* Half the width of the 95% interval of a share that so many samples, out of all, have given. */
double share_margin(double samples, uint64_t all);
