/* How the tests of one suite get runs of their own. docs/internals/tests.md has the design. */
#pragma once

#include "abi/files.h"

#include <stdbool.h>

/* What started a run. The values are stored, and include/footpath-probes.h repeats some. */
typedef enum {
    RUNNER_NONE,
    RUNNER_HARNESS, /* <footpath.h>. This and the next two run their tests in one process. */
    RUNNER_GOOGLETEST,
    RUNNER_CATCH2,
    RUNNER_CTEST,
    RUNNER_MESON,
    RUNNER_AUTOMAKE,
    RUNNER_SUITE, /* It is `run --each-test` itself, and has what no test ran. */
    RUNNER_COUNT,
} Runner;

static inline bool runner_is_in_process(Runner runner)
{
    return runner >= RUNNER_HARNESS && runner <= RUNNER_CATCH2;
}

/* Set by `run --each-test`. */
#define EACH_TEST_VARIABLE VARIABLE_PREFIX "EACH_TEST"

/* A runner sets this for the processes of one test, to any text that tells its tests apart. */
#define TEST_VARIABLE VARIABLE_PREFIX "TEST"

static inline uint64_t run_of_test(uint64_t suite, const char *key)
{
    size_t length = 0;
    while (key[length])
        length++;
    return file_check(FILE_CHECK_SEED ^ suite, key, length) | 1;
}

/*
 * A process cannot safely change its own environment. So one that is in a test passes that to its children as a
 * ticket in RLIMIT_RSS, which Linux ignores.
 */
enum { TICKET_TAG = 6, TICKET_TAG_SHIFT = 60 };

static inline bool limit_is_ticket(uint64_t limit)
{
    return limit >> TICKET_TAG_SHIFT == TICKET_TAG;
}

static inline uint64_t run_of_ticket(uint64_t ticket)
{
    return file_check(FILE_CHECK_SEED, &ticket, sizeof ticket) | 1;
}

/*
 * A BLOCK_TESTS holds these records, until one of kind 0. They say how much of the slot's counts is each test's; the
 * counters themselves go on growing as in any process.
 */
typedef enum {
    TEST_BEGIN = 1, /* Its words are the time, the Runner, and the name with a zero after it. */
    TEST_END,       /* Whether it passed. */
    TEST_COUNTS,    /* What words of the slot have gained. */
    TEST_FRAME,     /* The run that takes over a path in progress; and that path's unit, site cell and sum cell. */
} TestRecordKind;

typedef struct {
    uint32_t kind; /* Written last. */
    uint32_t word_count;
    uint64_t run; /* 0 outside any test. */
    uint64_t words[];
} TestRecord;

/* A gain is the word's index in the file, above the amount. An amount of 0 means that the next word has it. */
enum { GAIN_INDEX_SHIFT = 32, LONGEST_TEST_NAME = 4000 };
