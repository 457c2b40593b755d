/* The options with which commands choose functions and files, and how many things to list. */
#pragma once

#include "model/map/function_set.h"
#include "model/project/select.h"

extern const GOptionEntry selection_options[];

/* The FunctionProfiles that they choose. Fails if a name or a pattern to include matches nothing. */
GPtrArray *selection_of(const Project *project, GError **error);

/* The same, but it fails if none is left. */
GPtrArray *selection_of_some(const Project *project, FileMatch match, GError **error);

/* The one function that is named, as `option` needs. */
const FunctionProfile *selection_of_one(const Project *project, const char *option, GError **error);

typedef enum { BY_FUNCTIONS_AND_FILES, BY_FUNCTIONS, BY_FILES } Selecting;

/* As selection_of_some, for what is read from traces. It leaves `set` alone if those options are not given. */
bool selection_set(const Profile *profile, Selecting what, FunctionSet **set, GError **error);

/* Reports name a path as in "scan #18". This moves such an id from `name` to the value of --path. */
bool take_path_from_name(char *name, char **id, GError **error);

/* The same for the first --function. */
bool selection_take_path(char **id, GError **error);

bool selection_is_narrowed(void);
FileFilter selection_files(void);
bool selection_names_functions(void);

extern const GOptionEntry length_options[];

/* What --top or --all ask for, and otherwise `usual`. G_MAXUINT stands for all. */
guint length_asked(guint usual);
bool length_is_all(void);
