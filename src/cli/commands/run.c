#include "cli/command.h"
#include "cli/process/child.h"
#include "cli/process/sampling.h"
#include "cli/runners/each_test.h"
#include "format/data.h"
#include "format/run_records.h"
#include "render/json/inventory.h"
#include "render/text/where.h"

#include <signal.h>

enum { SHELL_SIGNAL_STATUS = 128 };

static char *label;
static gboolean fresh, each_test;

/* The command itself if it has frames; otherwise the last of its descendants to die, as when it is a shell. */
static void print_death(const char *folder, const Run *run)
{
    g_autoptr(Profile) profile = data_read(folder, NULL);
    if (!profile)
        return;
    g_autoptr(GPtrArray) processes = processes_by_interest(profile);
    const Process *chosen = NULL;
    for (guint i = 0; i < processes->len; i++) {
        const Process *process = processes->pdata[i];
        const Run *own = g_hash_table_lookup(profile->runs, &process->run);
        const bool is_of_run = process->run == run->id || (own && own->parent == run->id);
        if (is_of_run && process->fate == PROCESS_DIED && (!chosen || process->pid == run->process))
            chosen = process;
    }
    if (!chosen)
        return;
    g_autoptr(Backtrace) backtrace = backtrace_new(profile, chosen);
    const Console console = console_for(stderr);
    fputs("footpath: ", stderr);
    where_print(&console, backtrace, NULL, false);
}

static bool run_and_record(Invocation *invocation, GError **error)
{
    if (label && !*label)
        return fail(error, "--label must not be empty");
    g_autofree char *folder = child_choose_folder();
    g_autoptr(Run) run = child_describe(invocation->operands, label ? label : "");
    unsigned in_use = 0;
    g_autoptr(Suite) suite = each_test ? suite_new(run, invocation->operands, error) : NULL;
    if ((each_test && !suite) ||
        (fresh && g_file_test(folder, G_FILE_TEST_IS_DIR) && !data_reset(folder, &in_use, error)) ||
        !sampling_begin(folder, error) || !run_record_begin(folder, run, error))
        return false;

    child_set_environment(folder, run);
    if (suite)
        suite_run(suite, invocation->json);
    else
        child_run(invocation->operands, invocation->json, NULL, run);
    g_autoptr(GError) problem = NULL;
    if (suite ? !suite_record(suite, folder, &problem)
              : !run_record_end(folder, run, invocation->operands[0], &problem))
        say("%s", problem->message);
    g_clear_pointer(&suite, suite_free);
    sampling_end(folder);
    if (invocation->json)
        json_write_line(stdout, json_run(run));

    const bool by_signal = run->ending == ENDED_BY_SIGNAL;
    invocation->status = (int)run->status + (by_signal ? SHELL_SIGNAL_STATUS : 0);
    /* A closed pipe is how `program | head` is meant to end. */
    if (invocation->status > SHELL_SIGNAL_STATUS && invocation->status != SHELL_SIGNAL_STATUS + SIGPIPE)
        print_death(folder, run);
    if (by_signal)
        child_share_fate(run->status);
    return true;
}

const Command run_command = {
    .name = "run",
    .operands = "-- COMMAND...",
    .summary = "Run a command, and record all that it starts in one folder",
    .details =
        "Every program with probes that COMMAND starts adds to DATA, whichever directory it runs in. The label\n"
        "and exit status are recorded. It exits as COMMAND did, and shows where that was if a signal ended it.\n\n"
        "Examples:\n  footpath run -- make check\n  footpath run --fresh -o nightly --label parser -- ./tests/parser\n"
        "  footpath run --each-test -- ctest --test-dir build -j8\n  footpath run --time -- ./app big.input\n",
    .fewest_operands = 1,
    .most_operands = G_MAXUINT,
    .takes_command = true,
    .options =
        (const GOptionEntry[]){
            {"label", 0, 0, G_OPTION_ARG_FILENAME, &label, "Name the run, and keep its counts apart", "NAME"},
            {"each-test", 0, 0, G_OPTION_ARG_NONE, &each_test,
             "Give a run to each test of CTest, Meson, Automake, GoogleTest or Catch2", NULL},
            {"fresh", 0, 0, G_OPTION_ARG_NONE, &fresh, "Empty DATA first", NULL},
            {0},
        },
    .shared_options = {sampling_options, folder_options, argument_options},
    .run = run_and_record,
};
