#include "cli/process/child.h"

#include "abi/files.h"
#include "cli/command.h"
#include "format/run_records.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

static char *output;
static gboolean keeps_arguments;

const GOptionEntry argument_options[] = {
    {"keep-arguments", 0, 0, G_OPTION_ARG_NONE, &keeps_arguments,
     "Record programs' arguments, which whoever gets the data can then read", NULL},
    {0},
};

const GOptionEntry folder_options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
     "The data folder to record in ($" DATA_VARIABLE ", or " DATA_DEFAULT ")", "DATA"},
    {0},
};

bool child_has_folder(void)
{
    return output;
}

/* One folder serves the whole run, so %p is this process's id. */
char *child_choose_folder(void)
{
    const char *variable = g_getenv(DATA_VARIABLE);
    g_autoptr(GString) path = g_string_new(output ? output : variable && *variable ? variable : DATA_DEFAULT);
    g_autofree char *pid = g_strdup_printf("%d", getpid());
    if (!output) {
        g_string_replace(path, "%p", pid, 0);
        g_string_replace(path, "%h", g_get_host_name(), 0);
        g_string_replace(path, "%%", "%", 0);
    }
    g_autofree char *here = g_get_current_dir();
    return g_path_is_absolute(path->str) ? g_strdup(path->str) : g_build_filename(here, path->str, NULL);
}

/* See RUN_MEMORY_FILE. The descriptor stays open for as long as we run. */
static void publish_variables(void)
{
    g_autoptr(GString) entries = g_string_new("");
    for (char **entry = environ; *entry; entry++)
        if (g_str_has_prefix(*entry, VARIABLE_PREFIX))
            g_string_append_len(entries, *entry, (gssize)strlen(*entry) + 1);
    const int descriptor = memfd_create(RUN_MEMORY_FILE, MFD_CLOEXEC);
    struct rlimit limit;
    getrlimit(RLIMIT_LOCKS, &limit);
    limit.rlim_cur =
        (rlim_t)RUN_LIMIT_TAG << RUN_LIMIT_TAG_SHIFT | (rlim_t)descriptor << RUN_LIMIT_FIELD_BITS | (rlim_t)getpid();
    if (write(descriptor, entries->str, entries->len) != (ssize_t)entries->len || setrlimit(RLIMIT_LOCKS, &limit))
        say("a program that is started with a cleared environment will not be counted: %s", g_strerror(errno));
}

/* We may have been started by a test of another run. */
static void leave_test(void)
{
    g_unsetenv(TEST_VARIABLE);
    g_unsetenv(EACH_TEST_VARIABLE);
    struct rlimit limit;
    if (!getrlimit(RLIMIT_RSS, &limit) && limit_is_ticket(limit.rlim_cur))
        setrlimit(RLIMIT_RSS, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

void child_set_environment(const char *folder, const Run *run)
{
    g_autoptr(GString) pattern = g_string_new(folder);
    g_string_replace(pattern, "%", "%%", 0);
    g_autofree char *variable = run_record_variable(run);
    g_setenv(DATA_VARIABLE, pattern->str, true);
    g_setenv(RUN_VARIABLE, variable, true);
    if (keeps_arguments)
        g_setenv(ARGUMENTS_VARIABLE, "1", true);
    leave_test();
    if (run->runner == RUNNER_SUITE)
        g_setenv(EACH_TEST_VARIABLE, "1", true);
    publish_variables();
}

/* The key is in no data, so the digest cannot be used to check a guess. It lasts until the machine restarts. */
static uint64_t digest_of(const char *line)
{
    g_autofree char *key = NULL;
    if (!g_file_get_contents(BOOT_ID_FILE, &key, NULL, NULL))
        key = g_uuid_string_random();
    g_autofree char *digest = g_compute_hmac_for_string(G_CHECKSUM_SHA256, (guchar *)key, strlen(key), line, -1);
    digest[ID_DIGITS] = '\0';
    return g_ascii_strtoull(digest, NULL, 16);
}

Run *child_describe(char **command, const char *label)
{
    g_autofree char *line = g_strjoinv(" ", command);
    /* A first word that names no program is a slip, such as NAME=VALUE or a whole line in quotes. */
    g_autofree char *program = g_find_program_in_path(command[0]),
                    *name = g_strndup(command[0], program ? strlen(command[0]) : strcspn(command[0], " ="));
    const bool is_whole = keeps_arguments || !g_strcmp0(g_getenv(ARGUMENTS_VARIABLE), "1") || g_str_equal(name, line);
    Run *run = run_new((uint64_t)g_random_int() << 32 | g_random_int() | 1, label, is_whole ? line : name);
    run->arguments = is_whole ? 0 : digest_of(line);
    run->started_ns = (uint64_t)g_get_real_time() * 1000;
    run->times = 1;
    return run;
}

static void become(char **environment, char **command, bool output_to_stderr)
{
    if (output_to_stderr)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    execvpe(command[0], command, environment);
    const int cause = errno;
    say("cannot run %s: %s", command[0], g_strerror(cause));
    _exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

/* Returns when one of the signals is pending. */
static void attend(const ChildMonitor *monitor, int signals)
{
    struct pollfd sources[] = {{signals, POLLIN, 0}, {monitor->descriptor, POLLIN, 0}};
    while (!sources[0].revents)
        if (poll(sources, G_N_ELEMENTS(sources), -1) > 0 && sources[1].revents)
            monitor->on_ready(monitor->context);
}

static int wait_and_forward(pid_t child, const sigset_t *signals, const ChildMonitor *monitor)
{
    int status = 0;
    const int pending = monitor ? signalfd(-1, signals, SFD_CLOEXEC) : -1;
    while (monitor && monitor->reap ? !monitor->reap(monitor->context, &status) : !waitpid(child, &status, WNOHANG)) {
        if (pending >= 0)
            attend(monitor, pending);
        siginfo_t signal;
        if (sigwaitinfo(signals, &signal) <= 0 || signal.si_signo == SIGCHLD)
            continue;
        /* A terminal's signals come from the kernel, and have reached the child already. */
        if (signal.si_code != SI_KERNEL)
            kill(child, signal.si_signo);
        if (monitor)
            monitor->on_signal(monitor->context);
    }
    if (pending >= 0)
        close(pending);
    return status;
}

void child_run(char **command, bool output_to_stderr, const ChildMonitor *monitor, Run *run)
{
    child_run_in(environ, command, output_to_stderr, monitor, run);
}

void child_run_in(char **environment, char **command, bool output_to_stderr, const ChildMonitor *monitor, Run *run)
{
    static const int watched[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(watched); i++)
        sigaddset(&signals, watched[i]);
    sigprocmask(SIG_BLOCK, &signals, &before);
    void (*const on_child)(int) = signal(SIGCHLD, SIG_DFL);

    const int gate = monitor && monitor->on_start ? eventfd(0, EFD_CLOEXEC) : -1;
    const pid_t child = fork();
    if (child > 0 && gate >= 0) {
        monitor->on_start(monitor->context, child);
        eventfd_write(gate, 1);
    }
    if (!child && gate >= 0)
        eventfd_read(gate, &(eventfd_t){0});
    if (gate >= 0)
        close(gate);
    if (!child) {
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &before, NULL);
        become(environment, command, output_to_stderr);
    }
    if (child < 0)
        say("cannot run %s: %s", command[0], g_strerror(errno));
    const int status = child < 0 ? W_EXITCODE(EXIT_CANNOT_RUN, 0) : wait_and_forward(child, &signals, monitor);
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
