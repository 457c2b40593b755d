#include "cli/process/watch.h"

#include "cli/process/child.h"

#include <errno.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { STOP_POLL_US = 1000, MOST_STOP_POLLS = 5000 };

#define SOCKET_FOLDER "footpath-XXXXXX"
#define SOCKET_NAME "watcher"

typedef struct {
    const Watch *watch;
    char *folder;
    struct sockaddr_un address;
    int listener;
    int ready;         /* An epoll set. A thread may be stopped between connecting and asking, so none is awaited. */
    GHashTable *lines; /* The descriptors of connections. */
    GHashTable *questions; /* Each stream's last one. */
    guint unit_count;
    pid_t stopped;
} WatchServer;

static void hang_up(void *line)
{
    close(GPOINTER_TO_INT(line));
}

static bool await(const WatchServer *watcher, int descriptor)
{
    return !epoll_ctl(watcher->ready, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){EPOLLIN, {.fd = descriptor}});
}

static bool open_socket(WatchServer *watcher, GError **error)
{
    char *path = watcher->address.sun_path;
    const bool fits =
        g_path_is_absolute(g_get_tmp_dir()) &&
        strlen(g_get_tmp_dir()) + sizeof "/" SOCKET_FOLDER "/" SOCKET_NAME <= sizeof watcher->address.sun_path;
    const char *parent = fits ? g_get_tmp_dir() : P_tmpdir;
    g_autofree char *folder = g_build_filename(parent, SOCKET_FOLDER, NULL);
    if (!g_mkdtemp(folder))
        return fail(error, "cannot make a folder in %s: %s\nSet TMPDIR to another place.", parent, g_strerror(errno));
    watcher->folder = g_steal_pointer(&folder);
    g_snprintf(path, sizeof watcher->address.sun_path, "%s/" SOCKET_NAME, watcher->folder);
    watcher->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    watcher->ready = epoll_create1(EPOLL_CLOEXEC);
    if (watcher->listener < 0 || watcher->ready < 0 ||
        bind(watcher->listener, (struct sockaddr *)&watcher->address, sizeof watcher->address) ||
        listen(watcher->listener, SOMAXCONN) || !await(watcher, watcher->listener))
        return fail(error, "cannot listen at %s: %s", path, g_strerror(errno));
    return true;
}

/* Processes that outlive the command get no answer, and go on. */
static void watcher_clear(WatchServer *watcher)
{
    if (watcher->folder) {
        unlink(watcher->address.sun_path);
        rmdir(watcher->folder);
    }
    if (watcher->listener >= 0)
        close(watcher->listener);
    if (watcher->ready >= 0)
        close(watcher->ready);
    g_hash_table_unref(watcher->lines);
    g_hash_table_unref(watcher->questions);
    g_free(watcher->folder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WatchServer, watcher_clear)

static void notice_new_code(WatchServer *watcher)
{
    const guint count = g_hash_table_size(watcher->watch->traces->profile->units);
    if (count != watcher->unit_count)
        watcher->watch->on_new_code(watcher->watch->context);
    watcher->unit_count = count;
}

/* A thread makes new files only when it turns to another chunk. */
static ThreadFiles *find_thread(const WatchServer *watcher, const WatchQuestion *question)
{
    TraceFolder *folder = watcher->watch->traces->folder;
    void *stream = GSIZE_TO_POINTER(question->stream);
    const WatchQuestion *last = g_hash_table_lookup(watcher->questions, stream);
    if (!last || last->chunk != question->chunk || last->sequence != question->sequence) {
        trace_folder_refresh(folder);
        g_hash_table_insert(watcher->questions, stream, g_memdup2(question, sizeof *question));
    }
    return g_hash_table_lookup(folder->by_stream, stream);
}

static CheckProgress catch_up(WatchServer *watcher, const WatchQuestion *question)
{
    const Watch *watch = watcher->watch;
    ThreadFiles *thread = find_thread(watcher, question);
    if (!thread)
        return (CheckProgress){0};
    trace_folder_refresh_process(watch->traces->folder, thread->process);
    notice_new_code(watcher);
    regeneration_catch_up(watch->traces->regeneration, thread);
    return checker_news(watch->checker, thread->info.number);
}

static bool is_under_way(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid), *text = NULL;
    const char *name_end = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;
    return name_end && name_end[1] && strchr("RSD", name_end[2]);
}

/* A SIGCONT that came before the process had stopped itself would be lost, so the user hears only afterwards. */
static void announce_stop(WatchServer *watcher, int line, CheckProgress news)
{
    struct ucred peer = {0};
    getsockopt(line, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    watcher->stopped = peer.pid;
    for (unsigned polls = 0; polls < MOST_STOP_POLLS && is_under_way(peer.pid); polls++)
        g_usleep(STOP_POLL_US);
    watcher->watch->on_stop(watcher->watch->context, (uint32_t)peer.pid, news);
}

static void answer(WatchServer *watcher, int line)
{
    WatchQuestion question;
    if (recv(line, &question, sizeof question, 0) != sizeof question)
        return;
    const CheckProgress news = catch_up(watcher, &question);
    const uint8_t reply = news.violation && !watcher->stopped ? WATCH_STOP
                          : news.is_relevant                  ? WATCH_RELEVANT
                                                              : WATCH_IDLE;
    if (send(line, &reply, sizeof reply, MSG_NOSIGNAL) > 0 && reply == WATCH_STOP)
        announce_stop(watcher, line, news);
}

static void serve(void *context)
{
    WatchServer *watcher = context;
    struct epoll_event event;
    if (epoll_wait(watcher->ready, &event, 1, 0) < 1)
        return;
    if (event.data.fd != watcher->listener) {
        answer(watcher, event.data.fd);
        g_hash_table_remove(watcher->lines, GINT_TO_POINTER(event.data.fd));
        return;
    }
    const int line = accept4(watcher->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (line >= 0 && await(watcher, line))
        g_hash_table_add(watcher->lines, GINT_TO_POINTER(line));
    else if (line >= 0)
        close(line);
}

/* A stopped process would not hear the signal that is meant to end it. */
static void wake(void *context)
{
    const WatchServer *watcher = context;
    if (watcher->stopped > 0)
        kill(watcher->stopped, SIGCONT);
}

static void refresh_process(void *id G_GNUC_UNUSED, void *process, void *folder)
{
    trace_folder_refresh_process(folder, process);
}

bool watch_command(const Watch *watch, char **command, bool output_to_stderr, Run *run, GError **error)
{
    g_auto(WatchServer) watcher = {
        .watch = watch,
        .address.sun_family = AF_UNIX,
        .listener = -1,
        .ready = -1,
        .lines = g_hash_table_new_full(NULL, NULL, hang_up, NULL),
        .questions = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    if (!open_socket(&watcher, error))
        return false;
    g_setenv(WATCHER_VARIABLE, watcher.address.sun_path, true);
    sigset_t signals;
    sigprocmask(SIG_BLOCK, NULL, &signals);
    child_run(command, output_to_stderr, &(ChildMonitor){watcher.ready, &watcher, serve, wake, NULL, NULL}, run);
    sigprocmask(SIG_SETMASK, &signals, NULL);

    /* Fates first: a process that is found to have ended has all its files in the folder. */
    g_hash_table_foreach(watch->traces->folder->processes, refresh_process, watch->traces->folder);
    trace_folder_refresh(watch->traces->folder);
    notice_new_code(&watcher);
    return true;
}
