/* A command line, as clang's own table of options and its own reader of response files take it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    ARGUMENT_INPUT,
    ARGUMENT_OPTION,
    ARGUMENT_REFUSED,    /* clang does not know it, or warns that it does nothing. */
    ARGUMENT_UNFINISHED, /* The line ends where its value should be. */
} ArgumentKind;

typedef struct {
    ArgumentKind kind;
    const char *option;       /* Its usual spelling, as in "-o" for --output, or "-Wl,". Empty if it has none. */
    const char *const *words; /* As it was given. */
    size_t word_count;
    const char *const *values;
    size_t value_count;
    bool is_for_linker;  /* It makes clang link, as an object would. */
    bool chooses_action; /* As -c and -E do. */
    bool sets_debug_level;
} Argument;

/*
 * Expands @FILE arguments, and returns the arguments, which are never freed. What cannot be expanded is left for clang
 * to complain of.
 */
const Argument *clang_read_arguments(char *const *words, size_t word_count, size_t *count, bool *has_read_files);

#ifdef __cplusplus
}
#endif
