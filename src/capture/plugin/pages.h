/* The plugin's side of the shared memory. */
#pragma once

#include "capture/emulation/memory.h"

extern SharedMemory *shared;

/* Returns false if footpath has gone, or is out of reach. */
bool pages_open(const char *path, uint64_t secret);

/*
 * An empty page, which is the thread's own if `owner` is null. When there is none, it counts a loss and gives private
 * memory, so that the program goes on.
 */
SharedPage *page_claim(PageKind kind, const SharedPage *owner);

/* Waits if footpath has fallen behind. */
void page_give(SharedPage *page);

/* Returns false if no answer will come. Release the page in either case. */
bool page_ask(SharedPage *page);
void page_release(SharedPage *page);

/* Marks all the threads of a process. */
void pages_set_ending(uint64_t image, bool is_on_purpose);
