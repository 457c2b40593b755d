/*
 * The slot's file as memory. It is sparse, and is mapped ahead of need, so that a process that loses its way to the
 * folder can go on counting. Every function here needs the runtime's lock.
 */
#pragma once

#include "abi/slots.h"

/* Its id is 0, and its header is in private memory, while the process has no file. */
typedef struct {
    uint64_t id;
    SlotHeader *header; /* This mapping holds the file's lock. */
} Slot;

extern Slot slot;

/* The process opens no slot's file any more, as if the folder were out of its reach. */
extern bool slot_is_final;

/* A chunk of frames has its pages to itself, since a forked child maps its own copy over them. */
size_t chunk_span(void);

/* Starts on another file, and maps all of its blocks. The blocks of the last stay, since probes may point into them. */
long windows_open(uint64_t id, SlotHeader *header, uint64_t end);

void windows_before_fork(void);

/* Null unless one window has all of these bytes. */
void *windows_find(uint64_t offset, uint64_t bytes);

/* Maps them if need be, with some room after them. */
long windows_cover(uint64_t offset, uint64_t bytes);

/* Only makes the file so long. What is beyond the windows can still be mapped once the folder is out of reach. */
long windows_lengthen_file(uint64_t end);

/* Gives up all that lies past the last block. */
void windows_shorten_file(void);

/* Reserves the disk blocks behind mapped bytes, since a store to a hole raises SIGBUS on a full disk. */
long windows_allocate(uint64_t offset, uint64_t bytes);

/* Maps whole pages a second time, over `address`. If that is in a window, it is no longer found there. */
long windows_alias(uint64_t offset, uint64_t bytes, void *address);

/* Frees the disk blocks that hold only zeros, among these bytes of an open file. */
void windows_trim(long file, uint64_t offset, uint64_t bytes);
