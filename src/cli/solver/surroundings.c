#include "cli/solver/surroundings.h"

#include "format/folder/folder.h"
#include "format/program/program.h"
#include "model/project/test_code.h"

enum { MOST_BYTES_LOADED = 32 << 20, MOST_BYTES_FOR_STRINGS = 8 << 20 };

static bool load(Surroundings *surroundings, const SolverJob *job, const Unit *unit, size_t *bytes, GError **error)
{
    if (g_hash_table_contains(surroundings->by_unit, unit))
        return true;
    const Bitcode *bitcode = job_bitcode(job, unit, error);
    const Code *code = bitcode ? code_new(bitcode, error) : NULL;
    if (code) {
        g_hash_table_insert(surroundings->by_unit, (void *)unit,
                            tested_program_add(&surroundings->program, unit, code));
        *bytes += g_bytes_get_size(bitcode->module);
    }
    return code;
}

bool surroundings_load(Surroundings *surroundings, const SolverJob *job, const GPtrArray *wanted, GError **error)
{
    *surroundings =
        (Surroundings){tested_program_new(), g_hash_table_new(NULL, NULL), data_read_without_traces(job->data, NULL)};
    size_t bytes = 0;
    for (guint i = 0; i < wanted->len; i++)
        if (!load(surroundings, job, wanted->pdata[i], &bytes, error))
            return false;
    g_autoptr(GPtrArray) units = values_by_id(job->loaded.profile->units);
    for (guint i = 0; i < units->len && bytes < MOST_BYTES_LOADED; i++)
        if (g_hash_table_contains(job->files, GSIZE_TO_POINTER(((const Unit *)units->pdata[i])->id)))
            load(surroundings, job, units->pdata[i], &bytes, NULL);
    g_autoptr(GHashTable) test_files = test_files_of(job->loaded.profile);
    for (guint i = 0; i < surroundings->program.units->len; i++) {
        ProgramUnit *unit = surroundings->program.units->pdata[i];
        unit->is_test_code = g_hash_table_contains(test_files, unit->unit->main_file);
    }
    return true;
}

static Framework framework_in(const Profile *profile)
{
    g_autoptr(GPtrArray) units = profile ? values_by_id(profile->units) : g_ptr_array_new();
    for (guint i = 0; i < units->len; i++) {
        const GPtrArray *functions = ((const Unit *)units->pdata[i])->functions;
        for (guint j = 0; j < functions->len; j++) {
            const char *name = ((const Function *)functions->pdata[j])->short_name;
            if (is_test_body(functions->pdata[j]))
                return strstr(name, "::TestBody") ? FRAMEWORK_GOOGLETEST : FRAMEWORK_CATCH2;
        }
    }
    return FRAMEWORK_PLAIN;
}

Framework surroundings_framework(const Surroundings *surroundings, const SolverJob *job)
{
    const Framework own = framework_in(job->loaded.profile);
    return own ? own : framework_in(surroundings->data);
}

static void add_strings_of(Dictionary *dictionary, const char *program, GHashTable *seen, size_t *bytes)
{
    g_autoptr(GPtrArray) files = program_read_bitcode(program, NULL);
    for (guint i = 0; files && i < files->len && *bytes < MOST_BYTES_FOR_STRINGS; i++) {
        g_autoptr(Bitcode) bitcode = bitcode_file_decode(files->pdata[i], NULL);
        g_autoptr(Code) code =
            bitcode && g_hash_table_add(seen, GSIZE_TO_POINTER(bitcode->unit)) ? code_new(bitcode, NULL) : NULL;
        if (code) {
            dictionary_add(dictionary, code, false);
            *bytes += g_bytes_get_size(bitcode->module);
        }
    }
}

Dictionary surroundings_dictionary(const Surroundings *surroundings, const GPtrArray *units)
{
    Dictionary dictionary = dictionary_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < units->len; i++) {
        const Code *code = ((const ProgramUnit *)units->pdata[i])->code;
        g_hash_table_add(seen, GSIZE_TO_POINTER(code->bitcode->unit));
        dictionary_add(&dictionary, code, true);
    }
    g_autoptr(GPtrArray) builds = surroundings->data ? values_by_id(surroundings->data->builds) : g_ptr_array_new();
    size_t bytes = 0;
    for (guint i = 0; i < builds->len && bytes < MOST_BYTES_FOR_STRINGS; i++)
        add_strings_of(&dictionary, ((const Build *)builds->pdata[i])->path, seen, &bytes);
    return dictionary;
}
