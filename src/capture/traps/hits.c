#include "capture/traps/hits.h"

#include "capture/traps/action.h"
#include "capture/traps/patches.h"

#include <link.h>

/* That many take about a second. */
enum { MOST_HITS_OF_ONE_JUMP = 100000 };

static void update(const TracedTask *task, const PatchedModule *module, const TrapSite *site)
{
    trap_layouts_refresh(module->plan, site);
    space_update(task->space, module, site);
}

static void give_up(const TracedTask *task, const PatchedModule *module, TrapSite *site, const char *why)
{
    for (uint32_t i = 0; i < site->outcome_count; i++)
        site->outcomes[i].is_wanted = false;
    trap_plan_note_gap(module->plan, site->routine, why);
    update(task, module, site);
}

static void take_outcome(TracedTask *task, const PatchedModule *module, TrapSite *site, uint64_t target)
{
    WatchedOutcome *outcome = site->outcomes, *end = outcome + site->outcome_count;
    while (outcome < end && outcome->target != target)
        outcome++;
    tracee_set_instruction(&task->tracee, module->bias + target);
    task->new_block = NULL;
    if (outcome == end) {
        give_up(task, module, site, "has a jump whose table could not be read");
        return;
    }
    site->is_reported &= outcome->is_seen;
    outcome->is_seen = true;
    outcome->is_wanted = false;
    update(task, module, site);
    if (site->kind == SITE_DISPATCH && site_has_detour(site))
        space_mark(task->space, module, site, target);
}

static void emulate_jump(TracedTask *task, const PatchedModule *module, TrapSite *site)
{
    const uint8_t *bytes = trap_plan_bytes(module->plan, site->address);
    uint64_t target = 0;
    if (site->kind == SITE_BRANCH)
        take_outcome(task, module, site, site->outcomes[tracee_takes(&task->tracee, bytes) ? TAKEN : NOT_TAKEN].target);
    else if (tracee_target_of(&task->tracee, bytes, &target))
        take_outcome(task, module, site, target - module->bias);
    else
        give_up(task, module, site, "has a jump that faults");
    if (++site->hits == MOST_HITS_OF_ONE_JUMP && patch_form(module->plan, site) == WATCH_ALWAYS)
        give_up(task, module, site, "has a jump that was too slow to watch");
}

/*
 * After a fault the thread runs the original instruction, so that whatever it does then happens at its true address.
 * Returns whether the thread is about to set the action for SIGILL.
 */
static bool take_in_stub(TracedTask *task, const PatchedModule *module, uint32_t offset, bool is_trap)
{
    TrapSite *site = trap_plan_stub_over(module->plan, offset);
    const StubPlace place = patch_place_in_stub(module->plan, site, offset);
    if (place.stack_bytes)
        tracee_leave_stub(&task->tracee, place.stack_bytes, place.has_saved);
    if (place.kind != AT_TRAP || !is_trap) {
        site->has_faulted = true;
        update(task, module, site);
        tracee_set_instruction(&task->tracee, module->bias + place.address);
    } else if (site->kind == SITE_BRANCH) {
        take_outcome(task, module, site, place.address);
    } else if (site->kind == SITE_DISPATCH) {
        tracee_set_instruction(&task->tracee, module->bias + place.address);
        emulate_jump(task, module, site);
    } else {
        tracee_set_instruction(&task->tracee, module->bias + module->layout->area + offset + 1);
        return true;
    }
    return false;
}

/* Another thread may have removed the trap since. If it was the program's own instruction, that fails again. */
static bool take_old_trap(TracedTask *task, const PatchedModule *module, TrapSite *site, uint64_t address)
{
    uint8_t found = 0;
    space_read(task->space, address, &found, 1);
    if ((found != TRAP_BYTE || *trap_plan_bytes(module->plan, address - module->bias) == TRAP_BYTE) &&
        task->retried == address && task->retried_at == space_text_changes()) {
        task->retried = 0;
        return false;
    }
    task->retried = address;
    space_update(task->space, module, site);
    task->retried_at = space_text_changes();
    return true;
}

/* The loader calls once before it maps anything, and once after. */
static bool is_about_to_load(const TracedTask *task, const PatchedModule *loader)
{
    struct r_debug state;
    return loader->plan->loader_state &&
           space_read(task->space, loader->bias + loader->plan->loader_state, &state, sizeof state) &&
           state.r_state == RT_ADD;
}

static bool take_in_text(TracedTask *task, const PatchedModule *module, uint64_t at, TrapCatalogue *catalogue)
{
    const TrapPlan *plan = module->plan;
    TrapSite *block = trap_plan_block_at(plan, at), *jump = trap_plan_jump_over(plan, at),
             *lander = g_hash_table_lookup(plan->landings, GSIZE_TO_POINTER(at));
    block = block && block->address == at ? block : NULL;
    if (lander) {
        take_outcome(task, module, lander, lander->outcomes[TAKEN].target);
    } else if (block && !block->is_seen) {
        block->is_seen = true;
        task->new_block = block;
        update(task, module, block);
    } else if (jump && jump->kind == SITE_LOADER) {
        tracee_return(&task->tracee);
        action_mend(task);
        if (!plan->is_closed && !is_about_to_load(task, module) && space_load(task->space, &task->tracee, catalogue))
            action_learn(task);
    } else if (jump && jump->address == at && jump->kind != SITE_ACTION && patch_form(plan, jump) == WATCH_ALWAYS) {
        emulate_jump(task, module, jump);
    } else {
        const TrapSite *evictor = block || jump ? NULL : trap_plan_evictor_at(plan, at);
        return (block || jump || evictor) && take_old_trap(task, module,
                                                           block  ? block
                                                           : jump ? jump
                                                                  : (TrapSite *)evictor,
                                                           module->bias + at);
    }
    return true;
}

