#include "trace/stream.h"

#include "process.h"
#include "spare.h"
#include "system.h"
#include "trace/manifest.h"
#include "trace/owners.h"
#include "trace/watch.h"

#include <pthread.h>

static uint8_t first_cursor = TOKEN_PAD;
_Thread_local TraceCursor footpath2_trace = {&first_cursor, 0};

/* For `interrupted`: a parked context may point into the chunk for as long as that lasts. */
enum { FOR_GOOD = 1 << HOLDER_BITS };

static _Thread_local struct {
    TraceFiles *files; /* Null until the thread has logged. */
    uint8_t *next;     /* The runtime's own cursor, or null. */
    bool wants_frames;
    /* 0, or how many holders the outermost signal handler found. They may still point into the chunk. */
    uint32_t interrupted;
    uint64_t parent, fork_name; /* Of its last fork; in a child, until it has files. */
} stream __attribute__((tls_model("initial-exec")));

static pthread_key_t exit_key;
static bool has_exit_key;
static const ScratchUser *_Atomic scratch_user;

static uint32_t holders(void)
{
    return footpath2_trace.state % (1 << HOLDER_BITS);
}

static uint8_t *own_chunk(void)
{
    return stream.files ? stream.files->chunk : NULL;
}

/* A cursor that sends every probe to the runtime, and has room for checkpoints. */
static uint8_t *closed_cursor(void)
{
    static uint8_t room[CHECKPOINT_DISTANCE + 1];
    room[0] = TOKEN_PAD;
    return room;
}

static void set_cursor(uint8_t *next)
{
    stream.next = next;
    footpath2_trace.cursor = !next || watch_is_on() || stream.wants_frames ? closed_cursor() : next;
}

bool stream_wants_frames(void)
{
    return stream.wants_frames;
}

void stream_begin_frames(void)
{
    stream.wants_frames = false;
}

static void turn_chunk(void)
{
    trace_files_turn(stream.files, stream.interrupted);
    watch_prepare();
    stream.interrupted = 0;
    stream.wants_frames = stream.files->chunk_id && manifest_bytes_kept();
}

static void take_files(void)
{
    stream.files = owners_take_files();
    if (!stream.files)
        return;
    stream.files->header.parent = stream.parent;
    stream.files->header.forked_from = stream.parent ? stream.fork_name : 0;
}

/* Returns where the next token goes, or null if there is no such place. */
static uint8_t *find_room(void)
{
    if (spare_is_resolving())
        return NULL;
    const SignalSet signals = signals_block();
    if (!stream.files)
        take_files();
    const bool had_chunk = own_chunk();
    uint8_t *place = had_chunk ? trace_files_frontier(stream.files) : NULL;
    if (stream.files && (!place || *place)) {
        turn_chunk();
        place = own_chunk();
    }
    set_cursor(place);
    signals_restore(signals);
    if (!had_chunk && place && has_exit_key)
        call_at_thread_exit(&exit_key);
    return place;
}

/* It writes as a probe does, so a signal handler deals with it in the same way. */
void stream_append(const uint8_t *bytes, size_t count)
{
    volatile uint8_t *place = *footpath2_trace.cursor ? stream.next : footpath2_trace.cursor;
    while (!place || *place) {
        place = find_room();
        if (!place) {
            set_cursor(NULL);
            return;
        }
    }
    for (size_t i = 0; i < count; i++)
        place[i] = bytes[i];
    set_cursor((uint8_t *)place + count);
}

void stream_note(TokenKind kind, uint64_t small, uint64_t large)
{
    uint8_t note[NOTE_BYTES];
    note[0] = (uint8_t)kind;
    digits_write(note + 1, SMALL_NUMBER_BYTES, small);
    digits_write(note + 1 + SMALL_NUMBER_BYTES, LARGE_NUMBER_BYTES, large);
    stream_append(note, sizeof note);
}

/* Returns the checkpoint that the holder had left. Signals must be blocked. */
static uint8_t shut_out_holders(uint32_t count)
{
    uint8_t *place = trace_files_frontier(stream.files);
    const uint8_t checkpoint = place[CHECKPOINT_DISTANCE];
    for (size_t i = 0; i < NOTE_BYTES && !place[i]; i++)
        place[i] = TOKEN_PAD;
    stream.interrupted = stream.interrupted ? stream.interrupted : count;
    return checkpoint;
}

