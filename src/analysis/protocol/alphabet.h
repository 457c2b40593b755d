/* Ties an expression's terms to a program: which events each stands for, and what is wrong with those that fit none. */
#pragma once

#include "analysis/protocol/expression.h"
#include "model/profile/profile.h"
#include "model/trace/events.h"

enum { NO_SYMBOL = MOST_MENTIONS };

typedef struct Alphabet Alphabet;

/* Both must outlive the result. The profile may gain units, as when its program is still starting. */
Alphabet *alphabet_new(const Expression *expression, const Profile *profile);
void alphabet_free(Alphabet *alphabet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Alphabet, alphabet_free)

/* Or NO_SYMBOL. It is slow: keep the answer. */
ProtocolSymbol alphabet_symbol_of(Alphabet *alphabet, const Event *event);

/*
 * Fails, and sets `fault` to the term's offset, if a term stands for nothing or for the same as another. A function of
 * the C library that the program never calls is no fault: it adds a message to `notes`, an array of strings.
 */
bool alphabet_verify(Alphabet *alphabet, GPtrArray *notes, size_t *fault, GError **error);
