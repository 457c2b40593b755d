#include "pool.h"

#include "environment.h"
#include "folder.h"
#include "frames.h"
#include "modules.h"
#include "overflow.h"
#include "slot_claim.h"

#include <errno.h>
#include <fcntl.h>

Slot *pool_slots;

/* What every slot of this process says of its owner. */
static SlotOwner process;

/* A program may be given any text as its name. What follows a space in one that names no file is taken for arguments.
 */
static void cut_title(char *name)
{
    char *space = name;
    while (*space && *space != ' ')
        space++;
    if (*space && SYSTEM(faccessat, AT_FDCWD, name, F_OK))
        *space = '\0';
}

/* Arguments may be secrets, so only the program's name is kept unless they are asked for. */
static void read_command(void)
{
    const long bytes = read_start("/proc/self/cmdline", process.command, sizeof process.command - 1);
    const char *wish = environment_variable(ARGUMENTS_VARIABLE);
    const bool keeps_arguments = wish && wish[0] == '1' && !wish[1];
    cut_title(process.command);
    for (long i = 0; i + 1 < bytes; i++) {
        if (!process.command[i] && keeps_arguments)
            process.command[i] = ' ';
        else if (!process.command[i])
            process.command[i + 1] = '\0';
    }
}

static void describe_process(void)
{
    static struct stat status;
    process.started_ns = now_ns();
    process.process = (uint32_t)SYSTEM(getpid, 0);
    process.pid_namespace = SYSTEM(newfstatat, AT_FDCWD, "/proc/self/ns/pid", &status, 0) ? 0 : (uint32_t)status.st_ino;
    process.run = folder_run();
    process.origin = folder_origin();
    if (!process.command[0])
        read_command();
}

const SlotOwner *pool_process(void)
{
    if (!process.process)
        describe_process();
    return &process;
}

bool pool_is_own_process(void)
{
    const long id = SYSTEM(getpid, 0);
    return id < 0 || id == process.process;
}

void pool_note_loss(void)
{
    for (Slot *slot = pool_slots; slot; slot = slot->next)
        slot->header->losses |= LOSS_NO_ROOM;
}

static void give_to_caller(Slot *slot)
{
    slot->state = SLOT_RUNNING;
    slot->thread_id = process.thread = (uint32_t)SYSTEM(gettid, 0);
    copy_bytes(&slot->header->owner, &process, sizeof process);
    slot->header->frame_bytes = slot->frame_bytes;
}

/* Puts a file behind the slot's frames and overflow tables, and clears away the last owner's frames. */
static bool move_in(Slot *slot, uint32_t frame_bytes)
{
    if (!slot_claim_file(slot, &process))
        return false;
    if (!slot->id)
        pool_note_loss();
    const uint32_t left_bytes = slot->header->frame_bytes;
    SlotFile file;
    slot_file_open(&file, slot, MAX_FRAME_EXTENTS + 1);
    slot->frame_bytes = 0;
    frames_map(&file, left_bytes > frame_bytes ? left_bytes : frame_bytes);
    overflow_map(&file);
    if (modules_are_new)
        slot_file_trim(&file);
    if (!slot_file_close(&file))
        return false;
    if (left_bytes)
        frames_inherit_from_owner(slot);
    slot->frame_bytes = frame_bytes;
    return true;
}

