#include "trace/stream.h"

#include "pool.h"
#include "registers.h"
#include "spare.h"
#include "system.h"
#include "trace/owners.h"
#include "trace/roster.h"
#include "trace/watch.h"

#include <pthread.h>

_Thread_local TraceCursor footpath_trace;

static _Thread_local struct {
    Lock lock;              /* Only to block signals. */
    TraceFiles *files;      /* Null until the thread has logged. */
    uint8_t *hidden_cursor; /* The real one, while probes are kept from using theirs. */
    bool wants_frames;
    uint64_t parent, fork_name; /* Of its last fork; in a child, until it has files. */
} stream __attribute__((tls_model("initial-exec")));

static pthread_key_t exit_key;
static bool has_exit_key;

/* Where tokens go that are not kept, and marks when there is no chunk. Threads share it. */
static uint8_t *spare_chunk(void)
{
    static uint8_t room[6 * CHUNK_BYTES];
    const uintptr_t alignment = 2 * (uintptr_t)CHUNK_BYTES;
    return room + (alignment - (uintptr_t)room % alignment) + CHUNK_BYTES;
}

static bool has_room(const uint8_t *cursor)
{
    return (uintptr_t)cursor & CHUNK_BYTES;
}

static void send_probes_to_runtime(void)
{
    footpath_trace.cursor = spare_chunk() + CHUNK_BYTES;
}

static bool is_cursor_hidden(void)
{
    return watch_is_on() || stream.wants_frames;
}

static uint8_t **real_cursor(void)
{
    return is_cursor_hidden() ? &stream.hidden_cursor : &footpath_trace.cursor;
}

bool stream_wants_frames(void)
{
    return stream.wants_frames;
}

void stream_take_frames(void)
{
    const bool was_hidden = is_cursor_hidden();
    stream.wants_frames = false;
    if (was_hidden && !is_cursor_hidden()) {
        footpath_trace.cursor = stream.hidden_cursor;
        stream.hidden_cursor = NULL;
    }
}

static uint8_t *own_chunk(void)
{
    return stream.files ? stream.files->chunk : NULL;
}

/* It may call calloc, which may have probes. */
__attribute__((noinline)) static void seal_at_thread_exit(void)
{
    Vectors vectors;
    vectors_save(&vectors);
    pthread_setspecific(exit_key, &exit_key);
    vectors_restore(&vectors);
}

/* A signal handler may have done so already. */
static void turn_chunk(void)
{
    if (spare_is_resolving()) {
        footpath_trace.cursor = spare_chunk();
        return;
    }
    lock_take(&stream.lock);
    if (!stream.files && (stream.files = owners_take_files())) {
        stream.files->header.parent = stream.parent;
        stream.files->header.forked_from = stream.parent ? stream.fork_name : 0;
    }
    const bool is_full = !has_room(*real_cursor()), had_chunk = own_chunk();
    if (is_full) {
        if (stream.files)
            trace_files_turn(stream.files);
        watch_prepare();
        stream.wants_frames = own_chunk() && roster_bytes_kept();
        send_probes_to_runtime();
        *real_cursor() = own_chunk() ? own_chunk() : spare_chunk();
    }
    lock_release(&stream.lock);
    if (!had_chunk && own_chunk() && has_exit_key)
        seal_at_thread_exit();
}

/* What lies past the chunk's end goes first: only a zero within it keeps a signal handler from taking it as full. */
static void fill(volatile uint8_t *place, const uint8_t *bytes, size_t count)
{
    const size_t room = CHUNK_BYTES - (uintptr_t)place % CHUNK_BYTES;
    for (size_t i = room; i < count; i++)
        place[i] = bytes[i];
    for (size_t i = 0; i < count && i < room; i++)
        place[i] = bytes[i];
}

void stream_append(const uint8_t *bytes, size_t count)
{
    for (;; turn_chunk()) {
        uint8_t *place = (uint8_t *)count;
        __asm__ volatile("xaddq %0, %1" : "+r"(place), "+m"(*real_cursor()));
        if (has_room(place)) {
            fill(place, bytes, count);
            break;
        }
    }
    /* The probes' own cursor must not creep back into a chunk. */
    if (is_cursor_hidden())
        send_probes_to_runtime();
}

void stream_note(TokenKind kind, uint64_t small, uint64_t large)
{
    uint8_t note[NOTE_BYTES];
    note[0] = (uint8_t)kind;
    digits_write(note + 1, SMALL_NUMBER_BYTES, small);
    digits_write(note + 1 + SMALL_NUMBER_BYTES, LARGE_NUMBER_BYTES, large);
    stream_append(note, sizeof note);
}

void stream_show_watcher(const void *place)
{
    if (!watch_is_on())
        return;
    const TraceFiles *files = stream.files;
    if (own_chunk() && watch_wants(place))
        watch_ask(place, &(WatchQuestion){files->header.stream, files->chunk_id, files->header.sequence});
}

static void seal(bool ends_thread)
{
    lock_take(&stream.lock);
    const size_t taken = (size_t)(*real_cursor() - own_chunk());
    trace_files_seal(stream.files, taken < CHUNK_BYTES ? taken : CHUNK_BYTES);
    if (ends_thread)
        owners_note_exit(stream.files);
    stream.hidden_cursor = NULL;
    send_probes_to_runtime();
    lock_release(&stream.lock);
}

static void on_thread_exit(void *unused)
{
    (void)unused;
    if (stream.files)
        seal(true);
}

void stream_start_process(void)
{
    has_exit_key = !pthread_key_create(&exit_key, on_thread_exit);
}

void stream_set_ending(bool on_purpose)
{
    runtime_lock();
    /* A child of vfork shares this memory with a process that goes on. */
    const bool is_own_process = SYSTEM(getpid, 0) == pool_process()->process;
    if (is_own_process)
        roster_set_ending(on_purpose);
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
    stream_note(TOKEN_FORK, 0, name);
    stream.fork_name = name;
}

void stream_after_fork_in_child(void)
{
    roster_after_fork_in_child();
    owners_after_fork_in_child();
    if (!stream.files)
        return;
    stream.parent = stream.files->header.stream;
    trace_files_forget(stream.files);
    stream.files = NULL;
    stream.hidden_cursor = NULL;
    send_probes_to_runtime();
}

void stream_end_resolver(void)
{
    footpath_trace.cursor = NULL;
}
