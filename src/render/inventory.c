#include "render/inventory.h"

#include "model/file_names.h"
#include "model/history.h"
#include "render/table.h"
#include "render/where.h"

enum { WIDEST_COMMAND = 70 };

static int compare_builds(const void *left, const void *right)
{
    const Build *first = *(Build *const *)left, *second = *(Build *const *)right;
    const int order = strcmp(first->path, second->path);
    return order ? order : build_compare_ages(first, second);
}

static int compare_runs(const void *left, const void *right)
{
    return COMPARE((*(Run *const *)left)->started_ns, (*(Run *const *)right)->started_ns);
}

static GPtrArray *sorted_values(GHashTable *table, GCompareFunc compare)
{
    GPtrArray *values = values_by_id(table);
    g_ptr_array_sort(values, compare);
    return values;
}

static bool is_replaced(const GPtrArray *builds, guint i)
{
    return i + 1 < builds->len && ((Build *)builds->pdata[i + 1])->path == ((Build *)builds->pdata[i])->path;
}

/* Their indexes. Those that have been replaced are the first to be left out. */
static GArray *builds_to_list(const GPtrArray *builds, guint most)
{
    GArray *listed = g_array_new(false, false, sizeof(guint));
    guint surplus = builds->len - MIN(builds->len, most);
    for (guint i = 0; i < builds->len && listed->len < most; i++) {
        if (surplus && is_replaced(builds, i))
            surplus--;
        else
            g_array_append_val(listed, i);
    }
    return listed;
}

static void print_builds(const Page *page, const Profile *profile, guint most)
{
    g_autoptr(GPtrArray) builds = sorted_values(profile->builds, compare_builds);
    Table *table = table_new((const char *const[]){"linked", ">starts", "state", "program", NULL});
    g_autoptr(GArray) listed = builds_to_list(builds, most);
    for (guint row = 0; row < listed->len; row++) {
        const guint i = g_array_index(listed, guint, row);
        const Build *build = builds->pdata[i];
        table_add(table, (char *[]){local_time(build->linked_ns), grouped(build->starts),
                                    g_strdup(is_replaced(builds, i) ? "rebuilt" : "newest"),
                                    printable(file_for_display(build->path))});
    }
    table_finish(page, table, "Builds");
    print_rest(page, builds->len, most, "--all");
}

static char *ending_cell(const Run *run)
{
    if (run->ending == ENDED_BY_SIGNAL)
        return signal_name(run->status);
    return run->ending == ENDED_BY_EXIT ? g_strdup_printf("exit %u", run->status) : g_strdup("not yet");
}

static void print_runs(const Page *page, const Profile *profile, guint most)
{
    g_autoptr(GPtrArray) runs = sorted_values(profile->runs, compare_runs);
    Table *table = table_new((const char *const[]){"id", "started", ">times", "ended", "label", "command", NULL});
    for (guint i = runs->len - MIN(runs->len, most); i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        table_add(table, (char *[]){short_id(run->id), local_time(run->started_ns), grouped(run->times),
                                    ending_cell(run), printable(*run->label ? run->label : "-"),
                                    printable_within(run->command, WIDEST_COMMAND)});
    }
    table_finish(page, table, "Runs of footpath run");
    print_rest(page, runs->len, most, "--all");
}

static void print_processes(const Page *page, const Profile *profile, guint most)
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
    table_finish(page, table, "Processes that died or are running (see footpath where --run ID)");
    print_rest(page, count, most, "--all");
}

void inventory_print(const Page *page, const Profile *profile, guint most)
{
    print_builds(page, profile, most);
    print_runs(page, profile, most);
    print_processes(page, profile, most);
}

Json *json_run(const Run *run)
{
    Json *object = json_object_new_object();
    json_set(object, "id", json_id(run->id));
    json_set(object, "label", *run->label ? json_text(run->label) : NULL);
    json_set(object, "command", json_text(run->command));
    json_set(object, "started", json_time(run->started_ns));
    json_set_number(object, "times", run->times);
    json_set(object, "status", run->ending == ENDED_BY_EXIT ? json_object_new_uint64(run->status) : NULL);
    json_set(object, "signal", run->ending == ENDED_BY_SIGNAL ? json_object_new_uint64(run->status) : NULL);
    return object;
}

static Json *json_builds(const Profile *profile, guint most)
{
    g_autoptr(GPtrArray) builds = sorted_values(profile->builds, compare_builds);
    Json *array = json_object_new_array();
    g_autoptr(GArray) listed = builds_to_list(builds, most);
    for (guint row = 0; row < listed->len; row++) {
        const guint i = g_array_index(listed, guint, row);
        const Build *build = builds->pdata[i];
        Json *object = json_object_new_object();
        json_set(object, "program", json_text(build->path));
        json_set(object, "linked", json_time(build->linked_ns));
        json_set_number(object, "starts", build->starts);
        json_set(object, "newest", json_object_new_boolean(!is_replaced(builds, i)));
        json_object_array_add(array, object);
    }
    return array;
}

Json *json_inventory(const Profile *profile, guint most)
{
    g_autoptr(GPtrArray) runs = sorted_values(profile->runs, compare_runs);
    g_autoptr(GPtrArray) processes = processes_by_interest(profile);
    Json *run_array = json_object_new_array(), *deaths = json_object_new_array(), *running = json_object_new_array();
    for (guint i = runs->len - MIN(runs->len, most); i < runs->len; i++)
        json_object_array_add(run_array, json_run(runs->pdata[i]));
    for (guint i = MIN(processes->len, most); i--;) {
        const Process *process = processes->pdata[i];
        if (process->fate != PROCESS_EXITED)
            json_object_array_add(process->fate == PROCESS_DIED ? deaths : running,
                                  json_process(process, profile_signal_of(profile, process)));
    }
    Json *object = json_object_new_object();
    json_set(object, "builds", json_builds(profile, most));
    json_set(object, "runs", run_array);
    json_set(object, "deaths", deaths);
    json_set(object, "running", running);
    return object;
}
