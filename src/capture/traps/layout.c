#include "capture/traps/layout.h"

#include "capture/traps/patches.h"

/* A block's trap lies over the first byte of whatever else is there. */
static void draw(const TrapPlan *plan, const TrapLayout *layout, const TrapSite *site)
{
    const TrapSite *jump = site->kind == SITE_BLOCK ? trap_plan_jump_over(plan, site->address) : site;
    const TrapSite *block = site->kind == SITE_BLOCK ? site : trap_plan_block_at(plan, site_span(site).start);
    if (jump)
        patch_text(plan, jump, layout->area, layout->text);
    if (jump == site)
        patch_stub(plan, jump, layout->area, layout->stubs);
    if (block && !block->is_seen && !plan->is_closed)
        layout->text[block->address - plan->start] = TRAP_BYTE;
    else if (block && !jump)
        layout->text[block->address - plan->start] = *trap_plan_bytes(plan, block->address);
}

static void draw_all(const TrapPlan *plan, const TrapLayout *layout)
{
    memcpy(layout->text, plan->original, plan->size);
    for (guint i = 0; i < plan->jumps->len; i++) {
        patch_text(plan, &g_array_index(plan->jumps, TrapSite, i), layout->area, layout->text);
        patch_stub(plan, &g_array_index(plan->jumps, TrapSite, i), layout->area, layout->stubs);
    }
    for (guint i = 0; i < plan->blocks->len && !plan->is_closed; i++)
        if (!g_array_index(plan->blocks, TrapSite, i).is_seen)
            layout->text[g_array_index(plan->blocks, TrapSite, i).address - plan->start] = TRAP_BYTE;
}

const TrapLayout *trap_layout_at(TrapPlan *plan, uint64_t area)
{
    for (guint i = 0; i < plan->layouts->len; i++)
        if (((const TrapLayout *)plan->layouts->pdata[i])->area == area)
            return plan->layouts->pdata[i];
    TrapLayout *layout = g_malloc0(sizeof *layout + plan->size + plan->area_bytes);
    *layout = (TrapLayout){area, layout->bytes, layout->bytes + plan->size};
    draw_all(plan, layout);
    g_ptr_array_add(plan->layouts, layout);
    return layout;
}

void trap_layouts_refresh(const TrapPlan *plan, const TrapSite *site)
{
    for (guint i = 0; i < plan->layouts->len; i++)
        draw(plan, plan->layouts->pdata[i], site);
}

void trap_layouts_close(TrapPlan *plan)
{
    plan->is_closed = true;
    for (guint i = 0; i < plan->layouts->len; i++)
        draw_all(plan, plan->layouts->pdata[i]);
}
