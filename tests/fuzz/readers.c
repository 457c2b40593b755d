/* A libFuzzer target for every kind of data file. The header's kind picks the reader. */
#include "analysis/backtrace/backtrace.h"
#include "analysis/coverage/advice.h"
#include "analysis/hot/hot_paths.h"
#include "analysis/spectra/comparison.h"
#include "analysis/spectra/suspects.h"
#include "analysis/trace/summary.h"
#include "format/archive.h"
#include "format/bitcode_file.h"
#include "format/container.h"
#include "format/diff_file.h"
#include "format/layout.h"
#include "format/map_file.h"
#include "format/regeneration.h"
#include "format/runtime_files.h"
#include "format/sections.h"
#include "model/trace/replay.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

/* Slots and deaths are read against the last map that was sound. */
static Unit *last_unit;

static const Unit *any_unit(uint64_t id G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
    return last_unit;
}

static void compare_runs(const Profile *profile, const Project *project)
{
    g_autoptr(GPtrArray) runs = values_by_id(profile->runs), none = g_ptr_array_new();
    g_autoptr(Spectra) all = spectra_new(project->subjects, runs, BY_WORK),
                       empty = spectra_new(project->subjects, none, BY_WORK);
    comparison_free(comparison_new(project->subjects, project->subjects, (Criteria){{empty, all}, false, false}));
    g_auto(Lineup) lineup G_GNUC_UNUSED = lineup_of(project->subjects, all, FORMULA_OCHIAI, CLUE_PATHS);
}

static void analyse(const Profile *profile)
{
    g_autoptr(Project) project = project_new(profile);
    hot_paths_free(hot_paths_new(project->subjects, BY_WORK));
    g_autoptr(Scope) scope = scope_new(project->subjects, (ScopeOptions){.wants_exceptions = true}, NULL);
    if (scope)
        coverage_free(coverage_new(project->subjects, scope, (CoverageDetail){2, false, true}));
    compare_runs(profile, project);
    g_autoptr(GPtrArray) processes = processes_by_interest(profile);
    for (guint i = 0; i < processes->len; i++)
        backtrace_free(backtrace_new(profile, processes->pdata[i]));
}

static void read_slot(const uint8_t *data, size_t size, Recording *recording)
{
    const int descriptor = memfd_create("slot", 0);
    if (write(descriptor, data, size) == (ssize_t)size)
        slot_file_read(descriptor, recording, NULL);
    close(descriptor);
}

/* As the only file in a folder's traces. */
static void read_trace_file(const uint8_t *data, size_t size)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL), *path = id_path(folder, TRACES_FOLDER, 1),
                    *traces = g_path_get_dirname(path);
    g_autoptr(Profile) profile = profile_new();
    if (!g_mkdir_with_parents(traces, S_IRWXU) &&
        g_file_set_contents_full(path, (const char *)data, (gssize)size, G_FILE_SET_CONTENTS_NONE, S_IRWXU, NULL))
        traces_add_counts(folder, profile);
    unlink(path);
    rmdir(traces);
    rmdir(folder);
}

/* As tokens, in a program of the last map, from the entry of each of its first functions. */
static void regenerate(const uint8_t *data, size_t size)
{
    g_autoptr(GPtrArray) units = g_ptr_array_new();
    g_ptr_array_add(units, last_unit);
    g_autoptr(GArray) pages =
        g_array_append_vals(g_array_new(false, false, sizeof(FunctionPage)), &(FunctionPage){last_unit, 0}, 1);
    const Roster roster = {units, pages, layout_read_frame};
    TraceTotals totals = {0};
    const TraceSink sink = totals_sink(&totals);
    g_autoptr(Atlas) atlas = atlas_new(~0U);
    g_autoptr(GHashTable) inheritances = inheritances_new();
    g_autoptr(GArray) counts = counts_new(), frames = g_array_new(false, false, sizeof(Frame));
    for (uint32_t function = 0; function < MIN(last_unit->functions->len, 8); function++) {
        g_autoptr(Replay) replay = replay_new(call_stack_new(atlas, &sink, &totals, counts), &roster, inheritances);
        const uint32_t entry = short_token(TOKEN_ENTER, function);
        replay_feed(replay, (const uint8_t *)&entry, sizeof entry);
        replay_feed(replay, data, size);
        replay_finish(replay, (uint8_t)size, frames);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) file = g_bytes_new(data, size);
    g_auto(Recording) recording;
    recording_init(&recording, any_unit, NULL);
    read_slot(data, size, &recording);
    death_file_decode(file, &recording, NULL);
    g_autoptr(GPtrArray) changes G_GNUC_UNUSED = diff_file_decode(file, "diff", NULL);
    g_autoptr(GArray) exclusions = g_array_new(false, false, sizeof(Exclusion));
    g_autoptr(GPtrArray) sections G_GNUC_UNUSED = sections_named(file, BITCODE_SECTION, NULL);
    g_autoptr(Bitcode) bitcode G_GNUC_UNUSED = bitcode_file_decode(file, NULL);
    exclusions_find(exclusions, "source", (const char *)data, size);

    g_autoptr(Profile) profile = archive_decode(file, NULL, NULL);
    profile = profile ? profile : profile_new();
    Build *build = build_file_decode(file, 1, NULL);
    if (build)
        profile_add_build(profile, build);
    Unit *unit = map_file_decode(file, NULL);
    if (unit) {
        profile_add_unit(profile, unit);
        g_clear_pointer(&last_unit, unit_free);
        last_unit = map_file_decode(file, NULL);
    }
    analyse(profile);
    read_trace_file(data, size);
    if (last_unit && last_unit->trace)
        regenerate(data, size);
    return 0;
}

/* Mutates what is inside the compression and the checksum, which would otherwise stop nearly every input. */
static GBytes *mutate_inside(GBytes *file, FileKind kind)
{
    g_autoptr(GVariant) inside = container_unpack(file, kind, "ay", NULL);
    const size_t size = inside ? g_variant_get_size(inside) : 0;
    if (!size)
        return NULL;
    g_autofree uint8_t *bytes = g_memdup2(g_variant_get_data(inside), size);
    return container_pack(kind, variant_of_records("y", bytes, LLVMFuzzerMutate(bytes, size, size), 1));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed G_GNUC_UNUSED)
{
    FileHeader header = {0};
    memcpy(&header, data, MIN(size, sizeof header));
    g_autoptr(GBytes) file = g_bytes_new(data, size);
    const bool is_packed = header.kind == FILE_MAP || header.kind == FILE_ARCHIVE;
    g_autoptr(GBytes) mutated = is_packed ? mutate_inside(file, (FileKind)header.kind) : NULL;
    if (mutated && g_bytes_get_size(mutated) <= capacity) {
        memcpy(data, g_bytes_get_data(mutated, NULL), g_bytes_get_size(mutated));
        return g_bytes_get_size(mutated);
    }
    size = LLVMFuzzerMutate(data, size, capacity);
    if (size >= sizeof header && header.body_bytes) {
        header.body_bytes = size - sizeof header;
        header.body_check = file_check(FILE_CHECK_SEED, data + sizeof header, header.body_bytes);
        memcpy(data, &header, sizeof header);
    }
    return size;
}
