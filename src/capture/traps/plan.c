#include "capture/traps/plan.h"

#include "base/error.h"
#include "binary/code_reads.h"
#include "capture/traps/patches.h"
#include "capture/traps/room.h"
#include "model/machine/blocks.h"

enum { TEXT_PAGE = 4096, LARGEST_TEXT = 512 << 20 };

/* A jump into the middle of an instruction shows that data has put the decoder out of step. */
static bool is_soundly_decoded(const MachineCode *code, const Routine *routine, const Blocks *blocks,
                               const bool *is_code)
{
    for (guint i = 0; i < routine->entrances->len; i++)
        if (routine_find(routine, g_array_index(routine->entrances, uint64_t, i)) == NO_INSTRUCTION)
            return false;
    for (NodeId block = 0; block < blocks->count; block++) {
        const Instruction *last = routine_instruction(routine, blocks_last(blocks, block));
        const uint64_t target = instruction_target(last);
        const bool is_inside = last->is_direct && code_routine_at(code, target) == routine;
        if (is_code[block] && (last->is_undecoded || (is_inside && routine_find(routine, target) == NO_INSTRUCTION) ||
                               (is_inside && last->transfer == TRANSFER_CALL && target != routine->address)))
            return false;
    }
    return true;
}

/* Data is unlikely to spell a long jump or call to just the start of an instruction. */
static bool ends_as_code(const MachineCode *code, const Blocks *blocks, NodeId block)
{
    const Instruction *last = routine_instruction(blocks->routine, blocks_last(blocks, block));
    const Routine *other = last->is_direct ? code_routine_at(code, instruction_target(last)) : NULL;
    return other && last->length >= JUMP_BYTES && last->transfer != TRANSFER_NONE &&
           routine_find(other, instruction_target(last)) != NO_INSTRUCTION;
}

/* By block, for g_free: whether control is known to be able to get there. */
static bool *find_code(const MachineCode *code, const Blocks *blocks)
{
    const Graph *graph = blocks->graph;
    const Routine *routine = blocks->routine;
    g_autoptr(GArray) roots = g_array_new(false, false, sizeof(NodeId));
    for (EdgeId id = graph->first_edge[blocks->root]; id < graph->edge_count; id++) {
        const NodeId block = graph->edges[id].to;
        const uint64_t address = routine_instruction(routine, blocks->first[block])->address;
        bool is_entered = address == routine->address || ends_as_code(code, blocks, block);
        for (guint i = 0; i < routine->entrances->len && !is_entered; i++)
            is_entered = g_array_index(routine->entrances, uint64_t, i) == address;
        g_array_append_vals(roots, &block, is_entered);
    }
    g_autoptr(Search) search = search_new(graph, (const NodeId *)roots->data, roots->len);
    bool *is_code = g_new0(bool, graph->node_count);
    for (guint i = 0; i < search->postorder->len; i++)
        is_code[g_array_index(search->postorder, NodeId, i)] = true;
    return is_code;
}

static bool has_unreached_code(const Blocks *blocks, const bool *is_code)
{
    for (NodeId block = 0; block < blocks->count; block++)
        if (!is_code[block] && blocks->graph->in_degree[block])
            return true;
    return false;
}

static void add_jump(TrapPlan *plan, const Blocks *blocks, NodeId block, const EdgeId *ways)
{
    const Routine *routine = blocks->routine;
    const uint32_t index = blocks_last(blocks, block);
    const Instruction *jump = routine_instruction(routine, index);
    const GArray *table = routine_table(routine, index);
    TrapSite site = {
        table ? SITE_DISPATCH : SITE_BRANCH,    routine, blocks->first[block], index, jump->address, jump->length,
        .outcome_count = table ? table->len : 2};
    site.outcomes = g_new0(WatchedOutcome, site.outcome_count);
    bool is_needed = false;
    for (uint32_t i = 0; i < site.outcome_count; i++) {
        const uint64_t target = table        ? g_array_index(table, uint64_t, i)
                                : i == TAKEN ? instruction_target(jump)
                                             : instruction_end(jump);
        const EdgeId edge = blocks_edge_to(blocks, block, target);
        const NodeId to = blocks->graph->edges[edge].to;
        site.outcomes[i] = (WatchedOutcome){target, to == blocks->exit || ways[to] != edge, false};
        is_needed |= site.outcomes[i].is_wanted;
    }
    if (is_needed && patch_can_watch(&site, trap_plan_bytes(plan, site.address))) {
        g_array_append_val(plan->jumps, site);
        return;
    }
    if (is_needed)
        trap_plan_note_gap(plan, routine, "has a jump of a kind that cannot be watched");
    g_free(site.outcomes);
}

