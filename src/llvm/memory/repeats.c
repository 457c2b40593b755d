#include "llvm/memory/repeats.h"

#include "llvm/memory/variables.h"

enum { MOST_TOUCHES = 48 };

/* Each value here is the first of those that are known to equal it. */
typedef struct {
    LLVMValueRef address;
    LLVMTypeRef type;
    LLVMValueRef content; /* Null once a store may have changed it. */
    LLVMValueRef local;   /* The variable that holds it, if no call can see that. */
} Touch;

typedef struct {
    GHashTable *escaping, *repeats;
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

static Touch touch_of(const RepeatSearch *search, LLVMValueRef address, LLVMValueRef content)
{
    LLVMValueRef base = base_address(address);
    const bool is_private = LLVMIsAAllocaInst(base) && !g_hash_table_contains(search->escaping, base);
    return (Touch){first_equal(search, address), LLVMTypeOf(content), first_equal(search, content),
                   is_private ? base : NULL};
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
    Touch touch = touch_of(search, LLVMGetOperand(load, 0), load);
    const Touch *earlier = find_touch(search->touches, &touch);
    if (earlier)
        g_hash_table_add(search->repeats, load);
    if (earlier && earlier->content) {
        touch.content = earlier->content;
        g_hash_table_insert(search->first_equal, load, touch.content);
    }
    remember(search, &touch);
}

static void take_store(const RepeatSearch *search, LLVMValueRef store)
{
    const Touch touch = touch_of(search, LLVMGetOperand(store, 1), LLVMGetOperand(store, 0));
    for (guint i = 0; i < search->touches->len; i++)
        if (g_array_index(search->touches, Touch, i).local == touch.local)
            g_array_index(search->touches, Touch, i).content = NULL;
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
        if (!here)
            g_array_remove_index(common, i);
        else if (here->content != touch->content)
            touch->content = NULL;
    }
}

/* Blocks are taken in their order, so nothing is known in one that a later block leads to. */
static void forget_at_loops(const RepeatSearch *search, LLVMValueRef function)
{
    g_autoptr(GHashTable) passed = g_hash_table_new(NULL, NULL);
    for (EACH_BLOCK(block, function)) {
        g_hash_table_add(passed, block);
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++)
            if (g_hash_table_contains(passed, LLVMGetSuccessor(end, i)))
                pass_on(search, LLVMGetSuccessor(end, i));
    }
}

GHashTable *repeated_reads(LLVMValueRef function, GHashTable *escaping)
{
    g_autoptr(GHashTable) equals = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) formulas =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GHashTable) arriving = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GArray) touches = g_array_new(false, false, sizeof(Touch));
    const RepeatSearch search = {escaping, g_hash_table_new(NULL, NULL), equals, formulas, arriving, touches};
    forget_at_loops(&search, function);
    for (EACH_BLOCK(block, function)) {
        const GArray *known = g_hash_table_lookup(arriving, block);
        g_array_set_size(touches, 0);
        if (known)
            g_array_append_vals(touches, known->data, known->len);
        g_hash_table_remove(arriving, block);
        for (EACH_INSTRUCTION(instruction, block))
            take_instruction(&search, instruction);
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++)
            pass_on(&search, LLVMGetSuccessor(end, i));
    }
    return search.repeats;
}
