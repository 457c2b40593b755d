#include "render/text/coverage/missing.h"

#include "render/words.h"

void remark_print(const Console *console, const Remark *remark)
{
    g_autofree char *place = place_text(remark->at);
    fprintf(console->stream, "%s%s:%u:%s %s\n", console->accent, place, MAX(remark->at.column, 1), console->plain,
            remark->text);
}

/* Returns whether it has printed anything. */
static bool print_file(const Console *console, const FileCounts *file)
{
    g_autoptr(GArray) ranges = file_counts_missing_lines(file), remarks = remarks_on(file, in_backquotes);
    guint next = 0;
    for (guint i = 0; i <= ranges->len; i++) {
        const LineRange range = i < ranges->len ? g_array_index(ranges, LineRange, i) : (LineRange){UINT32_MAX, 0};
        for (; next < remarks->len && g_array_index(remarks, Remark, next).at.line <= range.first; next++)
            remark_print(console, &g_array_index(remarks, Remark, next));
        g_autofree char *lines = range_text(range), *text = g_strconcat(lines, " never ran", NULL);
        if (i < ranges->len)
            remark_print(console, &(Remark){.at = {file->path, range.first, 0}, .text = text});
    }
    return ranges->len || remarks->len;
}

void missing_print(const Console *console, const Coverage *coverage)
{
    bool lacks = false;
    for (guint i = 0; i < coverage->counts->len; i++)
        lacks |= print_file(console, &g_array_index(coverage->counts, FileCounts, i));
    if (!lacks)
        fputs("Every line ran, and every outcome was taken.\n", console->stream);
    if (coverage->totals.without_mcdc)
        fprintf(console->stream, "Conditions are not all judged: %s.\n", lack_text(&coverage->totals, KIND_MCDC));
}
