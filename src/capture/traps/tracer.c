#include "capture/traps/tracer.h"

#include "base/error.h"
#include "capture/program_file.h"
#include "capture/traps/action.h"
#include "capture/traps/hits.h"
#include "capture/traps/interruptions.h"
#include "capture/traps/plan.h"
#include "capture/traps/statuses.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* A process that has lost its tracer would die at its next trap anyway, and of a signal that misleads. */
enum {
    TRACE_OPTIONS = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC |
                    PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL,
    MOST_EVENTS_IN_A_ROW = 4096,
    MOST_PENDING = 32,
    BURST_US = 200,
    PATIENCE_US = 2000000,
};

typedef struct {
    Recorder recorder;
    TrapCatalogue catalogue;
    RecordSink sink;
    GHashTable *tasks; /* By id. */
    pid_t command;
    bool has_ended, is_closing;
    int status;
} Tracer;

static void set_space(TracedTask *task, TracedSpace *space)
{
    if (task->space) {
        task->space->threads--;
        space_release(task->space);
    }
    task->space = space;
    if (space) {
        space->threads++;
        task->tracee.call_instruction = space->call_instruction;
    }
}

static void task_free(void *data)
{
    TracedTask *task = data;
    set_space(task, NULL);
    g_clear_pointer(&task->action, g_rc_box_release);
    if (task->status_file >= 0)
        close(task->status_file);
    g_free(task);
}

static TracedTask *task_of(const Tracer *tracer, pid_t id)
{
    TracedTask *task = g_hash_table_lookup(tracer->tasks, GINT_TO_POINTER(id));
    if (!task) {
        task = g_memdup2(&(TracedTask){.tracee = {.id = id, .memory = -1}, .status_file = -1}, sizeof *task);
        g_hash_table_insert(tracer->tasks, GINT_TO_POINTER(id), task);
    }
    return task;
}

static void let_go(const Tracer *tracer, const TracedTask *task, int signal)
{
    ptrace(PTRACE_DETACH, task->tracee.id, NULL, signal);
    g_hash_table_remove(tracer->tasks, GINT_TO_POINTER(task->tracee.id));
}

/* A trap that has been hit may not have been told of yet. */
static bool has_pending_trap(const TracedTask *task)
{
    siginfo_t pending[MOST_PENDING];
    const long count =
        ptrace(PTRACE_PEEKSIGINFO, task->tracee.id, &(struct __ptrace_peeksiginfo_args){0, 0, MOST_PENDING}, pending);
    bool has = false;
    for (long i = 0; i < count; i++)
        has |= pending[i].si_signo == SIGILL && pending[i].si_code > 0;
    return has;
}

static void take_event(Tracer *tracer, pid_t id, int status);

static void resume(Tracer *tracer, TracedTask *task, int signal)
{
    if (task->tracee.has_status) {
        task->tracee.has_status = false;
        take_event(tracer, task->tracee.id, task->tracee.status);
    } else if (task->call.stage != CALL_NOT_RESUMED) {
        ptrace(PTRACE_SYSCALL, task->tracee.id, NULL, signal);
    } else if (tracer->is_closing && !has_pending_trap(task)) {
        if (task->space)
            hits_settle(task);
        let_go(tracer, task, signal);
    } else {
        task->tracee.is_in_call = false;
        ptrace(PTRACE_CONT, task->tracee.id, NULL, signal);
    }
}

/* A new task waits until it has stopped and its parent has told of it, in either order. */
static void start_child(Tracer *tracer, TracedTask *child)
{
    if (!child->is_announced || !child->has_stopped)
        return;
    const bool is_forked = child->space && child->space->memory < 0;
    if (child->space)
        space_open(child->space, &child->tracee);
    if (is_forked && tracer->is_closing)
        space_close(child->space);
    resume(tracer, child, 0);
}

static void take_clone(Tracer *tracer, const TracedTask *parent)
{
    unsigned long id = 0;
    if (ptrace(PTRACE_GETEVENTMSG, parent->tracee.id, NULL, &id))
        return;
    const uint64_t flags = tracee_clone_flags(&parent->tracee);
    TracedTask *child = task_of(tracer, (pid_t)id);
    child->is_announced = true;
    child->action =
        flags & CLONE_SIGHAND ? g_rc_box_acquire(parent->action) : g_rc_box_dup(sizeof *child->action, parent->action);
    if (parent->space)
        set_space(child, flags & CLONE_VM ? g_rc_box_acquire(parent->space) : space_new(parent->space));
    start_child(tracer, child);
}

/* One that changes its rights has been denied them, for being traced. So it starts again, untraced. */
static bool leaves_program_alone(const Tracer *tracer, TracedTask *task)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", task->tracee.id), *path = g_file_read_link(link, NULL);
    g_autoptr(GError) error = NULL;
    bool changes_rights = false;
    if (program_can_be_traced(link, path ? path : link, &changes_rights, &error))
        return false;
    code_modules_note_unfollowed(tracer->catalogue.modules, path ? path : link, error->message);
    if (changes_rights && space_find_call(task->space, &task->tracee))
        tracee_repeat_exec(&task->tracee);
    return true;
}

