#include "trace/watch.h"

#include "environment.h"
#include "folder.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/un.h>

enum { PLACE_BITS = 18, FIRST_RUNS = 4, ALWAYS = UINT8_MAX };

/* A thread asks this often anyway, so that a violation between idle probes is not found only when the program ends. */
enum { MOST_UNASKED = 1 << 14 };

static struct sockaddr_un watcher;
static _Thread_local unsigned unasked __attribute__((tls_model("initial-exec")));

/* By a hash of a probe's address: how often it has asked. */
static uint8_t *asked;
static const void **places;

void watch_prepare(void)
{
    static _Atomic bool is_prepared;
    if (is_prepared)
        return;
    runtime_lock();
    const char *path = folder_prepare() ? environment_variable(WATCHER_VARIABLE) : NULL;
    for (size_t i = 0; path && path[i] && i + 1 < sizeof watcher.sun_path; i++)
        watcher.sun_path[i] = path[i];
    places = path ? (const void **)map_private(NULL, (sizeof *places + sizeof *asked) << PLACE_BITS) : NULL;
    asked = places ? (uint8_t *)(places + (1 << PLACE_BITS)) : NULL;
    if (path && !places)
        folder_report(-ENOMEM);
    watcher.sun_family = places ? AF_UNIX : 0;
    is_prepared = true;
    runtime_unlock();
}

bool watch_is_on(void)
{
    return watcher.sun_family;
}

static uint8_t *times_asked(const void *place)
{
    const uint64_t index = bucket_of((uintptr_t)place, PLACE_BITS, true);
    if (places[index] != place && asked[index] != ALWAYS)
        asked[index] = 0;
    places[index] = place;
    return &asked[index];
}

bool watch_wants(const void *place)
{
    return *times_asked(place) != FIRST_RUNS || ++unasked >= MOST_UNASKED;
}

void watch_ask(const void *place, const WatchQuestion *question)
{
    const SignalSet signals = signals_block();
    uint8_t answer = WATCH_IDLE;
    const long line = SYSTEM(socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC);
    if (line >= 0 && !SYSTEM(connect, line, &watcher, sizeof watcher) &&
        SYSTEM(sendto, line, question, sizeof *question, MSG_NOSIGNAL) > 0)
        while (SYSTEM(read, line, &answer, 1) == -EINTR)
            continue;
    if (line >= 0)
        SYSTEM(close, line);
    uint8_t *times = times_asked(place);
    /* An idle probe that asked only because it was time has nothing to do with the answer. */
    if (*times < FIRST_RUNS)
        *times = answer == WATCH_IDLE ? *times + 1 : ALWAYS;
    unasked = 0;
    signals_restore(signals);
    if (answer == WATCH_STOP)
        SYSTEM(tgkill, SYSTEM(getpid, 0), SYSTEM(gettid, 0), SIGSTOP);
}
