#include "capture/plugin/thread.h"

#include <unistd.h>

_Thread_local EmulatedThread self = {.last = &no_block};

static uint64_t image;

static void forget_counters(void)
{
    pair_table_clear(&self.counters);
    g_clear_pointer(&self.arrivals, g_free);
    self.countdown = 0;
}

/* The pages are the parent's. */
void thread_begin_process(void)
{
    image = ++shared->images;
    forget_counters();
    self.own = self.ranges = self.stacks = NULL;
    self.told = 0;
}

ThreadPage *thread_page(void)
{
    if (!self.own) {
        self.own = page_claim(PAGE_THREAD, NULL);
        ThreadPage *page = &self.own->thread;
        page->process = (uint32_t)getpid();
        page->thread = (uint32_t)gettid();
        page->image = image;
        page->at_death = AT_DEATH_RUNNING;
        page->weight = 1;
    }
    return &self.own->thread;
}

void thread_end(void)
{
    thread_page()->ends_on_purpose = true;
    forget_counters();
}

void thread_give_stack(StackKind kind, uint64_t count, uint64_t fresh, CodeAddress at, uint64_t weight)
{
    const ThreadPage *page = thread_page();
    if (self.stacks && self.stacks->used + sizeof(StackHeader) + (count + 1) * sizeof(BranchRecord) > PAGE_ROOM)
        page_give(g_steal_pointer(&self.stacks));
    if (!self.stacks)
        self.stacks = page_claim(PAGE_STACKS, self.own);
    StackHeader *header = (StackHeader *)(self.stacks->bytes + self.stacks->used);
    BranchRecord *records = (BranchRecord *)(header + 1);
    uint32_t copied = ring_copy(&page->ring, page->count, count, records);
    const uint16_t known = (uint16_t)(copied - MIN(copied, fresh));
    if (at)
        records[copied++] = (BranchRecord){at, NOWHERE};
    *header = (StackHeader){weight, (uint16_t)kind, (uint16_t)copied, known};
    self.stacks->used += (uint32_t)(sizeof *header + copied * sizeof *records);
}
