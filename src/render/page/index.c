#include "render/page/index.h"

#include "analysis/spectra/outcomes.h"
#include "render/json/where.h"
#include "render/page/lists.h"
#include "render/text/where.h"
#include "render/words.h"

enum { HOTTEST = 10, MOST_PROCESSES = 20, MOST_FRAMES = 200 };

static const double curve_step = 1.03;

static Json *json_kinds(void)
{
    Json *kinds = json_object_new_array();
    for (CoverageKind kind = 0; kind < KIND_COUNT; kind++) {
        if (coverage_kinds[kind].is_unlisted)
            continue;
        Json *object = json_object_new_object();
        json_set(object, "title", json_text(coverage_kinds[kind].title));
        json_set(object, "is_mean", json_object_new_boolean(coverage_kinds[kind].is_mean));
        json_object_array_add(kinds, object);
    }
    return kinds;
}

static Json *json_curve(const HotPaths *hot)
{
    Json *points = json_object_new_array();
    long double weight = 0;
    for (guint count = 1, next = 1; count <= hot->ranked->len; count++) {
        weight += g_array_index(hot->ranked, HotPath, count - 1).weight;
        if (count < next && count < hot->ranked->len)
            continue;
        next = (guint)(count * curve_step) + 1;
        Json *point = json_object_new_array();
        json_object_array_add(point, json_object_new_uint64(count));
        json_object_array_add(point, page_share(hot_share(hot, weight)));
        json_object_array_add(points, point);
    }
    return points;
}

static Json *json_hot(const HotPaths *hot)
{
    Json *object = json_object_new_object(), *marks = json_object_new_array(), *hottest = json_object_new_array();
    for (int share = 0; share < SHARE_COUNT; share++) {
        Json *mark = json_object_new_object();
        json_set_number(mark, "percent", hot_percents[share]);
        json_set_number(mark, "paths", hot->paths_for_share[share]);
        json_object_array_add(marks, mark);
    }
    for (guint i = 0; i < MIN(hot->ranked->len, HOTTEST); i++) {
        const HotPath *ranked = &g_array_index(hot->ranked, HotPath, i);
        Json *path = json_object_new_object();
        json_set(path, "link", json_take_text(profiled_link(ranked->profiled)));
        json_set(path, "id", json_take_text(path_id(&ranked->counted->path)));
        json_set(path, "summary", json_take_text(path_summary(&ranked->counted->path)));
        json_set(path, "times", json_take_text(count_text(ranked->counted)));
        json_set(path, "share", page_share(hot_share(hot, ranked->weight)));
        json_object_array_add(hottest, path);
    }
    json_set(object, "by", json_text(metric_names[hot->by]));
    json_set_number(object, "paths", hot->ranked->len);
    json_set(object, "marks", marks);
    json_set(object, "curve", json_curve(hot));
    json_set(object, "hottest", hottest);
    return object;
}

static Json *json_tests(const TestIndex *index)
{
    Json *tests = json_object_new_array();
    for (guint i = 0; i < index->tests->len; i++) {
        const Run *run = test_run(index->tests->pdata[i]);
        json_object_array_add(tests, JSON_ARRAY(json_text(run->label), json_object_new_boolean(!run_has_failed(run))));
    }
    return tests;
}

static Json *json_frames(const ThreadTrace *thread, GHashTable *functions)
{
    Json *frames = json_object_new_array();
    for (guint depth = 0; depth < MIN(thread->activations->len, MOST_FRAMES); depth++) {
        const Activation *activation = &g_array_index(thread->activations, Activation, depth);
        const FunctionProfile *profiled = g_hash_table_lookup(functions, &activation->function->key);
        Json *frame = json_activation(activation, !depth && !thread->truncated);
        json_set(frame, "file", json_text(file_for_display(activation->step->at.file)));
        json_set(frame, "link", profiled ? json_take_text(profiled_link(profiled)) : NULL);
        json_set(frame, "path", activation->path.edges ? json_take_text(path_id(&activation->path)) : NULL);
        json_object_array_add(frames, frame);
    }
    return frames;
}

static Json *json_death(const Profile *profile, const Process *process, GHashTable *functions)
{
    g_autoptr(Backtrace) backtrace = backtrace_new(profile, process);
    const Run *run = g_hash_table_lookup(profile->runs, &process->run);
    Json *object = json_process(process, backtrace->signal), *threads = json_object_new_array();
    for (guint i = 0; i < backtrace->threads->len; i++) {
        const ThreadTrace *thread = &g_array_index(backtrace->threads, ThreadTrace, i);
        Json *one = json_object_new_object();
        json_set_number(one, "id", thread->id);
        json_set_number(one, "depth", thread->activations->len);
        json_set(one, "frames", json_frames(thread, functions));
        json_object_array_add(threads, one);
    }
    json_set(object, "fate", json_take_text(fate_text(process, backtrace->signal)));
    json_set(object, "label", json_text(run ? run->label : ""));
    json_set(object, "threads", threads);
    return object;
}

static void add_deaths(Json *index, const Project *project)
{
    g_autoptr(GHashTable) functions = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < project->functions->len; i++)
        g_hash_table_insert(functions, (void *)&((FunctionProfile *)project->functions->pdata[i])->function->key,
                            project->functions->pdata[i]);
    g_autoptr(GPtrArray) processes = processes_by_interest(project->profile);
    Json *deaths = json_object_new_array();
    guint count = 0;
    for (guint i = 0; i < processes->len; i++)
        if (((const Process *)processes->pdata[i])->fate != PROCESS_EXITED && ++count <= MOST_PROCESSES)
            json_object_array_add(deaths, json_death(project->profile, processes->pdata[i], functions));
    json_set(index, "deaths", deaths);
    json_set_number(index, "death_count", count);
}

Json *page_index(const PageContent *content)
{
    Json *index = NULL;
    json_object_deep_copy(content->views, &index, NULL);
    json_set(index, "title", json_text(content->title));
    json_set(index, "kinds", json_kinds());
    json_set(index, "lacks_counts", json_object_new_boolean(content->project->profile->losses & LOSS_COUNTS ? 1 : 0));
    json_set(index, "has_changes", json_object_new_boolean(scope_has_diff(content->scope)));
    json_set_number(index, "details_in_pack", DETAILS_IN_PACK);
    json_set(index, "hot", json_hot(content->hot));
    json_set(index, "tests", json_tests(content->tests));
    add_deaths(index, content->project);
    return index;
}
