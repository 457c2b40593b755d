#include "render/json/branches.h"
#include "abi/files.h"
#include "analysis/branches/module_counts.h"
#include "cli/input/remap.h"
#include "cli/input/selection.h"
#include "cli/input/source_lines.h"
#include "cli/process/capture.h"
#include "cli/process/child.h"
#include "format/map/map_file.h"
#include "format/run_records.h"
#include "format/source.h"

enum { USUAL_PATHS = 3 };

/* Takes the module's unit. */
static Profile *profile_of(ModuleCounts *module, uint32_t losses, bool is_last)
{
    const MachineCode *code = module->module->code;
    Unit *unit = g_steal_pointer(&module->unit);
    unit_read_sources(unit, NULL);
    map_file_encode(unit);

    Profile *profile = profile_new();
    Build *build = build_new(file_check(unit->id, code->path, strlen(code->path)));
    build->path = code->path;
    build->linked_ns = code->modified_ns;
    build->starts = is_last;
    g_array_append_val(build->units, unit->id);
    profile_add_build(profile, build);
    profile_add_unit(profile, unit);
    g_array_append_vals(profile->counts, module->counts->data, module->counts->len);
    profile->losses = losses | (code->is_optimised ? LOSS_OPTIMISED : 0);
    return profile;
}

static bool keep_counts(GArray *modules, const char *folder, uint32_t losses, bool is_last, GError **error)
{
    for (guint i = 0; i < modules->len; i++) {
        ModuleCounts *module = &g_array_index(modules, ModuleCounts, i);
        g_autoptr(Profile) profile = profile_of(module, losses, is_last);
        g_autoptr(GPtrArray) builds = values_by_id(profile->builds);
        const uint64_t id = ((const Build *)builds->pdata[0])->id;
        module_counts_measure(module, profile);
        if (!run_record_add(folder, id, profile, error))
            return false;
    }
    return true;
}

static uint32_t losses_of(const Capture *capture, const RangeCounter *counter)
{
    const bool is_partial = record_totals_are_partial(&capture->totals) || range_counter_rejected(counter) ||
                            code_modules_have_gaps(capture->modules);
    return (is_partial ? LOSS_BRANCHES : 0) | (capture->totals.source == SOURCE_TRAPS ? LOSS_COUNTS : 0);
}

/* Traps give no counts, so it does no harm to add the same again. A shell that has started the server is left out. */
static void save_so_far(const Capture *capture, void *counter)
{
    code_modules_drop_launcher(capture->modules);
    g_autoptr(GArray) modules = module_counts_of(counter, false);
    g_autoptr(GError) error = NULL;
    if (!keep_counts(modules, capture->folder, losses_of(capture, counter), false, &error))
        say("%s", error->message);
}

static bool record_branches(Invocation *invocation, GError **error)
{
    /* Emulation is quicker than BTS, and loses nothing. */
    static const RecordSource best_first[] = {SOURCE_TRAPS, SOURCE_LBR, SOURCE_EMULATE, SOURCE_BTS, SOURCE_FILE};
    g_auto(Capture) capture = {0};
    g_autofree char *folder = child_choose_folder();
    if (!capture_prepare(&capture, invocation, error) || (invocation->operand_count && !data_create(folder, error)))
        return false;
    g_autoptr(RangeCounter) counter = range_counter_new(capture.modules);
    capture.save = save_so_far;
    capture.folder = folder;
    if (!capture_take(&capture, invocation, range_counter_sink(counter), best_first, error))
        return false;

    progress_begin("working out what ran");
    const uint64_t rejected = range_counter_rejected(counter);
    const uint32_t losses = losses_of(&capture, counter);
    const bool is_partial = losses & LOSS_BRANCHES;
    g_autoptr(GArray) modules = module_counts_of(counter, is_partial && !(losses & LOSS_COUNTS));
    if (!keep_counts(modules, folder, losses, true, error) ||
        (capture.run && !run_record_end(folder, capture.run, invocation->operands[0], error)))
        return false;
    progress_end();
    capture_tell_gaps(&capture);
    if (capture_has_failed(&capture))
        return fail(error, "nothing was recorded");
    if (rejected && !capture.run)
        say("some records do not fit the code: check that each binary is the very one that was recorded");

    g_autoptr(GArray) hottest = run_tree_hottest(&counter->runs, capture.modules, length_asked(USUAL_PATHS));
    const BranchReport report = {&capture.totals, capture.modules, modules,  hottest,
                                 capture.run,     folder,          rejected, is_partial};
    /* A command's standard output is its own. */
    const Console console = capture.run ? console_for(stderr) : invocation->console;
    if (invocation->json)
        json_write_line(stdout, json_branches(&report));
    else
        branches_print(&console, &report, source_line_text);
    return true;
}

const Command branches_command = {
    .name = "branches",
    .operands = "[-- COMMAND...]",
    .summary = "What did this unmodified binary execute?",
    .details =
        "Records the branches of COMMAND and all that it starts, or reads a recording of perf's, and adds their\n"
        "coverage to DATA for cover, export and html. With a COMMAND, the summary goes to standard error.\n"
        "Traps say exactly what ran, at full speed, but not how often. Emulation counts every branch, unless it has\n"
        "a --period. Samples give a lower bound.\n\n"
        "Examples:\n  footpath branches -- ./program input.txt && footpath cover\n"
        "  footpath branches --source emulate --period 1009 --depth 32 -- ./program\n"
        "  perf record -b ./program && footpath branches --from perf.data\n",
    .most_operands = G_MAXUINT,
    .takes_command = true,
    .options = folder_options,
    .shared_options = {capture_options, length_options, remap_options},
    .run = record_branches,
};
