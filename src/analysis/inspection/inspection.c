#include "analysis/inspection/inspection.h"

/* Past this, new pieces only add to their trigger's weight. */
enum { MOST_PIECES = 1 << 17 };

/* What a FallThroughRange's `times` holds here. Above these, it is this much more than the index of the line's entry.
 */
enum { NOT_SEARCHED, MISSES_LINE, FIRST_ENTRY };

static guint hash_piece(const void *data)
{
    const PathPiece *piece = data;
    guint hash = g_direct_hash(piece->end) ^ (guint)piece->before.from;
    for (guint i = 0; i < piece->ranges->len; i++)
        hash = hash * 31 + ((const FallThroughRange *)piece->ranges->pdata[i])->id;
    return hash;
}

static gboolean pieces_equal(const void *left, const void *right)
{
    const PathPiece *first = left, *second = right;
    return first->end == second->end && first->before.from == second->before.from &&
           first->before.to == second->before.to && first->ranges->len == second->ranges->len &&
           !memcmp(first->ranges->pdata, second->ranges->pdata, first->ranges->len * sizeof(void *));
}

static void piece_free(void *piece)
{
    g_ptr_array_unref(((PathPiece *)piece)->ranges);
    g_free(piece);
}

static void trigger_free(void *trigger)
{
    g_ptr_array_unref(((Trigger *)trigger)->pieces);
    g_free(trigger);
}

static Trigger *add_trigger(Inspection *inspection, uint32_t level)
{
    Trigger *trigger = g_new(Trigger, 1);
    *trigger = (Trigger){.level = level, .pieces = g_ptr_array_new()};
    g_ptr_array_add(inspection->triggers, trigger);
    return trigger;
}

Inspection *inspection_new(const CodeModules *modules, SuspectLine *suspect, uint32_t depth, uint32_t levels)
{
    Inspection *inspection = g_new(Inspection, 1);
    *inspection = (Inspection){
        .ranges = range_table_of(modules),
        .suspect = suspect,
        .depth = depth,
        .levels = levels,
        .searched = g_hash_table_new(NULL, NULL),
        .triggers = g_ptr_array_new_with_free_func(trigger_free),
        .pieces = g_hash_table_new_full(hash_piece, pieces_equal, piece_free, NULL),
        .range_weights = g_array_new(false, true, sizeof(RangeWeight)),
        .last_hit.records = g_array_new(false, false, sizeof(BranchRecord)),
        .death.records = g_array_new(false, false, sizeof(BranchRecord)),
    };
    add_trigger(inspection, 0);
    return inspection;
}

void inspection_free(Inspection *inspection)
{
    range_table_clear(&inspection->ranges);
    pair_table_clear(&inspection->entries);
    pair_table_clear(&inspection->heads);
    g_hash_table_unref(inspection->searched);
    g_ptr_array_unref(inspection->triggers);
    g_hash_table_unref(inspection->pieces);
    g_array_unref(inspection->range_weights);
    g_array_unref(inspection->last_hit.records);
    g_array_unref(inspection->death.records);
    g_free(inspection);
}

void inspection_search(Inspection *inspection, CodeModule *module)
{
    const MachineCode *code = code_of_module(inspection->ranges.modules, module);
    if (!code || !inspection->suspect || !g_hash_table_add(inspection->searched, module))
        return;
    g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(uint64_t));
    suspect_line_find(inspection->suspect, code, addresses);
    for (guint i = 0; i < addresses->len; i++)
        pair_table_at(&inspection->entries,
                      code_address(module->number, code_offset_of(code, g_array_index(addresses, uint64_t, i))), 0);
}

static void list_entries(void *context, CodeModule *module, GArray *offsets)
{
    Inspection *inspection = context;
    inspection_search(inspection, module);
    for (size_t i = 0; i < inspection->entries.capacity; i++)
        if (address_module(inspection->entries.entries[i].first) == module->number)
            g_array_append_vals(offsets, &(uint32_t){address_offset(inspection->entries.entries[i].first)}, 1);
}

static CodeAddress address_of(const FallThroughRange *range, uint32_t index)
{
    return code_address(range->module->number,
                        code_offset_of(range->module->code, routine_instruction(range->routine, index)->address));
}

