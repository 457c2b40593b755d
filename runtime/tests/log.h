/* Writes the slot's TestRecords. Every function here needs the runtime's lock. */
#pragma once

#include "abi/tests.h"
#include "slot/blocks.h"

/* Nothing is written if there is no room. */
void test_log_write(TestRecordKind kind, uint64_t run, const uint64_t *words, uint32_t count);

/* Gives `run` what the block has gained since this was last called for it. */
void test_log_gains(CountingBlock *block, uint64_t run);

/* In a forked child. */
void test_log_forget(void);
