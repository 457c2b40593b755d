#include "binary/routines.h"

#include "base/cxx_names.h"
#include "base/intern.h"
#include "binary/instruction.h"
#include "binary/unwind_tables.h"

#include <inttypes.h>

#define COLD_SUFFIX ".cold"

typedef struct {
    Span span;
    const char *symbol; /* Null if only the unwind tables know of it. */
    unsigned file;      /* Of a local symbol: which of the table's source files it follows, from 1. */
    bool is_local;
} RoutineStart;

static void add_symbols(const Image *image, GArray *candidates)
{
    const int count = dwfl_module_getsymtab(image->module);
    unsigned file = 0;
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address = 0;
        GElf_Word section = SHN_UNDEF;
        const char *name = dwfl_module_getsym_info(image->module, i, &symbol, &address, &section, NULL, NULL);
        if (!name)
            continue;
        const unsigned type = GELF_ST_TYPE(symbol.st_info);
        const bool is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
        file += type == STT_FILE;
        if ((type == STT_FUNC || type == STT_GNU_IFUNC) && section != SHN_UNDEF && *name)
            g_array_append_vals(candidates,
                                &(RoutineStart){{address, symbol.st_size}, name, is_local ? file : 0, is_local}, 1);
    }
}

static void add_spans(const Image *image, const GArray *spans, GArray *candidates)
{
    static const char *const stubs[] = {".plt", ".plt.got", ".plt.sec"};
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(uint64_t));
    GElf_Shdr header;
    for (size_t i = 0; i < G_N_ELEMENTS(stubs); i++)
        if (image_section(image, stubs[i], &header))
            g_array_append_val(starts, header.sh_addr);
    for (guint i = 0; i < spans->len; i++) {
        const Span span = g_array_index(spans, Span, i);
        bool is_stub = false;
        for (guint j = 0; j < starts->len; j++)
            is_stub |= span.start == g_array_index(starts, uint64_t, j);
        if (!is_stub)
            g_array_append_vals(candidates, &(RoutineStart){.span = span, .is_local = true}, 1);
    }
}

/* Of several at one address, the first is the one to name it by. */
static int compare_candidates(const void *left, const void *right)
{
    const RoutineStart *first = left, *second = right;
    int order = COMPARE(first->span.start, second->span.start);
    order = order ? order : COMPARE(!first->symbol, !second->symbol);
    order = order ? order : COMPARE(first->is_local, second->is_local);
    return order ? order : g_strcmp0(first->symbol, second->symbol);
}

/* Leaves one for each stretch of code. A symbol from assembly may lack the size that another at its address has. */
static void choose(const MachineCode *code, GArray *candidates)
{
    g_array_sort(candidates, compare_candidates);
    RoutineStart *all = (RoutineStart *)candidates->data;
    guint kept = 0;
    uint64_t end = 0;
    for (guint i = 0; i < candidates->len;) {
        RoutineStart best = all[i];
        for (; i < candidates->len && all[i].span.start == best.span.start; i++)
            best.span.size = best.span.size ? best.span.size : all[i].span.size;
        if (best.span.size && best.span.size <= UINT32_MAX && best.span.start >= end &&
            code_offset_of(code, best.span.start)) {
            end = best.span.start + best.span.size;
            all[kept++] = best;
        }
    }
    g_array_set_size(candidates, kept);
}

static Routine *add_routine(MachineCode *code, const RoutineStart *candidate)
{
    Routine *routine = code_add_routine(code, candidate->span.start);
    g_autofree char *address = g_strdup_printf("0x%" PRIx64, routine->address);
    routine->has_symbol = candidate->symbol;
    routine->is_local = candidate->is_local;
    routine->symbol = intern(candidate->symbol ? candidate->symbol : address);
    routine->name = symbol_name(routine->symbol, true);
    routine->short_name = symbol_name(routine->symbol, false);
    return routine;
}

static bool is_cold(const RoutineStart *candidate)
{
    return candidate->symbol && g_str_has_suffix(candidate->symbol, COLD_SUFFIX);
}

/* Static functions of different files may share a name. */
static Routine *owner_of(const RoutineStart *cold, GHashTable *by_name)
{
    g_autofree char *name = g_strndup(cold->symbol, strlen(cold->symbol) - strlen(COLD_SUFFIX));
    g_autofree char *qualified = g_strdup_printf("%u %s", cold->file, name);
    Routine *own = g_hash_table_lookup(by_name, qualified);
    return own ? own : g_hash_table_lookup(by_name, name);
}

/* An alias may be the name that a cold part knows its function by. */
static GHashTable *routines_by_name(const MachineCode *code, const GArray *symbols)
{
    GHashTable *by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < symbols->len; i++) {
        const RoutineStart *symbol = &g_array_index(symbols, RoutineStart, i);
        Routine *routine = code_routine_at(code, symbol->span.start);
        if (symbol->is_local)
            g_hash_table_insert(by_name, g_strdup_printf("%u %s", symbol->file, symbol->symbol), routine);
        g_hash_table_insert(by_name, g_strdup(symbol->symbol), routine);
    }
    return by_name;
}

static void add_code_ranges(MachineCode *code, const GArray *chosen, const GArray *symbols)
{
    for (guint i = 0; i < chosen->len; i++) {
        const RoutineStart *one = &g_array_index(chosen, RoutineStart, i);
        const CodeRange range = {one->span.start, one->span.start + one->span.size,
                                 is_cold(one) ? NULL : add_routine(code, one)};
        g_array_append_val(code->ranges, range);
    }
    g_autoptr(GHashTable) by_name = routines_by_name(code, symbols);
    for (guint i = 0; i < chosen->len; i++) {
        const RoutineStart *one = &g_array_index(chosen, RoutineStart, i);
        CodeRange *range = &g_array_index(code->ranges, CodeRange, i);
        if (!range->routine)
            range->routine = owner_of(one, by_name);
        if (!range->routine)
            range->routine = add_routine(code, one);
    }
}

/* A byte that is no instruction stands as one that traps. */
static void decode(const Image *image, const CodeRange *range)
{
    size_t size = 0;
    const uint8_t *bytes = image_bytes(image, range->start, &size);
    size = MIN(size, range->end - range->start);
    for (size_t at = 0; at < size;) {
        Instruction instruction = {
            .address = range->start + at, .length = 1, .transfer = TRANSFER_TRAP, .is_undecoded = true};
        instruction_decode(bytes + at, size - at, instruction.address, &instruction);
        g_array_append_val(range->routine->instructions, instruction);
        at += instruction.length;
    }
}

void routines_read(MachineCode *code, const Image *image)
{
    g_autoptr(GArray) symbols = g_array_new(false, false, sizeof(RoutineStart));
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(Span));
    g_autoptr(GArray) landing_pads = g_array_new(false, false, sizeof(uint64_t));
    add_symbols(image, symbols);
    unwind_tables_read(image, spans, landing_pads);
    g_autoptr(GArray) chosen = g_array_copy(symbols);
    add_spans(image, spans, chosen);
    choose(code, chosen);
    add_code_ranges(code, chosen, symbols);

    for (guint i = 0; i < code->ranges->len; i++)
        decode(image, &g_array_index(code->ranges, CodeRange, i));
    for (guint i = 0; i < landing_pads->len; i++) {
        Routine *routine = code_routine_at(code, g_array_index(landing_pads, uint64_t, i));
        if (routine)
            g_array_append_val(routine->entrances, g_array_index(landing_pads, uint64_t, i));
    }
}
