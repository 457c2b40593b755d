/* One random test of lz4: it compresses a block in one of several ways, may damage it, and decompresses it. */
#include "case.h"

#include <lz4.h>

enum { HISTORY = 256, LARGEST = 4096 };

static char input[HISTORY + LARGEST], history[HISTORY], packed[2 * LARGEST], unpacked[2 * LARGEST];

static void fill(int size)
{
    for (int at = 0; at < size;) {
        const int reach = below(2) ? 16 : 600, distance = at && below(3) ? below(at < reach ? at : reach) + 1 : 0;
        for (int left = below(below(8) ? 24 : 400) + 1; left > 0 && at < size; left--, at++)
            input[at] = (char)(distance ? input[at - distance] : below(256));
    }
    for (int i = 0; i < HISTORY; i++)
        history[i] = input[i];
}

static int compress(int way, const char *block, int size)
{
    const int room = below(4) ? LZ4_compressBound(size) : below(size + 16);
    if (way == 0)
        return LZ4_compress_fast(block, packed, size, room, below(4));
    if (way == 1)
        return LZ4_compress_destSize(block, packed, &size, room);
    LZ4_stream_t *stream = LZ4_createStream();
    LZ4_loadDict(stream, way == 2 ? input : history, HISTORY);
    const int result = LZ4_compress_fast_continue(stream, block, packed, size, room, 1);
    LZ4_freeStream(stream);
    return result;
}

static void test(void)
{
    const int size = below(1 << (below(8) + 5)), way = below(4);
    fill(HISTORY + size);
    const int length = compress(way, input + HISTORY, size);
    observe_bytes(packed, length);
    if (length > 0 && !below(8))
        packed[below(length)] = (char)below(256);
    const int room = below(8) ? size + below(2) * 100 : below(size + 1);
    const int result = way > 1    ? LZ4_decompress_safe_usingDict(packed, unpacked, length, room, history, HISTORY)
                       : below(3) ? LZ4_decompress_safe(packed, unpacked, length, room)
                                  : LZ4_decompress_safe_partial(packed, unpacked, length, below(size + 1), room);
    observe_bytes(unpacked, result);
}

int main(int argc, char **argv)
{
    return run_case(argc, argv, test);
}