/* The thread that has called exec takes the id of its process. */
static void take_exec(Tracer *tracer, TracedTask *task)
{
    unsigned long former = 0;
    ptrace(PTRACE_GETEVENTMSG, task->tracee.id, NULL, &former);
    if (former && (pid_t)former != task->tracee.id)
        g_hash_table_remove(tracer->tasks, GINT_TO_POINTER((pid_t)former));
    const bool ignores = task->action && task->action->handler == (uintptr_t)SIG_IGN;
    g_clear_pointer(&task->action, g_rc_box_release);
    task->action = g_rc_box_dup(sizeof *task->action, &(SignalAction){.handler = ignores});
    task->new_block = NULL;
    task->tracee.is_in_call = true;
    task->call.stage = CALL_NOT_RESUMED;
    set_space(task, space_new(NULL));
    space_open(task->space, &task->tracee);
    if (tracer->is_closing || leaves_program_alone(tracer, task)) {
        let_go(tracer, task, 0);
        return;
    }
    if (space_load(task->space, &task->tracee, &tracer->catalogue))
        action_learn(task);
    resume(tracer, task, 0);
}

static void take_signal(Tracer *tracer, TracedTask *task, int number)
{
    siginfo_t signal = {0};
    ptrace(PTRACE_GETSIGINFO, task->tracee.id, NULL, &signal);
    /* A trap has unblocked one that was waiting, and has merged with it. That one is made to wait again. */
    const bool is_merged = number == SIGILL && signal.si_code <= 0 && task->space && action_is_lost(task);
    if (is_merged) {
        signal.si_code = ILL_ILLOPN;
        signal.si_addr = (void *)tracee_instruction(&task->tracee);
    }
    bool is_dropped = task->space && hits_take_signal(task, &signal, &tracer->catalogue);
    if (is_dropped && is_merged)
        syscall(SYS_tkill, task->tracee.id, SIGILL);
    if (!is_dropped && task->space) {
        hits_settle(task);
        is_dropped = !tracer->is_closing && interruption_resume(task, number);
        tracee_mend_interruption(&task->tracee);
    }
    if (!is_dropped && number == SIGILL)
        action_note_delivery(task);
    resume(tracer, task, is_dropped ? 0 : number);
}

/* This stop has used up any request for one, and a thread can be let go only from that. */
static void take_call_stop(Tracer *tracer, TracedTask *task)
{
    interruption_take_call_stop(task);
    if (tracer->is_closing)
        ptrace(PTRACE_INTERRUPT, task->tracee.id, NULL, 0);
    ptrace(task->call.stage == CALL_NOT_RESUMED ? PTRACE_CONT : PTRACE_SYSCALL, task->tracee.id, NULL, 0);
}

static void take_event(Tracer *tracer, pid_t id, int status)
{
    if (!WIFSTOPPED(status)) {
        g_hash_table_remove(tracer->tasks, GINT_TO_POINTER(id));
        tracer->has_ended |= id == tracer->command;
        tracer->status = id == tracer->command ? status : tracer->status;
        return;
    }
    TracedTask *task = task_of(tracer, id);
    const int event = status >> 16, signal = WSTOPSIG(status);
    if (signal == CALL_STOP) {
        take_call_stop(tracer, task);
        return;
    }
    interruption_cancel(task);
    if (!task->has_stopped) {
        task->has_stopped = true;
        start_child(tracer, task);
    } else if (event == PTRACE_EVENT_EXEC) {
        take_exec(tracer, task);
    } else if (event == PTRACE_EVENT_STOP && signal != SIGTRAP && !tracer->is_closing) {
        ptrace(PTRACE_LISTEN, id, NULL, 0);
    } else if (event == PTRACE_EVENT_STOP) {
        tracee_mend_interruption(&task->tracee);
        resume(tracer, task, 0);
    } else if (event) {
        take_clone(tracer, task);
        resume(tracer, task, 0);
    } else {
        take_signal(tracer, task, signal);
    }
}

static void start(Recorder *recorder, pid_t command)
{
    Tracer *tracer = (Tracer *)recorder;
    tracer->command = command;
    TracedTask *task = task_of(tracer, command);
    task->is_announced = task->has_stopped = true;
    task->action = g_rc_box_new0(SignalAction);
    if (ptrace(PTRACE_SEIZE, command, NULL, TRACE_OPTIONS))
        code_modules_note_unfollowed(tracer->catalogue.modules, recorder->command[0], g_strerror(errno));
    /* Each process takes a descriptor or two. The command has its own limit already. */
    struct rlimit limit;
    if (!getrlimit(RLIMIT_NOFILE, &limit))
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

/* Traps come in bursts, and waking takes longer than the next one does to come. */
static pid_t next_event(int *status, bool expects_one)
{
    const gint64 end = expects_one ? g_get_monotonic_time() + BURST_US : 0;
    pid_t id = 0;
    while (!(id = statuses_poll(status)) && g_get_monotonic_time() < end)
        sched_yield();
    return id;
}

static bool reap(Recorder *recorder, int *status)
{
    Tracer *tracer = (Tracer *)recorder;
    pid_t id = 0;
    unsigned events = 0;
    for (; events < MOST_EVENTS_IN_A_ROW && !tracer->has_ended && (id = next_event(status, events)) > 0; events++)
        take_event(tracer, id, *status);
    /* The rest must not wait for another signal. */
    if (events == MOST_EVENTS_IN_A_ROW)
        raise(SIGCHLD);
    *status = tracer->status;
    return tracer->has_ended;
}

static void drain(Recorder *recorder)
{
    const Tracer *tracer = (Tracer *)recorder;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, tracer->catalogue.plans);
    for (TrapPlan *plan = NULL; g_hash_table_iter_next(&iterator, NULL, (void **)&plan);)
        if (plan)
            hits_report(plan, tracer->sink);
}

