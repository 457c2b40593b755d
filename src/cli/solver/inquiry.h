/* A program, what is known of it already, and the solving of its functions. */
#pragma once

#include "cli/solve.h"
#include "solve/search.h"

typedef struct {
    const SolveOptions *options;
    const char *program, *data;
    Profile *profile; /* The program's maps, with the data's counts and verdicts. */
    Project *project;
    GHashTable *files;   /* The GBytes of each unit's bitcode file, by its id. */
    GHashTable *wanted;  /* The GArray of PathIds to ask about, by Subject. */
    GPtrArray *subjects; /* Those that `wanted` has, in order. */
    guint answered;
    bool can_save;
    int interruption;
} Inquiry;

/* `inquiry` must be cleared either way. */
bool inquiry_open(Inquiry *inquiry, Invocation *invocation, const SolveOptions *options, GError **error);
void inquiry_clear(Inquiry *inquiry);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inquiry, inquiry_clear)

/* Takes `paths`. */
void inquiry_want(Inquiry *inquiry, const Subject *subject, GArray *paths);

/* Solves what is wanted and not cached, and gives each Subject its verdicts. */
void inquiry_solve(Inquiry *inquiry);

/* Fails, saying how to rebuild, if the program has none for this unit. */
Bitcode *inquiry_bitcode(const Inquiry *inquiry, const Unit *unit, GError **error);