void stream_take_over(void)
{
    if (holders() < 2 || !own_chunk())
        return;
    const SignalSet signals = signals_block();
    const uint8_t checkpoint = own_chunk() ? shut_out_holders(holders() - 1) : 0;
    signals_restore(signals);
    if (checkpoint)
        stream_note(TOKEN_INTERRUPT, checkpoint, 0);
}

void stream_come_back(void)
{
    if (stream.interrupted != FOR_GOOD && holders() <= stream.interrupted)
        stream.interrupted = 0;
}

void stream_park(void)
{
    stream.interrupted = stream.interrupted ? FOR_GOOD : 0;
}

void stream_note_aside(TokenKind kind, uint64_t small, uint64_t large)
{
    *(volatile uint32_t *)&footpath2_trace.state += 1;
    stream_take_over();
    stream_note(kind, small, large);
    *(volatile uint32_t *)&footpath2_trace.state -= 1;
}

void stream_show_watcher(const void *place)
{
    if (!watch_is_on())
        return;
    const TraceFiles *files = stream.files;
    if (own_chunk() && files->chunk_id && watch_wants(place))
        watch_ask(place, &(WatchQuestion){files->header.stream, files->chunk_id, files->header.sequence});
}

uintptr_t stream_limit(void)
{
    return *footpath2_trace.cursor ? 0 : (uintptr_t)own_chunk() + CHUNK_BYTES;
}

void stream_number_page(TracePage *page)
{
    if (page->token || spare_is_resolving())
        return;
    if (!page->unit->entry_offset)
        footpath2_register(page->unit);
    runtime_lock();
    manifest_add_page(page);
    runtime_unlock();
}

void *stream_scratch(const ScratchUser *user)
{
    const size_t bytes = user->bytes;
    scratch_user = user;
    if (!stream.files)
        find_room();
    if (stream.files && !stream.files->scratch) {
        stream.files->scratch = map_private(NULL, bytes);
        stream.files->scratch_bytes = bytes;
    }
    return stream.files ? stream.files->scratch : NULL;
}

static void flush_scratch(void)
{
    if (scratch_user)
        scratch_user->flush();
}

static void forget_scratch(void)
{
    if (scratch_user)
        scratch_user->forget();
}

static void seal(bool ends_thread)
{
    const SignalSet signals = signals_block();
    if (holders() && !ends_thread && own_chunk())
        shut_out_holders(holders());
    trace_files_seal(stream.files, stream.interrupted && !ends_thread);
    stream.interrupted = 0;
    if (ends_thread) {
        owners_note_exit(stream.files);
        forget_scratch();
    }
    set_cursor(NULL);
    signals_restore(signals);
}

static void on_thread_exit(void *unused)
{
    (void)unused;
    flush_scratch();
    if (stream.files)
        seal(true);
}

void stream_start_process(void)
{
    has_exit_key = !pthread_key_create(&exit_key, on_thread_exit);
}

void stream_set_ending(bool on_purpose)
{
    flush_scratch();
    runtime_lock();
    process_description();
    const bool is_own_process = process_is_own();
    if (is_own_process)
        manifest_set_ending(on_purpose);
    runtime_unlock();
    if (is_own_process && on_purpose && own_chunk())
        seal(false);
    if (is_own_process && on_purpose)
        owners_seal_orphans();
}

void stream_before_fork(void)
{
    if (!stream.files && !stream.parent)
        return;
    const uint64_t name = random_id();
    stream_note_aside(TOKEN_FORK, 0, name);
    stream.fork_name = name;
}

void stream_after_fork_in_child(void)
{
    manifest_after_fork_in_child();
    owners_after_fork_in_child();
    if (!stream.files)
        return;
    stream.parent = stream.files->header.stream;
    trace_files_forget(stream.files);
    forget_scratch();
    stream.files = NULL;
    stream.interrupted = 0;
    set_cursor(NULL);
}

void stream_reset_for_resolver(void)
{
    footpath2_trace = (TraceCursor){&first_cursor, 0};
}
