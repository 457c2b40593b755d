#include "capture/perf/events.h"

enum {
    WORD = sizeof(uint64_t),
    BEFORE_TIME = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID,
    BEFORE_ID = BEFORE_TIME | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR,
    /* The kernel's other records end with some of a sample's fields. */
    AFTER_ID = PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER,
    AFTER_TIME = PERF_SAMPLE_ID | AFTER_ID,
};

PerfEvents perf_events_new(void)
{
    return (PerfEvents){.all = g_array_new(false, false, sizeof(PerfEvent))};
}

void perf_events_clear(PerfEvents *events)
{
    g_array_unref(events->all);
    pair_table_clear(&events->by_id);
}

void perf_events_add(PerfEvents *events, const void *attribute, size_t size, Fields ids)
{
    PerfEvent event = {0};
    memcpy(&event, attribute, MIN(size, sizeof event));
    while (ids.left >= WORD)
        *pair_table_at(&events->by_id, 1, fields_word(&ids)) = events->all->len;
    g_array_append_val(events->all, event);
}

bool perf_event_is_bts(const PerfEvent *event)
{
    return event->type == PERF_TYPE_HARDWARE && (uint32_t)event->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS &&
           !event->freq && event->sample_period == 1 && !event->precise_ip && event->sample_type & PERF_SAMPLE_ADDR;
}

static size_t count_of(uint64_t flags, uint64_t wanted)
{
    return (size_t)__builtin_popcountll(flags & wanted);
}

/* A sample's word after `before` others, or another record's before `after`. */
static uint64_t word_of(const PerfRecord *record, size_t before, size_t after)
{
    Fields fields = fields_of(record);
    fields_skip(&fields, record->type == PERF_RECORD_SAMPLE ? before : fields.left / WORD - after - 1, WORD);
    return fields_word(&fields);
}

/* All the events of one recording have their id in the same place. */
static const PerfEvent *event_of(const PerfEvents *events, const PerfRecord *record)
{
    const PerfEvent *all = (const PerfEvent *)events->all->data;
    if (events->all->len < 2 || !(all->sample_type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
        return events->all->len ? all : NULL;
    const uint64_t others = all->sample_type & PERF_SAMPLE_IDENTIFIER ? 0 : all->sample_type;
    const uint64_t id = word_of(record, count_of(others, BEFORE_ID), count_of(others, AFTER_ID));
    const uint64_t *index = pair_table_find(&events->by_id, 1, id);
    return index ? all + *index : all;
}

uint64_t perf_record_time(const PerfEvents *events, const PerfRecord *record)
{
    const PerfEvent *event = event_of(events, record);
    if (!event || !(event->sample_type & PERF_SAMPLE_TIME) ||
        (record->type != PERF_RECORD_SAMPLE && !event->sample_id_all))
        return 0;
    return word_of(record, count_of(event->sample_type, BEFORE_TIME), count_of(event->sample_type, AFTER_TIME));
}

static void skip_counter_values(Fields *fields, uint64_t format)
{
    const uint64_t members = format & PERF_FORMAT_GROUP ? fields_word(fields) : 1;
    fields_skip(fields, count_of(format, PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING), WORD);
    fields_skip(fields, members, WORD * (1 + count_of(format, PERF_FORMAT_ID | PERF_FORMAT_LOST)));
}

bool perf_sample_read(const PerfEvents *events, const PerfRecord *record, PerfSample *sample)
{
    *sample = (PerfSample){.event = event_of(events, record)};
    if (!sample->event)
        return false;
    const uint64_t type = sample->event->sample_type;
    Fields fields = fields_of(record);
    fields_skip(&fields, count_of(type, PERF_SAMPLE_IDENTIFIER), WORD);
    sample->ip = type & PERF_SAMPLE_IP ? fields_word(&fields) : 0;
    sample->process = type & PERF_SAMPLE_TID ? fields_half(&fields) : 0;
    sample->thread = type & PERF_SAMPLE_TID ? fields_half(&fields) : 0;
    fields_skip(&fields, count_of(type, PERF_SAMPLE_TIME), WORD);
    sample->address = type & PERF_SAMPLE_ADDR ? fields_word(&fields) : 0;
    if (!(type & PERF_SAMPLE_BRANCH_STACK))
        return !fields.is_short;

    fields_skip(&fields, count_of(type, PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD),
                WORD);
    if (type & PERF_SAMPLE_READ)
        skip_counter_values(&fields, sample->event->read_format);
    if (type & PERF_SAMPLE_CALLCHAIN)
        fields_skip(&fields, fields_word(&fields), WORD);
    if (type & PERF_SAMPLE_RAW)
        fields_skip(&fields, fields_half(&fields), 1);
    const uint64_t count = fields_word(&fields);
    fields_skip(&fields, count_of(sample->event->branch_sample_type, PERF_SAMPLE_BRANCH_HW_INDEX), WORD);
    const uint8_t *entries = fields_skip(&fields, count, sizeof(struct perf_branch_entry));
    sample->branches = (Fields){entries, entries ? count * sizeof(struct perf_branch_entry) : 0, false};
    return !fields.is_short;
}