static void add_routine(TrapPlan *plan, const Routine *routine, uint8_t *uses)
{
    g_autoptr(Blocks) blocks = blocks_new(routine);
    g_autofree bool *is_code = find_code(plan->module->code, blocks);
    if (!is_soundly_decoded(plan->module->code, routine, blocks, is_code)) {
        trap_plan_note_gap(plan, routine, "cannot be decoded");
        return;
    }
    /* A jump that goes to such a part may go anywhere else too. */
    const bool has_unreached = has_unreached_code(blocks, is_code), is_open = has_unreached && routine->is_open;
    if (has_unreached)
        trap_plan_note_gap(plan, routine, "has a part that is not surely code");
    const Graph *graph = blocks->graph;
    g_autoptr(Dominators) dominators = dominators_new(graph, blocks->root);
    g_autofree EdgeId *ways = blocks_only_ways_in(blocks, dominators);
    for (NodeId block = 0; block < blocks->count; block++) {
        if (!is_code[block])
            continue;
        const Instruction *first = routine_instruction(routine, blocks->first[block]);
        TrapSite site = {
            SITE_BLOCK, routine, blocks->first[block], blocks_last(blocks, block), .address = first->address,
            .length = 1};
        const NodeId from = ways[block] == NO_EDGE || is_open ? blocks->root : graph->edges[ways[block]].from;
        if (from != blocks->root && graph_out_degree(graph, from) > 1)
            site.implied = routine_instruction(routine, blocks_last(blocks, from))->address;
        g_array_append_val(plan->blocks, site);
        for (uint32_t i = site.first; i <= site.last && !is_open; i++)
            room_note_instruction(plan, uses, routine_instruction(routine, i));
        if (!is_open && graph_out_degree(graph, block) > 1 &&
            routine_shows_jump(routine, routine_instruction(routine, site.last)))
            add_jump(plan, blocks, block, ways);
    }
}

static bool overlaps(const Routine *routine, const GArray *spans)
{
    const uint64_t start = routine_instruction(routine, 0)->address,
                   end = instruction_end(routine_instruction(routine, routine->instructions->len - 1));
    for (guint i = 0; i < spans->len; i++) {
        const Span span = g_array_index(spans, Span, i);
        for (uint32_t j = 0; span.start < end && start < span.start + span.size && j < routine->instructions->len; j++)
            if (span.start < instruction_end(routine_instruction(routine, j)) &&
                routine_instruction(routine, j)->address < span.start + span.size)
                return true;
    }
    return false;
}

static void add_routines(TrapPlan *plan, Image *image, uint64_t loader_hook, uint8_t *uses)
{
    const MachineCode *code = plan->module->code;
    g_autoptr(GArray) reads = code_reads_of(code, image);
    for (guint i = 0; i < code->routines->len; i++) {
        const Routine *routine = code->routines->pdata[i];
        if (routine->is_users && overlaps(routine, reads))
            trap_plan_note_gap(plan, routine, "is read as data, and so is left as it is");
        else if (routine->is_users && routine->address != loader_hook)
            add_routine(plan, routine, uses);
    }
}

/* In code that is watched, only where an instruction is known to start. */
static void add_action_sites(TrapPlan *plan, const uint8_t *uses)
{
    for (uint64_t at = plan->start; (at = patch_find_action_call(plan, at)); at++) {
        const Routine *routine = plan->module ? code_routine_at(plan->module->code, at) : NULL;
        if (routine && (routine_find(routine, at) == NO_INSTRUCTION || (routine->is_users && !uses[at - plan->start])))
            continue;
        const TrapSite site = {SITE_ACTION, .address = at, .length = JUMP_BYTES, .moved = {at, at + JUMP_BYTES}};
        g_array_append_val(plan->jumps, site);
    }
}

