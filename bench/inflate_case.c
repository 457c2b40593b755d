/* One random test of zlib's inflate: it unpacks a stream, which may be damaged, in pieces of a random size. */
#include "case.h"

#include <zlib.h>

enum { MOST_BYTES = 3000, ROOM = 2 * MOST_BYTES };

static unsigned char text[MOST_BYTES], packed[ROOM], unpacked[ROOM];

static int make_text(void)
{
    const int length = below(below(3) ? MOST_BYTES : 40), letters = 1 << below(9), copies = below(4);
    for (int at = 0; at < length;) {
        const int distance = at && below(8) < copies ? below(at) + 1 : 0;
        for (int left = distance ? below(40) : 1; left && at < length; left--, at++)
            text[at] = distance ? text[at - distance] : (unsigned char)below(letters);
    }
    return length;
}

static int pack(int length, int window)
{
    z_stream stream = {.next_in = text, .avail_in = (unsigned)length / 2, .next_out = packed, .avail_out = ROOM};
    gz_header header = {.name = (Bytef *)"name", .extra = text, .extra_len = 5, .hcrc = below(2)};
    deflateInit2(&stream, below(10), Z_DEFLATED, window, 8, below(5));
    if (below(2))
        deflateSetHeader(&stream, &header);
    deflate(&stream, below(2) ? Z_SYNC_FLUSH : Z_NO_FLUSH);
    stream.avail_in = (unsigned)(length - length / 2);
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return (int)stream.total_out;
}

static void test(void)
{
    const int bits = 9 + below(7), windows[] = {bits, -bits, bits + 16}, window = ONE_OF(windows);
    const int length = pack(make_text(), window), input_step = 1 << below(12), output_step = 1 << below(12);
    if (!below(6))
        packed[below(length)] ^= (unsigned char)(1 << below(8));
    z_stream stream = {.next_in = packed, .next_out = unpacked};
    int result = inflateInit2(&stream, window);
    while (result == Z_OK) {
        const int unread = length - (int)stream.total_in, room = ROOM - (int)stream.total_out;
        stream.avail_in = (unsigned)(unread < input_step ? unread : input_step);
        stream.avail_out = (unsigned)(room < output_step ? room : output_step);
        result = inflate(&stream, Z_NO_FLUSH);
    }
    observe(result);
    observe_bytes((const char *)unpacked, (long)stream.total_out);
    inflateEnd(&stream);
}

int main(int argc, char **argv)
{
    return run_case(argc, argv, test);
}
