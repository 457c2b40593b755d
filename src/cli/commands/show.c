#include "analysis/coverage/mcdc/conditions.h"
#include "cli/input/chosen_runs.h"
#include "cli/input/remap.h"
#include "cli/input/selection.h"
#include "cli/input/source_lines.h"
#include "cli/output.h"
#include "cli/show_source.h"
#include "model/project/definitions.h"
#include "render/export/dot.h"
#include "render/json/report.h"
#include "render/text/listing.h"

#include <sys/mman.h>
#include <unistd.h>

static char *path_wanted, *svg_file;
static gboolean all, lists_instantiations;

/* A path that never ran is spelled out in `unrun`. */
static bool choose_path(Listing *listing, const char *id, CountedPath *unrun, GError **error)
{
    const Function *function = listing->profiled->function;
    if (!id) {
        listing->shown = listing->hot->ranked->len ? g_array_index(listing->hot->ranked, HotPath, 0).counted : NULL;
        return true;
    }
    if (!path_init_from_id(&unrun->path, function, id, error))
        return false;
    const CountedPath *counted = profiled_find_path(listing->profiled, &unrun->path);
    listing->shown = counted ? counted : unrun;
    return true;
}

static GBytes *run_dot(const char *graph, GError **error)
{
    g_autofree char *dot = g_find_program_in_path("dot");
    if (!dot) {
        fail(error, "--svg needs Graphviz's dot, which is not on the PATH\nOn Debian: apt install graphviz");
        return NULL;
    }
    const int input = memfd_create("graph", 0);
    dprintf(input, "%s", graph);
    g_autofree char *input_path = g_strdup_printf("/dev/fd/%d", input), *svg = NULL, *complaint = NULL;
    int status = 0;
    const bool ran = g_spawn_sync(NULL, (char *[]){dot, "-Tsvg", input_path, NULL}, NULL,
                                  G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL, &svg, &complaint, &status, error);
    close(input);
    if (ran && status)
        fail(error, "%s failed\n%s", dot, g_strchomp(complaint));
    return ran && !status ? g_bytes_new(svg, strlen(svg)) : NULL;
}

static bool write_svg(const Listing *listing, GError **error)
{
    const Function *function = listing->profiled->function;
    g_auto(EdgeCounts) edge_counts = edge_counts_of(listing->profiled);
    g_autofree char *graph =
        dot_of_function(function, &edge_counts, listing->shown ? &listing->shown->path : NULL, listing->source);
    if (!graph)
        return fail(error, "%s is too large to draw: the limit is %d boxes\nWith --path, only that path is drawn.",
                    function->name, MOST_BOXES);
    progress_begin("drawing %s", function->short_name);
    g_autoptr(GBytes) svg = run_dot(graph, error);
    progress_end();
    return svg && output_write(svg_file, svg, error);
}

static void write_json(const Project *project, const Listing *listing, const char *id, HotPaths *hot,
                       const GPtrArray *functions)
{
    if (id) {
        const HotPath only = {listing->profiled, listing->shown, 0};
        g_array_prepend_val(hot->ranked, only);
    }
    report_write_json(stdout, project, hot, id ? 1 : G_MAXUINT, functions);
}

static bool show_profiled(const Invocation *invocation, const Project *project, const FunctionProfile *profiled,
                          const char *id, GError **error)
{
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    g_ptr_array_add(functions, (void *)profiled);
    g_autoptr(HotPaths) hot = hot_paths_new(functions, BY_WORK);
    g_autoptr(GArray) source = function_source_of(project->profile, profiled, source_as_built);
    const SourcePart *own = &g_array_index(source, SourcePart, 0);
    if (own->problem)
        say("%s %s; showing line numbers without source", file_for_display(own->path), own->problem);
    g_autoptr(Scope) scope =
        scope_new(functions,
                  (ScopeOptions){.ignores_markers = true, .mcdc = coverage_scope_options(project->profile).mcdc}, NULL);
    g_autoptr(GArray) conditions = conditions_of(functions, scope);
    Listing listing = {profiled, hot, NULL, source, conditions, all};

    CountedPath unrun = {0};
    const bool ready = choose_path(&listing, id, &unrun, error) && (!svg_file || write_svg(&listing, error));
    if (ready && invocation->json)
        write_json(project, &listing, id, hot, functions);
    else if (ready && !output_is_standard(svg_file))
        listing_print(&invocation->console, &listing);
    path_clear(&unrun.path);
    return ready;
}

