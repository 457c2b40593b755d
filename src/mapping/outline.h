/* Turns the outlines that the front end gives into maps. */
#pragma once

#include "mapping/marks.h"

/* As hook_outline_node, for a front end that has its notes as Marks. Null only joins or forks. */
uint32_t outline_add_node(const Mark *mark);

/*
 * Returns an array of Units, one for each file that has outlines. A header's are the same in every object that includes
 * it, so that the linker keeps one copy. The main file's leave out what `compiled` has.
 */
GPtrArray *outlines_take(const Unit *compiled);
