#include "analysis/coverage/scope.h"

#include "model/project/newest.h"
#include "model/project/select.h"
#include "model/project/test_code.h"

enum { LONGEST_STATEMENT = 10000 }; /* #line can put its end anywhere. */

typedef struct {
    bool is_left_out;
    const ChangedFile *changes;
    GHashTable *also_changed;              /* The other lines of statements that are changed. */
    GArray *excluded[EXCLUDED_KIND_COUNT]; /* Of LineRange, in order and apart. */
    GHashTable *excluded_functions;        /* By the line that names them. */
    GHashTable *matched;                   /* By line: the widest ExcludedKind whose pattern it matches, plus 1. */
} FileScope;

struct Scope {
    ScopeOptions options;
    GHashTable *files;            /* FileScope by interned path. */
    GHashTable *excluded_by_name; /* A set of Functions. */
    GHashTable *test_files;
    GHashTable *assertions; /* The Positions of the decisions that macros make in tests. */
};

static void file_scope_free(FileScope *file)
{
    for (ExcludedKind kind = 0; kind < EXCLUDED_KIND_COUNT; kind++)
        g_array_unref(file->excluded[kind]);
    g_hash_table_unref(file->also_changed);
    g_hash_table_unref(file->excluded_functions);
    g_hash_table_unref(file->matched);
    g_free(file);
}

static bool fail_unpaired(const Exclusion *marker, ExcludedExtent lacking, GError **error)
{
    g_autofree char *name = exclusion_name(marker->kind, marker->extent),
                    *other = exclusion_name(marker->kind, lacking);
    return fail(error, "%s:%u: this %s %s %s\nMend it and rebuild, or use --no-markers.",
                file_for_display(marker->file), marker->line, name,
                lacking == EXCL_STOP ? "is never closed by an" : "follows no", other);
}

static void add_range(GArray *ranges, uint32_t first, uint32_t last)
{
    g_array_append_vals(ranges, &(LineRange){first, last}, 1);
}

/* As in lcov, the line that starts a region is in it, and the line that stops it is not. */
static bool add_marker(FileScope *file, const Exclusion *marker, const Exclusion **open, GError **error)
{
    if (marker->extent == EXCL_START && *open)
        return fail_unpaired(*open, EXCL_STOP, error);
    if (marker->extent == EXCL_STOP && !*open)
        return fail_unpaired(marker, EXCL_START, error);
    if (marker->extent == EXCL_STOP)
        add_range(file->excluded[marker->kind], (*open)->line, MAX((*open)->line, marker->line - 1));
    else if (marker->extent == EXCL_LINE && !*open)
        add_range(file->excluded[marker->kind], marker->line, marker->line);
    else if (marker->extent == EXCL_FUNCTION)
        g_hash_table_add(file->excluded_functions, GUINT_TO_POINTER(marker->line));
    *open = marker->extent == EXCL_START ? marker : marker->extent == EXCL_STOP ? NULL : *open;
    return true;
}

static bool add_markers(FileScope *file, const Unit *unit, const char *path, GError **error)
{
    const Exclusion *open[EXCLUDED_KIND_COUNT] = {0};
    for (guint i = 0; i < unit->exclusions->len; i++) {
        const Exclusion *marker = &g_array_index(unit->exclusions, Exclusion, i);
        if (marker->file == path && !add_marker(file, marker, &open[marker->kind], error))
            return false;
    }
    for (ExcludedKind kind = 0; kind < EXCLUDED_KIND_COUNT; kind++)
        if (open[kind])
            return fail_unpaired(open[kind], EXCL_STOP, error);
    return true;
}

