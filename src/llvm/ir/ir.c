#include "llvm/ir/ir.h"

const char *name_of(LLVMValueRef value)
{
    size_t length = 0;
    return value ? LLVMGetValueName2(value, &length) : "";
}

LLVMValueRef parent_function(LLVMValueRef instruction)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

bool block_is_named(LLVMBasicBlockRef block, const char *prefix)
{
    return g_str_has_prefix(LLVMGetBasicBlockName(block), prefix);
}

bool block_has_address(LLVMBasicBlockRef block)
{
    for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block)); use; use = LLVMGetNextUse(use))
        if (LLVMIsABlockAddress(LLVMGetUser(use)))
            return true;
    return false;
}

bool is_call(LLVMValueRef instruction)
{
    const LLVMOpcode opcode = instruction ? LLVMGetInstructionOpcode(instruction) : 0;
    return opcode == LLVMCall || opcode == LLVMInvoke;
}

bool is_musttail(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) && LLVMGetTailCallKind(instruction) == LLVMTailCallKindMustTail;
}

LLVMValueRef callee_of(LLVMValueRef instruction)
{
    return is_call(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
}

const char *callee_name(LLVMValueRef instruction)
{
    return is_call(instruction) ? name_of(LLVMIsAGlobalValue(LLVMGetCalledValue(instruction))) : "";
}

bool is_inline_assembly(LLVMValueRef instruction)
{
    return LLVMIsACallBrInst(instruction) ||
           (is_call(instruction) && LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)));
}

bool is_lifetime_marker(LLVMValueRef instruction)
{
    return g_str_has_prefix(callee_name(instruction), "llvm.lifetime.");
}

bool is_real_call(LLVMValueRef instruction)
{
    if (!is_call(instruction))
        return false;
    const char *name = callee_name(instruction);
    if (g_str_has_prefix(name, "llvm."))
        return g_str_equal(name, "llvm.coro.resume") || g_str_equal(name, "llvm.coro.destroy");
    return *name || !is_inline_assembly(instruction);
}

LLVMValueRef first_pointer(LLVMValueRef call)
{
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(call, i))) == LLVMPointerTypeKind)
            return LLVMGetOperand(call, i);
    return NULL;
}

LLVMValueRef after_call(LLVMValueRef call)
{
    if (!LLVMIsAInvokeInst(call))
        return LLVMGetNextInstruction(call);
    return LLVMGetBasicBlockTerminator(shim_split_edge(LLVMGetInstructionParent(call), LLVMGetNormalDest(call)));
}

GPtrArray *calls_in(LLVMValueRef function)
{
    GPtrArray *calls = g_ptr_array_new();
    for (EACH_BLOCK(block, function))
        for (EACH_INSTRUCTION(instruction, block))
            if (is_call(instruction))
                g_ptr_array_add(calls, instruction);
    return calls;
}

static unsigned metadata_kind(LLVMValueRef instruction, const char *kind)
{
    return LLVMGetMDKindIDInContext(LLVMGetTypeContext(LLVMTypeOf(instruction)), kind, (unsigned)strlen(kind));
}

bool has_metadata(LLVMValueRef instruction, const char *kind)
{
    return LLVMHasMetadata(instruction) && LLVMGetMetadata(instruction, metadata_kind(instruction, kind));
}

LLVMValueRef add_flag_metadata(LLVMValueRef instruction, const char *kind)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(instruction));
    LLVMSetMetadata(instruction, metadata_kind(instruction, kind),
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, NULL, 0)));
    return instruction;
}

bool remove_metadata(LLVMValueRef instruction, const char *kind)
{
    const bool was_there = has_metadata(instruction, kind);
    if (was_there)
        LLVMSetMetadata(instruction, metadata_kind(instruction, kind), NULL);
    return was_there;
}

static const LLVMAttributeIndex whole_function = (LLVMAttributeIndex)LLVMAttributeFunctionIndex;

static void attach(LLVMValueRef owner, LLVMAttributeRef attribute)
{
    if (is_call(owner))
        LLVMAddCallSiteAttribute(owner, whole_function, attribute);
    else
        LLVMAddAttributeAtIndex(owner, whole_function, attribute);
}

