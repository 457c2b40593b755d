#include "llvm/source/read_constraints.h"

#include "llvm/source/idioms.h"
#include "llvm/source/variables.h"

enum { LONGEST_CHAIN = 8 };

/* Returns false for what is neither a real nor fits in a word. A flag is taken as a byte. */
static bool find_width(LLVMValueRef value, unsigned *width)
{
    const LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    const bool is_real = kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
    *width = kind == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(LLVMTypeOf(value)) : is_real ? 0 : 64;
    *width = *width == 1 ? 8 : *width;
    return is_real || kind == LLVMPointerTypeKind || (kind == LLVMIntegerTypeKind && *width <= 64);
}

static bool is_flag(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(LLVMTypeOf(value)) == 1;
}

static AbstractValue as_flag(AbstractValue value)
{
    const AbstractValue negation = abstract_negation(&value);
    return abstract_negation(&negation);
}

static uint64_t integer_of(LLVMValueRef constant)
{
    return is_flag(constant) ? LLVMConstIntGetZExtValue(constant) : (uint64_t)LLVMConstIntGetSExtValue(constant);
}

static AbstractValue value_of(const BlockValues *values, LLVMValueRef value)
{
    AbstractValue known = {0};
    unsigned width = 0;
    if (!find_width(value, &width) || (values && block_values_get(values, value, &known)))
        return known;
    if (LLVMIsAConstantInt(value) || LLVMIsAConstantPointerNull(value))
        return abstract_integer(LLVMIsAConstantInt(value) ? integer_of(value) : 0);
    if (LLVMIsAConstantFP(value))
        return abstract_real(LLVMConstRealGetDouble(value, &(LLVMBool){false}));
    if (LLVMIsAAllocaInst(value) || (LLVMIsAGlobalValue(value) && LLVMGetLinkage(value) != LLVMExternalWeakLinkage))
        return abstract_address(value);
    /* No path computes one twice. */
    return abstract_leaf(value, width, 0);
}

/* Of a load or a store; of any other instruction, what it may change. */
static uint32_t input_accessed(const Variables *variables, LLVMValueRef instruction)
{
    const Access *access = g_hash_table_lookup(variables->accesses, instruction);
    return access ? input_of_variable(access->variable) : INPUT_MEMORY;
}

static AbstractValue value_at(const Variables *variables, const BlockValues *values, LLVMValueRef access)
{
    const bool is_store = LLVMIsAStoreInst(access);
    LLVMValueRef value = is_store ? LLVMGetOperand(access, 0) : access;
    unsigned width = 0;
    if (is_shared_access(access) || !find_width(value, &width))
        return (AbstractValue){0};
    const AbstractValue address = value_of(values, LLVMGetOperand(access, is_store)),
                        memory = abstract_leaf(LLVMTypeOf(value), width, input_accessed(variables, access));
    return abstract_operation(LLVMLoad, width, &address, &memory);
}

static AbstractValue comparison_of(const BlockValues *values, LLVMValueRef compare, const AbstractValue *left,
                                   const AbstractValue *right)
{
    static const unsigned orders[] = {WHEN_GREATER, WHEN_GREATER | WHEN_EQUAL, WHEN_LESS, WHEN_LESS | WHEN_EQUAL};
    if (LLVMIsAFCmpInst(compare))
        return abstract_comparison(block_values_list(values), left, LLVMGetFCmpPredicate(compare), false, right);
    const LLVMIntPredicate how = LLVMGetICmpPredicate(compare);
    const unsigned when = how == LLVMIntEQ   ? WHEN_EQUAL
                          : how == LLVMIntNE ? WHEN_LESS | WHEN_GREATER
                                             : orders[(how - LLVMIntUGT) % G_N_ELEMENTS(orders)];
    const bool is_unsigned = LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(compare, 0))) == LLVMPointerTypeKind ||
                             (how >= LLVMIntUGT && how < LLVMIntSGT);
    return abstract_comparison(block_values_list(values), left, when, is_unsigned, right);
}

static AbstractValue element_of(const BlockValues *values, LLVMValueRef pointer)
{
    AbstractValue address = value_of(values, LLVMGetOperand(pointer, 0));
    for (int i = 1; i < LLVMGetNumOperands(pointer); i++) {
        const AbstractValue index = value_of(values, LLVMGetOperand(pointer, (unsigned)i));
        address =
            abstract_operation((uintptr_t)LLVMGetGEPSourceElementType(pointer) + (unsigned)i, 64, &address, &index);
    }
    return address;
}