/* Where a range last comes to the line, or NOWHERE. */
static CodeAddress entry_in(Inspection *inspection, FallThroughRange *range)
{
    if (!range->has_start)
        return NOWHERE;
    if (range->times == NOT_SEARCHED) {
        inspection_search(inspection, (CodeModule *)range->module);
        range->times = MISSES_LINE;
        for (uint32_t i = range->first; i <= range->last; i++)
            if (pair_table_find(&inspection->entries, address_of(range, i), 0))
                range->times = FIRST_ENTRY + i;
    }
    return range->times == MISSES_LINE ? NOWHERE : address_of(range, (uint32_t)(range->times - FIRST_ENTRY));
}

/* A sample's pieces meet wherever they share a branch. With every branch, it is known which really came together. */
static Trigger *trigger_before(Inspection *inspection, const PathPiece *piece, StackKind kind)
{
    const uint32_t level = piece->end->level + 1;
    if (kind != STACK_SAMPLE)
        return add_trigger(inspection, level);
    uint64_t *index = pair_table_at(&inspection->heads, piece->before.from + 1, piece->before.to);
    if (!*index) {
        *index = inspection->triggers->len;
        add_trigger(inspection, level);
    }
    Trigger *trigger = inspection->triggers->pdata[*index];
    trigger->level = MIN(trigger->level, level);
    return trigger;
}

/* A sample must reach back from anywhere in its newer half, so its pieces are half as long. */
static uint32_t stride_of(const Inspection *inspection, const BranchStack *stack)
{
    return stack->kind == STACK_SAMPLE ? MAX(inspection->depth / 2, 1) : inspection->depth;
}

/* The piece that ends with the stack's last record. Null if a sample does not hold all of it, or there is no room. */
static PathPiece *find_piece(Inspection *inspection, Trigger *end, const BranchStack *stack, bool must_keep)
{
    const uint32_t length = MIN(stride_of(inspection, stack), stack->count), first = stack->count - length;
    g_autoptr(GPtrArray) ranges = g_ptr_array_sized_new(length);
    bool is_sound = first;
    for (uint32_t i = first; i < stack->count; i++) {
        FallThroughRange *range = range_table_find(&inspection->ranges, stack_range(stack, i));
        is_sound &= !range->is_rejected && !range->is_echo;
        g_ptr_array_add(ranges, range);
    }
    if (stack->kind == STACK_SAMPLE && !is_sound)
        return NULL;
    const PathPiece wanted = {
        .end = end, .before = first ? stack->records[first - 1] : (BranchRecord){0}, .ranges = ranges};
    PathPiece *piece = g_hash_table_lookup(inspection->pieces, &wanted);
    end->weight += stack->weight;
    if (!piece && (must_keep || g_hash_table_size(inspection->pieces) < MOST_PIECES)) {
        piece = g_memdup2(&wanted, sizeof wanted);
        piece->head = first ? trigger_before(inspection, piece, stack->kind) : NULL;
        g_ptr_array_ref(ranges);
        g_hash_table_add(inspection->pieces, piece);
        g_ptr_array_add(end->pieces, piece);
    }
    if (piece) {
        piece->weight += stack->weight;
        end->latest = piece;
    }
    return piece;
}

/* A source that sees every branch need not wait for the next pass: it still has what led to each new trigger. */
static void walk_back(Inspection *inspection, Trigger *trigger, BranchStack stack, GPtrArray *pieces)
{
    for (uint32_t level = 0; trigger && level < inspection->levels; level++) {
        PathPiece *piece = find_piece(inspection, trigger, &stack, pieces);
        if (!piece)
            return;
        if (pieces)
            g_ptr_array_add(pieces, piece);
        stack.count -= piece->ranges->len;
        trigger = piece->head;
    }
}

static void take_pass(Inspection *inspection, BranchStack stack)
{
    inspection->passes++;
    for (uint32_t i = 0; i < stack.count; i++) {
        const uint32_t id = range_table_find(&inspection->ranges, stack_range(&stack, i))->id;
        g_array_set_size(inspection->range_weights, inspection->ranges.ranges->len);
        RangeWeight *known = &g_array_index(inspection->range_weights, RangeWeight, id);
        *known = (RangeWeight){known->weight + (known->last_pass == inspection->passes ? 0 : stack.weight),
                               inspection->passes};
    }
    walk_back(inspection, inspection->triggers->pdata[0], stack, NULL);
}

