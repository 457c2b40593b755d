#include "capture/perf/spaces.h"

Spaces *spaces_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
}

static uint64_t last_address_of(const void *mapping)
{
    return ((const Mapping *)mapping)->end - 1;
}

static guint first_ending_after(const GArray *space, uint64_t address)
{
    return first_at_least(space, last_address_of, address);
}

void spaces_map(Spaces *spaces, uint32_t process, Mapping mapping)
{
    if (mapping.start >= mapping.end)
        return;
    GArray *space = g_hash_table_lookup(spaces, GUINT_TO_POINTER(process));
    if (!space) {
        space = g_array_new(false, false, sizeof(Mapping));
        g_hash_table_insert(spaces, GUINT_TO_POINTER(process), space);
    }
    const Mapping *old = (const Mapping *)space->data;
    const guint first = first_ending_after(space, mapping.start), last = first_ending_after(space, mapping.end);
    const bool splits_last = last < space->len && old[last].start < mapping.end;
    Mapping parts[3];
    guint count = 0;
    if (first < space->len && old[first].start < mapping.start)
        parts[count++] = (Mapping){old[first].start, mapping.start, old[first].offset, old[first].module};
    parts[count++] = mapping;
    if (splits_last)
        parts[count++] =
            (Mapping){mapping.end, old[last].end, old[last].offset + mapping.end - old[last].start, old[last].module};
    if (last + splits_last > first)
        g_array_remove_range(space, first, last + splits_last - first);
    g_array_insert_vals(space, first, parts, count);
}

void spaces_fork(Spaces *spaces, uint32_t parent, uint32_t child)
{
    GArray *space = g_hash_table_lookup(spaces, GUINT_TO_POINTER(parent));
    if (!space)
        spaces_exec(spaces, child);
    else
        g_hash_table_insert(spaces, GUINT_TO_POINTER(child), g_array_copy(space));
}

void spaces_exec(Spaces *spaces, uint32_t process)
{
    g_hash_table_remove(spaces, GUINT_TO_POINTER(process));
}

const Mapping *spaces_find(Spaces *spaces, uint32_t process, uint64_t address)
{
    const GArray *space = g_hash_table_lookup(spaces, GUINT_TO_POINTER(process));
    const guint index = space ? first_ending_after(space, address) : 0;
    return space && index < space->len && g_array_index(space, Mapping, index).start <= address
               ? &g_array_index(space, Mapping, index)
               : NULL;
}
