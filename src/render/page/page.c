#include "render/page/page.h"

#include "render/gzip.h"
#include "render/page/calls.h"
#include "render/words.h"

static const char page_script[] = {
#include "page.js.inc"
};

static const char page_styles[] = {
#include "page.css.inc"
};

static const char head[] =
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n";

/* In JSON a < can only be in a string, and escaped it cannot end the element. */
static void append_index(GString *html, Json *index)
{
    g_string_append(html, "<script type=\"application/json\" id=\"index\">");
    for (const char *at = json_serialised(index); *at; at++)
        if (*at == '<')
            g_string_append(html, "\\u003c");
        else
            g_string_append_c(html, *at);
    g_string_append(html, "</script>\n");
}

/* A line for each function, which is unpacked when it is shown. */
static void append_details(GString *html, const PageContent *content)
{
    g_string_append(html, "<script type=\"text/plain\" id=\"details\">");
    for (guint i = 0; i < content->coverage->functions->len; i++) {
        const FunctionCoverage *function = &g_array_index(content->coverage->functions, FunctionCoverage, i);
        g_autoptr(Json) detail = page_detail(content, function);
        json_set(detail, "calls",
                 page_calls_of(content->calls, g_hash_table_lookup(content->calls->by_subject, function->profiled)));
        const char *text = json_serialised(detail);
        g_autoptr(GBytes) packed = gzipped(text, strlen(text));
        g_autofree char *line = g_base64_encode(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
        g_string_append_c(g_string_append(html, line), '\n');
    }
    g_string_append(html, "</script>\n");
}

GBytes *page_of(const PageContent *content)
{
    g_autofree char *plain_title = printable(content->title), *title = g_markup_escape_text(plain_title, -1);
    g_autoptr(Json) index = page_index(content);
    GString *html = g_string_new(head);
    g_string_append_printf(html, "<title>%s · footpath</title>\n<style>\n%s</style>\n<body>\n", title, page_styles);
    g_string_append(
        html, "<p id=\"waiting\">This page needs its script. If it stays like this, save it and open the file.</p>\n");
    append_index(html, index);
    append_details(html, content);
    g_string_append_printf(html, "<script type=\"module\">\n%s</script>\n", page_script);
    return g_string_free_to_bytes(html);
}
