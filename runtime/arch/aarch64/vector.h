/* For code that has saved the vector registers. */
#pragma once

#include <arm_neon.h>
#include <stdint.h>

enum { VECTOR_BYTES = 16 };

/* A bit for each, from the lowest. */
static inline uint64_t vector_equal_bytes(const void *left, const void *right)
{
    const uint8x16_t places = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201U));
    const uint8x16_t bits = vandq_u8(vceqq_u8(vld1q_u8(left), vld1q_u8(right)), places);
    return vaddv_u8(vget_low_u8(bits)) | (uint64_t)vaddv_u8(vget_high_u8(bits)) << 8;
}
