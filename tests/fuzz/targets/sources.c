/* The text that a compilation reads: a source file's lines and markers, and the wrappers' own options. */
#include "../harness.h"
#include "format/source.h"
#include "mapping/settings.h"
#include "model/map/exclusions.h"

void make_seeds(void)
{
    add_seed_text("\xef\xbb\xbf// LCOV_EXCL_START\r\nx; // GCOVR_EXCL_BR_LINE\r// GCOV_EXCL_EXCEPTION_BR_STOP\n");
    add_seed_text("mode=targeted\nprofile=guide\nwithout=cold,loops\ncold-share=2.5\ncost=time\nlog=paths\ngrowth=7");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GArray) exclusions = g_array_new(false, false, sizeof(Exclusion));
    exclusions_find(exclusions, "source", (const char *)data, size);
    g_autoptr(GBytes) text = g_bytes_new(data, size);
    g_autoptr(GPtrArray) lines = text_lines(text, true);
    for (guint i = 0; i < exclusions->len; i++)
        g_assert_cmpuint(g_array_index(exclusions, Exclusion, i).line, <=, lines->len);

    Settings settings = default_settings;
    for (guint i = 0; i < lines->len; i++)
        settings_read(&settings, lines->pdata[i], NULL);
    settings_check(&settings, NULL);
    return 0;
}
