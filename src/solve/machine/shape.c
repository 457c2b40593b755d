#include "solve/machine/shape.h"

#include "format/program/bitcode_file.h"

static Jump *jump_to(const ShapeBlock *from, const ShapeBlock *to)
{
    for (guint i = 0; i < from->jumps->len; i++)
        if (g_array_index(from->jumps, Jump, i).to == to)
            return &g_array_index(from->jumps, Jump, i);
    return NULL;
}

/* Until they are sorted, blocks are ranked as the function lists them. */
static GPtrArray *read_blocks(LLVMValueRef function)
{
    GPtrArray *blocks = g_ptr_array_new();
    g_autoptr(GHashTable) by_block = g_hash_table_new(NULL, NULL);
    for (EACH_BLOCK(block, function)) {
        const ShapeBlock read = {block, blocks->len, g_array_new(false, false, sizeof(Jump)),
                                 .closes = g_ptr_array_new()};
        g_ptr_array_add(blocks, g_memdup2(&read, sizeof read));
        g_hash_table_insert(by_block, block, blocks->pdata[read.rank]);
    }
    for (guint i = 0; i < blocks->len; i++) {
        ShapeBlock *block = blocks->pdata[i];
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block->block);
        for (unsigned j = 0; j < (LLVMIsAInvokeInst(terminator) ? 1 : LLVMGetNumSuccessors(terminator)); j++) {
            ShapeBlock *to = g_hash_table_lookup(by_block, LLVMGetSuccessor(terminator, j));
            if (!jump_to(block, to))
                g_array_append_vals(block->jumps, &(Jump){to, false, NO_EDGE, NO_NODE}, 1);
        }
    }
    return blocks;
}

/* Returns whether each has a jump of its own. */
static bool read_jump_labels(const GPtrArray *blocks, const GArray *jump_labels, uint64_t fingerprint)
{
    bool all_fit = true;
    for (guint i = 0; jump_labels && i < jump_labels->len; i++) {
        const JumpLabel *sign = &g_array_index(jump_labels, JumpLabel, i);
        if (sign->function != fingerprint)
            continue;
        if (sign->from >= blocks->len || sign->to >= blocks->len)
            return false;
        ShapeBlock *from = blocks->pdata[sign->from];
        Jump *jump = jump_to(from, blocks->pdata[sign->to]);
        from->is_dead_end |= sign->kind == JUMP_DEAD_END;
        all_fit &= sign->kind == JUMP_DEAD_END || (jump && (sign->kind != JUMP_CHOICE || jump->choice == NO_EDGE));
        if (jump && sign->kind != JUMP_DEAD_END)
            *(sign->kind == JUMP_CHOICE ? &jump->choice : &jump->start) = sign->value;
    }
    return all_fit;
}

/* The map's back edges are kept as such. Any cycle that is left without them is a hidden loop. */
static Search *find_back_edges(const GPtrArray *blocks)
{
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(Edge));
    g_autoptr(GArray) roots = g_array_set_size(g_array_new(false, true, sizeof(NodeId)), 1);
    g_autoptr(GPtrArray) jumps = g_ptr_array_new();
    for (guint i = 0; i < blocks->len; i++) {
        const ShapeBlock *block = blocks->pdata[i];
        for (guint j = 0; j < block->jumps->len; j++) {
            Jump *jump = &g_array_index(block->jumps, Jump, j);
            jump->is_back_edge = jump->start != NO_NODE;
            if (jump->is_back_edge) {
                g_array_append_val(roots, jump->to->rank);
                continue;
            }
            g_array_append_vals(edges, &(Edge){i, jump->to->rank}, 1);
            g_ptr_array_add(jumps, jump);
        }
    }
    g_autoptr(Graph) graph = graph_new(blocks->len, (const Edge *)edges->data, edges->len);
    Search *search = search_new(graph, (const NodeId *)roots->data, roots->len);
    for (guint i = 0; i < jumps->len; i++)
        ((Jump *)jumps->pdata[i])->is_back_edge = search->retreating[i];
    return search;
}

static int compare_ranks(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    return COMPARE(((const ShapeBlock *)left)->rank, ((const ShapeBlock *)right)->rank);
}

/* As near to clang's own order as forward edges allow, since that has each loop in one piece. */
static GPtrArray *sort_blocks(const GPtrArray *blocks, const GArray *reached)
{
    g_autofree guint *waiting = g_new0(guint, blocks->len);
    for (guint i = 0; i < reached->len; i++) {
        const GArray *jumps = ((const ShapeBlock *)blocks->pdata[g_array_index(reached, NodeId, i)])->jumps;
        for (guint j = 0; j < jumps->len; j++)
            waiting[g_array_index(jumps, Jump, j).to->rank] += !g_array_index(jumps, Jump, j).is_back_edge;
    }
    GQueue ready = G_QUEUE_INIT;
    for (guint i = 0; i < reached->len; i++)
        if (!waiting[g_array_index(reached, NodeId, i)])
            g_queue_insert_sorted(&ready, blocks->pdata[g_array_index(reached, NodeId, i)], compare_ranks, NULL);
    GPtrArray *sorted = g_ptr_array_new();
    for (ShapeBlock *block = NULL; (block = g_queue_pop_head(&ready));) {
        g_ptr_array_add(sorted, block);
        for (guint j = 0; j < block->jumps->len; j++) {
            const Jump *jump = &g_array_index(block->jumps, Jump, j);
            if (!jump->is_back_edge && !--waiting[jump->to->rank])
                g_queue_insert_sorted(&ready, jump->to, compare_ranks, NULL);
        }
    }
    for (guint i = 0; i < sorted->len; i++)
        ((ShapeBlock *)sorted->pdata[i])->rank = i;
    return sorted;
}

