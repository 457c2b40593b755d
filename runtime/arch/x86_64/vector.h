/* For code that has saved the vector registers. */
#pragma once

#include <emmintrin.h>
#include <stdint.h>

enum { VECTOR_BYTES = 16 };

/* A bit for each, from the lowest. */
static inline uint64_t vector_equal_bytes(const void *left, const void *right)
{
    return (uint16_t)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(left), _mm_loadu_si128(right)));
}
