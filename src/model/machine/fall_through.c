#include "model/machine/fall_through.h"

RangeTable range_table_of(const CodeModules *modules)
{
    RangeTable table = {.modules = modules, .ranges = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(table.ranges, g_new0(FallThroughRange, 1));
    return table;
}

void range_table_clear(RangeTable *table)
{
    pair_table_clear(&table->ids);
    g_clear_pointer(&table->ranges, g_ptr_array_unref);
}

/* An emulator's ranges also end where nothing was taken. */
static bool can_go_to(const Instruction *instruction, uint64_t to)
{
    if (to == instruction_end(instruction) && instruction_goes_on(instruction))
        return true;
    if (instruction->is_direct)
        return to == instruction_target(instruction);
    return instruction->transfer != TRANSFER_NONE && instruction->transfer != TRANSFER_TRAP;
}

static bool runs_straight(const Routine *routine, uint32_t first, uint32_t last)
{
    for (uint32_t i = first; i < last; i++) {
        const Transfer transfer = routine_instruction(routine, i)->transfer;
        if (!routine_continues(routine, i) || (transfer != TRANSFER_NONE && transfer != TRANSFER_CONDITIONAL))
            return false;
    }
    return first <= last;
}

static uint64_t address_in(const FallThroughRange *range, CodeAddress address)
{
    return address_module(address) == range->module->number
               ? code_address_of(range->module->code, address_offset(address))
               : 0;
}

static void read_unfinished(FallThroughRange *range, RangeRecord record, const Routine *routine)
{
    const uint32_t first = routine_find(routine, address_in(range, record.start));
    const uint32_t end = record.to ? routine_find(routine, address_in(range, record.to)) : first + 1;
    if (first != NO_INSTRUCTION && end != NO_INSTRUCTION && first < end && runs_straight(routine, first, end - 1))
        *range = (FallThroughRange){range->id, range->module, routine, first, end - 1, .has_start = true};
}

static void read_range(FallThroughRange *range, RangeRecord record, const Routine *routine)
{
    const uint32_t last = routine_find(routine, address_in(range, record.from));
    const uint64_t to = address_in(range, record.to);
    if (last == NO_INSTRUCTION || (record.to && !can_go_to(routine_instruction(routine, last), to))) {
        range->is_rejected = true;
        return;
    }
    const uint32_t first = routine_find(routine, address_in(range, record.start));
    range->has_start = runs_straight(routine, first, last);
    range->is_echo = !range->has_start && record.start && record.start == record.to;
    range->is_rejected = !range->has_start && record.start && !range->is_echo;
    range->routine = range->is_echo ? NULL : routine;
    range->first = range->has_start ? first : last;
    range->last = last;
    range->is_finished = record.to;
    range->to = to;
}

static uint32_t add_range(RangeTable *table, CodeAddress anchor, RangeRecord record)
{
    FallThroughRange *range = g_new0(FallThroughRange, 1);
    CodeModule *module = code_module_numbered(table->modules, address_module(anchor));
    const MachineCode *code = code_of_module(table->modules, module);
    range->id = table->ranges->len;
    range->module = module;
    g_ptr_array_add(table->ranges, range);
    const Routine *routine = code ? code_routine_at(code, address_in(range, anchor)) : NULL;
    if (routine)
        (record.from ? read_range : read_unfinished)(range, record, routine);
    return range->id;
}

static CodeAddress seen_from(CodeAddress anchor, CodeAddress address)
{
    return !address || address_module(address) == address_module(anchor) ? address : ELSEWHERE;
}

FallThroughRange *range_table_find(RangeTable *table, RangeRecord record)
{
    const CodeAddress anchor = record.from ? record.from : record.start;
    if (!address_module(anchor))
        return table->ranges->pdata[0];
    record.start = seen_from(anchor, record.start);
    record.to = seen_from(anchor, record.to);
    uint64_t *id = pair_table_at(&table->ids, anchor << 1 | !record.from,
                                 (uint64_t)address_offset(record.start) << 32 | address_offset(record.to));
    if (!*id)
        *id = add_range(table, anchor, record);
    return table->ranges->pdata[*id];
}

bool range_jumps(const FallThroughRange *range)
{
    const Instruction *last = routine_instruction(range->routine, range->last);
    return range->is_finished && last->transfer != TRANSFER_NONE &&
           (last->transfer != TRANSFER_CONDITIONAL || range->to != instruction_end(last));
}
