#include "analysis/spectra/suspects.h"

#include "analysis/spectra/combinations.h"
#include "analysis/spectra/nearest_runs.h"
#include "model/map/call_table.h"
#include "model/project/edge_counts.h"
#include "model/project/test_code.h"

/* A faulty condition often goes one way in every run. The weight is from seeded faults. */
#define WEIGHT_OF_UNRUN_CODE 5

const char *const level_names[SUSPECT_LEVEL_COUNT] = {"paths", "branches", "lines"};

static void add_line(GArray *lines, const char *file, Position at, uint32_t more)
{
    for (uint32_t line = at.line; at.file == file && line - at.line <= MIN(more, UINT8_MAX); line++)
        if (!lines->len || g_array_index(lines, uint32_t, lines->len - 1) != line)
            g_array_append_val(lines, line);
}

/* Adds the lines from `node` up to the next branch or join, and with `takes_branch` that branch's too. */
static void add_block(GArray *lines, const char *file, const Function *function, NodeId node, bool takes_branch)
{
    const Graph *graph = function->graph;
    for (bool goes_on = true; goes_on;) {
        const Step *step = &function->steps[node];
        const bool is_branch = graph_out_degree(graph, node) > 1;
        if (step_is_code(step->kind) && (takes_branch || !is_branch))
            add_line(lines, file, step->at, step->more_lines);
        goes_on = graph_out_degree(graph, node) == 1;
        node = goes_on ? graph->edges[graph->first_edge[node]].to : node;
        goes_on = goes_on && graph->in_degree[node] == 1;
    }
}

static PathEvent chief_event(const GArray *events)
{
    guint chosen = 0;
    for (guint i = 0; i < events->len; i++)
        chosen = choice_at(g_array_index(events, PathEvent, i)).decision ? i : chosen;
    return g_array_index(events, PathEvent, chosen);
}

static GArray *lines_of(const GArray *events)
{
    const char *file = event_place(chief_event(events)).file;
    GArray *lines = g_array_new(false, false, sizeof(uint32_t));
    for (guint i = 0; i < events->len; i++) {
        const PathEvent event = g_array_index(events, PathEvent, i);
        const Step *step = event_step(event);
        if (event.edge != NO_EDGE || event.stops)
            add_line(lines, file, event_place(event), 0);
        if (!event.stops && !step_is_end(step->kind))
            add_block(lines, file, event.function,
                      event.edge == NO_EDGE ? event.node : event.function->graph->edges[event.edge].to, false);
    }
    return lines;
}

/* That a path ended as paths do says nothing, and nor does a stop in a callee that has a path of its own to show. */
static bool is_worth_naming(PathEvent event, const CallTable *calls)
{
    const Step *step = event_step(event);
    if (event.stops)
        return step->kind != STEP_CALL || (*step->callee && !call_table_callee(calls, event.function, event.node));
    return event.edge != NO_EDGE || step->kind == STEP_ENTRY || step->kind == STEP_CATCH;
}

/* By node, if it has a way out that no run took: the share of its function's steps that are later and never ran. */
static double *unrun_shares(const FunctionProfile *profiled)
{
    const Graph *graph = profiled->function->graph;
    g_auto(EdgeCounts) counts = edge_counts_of(profiled);
    double *shares = g_new0(double, graph->node_count), unrun = 0;
    for (NodeId node = graph->node_count; node--; unrun += !counts.steps[node])
        for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
            shares[node] = counts.edges[edge] ? shares[node] : unrun / graph->node_count;
    return shares;
}

static void add_combinations(SuspectRanking *ranking, const FunctionProfile *profiled, const GArray *found,
                             const CallTable *calls, const GArray *pairs)
{
    g_autofree double *unrun = unrun_shares(profiled);
    for (guint i = 0; i < found->len; i++) {
        const Combination *one = &g_array_index(found, Combination, i);
        if (one->events->len == 1 && !is_worth_naming(g_array_index(one->events, PathEvent, 0), calls))
            continue;
        Suspect suspect = {profiled,
                           g_array_copy(one->events),
                           lines_of(one->events),
                           one->example,
                           one->score.failed,
                           one->score.passed,
                           .score = one->score.value,
                           .parted_pairs = pairs_parted_by(pairs, one->runs)};
        const PathEvent chief = chief_event(one->events);
        suspect.code_weight =
            suspect.lines->len * (1 + (chief.edge == NO_EDGE ? 0 : WEIGHT_OF_UNRUN_CODE * unrun[chief.node]));
        g_array_append_val(ranking->suspects, suspect);
    }
}

