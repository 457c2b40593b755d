#include "llvm/trace/whole_program.h"

#include "abi/trace.h"
#include "format/map/map_file.h"
#include "llvm/source/idioms.h"

#define DEFERRED_TAG "footpath-deferred" /* A function's unit and its index there. */
#define INLINE_TAG "footpath-always-inline"
#define REMINDER "footpath.reminder"

static void suspend_inlining(LLVMValueRef owner)
{
    if (remove_attribute(owner, "alwaysinline"))
        set_tag(owner, INLINE_TAG, "");
}

static void resume_inlining(LLVMValueRef owner)
{
    if (tag_of(owner, INLINE_TAG))
        add_attribute(owner, "alwaysinline");
}

static void for_functions_and_calls(LLVMModuleRef module, void (*change)(LLVMValueRef))
{
    for (EACH_FUNCTION(function, module)) {
        g_autoptr(GPtrArray) calls = calls_in(function);
        change(function);
        for (guint i = 0; i < calls->len; i++)
            change(calls->pdata[i]);
    }
}

/* LLVM would skip the pass that splits a coroutine, and still run the one that clears up after it. */
bool whole_program_can_defer(const Ir *ir)
{
    for (EACH_FUNCTION(function, ir->module))
        if (is_coroutine(function))
            return false;
    return true;
}

void whole_program_defer(const Ir *ir, const Unit *unit, GHashTable *functions)
{
    g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < unit->functions->len; i++)
        g_hash_table_insert(indexes, unit->functions->pdata[i], GUINT_TO_POINTER(i));
    for (EACH_FUNCTION(function, ir->module)) {
        const Function *map = g_hash_table_lookup(functions, function);
        g_autofree char *place =
            g_strdup_printf("%" G_GUINT64_FORMAT " %u", unit->id, GPOINTER_TO_UINT(g_hash_table_lookup(indexes, map)));
        if (map)
            set_tag(function, DEFERRED_TAG, place);
    }
    /* That is the one pass that cannot be skipped, and it would mix two functions' candidates. */
    for_functions_and_calls(ir->module, suspend_inlining);

    LLVMValueRef reminder = LLVMAddGlobal(ir->module, ir->pointer, REMINDER),
                 missing = LLVMAddGlobal(ir->module, ir->byte, NEEDS_LINKER_PLUGIN);
    LLVMSetVisibility(missing, LLVMHiddenVisibility);
    LLVMSetInitializer(reminder, missing);
    LLVMSetLinkage(reminder, LLVMPrivateLinkage);
    shim_keep_global(ir->module, reminder);
}

/* By id. The new unit's own globals will need the names that these have. */
static GHashTable *read_units(const Ir *ir)
{
    GHashTable *units = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)unit_free);
    for (LLVMValueRef global = LLVMGetFirstGlobal(ir->module); global; global = LLVMGetNextGlobal(global)) {
        if (!g_str_has_prefix(name_of(global), "footpath."))
            continue;
        if (g_str_has_prefix(name_of(global), REMINDER))
            LLVMSetInitializer(global, LLVMConstNull(ir->pointer));
        LLVMSetValueName2(global, "footpath_linked", strlen("footpath_linked"));
        size_t size = 0;
        const char *bytes = g_strcmp0(LLVMGetSection(global), PROBE_MAP_SECTION)
                                ? NULL
                                : LLVMGetAsString(LLVMGetInitializer(global), &size);
        g_autoptr(GBytes) file = bytes ? g_bytes_new(bytes, size) : NULL;
        Unit *unit = file ? map_file_decode(file, NULL) : NULL;
        if (unit)
            g_hash_table_replace(units, &unit->id, unit);
    }
    return units;
}

static void add_files(Unit *whole, const Unit *unit, GHashTable *seen)
{
    for (guint i = 0; i < unit->exclusions->len; i++)
        if (!g_hash_table_contains(seen, g_array_index(unit->exclusions, Exclusion, i).file))
            g_array_append_val(whole->exclusions, g_array_index(unit->exclusions, Exclusion, i));
    for (guint i = 0; i < unit->files->len; i++)
        if (g_hash_table_add(seen, (void *)g_array_index(unit->files, SourceFile, i).path))
            g_array_append_val(whole->files, g_array_index(unit->files, SourceFile, i));
}

/* An object may be linked twice, so each body gets a map of its own from a new copy of the unit if need be. */
static Function *take_function(GHashTable *units, uint64_t id, guint index)
{
    Unit *unit = g_hash_table_lookup(units, &id);
    if (!unit || index >= unit->functions->len)
        g_error("footpath: a function's map is missing; its object was built by another version");
    if (!unit->functions->pdata[index]) {
        unit = map_file_decode(unit->encoded, NULL);
        g_hash_table_replace(units, &unit->id, unit);
    }
    return g_steal_pointer(&unit->functions->pdata[index]);
}

Unit *whole_program_gather(const Ir *ir, GHashTable *functions)
{
    if (!LLVMGetNamedGlobal(ir->module, NEEDS_LINKER_PLUGIN))
        return NULL;
    g_autoptr(GHashTable) units = read_units(ir), seen = g_hash_table_new(NULL, NULL);
    LLVMDeleteGlobal(LLVMGetNamedGlobal(ir->module, NEEDS_LINKER_PLUGIN));
    for_functions_and_calls(ir->module, resume_inlining);
    g_autoptr(Unit) whole = unit_new();
    for (EACH_FUNCTION(function, ir->module)) {
        char *place = (char *)tag_of(function, DEFERRED_TAG);
        if (!place || LLVMIsDeclaration(function))
            continue;
        const uint64_t id = g_ascii_strtoull(place, &place, 10);
        Function *map = take_function(units, id, (guint)g_ascii_strtoull(place, NULL, 10));
        if (g_hash_table_add(seen, GSIZE_TO_POINTER(id)))
            add_files(whole, g_hash_table_lookup(units, &id), seen);
        g_ptr_array_add(whole->functions, map);
        g_hash_table_insert(functions, function, map);
    }
    return whole->functions->len ? g_steal_pointer(&whole) : NULL;
}
