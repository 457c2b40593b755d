/* What footpath-test, the wrapper that Meson starts each test with, leaves for `run --each-test`. */
#pragma once

#include "abi/files.h"

#include <string.h>

/* Meson tells a wrapper no name. So a start is matched with an entry of Meson's log, which has these three things. */
typedef struct {
    uint64_t command, environment; /* Hashes, since both may hold secrets. */
    uint64_t time_ns;
    char key[24]; /* What TEST_VARIABLE was set to. */
} TestStart;

static inline uint64_t hash_with_word(uint64_t hash, const char *word)
{
    return file_check(hash, word, strlen(word) + 1);
}

/* `entry` is NAME=VALUE. The order of entries does not matter. */
static inline uint64_t hash_with_entry(uint64_t hash, const char *entry)
{
    return hash + hash_with_word(FILE_CHECK_SEED, entry);
}
