#include "tests/brackets.h"

#include "environment.h"
#include "folder.h"
#include "frames/walk.h"
#include "memory.h"
#include "modules.h"
#include "pool.h"
#include "process.h"
#include "slot/tenancy.h"
#include "slot/windows.h"
#include "tests/log.h"

#include <sys/resource.h>

/* One for each thread that has begun a test. */
typedef struct Tester {
    struct Tester *next;
    const ProbeThread *thread;
    uint64_t ticket; /* 0 between its tests. */
} Tester;

static Tester *testers;

static Tester *tester_of(const ProbeThread *thread)
{
    Tester *tester = testers;
    while (tester && tester->thread != thread)
        tester = tester->next;
    return tester;
}

/* The one that is in a test; null if there is none, or several. */
static Tester *sole_tester(void)
{
    Tester *found = NULL;
    for (Tester *tester = testers; tester; tester = tester->next) {
        if (tester->ticket && found)
            return NULL;
        found = tester->ticket ? tester : found;
    }
    return found;
}

/* A thread without a test of its own works for the only one that is running. */
static Tester *tester_served_by(const ProbeThread *thread)
{
    Tester *own = tester_of(thread);
    return own && own->ticket ? own : sole_tester();
}

static uint64_t run_of(const Tester *tester)
{
    return tester && tester->ticket ? run_of_ticket(tester->ticket) : 0;
}

static void log_frames(uint64_t from, uint64_t to)
{
    FrameWalk walk = walk_from(thread_top(), NULL);
    for (Cell *end = NULL; from != to && walk_down(&walk, &end);)
        for (CellCursor cursor = {.cells = walk.at, .count = (size_t)(end + 1 - walk.at)};
             cell_cursor_next(&cursor) && walk.at + cursor.next <= end;)
            if (cursor.unit && cursor.site != IDLE_CELL)
                test_log_write(TEST_FRAME, from, (uint64_t[]){to, cursor.unit, cursor.site, cursor.sum}, 4);
}

static void tell_children(const Tester *tester)
{
    static struct rlimit original;
    if (!original.rlim_max)
        SYSTEM(prlimit64, 0, RLIMIT_RSS, NULL, &original);
    const struct rlimit limit = {tester ? tester->ticket : original.rlim_cur, original.rlim_max};
    SYSTEM(prlimit64, 0, RLIMIT_RSS, &limit, NULL);
}

static void set_ticket(Tester *tester, uint64_t ticket)
{
    for (CountingBlock *block = counting_blocks; block; block = block->next) {
        const Tester *own = tester_of(block->thread);
        if (own == tester || !own || !own->ticket)
            test_log_gains(block, run_of(tester_served_by(block->thread)));
    }
    const uint64_t before = run_of(tester_served_by(footpath2_thread));
    tester->ticket = ticket;
    log_frames(before, run_of(tester_served_by(footpath2_thread)));
    tell_children(sole_tester());
}

static void end(void *passed)
{
    Tester *tester = process_is_own() ? tester_served_by(footpath2_thread) : NULL;
    const uint64_t run = run_of(tester);
    if (!run)
        return;
    set_ticket(tester, 0);
    test_log_write(TEST_END, run, &(uint64_t){*(const int *)passed != 0}, 1);
}

typedef struct {
    const char *name;
    int runner;
} TestBeginning;

static void log_begin(uint64_t ticket, const TestBeginning *start)
{
    static struct {
        uint64_t time, runner;
        char name[LONGEST_TEST_NAME + sizeof(uint64_t)];
    } record;
    record.time = now_ns();
    record.runner = (uint64_t)start->runner;
    uint32_t length = 0;
    for (; start->name && start->name[length] && length < LONGEST_TEST_NAME; length++)
        record.name[length] = start->name[length];
    zero_bytes(record.name + length, sizeof(uint64_t));
    test_log_write(TEST_BEGIN, run_of_ticket(ticket), (const uint64_t *)&record, 3 + length / sizeof(uint64_t));
}

static void begin(void *start)
{
    if (!process_is_own() || !slot.id || tenancy_is_shared)
        return;
    Tester *tester = tester_of(footpath2_thread);
    /* The harness has jumped out of the last one. */
    if (tester && tester->ticket)
        end(&(int){false});
    Tester *added = tester ? NULL : MEMORY_NEW(Tester);
    if (added) {
        *added = (Tester){testers, footpath2_thread, 0};
        testers = tester = added;
    }
    const uint64_t ticket = (uint64_t)TICKET_TAG << TICKET_TAG_SHIFT | random_id() >> (64 - TICKET_TAG_SHIFT);
    if (!tester)
        return;
    set_ticket(tester, ticket);
    log_begin(ticket, start);
}

void footpath2_test_begin(const char *name, int runner)
{
    if (known_unit_count > FIRST_UNIT && pool_own_recorder())
        runtime_call_locked(begin, &(TestBeginning){name, runner});
}

void footpath2_test_end(int passed)
{
    runtime_call_locked(end, &passed);
}

int footpath2_test_wants_listener(int runner)
{
    static unsigned asked;
    runtime_lock();
    const bool is_wanted = !(asked >> runner & 1) && environment_variable(EACH_TEST_VARIABLE);
    asked |= 1U << runner;
    runtime_unlock();
    return is_wanted;
}

void tests_enter_child(void)
{
    const Tester *tester = tester_served_by(footpath2_thread);
    if (tester) {
        folder_enter_run(run_of(tester));
        process_description()->run = run_of(tester);
        tell_children(tester);
    }
    testers = NULL;
    test_log_forget();
}
