#include "capture/perf/stream.h"

#include "binary/image.h"

enum { BUILD_ID_BYTES = 20, FILE_IDENTITY_BYTES = 24, BUILD_ID_START = 4 };

char *perf_build_id_text(const uint8_t *bytes, size_t size)
{
    char *text = hexadecimal_of(bytes, MIN(size, BUILD_ID_BYTES));
    if (!text[strspn(text, "0")])
        *text = '\0';
    return text;
}

static bool take_mapping(PerfStream *stream, const PerfRecord *record)
{
    Fields fields = fields_of(record);
    const uint32_t process = (uint32_t)fields_word(&fields);
    const uint64_t start = fields_word(&fields), size = fields_word(&fields), offset = fields_word(&fields);
    const uint8_t *identity =
        record->type == PERF_RECORD_MMAP2 ? fields_skip(&fields, 1, FILE_IDENTITY_BYTES + sizeof(uint64_t)) : NULL;
    const char *path = fields_text(&fields);
    if (fields.is_short || record->misc & PERF_RECORD_MISC_MMAP_DATA || (int64_t)start < 0)
        return !fields.is_short;
    g_autofree char *own = identity && record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID
                               ? perf_build_id_text(identity + BUILD_ID_START, identity[0])
                               : g_strdup(g_hash_table_lookup(stream->build_ids, path));
    CodeModule *module = code_modules_find(stream->modules, path, own ? own : "", 0);
    spaces_map(stream->spaces, process, (Mapping){start, start + size, offset, module});
    return true;
}

/* `last` is the mapping that the address before it was in. */
static CodeAddress locate(const PerfStream *stream, uint32_t process, uint64_t address, const Mapping **last)
{
    if (!*last || address < (*last)->start || address >= (*last)->end)
        *last = spaces_find(stream->spaces, process, address);
    return mapping_address(*last, address);
}

/* Returns false for an entry that is empty, the kernel's, or on a path that was only speculated. */
static bool read_entry(PerfStream *stream, uint32_t process, const struct perf_branch_entry *entry,
                       const Mapping **last, BranchRecord *record)
{
    if ((int64_t)entry->from <= 0 || (int64_t)entry->to <= 0 || entry->spec == PERF_BR_SPEC_WRONG_PATH)
        return false;
    record->from = locate(stream, process, entry->from, last);
    if (*last)
        (*last)->module->records++;
    else
        stream->totals->unmapped++;
    record->to = locate(stream, process, entry->to, last);
    return true;
}

/* A filter hides jumps, so that nothing is known of what ran between two records. perf inject names none at all. */
static bool has_every_branch(const PerfEvent *event)
{
    const uint64_t kinds = PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_ANY_RETURN | PERF_SAMPLE_BRANCH_IND_CALL |
                           PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_IND_JUMP | PERF_SAMPLE_BRANCH_CALL;
    const uint64_t conditions = PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_ABORT_TX | PERF_SAMPLE_BRANCH_IN_TX |
                                PERF_SAMPLE_BRANCH_NO_TX;
    return !(event->branch_sample_type &
             (event->branch_sample_type & PERF_SAMPLE_BRANCH_ANY ? conditions : kinds | conditions));
}

static void take_stack(PerfStream *stream, const PerfSample *sample, uint64_t time)
{
    const size_t count = sample->branches.left / sizeof(struct perf_branch_entry);
    stream->totals->samples++;
    stream->totals->records += count;
    stream->totals->is_sampled = true;
    stream->totals->is_filtered |= !has_every_branch(sample->event);
    stream->totals->period = sample->event->freq ? 0 : sample->event->sample_period;

    BranchRecord *records = (BranchRecord *)g_array_set_size(stream->scratch, (guint)count)->data;
    BranchStack stack = {
        STACK_SAMPLE, records, .weight = 1, .time = time, .process = sample->process, .thread = sample->thread};
    const Mapping *last = NULL;
    for (size_t i = count; i--;) {
        struct perf_branch_entry entry;
        memcpy(&entry, sample->branches.next + i * sizeof entry, sizeof entry);
        stack.count += read_entry(stream, sample->process, &entry, &last, &records[stack.count]);
        if (stack.count && (!i || !has_every_branch(sample->event))) {
            stream->sink.stack(stream->sink.context, &stack);
            stack.count = 0;
        }
    }
}

