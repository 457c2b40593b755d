/* What coverage is asked about: the files that patterns choose, less what markers exclude, or the lines of a diff. */
#pragma once

#include "analysis/coverage/mcdc/expression.h"
#include "base/file_names.h"
#include "model/project/changes.h"
#include "model/project/file_filter.h"
#include "model/project/project.h"

typedef struct {
    FileFilter files;
    const Changes *changes; /* Null to take every line. Its files must have been found. */
    bool ignores_markers;
    bool wants_exceptions; /* Whether each catch handler is a branch, and the paths from it are demanded. */
    McdcForm mcdc;
    char *const *excluded_functions;             /* Names or globs, and then null; or null. */
    const GRegex *patterns[EXCLUDED_EXCEPTIONS]; /* By ExcludedKind: what a line's text excludes it by; or null. */
    const Profile *profile;
    LineFinder *find_lines;
} ScopeOptions;

typedef struct Scope Scope;

/*
 * Fails on markers that do not pair up, and on a pattern for lines that cannot be read. What the options point at must
 * outlive the result.
 */
Scope *scope_new(const GPtrArray *functions, ScopeOptions options, GError **error);
void scope_free(Scope *scope);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scope, scope_free)

const ScopeOptions *scope_options(const Scope *scope);

/* Or other code that is not the project's own. */
bool scope_is_test_file(const Scope *scope, const char *path);
bool scope_is_test_code(const Scope *scope, const Function *function);

/* A line that is excluded has all its kinds excluded. */
bool scope_excludes(const Scope *scope, Position at, ExcludedKind kind);

bool scope_has_diff(const Scope *scope);

/* True of every line if there is no diff. */
bool scope_is_changed(const Scope *scope, Position at);

/* Whether something of this kind counts there. */
bool scope_has(const Scope *scope, Position at, ExcludedKind kind);

/* Whether anything of the function is left. */
bool scope_has_part_of(const Scope *scope, const FunctionProfile *profiled);

/* A function's calls, paths and pairs count in totals only if the file that it starts in does. */
bool scope_has_file(const Scope *scope, const char *path);
