#include "llvm/memory/repeats.h"

#include "model/map/memory_events.h"
#include "llvm/memory/variables.h"

#include <llvm-c/Target.h>

enum { MOST_TOUCHES = 96, FARTHEST_OFFSET = 1 << 28, LONGEST_LOOP = FARTHEST_BASE / 4 };

/* Each value here is the first of those that are known to equal it. */
typedef struct {
    LLVMValueRef address;
    LLVMTypeRef type;
    LLVMValueRef content; /* Null once a store may have changed it. */
    LLVMValueRef local;   /* The variable that holds it, if no call can see that. */
    LLVMValueRef root;    /* The address is `offset` from this. */
    int64_t offset;
    LLVMValueRef access; /* That has touched it, unless the ways here differ in that. */
} Touch;

typedef struct {
    LLVMTargetDataRef layout;
    GHashTable *escaping, *relations;
    GHashTable *predecessors;
    GHashTable *first_equal; /* By value. */
    GHashTable *formulas;    /* By the bytes of an operation and its operands: the first value that has them. */
    GHashTable *arriving;    /* By block: the touches that all the ways into it so far have in common. */
    GArray *touches;         /* Since the last call, oldest first. */
} RepeatSearch;

static LLVMValueRef first_equal(const RepeatSearch *search, LLVMValueRef value)
{
    LLVMValueRef first = g_hash_table_lookup(search->first_equal, value);
    return first ? first : value;
}

static void number_formula(const RepeatSearch *search, LLVMValueRef value)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_ptr_array_add(words, GUINT_TO_POINTER(opcode_of(value)));
    g_ptr_array_add(words, LLVMIsAGetElementPtrInst(value) ? LLVMGetGEPSourceElementType(value) : LLVMTypeOf(value));
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        g_ptr_array_add(words, first_equal(search, LLVMGetOperand(value, i)));
    g_autoptr(GBytes) formula = g_bytes_new(words->pdata, words->len * sizeof *words->pdata);
    LLVMValueRef first = g_hash_table_lookup(search->formulas, formula);
    if (first)
        g_hash_table_insert(search->first_equal, value, first);
    else
        g_hash_table_insert(search->formulas, g_steal_pointer(&formula), value);
}

static Touch *find_touch(const GArray *touches, const Touch *like)
{
    for (guint i = 0; i < touches->len; i++) {
        Touch *touch = &g_array_index(touches, Touch, i);
        if (touch->address == like->address && touch->type == like->type)
            return touch;
    }
    return NULL;
}

static int64_t offset_of(LLVMTargetDataRef layout, LLVMValueRef address)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
    uint64_t offset = 0;
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(address); i++) {
        const uint64_t index = (uint64_t)LLVMConstIntGetSExtValue(LLVMGetOperand(address, i));
        const bool is_field = i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind;
        offset += is_field ? LLVMOffsetOfElement(layout, type, (unsigned)index) : 0;
        type = is_field ? LLVMStructGetTypeAtIndex(type, (unsigned)index) : i > 1 ? LLVMGetElementType(type) : type;
        offset += is_field ? 0 : index * LLVMABISizeOfType(layout, type);
    }
    return (int64_t)offset;
}

static bool has_known_offset(LLVMValueRef address)
{
    bool is_known = opcode_of(address) == LLVMGetElementPtr &&
                    LLVMGetTypeKind(LLVMGetGEPSourceElementType(address)) != LLVMScalableVectorTypeKind;
    for (int i = 1; is_known && i < LLVMGetNumOperands(address); i++)
        is_known = LLVMIsAConstantInt(LLVMGetOperand(address, (unsigned)i));
    return is_known;
}

/* `content` is null where a variable begins. */
static Touch touch_of(const RepeatSearch *search, LLVMValueRef access, LLVMValueRef address, LLVMValueRef content)
{
    LLVMValueRef base = base_address(address);
    const bool is_private = LLVMIsAAllocaInst(base) && !g_hash_table_contains(search->escaping, base);
    Touch touch = {first_equal(search, address), content ? LLVMTypeOf(content) : NULL, first_equal(search, content),
                   is_private ? base : NULL, .access = access};
    for (touch.root = touch.address; has_known_offset(touch.root) && llabs(offset_of(search->layout, touch.root)) <
                                                                         FARTHEST_OFFSET - llabs(touch.offset);
         touch.root = first_equal(search, LLVMGetOperand(touch.root, 0)))
        touch.offset += offset_of(search->layout, touch.root);
    return touch;
}

