/* Counts every range. Only a thread's first crossing between two blocks has to be worked out. */
#include "capture/plugin/signals.h"
#include "capture/plugin/tasks.h"

/* Bursts are at first back to back, and then ever further apart. */
enum { BURST_BLOCKS = 512, BURSTS_OF_A_WEIGHT = 32 };

static uint64_t *add_counter(RangeRecord range, bool is_taken)
{
    if (!self.ranges || self.ranges->used == RANGES_IN_A_PAGE)
        self.ranges = page_claim(PAGE_RANGES, self.own);
    const uint32_t index = self.ranges->used;
    self.ranges->counter.ranges[index] = (CountedRange){range, is_taken};
    self.ranges->counter.times[index] = 0;
    self.ranges->used++;
    return &self.ranges->counter.times[index];
}

static uint64_t *counter_of(const GuestBlock *from, const GuestBlock *to, Crossing crossing)
{
    uint64_t *known = pair_table_at(&self.counters, (uintptr_t)from, (uintptr_t)to);
    const RangeRecord range = {from->start, crossing == CROSSING_RESUMED ? NOWHERE : from->last, to->start};
    if (!*known)
        *known =
            (uintptr_t)(block_is_kept(from) ? add_counter(range, crossing == CROSSING_TAKEN) : &thread_page()->ignored);
    return pointer_of(*known);
}

static Arrivals *arrivals_at(const GuestBlock *block)
{
    return pointer_of((uintptr_t)block + self.to_arrivals);
}

/* It takes the last way unless it has one, and then moves up past those that are rarer. */
static void remember_arrival(struct Arrival arrival, const GuestBlock *to)
{
    struct Arrival *ways = arrivals_at(to)->ways;
    unsigned way = 0;
    while (way < WAYS - 1 && ways[way].from != arrival.from)
        way++;
    for (; way && (!ways[way - 1].from || *ways[way - 1].counter < *arrival.counter); way--)
        ways[way] = ways[way - 1];
    ways[way] = arrival;
}

/* The way on from a system call is never remembered, so that it is seen to have ended. */
static void count_crossing(const GuestBlock *from, const GuestBlock *to, Crossing crossing)
{
    uint64_t *counter = counter_of(from, to, crossing);
    ++*counter;
    if (block_is_listed(to) && thread_page()->at_death == AT_DEATH_RUNNING)
        remember_arrival((struct Arrival){from, counter}, to);
}

static void end_burst(ThreadPage *page)
{
    if (page->count > page->given) {
        thread_give_stack(STACK_BURST, burst_length(page, shared->history), page->count - page->given, NOWHERE,
                          page->weight);
        self.told++;
    }
    page->given = page->count;
    page->weight = 1 + self.told / BURSTS_OF_A_WEIGHT;
    page->first = page->weight > 1 ? page->count : page->first;
    self.countdown = (int64_t)(page->weight - 1) * BURST_BLOCKS;
}

__attribute__((noinline)) static void cross(const GuestBlock *from, const GuestBlock *to)
{
    ThreadPage *page = thread_page();
    if (!self.arrivals) {
        self.arrivals = g_new0(Arrivals, MOST_LISTED_BLOCKS + 1);
        self.to_arrivals = ((uintptr_t)(self.arrivals + 1) & -sizeof(Arrivals)) - (uintptr_t)listed_blocks;
    }
    const Crossing crossing = signals_cross(from, to);
    if (crossing != CROSSING_INTERRUPTED)
        count_crossing(from, to, crossing);
    page->at_death = AT_DEATH_RUNNING;
    if (self.countdown >= 0)
        return;
    if (crossing == CROSSING_INTERRUPTED)
        thread_record(page, (BranchRecord){NOWHERE, NOWHERE});
    else if (crossing == CROSSING_TAKEN && (block_is_kept(from) || block_is_kept(to)))
        thread_record(page, (BranchRecord){from->last, to->start});
    if (self.countdown <= -BURST_BLOCKS)
        end_burst(page);
}

/* This runs every few instructions, and each of its own adds a percent to the run. A thread starts in a burst. */
void count_listed_block(unsigned processor G_GNUC_UNUSED, void *data)
{
    const GuestBlock *from = thread_enter(data);
    if (G_LIKELY(--self.countdown >= 0)) {
        const struct Arrival *ways = arrivals_at(data)->ways;
        for (unsigned way = 0; way < WAYS; way++) {
            if (G_LIKELY(ways[way].from == from)) {
                ++*ways[way].counter;
                return;
            }
        }
    }
    cross(from, data);
}

void count_block(unsigned processor G_GNUC_UNUSED, void *data)
{
    const GuestBlock *from = thread_enter(data);
    self.countdown--;
    cross(from, data);
}

void count_system_call(void)
{
    ++*counter_of(self.last, self.last->after_system_call, CROSSING_STRAIGHT);
}