void add_attribute(LLVMValueRef owner, const char *name)
{
    const unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    attach(owner, LLVMCreateEnumAttribute(LLVMGetTypeContext(LLVMTypeOf(owner)), kind, 0));
}

bool has_attribute(LLVMValueRef owner, const char *name)
{
    const unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    return (is_call(owner) ? LLVMGetCallSiteEnumAttribute : LLVMGetEnumAttributeAtIndex)(owner, whole_function, kind);
}

bool remove_attribute(LLVMValueRef owner, const char *name)
{
    const unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    const bool was_there = has_attribute(owner, name);
    (is_call(owner) ? LLVMRemoveCallSiteEnumAttribute : LLVMRemoveEnumAttributeAtIndex)(owner, whole_function, kind);
    return was_there;
}

void set_tag(LLVMValueRef owner, const char *key, const char *value)
{
    attach(owner, LLVMCreateStringAttribute(LLVMGetTypeContext(LLVMTypeOf(owner)), key, (unsigned)strlen(key), value,
                                            (unsigned)strlen(value)));
}

void remove_tag(LLVMValueRef owner, const char *key)
{
    (is_call(owner) ? LLVMRemoveCallSiteStringAttribute : LLVMRemoveStringAttributeAtIndex)(owner, whole_function, key,
                                                                                            (unsigned)strlen(key));
}

const char *tag_of(LLVMValueRef owner, const char *key)
{
    unsigned length = (unsigned)strlen(key);
    LLVMAttributeRef tag = is_call(owner) ? LLVMGetCallSiteStringAttribute(owner, whole_function, key, length)
                                          : LLVMGetStringAttributeAtIndex(owner, whole_function, key, length);
    return tag ? LLVMGetStringAttributeValue(tag, &length) : NULL;
}

LLVMTypeRef type_passed(LLVMValueRef owner, unsigned argument, const char *attribute)
{
    const unsigned kind = LLVMGetEnumAttributeKindForName(attribute, strlen(attribute));
    LLVMAttributeRef found =
        (is_call(owner) ? LLVMGetCallSiteEnumAttribute : LLVMGetEnumAttributeAtIndex)(owner, argument + 1, kind);
    return found ? LLVMGetTypeAttributeValue(found) : NULL;
}

bool is_shared_access(LLVMValueRef instruction)
{
    if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
        return LLVMGetVolatile(instruction) || LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic;
    return LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction);
}

Ir ir_of(LLVMModuleRef module)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    const Target *target = target_named(LLVMGetTarget(module));
    if (!target)
        shim_fail(module, "footpath cannot build for this target");
    return (Ir){
        .target = target,
        .module = module,
        .context = context,
        .builder = LLVMCreateBuilderInContext(context),
        .nothing = LLVMVoidTypeInContext(context),
        .flag = LLVMInt1TypeInContext(context),
        .byte = LLVMInt8TypeInContext(context),
        .word = LLVMInt64TypeInContext(context),
        .pointer = LLVMPointerTypeInContext(context, 0),
    };
}

void ir_clear(Ir *ir)
{
    LLVMDisposeBuilder(ir->builder);
}

LLVMValueRef ir_word(const Ir *ir, uint64_t value)
{
    return LLVMConstInt(ir->word, value, false);
}

void ir_before(const Ir *ir, LLVMValueRef instruction)
{
    LLVMPositionBuilderBefore(ir->builder, instruction);
}

