#include "format/live_recorders.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define SOCKET_PREFIX "recorder-"

enum { PATIENCE_MS = 60000 };

/* A socket's address is too short for many paths. */
static struct sockaddr_un address_of(int folder, const char *name)
{
    struct sockaddr_un address = {AF_UNIX, ""};
    g_snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", folder, name);
    return address;
}

/* Containers that share a folder may give their processes the same ids. */
static const char *own_name(void)
{
    static char name[sizeof SOCKET_PREFIX + 8];
    if (!*name)
        g_snprintf(name, sizeof name, SOCKET_PREFIX "%08x", g_random_int());
    return name;
}

int live_recorder_open(const char *folder)
{
    const int place = open(folder, O_PATH | O_CLOEXEC);
    int listener = place < 0 ? -1 : socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const struct sockaddr_un address = address_of(place, own_name());
    if (listener >= 0 &&
        (bind(listener, (const struct sockaddr *)&address, sizeof address) || listen(listener, SOMAXCONN))) {
        close(listener);
        listener = -1;
    }
    if (place >= 0)
        close(place);
    return listener;
}

void live_recorder_close(const char *folder, int listener)
{
    g_autofree char *path = g_build_filename(folder, own_name(), NULL);
    unlink(path);
    if (listener >= 0)
        close(listener);
}

/* The answer is that it hangs up. */
static void ask(int folder, const char *name)
{
    const struct sockaddr_un address = address_of(folder, name);
    const int line = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (line < 0)
        return;
    if (!connect(line, (const struct sockaddr *)&address, sizeof address))
        poll(&(struct pollfd){line, POLLIN, 0}, 1, PATIENCE_MS);
    close(line);
}

void live_recorders_ask(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    const int place = entries ? open(folder, O_PATH | O_CLOEXEC) : -1;
    for (const char *name = NULL; place >= 0 && (name = g_dir_read_name(entries));)
        if (g_str_has_prefix(name, SOCKET_PREFIX))
            ask(place, name);
    if (place >= 0)
        close(place);
}
