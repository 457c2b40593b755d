/* What a predictor says of a program's calls, without a run. */
#pragma once

#include "model/map/rules.h"
#include "model/project/project.h"

typedef struct {
    const Function *caller, *callee;
    Position at;
    Prediction prediction;
} Forecast;

/*
 * An array of Forecast for the calls by name that `callers` make, to functions that could run long: those that loop or
 * recurse, or reach one that does. Likely commits come first, by the accuracy of their rules.
 */
GArray *forecasts_of(const Project *project, const GPtrArray *callers, const Rules *rules);
