/* Sorting, and searching what is sorted. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Negative, zero or positive. */
#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

/* Orders pointers to 64-bit ids, or to any other uint64_t. */
static inline int compare_ids(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* In an array whose keys rise: the index of the first element whose key is `least` or more, or else the length. */
static inline guint first_at_least(const GArray *array, uint64_t (*key_of)(const void *element), uint64_t least)
{
    const size_t size = g_array_get_element_size((GArray *)array);
    guint low = 0;
    for (guint high = array->len; low < high;) {
        const guint middle = low + (high - low) / 2;
        if (key_of(array->data + middle * size) < least)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