static bool starts_block(const Graph *graph, EdgeId way_in)
{
    return graph->in_degree[graph->edges[way_in].to] > 1 || graph_out_degree(graph, graph->edges[way_in].from) > 1;
}

/* Code where ways join goes with no single decision, so with `only_joins` this adds what decisions leave out. */
static void add_blocks(SuspectRanking *ranking, const FunctionProfile *profiled, const PathSpectrum *path_spectra,
                       const Scorer *scorer, const GArray *pairs, bool only_joins)
{
    const Function *function = profiled->function;
    const Graph *graph = function->graph;
    g_autofree RunSet *runs = g_new0(RunSet, graph->node_count * scorer->words);
    g_autofree const Path **examples = g_new0(const Path *, graph->node_count);
    for (guint i = 0; i < profiled->paths->len; i++) {
        const Path *path = &path_spectra[i].counted->path;
        const bool has_failed = score_of(scorer, path_spectra[i].runs).failed;
        for (guint j = 0; j <= path->edges->len; j++) {
            const NodeId node = j ? graph->edges[g_array_index(path->edges, EdgeId, j - 1)].to : path->first;
            if (j && !starts_block(graph, g_array_index(path->edges, EdgeId, j - 1)))
                continue;
            run_set_join(runs + node * scorer->words, path_spectra[i].runs, scorer->words);
            examples[node] = has_failed ? path : examples[node];
        }
    }
    for (NodeId node = 0; node < graph->node_count; node++) {
        const StepKind kind = function->steps[node].kind;
        const bool is_join = graph->in_degree[node] > 1 && !step_has_decision(kind);
        if (!examples[node] || !step_is_code(kind) || (only_joins && !is_join))
            continue;
        const Score score = score_of(scorer, runs + node * scorer->words);
        Suspect suspect = {profiled,
                           g_array_new(false, false, sizeof(PathEvent)),
                           g_array_new(false, false, sizeof(uint32_t)),
                           examples[node],
                           score.failed,
                           score.passed,
                           .score = score.value,
                           .parted_pairs = pairs_parted_by(pairs, runs + node * scorer->words)};
        g_array_append_vals(suspect.events, &(PathEvent){function, node, NO_EDGE, false, 0}, 1);
        add_block(suspect.lines, function->steps[node].at.file, function, node, true);
        suspect.code_weight = suspect.lines->len;
        g_array_append_val(ranking->suspects, suspect);
    }
}

static bool is_in_main(const Suspect *suspect)
{
    return g_str_equal(suspect->profiled->function->symbol, "main");
}

static bool names_a_decision(const Suspect *suspect)
{
    return choice_at(suspect_event(suspect)).decision;
}

static int compare_groups(const Suspect *first, const Suspect *second)
{
    int order = COMPARE(second->change, first->change);
    order = order ? order : COMPARE(first->is_in_test, second->is_in_test);
    order = order ? order : COMPARE(second->score, first->score);
    order = order ? order : COMPARE(first->passed, second->passed);
    return order ? order : COMPARE(second->failed, first->failed);
}

/* Of equals, main is likely to be what checks the result, and more code is more likely to hold a fault. */
static int compare_ranks(const Suspect *first, const Suspect *second)
{
    int order = compare_groups(first, second);
    order = order ? order : COMPARE(is_in_main(first), is_in_main(second));
    order = order ? order : COMPARE(second->parted_pairs, first->parted_pairs);
    return order ? order : COMPARE(second->code_weight, first->code_weight);
}

/* Fewer events are more likely to be a cause. */
static int most_suspect_first(const void *left, const void *right)
{
    const Suspect *first = left, *second = right;
    int order = compare_ranks(first, second);
    order = order ? order : COMPARE(names_a_decision(second), names_a_decision(first));
    return order ? order : COMPARE(first->events->len, second->events->len);
}

static void suspect_clear(void *suspect)
{
    g_array_unref(((Suspect *)suspect)->events);
    g_array_unref(((Suspect *)suspect)->lines);
}

static Nearness nearness_of(const Suspect *suspect, const Changes *changes)
{
    const Function *function = suspect->profiled->function;
    Nearness nearness = CHANGE_ELSEWHERE;
    for (guint i = 0; changes && suspect->failed && i < changes->len; i++) {
        const ChangedFile *file = changes->pdata[i];
        if (file->path == function->at.file && changed_file_touches(file, function->at.line, function->end_line))
            nearness = CHANGE_IN_FUNCTION;
        for (guint j = 0; file->path == event_place(suspect_event(suspect)).file && j < suspect->lines->len; j++)
            if (changed_file_touches(file, g_array_index(suspect->lines, uint32_t, j),
                                     g_array_index(suspect->lines, uint32_t, j)))
                return CHANGE_ON_ITS_LINES;
    }
    return nearness;
}

