#include "analysis/sequences/shifts.h"

#include "base/pair_table.h"

typedef enum { HEAD, TAIL, SIDE_COUNT } CycleSide;

/* A window's decisions alone. */
typedef struct {
    WindowSymbol symbols[LONGEST_WINDOW];
    guint count;
    bool crosses;
} CycleShape;

typedef struct {
    const Windows *windows;
    const HeavyHitter *ranked;
    bool *is_passed;     /* By rank. */
    PairTable commonest; /* By a side of all decisions but one: 1 more than the rank of the first that has it. */
    PairTable kept;      /* Whether a window that is kept has this side, of any length. */
} Sieve;

static CycleShape outline_of(const Sieve *sieve, size_t rank)
{
    const StoredWindow *stored_window = sieve->ranked[rank].stored_window;
    CycleShape outline = {0};
    for (uint32_t i = 0; i < stored_window->step_count; i++) {
        const EventKind kind = windows_event(sieve->windows, stored_window->steps[i])->kind;
        if (kind == EVENT_DECISION)
            outline.symbols[outline.count++] = stored_window->steps[i];
        outline.crosses |= kind == EVENT_CALL || kind == EVENT_TURN;
    }
    return outline;
}

static uint64_t side_hash(const CycleShape *outline, CycleSide side, guint count)
{
    return source_hash(outline->symbols + (side == HEAD ? 0 : outline->count - count), count * sizeof(WindowSymbol));
}

static uint64_t *entry_of(PairTable *table, const CycleShape *outline, CycleSide side, guint count)
{
    return pair_table_at(table, side + 1, side_hash(outline, side, count));
}

/* The entry of the windows that would continue this one, on this side. */
static uint64_t entry_facing(PairTable *table, const CycleShape *outline, CycleSide side, guint count)
{
    return *pair_table_at(table, (side == HEAD ? TAIL : HEAD) + 1, side_hash(outline, side, count));
}

static void index_neighbours(Sieve *sieve, guint count)
{
    for (guint rank = count; rank-- > 0;) {
        const CycleShape outline = outline_of(sieve, rank);
        for (CycleSide side = 0; side < SIDE_COUNT; side++)
            *entry_of(&sieve->commonest, &outline, side, outline.count - 1) = rank + 1;
    }
}

static guint longest_overlap(Sieve *sieve, const CycleShape *outline, CycleSide side)
{
    guint count = outline->count;
    while (count && !entry_facing(&sieve->kept, outline, side, count))
        count--;
    return count;
}

static bool overlaps_kept(Sieve *sieve, const CycleShape *outline)
{
    return 2 * (longest_overlap(sieve, outline, HEAD) + longest_overlap(sieve, outline, TAIL)) >= outline->count;
}

static void pass_neighbours(Sieve *sieve, guint start, CycleSide side)
{
    for (size_t rank = start;;) {
        const CycleShape outline = outline_of(sieve, rank);
        const uint64_t next = entry_facing(&sieve->commonest, &outline, side, outline.count - 1);
        if (!next || sieve->is_passed[next - 1] || 2 * sieve->ranked[next - 1].count < sieve->ranked[start].count)
            return;
        rank = next - 1;
        sieve->is_passed[rank] = true;
    }
}

static void keep(Sieve *sieve, guint rank, const CycleShape *outline)
{
    sieve->is_passed[rank] = true;
    for (CycleSide side = 0; side < SIDE_COUNT; side++) {
        for (guint count = outline->count; count; count--)
            *entry_of(&sieve->kept, outline, side, count) = true;
        pass_neighbours(sieve, rank, side);
    }
}

void shifts_remove(GArray *ranking, const Windows *windows, guint most)
{
    g_autofree bool *is_passed = g_new0(bool, ranking->len);
    g_autoptr(GArray) kept = g_array_new(false, false, sizeof(HeavyHitter));
    Sieve sieve = {windows, (const HeavyHitter *)ranking->data, .is_passed = is_passed};
    index_neighbours(&sieve, ranking->len);
    for (guint rank = 0; rank < ranking->len && kept->len < most; rank++) {
        const CycleShape outline = outline_of(&sieve, rank);
        if (is_passed[rank] || !outline.crosses || overlaps_kept(&sieve, &outline))
            continue;
        keep(&sieve, rank, &outline);
        g_array_append_val(kept, sieve.ranked[rank]);
    }
    g_array_append_vals(g_array_set_size(ranking, 0), kept->data, kept->len);
    pair_table_clear(&sieve.commonest);
    pair_table_clear(&sieve.kept);
}
