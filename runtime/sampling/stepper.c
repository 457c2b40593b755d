#include "sampling/stepper.h"

#include "frames/walk.h"
#include "system.h"

enum { MOST_STEPS = 256 };

static void add_word(Stepper *stepper, SampleWord kind, uint64_t value)
{
    PathWords *path = &stepper->path;
    path->words[path->count].kind = kind;
    path->words[path->count++].value = value;
}

/* Finds the unit whose counters hold the address, and the index there. */
static const ProbeUnit *unit_counting_at(const Stepper *stepper, uintptr_t address, uint64_t *index)
{
    const ProbeUnit *units = stepper->own.module->units;
    for (const ProbeUnit *unit = units; unit < units->end; unit++) {
        const uintptr_t counters = (uintptr_t)stepper->recorder->probes.counters[unit_index(unit)];
        *index = (address - counters) / sizeof(uint64_t);
        if (counters && address - counters < unit->counter_bytes)
            return unit;
    }
    return NULL;
}

/* A processor finishes a slow instruction before it takes an interrupt, so the one to blame is the last. */
static bool has_run_probe(const Stepper *stepper, const void *context)
{
    uintptr_t addresses[ARCH_MOST_LAST_ACCESSES];
    const ThreadRecorder *recorder = stepper->recorder;
    uint64_t index = 0;
    for (size_t i = arch_last_accesses(context, stepper->own.start, addresses); i--;)
        if (addresses[i] - (uintptr_t)recorder < recorder->mapped_bytes ||
            addresses[i] / CHUNK_OF_FRAMES_BYTES == (uintptr_t)recorder->probes.top / CHUNK_OF_FRAMES_BYTES ||
            unit_counting_at(stepper, addresses[i], &index))
            return true;
    return false;
}

bool stepper_begin(Stepper *stepper, const ThreadRecorder *recorder, GrowingTable *table, const void *context,
                   unsigned spare_steps)
{
    zero_bytes(stepper, offsetof(Stepper, recalled));
    stepper->sample.table = table;
    stepper->recorder = recorder;
    stepper->spare_steps = spare_steps;
    stepper->start = arch_instruction_of(context);
    stepper->own = stepper->now = code_place_at(stepper->start);
    const CodePlace *place = &stepper->own;
    stepper->run = place->record ? code_run_at(place, stepper->start) : NULL;
    stepper->path.scope = stepper->run ? code_scope(place->record, stepper->run->scope) : NULL;

    /* In a short loop, a count that costs nothing still waits for the slow instructions before it. */
    stepper->is_in_probe = place->start && !(stepper->run && stepper->run->line) && has_run_probe(stepper, context);
    sample_add_callers(&stepper->sample, recorder, arch_stack_of(context),
                       arch_may_share_stack_pointer(context, place->start, place->end));
    if (!stepper->path.scope) {
        sample_add_address(&stepper->sample, stepper->start);
        return place->module && !place->has_table;
    }
    stepper->inlining = sample_add_scopes(&stepper->sample, place->record, stepper->path.scope);
    return stepper->path.scope->counter_count > 1;
}

void stepper_give_up(Stepper *stepper)
{
    if (stepper->prefix[0]) {
        add_word(stepper, SAMPLE_PREFIX, stepper->prefix[0]);
        if (stepper->prefix[1])
            add_word(stepper, SAMPLE_SUM, stepper->prefix[1]);
    } else if (stepper->run && stepper->run->line) {
        add_word(stepper, SAMPLE_POSITION, (uint64_t)stepper->run->column << SAMPLE_COLUMN_SHIFT | stepper->run->line);
    }
}

static PathWords *recalled_for(Stepper *stepper)
{
    return &stepper->recalled[(uintptr_t)stepper->path.scope / sizeof(CodeScope) % RECALLED_PATHS];
}

bool stepper_repeat(Stepper *stepper)
{
    stepper->is_repeat =
        stepper->path.scope && !stepper->run->is_promoted && recalled_for(stepper)->scope == stepper->path.scope;
    if (stepper->is_repeat)
        copy_bytes(&stepper->path, recalled_for(stepper), sizeof stepper->path);
    return stepper->is_repeat;
}