static void take_branch(PerfStream *stream, const PerfSample *sample, uint64_t time)
{
    stream->totals->samples++;
    stream->totals->records++;
    const Mapping *last = NULL;
    BranchRecord record;
    if (read_entry(stream, sample->process, &(struct perf_branch_entry){.from = sample->ip, .to = sample->address},
                   &last, &record) &&
        (record.from != ELSEWHERE || record.to != ELSEWHERE))
        thread_streams_add(&stream->threads, sample->process, sample->thread, time, record);
}

static bool take_sample(PerfStream *stream, const PerfRecord *record, uint64_t time)
{
    PerfSample sample;
    if (!perf_sample_read(&stream->events, record, &sample))
        return false;
    stream->totals->all_samples++;
    if (sample.branches.left)
        take_stack(stream, &sample, time);
    else if (sample.address && perf_event_is_bts(sample.event))
        take_branch(stream, &sample, time);
    return true;
}

static bool take_task(PerfStream *stream, const PerfRecord *record)
{
    Fields fields = fields_of(record);
    const uint32_t process = fields_half(&fields), second = fields_half(&fields);
    if (record->type == PERF_RECORD_FORK && process != second) {
        spaces_fork(stream->spaces, second, process);
    } else if (record->type == PERF_RECORD_EXIT) {
        thread_streams_cut(&stream->threads, fields_half(&fields));
    } else if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC) {
        spaces_exec(stream->spaces, process);
        thread_streams_cut(&stream->threads, second);
    }
    return !fields.is_short;
}

static bool take_loss(PerfStream *stream, const PerfRecord *record)
{
    Fields fields = fields_of(record);
    fields_skip(&fields, record->type == PERF_RECORD_LOST, sizeof(uint64_t));
    if (record->type == PERF_RECORD_THROTTLE) {
        stream->totals->throttles++;
    } else {
        stream->totals->lost++;
        stream->totals->lost_samples += fields_word(&fields);
    }
    stream->threads.gaps++;
    return !fields.is_short;
}

static bool take(PerfStream *stream, const PerfRecord *record, uint64_t time)
{
    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        return take_sample(stream, record, time);
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        return take_mapping(stream, record);
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
    case PERF_RECORD_COMM:
        return take_task(stream, record);
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
    case PERF_RECORD_THROTTLE:
        return take_loss(stream, record);
    default:
        return true;
    }
}

static void deliver(void *context, const PerfRecord *record, uint64_t time)
{
    PerfStream *stream = context;
    if (take(stream, record, time))
        return;
    stream->totals->malformed++;
    stream->threads.gaps++;
}

PerfStream *perf_stream_new(CodeModules *modules, RecordSink sink, RecordTotals *totals)
{
    PerfStream *stream = g_new(PerfStream, 1);
    *stream = (PerfStream){
        .modules = modules,
        .sink = sink,
        .totals = totals,
        .events = perf_events_new(),
        .queue = perf_queue_new(deliver, stream),
        .spaces = spaces_new(),
        .threads = thread_streams_new(&stream->sink),
        .build_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .scratch = g_array_new(false, false, sizeof(BranchRecord)),
    };
    return stream;
}

void perf_stream_free(PerfStream *stream)
{
    perf_events_clear(&stream->events);
    perf_queue_clear(&stream->queue);
    g_hash_table_unref(stream->spaces);
    thread_streams_clear(&stream->threads);
    g_hash_table_unref(stream->build_ids);
    g_array_unref(stream->scratch);
    g_free(stream);
}

/* What perf makes up for processes that were already running has no time, and so comes first. */
void perf_stream_add(PerfStream *stream, const PerfRecord *record)
{
    const uint64_t time = perf_record_time(&stream->events, record);
    perf_queue_add(&stream->queue, record, time);
}

void perf_stream_finish(PerfStream *stream, uint32_t killed)
{
    perf_queue_flush(&stream->queue);
    thread_streams_finish(&stream->threads, killed);
    stream->totals->is_sampled |= stream->threads.gaps || stream->totals->lost;
}
