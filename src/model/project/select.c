#include "model/project/select.h"

#include "base/cxx_names.h"
#include "base/error.h"
#include "base/file_names.h"
#include "base/suggestion.h"

#include <fnmatch.h>
#include <stdlib.h>

enum { MOST_LISTED = 20, KEY_DIGITS = 6 };

static char *without_spaces(const char *name)
{
    GString *result = g_string_new(name_abridged(name));
    g_string_replace(result, " ", "", 0);
    return g_string_free(result, false);
}

static bool is_qualified_as(const char *name, const char *query)
{
    if (!g_str_has_suffix(name, query))
        return false;
    const size_t rest = strlen(name) - strlen(query);
    return !rest || name[rest - 1] == ':';
}

static bool has_exact_name(const Function *function, const char *query)
{
    return IS_ONE_OF(query, function->name, function->symbol, function->short_name, name_abridged(function->name),
                     name_abridged(function->short_name));
}

/* A title ends in an ellipsis where it has been cut short. */
static bool is_cut_from(const char *signature, const char *query)
{
    const char *cut = strstr(query, "…");
    g_autofree char *start = cut ? g_strndup(query, (gsize)(cut - query)) : NULL;
    const char *found = cut ? strstr(signature, start) : NULL;
    return found && (found == signature || found[-1] == ':');
}

/* Scopes and template arguments may be left out, and a return type put in front. */
static bool has_plain_name(const Function *function, const char *query)
{
    if (has_exact_name(function, query))
        return true;
    if (function->name == function->symbol)
        return is_cut_from(function->name, query);
    g_autofree char *wanted = without_spaces(query), *signature = without_spaces(function->name);
    g_autofree char *name = without_spaces(function->short_name), *bare = name_without_template_arguments(name);
    g_autofree char *after_type = g_strconcat(" ", function->name, NULL);
    return is_qualified_as(signature, wanted) || is_qualified_as(name, wanted) || is_qualified_as(bare, wanted) ||
           g_str_has_suffix(query, after_type) || is_cut_from(signature, wanted);
}

char *variant_name(const Function *function)
{
    return g_strdup_printf("%0*x", KEY_DIGITS, (unsigned)(function->key >> (64 - 4 * KEY_DIGITS)));
}

static bool matches(const Function *function, const char *query, bool (*has_name)(const Function *, const char *))
{
    /* NAME@KEY tells variants apart. */
    const char *at = strrchr(query, '@');
    g_autofree char *key = at ? variant_name(function) : NULL;
    g_autofree char *rest = at && g_str_equal(at + 1, key) ? g_strndup(query, (gsize)(at - query)) : g_strdup(query);
    if (has_name(function, rest))
        return true;
    for (char *colon = strchr(rest, ':'); colon; colon = strchr(colon + 1, ':')) {
        *colon = '\0';
        if (colon[1] != ':' && has_name(function, colon + 1) && file_matches(rest, function->at.file))
            return true;
        *colon = ':';
    }
    return false;
}

bool function_has_name(const Function *function, const char *query)
{
    return matches(function, query, has_plain_name);
}

/* `parse` means ::parse, if there is one, and not also Lexer::parse. */
GPtrArray *select_named(const Project *project, const char *query)
{
    GPtrArray *found = g_ptr_array_new();
    for (int loosely = 0; loosely < 2 && !found->len; loosely++)
        for (guint i = 0; i < project->functions->len; i++)
            if (matches(((FunctionProfile *)project->functions->pdata[i])->function, query,
                        loosely ? has_plain_name : has_exact_name))
                g_ptr_array_add(found, project->functions->pdata[i]);
    return found;
}

char *select_query_for(const Project *project, const FunctionProfile *profiled)
{
    const Function *function = profiled->function;
    g_autofree char *key = variant_name(function);
    const char *file = file_for_display(function->at.file);
    const char *name = name_abridged(function->name);
    char *queries[] = {g_strdup(name_abridged(function->short_name)), g_strdup(name),
                       g_strconcat(file, ":", name, NULL), g_strconcat(file, ":", function->name, "@", key, NULL)};
    char *chosen = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(queries); i++) {
        g_autoptr(GPtrArray) found = chosen ? NULL : select_named(project, queries[i]);
        if (found && ((found->len == 1 && found->pdata[0] == profiled) || i + 1 == G_N_ELEMENTS(queries)))
            chosen = queries[i];
        else
            g_free(queries[i]);
    }
    return chosen;
}

