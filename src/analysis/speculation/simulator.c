#include "analysis/speculation/simulator.h"

#include "analysis/speculation/schedule.h"
#include "analysis/speculation/shadow.h"

/* A byte's shadow has the moment of its last write, above the number of that write's site. */
enum { SITE_BITS = 24 };

/* The library's functions have no clock of their own. */
enum { BYTES_IN_A_CYCLE = 8 };

#define LARGEST_RANGE (UINT64_C(1) << 36)

enum { SETTLED_COUNT = 64 };

/* Once a read has squashed what it can, another of that moment's writes can squash nothing until the next spawn. */
typedef struct {
    SimulatedTime written, last_spawn;
} Settled;

struct Simulator {
    Speculation *speculation;
    Schedule schedules[STRATEGY_COUNT];
    GArray *open;
    Shadow shadow;
    PairTable blocks; /* The sizes of those in the heap, by address. */
    uint64_t moving;  /* The block that the next takes over from; or 0. */
    uint64_t clock;
    SimulatedTime now, last_spawn;
    Settled settled[SETTLED_COUNT];
    const MemorySite *leaving; /* The event before, if it was a call that may go to code without probes. */
    SimulatedTime last_unknown;
    const char *unknown;
    bool is_full; /* The rest of the thread is passed by. */
};

Simulator *simulator_new(Speculation *speculation)
{
    Simulator *simulator = g_new0(Simulator, 1);
    simulator->speculation = speculation;
    simulator->open = g_array_new(false, false, sizeof(OpenCall));
    simulator->now = 1;
    for (Strategy strategy = 0; strategy < STRATEGY_COUNT; strategy++)
        simulator->schedules[strategy] =
            schedule_new(strategy, &speculation->machine, simulator->open, &speculation->totals[strategy]);
    return simulator;
}

static OpenCall *innermost(const Simulator *simulator)
{
    return simulator->open->len ? &g_array_index(simulator->open, OpenCall, simulator->open->len - 1) : NULL;
}

/* What a system header does is put at the line that called it. */
static const MemorySite *in_users_terms(const Simulator *simulator, const MemorySite *site)
{
    const OpenCall *open = site->function ? NULL : innermost(simulator);
    return open && open->pending ? open->pending : site;
}

G_GNUC_NO_INLINE static void check_read(Simulator *simulator, uint64_t stamp, const MemorySite *site)
{
    const SimulatedTime written = stamp >> SITE_BITS;
    simulator->settled[written % SETTLED_COUNT] = (Settled){written, simulator->last_spawn};
    for (Strategy strategy = STRATEGY_COMMIT_ALWAYS; strategy < STRATEGY_COUNT; strategy++) {
        Schedule *schedule = &simulator->schedules[strategy];
        if (schedule->horizon <= (int64_t)simulator->clock + schedule->lead)
            continue;
        SpawnSite *squashed = schedule_read(schedule, written, simulator->clock);
        if (squashed && strategy == STRATEGY_COMMIT_ALWAYS)
            speculation_add_conflict(simulator->speculation, squashed, (uint32_t)(stamp % (1 << SITE_BITS)),
                                     in_users_terms(simulator, site));
    }
}

static inline bool may_squash(const Simulator *simulator, SimulatedTime written)
{
    const Settled *settled = &simulator->settled[written % SETTLED_COUNT];
    return written && written < simulator->last_spawn &&
           (settled->written != written || settled->last_spawn != simulator->last_spawn);
}

static inline void read_stamps(Simulator *simulator, const uint64_t *stamps, uint64_t count, const MemorySite *site)
{
    for (uint64_t i = 0, last = 0; stamps && i < count; last = stamps[i++])
        if (stamps[i] != last && may_squash(simulator, stamps[i] >> SITE_BITS))
            check_read(simulator, stamps[i], site);
}

static void read_bytes(Simulator *simulator, uint64_t address, uint64_t size, const MemorySite *site)
{
    if (G_UNLIKELY(shadow_is_sparse(&simulator->shadow, size))) {
        for (ShadowPiece piece = {0}; shadow_next_piece(&simulator->shadow, address, size, &piece);)
            read_stamps(simulator, piece.words, piece.count, site);
        return;
    }
    for (uint64_t span = 0; size; address += span, size -= span) {
        span = shadow_span(address, size);
        read_stamps(simulator, shadow_at(&simulator->shadow, address, false), span, site);
    }
}

static void write_bytes(Simulator *simulator, uint64_t address, uint64_t size, const MemorySite *site)
{
    const uint64_t room = (uint64_t)simulator->speculation->machine.megabytes * 1000000 / sizeof(uint64_t);
    const uint32_t number = speculation_number(simulator->speculation, in_users_terms(simulator, site));
    simulator->is_full = size > room || shadow_words(&simulator->shadow) > room;
    if (!simulator->is_full)
        shadow_set(&simulator->shadow, address, size, simulator->now << SITE_BITS | number);
}

static void allocate(Simulator *simulator, uint64_t address, uint64_t size, const MemorySite *site)
{
    const uint64_t old = simulator->moving, *old_size = old ? pair_table_find(&simulator->blocks, old, 0) : NULL;
    const uint64_t kept = old_size ? MIN(*old_size, size) : old ? size : 0;
    simulator->moving = 0;
    if (!address)
        return;
    if (old != address) {
        read_bytes(simulator, old, kept, site);
        write_bytes(simulator, address, kept, site);
    }
    shadow_set(&simulator->shadow, address + kept, size - kept, 0);
    *pair_table_at(&simulator->blocks, address, 0) = size;
}

static void abandon_from(const Simulator *simulator, uint64_t depth)
{
    while (simulator->open->len && innermost(simulator)->depth >= depth)
        simulator->open->len--;
}

