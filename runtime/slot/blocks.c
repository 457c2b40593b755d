#include "slot/blocks.h"

#include "folder.h"
#include "memory.h"
#include "slot/windows.h"

#include <errno.h>

/* Anyone may write to the file, so what must be trusted is copied here. */
typedef struct FreeBlock {
    struct FreeBlock *next;
    Block block;
    uint32_t check;
    uint64_t key;
} FreeBlock;

enum { FREE_LISTS = 512 };

static FreeBlock *free_blocks[FREE_LISTS];
CountingBlock *counting_blocks;
uint64_t blocks_known_end;
uint64_t blocks_tenant;

void blocks_note_loss(long error)
{
    folder_report(error);
    slot.header->losses |= LOSS_NO_ROOM;
}

bool blocks_next(Block *block)
{
    const uint64_t end = slot.header->end;
    uint64_t offset = block->header ? block->offset + block->header->bytes : FIRST_BLOCK;
    for (offset = offset > block->offset ? offset : end; offset < end; offset += BLOCK_ALIGNMENT) {
        const BlockHeader *header = windows_find(offset, sizeof *header);
        if (!header || !header->kind)
            continue;
        const bool is_sound = block_is_sound(header, end - offset);
        *block = (Block){is_sound ? windows_find(offset, header->bytes) : NULL, offset};
        return block->header;
    }
    return false;
}

void blocks_adopt(Block block)
{
    FreeBlock *free = MEMORY_NEW(FreeBlock), **list = &free_blocks[block.header->check % FREE_LISTS];
    if (block.header->tenant != blocks_tenant)
        block.header->tenant = blocks_tenant;
    if (!free)
        return;
    *free = (FreeBlock){*list, block, block.header->check, block.header->key};
    *list = free;
}

static bool is_for_counts(uint32_t kind)
{
    return kind == BLOCK_COUNTERS || kind == BLOCK_OVERFLOW;
}

void blocks_disown_free(void)
{
    for (FreeBlock **list = free_blocks; list < free_blocks + FREE_LISTS; list++) {
        for (const FreeBlock *free = *list; free; free = free->next)
            if (is_for_counts(free->block.header->kind))
                free->block.header->tenant = 0;
        *list = NULL;
    }
}

void blocks_forget(void)
{
    counting_blocks = NULL;
    zero_bytes(free_blocks, sizeof free_blocks);
    blocks_known_end = 0;
}

static Block take_free(BlockKind kind, uint64_t key, uint64_t bytes)
{
    const uint32_t check = block_check(kind, key, bytes);
    for (FreeBlock **link = &free_blocks[check % FREE_LISTS]; *link; link = &(*link)->next) {
        const FreeBlock *free = *link;
        if (free->check != check || free->key != key || !windows_find(free->block.offset, bytes))
            continue;
        *link = free->next;
        return free->block;
    }
    return (Block){NULL, 0};
}

/* Other tenants may be doing the same. */
static long reserve(uint64_t bytes, uint64_t alignment, uint64_t *offset)
{
    for (uint64_t end = __atomic_load_n(&slot.header->end, __ATOMIC_ACQUIRE);;) {
        if (end < blocks_known_end || end < FIRST_BLOCK || end > UINT64_MAX / 2)
            return -ESTALE;
        *offset = (end + alignment - 1) / alignment * alignment;
        long result = windows_cover(end, *offset - end + bytes);
        result = result ? result : windows_allocate(*offset, bytes);
        if (result)
            return result;
        if (__atomic_compare_exchange_n(&slot.header->end, &end, *offset + bytes, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE)) {
            blocks_known_end = *offset + bytes;
            return 0;
        }
    }
}

static Block take(BlockKind kind, uint64_t key, uint64_t bytes)
{
    const uint64_t alignment = kind == BLOCK_FRAMES ? chunk_span() : BLOCK_ALIGNMENT,
                   room = bytes < alignment ? alignment : bytes;
    Block block = take_free(kind, key, bytes);
    /* It may have been trimmed, or copied with holes. */
    long result = block.header ? windows_allocate(block.offset, bytes) : 0;
    if (block.header && !result)
        return block;
    result = !slot.id ? -ENOENT : result ? result : reserve(room, alignment, &block.offset);
    if (result)
        blocks_note_loss(result);
    block =
        result ? (Block){memory_take(room, alignment), 0} : (Block){windows_find(block.offset, bytes), block.offset};
    if (block.header) {
        *block.header = (BlockHeader){0, block_check(kind, key, bytes), key, bytes, blocks_tenant};
        __atomic_store_n(&block.header->kind, kind, __ATOMIC_RELEASE);
    }
    return block;
}

Block blocks_take(BlockKind kind, uint64_t key, uint64_t bytes)
{
    bytes = (sizeof(BlockHeader) + bytes + BLOCK_ALIGNMENT - 1) / BLOCK_ALIGNMENT * BLOCK_ALIGNMENT;
    const Block block = take(kind, key, bytes);
    CountingBlock *counting = block.offset && is_for_counts(kind) ? MEMORY_NEW(CountingBlock) : NULL;
    if (counting) {
        counting->next = counting_blocks;
        counting->thread = footpath2_thread;
        counting->words = (const uint64_t *)(block.header + 1);
        counting->offset = block.offset + sizeof(BlockHeader);
        counting->word_count = (bytes - sizeof(BlockHeader)) / sizeof(uint64_t);
        counting_blocks = counting;
    }
    return block;
}

void blocks_keep_room(uint64_t bytes)
{
    if (slot.id)
        windows_cover(slot.header->end, bytes);
}
