#include "solve/workers.h"

#include "format/verdict_records.h"
#include "solve/machine/terms.h"
#include "solve/search.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_NO_MEMORY = 3 };

typedef struct {
    SolverTask task;
    pid_t process;
    int results; /* A file of records, each a size and then a GVariant. */
} Worker;

struct Workers {
    unsigned jobs, megabytes;
    const Limits *limits;
    TaskDone *done;
    void *context;
    GArray *running;
};

static volatile sig_atomic_t interruption;

static void note_interruption(int signal)
{
    interruption = signal;
}

static void set_handlers(void (*handler)(int))
{
    const struct sigaction action = {.sa_handler = handler};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

Workers *workers_new(unsigned jobs, unsigned megabytes, const Limits *limits, TaskDone *done, void *context)
{
    terms_start();
    set_handlers(note_interruption);
    return g_memdup2(&(Workers){jobs, megabytes, limits, done, context, g_array_new(false, false, sizeof(Worker))},
                     sizeof(Workers));
}

static void write_solver_result(const SolverResult *solved, void *file)
{
    g_autoptr(GVariant) value = g_variant_ref_sink(solver_result_encode(solved));
    const uint64_t size = g_variant_get_size(value);
    fwrite(&size, sizeof size, 1, file);
    fwrite(g_variant_get_data(value), size, 1, file);
    fflush(file);
}

static void give_up(Z3_context context G_GNUC_UNUSED, Z3_error_code code)
{
    _exit(code == Z3_MEMOUT_FAIL || strstr(Z3_get_error_msg(context, code), "memory") ? EXIT_NO_MEMORY : EXIT_FAILURE);
}

/* A function's limit is on processor time, so a busy machine does not shorten it. Z3 times each query by the clock. */
static void work(const Workers *workers, const SolverTask *task, int results)
{
    const unsigned ms = workers->limits->function_ms;
    const rlim_t bytes = (rlim_t)workers->megabytes << 20;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    set_handlers(SIG_DFL);
    close(STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_DATA, &(struct rlimit){bytes, bytes});
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {ms / 1000, ms % 1000 * 1000L}}, NULL);
    Z3_set_error_handler(z3, give_up);
    search_function(task, workers->limits, write_solver_result, fdopen(results, "w"));
    _exit(EXIT_SUCCESS);
}

static void read_solver_results(const Worker *worker)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(worker->results, false, NULL);
    const char *bytes = file ? g_mapped_file_get_contents(file) : NULL;
    uint64_t size = 0;
    for (size_t left = file ? g_mapped_file_get_length(file) : 0; left >= sizeof size; left -= sizeof size + size) {
        memcpy(&size, bytes, sizeof size);
        if (size > left - sizeof size)
            break;
        g_autoptr(GBytes) record = g_bytes_new(bytes + sizeof size, size);
        g_autoptr(GVariant) value =
            g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(SOLVER_RESULT_TYPE), record, false));
        verdicts_add(worker->task.verdicts, solver_result_decode(value));
        bytes += sizeof size + size;
    }
    close(worker->results);
}

static const char *reason_for(int status)
{
    if (interruption)
        return "the search was interrupted";
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF)
        return "its function" RAN_OUT "time";
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SUCCESS)
        return "the search stopped at the first input";
    return WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NO_MEMORY ? "the solver" RAN_OUT "memory"
                                                                      : "the solver failed; perhaps it" RAN_OUT
                                                                        "memory";
}

static void conclude(const Workers *workers, const Worker *worker, int status)
{
    const SolverTask *task = &worker->task;
    for (guint i = 0; i < task->paths->len; i++)
        verdicts_add(task->verdicts,
                     solver_result_new(g_array_index(task->paths, PathId, i), VERDICT_UNKNOWN, reason_for(status)));
    read_solver_results(worker);
    workers->done(task, interruption, workers->context);
}

static void wait_for_one(Workers *workers)
{
    for (guint i = 0; interruption && i < workers->running->len; i++)
        kill(g_array_index(workers->running, Worker, i).process, SIGKILL);
    int status = 0;
    const pid_t process = wait(&status);
    for (guint i = workers->running->len; i--;) {
        if (g_array_index(workers->running, Worker, i).process == process) {
            conclude(workers, &g_array_index(workers->running, Worker, i), status);
            g_array_remove_index(workers->running, i);
        }
    }
}

bool workers_start(Workers *workers, SolverTask task)
{
    while (workers->running->len >= workers->jobs)
        wait_for_one(workers);
    if (interruption)
        return false;
    Worker worker = {task, 0, memfd_create("findings", 0)};
    worker.process = fork();
    if (!worker.process)
        work(workers, &task, worker.results);
    if (worker.process < 0)
        conclude(workers, &worker, W_EXITCODE(EXIT_FAILURE, 0));
    else
        g_array_append_val(workers->running, worker);
    return true;
}

int workers_finish(Workers *workers)
{
    while (workers->running->len)
        wait_for_one(workers);
    set_handlers(SIG_DFL);
    g_array_unref(workers->running);
    g_free(workers);
    return interruption;
}
