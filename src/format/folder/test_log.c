#include "format/folder/test_log.h"

#include "format/folder/counters.h"

typedef struct {
    uint64_t first, length; /* In words of the file. */
    uint64_t tenant;
    const Unit *unit;
    uint64_t *words;
    uint64_t *unlogged; /* What is left of them after the gains so far. */
} SlotTable;

typedef struct {
    Run *run;
    Recording own;
} LoggedTest;

struct TestLog {
    Recording *recording;
    GArray *tables, *records; /* Of SlotTable, in order. */
    GHashTable *tests;        /* LoggedTest by its run's id. */
};

static void table_clear(void *table)
{
    g_free(((SlotTable *)table)->words);
    g_free(((SlotTable *)table)->unlogged);
}

static void logged_test_free(LoggedTest *test)
{
    g_clear_pointer(&test->run, run_free);
    recording_clear(&test->own);
    g_free(test);
}

TestLog *test_log_new(Recording *recording)
{
    const TestLog log = {recording, g_array_new(false, false, sizeof(SlotTable)),
                         g_array_new(false, false, sizeof(SlotTable)),
                         g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)logged_test_free)};
    g_array_set_clear_func(log.tables, table_clear);
    g_array_set_clear_func(log.records, table_clear);
    return g_memdup2(&log, sizeof log);
}

void test_log_free(TestLog *log)
{
    g_array_unref(log->tables);
    g_array_unref(log->records);
    g_hash_table_unref(log->tests);
    g_free(log);
}

void test_log_add(TestLog *log, const BlockHeader *block, uint64_t offset, const Unit *unit, const uint64_t *words)
{
    const uint64_t bytes = block->bytes - sizeof *block;
    const bool has_records = block->kind == BLOCK_TESTS;
    const SlotTable table = {(offset + sizeof *block) / sizeof *words,
                             bytes / sizeof *words,
                             block->tenant,
                             unit,
                             g_memdup2(words, bytes),
                             has_records ? NULL : g_memdup2(words, bytes)};
    g_array_append_val(has_records ? log->records : log->tables, table);
}

/* Null for what is outside any test. */
static LoggedTest *test_with_id(TestLog *log, uint64_t id)
{
    LoggedTest *test = g_hash_table_lookup(log->tests, GSIZE_TO_POINTER(id));
    if (id && !test) {
        test = g_new0(LoggedTest, 1);
        recording_init(&test->own, log->recording->source.find_unit, log->recording->source.context);
        g_hash_table_insert(log->tests, GSIZE_TO_POINTER(id), test);
    }
    return test;
}

static uint64_t last_index_of(const void *table)
{
    return ((const SlotTable *)table)->first + ((const SlotTable *)table)->length - 1;
}

/* One record's gains are in one table. That is missing if its map is, or if it is newer than this reading. */
static bool read_gains(TestLog *log, const TestRecord *record)
{
    const guint found = first_at_least(log->tables, last_index_of, record->words[0] >> GAIN_INDEX_SHIFT);
    const SlotTable *table = found < log->tables->len ? &g_array_index(log->tables, SlotTable, found) : NULL;
    if (!table || table->first > record->words[0] >> GAIN_INDEX_SHIFT)
        return true;
    g_autoptr(GArray) gains = g_array_sized_new(false, false, sizeof(Gain), record->word_count);
    for (uint32_t i = 0; i < record->word_count; i++) {
        Gain gain = {(record->words[i] >> GAIN_INDEX_SHIFT) - table->first, (uint32_t)record->words[i]};
        if (!gain.amount && i + 1 < record->word_count)
            gain.amount = record->words[++i];
        if (gain.index >= table->length)
            return false;
        gain.amount = MIN(gain.amount, table->unlogged[gain.index]);
        table->unlogged[gain.index] -= gain.amount;
        g_array_append_val(gains, gain);
    }
    LoggedTest *test = test_with_id(log, record->run);
    return !test || recording_add_gains(&test->own, table->unit, table->words, table->length, gains);
}

/* As at a fork, the path so far is the earlier run's, and the later one has it once too often. */
static bool read_frame(TestLog *log, const TestRecord *record)
{
    const FrameSource *source = &log->recording->source;
    const Unit *unit = source->find_unit(record->words[1], source->context);
    LoggedTest *earlier = test_with_id(log, record->run), *later = test_with_id(log, record->words[0]);
    Frame frame;
    if (!unit || !frames_decode_key(unit, record->words + 2, &frame))
        return true;
    if (earlier)
        counts_add_prefix(earlier->own.counts, &frame, COUNT_UNFINISHED, 1);
    if (later)
        counts_add_prefix(later->own.counts, &frame, COUNT_INHERITED, 1);
    return true;
}