static size_t bytes_with_entries(uint32_t count)
{
    const size_t bytes = offsetof(Slot, probes.entries) + (count < MAX_UNITS ? count : MAX_UNITS) * sizeof(ProbeEntry);
    return (bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
}

bool pool_fit_entries(uint32_t count)
{
    const size_t bytes = bytes_with_entries(count);
    for (Slot *slot = pool_slots; slot; slot = slot->next) {
        if (slot->mapped_bytes >= bytes)
            continue;
        char *end = (char *)slot + slot->mapped_bytes;
        if (!range_claim(slot->range, end, bytes - slot->mapped_bytes) || !map_private(end, bytes - slot->mapped_bytes))
            return false;
        slot->mapped_bytes = bytes;
    }
    return true;
}

static Slot *map_slot(void)
{
    const AddressRange range = range_new(FIRST_FRAME_BYTES);
    if (!range.start)
        return NULL;
    const size_t bytes = bytes_with_entries(known_unit_count);
    char *address = range.start + FRAME_STORE_BYTES;
    Slot *slot = range_claim(range, address, bytes) ? map_private(address, bytes) : NULL;
    if (!slot) {
        range_release(range, range.start, FIRST_FRAME_BYTES);
        return NULL;
    }
    slot->range = range;
    slot->mapped_bytes = bytes;
    slot->frames = (Cell *)range.start;
    slot->claimed_frame_bytes = FIRST_FRAME_BYTES;
    return slot;
}

static Slot *new_slot(void)
{
    Slot *slot = map_slot();
    if (!slot)
        return NULL;
    if (!move_in(slot, FIRST_FRAME_BYTES)) {
        if (!slot->range.is_reserved)
            range_release(slot->range, slot->frames, slot->claimed_frame_bytes);
        range_release(slot->range, slot, slot->mapped_bytes);
        return NULL;
    }
    slot->probes.top = slot->frames;
    slot->next = pool_slots;
    return pool_slots = slot;
}

/*
 * An exiting thread may run code with probes after its last destructor, so only the kernel knows when it is done. A
 * slot whose frames contexts have shared stays marked so, since one of them may yet resume.
 */
static bool is_reusable(const Slot *slot)
{
    if (slot->state != SLOT_EXITING)
        return slot->state == SLOT_FREE;
    /* A sandbox may forbid the question. Nobody reads a slot without a file, so that can be shared. */
    const long answer = SYSTEM(tgkill, process.process, slot->thread_id, 0);
    return answer == -ESRCH || (answer && !slot->id);
}

Slot *pool_take(void)
{
    pool_process();
    Slot *slot = pool_slots;
    while (slot && !is_reusable(slot))
        slot = slot->next;
    const uint32_t frames_shared = slot && slot->header->owner.frames_shared;
    if (slot) {
        frames_abandon(slot, slot->frames, slot->probes.top, true);
        slot->probes.top = slot->frames;
    } else {
        slot = new_slot();
    }
    if (slot) {
        give_to_caller(slot);
        slot->header->owner.frames_shared = frames_shared;
    }
    return slot;
}

static bool map_counters(Slot *slot, uint32_t first, uint32_t end, uint8_t *address)
{
    SlotFile file;
    slot_file_open(&file, slot, end - first);
    for (uint32_t i = first; i < end; address += known_units[i++].bytes)
        slot_file_map(&file, EXTENT_COUNTERS, known_units[i].id, address, known_units[i].bytes);
    return slot_file_close(&file);
}

bool pool_attach(Slot *slot, uint32_t index)
{
    const uint32_t first = known_units[index].module_first, end = known_units[index].module_end;
    uint64_t bytes = 0;
    for (uint32_t i = first; i < end; i++)
        bytes += known_units[i].bytes;
    uint8_t *address = reserve_addresses(bytes ? bytes : PAGE_BYTES);
    if (!address || !map_counters(slot, first, end, address))
        return false;
    for (uint32_t i = first; i < end; address += known_units[i++].bytes)
        slot->probes.entries[i].counters = address;
    return true;
}

void pool_set_ending(bool on_purpose)
{
    if (!pool_is_own_process())
        return;
    process.ending_on_purpose = on_purpose;
    for (Slot *slot = pool_slots; slot; slot = slot->next)
        slot->header->owner.ending_on_purpose = on_purpose;
    if (on_purpose && pool_slots && pool_slots->id)
        folder_check_kept(pool_slots->id);
}

/* The parent runs on while the child moves in, so the child needs the frames as they were. */
void pool_before_fork(const Slot *own)
{
    slot_claim_before_fork();
    for (Slot *slot = pool_slots; slot; slot = slot->next) {
        if (slot != own && slot->state != SLOT_PARKED)
            continue;
        slot->frames_at_fork = map_private(NULL, slot->frame_bytes);
        if (slot->frames_at_fork)
            copy_bytes(slot->frames_at_fork, slot->frames, (size_t)(slot->probes.top - slot->frames) * sizeof(Cell));
        else
            slot->header->owner.frames_shared = true;
    }
}

static void drop_copy(Slot *slot)
{
    if (slot->frames_at_fork)
        SYSTEM(munmap, slot->frames_at_fork, slot->frame_bytes);
    slot->frames_at_fork = NULL;
}

void pool_after_fork_in_parent(void)
{
    for (Slot *slot = pool_slots; slot; slot = slot->next)
        drop_copy(slot);
}

static void move_to_child(Slot *slot)
{
    const SlotState state = slot->state;
    const uint32_t frames_shared = slot->header->owner.frames_shared;
    SlotHeader *parents = slot->header;
    move_in(slot, slot->frame_bytes);
    parents->losses |= slot->id ? 0 : LOSS_NO_ROOM;
    SYSTEM(munmap, parents, PAGE_BYTES);
    give_to_caller(slot);
    slot->state = state;
    slot->header->owner.frames_shared = frames_shared;
    frames_inherit_from_parent(slot, slot->frames_at_fork, (size_t)(slot->probes.top - slot->frames));
    drop_copy(slot);

    for (uint32_t first = FIRST_UNIT; first < known_unit_count; first = known_units[first].module_end)
        if (slot->probes.entries[first].counters)
            map_counters(slot, first, known_units[first].module_end, slot->probes.entries[first].counters);
}

void pool_after_fork_in_child(void)
{
    slot_claim_in_child();
    modules_are_new = false;
    describe_process();
    for (Slot **link = &pool_slots; *link;) {
        if ((*link)->frames_at_fork) {
            move_to_child(*link);
            link = &(*link)->next;
        } else {
            *link = (*link)->next;
        }
    }
}
