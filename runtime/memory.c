#include "memory.h"

#include "system.h"

enum { PIECE_BYTES = 64 << 10 };

void *memory_take(size_t bytes, size_t alignment)
{
    /* A sandbox may forbid mapping more. */
    static char first_piece[PIECE_BYTES];
    static char *next = first_piece, *end = first_piece + PIECE_BYTES;
    if (-(uintptr_t)next % alignment + bytes > (size_t)(end - next)) {
        const size_t wanted = bytes + alignment + PIECE_BYTES;
        char *piece = map_private(NULL, wanted);
        if (!piece)
            return NULL;
        next = piece;
        end = piece + wanted;
    }
    next += -(uintptr_t)next % alignment + bytes;
    return next - bytes;
}