static bool are_of_one_template(const GPtrArray *functions)
{
    g_autoptr(GPtrArray) definitions = definitions_of(functions);
    bool has_variant = false;
    for (guint i = 0; i < functions->len; i++)
        has_variant |= ((const FunctionProfile *)functions->pdata[i])->is_variant;
    return functions->len > 1 && definitions->len == 1 && !has_variant;
}

/* A function's name comes before a file's. */
static bool show_named(const Invocation *invocation, CoverageInput *input, const char *query, GError **error)
{
    const Project *project = input->loaded.project;
    g_autoptr(GPtrArray) named = select_named(project, query);
    const char *file = named->len ? NULL : find_shown_file(project, query, error);
    if (*error)
        return false;
    if (file && (path_wanted || svg_file))
        return fail(error, "--path and --svg need a function, and %s is a file", query);
    if (!named->len && !file && strchr(query, '.') && g_file_test(query, G_FILE_TEST_IS_REGULAR))
        return fail(error, "the data has no code from %s\n--objects adds code that never started.", query);
    if (are_of_one_template(named) && !path_wanted && !svg_file) {
        g_ptr_array_set_size(input->loaded.functions, 0);
        g_ptr_array_extend(input->loaded.functions, named, NULL, NULL);
    } else if (!file) {
        const char *option = coverage_option_given((const char *const[]){"mcdc", "objects", NULL});
        if (option)
            return fail(error, "--%s is for a file or a template, and not for one function", option);
        const FunctionProfile *profiled = select_one(project, query, error);
        return profiled && show_profiled(invocation, project, profiled, path_wanted, error);
    }
    return show_source(invocation, input, file, lists_instantiations, error);
}

static bool show(Invocation *invocation, GError **error)
{
    if (!take_path_from_name(invocation->operands[0], &path_wanted, error) ||
        !output_check(invocation, "--svg", svg_file, error))
        return false;
    if (invocation->operand_count == 2 && g_file_test(invocation->operands[0], G_FILE_TEST_EXISTS) &&
        !g_file_test(invocation->operands[1], G_FILE_TEST_EXISTS))
        return fail(error, "%s does not exist\nThe function or the source file comes first, and then the data.",
                    invocation->operands[1]);
    g_auto(CoverageInput) input = {0};
    LoadPlan plan = coverage_load_plan(1);
    plan.may_be_empty = true;
    return profile_load(&input.loaded, invocation, plan, error) &&
           show_named(invocation, &input, invocation->operands[0], error);
}

const Command show_command = {
    .name = "show",
    .operands = "FUNCTION|FILE [DATA...]",
    .summary = "What did this function or file do, on its source?",
    .details = "FUNCTION is a name, FILE:NAME, a C++ signature or a mangled name. 'NAME #ID' names a path too.\n"
               "A FILE is listed whole, with a mark at each line and outcome that lacks a test.\n\n"
               "Examples:\n  footpath show src/lexer.c\n  footpath show scan_string\n  footpath show lexer.c:next "
               "--path 12 --svg next.svg\n",
    .fewest_operands = 1,
    .most_operands = G_MAXUINT,
    .options =
        (const GOptionEntry[]){
            {"path", 0, 0, G_OPTION_ARG_FILENAME, &path_wanted, "Mark this path, whether it ran or not (the hottest)",
             "ID"},
            {"svg", 0, 0, G_OPTION_ARG_FILENAME, &svg_file, "Also draw the graph, with Graphviz", "FILE"},
            {"all", 0, 0, G_OPTION_ARG_NONE, &all, "Show every line of a long function, and every path", NULL},
            {"instantiations", 0, 0, G_OPTION_ARG_NONE, &lists_instantiations,
             "After a file or a template, list each instantiation apart", NULL},
            {0},
        },
    .shared_options = {coverage_options, run_options, remap_options},
    .needs = HOLDS_EDGES,
    .run = show,
};
