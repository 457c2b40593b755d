#include "llvm/emit/access.h"

#include "mapping/options.h"
#include "llvm/emit/unit.h"

LLVMValueRef probe_offset(const Ir *ir, LLVMValueRef base, LLVMValueRef offset)
{
    return LLVMBuildGEP2(ir->builder, ir->byte, base, &offset, 1, "");
}

LLVMValueRef probe_field(const Ir *ir, LLVMValueRef base, uint64_t offset)
{
    return offset ? probe_offset(ir, base, ir_word(ir, offset)) : base;
}

LLVMValueRef probe_load(const Ir *ir, LLVMTypeRef type, LLVMValueRef address)
{
    return add_flag_metadata(LLVMBuildLoad2(ir->builder, type, address, ""), "nosanitize");
}

void probe_store(const Ir *ir, LLVMValueRef value, LLVMValueRef address)
{
    LLVMSetVolatile(add_flag_metadata(LLVMBuildStore(ir->builder, value, address), "nosanitize"), true);
}

/* Each piece of assembly takes LLVM as long as dozens of instructions. Its full selector does well without. */
static bool is_fully_selected(const Ir *ir)
{
    return options_make_machine_code() && options_optimize() &&
           !has_attribute(LLVMGetBasicBlockParent(LLVMGetInsertBlock(ir->builder)), "optnone");
}

void add_in_memory(const Ir *ir, LLVMValueRef counter, LLVMValueRef amount)
{
    const bool is_one = amount == ir_word(ir, 1);
    if (ir->target->adds_to_memory && is_fully_selected(ir)) {
        LLVMValueRef before = probe_load(ir, ir->word, counter);
        LLVMSetVolatile(before, true);
        probe_store(ir, LLVMBuildAdd(ir->builder, before, amount, ""), counter);
        return;
    }
    ir_assemble(ir, is_one ? ir->target->increment : ir->target->add, ir->nothing, (LLVMValueRef[]){counter, amount},
                is_one ? 1 : 2);
}

static LLVMValueRef load_thread(const Ir *ir, LLVMValueRef before)
{
    enum { FARTHEST = 24 };
    static const char name[] = "footpath2_thread";
    LLVMValueRef word = LLVMGetNamedGlobal(ir->module, name), at = before ? LLVMGetPreviousInstruction(before) : NULL;
    for (unsigned distance = 0; at && distance < FARTHEST && !is_real_call(at) && !may_switch_stacks(at); distance++) {
        if (LLVMIsALoadInst(at) ? LLVMGetOperand(at, 0) == word : has_metadata(at, name))
            return at;
        at = LLVMGetPreviousInstruction(at);
    }
    if (ir->target->find_thread.code)
        return add_flag_metadata(ir_assemble(ir, ir->target->find_thread, ir->pointer, NULL, 0), name);
    word = word ? word : LLVMAddGlobal(ir->module, ir->pointer, name);
    LLVMSetThreadLocalMode(word, LLVMInitialExecTLSModel);
    LLVMValueRef thread = probe_load(ir, ir->pointer, word);
    LLVMSetVolatile(thread, true);
    return thread;
}

/* The linker may inline the function into one that uses the red zone. */
LLVMValueRef assemble_with_thread(const Ir *ir, LLVMValueRef before, Assembly piece, LLVMTypeRef result,
                                  const LLVMValueRef *arguments, unsigned count)
{
    const Target *target = ir->target;
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(ir->builder)), all[4];
    for (unsigned i = 0; i < count; i++)
        all[i] = arguments[i];
    g_autoptr(GString) code = g_string_new(piece.code), constraints = g_string_new(piece.constraints);
    const bool has_red_zone = !options_make_machine_code();
    g_string_replace(code, "BEGIN_CALL", has_red_zone ? target->begin_call : "", 0);
    g_string_replace(code, "END_CALL", has_red_zone ? target->end_call : "", 0);
    if (!has_red_zone)
        add_attribute(function, "noredzone");
    if (is_fully_selected(ir) && options_have_plain_storage() && !tag_of(function, SPARES_STACK)) {
        const unsigned results =
            LLVMGetTypeKind(result) == LLVMStructTypeKind ? LLVMCountStructElementTypes(result) : 1;
        g_autofree char *operand = g_strdup_printf("$%u", results + count);
        g_string_replace(code, "THREAD", operand, 0);
        g_string_replace(constraints, ",~", ",r,~", 1);
        all[count++] = load_thread(ir, before);
    } else {
        g_string_replace(g_string_prepend(code, target->load_thread), "THREAD", target->thread_register, 0);
        g_string_append_printf(constraints, ",%s", target->thread_clobber);
    }
    return ir_assemble(ir, (Assembly){code->str, constraints->str}, result, all, count);
}

LLVMValueRef find_counters(const Ir *ir, LLVMValueRef before)
{
    return assemble_with_thread(ir, before, ir->target->find_counters, ir->pointer,
                                (LLVMValueRef[]){unit_global(ir->module)}, 1);
}
