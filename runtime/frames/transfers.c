/* Frames that do not come and go on top of one chunk: deep calls, longjmp, exceptions and switches of stack. */
#include "frames/abandon.h"
#include "frames/stacks.h"
#include "frames/walk.h"
#include "pool.h"
#include "slot/tenancy.h"
#include "slot/windows.h"
#include "spare.h"
#include "system.h"

/* Two stack pointers that are this near are on one stack. */
enum { NEAR_BYTES = 1024, MOST_FRAMES_RECHECKED = 16 };

static void make_room(void *recorder)
{
    make_room_for_frames(recorder);
}

static bool fits(const Cell *top, uint64_t bytes)
{
    return top && (uintptr_t)top % CHUNK_OF_FRAMES_BYTES + bytes + TOP_BIAS < CHUNK_OF_FRAMES_BYTES;
}

Cell *footpath2_push(uint64_t bytes)
{
    ThreadRecorder *recorder = pool_own_recorder();
    if (recorder && !fits(thread_top(), bytes) && !chunks_enter_empty(recorder))
        runtime_call_locked(make_room, recorder);
    Cell *top = thread_top();
    if (!fits(top, bytes)) {
        slot.header->losses |= spare_is_resolving() ? 0 : LOSS_NO_ROOM;
        top = spare_cells();
    }
    thread_set_top(top + bytes / sizeof(Cell));
    return top + bytes / sizeof(Cell) + LEAF_CELLS;
}

Cell *footpath2_step_back(uint64_t bytes)
{
    Cell *top = thread_top();
    for (const Chunk *chunk = chunk_of(top); chunk && top == chunk_cells(chunk) && chunk_below(chunk);) {
        top = chunk->top_below;
        chunk = chunk_below(chunk);
    }
    const Chunk *chunk = chunk_of(top);
    if (chunk && own_recorder() && top >= chunk_cells(chunk) + bytes / sizeof(Cell))
        chunks_lower_top(own_recorder(), top);
    else
        thread_set_top(top = spare_cells() + bytes / sizeof(Cell));
    return top + LEAF_CELLS;
}

/* A fibre's stack may be an array in a frame of the thread's own. Its frames then lie above those that started it. */
static bool callers_are_in_order(Cell *frame)
{
    Cell *end = NULL;
    Cell callee = frame[STACK_CELL];
    for (FrameWalk walk = walk_from(frame, NULL); walk_down(&walk, &end); callee = walk.at[STACK_CELL])
        if (walk.at[STACK_CELL] < callee)
            return false;
    return true;
}

typedef struct {
    ThreadRecorder *recorder;
    Cell *frame; /* That control is in. */
    bool has_checked_callers;
} Unwinding;

static bool is_just_below(Cell stack, Cell other)
{
    return stack <= other && other - stack <= NEAR_BYTES;
}

/* A longer step is believed only of a thread that has kept to its own stack, and to the one for signals. */
static bool may_have_called(Unwinding *unwinding, Cell caller, Cell callee)
{
    ThreadRecorder *recorder = unwinding->recorder;
    if (is_just_below(callee, caller) || recorder->has_switched)
        return is_just_below(callee, caller);
    const StackRole outer = stack_role(&recorder->stack, caller), inner = stack_role(&recorder->stack, callee);
    if (inner == STACK_FOR_SIGNALS)
        return outer != inner || callee < caller;
    if (inner != STACK_OWN || outer != STACK_OWN || callee > caller)
        return false;
    if (!unwinding->has_checked_callers)
        unwinding->has_checked_callers = callers_are_in_order(unwinding->frame);
    return unwinding->has_checked_callers;
}

/* Returns how many frames, from the top down, are calls that the frame made and that have not returned. */
static size_t count_callees(ThreadRecorder *recorder, Cell *frame, Cell *top, const Cell *stop)
{
    Unwinding unwinding = {recorder, frame, false};
    const Cell own = frame[STACK_CELL];
    size_t count = 0;
    Cell callee = 0, last = 0, *end = NULL;
    for (FrameWalk walk = walk_from(top, stop); walk_down(&walk, &end); count++) {
        const Cell stack = walk.at[STACK_CELL];
        last = count ? last : stack;
        /* A stack that returns from deep down would otherwise go through the other's frames at each step. */
        if (!count && top == recorder->foreign_top && stack == recorder->foreign_stack)
            return 0;
        /* The frame need not be in the chain, where its own callers or another stack's frames then follow. */
        if (stack > own && (is_just_below(own, stack) || recorder->has_switched))
            break;
        if (count && !may_have_called(&unwinding, stack, callee)) {
            callee = 0;
            break;
        }
        callee = stack;
    }
    if (callee && may_have_called(&unwinding, own, callee))
        return count;
    if (count > MOST_FRAMES_RECHECKED) {
        recorder->foreign_top = top;
        recorder->foreign_stack = last;
    }
    return 0;
}

/* A leaf's frame lies above the top, and a signal handler may have jumped away from it. */
static void abandon_leaf(ThreadRecorder *recorder, Cell *top)
{
    abandon_sites(recorder, top, LEAF_CELLS, 0, false);
}

/* Abandons what the frame has called. Returns whether it is then the last, and the top is at its end. */
static bool unwind_to(ThreadRecorder *recorder, Cell *frame, Cell *frame_end)
{
    const Chunk *chunk = chunk_of(frame);
    Cell *top = thread_top(), *end = NULL;
    if (!frame[STACK_CELL]) {
        slot.header->losses |= LOSS_SHARED_FRAMES;
        has_copied_stacks = true;
    }
    if (chunk && chunk->owner != recorder)
        chunks_note_switch(recorder);
    if (!chunk || !chunk_of(top))
        return false;
    abandon_leaf(recorder, top);
    size_t callees = top == frame_end || has_copied_stacks ? 0 : count_callees(recorder, frame, top, frame_end);
    if (callees && tenant->fault_thread == recorder->thread_id)
        tenant->signal = 0;
    FrameWalk walk = walk_from(top, frame_end);
    while (walk_down(&walk, &end) && callees) {
        abandon_frame(recorder, walk.at, end, false);
        callees--;
    }
    const bool is_last = walk.at == frame_end && walk.chunk && !end;
    if (is_last)
        chunks_lower_top(recorder, frame_end);
    else
        chunks_note_switch(recorder);
    return is_last;
}

void footpath2_pop(Cell *top, uint64_t sizes)
{
    Cell *end = top - LEAF_CELLS, *frame = end - (uint16_t)sizes / sizeof(Cell);
    ThreadRecorder *recorder = pool_own_recorder();
    if (recorder && unwind_to(recorder, frame, end))
        thread_set_top(frame - (sizes >> POP_GAP_SHIFT) / sizeof(Cell));
}

void footpath2_regain(Cell *top, uint64_t bytes, uint64_t abandoned)
{
    Cell *end = top - LEAF_CELLS, *frame = end - bytes / sizeof(Cell);
    ThreadRecorder *recorder = pool_own_recorder();
    if (!recorder)
        return;
    unwind_to(recorder, frame, end);
    if (chunk_of(frame))
        abandon_sites(recorder, frame, bytes / sizeof(Cell), FRAME_HEADER_CELLS + abandoned, false);
}
