/* What a trace's probes call. */
#include "frames/chunks.h"
#include "system.h"
#include "trace/stream.h"

static void append_word(uint64_t bytes, const void *place)
{
    const size_t count = sizeof bytes - (size_t)__builtin_clzll(bytes) / 8;
    stream_append((const uint8_t *)&bytes, count);
    stream_show_watcher(place);
}

void footpath2_trace_overflow(uint64_t bytes, const void *resume)
{
    stream_come_back();
    append_word(bytes, resume);
}

void footpath2_trace_entry(uint64_t function, const void *resume)
{
    TracePage *page = (TracePage *)(function >> 8);
    stream_number_page(page);
    stream_take_over();
    /* Only an ifunc resolver has no token, and what it logs is dropped. Any will do to give it a cursor. */
    append_word(page->token ? page->token + ((function & UINT8_MAX) << 8) : TOKEN_LEAVE, resume);
}

/* Sets the state, and returns the depth in it. */
static uint64_t restore_state(uint64_t state)
{
    footpath2_trace.state = (uint32_t)state;
    return footpath2_trace.state >> HOLDER_BITS;
}

void footpath2_trace_note(uint64_t kind, uint64_t small, uint64_t large)
{
    if (kind == TOKEN_RESUME || kind == TOKEN_ABANDONED)
        large = large >> DEPTH_BITS << DEPTH_BITS | restore_state(large);
    else if (kind == TOKEN_UNPARK)
        small = restore_state(small);
    else if (kind == TOKEN_LONG_REPEAT)
        small |= repeat_check(large);
    stream_come_back();
    stream_note((TokenKind)kind, small, large);
    if (kind == TOKEN_PARK) {
        stream_park();
        restore_state(1);
    }
    stream_show_watcher(__builtin_return_address(0));
}

void footpath2_trace_aside(uint64_t kind, uint64_t small, uint64_t large)
{
    stream_note_aside((TokenKind)kind, small, large);
    stream_show_watcher(__builtin_return_address(0));
}

static void list_cells(const Cell *cells, const Cell *end)
{
    for (const Cell *cell = cells; cell < end; cell++)
        stream_note(TOKEN_FRAME_WORD, 0, *cell);
}

/* The last two chunks, which have some hundreds of frames. */
static void list_frames_below(const Cell *top)
{
    const Chunk *chunk = chunk_of(top), *below = chunk ? chunk_below(chunk) : NULL;
    if (below)
        list_cells(chunk_cells(below), chunk->top_below);
    if (chunk)
        list_cells(chunk_cells(chunk), top);
}

/* No signal handler may log between the token and the frames, which are as the token leaves them. */
void footpath2_trace_overflow_at(uint64_t token, const Cell *frame, const Cell *own, uint64_t count, uint64_t in_call)
{
    stream_come_back();
    if (!stream_wants_frames()) {
        append_word(token, __builtin_return_address(0));
        return;
    }
    const SignalSet signals = signals_block();
    append_word(token, __builtin_return_address(0));
    stream_begin_frames();
    const ThreadRecorder *recorder = own_recorder();
    if (!recorder || !recorder->has_switched) {
        list_frames_below(frame ? frame : thread_top());
        list_cells(own, own + count);
        stream_note(TOKEN_FRAMES, in_call, footpath2_trace.state >> HOLDER_BITS);
    }
    signals_restore(signals);
}
