#include "binary/lines.h"

#include "base/file_names.h"
#include "base/intern.h"

#include <dwarf.h>

/* One compilation unit. */
typedef struct {
    MachineCode *code;
    Dwarf_Die *die;
    const char *folder;
    GHashTable *paths; /* By libdw's own string. Null for a system header. */
    bool is_by_gcc;
    uint64_t shadow; /* The linker gives the address 0 to what it has thrown away, whose lines reach up to here. */
} LineReader;

static bool is_system_header(const char *path)
{
    return g_regex_match_simple("^/usr/(local/)?include/|^/usr/lib[^/]*/(gcc|llvm|clang)", path, G_REGEX_RAW, 0);
}

/* A path that -ffile-prefix-map has made relative stays so. */
static const char *path_of(const LineReader *reader, const char *name)
{
    void *known = NULL;
    if (!name || g_hash_table_lookup_extended(reader->paths, name, NULL, &known))
        return known;
    const bool is_whole = g_path_is_absolute(name) || !reader->folder ||
                          (!g_path_is_absolute(reader->folder) && g_str_has_prefix(name, reader->folder));
    g_autofree char *joined = is_whole ? g_strdup(name) : g_build_filename(reader->folder, name, NULL);
    g_autofree char *tidy = g_path_is_absolute(joined) ? file_resolve(joined) : g_canonicalize_filename(joined, "/");
    const char *path = is_system_header(tidy) ? NULL : intern(tidy + !g_path_is_absolute(joined));
    g_hash_table_insert(reader->paths, (void *)name, (void *)path);
    return path;
}

/* Line 0 is for code that belongs to several lines. Only a jump needs one, and it takes that of what it tests. */
static void place_instructions(const LineReader *reader, Routine *routine)
{
    const Instruction *placed = NULL;
    for (guint i = 0; i < routine->instructions->len; i++) {
        Instruction *instruction = &g_array_index(routine->instructions, Instruction, i);
        Dwarf_Line *row = dwarf_getsrc_die(reader->die, instruction->address);
        int line = 0;
        Dwarf_Addr row_start = 0;
        if (instruction->is_padding && (dwarf_lineaddr(row, &row_start) || row_start != instruction->address))
            continue;
        if (row && !dwarf_lineno(row, &line) && line > 0) {
            instruction->file = path_of(reader, dwarf_linesrc(row, NULL, NULL));
            instruction->line = instruction->file ? (uint32_t)line : 0;
            instruction->is_from_system = !instruction->file;
            placed = instruction;
        } else if (placed && (instruction->transfer == TRANSFER_CONDITIONAL || routine_table(routine, i))) {
            instruction->file = placed->file;
            instruction->line = placed->line;
            instruction->is_from_system = placed->is_from_system;
        }
    }
    const Instruction *entry = routine_instruction(routine, routine_find(routine, routine->address));
    routine->is_users = entry->file;
    routine->at = entry->file ? (Position){entry->file, entry->line, 0} : routine->at;
}

static uint64_t start_of(const void *range)
{
    return ((const CodeRange *)range)->start;
}

/* dwarf_decl_file takes file 0, which in DWARF 5 is the unit's own, to mean none. The line is 0 if it is not known. */
static Position position_of(const LineReader *reader, Dwarf_Die *die, unsigned file_name, unsigned line_name)
{
    Dwarf_Attribute of_file, of_line;
    Dwarf_Word file = 0, line = 0;
    Dwarf_Die unit;
    Dwarf_Files *files = NULL;
    if (dwarf_formudata(dwarf_attr_integrate(die, file_name, &of_file), &file) ||
        dwarf_formudata(dwarf_attr_integrate(die, line_name, &of_line), &line) ||
        dwarf_getsrcfiles(dwarf_cu_die(of_file.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL), &files, NULL))
        return (Position){0};
    return (Position){path_of(reader, dwarf_filesrc(files, file, NULL, NULL)), (uint32_t)line, 0};
}

static void credit_call_site(const LineReader *reader, Dwarf_Die *inlined, Routine *routine)
{
    const Position site = position_of(reader, inlined, DW_AT_call_file, DW_AT_call_line);
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (ptrdiff_t at = 0; site.file && site.line && (at = dwarf_ranges(inlined, at, &base, &start, &end)) > 0;) {
        for (uint32_t i = routine_find(routine, start); i < routine->instructions->len; i++) {
            Instruction *instruction = &g_array_index(routine->instructions, Instruction, i);
            if (instruction->address >= end)
                break;
            instruction->file = instruction->is_from_system ? site.file : instruction->file;
            instruction->line = instruction->is_from_system ? site.line : instruction->line;
        }
    }
}