void stepper_end(Stepper *stepper, Metric metric, uint64_t amount)
{
    if (stepper->path.scope && stepper->steps)
        copy_bytes(recalled_for(stepper), &stepper->path, sizeof stepper->path);
    for (unsigned i = 0; i < stepper->path.count; i++)
        sample_add(&stepper->sample, stepper->path.words[i].kind, stepper->path.words[i].value);
    if (stepper->is_repeat)
        sample_add(&stepper->sample, SAMPLE_REPEAT, 0);
    if (stepper->is_in_probe)
        sample_add(&stepper->sample, SAMPLE_PROBE, 0);
    sample_end(&stepper->sample, metric, amount);
}

/* The callee may take too long to follow. The frame is up to date here, and says how the path has begun. */
static void note_prefix(Stepper *stepper, uintptr_t stack)
{
    Cell *end = NULL;
    FrameWalk walk = walk_from(thread_top(), NULL);
    if (!stepper->path.scope || !walk_from_leaf(&walk, &end) || walk.at[STACK_CELL] < stack)
        return;
    CellCursor cursor = {.cells = walk.at + UNIT_CELL, .count = (size_t)(end - walk.at)};
    for (unsigned level = 0; level <= stepper->inlining; level++)
        if (!cell_cursor_next(&cursor) || cursor.cells + cursor.next > end)
            return;
    stepper->prefix[0] = cursor.site;
    stepper->prefix[1] = cursor.sum;
}

typedef enum { COUNT_OF_OTHER, COUNT_OF_SAMPLE, COUNT_OF_MANY } CountSeen;

static CountSeen see_count(Stepper *stepper, uintptr_t address, bool adds_constant)
{
    uint64_t index = 0;
    const ProbeUnit *unit = unit_counting_at(stepper, address, &index);
    const CodeScope *scope = stepper->path.scope;
    if (!unit || (scope && unit->id != stepper->own.record->unit))
        return COUNT_OF_OTHER;
    const bool is_own = !scope || index - scope->first_counter < scope->counter_count;
    const bool is_fusion = scope && index >= stepper->own.record->first_fusion;
    if (is_own && !adds_constant)
        return COUNT_OF_MANY;
    if (is_own && scope && scope->is_hashed) {
        add_word(stepper, SAMPLE_BUCKET, ((const Bucket *)(address - offsetof(Bucket, count)))->path);
    } else if (is_own || is_fusion) {
        sample_add_unit(&stepper->sample, unit->id);
        add_word(stepper, SAMPLE_COUNTER, index);
    }
    return is_own ? COUNT_OF_SAMPLE : COUNT_OF_OTHER;
}

/* Only code with probes is stepped: it is known to be readable, and it leaves the signal mask alone. */
static bool is_worth_a_step(Stepper *stepper, uintptr_t at)
{
    if (at - stepper->now.start >= stepper->now.end - stepper->now.start)
        stepper->now = code_place_at(at);
    if (!stepper->now.start || (!stepper->depth && stepper->now.start != stepper->own.start))
        return false;
    if (stepper->depth)
        return stepper->steps_in_calls++ < stepper->spare_steps;
    if (stepper->run && stepper->run->is_promoted)
        return false;
    const bool has_come_round = stepper->steps++ && at == stepper->start;
    return !has_come_round && stepper->steps <= MOST_STEPS && stepper->path.count < MOST_FUSIONS;
}

bool stepper_goes_on(Stepper *stepper, const void *context)
{
    uintptr_t address = 0;
    const InstructionKind kind = is_worth_a_step(stepper, arch_instruction_of(context))
                                     ? arch_next_instruction(context, &address)
                                     : INSTRUCTION_UNSTEPPABLE;
    const bool adds = kind == INSTRUCTION_ADDS_CONSTANT || kind == INSTRUCTION_ADDS_REGISTER;
    const CountSeen seen =
        adds && !stepper->depth ? see_count(stepper, address, kind == INSTRUCTION_ADDS_CONSTANT) : COUNT_OF_OTHER;
    if (seen == COUNT_OF_SAMPLE)
        return false;
    if (kind == INSTRUCTION_CALL && !stepper->depth)
        note_prefix(stepper, arch_stack_of(context));
    stepper->depth += (kind == INSTRUCTION_CALL) - (kind == INSTRUCTION_RETURN);
    const bool goes_on = seen == COUNT_OF_OTHER && kind != INSTRUCTION_UNSTEPPABLE && stepper->depth >= 0;
    if (!goes_on)
        stepper_give_up(stepper);
    return goes_on;
}
