#include "model/profile/snapshot.h"

#include "base/order.h"

#include <xxhash.h>

/* A packed count is a byte with its kind, its function if that is not the last one's, and then three varints. */
enum { NEW_FUNCTION = 0x80, MORE_BITS = 0x80, VARINT_BITS = 7 };

uint64_t snapshot_id(uint64_t origin, uint64_t run, uint64_t since)
{
    const uint64_t words[] = {origin, run, since};
    return XXH3_64bits(words, sizeof words);
}

Snapshot *snapshot_new(uint64_t origin, uint64_t run, uint64_t since)
{
    return g_memdup2(&(Snapshot){origin, run, since, since, g_bytes_new(NULL, 0), counts_new()}, sizeof(Snapshot));
}

void snapshot_free(Snapshot *snapshot)
{
    g_bytes_unref(snapshot->packed);
    g_array_unref(snapshot->pending);
    g_free(snapshot);
}

static uint8_t *put_varint(uint8_t *at, uint64_t number)
{
    for (; number >= MORE_BITS; number >>= VARINT_BITS)
        *at++ = (uint8_t)(number | MORE_BITS);
    *at++ = (uint8_t)number;
    return at;
}

static bool get_varint(const uint8_t **at, const uint8_t *end, uint64_t *number)
{
    *number = 0;
    for (unsigned shift = 0; *at < end && shift < 64; shift += VARINT_BITS) {
        const uint8_t byte = *(*at)++;
        *number |= (uint64_t)(byte & (MORE_BITS - 1)) << shift;
        if (byte < MORE_BITS)
            return true;
    }
    return false;
}

static GBytes *pack(const Counts *counts)
{
    GByteArray *bytes = g_byte_array_new();
    for (guint i = 0; i < counts->len; i++) {
        const Count *count = &g_array_index(counts, Count, i);
        const bool is_new = !i || count->function != count[-1].function;
        uint8_t record[2 * sizeof *count] = {(uint8_t)(count->kind | (is_new ? NEW_FUNCTION : 0))};
        memcpy(record + 1, &count->function, sizeof count->function);
        uint8_t *end = record + 1 + (is_new ? sizeof count->function : 0);
        end = put_varint(put_varint(put_varint(end, count->path), count->site), count->count);
        g_byte_array_append(bytes, record, (guint)(end - record));
    }
    g_autoptr(GBytes) roomy = g_byte_array_free_to_bytes(bytes);
    return g_bytes_new(g_bytes_get_data(roomy, NULL), g_bytes_get_size(roomy));
}

bool snapshot_unpack(const Snapshot *snapshot, Counts *counts)
{
    size_t size = 0;
    const uint8_t *at = g_bytes_get_data(snapshot->packed, &size), *end = size ? at + size : at;
    for (Count count = {0}; at < end; g_array_append_val(counts, count)) {
        const uint8_t first = *at++;
        const size_t function_bytes = first & NEW_FUNCTION ? sizeof count.function : 0;
        count.kind = first & (NEW_FUNCTION - 1);
        if (count.kind >= COUNT_KIND_COUNT || (size_t)(end - at) < function_bytes)
            return false;
        memcpy(&count.function, at, function_bytes);
        at += function_bytes;
        uint64_t site = 0;
        if (!get_varint(&at, end, &count.path) || !get_varint(&at, end, &site) || !get_varint(&at, end, &count.count))
            return false;
        count.site = (NodeId)site;
    }
    return true;
}

Counts *snapshot_reopen(Snapshot *snapshot)
{
    snapshot_unpack(snapshot, snapshot->pending);
    counts_tidy(snapshot->pending);
    g_bytes_unref(snapshot->packed);
    snapshot->packed = g_bytes_new(NULL, 0);
    snapshot->until = snapshot->since;
    return snapshot->pending;
}

void snapshot_seal(Snapshot *snapshot)
{
    if (!snapshot->pending->len)
        return;
    g_autoptr(GArray) counts = snapshot_reopen(snapshot);
    /* A prefix goes when its path finishes, and a cost is only measured. */
    for (guint i = 0; i < counts->len; i++) {
        const Count *count = &g_array_index(counts, Count, i);
        snapshot->until += count_is_prefix(count) || count->kind == COUNT_COST ? 0 : count->count;
    }
    g_bytes_unref(snapshot->packed);
    snapshot->packed = pack(counts);
    snapshot->pending = counts_new();
}

int snapshot_compare(const Snapshot *left, const Snapshot *right)
{
    int order = COMPARE(left->until, right->until);
    order = order ? order : COMPARE(g_bytes_get_size(left->packed), g_bytes_get_size(right->packed));
    return order ? order : g_bytes_compare(left->packed, right->packed);
}
