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
} Session;

/* `session` must be cleared either way. */
bool session_open(Session *session, Invocation *invocation, const SolveOptions *options, GError **error);
void session_clear(Session *session);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Session, session_clear)

/* Takes `paths`. */
void session_want(Session *session, const Subject *subject, GArray *paths);

/* Solves what is wanted and not cached, and gives each Subject its verdicts. */
void session_solve(Session *session);

/* Fails, saying how to rebuild, if the program has none for this unit. */
Bitcode *session_bitcode(const Session *session, const Unit *unit, GError **error);

/* The GPtrArray of each unit's wanted Subjects. */
GPtrArray *session_by_unit(const Session *session);
