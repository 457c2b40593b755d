/* The tests that the data has runs of, and the code that they ran. */
#pragma once

#include "model/project/edge_counts.h"

/* The labelled runs of one name; or a suite, which has no label and only holds tests. */
typedef struct Test {
    guint index;
    struct Test *parent;
    GPtrArray *children;
    GPtrArray *runs; /* Of Run, the newest first. Those of older builds are left out if there are others. */
    bool is_stale;   /* Other tests have run a later build of one of its programs. */
} Test;

typedef struct {
    const Profile *profile;
    GPtrArray *tests;      /* Each is followed by its descendants, and children are in the order of their labels. */
    GPtrArray *units;      /* Of the builds that they ran, the newest first. */
    GHashTable *functions; /* Those units' Functions, by a pointer to the key. */
    GHashTable *files;     /* By interned path: the newest of those units that was compiled from it. */
} TestSet;

/* The profile must outlive the result. */
TestSet *test_set_new(const Profile *profile);
void test_set_free(TestSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestSet, test_set_free)

static inline const Run *test_run(const Test *test)
{
    return test->runs->pdata[0];
}

/* What the user would call a test: it has a label, and no tests inside it. */
static inline bool test_is_leaf(const Test *test)
{
    return *test_run(test)->label && !test->children->len;
}

guint test_set_leaf_count(const TestSet *set);

/* Some steps of a function. */
typedef struct {
    const Function *function;
    GArray *nodes; /* Of NodeId. */
} StepSet;

/* An array of StepSet, which owns their nodes. */
GArray *step_sets_new(void);

/* Adds the function's code from `first` to `last`. Returns false if it has none there. */
bool step_sets_add(GArray *step_sets, const Function *function, Position first, Position last);

bool counts_reach(const Counts *counts, const GArray *step_sets);
bool test_reaches(const Test *test, const GArray *step_sets);

/* Some of a set's tests. */
typedef struct {
    const TestSet *set;
    bool *is_chosen; /* By index. */
    bool is_open;    /* Tests that the data does not know may be wanted too. */
} TestChoice;

TestChoice test_choice_of_none(const TestSet *set);
void test_choice_clear(TestChoice *choice);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TestChoice, test_choice_clear)

/* The tests that ran code on a line, in their own counts. Returns false if the line has no code. */
bool choose_tests_at(TestChoice *choice, const char *file, uint32_t line);
