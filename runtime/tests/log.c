#include "tests/log.h"

#include "memory.h"
#include "slot/windows.h"
#include "system.h"

enum { FIRST_LOG_BYTES = 8 << 10, LARGEST_LOG_BYTES = 1 << 20, MOST_GAIN_WORDS = 512, STRIDE = 16 };

static char *next_record, *log_end;
static uint64_t log_bytes;

void test_log_forget(void)
{
    next_record = log_end = NULL;
    log_bytes = 0;
}

static bool add_block(void)
{
    if (!log_bytes) {
        slot.header->has_tests = true;
        blocks_disown_free();
    }
    log_bytes = !log_bytes ? FIRST_LOG_BYTES : log_bytes < LARGEST_LOG_BYTES ? 2 * log_bytes : log_bytes;
    const Block block = blocks_take(BLOCK_TESTS, 0, log_bytes);
    next_record = block.header ? (char *)(block.header + 1) : NULL;
    log_end = block.header ? next_record + log_bytes : NULL;
    return block.header;
}

void test_log_write(TestRecordKind kind, uint64_t run, const uint64_t *words, uint32_t count)
{
    const size_t bytes = sizeof(TestRecord) + count * sizeof *words;
    if ((size_t)(log_end - next_record) < bytes && !add_block())
        return;
    TestRecord *record = (TestRecord *)next_record;
    record->word_count = count;
    record->run = run;
    copy_bytes(record->words, words, count * sizeof *words);
    __atomic_store_n(&record->kind, kind, __ATOMIC_RELEASE);
    next_record += bytes;
}

/* Nearly all are, so this is written to be vectorised. */
static bool is_stride_unchanged(const uint64_t *words, const uint64_t *logged)
{
    uint64_t difference = 0;
    for (unsigned i = 0; i < STRIDE; i++)
        difference |= words[i] ^ logged[i];
    return !difference;
}

/* Another thread may be adding to the words, so they are left as they are, and each is read once. */
void test_log_gains(CountingBlock *block, uint64_t run)
{
    static uint64_t gains[MOST_GAIN_WORDS];
    uint32_t count = 0;
    const uint64_t first = block->offset / sizeof(uint64_t), length = block->word_count;
    uint64_t *logged = block->logged ? block->logged : memory_take(length * sizeof(uint64_t), BLOCK_ALIGNMENT);
    block->logged = logged;
    for (uint64_t start = 0; logged && start < length; start += STRIDE) {
        if (start + STRIDE <= length && is_stride_unchanged(block->words + start, logged + start))
            continue;
        for (uint64_t i = start; i < start + STRIDE && i < length; i++) {
            const uint64_t amount = __atomic_load_n(&block->words[i], __ATOMIC_RELAXED) - logged[i];
            if (!amount)
                continue;
            logged[i] += amount;
            gains[count++] = (first + i) << GAIN_INDEX_SHIFT | (amount > UINT32_MAX ? 0 : amount);
            if (amount > UINT32_MAX)
                gains[count++] = amount;
        }
        if (count > MOST_GAIN_WORDS - 2 * STRIDE) {
            test_log_write(TEST_COUNTS, run, gains, count);
            count = 0;
        }
    }
    if (count)
        test_log_write(TEST_COUNTS, run, gains, count);
}
