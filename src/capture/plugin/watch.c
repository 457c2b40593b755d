/* Keeps the last branches of kept code, and gives them at each trigger. */
#include "capture/plugin/signals.h"
#include "capture/plugin/tasks.h"
#include "capture/plugin/ticks.h"

/* A hot line's later hits are told ever more seldom, at random, and each stands for those before it. */
enum { HITS_OF_A_SPACING = 4096 };

static void record(ThreadPage *page, CodeAddress from, CodeAddress to)
{
    thread_record(page, (BranchRecord){from, to});
    if (page->last_hit.at && !page->last_hit.is_saved && page->count - page->last_hit.count >= RING_RECORDS / 2) {
        page->saved_ring = page->ring;
        page->last_hit.is_saved = true;
    }
}

void watch_block(unsigned processor G_GNUC_UNUSED, void *data)
{
    ThreadPage *page = thread_page();
    const GuestBlock *to = data, *from = thread_enter(to);
    const Crossing crossing = signals_cross(from, to);
    if (crossing == CROSSING_INTERRUPTED) {
        record(page, page->at, NOWHERE);
        record(page, NOWHERE, to->start);
    } else if (crossing == CROSSING_TAKEN && (block_is_kept(from) || block_is_kept(to))) {
        record(page, from->last, to->start);
    }
    page->at = NOWHERE;
    page->at_death = AT_DEATH_RUNNING;
}

void watch_instruction(unsigned processor G_GNUC_UNUSED, void *data)
{
    self.own->thread.at = (uintptr_t)data;
}

/* One multiplication would leave the low bits nearly periodic, and the hits told in step with the program's loops. */
static uint64_t scrambled(uint64_t number)
{
    const uint64_t multiplier = UINT64_C(0x9e3779b97f4a7c15), product = number * multiplier;
    return (product ^ product >> 32) * multiplier >> 32;
}

void watch_trigger(unsigned processor G_GNUC_UNUSED, void *data)
{
    ThreadPage *page = &self.own->thread;
    page->at = page->last_hit.at = (uintptr_t)data;
    page->last_hit.count = page->count;
    page->last_hit.is_saved = false;
    page->last_hit.time = processor_ticks();
    page->last_hit.untold++;
    if (self.countdown-- > 0)
        return;
    thread_give_stack(STACK_HIT, shared->history + 1, UINT64_MAX, page->at, page->last_hit.untold);
    page->last_hit.untold = 0;
    self.told++;
    const uint64_t doublings = MIN(self.told / HITS_OF_A_SPACING, 32);
    self.countdown = (int64_t)(scrambled(self.told) & ((UINT64_C(1) << doublings) - 1));
}
