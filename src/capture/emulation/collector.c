#include "capture/emulation/collector.h"

#include "base/file_names.h"

/* The code is read now, since the command may go on to rebuild or remove it. */
static void answer(Collector *collector, ModuleQuery *question)
{
    g_autofree char *path = g_strndup(question->path, sizeof question->path);
    CodeModule *module = code_modules_find(collector->modules, path, "", file_modified_ns(path));
    g_autoptr(GArray) triggers = g_array_new(false, false, sizeof(uint32_t));
    if (code_of_module(collector->modules, module) && collector->sink.triggers)
        collector->sink.triggers(collector->sink.context, module, triggers);
    g_array_sort(triggers, compare_offsets);
    question->module = module->is_kept ? module->number : 0;
    question->trigger_count = MIN(triggers->len, MOST_TRIGGERS);
    collector->totals->lost += triggers->len - question->trigger_count;
    for (uint32_t i = 0; i < question->trigger_count; i++)
        question->triggers[i] = g_array_index(triggers, uint32_t, i);
}

static bool is_sound(const Collector *collector, CodeAddress address)
{
    return address_module(address) <= collector->modules->all->len;
}

static void count_records(const Collector *collector, CodeAddress from, uint64_t count)
{
    if (address_module(from))
        code_module_numbered(collector->modules, address_module(from))->records += count;
}

static void take_ranges(Collector *collector, const SharedPage *page)
{
    for (uint32_t i = 0; collector->sink.range && i < MIN(page->used, RANGES_IN_A_PAGE); i++) {
        const CountedRange counted = page->counter.ranges[i];
        const uint64_t times = page->counter.times[i];
        if (!is_sound(collector, counted.range.start) || !is_sound(collector, counted.range.from)) {
            collector->totals->malformed++;
            continue;
        }
        collector->sink.range(collector->sink.context, counted.range, times);
        collector->totals->records += counted.is_taken ? times : 0;
        count_records(collector, counted.range.from, counted.is_taken ? times : 0);
    }
}

static void give(Collector *collector, const ThreadPage *thread, BranchStack stack)
{
    for (uint32_t i = 0; i < stack.count; i++) {
        if (!is_sound(collector, stack.records[i].from) || !is_sound(collector, stack.records[i].to)) {
            collector->totals->malformed++;
            return;
        }
        count_records(collector, stack.records[i].from, stack.kind != STACK_BURST && i >= stack.known);
    }
    stack.process = thread->process;
    stack.thread = thread->thread;
    stack.at_death = thread->at_death;
    collector->totals->samples += stack.kind == STACK_BURST || stack.kind == STACK_HIT;
    if (stack.count)
        collector->sink.stack(collector->sink.context, &stack);
}

static void take_stacks(Collector *collector, const SharedPage *page)
{
    const ThreadPage *thread = &collector->memory->pages[page->owner % PAGE_COUNT].thread;
    const size_t used = MIN(page->used, sizeof page->bytes);
    for (size_t at = 0; at + sizeof(StackHeader) <= used;) {
        const StackHeader header = *(const StackHeader *)(page->bytes + at);
        const BranchRecord *records = (const BranchRecord *)(page->bytes + at + sizeof header);
        at += sizeof header + header.count * sizeof *records;
        if (at <= used)
            give(collector, thread,
                 (BranchStack){header.kind, records, header.count, header.known, .weight = header.weight});
    }
}

/* What led to an instruction, which is NOWHERE if it is not kept. */
static void give_moment(Collector *collector, const ThreadPage *thread, const BranchRing *ring, uint64_t end,
                        CodeAddress at, BranchStack stack)
{
    BranchRecord records[RING_RECORDS + 1];
    stack.records = records;
    stack.count = ring_copy(ring, end, collector->memory->history + 1, records);
    if (at)
        records[stack.count++] = (BranchRecord){at, NOWHERE};
    give(collector, thread, stack);
}

static void take_thread(Collector *collector, const ThreadPage *thread, bool is_alive)
{
    RecordTotals *totals = collector->totals;
    const bool was_killed = !is_alive && !thread->ends_on_purpose;
    totals->still_running += is_alive && !thread->ends_on_purpose;
    totals->samples += thread->samples;
    totals->records += collector->memory->task == TASK_WATCH ? thread->count : thread->sampled_records;
    if (collector->memory->task == TASK_COUNT) {
        totals->cut_short += thread->suspended + (was_killed && (thread->at_death == AT_DEATH_RUNNING ||
                                                                 thread->at_death == AT_DEATH_FAULTED));
        BranchRecord records[RING_RECORDS];
        const uint32_t count =
            ring_copy(&thread->ring, thread->count, burst_length(thread, collector->memory->history), records);
        if (thread->count > thread->given)
            give(collector, thread,
                 (BranchStack){STACK_BURST, records, count, count - (uint32_t)(thread->count - thread->given),
                               .weight = thread->weight});
    }
    if (was_killed && collector->sink.triggers)
        give_moment(collector, thread, &thread->ring, thread->count, thread->at,
                    (BranchStack){STACK_DEATH, .time = (uint64_t)g_get_monotonic_time()});
    if (thread->last_hit.at)
        give_moment(collector, thread, thread->last_hit.is_saved ? &thread->saved_ring : &thread->ring,
                    thread->last_hit.count, thread->last_hit.at,
                    (BranchStack){STACK_LAST_HIT, .weight = thread->last_hit.untold, .time = thread->last_hit.time});
}

static void take_page(Collector *collector, const SharedPage *page)
{
    if (page->kind == PAGE_RANGES)
        take_ranges(collector, page);
    else if (page->kind == PAGE_STACKS)
        take_stacks(collector, page);
}

static uint32_t page_count(const Collector *collector)
{
    return MIN(collector->memory->page_count, PAGE_COUNT);
}

/* Only the pages of a thread that is dead can be used again. */
static void take_all_of(Collector *collector, uint32_t owner, bool is_alive)
{
    SharedPage *pages = collector->memory->pages;
    for (uint32_t i = 0; i < page_count(collector); i++) {
        const PageState state = pages[i].state;
        if (i == owner || pages[i].owner != owner || (state != PAGE_OWNED && state != PAGE_ANSWERED))
            continue;
        take_page(collector, &pages[i]);
        if (!is_alive)
            pages[i].state = PAGE_FREE;
    }
    take_thread(collector, &pages[owner].thread, is_alive);
    if (!is_alive)
        pages[owner].state = PAGE_FREE;
}

static void take_given(Collector *collector)
{
    for (uint32_t i = 0; i < page_count(collector); i++) {
        SharedPage *page = &collector->memory->pages[i];
        if (page->state != PAGE_GIVEN)
            continue;
        if (page->kind == PAGE_QUESTION)
            answer(collector, &page->question);
        take_page(collector, page);
        collector->memory->backlog--;
        page->state = page->kind == PAGE_QUESTION ? PAGE_ANSWERED : PAGE_FREE;
    }
}

void collect(Collector *collector, bool is_last)
{
    SharedMemory *memory = collector->memory;
    take_given(collector);
    for (uint32_t i = 0; i < page_count(collector); i++) {
        if (memory->pages[i].state != PAGE_OWNED || memory->pages[i].kind != PAGE_THREAD)
            continue;
        const bool is_alive = life_goes_on(&memory->pages[i].thread.life);
        if (is_alive && !is_last)
            continue;
        take_given(collector);
        take_all_of(collector, i, is_alive);
    }
    if (!is_last)
        return;
    collector->totals->all_samples = collector->totals->samples;
    collector->totals->lost += memory->lost;
    collector->totals->unfollowed = memory->unfollowed;
}