static bool read_begin(TestLog *log, const TestRecord *record)
{
    LoggedTest *test = test_with_id(log, record->run);
    if (!test || test->run || record->words[1] >= RUNNER_COUNT || !runner_is_in_process((Runner)record->words[1]))
        return false;
    g_autofree char *name = g_strndup((const char *)(record->words + 2), (record->word_count - 2) * sizeof(uint64_t));
    test->run = run_new(record->run, *name ? name : "(unnamed)", "");
    test->run->started_ns = record->words[0];
    test->run->runner = (Runner)record->words[1];
    return true;
}

static bool read_end(TestLog *log, const TestRecord *record)
{
    const LoggedTest *test = test_with_id(log, record->run);
    if (!test || !test->run)
        return false;
    test->run->ending = ENDED_BY_EXIT;
    test->run->status = !record->words[0];
    return true;
}

static const struct {
    uint32_t fewest_words;
    bool (*read)(TestLog *log, const TestRecord *record);
} record_kinds[] = {
    [TEST_BEGIN] = {3, read_begin},
    [TEST_END] = {1, read_end},
    [TEST_COUNTS] = {1, read_gains},
    [TEST_FRAME] = {4, read_frame},
};

static bool read_records(TestLog *log, const SlotTable *block)
{
    enum { HEADER_WORDS = sizeof(TestRecord) / sizeof(uint64_t) };
    for (uint64_t at = 0; at + HEADER_WORDS <= block->length;) {
        const TestRecord *record = (const TestRecord *)(block->words + at);
        if (!record->kind)
            break;
        at += HEADER_WORDS + (uint64_t)record->word_count;
        if (at > block->length || record->kind >= G_N_ELEMENTS(record_kinds) ||
            record->word_count < record_kinds[record->kind].fewest_words ||
            !record_kinds[record->kind].read(log, record))
            return false;
    }
    return true;
}

static LoggedTest *sole_unended(const TestLog *log)
{
    LoggedTest *found = NULL;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, log->tests);
    for (LoggedTest *test = NULL; g_hash_table_iter_next(&iterator, NULL, (void **)&test);) {
        if (!test->run || test->run->ending != ENDED_UNKNOWN)
            continue;
        if (found)
            return NULL;
        found = test;
    }
    return found;
}

static bool add_unlogged(const TestLog *log, LoggedTest *test, uint64_t tenant)
{
    bool sound = true;
    for (guint i = 0; i < log->tables->len; i++) {
        const SlotTable *table = &g_array_index(log->tables, SlotTable, i);
        g_autoptr(GArray) gains = g_array_new(false, false, sizeof(Gain));
        for (uint64_t j = 0; table->tenant == tenant && j < table->length; j++)
            if (table->unlogged[j])
                g_array_append_vals(gains, &(Gain){j, table->unlogged[j]}, 1);
        sound &= recording_add_gains(&test->own, table->unit, table->words, table->length, gains);
    }
    return sound;
}

static void hand_over(TestLog *log, const Tenant *tenant)
{
    Recording *recording = log->recording;
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    g_autofree char *command = owner_command(&tenant->owner);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, log->tests);
    for (LoggedTest *test = NULL; g_hash_table_iter_next(&iterator, NULL, (void **)&test);) {
        Run *run = g_steal_pointer(&test->run);
        if (!run)
            continue;
        recording_infer(&test->own);
        counts_tidy(g_array_append_vals(run->counts, test->own.counts->data, test->own.counts->len));
        g_array_set_size(test->own.counts, 0);
        g_free(run->command);
        run->command = g_strdup(command);
        run->process = tenant->owner.process;
        g_ptr_array_add(parts, run->counts);
        g_array_append_vals(recording->tests, &(RecordedTest){run, *tenant}, 1);
    }
    counts_tidy(recording->counts);
    counts_split_off(recording->counts, parts);
}

bool test_log_finish(TestLog *log, GHashTable *tenants, GError **error)
{
    if (!log->records->len)
        return true;
    const uint64_t offset = g_array_index(log->records, SlotTable, 0).tenant;
    const Tenant *tenant = g_hash_table_lookup(tenants, GSIZE_TO_POINTER(offset));
    bool sound = tenant;
    for (guint i = 0; sound && i < log->records->len; i++)
        sound = read_records(log, &g_array_index(log->records, SlotTable, i));
    LoggedTest *last = sole_unended(log);
    if (!sound || (last && !add_unlogged(log, last, offset)))
        return fail(error, "corrupt: its record of tests does not fit its counts");
    for (guint i = 0; last && i < log->recording->threads->len; i++) {
        SlotOwner *owner = &g_array_index(log->recording->threads, RecordedThread, i).tenant.owner;
        if (owner->process == tenant->owner.process && owner->started_ns == tenant->owner.started_ns)
            g_array_index(log->recording->threads, RecordedThread, i).test = last->run->id;
    }
    hand_over(log, tenant);
    return true;
}
