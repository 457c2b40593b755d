/* Reads the values of options, so that every command says the same of a bad one. A null `text` changes nothing. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool size_option(const char *option, const char *text, unsigned least, unsigned most, unsigned *number, GError **error);

/* Sets the index of `text` among `names`. */
bool choice_option(const char *option, const char *text, const char *const *names, unsigned count, unsigned *index,
                   GError **error);
