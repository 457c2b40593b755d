/* Control that does not return the way it came: longjmp, exceptions and switches of context. */
#include "abi/cells.h"
#include "frames.h"
#include "meters.h"
#include "pool.h"
#include "spare.h"
#include "system.h"
#include "thread.h"

#include <ucontext.h>

/* Past this, contexts share their thread's slot: each slot costs a file and several mappings. */
enum { MAX_PARKED_CONTEXTS = 256 };

static bool holds(const Slot *slot, const Cell *cell)
{
    return (uintptr_t)cell - (uintptr_t)slot->frames < FRAME_STORE_BYTES;
}

/* Stacks have been switched behind our back, and some frames may have been taken for abandoned. */
static void note_shared_frames(Slot *slot)
{
    slot->header->owner.frames_shared = true;
    slot->header->losses |= LOSS_SHARED_FRAMES;
}

/* Each context keeps its own slot, on whichever thread it resumes: its frames have pointers into it. */
static Slot *switch_to_context_of(const Cell *cell)
{
    runtime_lock();
    Slot *left = own_slot(), *slot = pool_slots;
    while (slot && !holds(slot, cell))
        slot = slot->next;
    const bool is_waiting = slot && slot->state == SLOT_PARKED;
    if (is_waiting) {
        if (left) {
            left->state = left->probes.top == left->frames ? SLOT_FREE : SLOT_PARKED;
            left->parked_stack = 0;
        }
        slot->state = SLOT_RUNNING;
        slot->thread_id = slot->header->owner.thread = (uint32_t)SYSTEM(gettid, 0);
        footpath_thread = &slot->probes;
    } else if (slot) {
        note_shared_frames(slot);
    }
    runtime_unlock();
    return is_waiting ? slot : NULL;
}

static void regain(Cell *abandoned, const Cell *end, Cell *new_top)
{
    Slot *slot = own_slot();
    if (footpath_thread != &spare_thread && (!slot || !holds(slot, end)))
        slot = switch_to_context_of(end);
    if (!slot)
        return;
    const bool is_on_stack = slot->probes.top >= end;
    if (!is_on_stack && !frames_are_full(slot))
        note_shared_frames(slot);
    /* A leaf's frame lies above the top, and a signal handler may have left it there. */
    if (!slot->header->owner.frames_shared)
        frames_abandon(slot, abandoned, (is_on_stack ? slot->probes.top : end) + LEAF_CELLS, false);
    slot->probes.top = new_top;
    meters_restart(slot);
}

void footpath_regain(Cell *abandoned, Cell *top)
{
    regain(abandoned, top, top);
}

void footpath_leave(Cell *frame, Cell *end)
{
    regain(frame, end, frame);
}

void footpath_leave_context(void)
{
    Slot *slot = own_slot();
    if (!slot)
        return;
    runtime_lock();
    uint32_t parked = 0;
    for (const Slot *other = pool_slots; other; other = other->next)
        parked += other->state == SLOT_PARKED;
    if (parked < MAX_PARKED_CONTEXTS && !slot->header->owner.frames_shared) {
        slot->state = SLOT_PARKED;
        slot->parked_stack = (uintptr_t)__builtin_frame_address(0);
        footpath_thread = &no_slot;
    } else {
        note_shared_frames(slot);
    }
    runtime_unlock();
}

/* A context whose stack is being used again can never resume. */
void footpath_make_context(const void *context)
{
    const stack_t *stack = &((const ucontext_t *)context)->uc_stack;
    runtime_lock();
    for (Slot *slot = pool_slots; slot; slot = slot->next)
        if (slot->state == SLOT_PARKED && slot->parked_stack - (uintptr_t)stack->ss_sp < stack->ss_size)
            slot->state = SLOT_FREE;
    runtime_unlock();
}
