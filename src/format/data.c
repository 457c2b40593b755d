#include "format/data.h"

#include "format/folder/folder.h"
#include "format/trace/regeneration.h"
#include "model/profile/merging.h"

Profile *data_read(const char *path, GError **error)
{
    Profile *profile = data_read_without_traces(path, error);
    g_autofree char *traces = g_build_filename(path, TRACES_FOLDER, NULL);
    if (profile && g_file_test(traces, G_FILE_TEST_EXISTS)) {
        traces_add_counts(path, profile);
        profile_add_up(profile);
    }
    return profile;
}
