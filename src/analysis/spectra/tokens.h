/*
 * Gives equal numbers to equal PathEvents of a function, or of two versions of it. Across an edit, decisions and loops
 * are matched by their text and their order, as a diff matches lines. One that stands in another's place is matched
 * too.
 */
#pragma once

#include "analysis/spectra/events.h"

typedef struct Tokens Tokens;
typedef uint32_t PathToken;

/* The two may be the same. */
Tokens *tokens_new(const Function *first, const Function *second, bool is_edited);
void tokens_free(Tokens *tokens);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tokens, tokens_free)

typedef struct {
    GArray *events; /* Those that both versions could have. */
    GArray *tokens; /* The PathToken of each. */
    PathEvent
        unmatched_event; /* The last decision that the other version lacks. Its `function` is null if there is none. */
    bool ends_at_unmatched; /* Only the end of the path comes after that. */
} PathSpelling;

/* `side` is 0 for a path of the first version, and 1 for the second. */
PathSpelling tokens_spell(Tokens *tokens, int side, const Path *path);
void spelling_clear(PathSpelling *spelling);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PathSpelling, spelling_clear)

/* All Tokens so far are below this. */
guint tokens_count(const Tokens *tokens);

/* The same for all outcomes of one decision, and for nothing else. */
guint tokens_place(const Tokens *tokens, PathToken token);

/* If not, the two versions' paths begin and end in different places. */
bool tokens_share_loops(const Tokens *tokens);

/* The Decisions of one version whose text the other lacks. */
GPtrArray *tokens_unmatched(const Tokens *tokens, int side);
