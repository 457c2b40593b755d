#include "model/machine/legs.h"

LegTable leg_table_of(const CodeModules *modules)
{
    LegTable table = {.modules = modules, .legs = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(table.legs, g_new0(Leg, 1));
    return table;
}

void leg_table_clear(LegTable *table)
{
    pair_table_clear(&table->ids);
    g_clear_pointer(&table->legs, g_ptr_array_unref);
}

/* An emulator's legs also end where nothing was taken. */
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

static uint64_t address_in(const Leg *leg, CodeAddress address)
{
    return address_module(address) == leg->module->number ? code_address_of(leg->module->code, address_offset(address))
                                                          : 0;
}

static void read_unfinished(Leg *leg, LegRecord record, const Routine *routine)
{
    const uint32_t first = routine_find(routine, address_in(leg, record.start));
    const uint32_t end = record.to ? routine_find(routine, address_in(leg, record.to)) : first + 1;
    if (first != NO_INSTRUCTION && end != NO_INSTRUCTION && first < end && runs_straight(routine, first, end - 1))
        *leg = (Leg){leg->id, leg->module, routine, first, end - 1, .has_start = true};
}

static void read_leg(Leg *leg, LegRecord record, const Routine *routine)
{
    const uint32_t last = routine_find(routine, address_in(leg, record.from));
    const uint64_t to = address_in(leg, record.to);
    if (last == NO_INSTRUCTION || (record.to && !can_go_to(routine_instruction(routine, last), to))) {
        leg->is_rejected = true;
        return;
    }
    const uint32_t first = routine_find(routine, address_in(leg, record.start));
    leg->has_start = runs_straight(routine, first, last);
    leg->is_echo = !leg->has_start && record.start && record.start == record.to;
    leg->is_rejected = !leg->has_start && record.start && !leg->is_echo;
    leg->routine = leg->is_echo ? NULL : routine;
    leg->first = leg->has_start ? first : last;
    leg->last = last;
    leg->is_finished = record.to;
    leg->to = to;
}

static uint32_t add_leg(LegTable *table, CodeAddress anchor, LegRecord record)
{
    Leg *leg = g_new0(Leg, 1);
    CodeModule *module = code_module_numbered(table->modules, address_module(anchor));
    const MachineCode *code = code_of_module(table->modules, module);
    leg->id = table->legs->len;
    leg->module = module;
    g_ptr_array_add(table->legs, leg);
    const Routine *routine = code ? code_routine_at(code, address_in(leg, anchor)) : NULL;
    if (routine)
        (record.from ? read_leg : read_unfinished)(leg, record, routine);
    return leg->id;
}

static CodeAddress seen_from(CodeAddress anchor, CodeAddress address)
{
    return !address || address_module(address) == address_module(anchor) ? address : ELSEWHERE;
}

Leg *leg_table_find(LegTable *table, LegRecord record)
{
    const CodeAddress anchor = record.from ? record.from : record.start;
    if (!address_module(anchor))
        return table->legs->pdata[0];
    record.start = seen_from(anchor, record.start);
    record.to = seen_from(anchor, record.to);
    uint64_t *id = pair_table_at(&table->ids, anchor << 1 | !record.from,
                                 (uint64_t)address_offset(record.start) << 32 | address_offset(record.to));
    if (!*id)
        *id = add_leg(table, anchor, record);
    return table->legs->pdata[*id];
}

bool leg_jumps(const Leg *leg)
{
    const Instruction *last = routine_instruction(leg->routine, leg->last);
    return leg->is_finished && last->transfer != TRANSFER_NONE &&
           (last->transfer != TRANSFER_CONDITIONAL || leg->to != instruction_end(last));
}
