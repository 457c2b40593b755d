/* The constants that code compares with and the strings that it has, from which arguments are made. */
#pragma once

#include "solve/machine/code.h"

typedef struct {
    GArray *numbers;   /* Of uint64_t. */
    GArray *reals;     /* Of double. */
    GByteArray *bytes; /* The numbers that may be characters. */
    GPtrArray *strings;
    GHashTable *by_symbol; /* A GArray of the numbers of each function, and of those that it calls. */
} Dictionary;

Dictionary dictionary_new(void);

/* With `has_logic` false, only its strings: a project's tests have inputs that get far into its code. */
void dictionary_add(Dictionary *dictionary, const Code *code, bool has_logic);