static bool add_matches(const FileScope *file, const ScopeOptions *options, SourceFile source, GError **error)
{
    for (ExcludedKind kind = G_N_ELEMENTS(options->patterns); kind--;) {
        const char *problem = NULL;
        const GPtrArray *lines =
            options->patterns[kind] ? options->find_lines(options->profile, source, &problem) : NULL;
        if (options->patterns[kind] && !lines)
            return fail(error, "%s %s, so its lines cannot be excluded by a pattern", file_for_display(source.path),
                        problem);
        for (guint i = 0; lines && i < lines->len; i++)
            if (g_regex_match(options->patterns[kind], lines->pdata[i], 0, NULL))
                g_hash_table_insert(file->matched, GUINT_TO_POINTER(i + 1), GUINT_TO_POINTER(kind + 1));
    }
    return true;
}

static bool add_file(Scope *scope, const Unit *unit, const char *path, GError **error)
{
    FileScope *file = g_new0(FileScope, 1);
    g_hash_table_insert(scope->files, (void *)path, file);
    file->is_left_out = !file_filter_passes(scope->options.files, path);
    file->also_changed = g_hash_table_new(NULL, NULL);
    file->excluded_functions = g_hash_table_new(NULL, NULL);
    file->matched = g_hash_table_new(NULL, NULL);
    for (ExcludedKind kind = 0; kind < EXCLUDED_KIND_COUNT; kind++)
        file->excluded[kind] = g_array_new(false, false, sizeof(LineRange));
    const Changes *changes = scope->options.changes;
    for (guint i = 0; changes && i < changes->len; i++)
        if (((const ChangedFile *)changes->pdata[i])->path == path)
            file->changes = changes->pdata[i];
    return file->is_left_out ||
           (add_matches(file, &scope->options, (SourceFile){path, unit_source_hash(unit, path)}, error) &&
            (scope->options.ignores_markers || add_markers(file, unit, path, error)));
}

static void spread_change(const FileScope *file, const Step *step)
{
    const uint32_t last = step->at.line + MIN(step->more_lines, LONGEST_STATEMENT);
    if (file->changes && step->more_lines && changed_file_has_lines(file->changes, step->at.line, last))
        for (uint32_t line = step->at.line; line != last + 1; line++)
            g_hash_table_add(file->also_changed, GUINT_TO_POINTER(line));
}

/* Its function's, and then those that were never compiled. */
static guint count_steps(const FunctionProfile *profiled)
{
    return profiled->function->graph->node_count + (profiled->uncompiled ? profiled->uncompiled->len : 0);
}

static const Step *step_of(const FunctionProfile *profiled, guint index)
{
    const uint32_t compiled = profiled->function->graph->node_count;
    if (index < compiled)
        return &profiled->function->steps[index];
    const UncompiledStep *step = &g_array_index(profiled->uncompiled, UncompiledStep, index - compiled);
    return &step->outline->steps[step->node];
}

/* Lambdas and local classes go with the function that they are in, which comes just before them. */
static void exclude_by_name(const Scope *scope, const GPtrArray *functions)
{
    const Function *outer = NULL;
    for (guint i = 0; scope->options.excluded_functions && i < functions->len; i++) {
        const Function *function = ((const FunctionProfile *)functions->pdata[i])->function;
        bool is_excluded = outer && outer->at.file == function->at.file && function->at.line <= outer->end_line &&
                           (function->end_line < outer->end_line ? function->at.line > outer->at.line
                                                                 : strstr(function->name, ")::") != NULL);
        for (char *const *name = scope->options.excluded_functions; *name && !is_excluded; name++) {
            is_excluded = function_matches(*name, function);
            outer = is_excluded ? function : outer;
        }
        if (is_excluded)
            g_hash_table_add(scope->excluded_by_name, (void *)function);
    }
}

/* Their other outcome is that the test fails. */
static void add_assertions(const Scope *scope, const Function *function)
{
    if (scope->options.ignores_markers || !is_part_of_tests(scope->test_files, function))
        return;
    for (uint32_t i = 0; i < function->decision_count; i++)
        if (function->decisions[i].in_macro)
            g_hash_table_add(scope->assertions, &function->decisions[i].at);
}