GPtrArray *inspection_pieces_of(Inspection *inspection, const BranchStack *stack)
{
    BranchStack weightless = *stack;
    weightless.weight = 0;
    GPtrArray *pieces = g_ptr_array_new();
    walk_back(inspection, stack->kind == STACK_DEATH ? add_trigger(inspection, 0) : inspection->triggers->pdata[0],
              weightless, pieces);
    for (guint i = 0; i < pieces->len; i++) {
        PathPiece *piece = pieces->pdata[i];
        ((Trigger *)piece->end)->weight += !piece->weight;
        piece->weight += !piece->weight;
    }
    return pieces;
}

static void keep(RecordedPass *moment, const BranchStack *stack)
{
    g_array_append_vals(g_array_set_size(moment->records, 0), stack->records, stack->count);
    moment->stack = *stack;
    moment->stack.records = (const BranchRecord *)moment->records->data;
}

static bool has_died(const Inspection *inspection, const BranchStack *stack)
{
    const RecordedPass *death = &inspection->death;
    return death->records->len && death->stack.process == stack->process && death->stack.thread == stack->thread;
}

/* The pass that matters most is the last one of the thread that died. */
static void note_last_hit(Inspection *inspection, const BranchStack *stack)
{
    const RecordedPass *known = &inspection->last_hit;
    const int order = COMPARE(has_died(inspection, stack), has_died(inspection, &known->stack));
    if (!known->records->len || (order ? order > 0 : stack->time >= known->stack.time))
        keep(&inspection->last_hit, stack);
}

static void note_death(Inspection *inspection, const BranchStack *stack)
{
    const BranchStack *known = &inspection->death.stack;
    const int order = inspection->death.records->len ? COMPARE(stack->at_death, known->at_death) : 1;
    if (order < 0)
        return;
    inspection->is_death_a_guess = !order && stack->process == known->process;
    if (order > 0 || stack->time >= known->time)
        keep(&inspection->death, stack);
}

/* Cuts the stack where the range at `index` comes to the line, if it does. */
static void look_for_line(Inspection *inspection, const BranchStack *stack, uint32_t index, bool *is_newest)
{
    const CodeAddress entry = entry_in(inspection, range_table_find(&inspection->ranges, stack_range(stack, index)));
    if (!entry)
        return;
    const uint32_t count = MIN(index, inspection->depth * inspection->levels) + 1;
    g_autofree BranchRecord *records = g_memdup2(stack->records + index + 1 - count, count * sizeof *records);
    records[count - 1] = (BranchRecord){entry, NOWHERE};
    BranchStack hit = *stack;
    hit.records = records;
    hit.count = count;
    inspection->hits++;
    if (stack->kind == STACK_SAMPLE)
        find_piece(inspection, inspection->triggers->pdata[0], &hit, false);
    else
        take_pass(inspection, hit);
    if (*is_newest &&
        (stack->kind != STACK_SAMPLE || count > stride_of(inspection, stack) || !inspection->last_hit.records->len))
        note_last_hit(inspection, &hit);
    *is_newest = false;
}

static void look_for_head(Inspection *inspection, BranchStack stack, uint32_t index)
{
    const uint64_t *known = pair_table_find(&inspection->heads, stack.records[index].from + 1, stack.records[index].to);
    Trigger *trigger = known ? inspection->triggers->pdata[*known] : NULL;
    stack.count = index + 1;
    if (trigger && trigger->level < 2 * inspection->levels)
        find_piece(inspection, trigger, &stack, false);
}

static void take_stack(void *context, const BranchStack *stack)
{
    Inspection *inspection = context;
    if (stack->kind == STACK_HIT) {
        inspection->hits += stack->weight;
        take_pass(inspection, *stack);
    } else if (stack->kind == STACK_LAST_HIT) {
        inspection->hits += stack->weight;
        note_last_hit(inspection, stack);
    } else if (stack->kind == STACK_DEATH) {
        note_death(inspection, stack);
    } else {
        bool is_newest = true;
        for (uint32_t i = stack->count; i-- > stack->known;) {
            look_for_line(inspection, stack, i, &is_newest);
            if (stack->kind == STACK_SAMPLE)
                look_for_head(inspection, *stack, i);
        }
    }
}

RecordSink inspection_sink(Inspection *inspection)
{
    return (RecordSink){.context = inspection,
                        .stack = take_stack,
                        .triggers = list_entries,
                        .history = inspection->depth * inspection->levels};
}
