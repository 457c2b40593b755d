#include "cli/child.h"

#include "cli/command.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

static void become(char **command, bool output_to_stderr)
{
    if (output_to_stderr)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    execvp(command[0], command);
    const int cause = errno;
    say("cannot run %s: %s", command[0], g_strerror(cause));
    _exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static int wait_and_forward(pid_t child, const sigset_t *signals)
{
    int status = 0;
    while (!waitpid(child, &status, WNOHANG)) {
        siginfo_t signal;
        /* A terminal's signals come from the kernel, and have reached the child already. */
        if (sigwaitinfo(signals, &signal) > 0 && signal.si_signo != SIGCHLD && signal.si_code != SI_KERNEL)
            kill(child, signal.si_signo);
    }
    return status;
}

void child_run(char **command, bool output_to_stderr, Run *run)
{
    static const int watched[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(watched); i++)
        sigaddset(&signals, watched[i]);
    sigprocmask(SIG_BLOCK, &signals, &before);
    void (*const on_child)(int) = signal(SIGCHLD, SIG_DFL);

    const pid_t child = fork();
    if (!child) {
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &before, NULL);
        become(command, output_to_stderr);
    }
    if (child < 0)
        say("cannot run %s: %s", command[0], g_strerror(errno));
    const int status = child < 0 ? W_EXITCODE(EXIT_CANNOT_RUN, 0) : wait_and_forward(child, &signals);
    run->process = (uint32_t)child;
    run->ending = WIFSIGNALED(status) ? ENDED_BY_SIGNAL : ENDED_BY_EXIT;
    run->status = (uint32_t)(WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
}

void child_share_fate(uint32_t number)
{
    fflush(stdout);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal((int)number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, (int)number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise((int)number);
}
