#include "cli/show_source.h"

#include "cli/input/source_lines.h"
#include "model/project/definitions.h"
#include "model/project/newest.h"
#include "render/json/cover.h"
#include "render/text/coverage/file_listing.h"
#include "render/words.h"

enum { MOST_LISTED = 20 };

static bool has_part_in(const Function *function, const char *path)
{
    for (NodeId node = 0; node < function->graph->node_count; node++)
        if (function->steps[node].at.file == path)
            return true;
    return false;
}

static GPtrArray *files_with_code(const Project *project)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *files = g_ptr_array_new();
    for (guint i = 0; i < project->functions->len; i++) {
        const Function *function = ((const FunctionProfile *)project->functions->pdata[i])->function;
        for (NodeId node = 0; node < function->graph->node_count; node++)
            if (g_hash_table_add(seen, (void *)function->steps[node].at.file))
                g_ptr_array_add(files, (void *)function->steps[node].at.file);
    }
    return files;
}

const char *find_shown_file(const Project *project, const char *query, GError **error)
{
    g_autoptr(GPtrArray) files = files_with_code(project), found = g_ptr_array_new();
    g_autofree char *whole = file_resolve(query);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *resolved = file_resolve(files->pdata[i]);
        if (g_str_equal(resolved, whole))
            return files->pdata[i];
        if (file_matches(query, files->pdata[i]))
            g_ptr_array_add(found, files->pdata[i]);
    }
    g_autoptr(GString) list = g_string_new("");
    for (guint i = 0; i < MIN(found->len, MOST_LISTED); i++)
        g_string_append_printf(list, "\n  %s", file_for_display(found->pdata[i]));
    if (found->len > 1)
        fail(error, "%u files match %s\nName one of these:%s%s", found->len, query, list->str,
             found->len > MOST_LISTED ? "\n  …" : "");
    return found->len == 1 ? found->pdata[0] : NULL;
}

typedef struct {
    const Console *console;
    const Scope *scope;
    const char *path;
    const GPtrArray *text;
} Shower;

static LineRange range_of(const GPtrArray *functions)
{
    LineRange range = {UINT32_MAX, 0};
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = ((const FunctionProfile *)functions->pdata[i])->function;
        range = (LineRange){MIN(range.first, function->at.line), MAX(range.last, function->end_line)};
    }
    return range;
}

static void print_functions(const Shower *shower, const GPtrArray *functions, const char *title, LineRange range)
{
    g_autoptr(GArray) files = file_counts_of(functions, shower->scope);
    const FileCounts *file = file_counts_find(files, shower->path);
    if (!file) {
        fprintf(shower->console->stream, "%s has no code to measure.\n", title);
        return;
    }
    file_heading_print(shower->console, title, file);
    file_listing_print(shower->console, file, shower->text, range);
}

static void print_apart(const Shower *shower, const GPtrArray *functions)
{
    g_autoptr(GPtrArray) definitions = definitions_of(functions), alone = g_ptr_array_new();
    for (guint i = 0; i < definitions->len; i++) {
        const GPtrArray *members = definitions->pdata[i];
        for (guint j = 0; members->len > 1 && j < members->len; j++) {
            g_autofree char *title = profiled_title(members->pdata[j]);
            g_ptr_array_set_size(alone, 0);
            g_ptr_array_add(alone, members->pdata[j]);
            fputc('\n', shower->console->stream);
            print_functions(shower, alone, title, range_of(alone));
        }
    }
}

static void print_names(const Console *console, const Project *project, const GPtrArray *members)
{
    fprintf(console->stream, "\n%sTo see paths, name one instantiation:%s\n", console->strong, console->plain);
    for (guint i = 0; i < MIN(members->len, MOST_LISTED); i++) {
        g_autofree char *query = select_query_for(project, members->pdata[i]), *name = printable(query),
                        *calls = counted(((const FunctionProfile *)members->pdata[i])->calls, "call");
        fprintf(console->stream, "  %s   %s%s%s\n", name, console->faint, calls, console->plain);
    }
    print_rest(console, members->len, MOST_LISTED, "--instantiations");
}

static void keep_those_in(GPtrArray *functions, const char *path)
{
    guint kept = 0;
    for (guint i = 0; i < functions->len; i++)
        if (has_part_in(((const FunctionProfile *)functions->pdata[i])->function, path))
            functions->pdata[kept++] = functions->pdata[i];
    g_ptr_array_set_size(functions, (gint)kept);
}

bool show_source(const Invocation *invocation, CoverageInput *input, const char *path, bool lists_instantiations,
                 GError **error)
{
    GPtrArray *functions = input->loaded.functions;
    const bool is_template = !path;
    path = path ? path : ((const FunctionProfile *)functions->pdata[0])->function->at.file;
    keep_those_in(functions, path);
    if (!coverage_input_finish(input, error))
        return false;
    FunctionProfile *first = functions->pdata[0];
    const SourceText text =
        source_as_built(input->loaded.profile, (SourceFile){path, unit_source_hash(first->unit, path)});
    if (!text.lines)
        say("%s %s; showing line numbers without source", file_for_display(path), text.problem);
    const LineRange range = is_template ? range_of(functions) : (LineRange){1, UINT32_MAX};
    if (invocation->json) {
        g_autoptr(Coverage) coverage = coverage_new(functions, input->scope, (CoverageDetail){0});
        source_write_json(stdout, coverage, path, text.lines, range);
        return true;
    }
    const Shower shower = {&invocation->console, input->scope, path, text.lines};
    g_autofree char *title = is_template
                                 ? definition_title(&(FunctionCoverage){.profiled = first, .members = functions})
                                 : printable(file_for_display(path));
    print_functions(&shower, functions, title, range);
    if (lists_instantiations)
        print_apart(&shower, functions);
    else if (is_template)
        print_names(&invocation->console, input->loaded.project, functions);
    return true;
}
