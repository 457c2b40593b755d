/* A word among a few fixed ones. */
#pragma once

#include "base/error.h"

#define IS_ONE_OF(word, ...) g_strv_contains((const char *const[]){__VA_ARGS__, NULL}, word)

/* Sets the index of `word` among `names`. Fails with a message that lists them. */
bool choose_name(const char *word, const char *const *names, unsigned count, unsigned *index, GError **error);
