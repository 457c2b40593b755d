/* A libFuzzer target for every kind of data file. The header's kind picks the reader. */
#include "analysis/backtrace/backtrace.h"
#include "analysis/coverage/advice.h"
#include "analysis/hot/hot_paths.h"
#include "analysis/spectra/comparison.h"
#include "analysis/spectra/suspects.h"
#include "format/archive.h"
#include "format/bitcode_file.h"
#include "format/container.h"
#include "format/diff_file.h"
#include "format/map_file.h"
#include "format/runtime_files.h"
#include "format/sections.h"

#include <sys/mman.h>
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
