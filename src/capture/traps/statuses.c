#include "capture/traps/statuses.h"

#include <glib.h>
#include <sys/wait.h>

/* A thread, its status, and so on. */
static GQueue kept = G_QUEUE_INIT;

pid_t statuses_poll(int *status)
{
    if (!kept.length)
        return waitpid(-1, status, __WALL | WNOHANG);
    const pid_t id = GPOINTER_TO_INT(g_queue_pop_head(&kept));
    *status = GPOINTER_TO_INT(g_queue_pop_head(&kept));
    return id;
}

pid_t statuses_wait_for(pid_t wanted, int *status)
{
    pid_t id = 0;
    while ((id = waitpid(-1, status, __WALL)) > 0 && id != wanted) {
        g_queue_push_tail(&kept, GINT_TO_POINTER(id));
        g_queue_push_tail(&kept, GINT_TO_POINTER(*status));
    }
    return id;
}
