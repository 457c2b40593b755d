#include "analysis/speculation/schedule.h"

typedef struct {
    SimulatedTime entered, returned;
    int64_t start;    /* Of its continuation. */
    int64_t body_end; /* When that would have started without the spawn. */
    int64_t finish;   /* Of the call, and of all that it has spawned. */
    bool is_near_unknown;
    SpawnSite *site, *slowest; /* The second has the inner call that it waits for; or null. */
    int64_t wait;
    GArray *inner; /* For the oracle: those that outlast its body, with times from its `start`; or null. */
} Running;

static void running_clear(void *running)
{
    g_clear_pointer(&((Running *)running)->inner, g_array_unref);
}

static GArray *running_list(void)
{
    GArray *list = g_array_new(false, false, sizeof(Running));
    g_array_set_clear_func(list, running_clear);
    return list;
}

static Running *running_at(const Schedule *schedule, guint index)
{
    return &g_array_index(schedule->running, Running, index);
}

static int64_t exposed_until(const Running *running)
{
    return MAX(running->finish, running->start + SHORTEST_OVERLAP);
}

static void delay(Running *running, int64_t cycles)
{
    running->start += cycles;
    running->body_end += cycles;
    running->finish += cycles;
}

static void credit(const Schedule *schedule, SpawnSite *site, int64_t cycles)
{
    if (site && schedule->strategy == STRATEGY_ORACLE)
        site->gain += cycles;
}

Schedule schedule_new(Strategy strategy, const SpeculativeMachine *machine, GArray *open, StrategyTotals *totals)
{
    return (Schedule){strategy, machine, open, running_list(), .totals = totals};
}

/* The time may yet go back to the start of any open call, so a call must have ended before the next of those began. */
static void drop_finished(Schedule *schedule, int64_t now)
{
    guint kept = 0, next_open = 0;
    const OpenCall *open = (const OpenCall *)schedule->open->data;
    schedule->horizon = 0;
    for (guint i = 0; i < schedule->running->len; i++) {
        Running running = *running_at(schedule, i);
        running_at(schedule, i)->inner = NULL;
        while (next_open < schedule->open->len && open[next_open].entered < running.returned)
            next_open++;
        if (exposed_until(&running) >
            (next_open < schedule->open->len ? open[next_open].starts[schedule->strategy] : now)) {
            *running_at(schedule, kept++) = running;
            schedule->horizon = MAX(schedule->horizon, exposed_until(&running));
        } else {
            running_clear(&running);
        }
    }
    g_array_set_size(schedule->running, kept);
    schedule->tidy_length = 2 * kept + schedule->open->len / 8 + 4;
}

/* Cores go to the earliest work first. One is free once what has come before can no longer keep them all busy. */
static int64_t first_free_core(const Schedule *schedule, const OpenCall *call, uint64_t clock)
{
    const double cores = schedule->machine->cores;
    return cores > 0 ? (int64_t)(((double)clock - (cores - 1) * (double)(clock - call->clock)) / cores) : 0;
}

/* Its continuation sees nothing of the calls within it until all of them have finished, which takes enough cores. */
static void absorb_inner(const Schedule *schedule, Running *call, guint first, uint64_t clock)
{
    const unsigned cores = schedule->machine->cores;
    for (guint i = first; i < schedule->running->len; i++) {
        Running *inner = running_at(schedule, i);
        call->slowest = inner->finish - call->body_end > call->wait ? inner->site : call->slowest;
        call->wait = MAX(call->wait, inner->finish - call->body_end);
        if (schedule->strategy != STRATEGY_ORACLE || exposed_until(inner) <= call->body_end)
            continue;
        delay(inner, -call->start);
        call->inner = g_array_append_vals(call->inner ? call->inner : running_list(), inner, 1);
        inner->inner = NULL;
    }
    g_array_set_size(schedule->running, first);
    const int64_t soonest = cores ? (int64_t)((clock + cores - 1) / cores) - call->body_end : 0;
    call->slowest = call->slowest ? call->slowest : call->site;
    call->wait = MAX(call->wait, soonest);
    call->finish = call->body_end + call->wait;
}