/* `sources` has the blocks that jump to each. The body is all that leads to a back edge without passing the head. */
static void find_loop(Shape *shape, ShapeBlock *head, GPtrArray *const *sources)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *body = g_ptr_array_new();
    ShapeBlock *last = head;
    g_ptr_array_add(body, head);
    g_hash_table_add(seen, head);
    for (guint i = 0; i < body->len; i++) {
        const ShapeBlock *block = body->pdata[i];
        for (guint j = 0; j < sources[block->rank]->len; j++) {
            ShapeBlock *from = sources[block->rank]->pdata[j];
            const Jump *jump = jump_to(from, block);
            if (!i && !jump->is_back_edge)
                continue;
            if (!i) {
                head->body = body;
                head->is_hidden |= jump->start == NO_NODE;
                last = from->rank > last->rank ? from : last;
            }
            if (g_hash_table_add(seen, from))
                g_ptr_array_add(body, from);
        }
    }
    if (!head->body)
        return;
    g_ptr_array_insert(last->closes, 0, head);
    for (guint i = 0; i < body->len; i++) {
        const ShapeBlock *block = body->pdata[i];
        shape->is_structured &= block->rank != 0;
        for (guint j = 0; j < block->jumps->len; j++)
            shape->hides_decisions |=
                head->is_hidden && (!block->rank || g_array_index(block->jumps, Jump, j).choice != NO_EDGE);
    }
}

static void find_loops(Shape *shape)
{
    const GPtrArray *blocks = shape->blocks;
    g_autofree GPtrArray **sources = g_new0(GPtrArray *, blocks->len);
    for (guint i = 0; i < blocks->len; i++)
        sources[i] = g_ptr_array_new();
    for (guint i = 0; i < blocks->len; i++) {
        const GArray *jumps = ((const ShapeBlock *)blocks->pdata[i])->jumps;
        for (guint j = 0; j < jumps->len; j++)
            g_ptr_array_add(sources[g_array_index(jumps, Jump, j).to->rank], blocks->pdata[i]);
    }
    for (guint i = 0; i < blocks->len; i++)
        find_loop(shape, blocks->pdata[i], sources);
}

static bool is_plain_variable(LLVMValueRef variable)
{
    for (LLVMUseRef use = LLVMGetFirstUse(variable); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMValueRef value = LLVMIsALoadInst(user) ? user : LLVMIsAStoreInst(user) ? LLVMGetOperand(user, 0) : NULL;
        if (!is_lifetime_marker(user) && (!value || value == variable ||
                                          LLVMTypeOf(value) != LLVMGetAllocatedType(variable) || LLVMGetVolatile(user)))
            return false;
    }
    return true;
}

bool is_private_address(LLVMValueRef address)
{
    for (LLVMUseRef use = LLVMGetFirstUse(address); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!(LLVMIsALoadInst(user) || (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != address) ||
              LLVMIsAMemIntrinsic(user) || is_lifetime_marker(user) ||
              (LLVMIsAGetElementPtrInst(user) && is_private_address(user))))
            return false;
    }
    return true;
}

bool is_fixed_variable(LLVMValueRef value)
{
    return LLVMIsAAllocaInst(value) && LLVMIsAConstant(LLVMGetOperand(value, 0)) &&
           !LLVMGetPreviousBasicBlock(LLVMGetInstructionParent(value));
}

static bool needs_slot(LLVMValueRef instruction)
{
    if (is_fixed_variable(instruction))
        return is_plain_variable(instruction);
    for (LLVMUseRef use = LLVMGetFirstUse(instruction); use; use = LLVMGetNextUse(use))
        if (LLVMGetInstructionParent(LLVMGetUser(use)) != LLVMGetInstructionParent(instruction))
            return true;
    return LLVMIsAPHINode(instruction);
}

static void survey_instructions(Shape *shape)
{
    for (EACH_BLOCK(block, shape->function)) {
        for (EACH_INSTRUCTION(instruction, block)) {
            shape->instruction_count++;
            shape->is_structured &= !g_str_equal(callee_name(instruction), "__cxa_begin_catch");
            shape->can_resume |= is_call(instruction) && (shim_call_has(instruction, "returns_twice") ||
                                                          g_str_has_prefix(callee_name(instruction), "llvm.coro.") ||
                                                          g_str_has_prefix(callee_name(instruction), "llvm.eh.sjlj."));
            if (needs_slot(instruction))
                g_hash_table_insert(shape->slots, instruction, GUINT_TO_POINTER(g_hash_table_size(shape->slots) + 1));
        }
    }
}

Shape *shape_new(LLVMValueRef function, const GArray *jump_labels, uint64_t fingerprint)
{
    g_autoptr(GPtrArray) blocks = read_blocks(function);
    const bool all_fit = read_jump_labels(blocks, jump_labels, fingerprint);
    g_autoptr(Search) search = find_back_edges(blocks);
    Shape *shape = g_new(Shape, 1);
    *shape = (Shape){function, sort_blocks(blocks, search->postorder), g_hash_table_new(NULL, NULL),
                     .is_structured = true, .misses_jump_labels = !all_fit};
    find_loops(shape);
    survey_instructions(shape);
    return shape;
}

const Shape *shape_of_callee(LLVMValueRef function)
{
    static GHashTable *shapes;
    if (!shapes)
        shapes = g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(shapes, function))
        g_hash_table_insert(shapes, function, shape_new(function, NULL, 0));
    return g_hash_table_lookup(shapes, function);
}

bool shape_slot(const Shape *shape, LLVMValueRef value, guint *slot)
{
    const guint found = GPOINTER_TO_UINT(g_hash_table_lookup(shape->slots, value));
    *slot = found - 1;
    return found;
}
