#include "capture/traps/action.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

uint64_t action_ignored_signals(const TracedTask *task)
{
    const uint64_t by_default = SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGURG) | SIGNAL_BIT(SIGWINCH) | SIGNAL_BIT(SIGCONT);
    g_autofree char *path = g_strdup_printf("/proc/%d/status", task->tracee.id), *text = NULL;
    char *at = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, "\nSigIgn:") : NULL;
    const uint64_t ignored = at ? strtoull(at + strlen("\nSigIgn:"), &at, 16) : 0;
    return at ? ignored | (by_default & ~strtoull(at + strlen("\nSigCgt:"), NULL, 16)) : 0;
}

/* The signals that are ignored and caught are the 31st and 32nd fields after the name. */
static bool has_action(TracedTask *task)
{
    char text[1024];
    g_snprintf(text, sizeof text, "/proc/%1$d/task/%1$d/stat", task->tracee.id);
    task->status_file = task->status_file < 0 ? open(text, O_RDONLY | O_CLOEXEC) : task->status_file;
    text[MAX(pread(task->status_file, text, sizeof text - 1, 0), 0)] = '\0';
    char *at = strrchr(text, ')');
    for (int field = 0; at && field < 31; field++)
        at = strchr(at + 1, ' ');
    const uint64_t ignored = at ? strtoull(at, &at, 10) : 0;
    return at && (ignored | strtoull(at, NULL, 10)) & SIGNAL_BIT(SIGILL);
}

void action_learn(TracedTask *task)
{
    if (has_action(task))
        tracee_call(&task->tracee, SYS_rt_sigaction, (const uint64_t[6]){SIGILL, 0, TRACEE_DATA, sizeof(uint64_t)},
                    task->action, sizeof *task->action);
}

void action_note_call(const TracedTask *task)
{
    const uint64_t address = tracee_argument(&task->tracee, 1);
    SignalAction wanted;
    if (address && space_read(task->space, address, &wanted, sizeof wanted))
        *task->action = wanted;
}

void action_note_delivery(const TracedTask *task)
{
    if (task->action->flags & SA_RESETHAND)
        task->action->handler = (uintptr_t)SIG_DFL;
}

bool action_is_lost(TracedTask *task)
{
    return task->action->handler != (uintptr_t)SIG_DFL && !has_action(task);
}

/* Only a lost handler tells that it was blocked, and not by which thread. Otherwise, a thread that blocks the other
 * faults has blocked this one too. */
void action_mend(TracedTask *task)
{
    const uint64_t others = SIGNAL_BIT(SIGFPE) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGSEGV);
    const bool is_lost = action_is_lost(task);
    SignalAction copy = *task->action;
    if (is_lost)
        tracee_call(&task->tracee, SYS_rt_sigaction, (const uint64_t[6]){SIGILL, TRACEE_DATA, 0, sizeof(uint64_t)},
                    &copy, sizeof copy);
    uint64_t mask = 0;
    ptrace(PTRACE_GETSIGMASK, task->tracee.id, sizeof mask, &mask);
    if (task->action->handler > (uintptr_t)SIG_IGN && task->space->threads == 1 ? is_lost : (mask & others) == others)
        ptrace(PTRACE_SETSIGMASK, task->tracee.id, sizeof mask, &(uint64_t){mask | SIGNAL_BIT(SIGILL)});
}
