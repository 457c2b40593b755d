#include "capture/traps/sites.h"

#include "base/order.h"

static uint64_t address_of(const void *site)
{
    return ((const TrapSite *)site)->address;
}

static uint64_t last_byte_of(const void *site)
{
    return site_span(site).end - 1;
}

static uint64_t stub_end_of(const void *site)
{
    return (uint64_t)((const TrapSite *)site)->stub + ((const TrapSite *)site)->stub_bytes;
}

TrapSite *trap_plan_block_at(const TrapPlan *plan, uint64_t address)
{
    const guint after = first_at_least(plan->blocks, address_of, address + 1);
    TrapSite *block = after ? &g_array_index(plan->blocks, TrapSite, after - 1) : NULL;
    return block && address < instruction_end(routine_instruction(block->routine, block->last)) ? block : NULL;
}

TrapSite *trap_plan_jump_over(const TrapPlan *plan, uint64_t address)
{
    const guint index = first_at_least(plan->jumps, last_byte_of, address);
    TrapSite *site = index < plan->jumps->len ? &g_array_index(plan->jumps, TrapSite, index) : NULL;
    return site && site_span(site).start <= address ? site : NULL;
}

TrapSite *trap_plan_stub_over(const TrapPlan *plan, uint64_t offset)
{
    const guint index = offset < plan->stub_bytes ? first_at_least(plan->jumps, stub_end_of, offset + 1) : G_MAXUINT;
    return index < plan->jumps->len ? &g_array_index(plan->jumps, TrapSite, index) : NULL;
}

TrapSite *trap_plan_evictor_at(const TrapPlan *plan, uint64_t address)
{
    return g_hash_table_lookup(plan->evictors, GSIZE_TO_POINTER(address));
}

void trap_plan_note_gap(const TrapPlan *plan, const Routine *routine, const char *why)
{
    if (routine && !g_hash_table_contains(plan->module->gaps, routine))
        g_hash_table_insert(plan->module->gaps, (void *)routine, (void *)why);
}
