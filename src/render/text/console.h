/* Where text for people goes, with its colours; and what several commands print there. */
#pragma once

#include "model/project/project.h"

#include <stdio.h>

/* Escape sequences, or empty strings where there is to be no colour. */
typedef struct {
    FILE *stream;
    const char *strong, *faint, *good, *bad, *accent, *plain;
} Console;

Console console_on(FILE *stream, bool colour);

/* For what outcome_text gives. */
const char *outcome_colour(const Console *console, const char *outcome);

/* A line for each decision, after `indent` spaces. Past `most` lines, those in the middle are left out. */
void print_decisions(const Console *console, const Path *path, int indent, guint most);

/* Says how many of `count` things were not shown, if any, and which option shows them. */
void print_rest(const Console *console, guint count, guint shown, const char *option);

/* What names the function in a command, quoted for the shell if need be. */
char *query_argument(const Project *project, const FunctionProfile *profiled);

/* The command that marks a path on its source. */
void print_how_to_show(const Console *console, const Project *project, const FunctionProfile *profiled,
                       const Path *path);
