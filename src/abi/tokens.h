/* What a traced thread logs: a stream of tokens. No byte of a token is zero, so the first zero is the end. */
#pragma once

#include <stdint.h>

/* A token's first byte. A number that follows it has seven bits in each byte, lowest first, and the top bit set. */
typedef enum {
    /* One byte. A probe's token tells it apart from the others that could come next. A path's id is one less. */
    TOKEN_FIRST_PROBE = 1,
    TOKEN_LAST_PROBE = 0xe7,
    TOKEN_SHARED_CALL, /* A call that is several nodes, as a destructor's may be. */
    TOKEN_LEAVE,       /* A function that logged TOKEN_ENTER returns. */

    /* Four bytes: this and a number. */
    TOKEN_ENTER,      /* From outside its unit. The number is a TracePage's code and a function's place in the page. */
    TOKEN_CASE,       /* The edge taken out of a switch that has too many for a byte each. */
    TOKEN_MAYBE_CALL, /* Which of a function's calls in hidden branches is being made. */
    TOKEN_PATH,       /* A path's id. */
    TOKEN_REPEAT,     /* Here a probe's token, and then in two bytes how often it is logged. */

    /* Eight bytes: this, a TurnPattern's index in two, and a 1 followed by the bits of some turns from first to last.
     */
    TOKEN_TURNS,

    /* Notes, which the runtime writes: this, a small number and a large one. */
    TOKEN_LONG_PATH,    /* -, a path's id. */
    TOKEN_PATH_TO_CALL, /* As TOKEN_MAYBE_CALL, and the id of the path so far. */
    TOKEN_LONG_REPEAT,  /* A probe's token, below a repeat_check; and how often. */
    TOKEN_RESUME,  /* The node after setjmp or of a catch; and its frame's depth, below its function's fingerprint. */
    TOKEN_CLEANUP, /* -, a function's fingerprint: an exception has come up to it, and its cleanups begin. */
    TOKEN_CLEANUP_CALL, /* Which of its unit's names a cleanup calls. */
    TOKEN_ABANDONED,    /* -, a depth: a call has returned to it, past deeper frames that will never return. */
    TOKEN_INTERRUPT,    /* The checkpoint that was current when a signal handler was entered. */
    TOKEN_FORK,         /* -, a name for this moment, which the child's stream has too. */
    TOKEN_PARK,         /* -, a name for the context that is being left. */
    TOKEN_UNPARK,       /* -, the name of the context that has come back. */
    TOKEN_FRAME_WORD,   /* -, a word of the thread's frames. A flight recorder lists the frames from time to time. */
    TOKEN_FRAMES,       /* Whether the innermost of those is in a call, and the depth. It ends the list. */

    TOKEN_PAD = 0xff, /* One byte that says nothing. */
} TokenKind;

enum {
    SHORT_TOKEN_BYTES = 4,
    TURNS_BYTES = 8,
    SMALL_NUMBER_BYTES = 4,
    LARGE_NUMBER_BYTES = 10,
    NOTE_BYTES = 1 + SMALL_NUMBER_BYTES + LARGE_NUMBER_BYTES,
    DIGIT_BITS = 7,
    DIGIT_FLAG = 1 << DIGIT_BITS,
    SHORT_NUMBERS = 1 << 3 * DIGIT_BITS,
    SHORT_REPEATS = 1 << 2 * DIGIT_BITS,
    MOST_PATTERNS = 1 << 2 * DIGIT_BITS,
    TURN_BITS = 5 * DIGIT_BITS,
    DEPTH_BITS = 32,
    FUNCTIONS_IN_PAGE = DIGIT_FLAG,
    MOST_PAGES = 1 << 2 * DIGIT_BITS,
};

static inline unsigned token_bytes(uint8_t first)
{
    return first < TOKEN_ENTER || first == TOKEN_PAD ? 1
           : first < TOKEN_TURNS                     ? SHORT_TOKEN_BYTES
           : first == TOKEN_TURNS                    ? TURNS_BYTES
                                                     : NOTE_BYTES;
}

static inline void digits_write(uint8_t *digits, unsigned count, uint64_t number)
{
    for (unsigned i = 0; i < count; i++, number >>= DIGIT_BITS)
        digits[i] = (uint8_t)(number | DIGIT_FLAG);
}

static inline uint64_t digits_read(const uint8_t *digits, unsigned count)
{
    uint64_t number = 0;
    while (count--)
        number = number << DIGIT_BITS | (digits[count] & (DIGIT_FLAG - 1));
    return number;
}

/* Tokens in a chunk have no checksum, and a damaged count could take years to regenerate. */
static inline uint64_t repeat_check(uint64_t times)
{
    return times * UINT64_C(0x9e3779b97f4a7c15) >> 44 << 8;
}

/* A four-byte token, as it is stored. */
static inline uint32_t short_token(TokenKind kind, uint32_t number)
{
    uint32_t token = kind;
    for (unsigned i = 1; i < SHORT_TOKEN_BYTES; i++, number >>= DIGIT_BITS)
        token |= (uint32_t)(uint8_t)(number | DIGIT_FLAG) << 8 * i;
    return token;
}
