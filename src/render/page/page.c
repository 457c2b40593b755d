#include "render/page/page.h"

#include "base/parallel.h"
#include "render/gzip.h"
#include "render/page/detail.h"
#include "render/page/file.h"
#include "render/page/index.h"
#include "render/page/lists.h"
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
static void append_json(GString *html, const char *id, const char *json)
{
    g_string_append_printf(html, "<script type=\"application/json\" id=\"%s\">", id);
    for (const char *at = json; *at; at++)
        if (*at == '<')
            g_string_append(html, "\\u003c");
        else
            g_string_append_c(html, *at);
    g_string_append(html, "</script>\n");
}

static void append_lists(GString *html, const PageContent *content)
{
    char *json = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&json, &size);
    page_write_lists(stream, content);
    fclose(stream);
    append_json(html, "lists", json);
    free(json);
}

typedef struct Packer Packer;

/* Each pack is a line of the page, which is unpacked when it is shown. */
struct Packer {
    const PageContent *content;
    GHashTable *files;
    GPtrArray *contrasts;
    Json *(*make)(const Packer *packer, guint index);
    char **lines;
};

static Json *make_details(const Packer *packer, guint index)
{
    const GArray *functions = packer->content->coverage->functions;
    Json *details = json_object_new_array();
    for (guint i = index * DETAILS_IN_PACK; i < MIN((index + 1) * DETAILS_IN_PACK, functions->len); i++)
        json_object_array_add(
            details, page_detail(packer->content, packer->files, &g_array_index(functions, FunctionCoverage, i)));
    return details;
}

static Json *make_file(const Packer *packer, guint index)
{
    return page_file(packer->content, packer->files,
                     &g_array_index(packer->content->coverage->counts, FileCounts, index));
}

static Json *make_sides(const Packer *packer, guint index)
{
    const Contrast *contrast = packer->contrasts->pdata[index];
    return contrast ? page_sides(packer->content, packer->files, contrast) : NULL;
}

static void pack(guint index, void *context)
{
    const Packer *packer = context;
    g_autoptr(Json) json = packer->make(packer, index);
    const char *text = json ? json_serialised(json) : NULL;
    g_autoptr(GBytes) packed = text ? gzipped(text, strlen(text)) : NULL;
    packer->lines[index] = packed ? g_base64_encode(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed)) : NULL;
}

static void append_packs(GString *html, const char *id, guint count, Packer packer)
{
    g_autofree char **lines = packer.lines = g_new(char *, count);
    parallel_for(count, 1, pack, &packer);
    g_string_append_printf(html, "<script type=\"text/plain\" id=\"%s\">", id);
    for (guint i = 0; i < count; i++) {
        g_autofree char *line = lines[i];
        g_string_append_c(g_string_append(html, line ? line : ""), '\n');
    }
    g_string_append(html, "</script>\n");
}

/* By finding. Null where an earlier one is in the same function. */
static GPtrArray *contrasts_of(const Diff *diff)
{
    GPtrArray *contrasts = g_ptr_array_new();
    for (guint i = 0; diff && i < MIN(diff->comparison->findings->len, PAGE_FINDINGS); i++) {
        void *contrast = (void *)((const Finding *)diff->comparison->findings->pdata[i])->contrast;
        g_ptr_array_add(contrasts, g_ptr_array_find(contrasts, contrast, NULL) ? NULL : contrast);
    }
    return contrasts;
}

GBytes *page_of(const PageContent *content)
{
    g_autofree char *plain_title = printable(content->title), *title = g_markup_escape_text(plain_title, -1);
    g_autoptr(Json) index = page_index(content);
    GString *html = g_string_new(head);
    g_string_append_printf(html, "<title>%s · footpath</title>\n<style>\n%s</style>\n<body>\n", title, page_styles);
    g_string_append(
        html, "<p id=\"waiting\">This page needs its script. If it stays like this, save it and open the file.</p>\n");
    append_json(html, "index", json_serialised(index));
    append_lists(html, content);
    g_autoptr(GHashTable) files = page_files_new(content);
    g_autoptr(GPtrArray) contrasts = contrasts_of(content->diff);
    const guint packs = (content->coverage->functions->len + DETAILS_IN_PACK - 1) / DETAILS_IN_PACK;
    append_packs(html, "files", content->coverage->files->len, (Packer){content, files, contrasts, make_file, NULL});
    append_packs(html, "details", packs, (Packer){content, files, contrasts, make_details, NULL});
    append_packs(html, "sides", contrasts->len, (Packer){content, files, contrasts, make_sides, NULL});
    g_string_append_printf(html, "<script type=\"module\">\n%s</script>\n", page_script);
    return g_string_free_to_bytes(html);
}