/* The rest of a block that faults on its first run has not run. So it waits for another. */
static void note_fault(TracedTask *task, const PatchedModule *module, uint64_t at, RecordTotals *totals)
{
    TrapSite *block = module ? trap_plan_block_at(module->plan, at) : NULL;
    const uint32_t index = block ? routine_find(block->routine, at) : NO_INSTRUCTION;
    if (!block || block != task->new_block || index >= block->last)
        return;
    totals->cut_short++;
    block->cut = MAX(block->cut, index + 1);
    block->is_seen = false;
    update(task, module, block);
}

static bool is_fault(const siginfo_t *signal)
{
    const int number = signal->si_signo;
    return signal->si_code > 0 && (number == SIGILL || number == SIGSEGV || number == SIGBUS || number == SIGFPE);
}

bool hits_take_signal(TracedTask *task, const siginfo_t *signal, TrapCatalogue *catalogue)
{
    if (!is_fault(signal))
        return false;
    const bool is_illegal = signal->si_signo == SIGILL;
    const uint64_t address = is_illegal ? (uintptr_t)signal->si_addr : tracee_instruction(&task->tracee);
    /* Loading a library moves the space's own records. */
    const PatchedModule *found = space_module_at(task->space, address), module = found ? *found : (PatchedModule){0};
    const uint64_t at = address - module.bias;
    bool sets_action = false;
    if (found && at - module.layout->area < module.plan->stub_bytes) {
        sets_action = take_in_stub(task, &module, (uint32_t)(at - module.layout->area), is_illegal);
    } else if (!found || !is_illegal || !take_in_text(task, &module, at, catalogue)) {
        note_fault(task, found, at, catalogue->totals);
        return false;
    }
    if (module.plan->module) {
        module.plan->module->records++;
        catalogue->totals->records++;
    }
    if (is_illegal)
        action_mend(task);
    if (sets_action)
        action_note_call(task);
    return true;
}

void hits_settle(TracedTask *task)
{
    const uint64_t address = tracee_instruction(&task->tracee);
    const PatchedModule *module = space_module_at(task->space, address);
    const uint64_t at = module ? address - module->bias : 0;
    TrapSite *lander = module ? g_hash_table_lookup(module->plan->landings, GSIZE_TO_POINTER(at)) : NULL;
    const TrapSite *evictor = module && !lander ? trap_plan_evictor_at(module->plan, at - JUMP_BYTES) : NULL;
    uint8_t found = 0;
    if (lander)
        take_outcome(task, module, lander, lander->outcomes[TAKEN].target);
    else if (evictor && space_read(task->space, address - JUMP_BYTES, &found, 1) &&
             found != *trap_plan_bytes(module->plan, at - JUMP_BYTES))
        tracee_set_instruction(&task->tracee, module->bias + evictor->address);
}

static CodeAddress address_in(const TrapPlan *plan, uint64_t address)
{
    return code_address(plan->module->number, code_offset_of(plan->module->code, address));
}

static void report_edge(const TrapPlan *plan, RecordSink sink, uint64_t jump, uint64_t target)
{
    const TrapSite *block = trap_plan_block_at(plan, jump);
    sink.range(sink.context,
               (RangeRecord){address_in(plan, block ? block->address : jump), address_in(plan, jump),
                             address_in(plan, target)},
               1);
}

void hits_report(TrapPlan *plan, RecordSink sink)
{
    for (guint i = 0; plan->module && i < plan->blocks->len; i++) {
        TrapSite *block = &g_array_index(plan->blocks, TrapSite, i);
        if (block->is_reported || (!block->is_seen && !block->cut))
            continue;
        const uint64_t last =
            routine_instruction(block->routine, block->is_seen ? block->last : block->cut - 1)->address;
        sink.range(sink.context, (RangeRecord){address_in(plan, block->address), address_in(plan, last), NOWHERE}, 1);
        if (block->implied)
            report_edge(plan, sink, block->implied, block->address);
        block->is_reported = block->is_seen;
    }
    for (guint i = 0; plan->module && i < plan->jumps->len; i++) {
        TrapSite *jump = &g_array_index(plan->jumps, TrapSite, i);
        for (uint32_t j = 0; !jump->is_reported && j < jump->outcome_count; j++)
            if (jump->outcomes[j].is_seen)
                report_edge(plan, sink, jump->address, jump->outcomes[j].target);
        jump->is_reported = true;
    }
}