LLVMValueRef ir_variable(const Ir *ir, LLVMValueRef function, LLVMTypeRef type)
{
    ir_before(ir, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
    return LLVMBuildAlloca(ir->builder, type, "");
}

LLVMValueRef ir_global(const Ir *ir, const char *name, LLVMValueRef value)
{
    LLVMValueRef global = LLVMAddGlobal(ir->module, LLVMTypeOf(value), name);
    LLVMSetInitializer(global, value);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    return global;
}

static LLVMTypeRef type_of_call(LLVMTypeRef result, LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef parameters[6];
    g_assert(count <= G_N_ELEMENTS(parameters));
    for (unsigned i = 0; i < count; i++)
        parameters[i] = LLVMTypeOf(arguments[i]);
    return LLVMFunctionType(result, parameters, count, false);
}

LLVMValueRef ir_call(const Ir *ir, const char *name, LLVMTypeRef result, LLVMValueRef *arguments, unsigned count)
{
    LLVMValueRef function = LLVMGetNamedFunction(ir->module, name);
    if (!function) {
        function = LLVMAddFunction(ir->module, name, type_of_call(result, arguments, count));
        add_attribute(function, "nounwind");
        add_attribute(function, "willreturn");
        /* Lazy binding would overwrite registers that the runtime's functions promise to keep. */
        add_attribute(function, "nonlazybind");
    }
    return LLVMBuildCall2(ir->builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
}

LLVMValueRef ir_if(const Ir *ir, LLVMValueRef condition, LLVMValueRef instruction)
{
    LLVMBasicBlockRef head = LLVMGetInstructionParent(instruction), rest = shim_split_block(instruction);
    LLVMBasicBlockRef then = LLVMInsertBasicBlockInContext(ir->context, rest, "");
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(head);
    ir_before(ir, jump);
    LLVMValueRef branch = LLVMBuildCondBr(ir->builder, condition, then, rest);
    LLVMInstructionEraseFromParent(jump);
    LLVMPositionBuilderAtEnd(ir->builder, then);
    ir_before(ir, LLVMBuildBr(ir->builder, rest));
    return branch;
}

LLVMValueRef ir_if_rare(const Ir *ir, LLVMValueRef condition, LLVMValueRef instruction)
{
    LLVMValueRef branch = ir_if(ir, condition, instruction);
    shim_set_weights(branch, (uint32_t[]){1, 100000});
    return branch;
}

void ir_otherwise(const Ir *ir, LLVMValueRef branch)
{
    LLVMBasicBlockRef block = shim_split_edge(LLVMGetInstructionParent(branch), LLVMGetSuccessor(branch, 1));
    ir_before(ir, LLVMGetBasicBlockTerminator(block));
}

LLVMOpcode opcode_of(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value);
}

uint64_t constant_operand(LLVMValueRef instruction, unsigned index)
{
    return LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, index));
}

LLVMValueRef phi_value_from(LLVMValueRef phi, LLVMBasicBlockRef block)
{
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (LLVMGetIncomingBlock(phi, i) == block)
            return LLVMGetIncomingValue(phi, i);
    return NULL;
}

LLVMValueRef branch_condition(LLVMValueRef terminator)
{
    if (LLVMIsASwitchInst(terminator))
        return LLVMGetOperand(terminator, 0);
    return LLVMIsABranchInst(terminator) && LLVMIsConditional(terminator) ? LLVMGetCondition(terminator) : NULL;
}

bool is_addition(LLVMValueRef value)
{
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    return opcode == LLVMAdd || (opcode == LLVMOr && LLVMGetIsDisjoint(value));
}

bool is_division(LLVMValueRef instruction)
{
    const LLVMOpcode opcode = opcode_of(instruction);
    return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}

bool divides_by_variable(LLVMValueRef instruction)
{
    return is_division(instruction) && !LLVMIsAConstant(LLVMGetOperand(instruction, 1));
}

bool is_final(LLVMValueRef global)
{
    const LLVMLinkage linkage = LLVMGetLinkage(global);
    return !LLVMIsDeclaration(global) && linkage != LLVMWeakAnyLinkage && linkage != LLVMLinkOnceAnyLinkage &&
           linkage != LLVMCommonLinkage;
}

bool is_defined_elsewhere(LLVMValueRef function)
{
    return LLVMIsDeclaration(function) || LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage;
}

bool is_address_taken(LLVMValueRef function)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
        if (callee_of(LLVMGetUser(use)) != function && !LLVMIsABlockAddress(LLVMGetUser(use)))
            return true;
    return false;
}

static bool is_only_read(LLVMValueRef address)
{
    for (LLVMUseRef use = LLVMGetFirstUse(address); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsALoadInst(user) ? LLVMGetVolatile(user) : opcode_of(user) != LLVMGetElementPtr || !is_only_read(user))
            return false;
    }
    return true;
}

bool is_constant_variable(LLVMValueRef global)
{
    return is_final(global) && !LLVMIsExternallyInitialized(global) &&
           (LLVMIsGlobalConstant(global) || (LLVMGetLinkage(global) == LLVMInternalLinkage && is_only_read(global)));
}

