#include "render/text/coverage/file_listing.h"

#include "render/words.h"

enum { COUNT_WIDTH = 13, LINE_WIDTH = 6 };

void file_heading_print(const Console *console, const char *title, const FileCounts *file)
{
    Totals totals = {0};
    totals_add_counts(&totals, file);
    fprintf(console->stream, "%s%s%s", console->strong, title, console->plain);
    for (CoverageKind kind = KIND_LINES; kind < KIND_COUNT; kind++) {
        if (!totals.kinds[kind].total || coverage_kinds[kind].is_unlisted)
            continue;
        g_autofree char *ratio = ratio_text(&totals, kind);
        fprintf(console->stream, "   %s %s", coverage_kinds[kind].title, ratio);
    }
    fputc('\n', console->stream);
}

static void print_line(const Console *console, const FileCounts *file, uint32_t number, const char *source)
{
    const LineCount *line = file_counts_line(file, number);
    g_autofree char *text = printable(source),
                    *count = line ? count_or_ran(line->count, file->lacks_counts) : g_strdup("");
    const bool is_missing = line && !line->count;
    fprintf(console->stream, "%s%*s%s %s%*u%s %s%c %s%s\n", is_missing ? console->bad : "", COUNT_WIDTH, count,
            console->plain, console->faint, LINE_WIDTH, number, console->plain, is_missing ? console->bad : "",
            is_missing ? '!' : ' ', g_strchomp(text), console->plain);
}

static void print_mark(const Console *console, const Remark *remark, const char *source)
{
    g_autofree char *start = g_strndup(source, MAX(remark->at.column, 1) - 1), *shown = printable(start);
    int indent = 0;
    for (const char *at = shown; *at; at = g_utf8_next_char(at))
        indent += g_unichar_iszerowidth(g_utf8_get_char(at)) ? 0 : 1 + g_unichar_iswide(g_utf8_get_char(at));
    fprintf(console->stream, "%*s %s! %*s^ %s%s\n", COUNT_WIDTH + 1 + LINE_WIDTH, "", console->bad, indent, "",
            remark->text, console->plain);
}

void file_listing_print(const Console *console, const FileCounts *file, const GPtrArray *text, LineRange range)
{
    g_autoptr(GArray) remarks = remarks_on(file, in_backquotes);
    const guint rows = text ? MIN(range.last, text->len) : file->lines->len;
    fprintf(console->stream, "\n%s%*s   line%s\n", console->faint, COUNT_WIDTH, "count", console->plain);
    for (guint i = text ? MAX(range.first, 1) - 1 : 0, next = 0; i < rows; i++) {
        const uint32_t number = text ? i + 1 : g_array_index(file->lines, LineCount, i).line;
        const char *source = text ? text->pdata[i] : "";
        print_line(console, file, number, source);
        for (; next < remarks->len && g_array_index(remarks, Remark, next).at.line <= number; next++)
            print_mark(console, &g_array_index(remarks, Remark, next), source);
    }
}
