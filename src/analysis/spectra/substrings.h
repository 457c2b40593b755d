/* Which stretches of Tokens occur in a set of Spellings, in time and memory linear in their length. */
#pragma once

#include "analysis/spectra/tokens.h"

typedef struct Substrings Substrings;

Substrings *substrings_new(void);
void substrings_free(Substrings *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Substrings, substrings_free)

void substrings_add(Substrings *set, const GArray *tokens);

/* For each of the tokens, the length of the longest stretch that ends there and is in the set. For g_free. */
guint *substrings_match(const Substrings *set, const GArray *tokens);