/* Returns whether any was new, as the place of a crash always is. `named` has the group that last named each line. */
static bool name_lines(const Suspect *suspect, GHashTable *named)
{
    bool has_new = !suspect->lines->len || suspect_event(suspect).stops;
    for (guint i = 0; i < suspect->lines->len; i++) {
        const Position line = {event_place(suspect_event(suspect)).file, g_array_index(suspect->lines, uint32_t, i), 0};
        has_new |= GPOINTER_TO_UINT(g_hash_table_lookup(named, &line)) != suspect->group;
        g_hash_table_insert(named, g_memdup2(&line, sizeof line), GUINT_TO_POINTER(suspect->group));
    }
    return has_new;
}

/* One that names only lines which its group has named already gives nowhere new to look. */
static void drop_repeats(GArray *suspects)
{
    g_autoptr(GHashTable) named = g_hash_table_new_full(position_hash, positions_are_equal, g_free, NULL);
    Suspect *all = (Suspect *)suspects->data;
    guint kept = 0;
    for (guint i = 0; i < suspects->len; i++) {
        const Suspect suspect = all[i];
        if (name_lines(&suspect, named)) {
            all[i] = all[kept];
            all[kept++] = suspect;
        }
    }
    g_array_set_size(suspects, kept);
}

static void rank(GArray *suspects, const Profile *profile, const Spectra *spectra, const Changes *changes)
{
    g_autoptr(GHashTable) test_files = test_files_of(profile);
    Suspect *all = (Suspect *)suspects->data;
    for (guint i = 0; i < suspects->len; i++) {
        all[i].change = nearness_of(&all[i], changes);
        all[i].is_in_test =
            ((const Run *)spectra->runs->pdata[0])->runner && is_test_code(test_files, all[i].profiled->function);
    }
    g_array_sort(suspects, most_suspect_first);
    for (guint i = 0; i < suspects->len; i++)
        all[i].group = i ? all[i - 1].group + (compare_groups(&all[i - 1], &all[i]) != 0) : 1;
}

SuspectRanking suspect_ranking_of(const Profile *profile, const GPtrArray *functions, const Spectra *spectra,
                                  Formula formula, SuspectLevel level, const Changes *changes)
{
    g_auto(Scorer) scorer = scorer_of(spectra, formula);
    SuspectRanking ranking = {g_array_new(false, false, sizeof(Suspect)), scorer.failed, scorer.passed, formula};
    g_array_set_clear_func(ranking.suspects, suspect_clear);
    g_autoptr(GArray) pairs = nearest_runs_of(functions, spectra, &scorer);
    g_autoptr(CallTable) calls = call_table_new();
    for (guint i = 0; i < functions->len; i++)
        call_table_add(calls, ((const FunctionProfile *)functions->pdata[i])->unit);
    for (guint i = 0; i < functions->len; i++) {
        const FunctionProfile *profiled = functions->pdata[i];
        const PathSpectrum *path_spectra = spectra_paths(spectra, profiled);
        g_autoptr(GArray) found = path_spectra && level != SUSPECT_LEVEL_LINES
                                      ? combinations_of(profiled, path_spectra, &scorer, level == SUSPECT_LEVEL_PATHS)
                                      : NULL;
        if (found)
            add_combinations(&ranking, profiled, found, calls, pairs);
        if (path_spectra && level != SUSPECT_LEVEL_BRANCHES)
            add_blocks(&ranking, profiled, path_spectra, &scorer, pairs, level == SUSPECT_LEVEL_PATHS);
    }
    rank(ranking.suspects, profile, spectra, changes);
    drop_repeats(ranking.suspects);
    Suspect *all = (Suspect *)ranking.suspects->data;
    for (guint i = 0; i < ranking.suspects->len; i++)
        all[i].rank = i && !compare_ranks(&all[i - 1], &all[i]) ? all[i - 1].rank : i + 1;
    return ranking;
}

void suspect_ranking_clear(SuspectRanking *ranking)
{
    g_array_unref(ranking->suspects);
}

bool suspect_goes_with_failure(const Suspect *suspect, const SuspectRanking *ranking)
{
    return (uint64_t)suspect->failed * ranking->passed > (uint64_t)suspect->passed * ranking->failed;
}

PathEvent suspect_event(const Suspect *suspect)
{
    return chief_event(suspect->events);
}