static void enter(Simulator *simulator, const MemoryEvent *event)
{
    abandon_from(simulator, event->operand);
    OpenCall call = {++simulator->now, event->operand, simulator->clock, .function = event->site->function};
    for (Strategy strategy = 0; strategy < STRATEGY_COUNT; strategy++)
        call.starts[strategy] = (int64_t)simulator->clock + simulator->schedules[strategy].lead;
    g_array_append_val(simulator->open, call);
}

/* A commit gains up to the call's length. The rule's confidence is taken as the chance of a squash instead. */
static bool is_worth_risk(const SpeculativeMachine *machine, const Rule *rule, uint64_t cycles)
{
    return (1 - rule->confidence) * (double)cycles >=
           rule->confidence * ((double)machine->squash + machine->spawn + machine->commit);
}

static void spawn(Simulator *simulator, const OpenCall *call, const MemorySite *from)
{
    SpawnSite *site = speculation_site(simulator->speculation, from, call->function);
    site->spawns++;
    site->cycles += simulator->clock - call->clock;
    site->unknown = !site->unknown && simulator->last_unknown >= call->entered ? simulator->unknown : site->unknown;
    simulator->last_spawn = simulator->now;
    const bool spawns[STRATEGY_COUNT] = {
        [STRATEGY_COMMIT_ALWAYS] = true,
        [STRATEGY_RANDOM] = g_rand_boolean(simulator->speculation->coin),
        [STRATEGY_INTELLIGENT] =
            site->prediction.fate == FATE_COMMIT ||
            is_worth_risk(&simulator->speculation->machine, site->prediction.rule, simulator->clock - call->clock),
        [STRATEGY_ORACLE] = true,
    };
    for (Strategy strategy = 0; strategy < STRATEGY_COUNT; strategy++)
        if (spawns[strategy])
            schedule_spawn(&simulator->schedules[strategy], call, simulator->now, simulator->clock, site);
}

/* After fork, a thread returns from calls that it never entered. */
static void leave(Simulator *simulator, uint64_t depth)
{
    abandon_from(simulator, depth + 1);
    const OpenCall *call = innermost(simulator);
    if (!call || call->depth != depth)
        return;
    simulator->open->len--;
    simulator->now++;
    const OpenCall *caller = innermost(simulator);
    if (caller && caller->pending && simulator->clock - call->clock >= simulator->speculation->machine.threshold)
        spawn(simulator, call, caller->pending);
}

/* Both are interned. C++ calls a constructor or destructor as C1 or D1, which is mostly an alias of C2 or D2. */
static bool is_same_code(const char *called, const char *entered)
{
    if (called == entered || !g_str_has_prefix(called, "_Z"))
        return called == entered;
    size_t at = 0;
    while (called[at] == entered[at] && called[at])
        at++;
    return at && called[at] == '1' && entered[at] == '2' && strchr("CD", called[at - 1]) &&
           g_str_equal(called + at + 1, entered + at + 1);
}

static void settle_call(Simulator *simulator, const MemorySite *next)
{
    const MemorySite *call = g_steal_pointer(&simulator->leaving);
    if (next->kind == SITE_ENTER && (!*call->name || is_same_code(call->name, next->function->symbol)))
        return;
    simulator->unknown = call->name;
    simulator->last_unknown = simulator->now;
    schedule_note_unknown(&simulator->schedules[STRATEGY_ORACLE], simulator->clock, call->name);
}

static void take_event(Simulator *simulator, const MemoryEvent *event)
{
    const MemorySite *site = event->site;
    const uint64_t size = MIN(event->size, LARGEST_RANGE);
    if (simulator->leaving)
        settle_call(simulator, site);
    simulator->clock += MIN(event->cost, LARGEST_RANGE << 8);
    if (site->function && site->kind != SITE_ENTER && simulator->open->len)
        innermost(simulator)->pending = site->kind == SITE_CALL || site->kind == SITE_CALL_OUT ? site : NULL;
    switch (site->kind) {
    case SITE_READ:
    case SITE_WRITE:
        (site->kind == SITE_READ ? read_bytes : write_bytes)(simulator, event->operand, size, site);
        simulator->clock += size > sizeof(long double) ? size / BYTES_IN_A_CYCLE : 0;
        break;
    case SITE_FRESH:
        shadow_set(&simulator->shadow, event->operand, size, 0);
        break;
    case SITE_ALLOCATE:
        allocate(simulator, event->operand, size, site);
        break;
    case SITE_MOVE:
        simulator->moving = event->operand;
        break;
    case SITE_CALL:
    case SITE_CALL_OUT:
        simulator->leaving = site->kind == SITE_CALL_OUT ? site : NULL;
        break;
    case SITE_ENTER:
        enter(simulator, event);
        break;
    case SITE_RETURN:
        leave(simulator, event->operand);
        break;
    case SITE_RESUME:
        abandon_from(simulator, event->operand + 1);
        break;
    default:
        break;
    }
}

void simulator_take(void *context, const MemoryEvent *events, size_t count)
{
    Simulator *simulator = context;
    size_t taken = 0;
    while (taken < count && !simulator->is_full)
        take_event(simulator, &events[taken++]);
    simulator->speculation->events += taken;
}

void simulator_finish(Simulator *simulator)
{
    for (Strategy strategy = 0; strategy < STRATEGY_COUNT; strategy++)
        schedule_finish(&simulator->schedules[strategy], simulator->clock);
    simulator->speculation->threads++;
    simulator->speculation->lacks_memory |= simulator->is_full;
    g_array_unref(simulator->open);
    shadow_clear(&simulator->shadow);
    pair_table_clear(&simulator->blocks);
    g_free(simulator);
}