static bool read_text(TrapPlan *plan, const Image *image, GError **error)
{
    uint64_t end = 0;
    plan->start = plan->image_start = UINT64_MAX;
    for (guint i = 0; i < image->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(image->segments, GElf_Phdr, i);
        plan->image_start = MIN(plan->image_start, segment->p_vaddr & -(uint64_t)TEXT_PAGE);
        if (!(segment->p_flags & PF_X))
            continue;
        g_array_append_vals(plan->segments, &(Segment){segment->p_offset, segment->p_vaddr, segment->p_filesz}, 1);
        plan->start = MIN(plan->start, segment->p_vaddr);
        end = MAX(end, segment->p_vaddr + segment->p_filesz);
    }
    if (!plan->segments->len || end - plan->image_start > LARGEST_TEXT)
        return fail(error, "it has no code, or more than 512 MiB");
    plan->size = end - plan->start;
    plan->original = g_malloc0(plan->size + LONGEST_INSTRUCTION);
    for (guint i = 0; i < plan->segments->len; i++) {
        const Segment *segment = &g_array_index(plan->segments, Segment, i);
        memcpy(plan->original + (segment->address - plan->start), elf_rawfile(image->elf, NULL) + segment->offset,
               segment->size);
    }
    return true;
}

static bool has_text_relocations(const Image *image)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(image_section(image, ".dynamic", &header), NULL);
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++)
        if (entry.d_tag == DT_TEXTREL || (entry.d_tag == DT_FLAGS && entry.d_un.d_val & DF_TEXTREL))
            return true;
    return false;
}

static int compare_sites(const void *left, const void *right)
{
    return COMPARE(((const TrapSite *)left)->address, ((const TrapSite *)right)->address);
}

TrapPlan *trap_plan_new(const char *path, CodeModule *module, GError **error)
{
    g_autoptr(Image) image = image_open(path, error);
    TrapPlan *plan = g_new(TrapPlan, 1);
    *plan = (TrapPlan){module,
                       g_array_new(false, false, sizeof(Segment)),
                       .blocks = g_array_new(false, false, sizeof(TrapSite)),
                       .jumps = g_array_new(false, false, sizeof(TrapSite)),
                       .landings = g_hash_table_new(NULL, NULL),
                       .evictors = g_hash_table_new(NULL, NULL),
                       .layouts = g_ptr_array_new_with_free_func(g_free)};
    if (!image || !read_text(plan, image, error) ||
        (has_text_relocations(image) && !fail(error, "the loader changes its code"))) {
        trap_plan_free(plan);
        return NULL;
    }
    g_autofree uint8_t *uses = g_malloc0(plan->size + LONGEST_INSTRUCTION);
    g_autofree char *name = g_path_get_basename(path);
    const bool is_libc = !module && g_str_has_prefix(name, "libc");
    const uint64_t loader_hook = is_libc ? 0 : image_symbol(image, "_dl_debug_state", 0);
    plan->loader_state = loader_hook ? image_symbol(image, "_r_debug", 0) : 0;
    if (module)
        add_routines(plan, image, loader_hook, uses);
    if (module || is_libc)
        add_action_sites(plan, uses);
    if (loader_hook - plan->start < plan->size && patch_only_returns(trap_plan_bytes(plan, loader_hook)))
        g_array_append_vals(plan->jumps, &(TrapSite){SITE_LOADER, .address = loader_hook, .length = 1}, 1);
    g_array_sort(plan->blocks, compare_sites);
    g_array_sort(plan->jumps, compare_sites);
    room_find(plan, uses);
    return plan;
}

void trap_plan_free(TrapPlan *plan)
{
    for (guint i = 0; i < plan->jumps->len; i++)
        g_free(g_array_index(plan->jumps, TrapSite, i).outcomes);
    g_array_unref(plan->segments);
    g_array_unref(plan->blocks);
    g_array_unref(plan->jumps);
    g_hash_table_unref(plan->landings);
    g_hash_table_unref(plan->evictors);
    g_ptr_array_unref(plan->layouts);
    g_free(plan->original);
    g_free(plan);
}