static void relate(const RepeatSearch *search, const Touch *touch)
{
    for (guint i = touch->local ? 0 : search->touches->len; i--;) {
        const Touch *other = &g_array_index(search->touches, Touch, i);
        if (other->root != touch->root || !other->access)
            continue;
        const Relation relation = {.base = other->access, .offset = (int32_t)(touch->offset - other->offset)};
        g_hash_table_insert(search->relations, touch->access, g_memdup2(&relation, sizeof relation));
        return;
    }
}

static void remember(const RepeatSearch *search, const Touch *touch)
{
    const Touch *earlier = find_touch(search->touches, touch);
    if (earlier || search->touches->len == MOST_TOUCHES)
        g_array_remove_index(search->touches, earlier ? (guint)(earlier - (Touch *)search->touches->data) : 0);
    g_array_append_vals(search->touches, touch, 1);
}

static void take_load(const RepeatSearch *search, LLVMValueRef load)
{
    Touch touch = touch_of(search, load, LLVMGetOperand(load, 0), load);
    const Touch *earlier = find_touch(search->touches, &touch);
    if (earlier)
        g_hash_table_insert(search->relations, load, g_memdup2(&(Relation){.is_repeat = true}, sizeof(Relation)));
    else
        relate(search, &touch);
    touch.access = earlier ? earlier->access : load;
    if (earlier && earlier->content) {
        touch.content = earlier->content;
        g_hash_table_insert(search->first_equal, load, touch.content);
    }
    remember(search, &touch);
}

static Touch spoil_contents(const RepeatSearch *search, LLVMValueRef store)
{
    const Touch touch = touch_of(search, store, LLVMGetOperand(store, 1), LLVMGetOperand(store, 0));
    for (guint i = 0; i < search->touches->len; i++)
        if (g_array_index(search->touches, Touch, i).local == touch.local)
            g_array_index(search->touches, Touch, i).content = NULL;
    return touch;
}

static void take_store(const RepeatSearch *search, LLVMValueRef store)
{
    const Touch touch = spoil_contents(search, store);
    relate(search, &touch);
    remember(search, &touch);
}

static void take_new_variable(const RepeatSearch *search, LLVMValueRef marker)
{
    const Touch touch = touch_of(search, marker, first_pointer(marker), NULL);
    if (!touch.local)
        remember(search, &touch);
}

static bool may_change_anything(LLVMValueRef instruction)
{
    if (is_inline_assembly(instruction))
        return true;
    if (is_call(instruction))
        return !is_lifetime_marker(instruction) && (is_real_call(instruction) || first_pointer(instruction) ||
                                                    g_str_has_prefix(callee_name(instruction), "llvm.coro."));
    const LLVMOpcode opcode = opcode_of(instruction);
    return opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg || opcode == LLVMFence || opcode == LLVMVAArg ||
           ((opcode == LLVMLoad || opcode == LLVMStore) && is_shared_access(instruction));
}

static void take_instruction(const RepeatSearch *search, LLVMValueRef instruction)
{
    if (may_change_anything(instruction))
        g_array_set_size(search->touches, 0);
    else if (LLVMIsALoadInst(instruction))
        take_load(search, instruction);
    else if (LLVMIsAStoreInst(instruction))
        take_store(search, instruction);
    else if (g_str_has_prefix(callee_name(instruction), "llvm.lifetime.start"))
        take_new_variable(search, instruction);
    else if (LLVMIsAGetElementPtrInst(instruction) || LLVMIsACastInst(instruction) ||
             LLVMIsABinaryOperator(instruction))
        number_formula(search, instruction);
}

