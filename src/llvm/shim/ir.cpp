#include "llvm/shim/shim.h"

#define COMPAT_IR
#include "llvm/shim/compat.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/xxhash.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Scalar/LowerExpectIntrinsic.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

LLVMBasicBlockRef shim_split_block(LLVMValueRef instruction)
{
    auto *first = unwrap<Instruction>(instruction);
    return wrap(first->getParent()->splitBasicBlock(first));
}

// An indirectbr jumps to an address, so the address has to move to the new block.
static void move_address(BasicBlock *from, BasicBlock *to)
{
    if (BlockAddress *address = BlockAddress::lookup(from)) {
        address->replaceAllUsesWith(BlockAddress::get(to));
        address->destroyConstant();
    }
}

LLVMBasicBlockRef shim_split_edge(LLVMBasicBlockRef from_block, LLVMBasicBlockRef to_block)
{
    BasicBlock *from = unwrap(from_block), *to = unwrap(to_block);
    Instruction *terminator = from->getTerminator();
    BasicBlock *between = BasicBlock::Create(from->getContext(), "", from->getParent(), to);
    IRBuilder<>(between).CreateBr(to)->setDebugLoc(terminator->getDebugLoc());
    terminator->replaceSuccessorWith(to, between);
    if (isa<IndirectBrInst>(terminator))
        move_address(to, between);
    for (PHINode &phi : to->phis()) {
        Value *value = phi.getIncomingValueForBlock(from);
        phi.removeIncomingValueIf([&](unsigned i) { return phi.getIncomingBlock(i) == from; }, false);
        phi.addIncoming(value, between);
    }
    return wrap(between);
}

void shim_fold_return(LLVMValueRef jump)
{
    BasicBlock *from = unwrap<Instruction>(jump)->getParent(), *to = from->getSingleSuccessor();
    FoldReturnIntoUncondBranch(cast<ReturnInst>(to->getTerminator()), to, from);
}

LLVMValueRef shim_after_allocas(LLVMValueRef function)
{
    BasicBlock &entry = unwrap<Function>(function)->getEntryBlock();
    Instruction *first = nullptr;
    for (Instruction &instruction : make_early_inc_range(entry)) {
        const auto *alloca = dyn_cast<AllocaInst>(&instruction);
        if (!alloca || !alloca->isStaticAlloca())
            first = first ? first : &instruction;
        else if (first)
            instruction.moveBefore(entry, first->getIterator());
    }
    return wrap(first);
}

LLVMValueRef shim_first_insertion_point(LLVMBasicBlockRef block)
{
    return wrap(&*unwrap(block)->getFirstInsertionPt());
}

LLVMValueRef shim_set_bundle(LLVMValueRef call, LLVMValueRef *operands, unsigned count)
{
    auto *old = unwrap<CallBase>(call);
    CallBase *replacement = nullptr;
    if (operands) {
        const OperandBundleDef bundle("deopt", ArrayRef(unwrap(operands), count));
        replacement = CallBase::addOperandBundle(old, LLVMContext::OB_deopt, bundle, old->getIterator());
    } else {
        replacement = CallBase::removeOperandBundle(old, LLVMContext::OB_deopt, old->getIterator());
    }
    if (replacement != old) {
        replacement->copyMetadata(*old);
        replacement->adoptDbgRecords(old->getParent(), old->getIterator(), false);
        old->replaceAllUsesWith(replacement);
        old->eraseFromParent();
    }
    return wrap(replacement);
}

int shim_get_bundle(LLVMValueRef call, unsigned *first_operand)
{
    const std::optional<OperandBundleUse> bundle = unwrap<CallBase>(call)->getOperandBundle(LLVMContext::OB_deopt);
    if (!bundle)
        return -1;
    *first_operand = bundle->Inputs.empty() ? 0 : bundle->Inputs.front().getOperandNo();
    return static_cast<int>(bundle->Inputs.size());
}

bool shim_call_has(LLVMValueRef call, const char *attribute)
{
    return unwrap<CallBase>(call)->hasFnAttr(Attribute::getAttrKindFromName(attribute));
}

bool shim_only_reads_memory(LLVMValueRef call)
{
    return unwrap<CallBase>(call)->onlyReadsMemory();
}

bool shim_ignores_memory(LLVMValueRef call)
{
    return unwrap<CallBase>(call)->doesNotAccessMemory();
}

bool shim_keeps_to_itself(LLVMValueRef call)
{
    // A bundle on the call would hide what the callee says.
    const Function *callee = unwrap<CallBase>(call)->getCalledFunction();
    return callee && !isModAndRefSet(callee->getMemoryEffects().getModRef(IRMemLocation::Other));
}

bool shim_is_library_function(LLVMValueRef function)
{
    static const TargetLibraryInfoImpl library(Triple(unwrap<Function>(function)->getParent()->getTargetTriple()));
    LibFunc known = NotLibFunc;
    return library.getLibFunc(unwrap(function)->getName(), known);
}

void shim_admit_effects(LLVMValueRef function_or_call, bool on_any_memory)
{
    const MemoryEffects added = on_any_memory ? MemoryEffects::unknown() : MemoryEffects::inaccessibleMemOnly();
    if (auto *function = dyn_cast<Function>(unwrap(function_or_call))) {
        if (function->hasFnAttribute(Attribute::Memory))
            function->setMemoryEffects(function->getMemoryEffects() | added);
        return;
    }
    auto *call = unwrap<CallBase>(function_or_call);
    if (call->getAttributes().hasFnAttr(Attribute::Memory))
        call->setMemoryEffects(call->getAttributes().getMemoryEffects() | added);
}