/* A line such as `v.push_back(x)` may have no code but the library's. Inner calls come later, and so prevail. */
static void credit_call_sites(const LineReader *reader, const Dwarf_Die *function, Routine *routine)
{
    g_autoptr(GArray) scopes = g_array_append_vals(g_array_new(false, false, sizeof(Dwarf_Die)), function, 1);
    for (guint i = 0; i < scopes->len; i++) {
        Dwarf_Die child;
        for (int done = dwarf_child(&g_array_index(scopes, Dwarf_Die, i), &child); !done;
             done = dwarf_siblingof(&child, &child)) {
            if (dwarf_tag(&child) == DW_TAG_inlined_subroutine)
                credit_call_site(reader, &child, routine);
            if (dwarf_tag(&child) == DW_TAG_inlined_subroutine || dwarf_tag(&child) == DW_TAG_lexical_block)
                g_array_append_val(scopes, child);
        }
    }
}

/* The line of a function's name, which may be above that of its first instruction. */
static int place_function(Dwarf_Die *die, void *context)
{
    const LineReader *reader = context;
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        Routine *routine = code_routine_at(reader->code, start);
        if (!routine || routine->address != start || start < reader->shadow)
            continue;
        const Position name = position_of(reader, die, DW_AT_decl_file, DW_AT_decl_line);
        routine->is_users = name.line ? name.file != NULL : routine->is_users;
        if (name.line && name.file) {
            routine->at = name;
            /* clang does not record its flags, but describes calls only when it optimises. */
            reader->code->is_optimised |= !reader->is_by_gcc && (dwarf_hasattr(die, DW_AT_call_all_calls) ||
                                                                 dwarf_hasattr(die, DW_AT_GNU_all_call_sites));
            credit_call_sites(reader, die, routine);
        }
    }
    return DWARF_CB_OK;
}

static int compare_starts(const void *left, const void *right)
{
    const Position first = (*(Routine *const *)left)->at, second = (*(Routine *const *)right)->at;
    return first.file == second.file ? COMPARE(second.line, first.line) : strcmp(first.file, second.file);
}

/* DWARF does not say where a function's text ends. Lines after the next function's start are taken to be inlined. */
static void find_end_lines(const MachineCode *code)
{
    g_autoptr(GPtrArray) last_first = g_ptr_array_copy(code->routines, NULL, NULL);
    g_ptr_array_set_free_func(last_first, NULL);
    g_ptr_array_sort(last_first, compare_starts);
    uint32_t limit = UINT32_MAX;
    for (guint i = 0; i < last_first->len; i++) {
        Routine *routine = last_first->pdata[i];
        const Routine *next = i ? last_first->pdata[i - 1] : NULL;
        if (!next || next->at.file != routine->at.file)
            limit = UINT32_MAX;
        else if (next->at.line > routine->at.line && !strstr(next->name, "{lambda"))
            limit = next->at.line;
        routine->end_line = routine->at.line;
        for (uint32_t j = 0; j < routine->instructions->len; j++) {
            const Instruction *instruction = routine_instruction(routine, j);
            if (instruction->file == routine->at.file && instruction->line < limit)
                routine->end_line = MAX(routine->end_line, instruction->line);
        }
    }
}

static int measure_shadow(Dwarf_Die *die, void *context)
{
    LineReader *reader = context;
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        reader->shadow = start ? reader->shadow : MAX(reader->shadow, end);
    return DWARF_CB_OK;
}

static void read_unit(MachineCode *code, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    g_autoptr(GHashTable) paths = g_hash_table_new(NULL, NULL);
    const char *producer = dwarf_formstring(dwarf_attr(die, DW_AT_producer, &attribute));
    const char *level = producer ? g_strrstr(producer, " -O") : NULL;
    code->is_optimised |= level && !g_str_has_prefix(level, " -O0");
    LineReader reader = {code,
                         die,
                         dwarf_formstring(dwarf_attr(die, DW_AT_comp_dir, &attribute)),
                         paths,
                         producer && g_str_has_prefix(producer, "GNU"),
                         0};
    dwarf_getfuncs(die, measure_shadow, &reader, 0);
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        for (guint i = first_at_least(code->ranges, start_of, start); start && i < code->ranges->len; i++) {
            const CodeRange *range = &g_array_index(code->ranges, CodeRange, i);
            if (range->start >= end)
                break;
            if (range->start != range->routine->address || range->routine->is_users)
                continue;
            if (range->start < reader.shadow)
                code->shadowed++;
            else
                place_instructions(&reader, range->routine);
        }
    }
    dwarf_getfuncs(die, place_function, &reader, 0);
}

void lines_read(MachineCode *code, const Image *image)
{
    Dwarf_Addr bias = 0;
    for (Dwarf_Die *die = NULL; (die = dwfl_module_nextcu(image->module, die, &bias));)
        read_unit(code, die);
    for (guint i = 0; i < code->routines->len; i++)
        code->has_lines |= ((const Routine *)code->routines->pdata[i])->is_users;
    find_end_lines(code);
    GElf_Ehdr header;
    gelf_getehdr(image->elf, &header);
    for (guint i = 0; !code->has_lines && i < code->routines->len; i++) {
        Routine *routine = code->routines->pdata[i];
        routine->is_users = routine->address != header.e_entry;
    }
}
