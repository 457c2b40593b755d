#include "frames/walk.h"

/* One frame cannot have more cells without a site, so frames have ended out of turn here. */
enum { LONGEST_GAP = MAX_FRAME_CELLS + 2 * LEAF_CELLS };

bool walk_down(FrameWalk *walk, Cell **end)
{
    *end = NULL;
    for (unsigned gap = 0; walk->chunk && walk->at != walk->stop && gap < 2 * LONGEST_GAP; gap++) {
        const Cell *first = chunk_cells(walk->chunk);
        if (walk->at <= first) {
            walk->at = walk->chunk->top_below;
            walk->chunk = chunk_below(walk->chunk);
            *end = NULL;
            continue;
        }
        const Cell cell = *(volatile Cell *)--walk->at;
        if (!*end && cell & CELL_HOLDS_SITE) {
            *end = walk->at + 1;
        } else if (*end && cell_is_unit(cell) && walk->at > first) {
            walk->at--;
            return true;
        }
    }
    return false;
}

bool walk_from_leaf(FrameWalk *walk, Cell **end)
{
    if (!walk->chunk || !(walk->at[FRAME_HEADER_CELLS] & CELL_HOLDS_SITE))
        return walk_down(walk, end);
    for (*end = walk->at + FRAME_HEADER_CELLS; *end < walk->at + LEAF_CELLS && **end & CELL_KIND_MASK;)
        ++*end;
    return true;
}
