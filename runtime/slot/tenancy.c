#include "slot/tenancy.h"

#include "mappings.h"
#include "memory.h"
#include "modules.h"
#include "process.h"
#include "slot/blocks.h"
#include "slot/claim.h"
#include "slot/windows.h"
#include "system.h"

#include <sys/mman.h>
#include <sys/resource.h>

enum { SANDBOX_ROOM = 128 << 20, SANDBOX_COPIES = 16, MOST_SIBLINGS_ASKED = 16 };

static Tenant no_tenant;
Tenant *tenant = &no_tenant;
bool tenancy_is_shared;

static Tenant *tenant_in(Block block)
{
    return block.header->kind == BLOCK_TENANT && block.header->bytes >= sizeof(BlockHeader) + sizeof(Tenant)
               ? (Tenant *)(block.header + 1)
               : NULL;
}

static Tenant *tenant_at(uint64_t offset)
{
    BlockHeader *header = offset % BLOCK_ALIGNMENT ? NULL : windows_find(offset, sizeof *header + sizeof(Tenant));
    return header ? tenant_in((Block){header, offset}) : NULL;
}

/* Null unless it is a chunk with frames. */
static Cell *frames_in(Block block)
{
    if (block.header->kind != BLOCK_FRAMES || block.header->bytes != CHUNK_OF_FRAMES_BYTES)
        return NULL;
    Cell *cells = (Cell *)((char *)block.header + FIRST_CELL_OFFSET);
    return cell_cursor_next(&(CellCursor){.cells = cells, .count = CELLS_IN_CHUNK}) ? cells : NULL;
}

/* A leaver is the tenant whose blocks are taken over, by its offset; or one of these. */
enum { NO_TENANT, EVERY_TENANT };

static bool is_left_by(Block block, uint64_t leaver)
{
    return block.header->kind != BLOCK_TENANT && (leaver == EVERY_TENANT || block.header->tenant == leaver);
}

static void mark_the_dead(uint64_t leaver)
{
    for (Block block = {NULL, 0}; blocks_next(&block);) {
        Tenant *owner = is_left_by(block, leaver) && frames_in(block) ? tenant_at(block.header->tenant) : NULL;
        if (owner && !owner->owner.ending_on_purpose)
            owner->state = TENANT_DEAD;
    }
}

static void move_in(uint64_t leaver)
{
    const Block block = blocks_take(BLOCK_TENANT, 0, sizeof(Tenant));
    blocks_tenant = block.offset;
    tenant = block.header ? (Tenant *)(block.header + 1) : &no_tenant;
    zero_bytes(tenant, sizeof *tenant);
    copy_bytes(&tenant->owner, process_description(), sizeof tenant->owner);
    __atomic_store_n(&tenant->state, TENANT_ACTIVE, __ATOMIC_RELEASE);
    for (Block other = {NULL, 0}; leaver && blocks_next(&other);)
        if (is_left_by(other, leaver) && !frames_in(other))
            blocks_adopt(other);
}

static void settle_frames(uint64_t leaver, void (*settle)(Cell *cells, size_t count))
{
    for (Block block = {NULL, 0}; blocks_next(&block);) {
        Cell *cells = is_left_by(block, leaver) ? frames_in(block) : NULL;
        const Tenant *owner = cells ? tenant_at(block.header->tenant) : NULL;
        if (!owner || owner->state == TENANT_DEAD)
            continue;
        settle(cells, CELLS_IN_CHUNK);
        blocks_adopt(block);
    }
}

static void free_tenants(uint64_t leaver)
{
    for (Block block = {NULL, 0}; blocks_next(&block);) {
        Tenant *other = leaver == EVERY_TENANT || block.offset == leaver ? tenant_in(block) : NULL;
        if (other && other != tenant && other->state == TENANT_ACTIVE) {
            other->owner.pid_namespace = 0;
            __atomic_store_n(&other->state, TENANT_FREE, __ATOMIC_RELEASE);
        }
    }
}

/* A free one has no namespace, so nobody takes it for gone before it names its new process. */
static void adopt_free_tenant(void)
{
    for (Block block = {NULL, 0}; blocks_next(&block);) {
        Tenant *other = tenant_in(block);
        uint32_t state = TENANT_FREE;
        if (other && other->state == state &&
            __atomic_compare_exchange_n(&other->state, &state, TENANT_ACTIVE, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_RELAXED)) {
            blocks_adopt(block);
            return;
        }
    }
}

/* One that has said that it is ending is likely gone, and a few others are asked. The finder erases its namespace. */
static uint64_t find_leaver(void)
{
    unsigned asked = 0;
    const uint64_t start = random_id() % (slot.header->end + 1);
    for (int round = 0; round < 2; round++) {
        for (Block block = {NULL, 0}; blocks_next(&block);) {
            Tenant *other = tenant_in(block);
            /* The parent's chunks are where the child's own are about to be mapped. */
            if (!other || other == tenant || other->state != TENANT_ACTIVE || (block.offset < start) != round ||
                (!other->owner.ending_on_purpose && asked++ >= MOST_SIBLINGS_ASKED))
                continue;
            uint32_t namespace = other->owner.pid_namespace;
            if (!process_may_be_alive(&other->owner) && namespace &&
                __atomic_compare_exchange_n(&other->owner.pid_namespace, &namespace, 0, false, __ATOMIC_ACQ_REL,
                                            __ATOMIC_RELAXED))
                return block.offset;
        }
    }
    return NO_TENANT;
}

void tenancy_begin(void (*settle)(Cell *cells, size_t count))
{
    const Slot parents = slot;
    blocks_forget();
    tenancy_is_shared = false;
    const long file = claim_slot();
    uint64_t leaver = file >= 0 ? EVERY_TENANT : NO_TENANT;
    if (file >= 0 && parents.id) {
        mappings_unmap(parents.header, PAGE_BYTES);
    } else if (file < 0 && slot.id) {
        slot.header->is_shared = tenancy_is_shared = true;
        windows_cover(0, slot.header->end);
        leaver = find_leaver();
    } else if (file < 0) {
        parents.header->losses |= LOSS_NO_ROOM;
        blocks_note_loss(file);
    }
    mark_the_dead(leaver);
    adopt_free_tenant();
    move_in(leaver);
    /* Where the lock is short, only a tenant keeps others out from here on. */
    if (file >= 0)
        SYSTEM(close, file);
    settle_frames(leaver, settle);
    free_tenants(leaver);
}

/* A child may be about to stay in the slot, and need the room. */
void tenancy_end(void)
{
    if (slot.id && !claim_has_forked() && slot.header->end >= blocks_known_end)
        windows_shorten_file();
}

static uint64_t address_space_limit(void)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    SYSTEM(prlimit64, 0, RLIMIT_AS, NULL, &limit);
    return limit.rlim_cur;
}

void tenancy_prepare_for_sandbox(void)
{
    if (slot.id)
        windows_lengthen_file(slot.header->end + SANDBOX_ROOM + SANDBOX_COPIES * modules_counter_bytes);
}

void tenancy_map_for_sandbox(void)
{
    const uint64_t wanted = SANDBOX_ROOM / 4 + SANDBOX_COPIES * modules_counter_bytes,
                   share = address_space_limit() / 32;
    blocks_keep_room(wanted < share ? wanted : share);
}