void shim_set_hidden_effects_only(LLVMValueRef call)
{
    unwrap<CallBase>(call)->setMemoryEffects(MemoryEffects::inaccessibleMemOnly());
}

void shim_set_not_captured(LLVMValueRef call, unsigned argument)
{
    compat::set_not_captured(*unwrap<CallBase>(call), argument);
}

LLVMValueRef shim_case_value(LLVMValueRef choice, unsigned successor)
{
    return wrap(SwitchInst::CaseIt::fromSuccessorIndex(unwrap<SwitchInst>(choice), successor)->getCaseValue());
}

bool shim_binds_locally(LLVMValueRef function)
{
    return unwrap<Function>(function)->isDSOLocal();
}

bool shim_has_local(LLVMValueRef function, const char *name)
{
    const ValueSymbolTable *names = unwrap<Function>(function)->getValueSymbolTable();
    return names && names->lookup(name);
}

LLVMValueRef shim_clone_function(LLVMValueRef function)
{
    ValueToValueMapTy copies;
    return wrap(CloneFunction(unwrap<Function>(function), copies));
}

void shim_keep_global(LLVMModuleRef module, LLVMValueRef global)
{
    appendToUsed(*unwrap(module), unwrap<GlobalValue>(global));
}

void shim_add_constructor(LLVMModuleRef module, LLVMValueRef function, int priority)
{
    appendToGlobalCtors(*unwrap(module), unwrap<Function>(function), priority);
}

void shim_set_weights(LLVMValueRef terminator, const uint32_t *weights)
{
    auto *instruction = unwrap<Instruction>(terminator);
    setBranchWeights(*instruction, ArrayRef(weights, instruction->getNumSuccessors()), false);
}

void shim_forbid_peeling(LLVMValueRef latch)
{
    constexpr uint64_t most_peeled_turns = 7;
    auto *branch = unwrap<Instruction>(latch);
    LLVMContext &context = branch->getContext();
    Metadata *hint[] = {MDString::get(context, "llvm.loop.peeled.count"),
                        ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), most_peeled_turns))};
    MDNode *hints = branch->getMetadata(LLVMContext::MD_loop);
    branch->setMetadata(LLVMContext::MD_loop,
                        makePostTransformationMetadata(context, hints, {}, MDNode::get(context, hint)));
}

uint64_t shim_literal_hash(LLVMValueRef constant)
{
    if (const auto *data = dyn_cast<ConstantDataSequential>(unwrap(constant)))
        return xxh3_64bits(data->getRawDataValues());
    if (const auto *real = dyn_cast<ConstantFP>(unwrap(constant)))
        return real->getValueAPF().bitcastToAPInt().zextOrTrunc(64).getZExtValue();
    const auto *integer = dyn_cast<ConstantInt>(unwrap(constant));
    return integer ? integer->getValue().zextOrTrunc(64).getZExtValue() : 0;
}

void shim_fail(LLVMModuleRef module, const char *message)
{
    unwrap(module)->getContext().emitError(message);
    // clang would otherwise go on to generate code that it then throws away. The handlers remove its output.
    sys::RunInterruptHandlers();
    // A compiler that runs inside the driver would otherwise be said to have crashed.
    if (CrashRecoveryContext *driver = CrashRecoveryContext::GetCurrent())
        driver->DumpStackAndCleanupOnFailure = false;
    sys::Process::Exit(1);
}

void shim_note(const char *message)
{
    errs() << "footpath: note: " + std::string(message) + "\n";
}

void shim_lower_expect(LLVMValueRef function)
{
    FunctionAnalysisManager unused;
    LowerExpectIntrinsicPass().run(*unwrap<Function>(function), unused);
}

struct Frequencies {
    explicit Frequencies(Function &function)
        : dominators(function), loops(dominators), probabilities(function, loops, nullptr, &dominators),
          blocks(function, probabilities, loops)
    {
    }

    DominatorTree dominators;
    LoopInfo loops;
    BranchProbabilityInfo probabilities;
    BlockFrequencyInfo blocks;
};

Frequencies *shim_frequencies_new(LLVMValueRef function)
{
    return new Frequencies(*unwrap<Function>(function));
}

uint64_t shim_edge_frequency(const Frequencies *frequencies, LLVMBasicBlockRef from, LLVMBasicBlockRef to)
{
    const BranchProbability probability = frequencies->probabilities.getEdgeProbability(unwrap(from), unwrap(to));
    return (frequencies->blocks.getBlockFreq(unwrap(from)) * probability).getFrequency();
}

uint64_t shim_block_frequency(const Frequencies *frequencies, LLVMBasicBlockRef block)
{
    return frequencies->blocks.getBlockFreq(unwrap(block)).getFrequency();
}

LLVMBasicBlockRef shim_dominator(const Frequencies *frequencies, LLVMBasicBlockRef block)
{
    const DomTreeNode *node = frequencies->dominators.getNode(unwrap(block));
    return node && node->getIDom() ? wrap(node->getIDom()->getBlock()) : nullptr;
}

void shim_frequencies_free(Frequencies *frequencies)
{
    delete frequencies;
}
