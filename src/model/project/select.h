/* Finds functions by the names that users give them. */
#pragma once

#include "base/file_names.h"
#include "model/project/file_filter.h"
#include "model/project/project.h"

/* `query` is a name, FILE:NAME, a C++ signature or a mangled name. */
bool function_has_name(const Function *function, const char *query);

/* The same, but it may also be a glob. */
bool function_matches(const char *pattern, const Function *function);

/* The FunctionProfiles that have the name: exactly, if any do. The array does not own its elements. */
GPtrArray *select_named(const Project *project, const char *query);

/* Fails, listing the candidates or suggesting some, unless exactly one function has the name. */
const FunctionProfile *select_one(const Project *project, const char *query, GError **error);

/* A function's own file is the one that it starts in. #line, #include or inlining may put parts of it in others. */
typedef enum { BY_OWN_FILE, BY_ANY_FILE } FileMatch;

/*
 * The FunctionProfiles that pass `files` and match one of `names`, each a name or a glob, unless that is null.
 * Fails if a name, or a pattern to include, matches nothing. The array does not own its elements.
 */
GPtrArray *select_many(const Project *project, char *const *names, FileFilter files, FileMatch match, GError **error);

/* The shortest query that select_one resolves to `profiled`. */
char *select_query_for(const Project *project, const FunctionProfile *profiled);

/* What follows the @ in a query for one variant. */
char *variant_name(const Function *function);