static void pass_on(const RepeatSearch *search, LLVMBasicBlockRef to)
{
    GArray *common = g_hash_table_lookup(search->arriving, to);
    if (!common) {
        g_hash_table_insert(search->arriving, to, g_array_copy(search->touches));
        return;
    }
    for (guint i = common->len; i--;) {
        Touch *touch = &g_array_index(common, Touch, i);
        const Touch *here = find_touch(search->touches, touch);
        if (!here) {
            g_array_remove_index(common, i);
            continue;
        }
        touch->content = here->content == touch->content ? touch->content : NULL;
        touch->access = here->access == touch->access ? touch->access : NULL;
    }
}

/* The blocks that follow one in the function, as far as a small loop could reach. */
static GHashTable *blocks_near(LLVMBasicBlockRef block)
{
    GHashTable *near = g_hash_table_new(NULL, NULL);
    for (guint count = 0; block; block = LLVMGetNextBasicBlock(block)) {
        for (EACH_INSTRUCTION(instruction, block))
            if (++count > LONGEST_LOOP)
                return near;
        g_hash_table_add(near, block);
    }
    return near;
}

/* The set of blocks between two turns of a loop; or null unless it is small, and is entered only at its head. */
static GHashTable *loop_body(const RepeatSearch *search, LLVMBasicBlockRef head, GPtrArray *waiting)
{
    g_autoptr(GHashTable) near = blocks_near(head), body = g_hash_table_new(NULL, NULL);
    g_hash_table_add(body, head);
    while (waiting->len) {
        LLVMBasicBlockRef block = g_ptr_array_steal_index_fast(waiting, waiting->len - 1);
        GPtrArray *before = g_hash_table_lookup(search->predecessors, block);
        if (!g_hash_table_contains(near, block))
            return NULL;
        if (g_hash_table_add(body, block) && before)
            g_ptr_array_extend(waiting, before, NULL, NULL);
    }
    return g_steal_pointer(&body);
}

static void forget_what_changes(const RepeatSearch *search, LLVMBasicBlockRef block)
{
    for (EACH_INSTRUCTION(instruction, block)) {
        if (may_change_anything(instruction))
            g_array_set_size(search->touches, 0);
        else if (LLVMIsAStoreInst(instruction))
            spoil_contents(search, instruction);
    }
}

/* Blocks are taken in their order, so what later ones do before they lead back here must be allowed for. */
static void enter_block(const RepeatSearch *search, LLVMBasicBlockRef block, GHashTable *passed)
{
    const GArray *known = g_hash_table_lookup(search->arriving, block);
    g_array_append_vals(g_array_set_size(search->touches, 0), known ? known->data : NULL, known ? known->len : 0);
    g_hash_table_remove(search->arriving, block);
    const GPtrArray *before = g_hash_table_lookup(search->predecessors, block);
    g_autoptr(GPtrArray) later = g_ptr_array_new();
    for (guint i = 0; before && i < before->len; i++)
        if (!g_hash_table_contains(passed, before->pdata[i]))
            g_ptr_array_add(later, before->pdata[i]);
    if (!later->len || !search->touches->len)
        return;
    g_autoptr(GHashTable) body = loop_body(search, block, later);
    g_autoptr(GList) blocks = body ? g_hash_table_get_keys(body) : NULL;
    if (!body)
        g_array_set_size(search->touches, 0);
    for (const GList *link = blocks; link; link = link->next)
        forget_what_changes(search, link->data);
}

GHashTable *access_relations(const Ir *ir, LLVMValueRef function, GHashTable *escaping)
{
    g_autoptr(GHashTable) equals = g_hash_table_new(NULL, NULL), passed = g_hash_table_new(NULL, NULL),
                          predecessors = predecessors_in(function);
    g_autoptr(GHashTable) formulas =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GHashTable) arriving = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GArray) touches = g_array_new(false, false, sizeof(Touch));
    const RepeatSearch search = {LLVMGetModuleDataLayout(ir->module),
                                 escaping,
                                 g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                 predecessors,
                                 equals,
                                 formulas,
                                 arriving,
                                 touches};
    for (EACH_BLOCK(block, function)) {
        enter_block(&search, block, passed);
        g_hash_table_add(passed, block);
        for (EACH_INSTRUCTION(instruction, block))
            take_instruction(&search, instruction);
        for (EACH_SUCCESSOR(i, block))
            pass_on(&search, successor_of(block, i));
    }
    return search.relations;
}
