#include "gcc/tables/writer.h"

#include "abi/code.h"
#include "abi/faults.h"
#include "format/map/layout.h"
#include "gcc/tables/faults.h"
#include "gcc/tables/scopes.h"
#include "gcc/unit.h"

#include <inttypes.h>

static struct {
    uint64_t id, counter_words;
    GHashTable *indices; /* By Function. */
    GString *tables;     /* Of the current function. */
} unit;

/* What lies in one section. */
static struct {
    uint32_t start; /* A label; 0 before the first instruction. */
    GString *runs, *scopes;
    GPtrArray *numbered; /* Of ProbedScope. */
    uint32_t run_count;
    uint16_t scope, scope_of_load;
    bool follows_load;
    GString *faults;
    GBytes *record; /* That the last addresses in `faults` are waiting for. */
} part;

void tables_begin(const Unit *own, uint64_t counter_bytes)
{
    unit.id = own->id;
    unit.counter_words = counter_bytes / sizeof(uint64_t);
    unit.indices = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < own->functions->len; i++)
        g_hash_table_insert(unit.indices, own->functions->pdata[i], GUINT_TO_POINTER(i));
    unit.tables = g_string_new("");
    part.runs = g_string_new("");
    part.scopes = g_string_new("");
    part.faults = g_string_new("");
    part.numbered = g_ptr_array_new();
}

static uint16_t number_of(ProbedScope *scope, GccPlace place)
{
    if (scope && !scope->number) {
        ProbedScope *outer = probed_scope_around(&place);
        const uint16_t parent = number_of(outer, place);
        if (part.numbered->len >= NO_SCOPE - 1)
            return parent;
        const Function *function = scope->function;
        g_string_append_printf(
            part.scopes, ".2byte %u, %d\n.4byte %u, %" PRIu64 ", %" PRIu64 "\n", parent,
            function->layout.bucket_bits != 0, GPOINTER_TO_UINT(g_hash_table_lookup(unit.indices, function)),
            function->layout.counter_offset / sizeof(uint64_t), layout_counter_bytes(function) / sizeof(uint64_t));
        g_ptr_array_add(part.numbered, scope);
        scope->number = (uint16_t)part.numbered->len;
    }
    return scope ? (uint16_t)(scope->number - 1) : NO_SCOPE;
}

static void add_to_run(const MachineInstruction *instruction)
{
    GccPlace place = instruction->place;
    ProbedScope *found = probed_scope_at(&place);
    const uint16_t own = place.location || !part.run_count ? number_of(found, place) : part.scope;
    /* A processor finishes a slow load before it takes an interrupt, so the sample lands one later. */
    const uint16_t scope = part.follows_load ? part.scope_of_load : own;
    if (!part.run_count || scope != part.scope) {
        g_string_append_printf(part.runs, ".4byte " LABEL_FORMAT "-" LABEL_FORMAT ", %u, 0, 0\n",
                               part.run_count ? gcc_label_here() : part.start, part.start, scope);
        part.run_count++;
    }
    part.scope = scope;
    part.scope_of_load = own;
    part.follows_load = instruction->only_loads;
}

/* Takes it. Instructions with the same record share one. */
static void set_record(GBytes *record)
{
    if (part.record && !(record && g_bytes_equal(record, part.record)))
        append_bytes(part.faults, part.record);
    g_bytes_unref(part.record);
    part.record = record;
}

void hook_instruction(const MachineInstruction *instruction)
{
    if (!machine_plan.scopes)
        return;
    part.start = part.start ? part.start : gcc_label_here();
    add_to_run(instruction);
    GBytes *record =
        machine_plan.lists_faults && instruction->may_fault ? fault_record_of_instruction(unit.id, instruction) : NULL;
    if (record) {
        set_record(record);
        g_string_append_printf(part.faults, ".4byte " LABEL_FORMAT "-.\n", gcc_label_here());
    }
}

/* The linker drops it with the function. */
static void begin_section(const char *name, const char *flags)
{
    const char *group = gcc_function_group();
    g_string_append_printf(unit.tables, ".pushsection %s,\"%so%s\",%%progbits," LABEL_FORMAT "%s%s%s\n", name, flags,
                           group ? "G" : "", part.start, group ? "," : "", group ? group : "", group ? ",comdat" : "");
}

void hook_end_part(void)
{
    if (!part.start)
        return;
    const uint32_t end = gcc_label_here();
    begin_section(PROBE_CODE_SECTION, "");
    g_string_append_printf(unit.tables,
                           ".8byte " LABEL_FORMAT ", %" PRIu64 "\n.4byte " LABEL_FORMAT "-" LABEL_FORMAT ", %" PRIu64
                           ", %u, %u\n%s%s.popsection\n",
                           part.start, unit.id, end, part.start, unit.counter_words, part.run_count, part.numbered->len,
                           part.runs->str, part.scopes->str);
    set_record(NULL);
    set_record(machine_plan.lists_faults ? fault_record_of_function(unit.id) : NULL);
    if (part.record)
        g_string_append_printf(part.faults, ".4byte " LABEL_FORMAT "-., " LABEL_FORMAT "-" LABEL_FORMAT "\n",
                               part.start, end, part.start);
    set_record(NULL);
    if (part.faults->len) {
        begin_section(PROBE_FAULT_SECTION, "aw");
        g_string_append_printf(unit.tables, "%s.popsection\n", part.faults->str);
    }
    for (guint i = 0; i < part.numbered->len; i++)
        ((ProbedScope *)part.numbered->pdata[i])->number = 0;
    g_ptr_array_set_size(part.numbered, 0);
    g_string_truncate(part.runs, 0);
    g_string_truncate(part.scopes, 0);
    g_string_truncate(part.faults, 0);
    part.start = part.run_count = 0;
    part.follows_load = false;
}

char *hook_end_function(void)
{
    char *text = g_strdup(unit.tables ? unit.tables->str : "");
    if (unit.tables)
        g_string_truncate(unit.tables, 0);
    machine_plan_end();
    return text;
}
