#include "base/file_names.h"
#include "cli/input/chosen_runs.h"
#include "cli/input/data.h"
#include "cli/input/remap.h"
#include "cli/output.h"
#include "format/archive.h"
#include "format/data.h"
#include "format/source.h"
#include "model/profile/merging.h"
#include "model/project/newest.h"

static char *earlier_name;
static gboolean with_source, skip_damaged;

/* An archive may be merged into itself, since the result holds all that it did. */
static bool check_output(const char *output, const char *input, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(output), *target_folder = file_resolve(folder);
    g_autofree char *target = file_resolve(output), *source = file_resolve(input),
                    *inside = g_strconcat(source, "/", NULL);
    if (g_str_has_prefix(target_folder, inside) && g_file_test(target, G_FILE_TEST_EXISTS))
        return fail(error, "%s is part of the input %s, and would be lost", output, input);
    if (g_str_equal(target, source) &&
        (earlier_name || skip_damaged || runs_wanted() || g_file_test(source, G_FILE_TEST_IS_DIR)))
        return fail(error, "%s is an input, and would be lost\nWrite to another file.", output);
    return true;
}

static bool subtract_earlier(Profile *profile, GError **error)
{
    g_autoptr(Profile) earlier = data_read(earlier_name, error);
    if (!earlier)
        return false;
    if (earlier->problems->len)
        return fail(error, "%s", (const char *)earlier->problems->pdata[0]);
    input_remap(earlier);
    /* The runs that are wanted may all have come since. */
    keep_wanted_runs(earlier, earlier_name, NULL);
    return profile_subtract(profile, earlier) ||
           fail(error, "%s is not an earlier snapshot of this data: it has counts that the data lacks", earlier_name);
}

static void add_sources(Profile *profile)
{
    g_autoptr(GArray) versions = newest_versions(profile);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < versions->len; i++) {
        const Version *version = &g_array_index(versions, Version, i);
        for (NodeId node = 0; version->current && node < version->function->graph->node_count; node++) {
            const char *path = version->function->steps[node].at.file;
            if (!g_hash_table_add(seen, (void *)path))
                continue;
            GBytes *text = NULL;
            const SourceState state =
                source_read(profile, (SourceFile){path, unit_source_hash(version->unit, path)}, &text);
            if (state == SOURCE_FOUND)
                profile_add_source(profile, text);
            else
                say("%s %s; its source is left out", file_for_display(path), source_problem(state));
        }
    }
}

static bool merge(Invocation *invocation, GError **error)
{
    const char *output = output_file(invocation, error);
    if (!output)
        return false;
    for (guint i = 0; i < MAX(invocation->operand_count, 1); i++)
        if (!check_output(output, input_name(invocation, i), error))
            return false;
    if (earlier_name && !check_output(output, earlier_name, error))
        return false;
    g_autoptr(Profile) profile = input_read_runs(invocation, 0, error);
    if (!profile || !keep_wanted_runs(profile, input_title(invocation, 0), error))
        return false;
    if (profile->problems->len && !skip_damaged)
        return fail(error, "%s was not written\n--skip-damaged merges what can be read.", output);
    invocation->status = EXIT_DONE;
    if (earlier_name && !subtract_earlier(profile, error))
        return false;
    warn_of_idle_renames(profile);
    if (with_source)
        add_sources(profile);

    progress_begin("writing %s", output);
    g_autoptr(GBytes) archive = archive_encode(profile, NULL);
    return output_finish(invocation, archive, error);
}

const Command merge_command = {
    .name = "merge",
    .operands = "-o FILE [DATA...]",
    .summary = "Make one compact file from many runs, or from an interval",
    .details = "The order and grouping of merges do not matter. A program may still be running.\n\n"
               "Examples:\n  footpath merge -o all.footpath shard-*.footpath\n"
               "  footpath merge -o before.footpath; sleep 60\n  footpath merge -o minute.footpath --subtract "
               "before.footpath\n",
    .most_operands = G_MAXUINT,
    .options =
        (const GOptionEntry[]){
            {"subtract", 0, 0, G_OPTION_ARG_FILENAME, &earlier_name, "Keep only what has run since this snapshot",
             "DATA"},
            {"with-source", 0, 0, G_OPTION_ARG_NONE, &with_source, "Carry the source files, for use on another machine",
             NULL},
            {"skip-damaged", 0, 0, G_OPTION_ARG_NONE, &skip_damaged, "Leave out files that cannot be read, and go on",
             NULL},
            {0},
        },
    .shared_options = {output_options, run_options, remap_options},
    .run = merge,
};
