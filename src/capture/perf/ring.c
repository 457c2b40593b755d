#include "capture/perf/ring.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

bool perf_ring_open(PerfRing *ring, const PerfEvent *event, int processor, size_t pages)
{
    ring->size = pages * (size_t)getpagesize();
    ring->descriptor = (int)syscall(SYS_perf_event_open, event, 0, processor, -1, PERF_FLAG_FD_CLOEXEC);
    if (ring->descriptor < 0)
        return false;
    ring->control =
        mmap(NULL, ring->size + (size_t)getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, ring->descriptor, 0);
    if (ring->control != MAP_FAILED)
        return true;
    close(ring->descriptor);
    errno = ENOMEM;
    return false;
}

void perf_ring_close(PerfRing *ring)
{
    munmap(ring->control, ring->size + (size_t)getpagesize());
    close(ring->descriptor);
}

/* The kernel tells of a loss with the next record, and there may be none. */
static bool may_have_overflowed(const PerfRing *ring, uint64_t head)
{
    return head - ring->control->data_tail > ring->size / 8 * 7;
}

/* A record may wrap around the end. Its header cannot, since both are aligned. */
void perf_ring_drain(PerfRing *ring, PerfStream *stream)
{
    const uint8_t *data = (const uint8_t *)ring->control + ring->control->data_offset;
    const uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
    stream->totals->lost += may_have_overflowed(ring, head);
    for (uint64_t tail = ring->control->data_tail; tail < head;) {
        const size_t start = tail % ring->size, before_end = ring->size - start;
        const PerfRecord *record = (const PerfRecord *)(data + start);
        g_autofree uint8_t *joined = record->size > before_end ? g_malloc(record->size) : NULL;
        if (joined)
            memcpy(mempcpy(joined, record, before_end), data, record->size - before_end);
        perf_stream_add(stream, joined ? (const PerfRecord *)joined : record);
        tail += record->size;
    }
    __atomic_store_n(&ring->control->data_tail, head, __ATOMIC_RELEASE);
}
