#include "solve/explore/session.h"

#include "solve/explore/module.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_WAIT_MS = 10000 };

static bool build(const Workshop *workshop, const GPtrArray *units, const Catalogue *catalogue, ExplorerGoals *goals,
                  GError **error)
{
    TestedProgram built = tested_program_new();
    for (guint i = 0; i < units->len; i++)
        tested_program_add(&built, NULL, ((const ProgramUnit *)units->pdata[i])->code);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < units->len; i++) {
        g_autofree char *name = g_strdup_printf("unit-%u.bc", i);
        g_ptr_array_add(arguments, workshop_file(workshop, name));
        if (!module_write(units->pdata[i], &built, catalogue, goals, arguments->pdata[i]))
            return fail(error, "cannot write %s", (const char *)arguments->pdata[i]);
    }
    g_autofree char *executor = g_build_filename(workshop->library_folder, "libfootpath-executor.a", NULL),
                    *program = workshop_file(workshop, "executor"), *said = NULL;
    const char *const rest[] = {
        executor, "-w",   "-fsanitize=address", "-no-pie", "-Wl,--allow-multiple-definition,-z,nostart-stop-gc",
        "-o",     program};
    for (size_t i = 0; i < G_N_ELEMENTS(rest); i++)
        g_ptr_array_add(arguments, g_strdup(rest[i]));
    return workshop_compile(workshop, true, arguments, &said) || fail(error, "%.*s", (int)strcspn(said, "\n"), said);
}

static void die_with_parent(void *unused G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

bool session_open(Session *session, const Workshop *workshop, const GPtrArray *units, const Catalogue *catalogue,
                  ExplorerGoals *goals, GError **error)
{
    if (!build(workshop, units, catalogue, goals, error))
        return false;
    const size_t size = sizeof(SharedPlan) + goals->all->len * sizeof(uint32_t);
    const int memory = memfd_create("plan", MFD_CLOEXEC);
    int requests[2], replies[2];
    if (ftruncate(memory, (off_t)size) || pipe2(requests, O_CLOEXEC) || pipe2(replies, O_CLOEXEC))
        return fail(error, "%s", g_strerror(errno));
    *session =
        (Session){mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0), requests[1], replies[0], 0, false};
    session->plan->goal_count = goals->all->len;
    g_autofree char *program = workshop_file(workshop, "executor");
    g_auto(GStrv) environment =
        workshop_environment("handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0:alloc_dealloc_mismatch=0:"
                             "new_delete_type_mismatch=0:detect_stack_use_after_return=0");
    const int own[] = {memory, requests[0], replies[1]},
              theirs[] = {PLAN_DESCRIPTOR, REQUEST_DESCRIPTOR, REPLY_DESCRIPTOR};
    const bool has_started = g_spawn_async_with_pipes_and_fds(
        workshop->folder, (const char *const[]){program, NULL}, (const char *const *)environment,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, die_with_parent, NULL, -1,
        -1, -1, own, theirs, G_N_ELEMENTS(own), &session->process, NULL, NULL, NULL, error);
    /* The read end of the requests stays open here, so that an executor that has died raises no SIGPIPE. */
    close(memory);
    close(replies[1]);
    return has_started;
}

void session_close(const Session *session)
{
    close(session->requests);
    close(session->replies);
    kill(session->process, SIGKILL);
    waitpid(session->process, NULL, 0);
}

PlanEnding session_run(Session *session, const CallSequence *sequence)
{
    SharedPlan *plan = session->plan;
    plan->hit_count = 0;
    if (session->is_lost || !sequence_plan(sequence, plan))
        return PLAN_REFUSED;
    plan->ending = PLAN_CRASHED;
    char byte = 0;
    session->is_lost = write(session->requests, &byte, 1) != 1 ||
                       poll(&(struct pollfd){session->replies, POLLIN, 0}, 1, LONGEST_WAIT_MS) != 1 ||
                       read(session->replies, &byte, 1) != 1;
    /* The code may have written anywhere. */
    const bool is_sound = plan->hit_count <= plan->goal_count && plan->ending <= PLAN_CRASHED;
    plan->hit_count = is_sound ? plan->hit_count : 0;
    /* Only the last call may throw: a test's objects would not be made after it. */
    if (session->is_lost || !is_sound || (plan->ending == PLAN_THREW && plan->last_call + 1 != sequence->count))
        return PLAN_REFUSED;
    return (PlanEnding)plan->ending;
}
