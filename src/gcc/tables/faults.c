#include "gcc/tables/faults.h"

#include "abi/cells.h"
#include "format/map/frames.h"
#include "format/map/layout.h"
#include "gcc/tables/scopes.h"
#include "gcc/tables/sites.h"
#include "mapping/fault_record.h"

static const SumMarker *marker_numbered(uint32_t number)
{
    return &g_array_index(machine_plan.markers, SumMarker, number - 1);
}

static bool find_sum(const MachineInstruction *instruction, const ProbedScope *scope, HeldValue *sum)
{
    for (size_t i = instruction->value_count; i--;) {
        *sum = instruction->values[i];
        sum->addend += marker_numbered(sum->marker)->addends[sum->operand];
        if (marker_numbered(sum->marker)->scopes[sum->operand] == scope)
            return true;
    }
    return false;
}

static void put_frame(GByteArray *record, const MachineInstruction *instruction, const ProbedScope *scope, NodeId site)
{
    const Function *function = scope->function;
    HeldValue sum = {0};
    if (site == NO_NODE || !find_sum(instruction, scope, &sum)) {
        const bool keeps = scope->has_cell && scope->cell < machine_plan.cell_count;
        fault_record_step(record, keeps ? FAULT_KEEP_CELL : FAULT_CELL, keeps ? scope->cell : 0,
                          frames_site_cell(function, site == NO_NODE ? 0 : site, false));
        return;
    }
    const bool is_wide = layout_is_wide(function);
    const Cell cell = frames_site_cell(function, site, true) + (is_wide ? 0 : sum.addend << CELL_KIND_BITS);
    if (sum.place != HELD_NOWHERE) {
        fault_record_step(record, is_wide ? FAULT_WIDE_SUM : FAULT_SUM, sum.dwarf_register, cell);
        fault_record_number(record, sum.place == HELD_IN_MEMORY ? sum.offset + 1 : 0);
        if (is_wide)
            fault_record_number(record, sum.addend);
    } else if (is_wide) {
        fault_record_wide_path(record, cell, sum.addend);
    } else {
        fault_record_step(record, FAULT_CELL, 0, cell);
    }
}

static unsigned frame_size_at(const MachineInstruction *instruction)
{
    const FrameFacts facts =
        instruction->marker ? marker_numbered(instruction->marker)->facts : (FrameFacts){.may_be_pushed = true};
    if (!machine_plan.cell_count || !facts.may_be_pushed)
        return 0;
    return FRAME_HEADER_CELLS + machine_plan.cell_count + (facts.is_pushed ? 0 : FAULT_MAY_HAVE_NO_FRAME);
}

GBytes *fault_record_of_instruction(uint64_t unit, const MachineInstruction *instruction)
{
    enum { MOST_FRAMES = MAX_FAULT_CELLS / 3 };
    const ProbedScope *scopes[MOST_FRAMES];
    GccLocation locations[MOST_FRAMES];
    unsigned count = 0;
    GccPlace place = instruction->place;
    const ProbedScope *scope = place.location ? probed_scope_at(&place) : NULL;
    for (; scope && count < MOST_FRAMES; scope = probed_scope_around(&place)) {
        scopes[count] = scope;
        locations[count++] = place.location;
    }
    if (!count || scope || machine_plan.cell_count > MAX_FAULT_CELLS)
        return NULL;
    if (site_at(scopes[0]->function, instruction->access) != NO_NODE)
        locations[0] = instruction->access;
    GByteArray *record = fault_record_begin(fault_tag(unit), frame_size_at(instruction));
    while (count--)
        put_frame(record, instruction, scopes[count], site_at(scopes[count]->function, locations[count]));
    return fault_record_end(record);
}

GBytes *fault_record_of_function(uint64_t unit)
{
    const ProbedScope *own = g_hash_table_lookup(machine_plan.scopes, NULL);
    if (!own)
        return NULL;
    GByteArray *record = fault_record_begin(fault_tag(unit), 0);
    fault_record_step(record, FAULT_IN_FUNCTION, 0, frames_site_cell(own->function, 0, false));
    return fault_record_end(record);
}
