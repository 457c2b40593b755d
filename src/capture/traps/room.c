#include "capture/traps/room.h"

#include "base/order.h"
#include "binary/instruction.h"
#include "capture/traps/patches.h"

/* What a byte of the text is. */
enum { UNKNOWN, STARTS_INSTRUCTION, INSIDE_INSTRUCTION, CLAIMED };

enum { SHORT_REACH = 128, AREA_PAGE = 4096 };

void room_note_instruction(const TrapPlan *plan, uint8_t *uses, const Instruction *instruction)
{
    uint8_t *own = uses + (instruction->address - plan->start);
    memset(own, INSIDE_INSTRUCTION, instruction->length);
    *own = STARTS_INSTRUCTION;
}

static void claim(const TrapPlan *plan, uint8_t *uses, AddressSpan span)
{
    memset(uses + (span.start - plan->start), CLAIMED, span.end - span.start);
}

static bool can_move(const TrapPlan *plan, const uint8_t *uses, const Instruction *instruction)
{
    const uint8_t *own = uses + (instruction->address - plan->start);
    return *own == STARTS_INSTRUCTION && !memchr(own, CLAIMED, instruction->length) &&
           instruction_mobility(trap_plan_bytes(plan, instruction->address), instruction).can_move;
}

/* Nothing jumps into the middle of a block. */
static void move_before(const TrapPlan *plan, uint8_t *uses, TrapSite *site)
{
    AddressSpan span = site_span(site);
    for (uint32_t i = site->last; span.end - span.start < JUMP_BYTES; i--) {
        if (i == site->first || !can_move(plan, uses, routine_instruction(site->routine, i - 1)))
            return;
        span.start = routine_instruction(site->routine, i - 1)->address;
    }
    site->moved = span;
    claim(plan, uses, span);
}

/* The first instruction of a block keeps its place, for the block's own trap. */
static void evict_nearby(const TrapPlan *plan, uint8_t *uses, TrapSite *site)
{
    const uint64_t from = site->address + SHORT_JUMP_BYTES;
    for (uint64_t at = MAX(from, plan->start + SHORT_REACH + JUMP_BYTES) - SHORT_REACH - JUMP_BYTES;
         at + JUMP_BYTES < from + SHORT_REACH && at < plan->start + plan->size; at++) {
        const TrapSite *block = uses[at - plan->start] == STARTS_INSTRUCTION ? trap_plan_block_at(plan, at) : NULL;
        if (!block || block->address == at)
            continue;
        AddressSpan span = {at, at};
        for (uint32_t i = routine_find(block->routine, at);
             i <= block->last && span.end - at < UINT64_C(2) * JUMP_BYTES &&
             can_move(plan, uses, routine_instruction(block->routine, i));
             i++)
            span.end = instruction_end(routine_instruction(block->routine, i));
        if (span.end - at >= UINT64_C(2) * JUMP_BYTES) {
            site->evicted = span;
            g_hash_table_insert(plan->evictors, GSIZE_TO_POINTER(at), site);
            claim(plan, uses, span);
            return;
        }
    }
}

/* Many bytes inside instructions would be invalid at the start of one. Each such byte can serve one jump. */
static void find_landing(const TrapPlan *plan, uint8_t *uses, TrapSite *site)
{
    const uint64_t end = site->address + site->length;
    for (uint64_t at = MAX(end, plan->start + SHORT_REACH) - SHORT_REACH;
         at < MIN(end + SHORT_REACH, plan->start + plan->size); at++) {
        const uint8_t *use = uses + (at - plan->start);
        const unsigned length = *use == INSIDE_INSTRUCTION ? patch_invalid_bytes(trap_plan_bytes(plan, at)) : 0;
        if (length && use[length - 1] == INSIDE_INSTRUCTION) {
            site->landing = at;
            claim(plan, uses, (AddressSpan){at, at + length});
            g_hash_table_insert(plan->landings, GSIZE_TO_POINTER(at), site);
            return;
        }
    }
}

static bool needs_detour(const TrapSite *site)
{
    return site->kind == SITE_DISPATCH || (site->kind == SITE_BRANCH && site->outcomes[NOT_TAKEN].is_wanted);
}

static bool needs_landing(const TrapSite *site)
{
    return site->kind == SITE_BRANCH && site->outcomes[TAKEN].is_wanted && site->length < JUMP_BYTES;
}

/* Each dispatch has a byte for each of its targets, at the target's own distance from `marks`. They interleave. */
static uint32_t place_marks(const TrapPlan *plan, TrapSite *site, GHashTable *taken, uint32_t least)
{
    uint32_t end = 0;
    site->marks = least;
    for (uint32_t i = 0; i < site->outcome_count;) {
        const bool is_free =
            !g_hash_table_contains(taken, GSIZE_TO_POINTER(site->marks + site->outcomes[i].target - plan->start));
        site->marks += !is_free;
        i = is_free ? i + 1 : 0;
    }
    for (uint32_t i = 0; i < site->outcome_count; i++) {
        const uint32_t mark = site->marks + (uint32_t)(site->outcomes[i].target - plan->start);
        g_hash_table_add(taken, GUINT_TO_POINTER(mark));
        end = MAX(end, mark + 1);
    }
    return end;
}

static void lay_out_area(TrapPlan *plan)
{
    TrapSite *sites = (TrapSite *)plan->jumps->data;
    for (guint i = 0; i < plan->jumps->len; i++) {
        sites[i].stub = plan->stub_bytes;
        sites[i].stub_bytes = patch_stub_bytes(plan, &sites[i]);
        plan->stub_bytes += sites[i].stub_bytes;
    }
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    plan->area_bytes = plan->stub_bytes;
    const TrapSite *last = NULL;
    for (guint i = 0; i < plan->jumps->len; i++) {
        if (sites[i].kind != SITE_DISPATCH || !site_has_detour(&sites[i]))
            continue;
        /* Jumps that share a table would only find the same places taken again. */
        const bool shares =
            last && last->routine == sites[i].routine && last->outcomes->target == sites[i].outcomes->target;
        const uint32_t end = place_marks(plan, &sites[i], taken, shares ? last->marks + 1 : plan->stub_bytes);
        plan->area_bytes = MAX(plan->area_bytes, end);
        last = &sites[i];
    }
    plan->area_bytes = (plan->area_bytes + AREA_PAGE - 1) / AREA_PAGE * AREA_PAGE;
}

void room_find(TrapPlan *plan, uint8_t *uses)
{
    TrapSite *sites = (TrapSite *)plan->jumps->data, *end = sites + plan->jumps->len;
    for (TrapSite *site = sites; site < end; site++)
        claim(plan, uses, site_span(site));
    for (TrapSite *site = sites; site < end; site++)
        if (needs_detour(site))
            move_before(plan, uses, site);
    for (TrapSite *site = sites; site < end; site++)
        if (needs_landing(site))
            find_landing(plan, uses, site);
    for (TrapSite *site = sites; site < end; site++)
        if (needs_landing(site) && !site->landing && !needs_detour(site))
            move_before(plan, uses, site);
    for (TrapSite *site = sites; site < end; site++)
        if ((needs_detour(site) || (needs_landing(site) && !site->landing)) && !site->moved.end)
            evict_nearby(plan, uses, site);
    lay_out_area(plan);
}
