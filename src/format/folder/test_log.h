/* Reads a slot's TestRecords, and moves to each test the counts that are its own. */
#pragma once

#include "format/folder/recording.h"

typedef struct TestLog TestLog;

TestLog *test_log_new(Recording *recording);
void test_log_free(TestLog *log);

/* Keeps a copy of the block at `offset`: one of records, of a unit's counters, or else an overflow table. */
void test_log_add(TestLog *log, const BlockHeader *block, uint64_t offset, const Unit *unit, const uint64_t *words);

/* Once the recording has all of the slot's counts. `tenants` is by offset. */
bool test_log_finish(TestLog *log, GHashTable *tenants, GError **error);
