#include "format/folder/slots_1.h"

#include "format/container.h"

/* It has a page to itself, and page-aligned extents follow. */
typedef struct {
    FileHeader file;
    uint64_t directory; /* The offset of the Extent array. */
    uint32_t directory_capacity;
    uint32_t extent_count;
    uint32_t frame_bytes; /* How much of the frame store the owner has used. */
    uint32_t losses;
    SlotOwner owner;
} ThreadSlotHeader;

typedef enum {
    EXTENT_COUNTERS = 1, /* Keyed by unit id. */
    EXTENT_FRAMES,       /* Keyed by its offset in the frame store. */
    EXTENT_OVERFLOW,
} ExtentKind;

typedef struct {
    uint64_t key;
    uint64_t offset;
    uint64_t bytes;
    uint32_t kind;
    uint32_t check;
} Extent;

/* Frames that started in the last page of a full store overwrote each other. */
enum { FRAME_STORE_BYTES = 32 << 20, READABLE_FRAME_BYTES = FRAME_STORE_BYTES - PAGE_BYTES };

uint64_t death_id(uint64_t slot, const SlotOwner *owner)
{
    return file_check(slot, owner, offsetof(SlotOwner, thread));
}

static void read_frames(Recording *recording, const SlotOwner *owner, const uint8_t *bytes, size_t size)
{
    RecordedThread *thread =
        recording_add_thread(recording, &(Tenant){.owner = *owner, .state = TENANT_ACTIVE}, owner->thread);
    const size_t readable = owner->frames_shared ? 0 : MIN(size, READABLE_FRAME_BYTES);
    recording->losses |= frames_decode(recording->source, bytes, readable, &thread->decoded);
    thread->truncated = size > readable && frames_are_in(bytes + readable, size - readable);
    if (thread->truncated)
        recording->losses |= owner->frames_shared ? LOSS_SHARED_FRAMES : LOSS_TOO_DEEP;
    recording->run = owner->run;
}

static bool read_table(int descriptor, const Extent *extent, Recording *recording, GError **error)
{
    const FrameSource *source = &recording->source;
    const Unit *unit = extent->kind == EXTENT_COUNTERS ? source->find_unit(extent->key, source->context) : NULL;
    if (!unit && extent->kind != EXTENT_OVERFLOW)
        return true;
    g_autofree uint64_t *words = g_malloc(extent->bytes);
    return read_at(descriptor, words, extent->bytes, extent->offset, error) &&
           recording_add_table(recording, unit, words, extent->bytes, error);
}

static bool read_extents(int descriptor, const ThreadSlotHeader *header, const Extent *extents, Recording *recording,
                         GError **error)
{
    g_autofree uint8_t *frames = g_malloc0(header->frame_bytes);
    for (const Extent *extent = extents; extent < extents + header->extent_count; extent++) {
        if (extent->kind == EXTENT_FRAMES && extent->key < header->frame_bytes &&
            !read_at(descriptor, frames + extent->key, MIN(extent->bytes, header->frame_bytes - extent->key),
                     extent->offset, error))
            return false;
        if (!read_table(descriptor, extent, recording, error))
            return false;
    }
    read_frames(recording, &header->owner, frames, header->frame_bytes);
    return true;
}

bool slot_1_read(int descriptor, uint64_t id, uint64_t size, Recording *recording, GError **error)
{
    ThreadSlotHeader header;
    if (!read_at(descriptor, &header, sizeof header, 0, error))
        return false;
    if (header.extent_count > header.directory_capacity || header.frame_bytes > FRAME_STORE_BYTES ||
        header.losses > UINT8_MAX || header.owner.frames_shared > 1)
        return fail(error, "corrupt: its header contradicts itself");
    if (header.directory > size || header.extent_count * sizeof(Extent) > size - header.directory)
        return fail(error, "truncated to %" G_GUINT64_FORMAT " bytes", size);
    g_autofree Extent *extents = g_new0(Extent, (gsize)header.extent_count + 1); /* Never null. */
    if (!read_at(descriptor, extents, header.extent_count * sizeof *extents, header.directory, error))
        return false;
    uint64_t total = 0;
    for (const Extent *extent = extents; extent < extents + header.extent_count; extent++) {
        if (extent->check != file_check(FILE_CHECK_SEED, extent, offsetof(Extent, check)) >> 32)
            return fail(error, "corrupt: its directory's checksum does not match");
        total += MIN(extent->bytes, size);
        if (extent->offset > size || extent->bytes > size - extent->offset || total > size)
            return fail(error, "truncated to %" G_GUINT64_FORMAT " bytes", size);
    }
    recording->origin = id;
    recording->losses = header.losses;
    return read_extents(descriptor, &header, extents, recording, error);
}

bool death_file_decode(GBytes *file, uint64_t id, Recording *recording, GError **error)
{
    g_autoptr(GBytes) body = file_body(file, FILE_DEATH, error);
    if (!body)
        return false;
    size_t size = 0;
    const SlotOwner *owner = g_bytes_get_data(body, &size);
    if (size < sizeof *owner)
        return fail(error, "corrupt: it names no process");
    recording->origin = id;
    recording->source.version = 1;
    read_frames(recording, owner, (const uint8_t *)(owner + 1), size - sizeof *owner);
    return true;
}