static char *list_of(const Project *project, const GPtrArray *functions)
{
    GString *list = g_string_new("");
    for (guint i = 0; i < MIN(functions->len, MOST_LISTED); i++) {
        const FunctionProfile *profiled = functions->pdata[i];
        g_autofree char *query = select_query_for(project, profiled);
        g_string_append_printf(list, "\n  %s   at %s:%u", query, file_for_display(profiled->function->at.file),
                               profiled->function->at.line);
    }
    if (functions->len > MOST_LISTED)
        g_string_append_printf(list, "\n  and %u more", functions->len - MOST_LISTED);
    return g_string_free(list, false);
}

static bool fail_unknown(const Project *project, const char *query, GError **error)
{
    g_autoptr(GPtrArray) similar = g_ptr_array_new(), names = g_ptr_array_new();
    const char *colon = strrchr(query, ':');
    for (guint i = 0; i < project->functions->len; i++) {
        const char *name = ((FunctionProfile *)project->functions->pdata[i])->function->short_name;
        g_ptr_array_add(names, (void *)name);
        if (!strpbrk(query, "*?") && strcasestr(name, colon ? colon + 1 : query))
            g_ptr_array_add(similar, project->functions->pdata[i]);
    }
    g_autofree char *list = list_of(project, similar), *slip = similar->len ? NULL : suggestion_for(query, names);
    return fail(error, "no function is named %s\n%s%s", query,
                similar->len ? "These are close:"
                : slip       ? slip
                             : "footpath cover --by function --all lists them all.",
                list);
}

const FunctionProfile *select_one(const Project *project, const char *query, GError **error)
{
    g_autoptr(GPtrArray) found = select_named(project, query);
    if (found->len == 1)
        return found->pdata[0];
    g_autofree char *list = list_of(project, found);
    if (found->len)
        fail(error, "%u functions are named %s\nName one of these:%s", found->len, query, list);
    else
        fail_unknown(project, query, error);
    return NULL;
}

/* A glob too may leave out scopes. */
bool function_matches(const char *pattern, const Function *function)
{
    if (function_has_name(function, pattern))
        return true;
    const char *name = name_abridged(function->short_name);
    g_autofree char *scoped = g_strconcat("*::", pattern, NULL), *bare = name_without_template_arguments(name);
    return strpbrk(pattern, "*?[") &&
           (!fnmatch(pattern, function->short_name, 0) || !fnmatch(pattern, function->name, 0) ||
            !fnmatch(pattern, name, 0) || !fnmatch(scoped, bare, 0));
}

static bool matches_file(const char *pattern, const Function *function)
{
    return file_is_included(pattern, function->at.file);
}

static bool has_part_that_passes(FileFilter files, const Function *function)
{
    const Step *steps = function->steps;
    for (NodeId node = 0; node < function->graph->node_count; node++)
        if ((!node || steps[node].at.file != steps[node - 1].at.file) && file_filter_passes(files, steps[node].at.file))
            return true;
    return false;
}

static bool matches_any_file(const char *pattern, const Function *function)
{
    return has_part_that_passes((FileFilter){(char *[]){(char *)pattern, NULL}, NULL}, function);
}

/* Keeps the functions that match any pattern. Returns one that matches none of them, if there is one. */
static const char *keep_matching(GPtrArray *functions, char *const *patterns,
                                 bool (*test)(const char *, const Function *))
{
    g_autofree bool *wanted = g_new0(bool, functions->len + 1);
    for (char *const *pattern = patterns; *pattern; pattern++) {
        bool any = false;
        for (guint i = 0; i < functions->len; i++)
            if (test(*pattern, ((FunctionProfile *)functions->pdata[i])->function))
                any = wanted[i] = true;
        if (!any)
            return *pattern;
    }
    guint kept = 0;
    for (guint i = 0; i < functions->len; i++)
        if (wanted[i])
            functions->pdata[kept++] = functions->pdata[i];
    g_ptr_array_set_size(functions, (gint)kept);
    return NULL;
}

GPtrArray *select_many(const Project *project, char *const *names, FileFilter files, FileMatch match, GError **error)
{
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    g_ptr_array_extend(functions, project->functions, NULL, NULL);
    const char *unmatched = names ? keep_matching(functions, names, function_matches) : NULL;
    if (unmatched) {
        fail_unknown(project, unmatched, error);
        return NULL;
    }
    unmatched = files.includes
                    ? keep_matching(functions, files.includes, match == BY_ANY_FILE ? matches_any_file : matches_file)
                    : NULL;
    if (unmatched) {
        fail(error, "no %sfunction is in a file that matches %s", names ? "such " : "", unmatched);
        return NULL;
    }
    GPtrArray *kept = g_ptr_array_new();
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = ((FunctionProfile *)functions->pdata[i])->function;
        if (match == BY_ANY_FILE ? has_part_that_passes(files, function) : file_filter_passes(files, function->at.file))
            g_ptr_array_add(kept, functions->pdata[i]);
    }
    return kept;
}
