#include "sampling/stepper.h"

#include "frames/walk.h"
#include "system.h"

enum { MOST_STEPS = 256, MOST_FUSIONS = 4 };

bool stepper_begin(Stepper *stepper, const ThreadRecorder *recorder, GrowingTable *table, const void *context,
                   unsigned spare_steps)
{
    zero_bytes(stepper, sizeof *stepper);
    stepper->sample.table = table;
    stepper->recorder = recorder;
    stepper->spare_steps = spare_steps;
    stepper->start = arch_instruction_of(context);
    stepper->own = stepper->now = code_place_at(stepper->start);
    const CodePlace *place = &stepper->own;
    stepper->run = place->record ? code_run_at(place, stepper->start) : NULL;
    stepper->scope = stepper->run ? code_scope(place->record, stepper->run->scope) : NULL;

    sample_add_callers(&stepper->sample, recorder, arch_stack_of(context));
    if (!stepper->scope) {
        sample_add_address(&stepper->sample, stepper->start);
        return place->module && !place->has_table;
    }
    stepper->inlining = sample_add_scopes(&stepper->sample, place->record, stepper->scope);
    return stepper->scope->counter_count > 1;
}

void stepper_give_up(Stepper *stepper)
{
    if (stepper->prefix[0]) {
        sample_add(&stepper->sample, SAMPLE_PREFIX, stepper->prefix[0]);
        if (stepper->prefix[1])
            sample_add(&stepper->sample, SAMPLE_SUM, stepper->prefix[1]);
    } else if (stepper->run && stepper->run->line) {
        sample_add(&stepper->sample, SAMPLE_POSITION,
                   (uint64_t)stepper->run->column << SAMPLE_COLUMN_SHIFT | stepper->run->line);
    }
}

/* The callee may take too long to follow. The frame is up to date here, and says how the path has begun. */
static void note_prefix(Stepper *stepper, uintptr_t stack)
{
    Cell *end = NULL;
    FrameWalk walk = walk_from(thread_top(), NULL);
    if (!stepper->scope || !walk_down(&walk, &end) || walk.at[STACK_CELL] < stack)
        return;
    CellCursor cursor = {.cells = walk.at + UNIT_CELL, .count = (size_t)(end - walk.at)};
    for (unsigned level = 0; level <= stepper->inlining; level++)
        if (!cell_cursor_next(&cursor) || cursor.cells + cursor.next > end)
            return;
    stepper->prefix[0] = cursor.site;
    stepper->prefix[1] = cursor.sum;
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

typedef enum { COUNT_OF_OTHER, COUNT_OF_SAMPLE, COUNT_OF_MANY } CountSeen;

static CountSeen see_count(Stepper *stepper, uintptr_t address, bool adds_constant)
{
    uint64_t index = 0;
    const ProbeUnit *unit = unit_counting_at(stepper, address, &index);
    const CodeScope *scope = stepper->scope;
    if (!unit || (scope && unit->id != stepper->own.record->unit))
        return COUNT_OF_OTHER;
    const bool is_own = !scope || index - scope->first_counter < scope->counter_count;
    const bool is_fusion = scope && index >= stepper->own.record->first_fusion;
    if (is_own && !adds_constant)
        return COUNT_OF_MANY;
    if (is_own && scope && scope->is_hashed) {
        sample_add(&stepper->sample, SAMPLE_BUCKET, ((const Bucket *)(address - offsetof(Bucket, count)))->path);
    } else if (is_own || is_fusion) {
        sample_add_unit(&stepper->sample, unit->id);
        sample_add(&stepper->sample, SAMPLE_COUNTER, index);
    }
    stepper->fusions += is_fusion;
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
    return !has_come_round && stepper->steps <= MOST_STEPS && stepper->fusions < MOST_FUSIONS;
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
