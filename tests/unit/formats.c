/* The stored formats, on the sample of each released version. */
#include "abi/cells.h"
#include "format/archive.h"
#include "format/container.h"
#include "format/map/frames.h"
#include "format/map/layout.h"
#include "format/map/map_file.h"

static GBytes *sample_archive(void)
{
    return file_read(SAMPLES "/format-1/merged.footpath", NULL);
}

static void every_cut_and_every_changed_byte_is_noticed(void)
{
    g_autoptr(GBytes) file = sample_archive();
    const size_t size = g_bytes_get_size(file);
    for (size_t at = 0; at < size; at++) {
        uint8_t *bytes = g_memdup2(g_bytes_get_data(file, NULL), size);
        bytes[at] ^= 0x10;
        g_autoptr(GBytes) changed = g_bytes_new_take(bytes, size);
        g_autoptr(GBytes) cut = g_bytes_new_from_bytes(file, 0, at);
        g_assert_null(archive_decode(changed, NULL, NULL));
        g_assert_null(archive_decode(cut, NULL, NULL));
    }
}

static void assert_frame_survives(const Unit *unit, const Function *function, NodeId site, PathId path)
{
    const bool wide = layout_is_wide(function);
    const Cell cell =
        frames_site_cell(function, site, true) + ((wide ? path >> CELL_PAYLOAD_BITS : path) << CELL_KIND_BITS);
    Frame frame;
    g_assert_true(frames_decode_key(unit, (uint64_t[]){cell, path << CELL_KIND_BITS | CELL_SUM}, &frame));
    g_assert_true(frame.function == function->key && frame.site == site);
    PathId prefix = 0;
    g_assert_true(frame.has_path == path_prefix_number(function, path, site, &prefix));
    g_assert_true(!frame.has_path || frame.path == prefix);
    g_assert_true(frames_decode_key(unit, (uint64_t[]){frames_site_cell(function, site, false), CELL_SUM}, &frame));
    g_assert_true(frame.function == function->key && frame.site == site && !frame.has_path);
}

static void a_cell_names_one_site_and_one_path(void)
{
    g_autoptr(GBytes) file = sample_archive();
    g_autoptr(Profile) profile = archive_decode(file, NULL, NULL);
    g_autoptr(GPtrArray) units = values_by_id(profile->units);
    const Unit *unit = units->pdata[0];
    guint wide = 0;
    for (guint i = 0; i < unit->functions->len; i++) {
        const Function *function = unit->functions->pdata[i];
        wide += layout_is_wide(function);
        for (NodeId site = 0; site < function->graph->node_count; site++) {
            assert_frame_survives(unit, function, site, 0);
            assert_frame_survives(unit, function, site, function->numbering->last_id);
        }
    }
    g_assert_true(wide && wide < unit->functions->len);
}

static void a_map_that_contradicts_itself_is_refused(void)
{
    g_autoptr(GBytes) file = sample_archive();
    g_autoptr(Profile) profile = archive_decode(file, NULL, NULL);
    g_autoptr(GPtrArray) units = values_by_id(profile->units);
    Unit *unit = units->pdata[0];
    ((Function *)unit->functions->pdata[0])->steps[0].kind = STEP_RETURN;
    g_bytes_unref(unit->encoded);
    map_file_encode(unit);
    g_autoptr(GError) error = NULL;
    g_assert_null(map_file_decode(unit->encoded, &error));
    g_assert_nonnull(strstr(error->message, "contradicts"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/archive/every-cut-and-every-changed-byte-is-noticed",
                    every_cut_and_every_changed_byte_is_noticed);
    g_test_add_func("/layout/a-cell-names-one-site-and-one-path", a_cell_names_one_site_and_one_path);
    g_test_add_func("/map/a-map-that-contradicts-itself-is-refused", a_map_that_contradicts_itself_is_refused);
    return g_test_run();
}
