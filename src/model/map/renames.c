#include "model/map/renames.h"

#include "base/intern.h"

static void rename_clear(void *data)
{
    g_free(((Rename *)data)->from);
    g_free(((Rename *)data)->to);
}

Renames *renames_new(void)
{
    Renames *renames = g_array_new(false, false, sizeof(Rename));
    g_array_set_clear_func(renames, rename_clear);
    return renames;
}

/* With one slash at its end and no "./" at its start, so that "." is the empty string. */
static char *as_prefix(const char *folder)
{
    g_autofree char *prefix = g_build_filename(*folder ? folder : ".", "/", NULL);
    const char *start = prefix;
    while (g_str_has_prefix(start, "./"))
        start += 2;
    return g_strdup(start);
}

void renames_add(Renames *renames, const char *from, const char *to)
{
    const Rename rule = {as_prefix(from), as_prefix(to), false};
    g_array_append_val(renames, rule);
}

const char *renames_apply(Renames *renames, const char *path)
{
    for (guint i = renames->len; i--;) {
        Rename *rule = &g_array_index(renames, Rename, i);
        if (*rule->from ? !g_str_has_prefix(path, rule->from) : *path == '/')
            continue;
        rule->used = true;
        g_autofree char *joined = g_strconcat(rule->to, path + strlen(rule->from), NULL);
        g_autofree char *tidy = *joined == '/' ? g_canonicalize_filename(joined, NULL) : g_strdup(joined);
        return intern(tidy);
    }
    return intern(path);
}

static void rename_file(GHashTable *new_paths, const char **path)
{
    *path = g_hash_table_lookup(new_paths, *path);
}

static void rename_in_function(GHashTable *new_paths, Function *function)
{
    rename_file(new_paths, &function->at.file);
    for (NodeId node = 0; node < function->graph->node_count; node++)
        rename_file(new_paths, &function->steps[node].at.file);
    for (uint32_t i = 0; i < function->decision_count; i++)
        rename_file(new_paths, &function->decisions[i].at.file);
    for (uint32_t i = 0; i < function_access_count(function); i++)
        rename_file(new_paths, &function->accesses[i].at.file);
    function->key = function_key(function);
}

bool unit_rename_files(Unit *unit, Renames *renames)
{
    g_autoptr(GHashTable) new_paths = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
    SourceFile *files = (SourceFile *)unit->files->data;
    bool changed = false;
    for (guint i = 0; i < unit->files->len; i++) {
        const SourceFile file = {renames_apply(renames, files[i].path), files[i].hash};
        changed |= file.path != files[i].path;
        g_hash_table_insert(new_paths, (void *)files[i].path, (void *)file.path);
        if (g_hash_table_add(kept, (void *)file.path))
            files[g_hash_table_size(kept) - 1] = file;
    }
    g_array_set_size(unit->files, g_hash_table_size(kept));
    for (guint i = 0; changed && i < unit->functions->len; i++)
        rename_in_function(new_paths, unit->functions->pdata[i]);
    rename_file(new_paths, &unit->main_file);
    for (guint i = unit->aliases->len; i--;) {
        FileAlias *link = &g_array_index(unit->aliases, FileAlias, i);
        const FileAlias moved = {g_hash_table_lookup(new_paths, link->path), renames_apply(renames, link->alias)};
        changed |= moved.alias != link->alias;
        /* A name that stays behind when its file moves would give the old folder away. */
        if (!moved.path || moved.alias == moved.path || (moved.path != link->path && moved.alias == link->alias))
            g_array_remove_index(unit->aliases, i);
        else
            *link = moved;
    }
    for (guint i = 0; i < unit->exclusions->len; i++)
        rename_file(new_paths, &g_array_index(unit->exclusions, Exclusion, i).file);
    return changed;
}
