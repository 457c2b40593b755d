#include "model/machine/modules.h"

#include "base/file_names.h"
#include "base/intern.h"

#include <inttypes.h>

static void module_free(void *data)
{
    CodeModule *module = data;
    g_clear_pointer(&module->code, machine_code_free);
    g_free(module->problem);
    g_hash_table_unref(module->gaps);
    g_free(module);
}

CodeModules *code_modules_new(CodeReader *read)
{
    CodeModules *modules = g_new(CodeModules, 1);
    *modules = (CodeModules){.all = g_ptr_array_new_with_free_func(module_free),
                             .by_version = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                             .read = read,
                             .unfollowed = g_ptr_array_new()};
    return modules;
}

void code_modules_free(CodeModules *modules)
{
    g_ptr_array_unref(modules->all);
    g_hash_table_unref(modules->by_version);
    g_ptr_array_unref(modules->unfollowed);
    g_free(modules);
}

/* Anonymous memory is named //anon. */
static bool is_file(const char *path)
{
    return path[0] == '/' && path[1] != '/';
}

static bool is_the_systems(const char *path)
{
    static const char *const folders[] = {"/bin/", "/sbin/", "/lib/", "/lib64/", "/libexec/"};
    path += g_str_has_prefix(path, "/usr/") ? strlen("/usr") : 0;
    bool is = false;
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        is |= g_str_has_prefix(path, folders[i]);
    return is;
}

static bool is_wanted(const CodeModules *modules, const char *path)
{
    for (char *const *pattern = modules->patterns; pattern && *pattern; pattern++)
        if (file_matches(*pattern, path))
            return true;
    return !modules->patterns && (!is_the_systems(path) || !g_strcmp0(path, modules->program));
}

bool code_modules_keep(const CodeModules *modules, const char *path)
{
    return is_file(path) && is_wanted(modules, path);
}

void code_modules_note_unfollowed(CodeModules *modules, const char *path, const char *why)
{
    const char *note = intern_taken(g_strdup_printf("%s ran unrecorded: %s", path, why));
    if (!g_ptr_array_find(modules->unfollowed, note, NULL))
        g_ptr_array_add(modules->unfollowed, (void *)note);
}

bool code_modules_have_gaps(const CodeModules *modules)
{
    bool have = false;
    for (guint i = 0; i < modules->all->len; i++) {
        const CodeModule *module = modules->all->pdata[i];
        have |= module->is_kept && g_hash_table_size(module->gaps);
    }
    return have;
}

GPtrArray *code_module_gaps(const CodeModule *module)
{
    GPtrArray *routines = g_ptr_array_new();
    for (guint i = 0; module->code && i < module->code->routines->len; i++)
        if (g_hash_table_contains(module->gaps, module->code->routines->pdata[i]))
            g_ptr_array_add(routines, module->code->routines->pdata[i]);
    return routines;
}

CodeModule *code_modules_find(CodeModules *modules, const char *path, const char *build_id, uint64_t stamp)
{
    g_autofree char *version = g_strdup_printf("%" PRIx64 " %s %s", stamp, build_id, path);
    CodeModule *module = g_hash_table_lookup(modules->by_version, version);
    if (module)
        return module;
    module = g_new(CodeModule, 1);
    *module = (CodeModule){.number = modules->all->len + 1,
                           .path = intern(path),
                           .build_id = intern(build_id),
                           .is_kept = code_modules_keep(modules, path),
                           .gaps = g_hash_table_new(NULL, NULL)};
    g_ptr_array_add(modules->all, module);
    g_hash_table_insert(modules->by_version, g_steal_pointer(&version), module);
    return module;
}

const MachineCode *code_of_module(const CodeModules *modules, CodeModule *module)
{
    if (module->is_kept && !module->code && !module->problem) {
        g_autoptr(GError) error = NULL;
        module->code = modules->read(module->path, module->build_id, &error);
        module->problem = error ? g_strdup(error->message) : NULL;
    }
    return module->is_kept ? module->code : NULL;
}

void code_modules_drop_launcher(const CodeModules *modules)
{
    bool has_own = false;
    for (guint i = 0; i < modules->all->len; i++) {
        const CodeModule *module = modules->all->pdata[i];
        has_own |= module->is_kept && module->records && !is_the_systems(module->path);
    }
    for (guint i = 0; has_own && !modules->patterns && i < modules->all->len; i++) {
        CodeModule *module = modules->all->pdata[i];
        module->is_kept &= !is_the_systems(module->path);
    }
}

static int most_records_first(const void *left, const void *right)
{
    return COMPARE((*(CodeModule *const *)right)->records, (*(CodeModule *const *)left)->records);
}

GPtrArray *modules_that_ran(const CodeModules *modules)
{
    GPtrArray *ran = g_ptr_array_new();
    for (guint i = 0; i < modules->all->len; i++)
        if (((const CodeModule *)modules->all->pdata[i])->records)
            g_ptr_array_add(ran, modules->all->pdata[i]);
    g_ptr_array_sort(ran, most_records_first);
    return ran;
}
