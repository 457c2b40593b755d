#include "faults/scene.h"

#include "faults/table.h"
#include "frames/walk.h"
#include "pool.h"
#include "system.h"

/* On a thread that has switched stacks, a frame may be anywhere. The last with that stack pointer is the one alive. */
static Cell *search_for_frame(const ThreadRecorder *recorder, uint64_t unit, uintptr_t stack)
{
    Cell *found = NULL;
    uint64_t sequence = 0;
    const Chunk *chunk = recorder->chunks;
    for (uint32_t i = 0; i < recorder->chunk_count; i++, chunk = chunk->next) {
        Cell *cells = chunk_cells(chunk);
        for (size_t at = 0; chunk->sequence >= sequence && at + FRAME_HEADER_CELLS < CELLS_IN_CHUNK; at++) {
            if (cells[at + STACK_CELL] == stack && cells[at + UNIT_CELL] == unit &&
                cells[at + FRAME_HEADER_CELLS] & CELL_HOLDS_SITE) {
                found = cells + at;
                sequence = chunk->sequence;
            }
        }
    }
    return found;
}

static Cell *find_frame(const ThreadRecorder *recorder, uint64_t unit, size_t size, uintptr_t stack)
{
    Cell *top = thread_top(), *end = NULL;
    FrameWalk walk = walk_from(top, NULL);
    if (!walk.chunk)
        return NULL;
    if (top[FRAME_HEADER_CELLS] & CELL_HOLDS_SITE && top[UNIT_CELL] == unit && size <= LEAF_CELLS)
        return top;
    /* A function that has called alloca no longer has the stack pointer that it pushed. */
    if (!recorder->has_switched && walk_down(&walk, &end) && walk.at[UNIT_CELL] == unit &&
        walk.at + size == (walk.chunk == chunk_of(top) ? top : chunk_of(top)->top_below))
        return walk.at;
    return search_for_frame(recorder, unit, stack);
}

static Cell saved_cell(const FaultScene *scene, size_t index)
{
    return index < scene->own_count ? scene->saved[index] : 0;
}

static uint64_t read_sum(const void *context, size_t dwarf_number, uint64_t distance)
{
    const uintptr_t value = arch_register_of(context, dwarf_number);
    const uint64_t *place = (const uint64_t *)(value + distance - 1);
    return !distance ? value : can_be_read(place, sizeof *place) ? *place : 0;
}

/* Returns how many cells it has made. */
static size_t take_step(const FaultScene *scene, const void *context, uint64_t step, const uint8_t **numbers,
                        Cell *cells)
{
    const size_t index = step / FAULT_STEP_KINDS;
    const uint64_t argument = fault_next_number(numbers);
    const Cell held = saved_cell(scene, index);
    size_t count = 0;
    switch ((FaultStep)(step % FAULT_STEP_KINDS)) {
    case FAULT_SUM:
        cells[0] = argument + (read_sum(context, index, fault_next_number(numbers)) << CELL_KIND_BITS);
        return 1;
    case FAULT_WIDE_SUM: {
        uint64_t path = read_sum(context, index, fault_next_number(numbers));
        path += fault_next_number(numbers);
        cells[0] = argument + (path >> CELL_PAYLOAD_BITS << CELL_KIND_BITS);
        cells[1] = path << CELL_KIND_BITS | CELL_SUM;
        return 2;
    }
    case FAULT_MOVE_CELL:
        cells[0] = held + ((argument >> 1) ^ -(argument & 1));
        return held & CELL_HOLDS_SITE;
    case FAULT_KEEP_CELL:
        if (held & CELL_HOLDS_SITE && held != IDLE_CELL)
            cells[count++] = held;
        if ((held & CELL_KIND_MASK) == CELL_WIDE_SITE)
            cells[count++] = saved_cell(scene, index + 1);
        cells[count] = count ? argument | CELL_WIDE_SITE : argument;
        return count + 1;
    default:
        cells[0] = argument;
        return 1;
    }
}

/* Whether the last frame is that of the function with this stack pointer. */
static bool is_in_frame(uintptr_t stack)
{
    Cell *top = thread_top(), *end = NULL;
    FrameWalk walk = walk_from(top, NULL);
    return walk.chunk &&
           (top[FRAME_HEADER_CELLS] & CELL_HOLDS_SITE || (walk_down(&walk, &end) && walk.at[STACK_CELL] == stack));
}

/* The frame leaves room for a leaf's below it, and ends with a cell that a wide site may read as its sum. */
static uint64_t frame_bytes(const FaultScene *scene)
{
    return (FRAME_HEADER_CELLS + scene->shown_count + 1) * sizeof(Cell);
}

void scene_show(FaultScene *scene, const void *context)
{
    zero_bytes(scene, sizeof *scene);
    if (!context)
        return;
    const uintptr_t stack = arch_stack_of(context);
    FaultRecord record = fault_record_at(arch_instruction_of(context));
    const ThreadRecorder *recorder = record.numbers ? pool_own_recorder() : NULL;
    if (!recorder)
        return;
    const size_t first = fault_next_number(&record.numbers), size = first % FAULT_MAY_HAVE_NO_FRAME;
    if (*record.numbers == FAULT_IN_FUNCTION && is_in_frame(stack))
        return;
    Cell *own = size ? find_frame(recorder, record.unit, size, stack) : NULL;
    own = own && (first == size || own[STACK_CELL] == stack) ? own : NULL;
    if (own) {
        scene->own = own + FRAME_HEADER_CELLS;
        scene->own_count = size - FRAME_HEADER_CELLS;
        copy_bytes(scene->saved, scene->own, scene->own_count * sizeof(Cell));
    }
    Cell cells[MAX_FAULT_CELLS];
    for (uint64_t step; (step = fault_next_number(&record.numbers));)
        scene->shown_count += take_step(scene, context, step, &record.numbers, cells + scene->shown_count);

    Cell *end = footpath2_push(TOP_BIAS + frame_bytes(scene)) - LEAF_CELLS;
    scene->shown = end - scene->shown_count - 1;
    scene->shown[STACK_CELL - FRAME_HEADER_CELLS] = stack;
    scene->shown[UNIT_CELL - FRAME_HEADER_CELLS] = record.unit;
    zero_bytes(scene->own, scene->own_count * sizeof(Cell));
    copy_bytes(scene->shown, cells, scene->shown_count * sizeof(Cell));
    /* A frame that is in a call must have a site. */
    if (own)
        scene->own[0] = IDLE_CELL;
}

void scene_undo(const FaultScene *scene)
{
    if (!scene->shown)
        return;
    zero_bytes(scene->shown, scene->shown_count * sizeof(Cell));
    footpath2_pop(scene->shown + scene->shown_count + 1 + LEAF_CELLS, frame_bytes(scene) | TOP_BIAS << POP_GAP_SHIFT);
    copy_bytes(scene->own, scene->saved, scene->own_count * sizeof(Cell));
}
