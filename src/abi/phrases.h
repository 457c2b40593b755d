/*
 * How a chunk's tokens are packed as phrases. A phrase is one byte, or a copy of the bytes from where an earlier phrase
 * began. That is cheaper to find than zstd's matches and shorter to name, since a program's paths repeat from their
 * starts.
 *
 * The bits run from the lowest of each byte. First come PHRASES_MARK in 8, and the number of bytes in
 * PHRASE_COUNT_BITS. Each phrase starts with a size, in an exponential Golomb code: some zeros, a one, and as many bits
 * again plus PHRASE_SIZE_BITS. Size 0 is followed by a byte. Any other is a copy of size + PHRASE_LEAST_COPY - 1 bytes,
 * and is followed by the earlier phrase's number, in as many bits as its own number has.
 */
#pragma once

enum {
    PHRASES_MARK = 'P', /* No zstd frame starts with it. */
    PHRASE_COUNT_BITS = 24,
    PHRASE_SIZE_BITS = 3,
    PHRASE_LEAST_COPY = 3,
    PHRASE_NUMBER_BITS = 14,
    MOST_PHRASES = 1 << PHRASE_NUMBER_BITS,
};