static const char *features_here(const Ir *ir)
{
    static const char name[] = "target-features";
    LLVMAttributeRef features =
        LLVMGetStringAttributeAtIndex(LLVMGetBasicBlockParent(LLVMGetInsertBlock(ir->builder)),
                                      (LLVMAttributeIndex)LLVMAttributeFunctionIndex, name, sizeof name - 1);
    return features ? LLVMGetStringAttributeValue(features, &(unsigned){0}) : "";
}

LLVMValueRef ir_assemble(const Ir *ir, Assembly piece, LLVMTypeRef result, LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef type = type_of_call(result, arguments, count);
    g_autofree char *code = ir->target->improvements ? target_improve(ir->target, piece.code, features_here(ir)) : NULL;
    piece.code = code ? code : piece.code;
    LLVMValueRef assembly = LLVMGetInlineAsm(type, piece.code, strlen(piece.code), piece.constraints,
                                             strlen(piece.constraints), true, false, LLVMInlineAsmDialectATT, false);
    LLVMValueRef call = LLVMBuildCall2(ir->builder, type, assembly, arguments, count, "");
    static const char name[] = "elementtype";
    unsigned argument = 1;
    const char *in_memory = strchr(piece.constraints, '*');
    for (const char *at = piece.constraints; in_memory && (at = strchr(at, ',')) && at < in_memory; at++)
        argument += at[1] != '=';
    argument -= argument > 1 && *piece.constraints == '=';
    if (in_memory)
        LLVMAddCallSiteAttribute(
            call, argument,
            LLVMCreateTypeAttribute(ir->context, LLVMGetEnumAttributeKindForName(name, sizeof name - 1), ir->word));
    return add_flag_metadata(call, "nosanitize");
}

LLVMValueRef ir_hide(const Ir *ir, LLVMValueRef value)
{
    static const char constraints[] = "=r,0";
    LLVMTypeRef type = type_of_call(LLVMTypeOf(value), &value, 1);
    LLVMValueRef identity =
        LLVMGetInlineAsm(type, "", 0, constraints, strlen(constraints), false, false, LLVMInlineAsmDialectATT, false);
    LLVMValueRef hidden = LLVMBuildCall2(ir->builder, type, identity, &value, 1, "");
    add_attribute(hidden, "nounwind");
    add_attribute(hidden, "willreturn");
    add_attribute(hidden, "nomerge");
    add_attribute(hidden, "memory"); /* None. */
    return hidden;
}

bool is_fixed_offset(LLVMValueRef address)
{
    for (int i = 1; i < LLVMGetNumOperands(address); i++)
        if (!LLVMIsAConstant(LLVMGetOperand(address, (unsigned)i)))
            return false;
    return true;
}

LLVMValueRef base_of(LLVMValueRef address)
{
    while (opcode_of(address) == LLVMGetElementPtr && is_fixed_offset(address))
        address = LLVMGetOperand(address, 0);
    return address;
}

bool may_switch_stacks(LLVMValueRef instruction)
{
    if (!is_inline_assembly(instruction) || has_metadata(instruction, "nosanitize"))
        return false;
    size_t length = 0;
    const Target *target = target_named(LLVMGetTarget(LLVMGetGlobalParent(parent_function(instruction))));
    return target_may_switch_stacks(target, LLVMGetInlineAsmAsmString(LLVMGetCalledValue(instruction), &length));
}

LLVMBasicBlockRef successor_of(LLVMBasicBlockRef block, unsigned index)
{
    return LLVMGetSuccessor(LLVMGetBasicBlockTerminator(block), index);
}

GHashTable *predecessors_in(LLVMValueRef function)
{
    GHashTable *predecessors = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (EACH_BLOCK(block, function))
        g_hash_table_insert(predecessors, block, g_ptr_array_new());
    for (EACH_BLOCK(block, function))
        for (EACH_SUCCESSOR(i, block))
            g_ptr_array_add(g_hash_table_lookup(predecessors, successor_of(block, i)), block);
    return predecessors;
}

bool becomes_call(LLVMValueRef instruction)
{
    enum { LONGEST_IN_PLACE = 128 };
    return has_variable_size(instruction) ||
           (LLVMIsAMemIntrinsic(instruction) && constant_operand(instruction, SIZE_OPERAND) > LONGEST_IN_PLACE);
}
