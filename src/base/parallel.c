#include "base/parallel.h"

enum { BATCHES_FOR_EACH_THREAD = 8, MOST_THREADS = 8 };

typedef struct {
    guint count, batch;
    IndexedJob *job;
    void *context;
    _Atomic guint next;
} JobQueue;

static void *work(void *data)
{
    JobQueue *queue = data;
    for (guint end = 0; (end = queue->next += queue->batch) - queue->batch < queue->count;)
        for (guint index = end - queue->batch; index < MIN(end, queue->count); index++)
            queue->job(index, queue->context);
    return NULL;
}

void parallel_for(guint count, guint batch, IndexedJob *job, void *context)
{
    JobQueue queue = {count, batch, job, context, 0};
    const guint cores = MIN(g_get_num_processors(), MOST_THREADS),
                helper_count = MIN(cores - 1, count / batch / BATCHES_FOR_EACH_THREAD);
    GThread *helpers[MOST_THREADS];
    for (guint i = 0; i < helper_count; i++)
        helpers[i] = g_thread_try_new("footpath", work, &queue, NULL);
    work(&queue);
    for (guint i = 0; i < helper_count; i++)
        if (helpers[i])
            g_thread_join(helpers[i]);
}
