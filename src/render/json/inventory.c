#include "render/json/inventory.h"

#include "analysis/inventory/inventory.h"
#include "render/json/where.h"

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
    g_autoptr(GPtrArray) builds = builds_in_order(profile);
    Json *array = json_object_new_array();
    g_autoptr(GArray) listed = builds_to_list(builds, most);
    for (guint row = 0; row < listed->len; row++) {
        const guint i = g_array_index(listed, guint, row);
        const Build *build = builds->pdata[i];
        Json *object = json_object_new_object();
        json_set(object, "program", json_text(build->path));
        json_set(object, "linked", json_time(build->linked_ns));
        json_set_number(object, "starts", build->starts);
        json_set(object, "newest", json_object_new_boolean(!build_is_replaced(builds, i)));
        json_object_array_add(array, object);
    }
    return array;
}

Json *json_inventory(const Profile *profile, guint most)
{
    g_autoptr(GPtrArray) runs = runs_in_order(profile);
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
