/* Does as LBR does: every so many taken branches, in any code, gives the last few. */
#include "capture/plugin/signals.h"
#include "capture/plugin/tasks.h"

static void take_sample(ThreadPage *page)
{
    const uint64_t count = MIN(page->count, shared->history);
    page->samples++;
    page->sampled_records += count;
    self.countdown = 0;
    for (uint64_t i = page->count - count; i < page->count; i++) {
        const BranchRecord record = page->ring.records[i % RING_RECORDS];
        if (address_module(record.from) || address_module(record.to)) {
            thread_give_stack(STACK_SAMPLE, count, page->count - page->given, NOWHERE, 1);
            break;
        }
    }
    page->given = page->count;
}

void sample_block(unsigned processor G_GNUC_UNUSED, void *data)
{
    ThreadPage *page = thread_page();
    const GuestBlock *to = data, *from = thread_enter(to);
    const Crossing crossing = signals_cross(from, to);
    if (crossing == CROSSING_INTERRUPTED) {
        thread_record(page, (BranchRecord){NOWHERE, NOWHERE});
    } else if (crossing == CROSSING_TAKEN) {
        thread_record(page, (BranchRecord){from->last, to->start});
        if ((uint64_t)++self.countdown == shared->period)
            take_sample(page);
    }
}
