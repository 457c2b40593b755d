#include "model/machine/code.h"

#include "base/intern.h"

#include <inttypes.h>

static int compare_with_instruction(const void *address, const void *instruction)
{
    return COMPARE(*(const uint64_t *)address, ((const Instruction *)instruction)->address);
}

static int compare_with_table(const void *index, const void *table)
{
    return COMPARE(*(const uint32_t *)index, ((const JumpTable *)table)->jump);
}

static int compare_with_code_range(const void *address, const void *range)
{
    const uint64_t wanted = *(const uint64_t *)address;
    return (wanted >= ((const CodeRange *)range)->end) - (wanted < ((const CodeRange *)range)->start);
}

static const void *search(const GArray *array, const void *key, GCompareFunc compare)
{
    return array->len ? bsearch(key, array->data, array->len, g_array_get_element_size((GArray *)array), compare)
                      : NULL;
}

uint32_t routine_find(const Routine *routine, uint64_t address)
{
    const Instruction *found = search(routine->instructions, &address, compare_with_instruction);
    return found ? (uint32_t)(found - routine_instruction(routine, 0)) : NO_INSTRUCTION;
}

bool routine_continues(const Routine *routine, uint32_t index)
{
    return index + 1 < routine->instructions->len &&
           instruction_end(routine_instruction(routine, index)) == routine_instruction(routine, index + 1)->address;
}

const GArray *routine_table(const Routine *routine, uint32_t index)
{
    const JumpTable *table = search(routine->tables, &index, compare_with_table);
    return table ? table->targets : NULL;
}

Position routine_position(const Routine *routine, uint32_t index)
{
    const Instruction *instruction = routine_instruction(routine, index);
    return (Position){instruction->file ? instruction->file : routine->at.file, instruction->line, 0};
}

char *routine_offset_text(const Routine *routine, uint64_t address)
{
    const bool is_before = address < routine->address;
    if (!routine->has_symbol)
        return g_strdup_printf("0x%" PRIx64, address);
    return g_strdup_printf("%s%c0x%" PRIx64, routine->short_name, is_before ? '-' : '+',
                           is_before ? routine->address - address : address - routine->address);
}

static void jump_table_clear(void *table)
{
    g_array_unref(((JumpTable *)table)->targets);
}

static void routine_free(void *data)
{
    Routine *routine = data;
    g_array_unref(routine->instructions);
    g_array_unref(routine->entrances);
    g_array_unref(routine->tables);
    g_free(routine);
}

Routine *code_add_routine(MachineCode *code, uint64_t address)
{
    Routine *routine = g_new(Routine, 1);
    *routine = (Routine){
        .index = code->routines->len,
        .address = address,
        .at = {code->path, 0, 0},
        .instructions = g_array_new(false, false, sizeof(Instruction)),
        .entrances = g_array_new(false, false, sizeof(uint64_t)),
        .tables = g_array_new(false, false, sizeof(JumpTable)),
    };
    g_array_set_clear_func(routine->tables, jump_table_clear);
    g_ptr_array_add(code->routines, routine);
    return routine;
}

MachineCode *machine_code_new(const char *path)
{
    MachineCode *code = g_new(MachineCode, 1);
    *code = (MachineCode){
        .path = intern(path),
        .segments = g_array_new(false, false, sizeof(Segment)),
        .routines = g_ptr_array_new_with_free_func(routine_free),
        .ranges = g_array_new(false, false, sizeof(CodeRange)),
    };
    return code;
}

void machine_code_free(MachineCode *code)
{
    g_free(code->build_id);
    g_array_unref(code->segments);
    g_ptr_array_unref(code->routines);
    g_array_unref(code->ranges);
    g_free(code);
}

Routine *code_routine_at(const MachineCode *code, uint64_t address)
{
    const CodeRange *range = search(code->ranges, &address, compare_with_code_range);
    return range ? range->routine : NULL;
}

uint64_t code_address_of(const MachineCode *code, uint64_t offset)
{
    for (guint i = 0; i < code->segments->len; i++) {
        const Segment *segment = &g_array_index(code->segments, Segment, i);
        if (offset - segment->offset < segment->size)
            return offset - segment->offset + segment->address;
    }
    return 0;
}

uint64_t code_offset_of(const MachineCode *code, uint64_t address)
{
    for (guint i = 0; i < code->segments->len; i++) {
        const Segment *segment = &g_array_index(code->segments, Segment, i);
        if (address - segment->address < segment->size)
            return address - segment->address + segment->offset;
    }
    return 0;
}