void schedule_spawn(Schedule *schedule, const OpenCall *call, SimulatedTime now, uint64_t clock, SpawnSite *site)
{
    const SpeculativeMachine *machine = schedule->machine;
    Running running = {call->entered, now, call->starts[schedule->strategy] + machine->spawn + machine->commit,
                       (int64_t)clock + schedule->lead, .site = site};
    guint first = schedule->running->len;
    while (first && running_at(schedule, first - 1)->entered > call->entered)
        first--;
    running.start = MAX(running.start, first_free_core(schedule, call, clock));
    if ((machine->cores || schedule->strategy == STRATEGY_ORACLE) && running.start >= running.body_end)
        return;
    absorb_inner(schedule, &running, first, clock);
    g_array_append_val(schedule->running, running);
    schedule->totals->spawns++;
    schedule->lead = running.start - (int64_t)clock;
    schedule->horizon = MAX(schedule->horizon, exposed_until(&running));
    credit(schedule, running.slowest, -running.wait);
    credit(schedule, site, running.body_end + running.wait - running.start);
    schedule->latest = site;
    if (schedule->running->len > schedule->tidy_length)
        drop_finished(schedule, running.start);
}

/* Moves all that came after a call, which is no longer in the list, from `first` on. */
static void delay_continuation(Schedule *schedule, const Running *call, guint first, int64_t cycles)
{
    schedule->lead += cycles;
    for (guint i = first; i < schedule->running->len; i++) {
        delay(running_at(schedule, i), cycles);
        schedule->horizon = MAX(schedule->horizon, exposed_until(running_at(schedule, i)));
    }
    OpenCall *open = (OpenCall *)schedule->open->data;
    for (guint i = schedule->open->len; i && open[i - 1].entered > call->entered; i--)
        open[i - 1].starts[schedule->strategy] += cycles;
}

/* The oracle knew all along, and never made the spawn. Those within it then stand by themselves. */
static void take_back(Schedule *schedule, Running *call, guint index)
{
    delay_continuation(schedule, call, index, call->body_end - call->start);
    credit(schedule, call->slowest, call->wait);
    credit(schedule, call->site, call->start - call->body_end - call->wait);
    call->site->refusals++;
    schedule->totals->spawns--;
    for (guint i = 0; call->inner && i < call->inner->len; i++) {
        Running *inner = &g_array_index(call->inner, Running, i);
        delay(inner, call->start);
        schedule->horizon = MAX(schedule->horizon, exposed_until(inner));
    }
    if (!call->inner)
        return;
    g_array_insert_vals(schedule->running, index, call->inner->data, call->inner->len);
    g_array_set_clear_func(call->inner, NULL);
    g_array_unref(call->inner);
}

SpawnSite *schedule_read(Schedule *schedule, SimulatedTime written, uint64_t clock)
{
    guint low = 0;
    for (guint high = schedule->running->len; low < high;) {
        const guint middle = low + (high - low) / 2;
        if (running_at(schedule, middle)->returned <= written)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == schedule->running->len || running_at(schedule, low)->entered > written ||
        exposed_until(running_at(schedule, low)) <= (int64_t)clock + schedule->lead)
        return NULL;
    Running call = *running_at(schedule, low);
    running_at(schedule, low)->inner = NULL;
    g_array_remove_index(schedule->running, low);
    if (schedule->strategy == STRATEGY_ORACLE) {
        take_back(schedule, &call, low);
        return schedule_read(schedule, written, clock);
    }
    delay_continuation(schedule, &call, low, exposed_until(&call) + schedule->machine->squash - call.start);
    schedule->totals->squashes++;
    return call.site;
}

void schedule_note_unknown(const Schedule *schedule, uint64_t clock, const char *name)
{
    for (guint i = schedule->running->len; i && !running_at(schedule, i - 1)->is_near_unknown; i--) {
        Running *running = running_at(schedule, i - 1);
        if (running->finish <= (int64_t)clock + schedule->lead)
            continue;
        running->is_near_unknown = true;
        running->site->unknown = running->site->unknown ? running->site->unknown : name;
    }
}

void schedule_finish(Schedule *schedule, uint64_t clock)
{
    Running whole = {.body_end = (int64_t)clock + schedule->lead, .site = schedule->latest};
    absorb_inner(schedule, &whole, 0, clock);
    running_clear(&whole);
    credit(schedule, whole.slowest, -whole.wait);
    schedule->totals->cycles += (uint64_t)(whole.body_end + whole.wait);
    g_array_unref(schedule->running);
}
