/* Which tests ran each line of a file. */
#pragma once

#include "analysis/selection/test_set.h"

typedef struct {
    GPtrArray *tests;        /* Of Test: those that have labels. */
    GHashTable *by_function; /* By a pointer to its key: a GArray of the indexes of the tests that ran it. */
} TestIndex;

/* The set must outlive the result. */
TestIndex test_index_of(const TestSet *set);
void test_index_clear(TestIndex *index);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TestIndex, test_index_clear)

/* By line, as a pointer: a bit for each test. Only lines that some test ran are in it. */
GHashTable *line_tests_new(void);
void line_tests_add(GHashTable *lines, const TestIndex *index, const Function *function, const char *file);

static inline size_t line_tests_size(const TestIndex *index)
{
    return (index->tests->len + CHAR_BIT - 1) / CHAR_BIT;
}
