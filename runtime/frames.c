#include "frames.h"

#include "abi/cells.h"
#include "folder.h"
#include "overflow.h"

_Static_assert((MAX_FRAME_CELLS + 2 + 2 * LEAF_CELLS) * sizeof(Cell) <= FRAME_SLACK_BYTES,
               "a frame fits past the limit");
_Static_assert(FIRST_FRAME_BYTES << (MAX_FRAME_EXTENTS - 1) == FRAME_STORE_BYTES, "each extent doubles the store");

void frames_map(SlotFile *file, uint32_t bytes)
{
    Slot *slot = file->slot;
    while (slot->frame_bytes < bytes && slot->frame_bytes < FRAME_STORE_BYTES) {
        const uint32_t more = slot->frame_bytes ? slot->frame_bytes : FIRST_FRAME_BYTES;
        char *end = (char *)slot->frames + slot->frame_bytes;
        if (slot->frame_bytes == slot->claimed_frame_bytes) {
            if (!range_claim(slot->range, end, more)) {
                file->out_of_memory = true;
                return;
            }
            slot->claimed_frame_bytes += more;
        }
        slot_file_map(file, EXTENT_FRAMES, slot->frame_bytes, end, more);
        slot->frame_bytes += more;
    }
}

Cell *frames_limit(const Slot *slot)
{
    return slot->frames + (slot->frame_bytes - FRAME_SLACK_BYTES) / sizeof(Cell);
}

bool frames_are_full(const Slot *slot)
{
    return slot->frame_bytes == FRAME_STORE_BYTES;
}

bool frames_grow(Slot *slot)
{
    const uint32_t before = slot->frame_bytes;
    SlotFile file;
    slot_file_open(&file, slot, 1);
    frames_map(&file, 2 * before);
    const bool grown = slot_file_close(&file);
    slot->frame_bytes = grown ? slot->frame_bytes : before;
    slot->header->frame_bytes = slot->frame_bytes;
    return grown;
}

static CellCursor cursor_at(const Slot *slot, const Cell *from, const Cell *end)
{
    CellCursor cursor = {slot->frames, (size_t)(end - slot->frames), (size_t)(from - slot->frames), 0, 0, 0};
    while (from > slot->frames && !cursor.unit)
        if ((*--from & CELL_KIND_MASK) == CELL_UNIT)
            cursor.unit = *from;
    return cursor;
}

/* Returns whether the site that the cursor has just passed can be trusted, and notes the loss if not. */
static bool is_readable(Slot *slot, const CellCursor *cursor)
{
    const uint32_t loss = slot->header->owner.frames_shared ? LOSS_SHARED_FRAMES
                          : cursor->next > LAST_FRAME_START ? LOSS_TOO_DEEP
                                                            : 0;
    slot->header->losses |= loss;
    return !loss && cursor->unit;
}

void frames_abandon(Slot *slot, const Cell *from, const Cell *end, bool locked)
{
    for (CellCursor cursor = cursor_at(slot, from, end); cell_cursor_next(&cursor);) {
        uint64_t *count = NULL;
        if (is_readable(slot, &cursor))
            count = overflow_find(slot, cursor.unit | OVERFLOW_UNFINISHED, cursor.site, cursor.sum, locked);
        slot->frames[cursor.next - 1] = 0;
        count_once(count);
    }
}

static size_t cells_in_use(const Slot *slot)
{
    const size_t capacity = slot->frame_bytes / sizeof(Cell);
    size_t count = capacity;
    while (count && !(slot->frames[count - 1] & CELL_HOLDS_SITE))
        count--;
    return count && count < capacity ? count + 1 : count; /* A wide site has its sum above it. */
}

void frames_inherit_from_owner(Slot *slot)
{
    const SlotOwner *owner = &slot->header->owner;
    const size_t count = cells_in_use(slot);
    if (count && !owner->ending_on_purpose) {
        /* Readers prefer a death file to the slot of the same id, so a kill from here on changes nothing. */
        const Piece pieces[] = {{owner, sizeof *owner}, {slot->frames, count * sizeof(Cell)}};
        if (!folder_write(DEATHS_FOLDER, death_id(slot->id, owner), FILE_DEATH, pieces, 2)) {
            zero_bytes(slot->frames, count * sizeof(Cell));
            return;
        }
    }
    frames_abandon(slot, slot->frames, slot->frames + count, true);
}

void frames_inherit_from_parent(Slot *slot, const Cell *cells, size_t count)
{
    size_t copied = 0;
    for (CellCursor cursor = {cells, count, 0, 0, 0, 0}; cell_cursor_next(&cursor);) {
        uint64_t *inherited = NULL;
        if (is_readable(slot, &cursor))
            inherited = overflow_find(slot, cursor.unit | OVERFLOW_INHERITED, cursor.site, cursor.sum, true);
        /* The site and its overflow entry appear together, so that a kill cannot come between them. */
        const size_t site = cursor.next - 1;
        copy_bytes(slot->frames + copied, cells + copied, (site - copied) * sizeof(Cell));
        if (cursor.sum)
            slot->frames[site + 1] = cursor.sum;
        slot->frames[site] = cursor.site;
        count_once(inherited);
        copied = site + 1;
    }
    copy_bytes(slot->frames + copied, cells + copied, (count - copied) * sizeof(Cell));
}