static void close_plan(void *key G_GNUC_UNUSED, void *plan, void *unused G_GNUC_UNUSED)
{
    if (plan)
        trap_layouts_close(plan);
}

static void interrupt(void *id, void *data, void *closed)
{
    const TracedTask *task = data;
    if (task->space && g_hash_table_add(closed, task->space))
        space_close(task->space);
    ptrace(PTRACE_INTERRUPT, GPOINTER_TO_INT(id), NULL, 0);
}

/* What outlives the command goes on as if it had never been traced. A first thread that has ended never stops. */
static void let_all_go(Tracer *tracer)
{
    g_autoptr(GHashTable) closed = g_hash_table_new(NULL, NULL);
    tracer->is_closing = true;
    g_hash_table_foreach(tracer->catalogue.plans, close_plan, NULL);
    g_hash_table_foreach(tracer->tasks, interrupt, closed);
    int status = 0;
    for (const gint64 end = g_get_monotonic_time() + PATIENCE_US;
         g_hash_table_size(tracer->tasks) && g_get_monotonic_time() < end;) {
        const pid_t id = statuses_poll(&status);
        if (id > 0)
            take_event(tracer, id, status);
        else
            sched_yield();
    }
}

static void finish(Recorder *recorder, uint32_t killed G_GNUC_UNUSED)
{
    Tracer *tracer = (Tracer *)recorder;
    int status = 0;
    for (pid_t id = 0, events = 0; events < MOST_EVENTS_IN_A_ROW && (id = statuses_poll(&status)) > 0; events++)
        take_event(tracer, id, status);
    recorder->totals.still_running = g_hash_table_size(tracer->tasks);
    if (recorder->totals.still_running)
        let_all_go(tracer);
    drain(recorder);
    recorder->totals.unfollowed = tracer->catalogue.modules->unfollowed->len;
}

static void free_plan(void *plan)
{
    if (plan)
        trap_plan_free(plan);
}

static void clear(Recorder *recorder)
{
    g_hash_table_unref(((Tracer *)recorder)->tasks);
    g_hash_table_unref(((Tracer *)recorder)->catalogue.plans);
}

/* It tries on a child of its own, since Yama, a seccomp filter or another tracer may forbid it. */
static bool can_trace(GError **error)
{
    static const char unchanged = 1;
    const pid_t child = fork();
    if (!child)
        for (;;)
            pause();
    g_autofree char *path = g_strdup_printf("/proc/%d/mem", child);
    const int memory =
        child < 0 || ptrace(PTRACE_SEIZE, child, NULL, TRACE_OPTIONS) ? -1 : open(path, O_RDWR | O_CLOEXEC);
    const bool can = memory >= 0 && pwrite(memory, &unchanged, 1, (off_t)&unchanged) == 1;
    if (!can)
        fail(error,
             "traps need ptrace, and to write through /proc: %s\nAllow ptrace in the container, or use --source "
             "emulate.",
             g_strerror(errno));
    if (memory >= 0)
        close(memory);
    if (child > 0 && !kill(child, SIGKILL))
        waitpid(child, NULL, __WALL);
    return can;
}

/* Analysing one of these would take longer than many a suite, only to drop it for the programs that it starts. */
static bool is_launcher(const char *program)
{
    return g_regex_match_simple(
        "/((a|ba|da|k|z)?sh|g?make|ninja|ctest|cmake|meson|env|timeout|xargs|perl|python)[0-9.]*$", program,
        G_REGEX_RAW, 0);
}

Recorder *tracer_open(const RecordRequest *request, GError **error)
{
    g_autoptr(GPtrArray) words = program_words(request->modules->program, request->command, error);
    if (!words || !program_can_be_traced(words->pdata[0], words->pdata[0], &(bool){false}, error)) {
        g_prefix_error(error, "cannot record %s: ", request->command[0]);
        return NULL;
    }
    if (!can_trace(error))
        return NULL;
    if (is_launcher(request->modules->program))
        request->modules->program = NULL;
    Tracer *tracer = g_new(Tracer, 1);
    *tracer = (Tracer){
        {g_strdupv(request->command), g_get_environ(), {.source = SOURCE_TRAPS}, drain, finish, clear, start, reap},
        {request->modules, &tracer->recorder.totals, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_plan)},
        request->sink,
        .tasks = g_hash_table_new_full(NULL, NULL, NULL, task_free)};
    return &tracer->recorder;
}
