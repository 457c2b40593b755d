#include "cli/wrapper/compiler_cache.h"

#include "base/file_names.h"
#include "model/map/map.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

bool compiler_cache_is_asking(const Request *request)
{
    if (!request->only_preprocesses)
        return false;
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", getppid()), *parent = g_file_read_link(link, NULL);
    return parent && g_str_has_suffix(parent, "ccache");
}

typedef struct {
    uint64_t hash;
    bool has_relative_name;
} Sources;

static void add_hash(Sources *sources, const void *bytes, size_t size)
{
    sources->hash = sources->hash * 31 + source_hash(bytes, size);
}

static void add_source(Sources *sources, const char *name, bool with_path)
{
    g_autoptr(GMappedFile) text =
        g_file_test(name, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(name, false, NULL) : NULL;
    if (!text)
        return;
    add_hash(sources, g_mapped_file_get_contents(text), g_mapped_file_get_length(text));
    g_autofree char *path = file_resolve(name);
    add_hash(sources, path, with_path ? strlen(path) : 0);
    sources->has_relative_name |= *name != '/';
}

/* A line marker is # LINE "FILE" FLAGS, and the flag 3 stands for a system header. */
static Sources read_sources(const char *output, size_t size, bool with_paths)
{
    g_autoptr(GRegex) marker =
        g_regex_new("^# \\d+ \"(.*)\"(?: [12])?$", G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    Sources sources = {0};
    for (g_regex_match_full(marker, output, (gssize)size, 0, 0, &match, NULL); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *quoted = g_match_info_fetch(match, 1), *name = g_strcompress(quoted);
        if (g_hash_table_add(seen, g_strdup(name)))
            add_source(&sources, name, with_paths);
    }
    return sources;
}

/*
 * ccache's direct mode would not ask again in another checkout, nor for another profile or compiler. It keeps out of
 * that mode if one of the files that were read tells the time.
 */
static void append_dependencies(FILE *stream, const Request *request, const char *output, size_t size,
                                const char *library_folder)
{
    Sources sources = read_sources(output, size, !request->moves_paths);
    const char *profile = request->settings.profile;
    if (profile || request->compiler || (sources.has_relative_name && !request->moves_paths)) {
        g_autofree char *folder = g_strescape(library_folder, NULL);
        fprintf(stream, "# 1 \"%s/" TIME_HEADER_FILE "\" 1\n", folder);
    }
    if (request->compiler)
        add_hash(&sources, request->compiler, strlen(request->compiler));
    fprintf(stream, "/* footpath %" PRIx64 " %" PRId64 " */\n", sources.hash, profile ? g_get_real_time() : 0);
}

int compiler_cache_preprocess(const Request *request, char **command, const char *library_folder)
{
    g_autofree char *output = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, command, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_CHILD_INHERITS_STDIN, NULL, NULL,
                      request->output ? NULL : &output, NULL, &status, NULL) ||
        status)
        return EXIT_FAILURE;
    gsize size = output ? strlen(output) : 0;
    if (request->output && !g_file_get_contents(request->output, &output, &size, NULL))
        return EXIT_FAILURE;
    FILE *stream = request->output ? fopen(request->output, "a") : stdout;
    if (!stream)
        return EXIT_FAILURE;
    fwrite(output, 1, request->output ? 0 : size, stream);
    append_dependencies(stream, request, output, size, library_folder);
    return fclose(stream) ? EXIT_FAILURE : EXIT_SUCCESS;
}