Scope *scope_new(const GPtrArray *functions, ScopeOptions options, GError **error)
{
    g_autoptr(Scope) scope = g_new(Scope, 1);
    *scope = (Scope){options, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)file_scope_free),
                     g_hash_table_new(NULL, NULL),
                     options.profile ? test_files_of(options.profile) : g_hash_table_new(NULL, NULL),
                     g_hash_table_new(position_hash, positions_are_equal)};
    exclude_by_name(scope, functions);
    for (guint i = 0; i < functions->len; i++) {
        const FunctionProfile *profiled = functions->pdata[i];
        add_assertions(scope, profiled->function);
        for (guint j = 0; j < count_steps(profiled); j++) {
            const Step *step = step_of(profiled, j);
            if (!g_hash_table_contains(scope->files, step->at.file) &&
                !add_file(scope, profiled->unit, step->at.file, error))
                return NULL;
            spread_change(g_hash_table_lookup(scope->files, step->at.file), step);
        }
    }
    return g_steal_pointer(&scope);
}

void scope_free(Scope *scope)
{
    g_hash_table_unref(scope->files);
    g_hash_table_unref(scope->excluded_by_name);
    g_hash_table_unref(scope->test_files);
    g_hash_table_unref(scope->assertions);
    g_free(scope);
}

bool scope_is_test_file(const Scope *scope, const char *path)
{
    return g_hash_table_contains(scope->test_files, path);
}

bool scope_is_test_code(const Scope *scope, const Function *function)
{
    return is_test_code(scope->test_files, function);
}

const ScopeOptions *scope_options(const Scope *scope)
{
    return &scope->options;
}

static int compare_ranges(const void *left, const void *right)
{
    const LineRange *first = left, *second = right;
    return (first->first > second->last) - (first->last < second->first);
}

static bool has_line(GArray *ranges, uint32_t line)
{
    return g_array_binary_search(ranges, &(LineRange){line, line}, compare_ranges, NULL);
}

bool scope_excludes(const Scope *scope, Position at, ExcludedKind kind)
{
    const FileScope *file = g_hash_table_lookup(scope->files, at.file);
    if (!file || file->is_left_out || (kind == EXCLUDED_EXCEPTIONS && !scope->options.wants_exceptions))
        return true;
    if (kind == EXCLUDED_BRANCHES && g_hash_table_contains(scope->assertions, &at))
        return true;
    for (ExcludedKind wider = 0; wider <= kind; wider++)
        if (has_line(file->excluded[wider], at.line))
            return true;
    return GPOINTER_TO_UINT(g_hash_table_lookup(file->matched, GUINT_TO_POINTER(at.line))) - 1 <= kind;
}

bool scope_has_diff(const Scope *scope)
{
    return scope->options.changes;
}

bool scope_is_changed(const Scope *scope, Position at)
{
    if (!scope_has_diff(scope))
        return true;
    const FileScope *file = g_hash_table_lookup(scope->files, at.file);
    return file && file->changes &&
           (changed_file_has_lines(file->changes, at.line, at.line) ||
            g_hash_table_contains(file->also_changed, GUINT_TO_POINTER(at.line)));
}

bool scope_has(const Scope *scope, Position at, ExcludedKind kind)
{
    return scope_is_changed(scope, at) && !scope_excludes(scope, at, kind);
}

bool scope_has_part_of(const Scope *scope, const FunctionProfile *profiled)
{
    const Function *function = profiled->function;
    const FileScope *file = g_hash_table_lookup(scope->files, function->at.file);
    if (!file || g_hash_table_contains(file->excluded_functions, GUINT_TO_POINTER(function->at.line)) ||
        g_hash_table_contains(scope->excluded_by_name, function))
        return false;
    for (guint i = function->is_implicit; i < count_steps(profiled); i++)
        if (step_is_code(step_of(profiled, i)->kind) && scope_has(scope, step_of(profiled, i)->at, EXCLUDED_LINES))
            return true;
    return false;
}

bool scope_has_file(const Scope *scope, const char *path)
{
    const FileScope *file = g_hash_table_lookup(scope->files, path);
    return file && !file->is_left_out;
}
