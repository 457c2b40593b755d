#include "cli/input/data.h"

#include "abi/files.h"
#include "base/file_names.h"
#include "binary/symbols.h"
#include "cli/input/remap.h"
#include "format/data.h"
#include "format/live_recorders.h"
#include "format/program/program.h"
#include "format/source_status.h"
#include "model/profile/merging.h"
#include "render/words.h"

#define HOW_TO_RECORD "Build with CC=footpath-cc, then run the program."

void input_tell_problems(Invocation *invocation, const Profile *profile)
{
    for (guint i = 0; i < profile->problems->len; i++) {
        say("%s", (const char *)profile->problems->pdata[i]);
        invocation->status = EXIT_BAD_INPUT;
    }
}

const char *input_name(const Invocation *invocation, guint index)
{
    if (index < invocation->operand_count)
        return invocation->operands[index];
    static bool has_said;
    const char *elsewhere = g_getenv(DATA_VARIABLE);
    g_autofree char *theirs = elsewhere && *elsewhere ? file_resolve(elsewhere) : NULL,
                    *ours = file_resolve(DATA_DEFAULT);
    if (theirs && !has_said && !g_str_equal(theirs, ours) && g_file_test(ours, G_FILE_TEST_EXISTS))
        say("using " DATA_DEFAULT ", though " DATA_VARIABLE " sends programs' data to %s", elsewhere);
    has_said = true;
    return DATA_DEFAULT;
}

const char *input_title(const Invocation *invocation, guint first)
{
    return invocation->operand_count > first + 1 ? "the data" : input_name(invocation, first);
}

static Profile *read_one(const char *name, GError **error)
{
    const char *elsewhere = g_getenv(DATA_VARIABLE);
    live_recorders_ask(name);
    if (g_file_test(name, G_FILE_TEST_EXISTS))
        return data_read(name, error);
    if (elsewhere && g_strcmp0(elsewhere, name))
        fail(error, "%s does not exist\n" DATA_VARIABLE " sends programs' data to %s: name that folder.", name,
             elsewhere);
    else
        fail(error, "%s does not exist\n" HOW_TO_RECORD, name);
    return NULL;
}

Profile *input_read(Invocation *invocation, guint first, GError **error)
{
    const guint count = invocation->operand_count > first ? invocation->operand_count - first : 1;
    g_autoptr(Profile) profile = NULL;
    g_autoptr(GPtrArray) unread = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < count; i++) {
        const char *name = input_name(invocation, first + i);
        if (!g_hash_table_add(seen, file_resolve(name)))
            continue;
        progress_begin("reading %s (%u of %u)", name, i + 1, count);
        g_autoptr(GError) problem = NULL;
        g_autoptr(Profile) part = read_one(name, &problem);
        if (part && !profile)
            profile = g_steal_pointer(&part);
        else if (part)
            profile_absorb(profile, part);
        else
            g_ptr_array_add(unread, g_strdup(problem->message));
    }
    if (!profile) {
        for (guint i = 0; i + 1 < unread->len; i++)
            say("%s", (const char *)unread->pdata[i]);
        fail(error, "%s", (const char *)unread->pdata[unread->len - 1]);
        return NULL;
    }
    g_ptr_array_extend_and_steal(profile->problems, g_steal_pointer(&unread));
    if (count > 1)
        profile_add_up(profile);
    input_tell_problems(invocation, profile);
    input_remap(profile);
    profile_look_at_sources(profile);
    g_ptr_array_unref(symbols_look_up(profile->addresses));
    return g_steal_pointer(&profile);
}

Profile *input_read_runs(Invocation *invocation, guint first, GError **error)
{
    g_autoptr(Profile) profile = input_read(invocation, first, error);
    if (!profile)
        return NULL;
    const char *name = input_title(invocation, first);
    if (g_hash_table_size(profile->units)) {
        if (profile->problems->len)
            say("what follows leaves out whatever %s held", profile->problems->len == 1 ? "that file" : "those files");
        return g_steal_pointer(&profile);
    }
    if (profile->problems->len)
        fail(error, "%s holds no run that can be read", name);
    else if (g_hash_table_size(profile->runs))
        fail(error, "%s holds no counts: its runs started no program with probes\n" HOW_TO_RECORD, name);
    else
        fail(error, "%s holds no runs\n" HOW_TO_RECORD, name);
    return NULL;
}

Profile *input_find_programs(const char *path, GError **error)
{
    g_autoptr(GPtrArray) unreadable = g_ptr_array_new_with_free_func(g_free);
    Profile *profile = programs_find(path, unreadable, error);
    g_autofree char *objects = counted(unreadable->len, "object");
    if (unreadable->len)
        say("what -flto has left as bitcode counts only through the programs that it is linked into: %s, such as %s",
            objects, (const char *)unreadable->pdata[0]);
    return profile;
}

bool input_add_knowledge(Invocation *invocation, Profile *program, const char *name, GError **error)
{
    if (!g_file_test(name, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(Profile) data = data_read(name, error);
    if (!data)
        return false;
    input_tell_problems(invocation, data);
    input_remap(data);
    g_autoptr(GArray) counts = profile_total_counts(data);
    g_array_append_vals(program->counts, counts->data, counts->len);
    g_autoptr(GPtrArray) verdicts = take_values(data->verdicts);
    for (guint i = 0; i < verdicts->len; i++)
        profile_add_verdicts(program, verdicts->pdata[i]);
    return true;
}

Profile *input_read_named(Invocation *invocation, const char *name, GError **error)
{
    Invocation alone = {.operands = (char *[]){(char *)name, NULL}, .operand_count = 1, .status = invocation->status};
    Profile *profile = input_read_runs(&alone, 0, error);
    invocation->status = alone.status;
    return profile;
}
