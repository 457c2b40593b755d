#include "format/map/planes.h"

#include <glib.h>

/* Small differences of either sign become small numbers. */
static uint32_t zigzag(uint32_t difference)
{
    return difference << 1 ^ -(difference >> 31);
}

void *planes_of_records(const void *records, size_t count, size_t size, uint32_t rising)
{
    uint8_t *planes = g_malloc(count * size);
    for (size_t field = 0; field < size / sizeof(uint32_t); field++) {
        uint32_t last = 0;
        for (size_t i = 0; i < count; i++) {
            uint32_t value = 0;
            memcpy(&value, (const uint8_t *)records + i * size + field * sizeof value, sizeof value);
            const uint32_t stored = rising >> field & 1 ? zigzag(value - last) : value;
            last = value;
            for (size_t byte = 0; byte < sizeof stored; byte++)
                planes[(field * sizeof stored + byte) * count + i] = (uint8_t)(stored >> 8 * byte);
        }
    }
    return planes;
}

void *records_of_planes(const void *planes, size_t count, size_t size, uint32_t rising)
{
    uint8_t *records = g_malloc(count * size);
    for (size_t field = 0; field < size / sizeof(uint32_t); field++) {
        uint32_t value = 0;
        for (size_t i = 0; i < count; i++) {
            uint32_t stored = 0;
            for (size_t byte = 0; byte < sizeof stored; byte++)
                stored |= (uint32_t)((const uint8_t *)planes)[(field * sizeof stored + byte) * count + i] << 8 * byte;
            value = rising >> field & 1 ? value + (stored >> 1 ^ -(stored & 1)) : stored;
            memcpy(records + i * size + field * sizeof value, &value, sizeof value);
        }
    }
    return records;
}
