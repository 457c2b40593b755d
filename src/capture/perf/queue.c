#include "capture/perf/queue.h"

#include "base/order.h"

/* Old recordings have no rounds. Past this, the earlier half is taken to be settled. */
enum { MOST_BYTES = 128 << 20 };

typedef struct {
    uint64_t time;
    PerfRecord *record;
} QueuedRecord;

PerfQueue perf_queue_new(void (*deliver)(void *, const PerfRecord *, uint64_t), void *context)
{
    return (PerfQueue){
        .deliver = deliver, .context = context, .waiting = g_array_new(false, false, sizeof(QueuedRecord))};
}

void perf_queue_clear(PerfQueue *queue)
{
    for (guint i = 0; i < queue->waiting->len; i++)
        g_free(g_array_index(queue->waiting, QueuedRecord, i).record);
    g_array_unref(queue->waiting);
}

static int earliest_first(const void *left, const void *right)
{
    return COMPARE(((const QueuedRecord *)left)->time, ((const QueuedRecord *)right)->time);
}

/* The sort is stable. */
static void deliver_until(PerfQueue *queue, uint64_t time, size_t bytes_to_keep)
{
    g_array_sort(queue->waiting, earliest_first);
    const QueuedRecord *all = (const QueuedRecord *)queue->waiting->data;
    guint count = 0;
    for (; count < queue->waiting->len && all[count].time <= time && queue->bytes > bytes_to_keep; count++) {
        queue->deliver(queue->context, all[count].record, all[count].time);
        queue->bytes -= all[count].record->size + sizeof(QueuedRecord);
        g_free(all[count].record);
    }
    if (count)
        g_array_remove_range(queue->waiting, 0, count);
}

void perf_queue_add(PerfQueue *queue, const PerfRecord *record, uint64_t time)
{
    g_array_append_vals(queue->waiting, &(QueuedRecord){time, g_memdup2(record, record->size)}, 1);
    queue->latest = MAX(queue->latest, time);
    queue->bytes += record->size + sizeof(QueuedRecord);
    if (queue->bytes > MOST_BYTES)
        deliver_until(queue, UINT64_MAX, MOST_BYTES / 2);
}

void perf_queue_end_round(PerfQueue *queue)
{
    deliver_until(queue, queue->settled, 0);
    queue->settled = queue->latest;
}

void perf_queue_flush(PerfQueue *queue)
{
    deliver_until(queue, UINT64_MAX, 0);
}
