/* What both the stubs and the tracer must know of a jump's bytes and of the stack. */
#pragma once

#include <stdint.h>

enum { RED_ZONE = 128 };

/* Hints and the like. */
static inline const uint8_t *skip_prefixes(const uint8_t *bytes)
{
    while (*bytes == 0x2e || *bytes == 0x3e || *bytes == 0xf2)
        bytes++;
    return bytes;
}