static AbstractValue result_of(const BlockValues *values, LLVMValueRef instruction, unsigned width)
{
    LLVMValueRef first = LLVMGetOperand(instruction, 0),
                 last = LLVMGetOperand(instruction, (unsigned)LLVMGetNumOperands(instruction) - 1);
    const AbstractValue left = value_of(values, first), right = value_of(values, last);
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMICmp || opcode == LLVMFCmp)
        return comparison_of(values, instruction, &left, &right);
    if (opcode == LLVMZExt || opcode == LLVMSExt) {
        const AbstractValue narrow = is_flag(first) ? as_flag(left) : left;
        return abstract_extension(&narrow, LLVMGetIntTypeWidth(LLVMTypeOf(first)), width, opcode == LLVMZExt);
    }
    /* A bool is kept as a byte that is 0 or 1. */
    if (opcode == LLVMTrunc && is_flag(instruction))
        return as_flag(left);
    if (opcode == LLVMXor && is_flag(instruction) && right.kind == ABSTRACT_CONSTANT && right.constant)
        return abstract_negation(&left);
    if (opcode == LLVMFPExt)
        return left;
    /* A value and its sign extension are one subject, and are not the same to a conversion that takes them as unsigned.
     */
    if (opcode == LLVMUIToFP || opcode == LLVMIntToPtr) {
        const AbstractValue type = abstract_leaf(LLVMTypeOf(first), 0, 0);
        return abstract_operation((uintptr_t)LLVMTypeOf(instruction) * 256 + opcode, width, &left, &type);
    }
    return opcode == LLVMAdd
               ? abstract_sum(width, &left, &right)
               : abstract_operation((uintptr_t)LLVMTypeOf(instruction) * 256 + opcode, width, &left, &right);
}

static Effect effect_of(const CodeReader *code, BlockValues *values, CompilerValue instruction)
{
    const Variables *variables = code->context;
    Effect effect = {.written = may_write(instruction) ? input_accessed(variables, instruction) : 0};
    unsigned width = 0;
    if (branch_condition(instruction)) {
        effect.value = value_of(values, branch_condition(instruction));
    } else if (LLVMIsAStoreInst(instruction) && effect.written) {
        LLVMValueRef stored = LLVMGetOperand(instruction, 0);
        /* As `a[a[0]] = 1` does, a store may change its own address. */
        if (!(value_of(values, LLVMGetOperand(instruction, 1)).subject.inputs & effect.written))
            effect.target = value_at(variables, values, instruction);
        effect.value = value_of(values, stored);
        /* As in `(next = find()) == NULL`. */
        effect.alias =
            effect.written != INPUT_MEMORY && LLVMIsAInstruction(stored) && !LLVMIsAAllocaInst(stored) ? stored : NULL;
    } else if (!find_width(instruction, &width)) {
        return effect;
    } else if (LLVMIsALoadInst(instruction)) {
        block_values_set(values, instruction, value_at(variables, values, instruction));
    } else if (LLVMIsAGetElementPtrInst(instruction)) {
        block_values_set(values, instruction, element_of(values, instruction));
    } else if (LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction) || LLVMIsACmpInst(instruction)) {
        block_values_set(values, instruction, result_of(values, instruction, width));
    }
    return effect;
}

static void find_cases(CompilerValue branch, GArray *cases)
{
    unsigned width = 0;
    for (unsigned i = 0; LLVMIsASwitchInst(branch) && i < LLVMGetNumSuccessors(branch); i++) {
        const uint64_t value =
            i && find_width(branch_condition(branch), &width) ? integer_of(shim_case_value(branch, i)) : 0;
        g_array_append_vals(cases, &(SwitchCase){LLVMGetSuccessor(branch, i), {value, value}}, 1);
    }
}

static void add_choice(GArray *effects, LLVMValueRef choice, LLVMValueRef constant)
{
    if (LLVMIsAConstant(constant))
        g_array_append_vals(effects, &(Effect){.target = value_of(NULL, choice), .value = value_of(NULL, constant)}, 1);
}

/* The value of `a && b` or of `a ? 1 : 2` comes from phis, and then perhaps from a select. */
static void find_effects(BlockEdge edge, GArray *effects)
{
    LLVMValueRef last_phi = NULL, constant = NULL;
    for (int i = 0; i < LONGEST_CHAIN; i++) {
        LLVMValueRef phi = LLVMIsAPHINode(LLVMGetFirstInstruction(edge.to)), end = LLVMGetBasicBlockTerminator(edge.to);
        if (phi) {
            LLVMValueRef incoming = phi_value_from(phi, edge.from);
            constant = incoming == last_phi ? constant : incoming;
            last_phi = phi;
            add_choice(effects, phi, constant);
        }
        for (LLVMUseRef use = phi && LLVMIsAConstantInt(constant) ? LLVMGetFirstUse(phi) : NULL; use;
             use = LLVMGetNextUse(use))
            if (LLVMIsASelectInst(LLVMGetUser(use)) && LLVMGetOperand(LLVMGetUser(use), 0) == phi)
                add_choice(effects, LLVMGetUser(use), LLVMGetOperand(LLVMGetUser(use), integer_of(constant) ? 1 : 2));
        if (!LLVMIsABranchInst(end) || LLVMIsConditional(end))
            return;
        edge = (BlockEdge){edge.to, LLVMGetSuccessor(end, 0)};
    }
}

ValueReader value_reader_of(const CodeReader *code)
{
    return (ValueReader){code, effect_of, find_cases, find_effects};
}
