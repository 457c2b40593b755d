#include "llvm/lower/fuse.h"

#include "llvm/emit/placeholders.h"

enum { LONGEST_RUN = 64 };

Fuser fuser_new(Unit *unit, uint64_t counter_bytes)
{
    return (Fuser){unit, counter_bytes,
                   g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL)};
}

void fuser_clear(Fuser *fuser)
{
    g_hash_table_unref(fuser->known);
}

static bool is_fixed_count(LLVMValueRef instruction)
{
    if (placeholder_of(instruction) != PLACEHOLDER_COUNT)
        return false;
    for (unsigned i = 0; i <= COUNT_AMOUNT; i++)
        if (!LLVMIsAConstantInt(LLVMGetOperand(instruction, i)))
            return false;
    return constant_operand(instruction, COUNT_AMOUNT);
}

static uint64_t counter_for(Fuser *fuser, const GPtrArray *run)
{
    Fusion parts[LONGEST_RUN];
    for (guint i = 0; i < run->len; i++)
        parts[i] =
            (Fusion){0, constant_operand(run->pdata[i], COUNT_FIRST) + constant_operand(run->pdata[i], COUNT_SUM),
                     constant_operand(run->pdata[i], COUNT_AMOUNT)};
    g_autoptr(GBytes) key = g_bytes_new(parts, run->len * sizeof *parts);
    if (!g_hash_table_contains(fuser->known, key)) {
        for (guint i = 0; i < run->len; i++)
            parts[i].counter = fuser->counter_bytes / sizeof(uint64_t);
        fuser->counter_bytes += sizeof(uint64_t);
        g_array_append_vals(fuser->unit->fusions, parts, run->len);
        g_hash_table_insert(fuser->known, g_bytes_ref(key), GSIZE_TO_POINTER(parts[0].counter));
    }
    return GPOINTER_TO_SIZE(g_hash_table_lookup(fuser->known, key));
}

static void end_run(Fuser *fuser, const Ir *ir, GPtrArray *run)
{
    const uint64_t counter = run->len > 1 ? counter_for(fuser, run) : 0;
    for (guint i = 0; run->len > 1 && i < run->len; i++) {
        LLVMSetOperand(run->pdata[i], COUNT_FIRST, ir_word(ir, counter));
        LLVMSetOperand(run->pdata[i], COUNT_SUM, ir_word(ir, 0));
        LLVMSetOperand(run->pdata[i], COUNT_AMOUNT, ir_word(ir, i + 1 == run->len));
    }
    g_ptr_array_set_size(run, 0);
}

/* `touched` has the objects that the block has used. Another field of one of those is taken to be there too. */
static bool may_fault(LLVMValueRef instruction, GHashTable *touched)
{
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode != LLVMLoad && opcode != LLVMStore)
        return divides_by_variable(instruction) || LLVMIsAMemIntrinsic(instruction) || opcode == LLVMAtomicRMW ||
               opcode == LLVMAtomicCmpXchg;
    LLVMValueRef base = base_of(LLVMGetOperand(instruction, opcode == LLVMStore));
    return LLVMGetVolatile(instruction) ||
           (!LLVMIsAAllocaInst(base) && !LLVMIsAGlobalVariable(base) && g_hash_table_add(touched, base));
}

static bool may_not_return(LLVMValueRef instruction)
{
    return is_call(instruction) && placeholder_of(instruction) == PLACEHOLDER_NONE &&
           (!g_str_has_prefix(callee_name(instruction), "llvm.") || !shim_call_has(instruction, "willreturn"));
}

void fuse_counts(Fuser *fuser, const Ir *ir, LLVMValueRef function)
{
    const bool survives_faults = !unit_holds(fuser->unit, HOLDS_ESTIMATES);
    g_autoptr(GPtrArray) run = g_ptr_array_new();
    g_autoptr(GHashTable) touched = g_hash_table_new(NULL, NULL);
    for (EACH_BLOCK(block, function)) {
        for (EACH_INSTRUCTION(instruction, block)) {
            if (run->len == LONGEST_RUN || may_not_return(instruction) ||
                (survives_faults && may_fault(instruction, touched)))
                end_run(fuser, ir, run);
            if (is_fixed_count(instruction))
                g_ptr_array_add(run, instruction);
        }
        end_run(fuser, ir, run);
        g_hash_table_remove_all(touched);
    }
}
