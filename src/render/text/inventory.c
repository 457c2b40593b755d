#include "render/text/inventory.h"

#include "analysis/inventory/inventory.h"
#include "base/file_names.h"
#include "render/text/table.h"
#include "render/text/where.h"
#include "render/words.h"

enum { WIDEST_COMMAND = 70 };

static void print_builds(const Console *console, const Profile *profile, guint most)
{
    g_autoptr(GPtrArray) builds = builds_in_order(profile);
    Table *table = table_new((const char *const[]){"linked", ">starts", "state", "program", NULL});
    g_autoptr(GArray) listed = builds_to_list(builds, most);
    for (guint row = 0; row < listed->len; row++) {
        const guint i = g_array_index(listed, guint, row);
        const Build *build = builds->pdata[i];
        table_add(table, (char *[]){local_time(build->linked_ns), grouped(build->starts),
                                    g_strdup(build_is_replaced(builds, i) ? "rebuilt" : "newest"),
                                    printable(file_for_display(build->path))});
    }
    table_finish(console, table, "Builds");
    print_rest(console, builds->len, most, "--all");
}

static char *ending_cell(const Run *run)
{
    if (run->ending == ENDED_BY_SIGNAL)
        return signal_name(run->status);
    return run->ending == ENDED_BY_EXIT ? g_strdup_printf("exit %u", run->status) : g_strdup("not yet");
}

static void print_runs(const Console *console, const Profile *profile, guint most)
{
    g_autoptr(GPtrArray) runs = runs_in_order(profile);
    Table *table = table_new((const char *const[]){"id", "started", ">times", "ended", "label", "command", NULL});
    for (guint i = runs->len - MIN(runs->len, most); i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        table_add(table, (char *[]){short_id(run->id), local_time(run->started_ns), grouped(run->times),
                                    ending_cell(run), printable(*run->label ? run->label : "-"),
                                    printable_within(run->command, WIDEST_COMMAND)});
    }
    table_finish(console, table, "Runs of footpath run");
    print_rest(console, runs->len, most, "--all");
}

static void print_processes(const Console *console, const Profile *profile, guint most)
{
    g_autoptr(GPtrArray) processes = processes_by_interest(profile);
    Table *table = table_new((const char *const[]){"id", "started", ">process", "state", "command", NULL});
    guint count = 0; /* Those that exited come last. */
    while (count < processes->len && ((const Process *)processes->pdata[count])->fate != PROCESS_EXITED)
        count++;
    for (guint i = MIN(count, most); i--;) {
        const Process *process = processes->pdata[i];
        table_add(table, (char *[]){short_id(process->id), local_time(process->started_ns),
                                    g_strdup_printf("%u", process->pid),
                                    fate_text(process, profile_signal_of(profile, process)),
                                    printable_within(process->command, WIDEST_COMMAND)});
    }
    table_finish(console, table, "Processes that died or are running (see footpath where --run ID)");
    print_rest(console, count, most, "--all");
}

void inventory_print(const Console *console, const Profile *profile, guint most)
{
    print_builds(console, profile, most);
    print_runs(console, profile, most);
    print_processes(console, profile, most);
}
