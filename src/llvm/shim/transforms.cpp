#include "llvm/shim/transforms.h"

#define COMPAT_IR
#include "llvm/shim/compat.h"

#include <llvm/Analysis/InlineCost.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/ProfileData/InstrProf.h>
#include <llvm/ProfileData/ProfileCommon.h>
#include <llvm/Transforms/Instrumentation/PGOInstrumentation.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/JumpThreading.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/CallPromotionUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

Thresholds shim_set_profile_summary(LLVMModuleRef module, const FunctionCounts *functions, size_t count)
{
    InstrProfSummaryBuilder builder(ProfileSummaryBuilder::DefaultCutoffs);
    for (const FunctionCounts &function : ArrayRef(functions, count))
        builder.addRecord(InstrProfRecord(ArrayRef(function.counts, function.length).vec()));
    const std::unique_ptr<ProfileSummary> summary = builder.getSummary();
    unwrap(module)->setProfileSummary(summary->getMD(unwrap(module)->getContext()), ProfileSummary::PSK_Instr);
    return {ProfileSummaryBuilder::getHotCountThreshold(summary->getDetailedSummary()),
            ProfileSummaryBuilder::getColdCountThreshold(summary->getDetailedSummary())};
}

void shim_set_entry_count(LLVMValueRef function, uint64_t count)
{
    unwrap<Function>(function)->setEntryCount(count);
}

uint64_t shim_entry_count(LLVMValueRef function)
{
    const std::optional<Function::ProfileCount> count = unwrap<Function>(function)->getEntryCount();
    return count ? count->getCount() : 0;
}

void shim_set_header_weight(LLVMBasicBlockRef block, uint64_t count)
{
    unwrap(block)->getTerminator()->setMetadata(
        LLVMContext::MD_irr_loop, MDBuilder(unwrap(block)->getContext()).createIrrLoopHeaderWeight(count));
}

bool shim_promote_call(LLVMValueRef call, LLVMValueRef callee, uint64_t count, uint64_t total)
{
    if (!isLegalToPromote(*unwrap<CallBase>(call), unwrap<Function>(callee)))
        return false;
    pgo::promoteIndirectCall(*unwrap<CallBase>(call), unwrap<Function>(callee), count, total, false, nullptr);
    return true;
}

template <typename... Pass> static void run_passes(LLVMValueRef function, void *analyses, Pass... pass)
{
    auto &manager = *static_cast<FunctionAnalysisManager *>(analyses);
    FunctionPassManager passes;
    (passes.addPass(std::move(pass)), ...);
    manager.invalidate(*unwrap<Function>(function), PreservedAnalyses::none());
    passes.run(*unwrap<Function>(function), manager);
    manager.invalidate(*unwrap<Function>(function), PreservedAnalyses::none());
}

void shim_set_sizes(LLVMValueRef call, const SizeCount *sizes, size_t count)
{
    SmallVector<InstrProfValueData> values;
    uint64_t total = 0;
    for (const SizeCount &one : ArrayRef(sizes, count)) {
        values.push_back({one.size, one.count});
        total = SaturatingAdd(total, one.count);
    }
    auto &site = *unwrap<Instruction>(call);
    annotateValueSite(*site.getModule(), site, values, total, IPVK_MemOPSize, static_cast<uint32_t>(count));
}

void shim_specialise_sizes(LLVMValueRef function, void *analyses)
{
    run_passes(function, analyses, PGOMemOPSizeOpt());
}

void shim_make_ssa(LLVMValueRef function, void *analyses)
{
    run_passes(function, analyses, SROAPass(SROAOptions::PreserveCFG), EarlyCSEPass(true));
}

void shim_thread_jumps(LLVMValueRef function, void *analyses)
{
    run_passes(function, analyses, JumpThreadingPass());
}

bool shim_may_inline(LLVMValueRef call, void *analyses)
{
    auto &manager = *static_cast<FunctionAnalysisManager *>(analyses);
    CallBase &site = *unwrap<CallBase>(call);
    Function *callee = site.getCalledFunction();
    if (!callee || site.isMustTailCall() || !isInlineViable(*callee).isSuccess())
        return false;
    const std::optional<InlineResult> decision = getAttributeBasedInliningDecision(
        site, callee, manager.getResult<TargetIRAnalysis>(*callee),
        [&](Function &one) -> const TargetLibraryInfo & { return manager.getResult<TargetLibraryAnalysis>(one); });
    return !decision || decision->isSuccess();
}

bool shim_inline(LLVMValueRef call)
{
    InlineFunctionInfo information;
    return InlineFunction(*unwrap<CallBase>(call), information, true).isSuccess();
}

LLVMValueRef shim_simplify(LLVMValueRef instruction, LLVMValueRef *operands)
{
    auto *own = unwrap<Instruction>(instruction);
    return wrap(simplifyInstructionWithOperands(own, ArrayRef(unwrap(operands), own->getNumOperands()),
                                                SimplifyQuery(own->getDataLayout()).getWithoutUndef()));
}

bool shim_implies(LLVMIntPredicate known, LLVMValueRef left, LLVMIntPredicate asked, LLVMValueRef right)
{
    const auto first = static_cast<CmpInst::Predicate>(known), second = static_cast<CmpInst::Predicate>(asked);
    const auto *bound = dyn_cast<ConstantInt>(unwrap(left)), *other = dyn_cast<ConstantInt>(unwrap(right));
    if (!bound || !other)
        return left == right && compat::implies(first, second);
    return ConstantRange::makeExactICmpRegion(first, bound->getValue()).icmp(second, other->getValue());
}

LLVMIntPredicate shim_opposite(LLVMIntPredicate predicate)
{
    return static_cast<LLVMIntPredicate>(CmpInst::getInversePredicate(static_cast<CmpInst::Predicate>(predicate)));
}

bool shim_may_change(LLVMBasicBlockRef block, LLVMValueRef load)
{
    static const TargetLibraryInfoImpl known(Triple(unwrap(block)->getModule()->getTargetTriple()));
    const TargetLibraryInfo library(known);
    TypeBasedAAResult types = compat::type_based_aliases();
    AAResults aliases(library);
    aliases.addAAResult(types);
    const MemoryLocation read = MemoryLocation::get(unwrap<LoadInst>(load));
    return any_of(*unwrap(block), [&](const Instruction &one) { return isModSet(aliases.getModRefInfo(&one, read)); });
}

bool shim_may_write(LLVMValueRef instruction)
{
    return unwrap<Instruction>(instruction)->mayWriteToMemory();
}

bool shim_is_speculable(LLVMValueRef instruction)
{
    return isSafeToSpeculativelyExecute(unwrap<Instruction>(instruction));
}

void shim_speculate(LLVMValueRef instruction, LLVMValueRef before, bool is_guarded)
{
    auto *moved = unwrap<Instruction>(instruction);
    moved->moveBefore(*unwrap<Instruction>(before)->getParent(), unwrap<Instruction>(before)->getIterator());
    MDNode *type = moved->getMetadata(LLVMContext::MD_tbaa);
    moved->dropUBImplyingAttrsAndMetadata();
    moved->setMetadata(LLVMContext::MD_tbaa, is_guarded ? type : nullptr);
    moved->dropLocation();
}

// Until the finish, a copy uses the originals of all values but those of its own block.
struct Copier {
    Function *function;
    DenseMap<BasicBlock *, BasicBlock *> originals;
    MapVector<Instruction *, SmallVector<Instruction *>> copies;
};

Copier *shim_copier_new(LLVMValueRef function)
{
    return new Copier{unwrap<Function>(function), DenseMap<BasicBlock *, BasicBlock *>(), {}};
}

LLVMBasicBlockRef shim_copy_block(Copier *copier, LLVMBasicBlockRef block)
{
    ValueToValueMapTy map;
    BasicBlock *copy = CloneBasicBlock(unwrap(block), map, ".copy", copier->function);
    copier->originals[copy] = unwrap(block);
    const RemapFlags flags = RF_NoModuleLevelChanges | RF_IgnoreMissingLocals;
    for (auto [original, twin] : zip(*unwrap(block), *copy)) {
        copier->copies[&original].push_back(&twin);
        RemapDbgRecordRange(twin.getModule(), twin.getDbgRecordRange(), map, flags);
        if (!isa<PHINode>(twin))
            RemapInstruction(&twin, map, flags);
    }
    return wrap(copy);
}

static void mend_phi(const Copier &copier, PHINode &phi)
{
    SmallDenseMap<BasicBlock *, Value *> values;
    for (unsigned i = 0; i < phi.getNumIncomingValues(); i++)
        values[phi.getIncomingBlock(i)] = phi.getIncomingValue(i);
    phi.removeIncomingValueIf([](unsigned) { return true; }, false);
    for (BasicBlock *from : predecessors(phi.getParent()))
        phi.addIncoming(values[copier.originals.contains(from) ? copier.originals.at(from) : from], from);
}

static void mend_uses(Instruction *original, ArrayRef<Instruction *> copies)
{
    SmallVector<Use *> uses;
    for (Use &use : original->uses())
        if (isa<PHINode>(use.getUser()) || cast<Instruction>(use.getUser())->getParent() != original->getParent())
            uses.push_back(&use);
    if (uses.empty() && !original->isUsedByMetadata())
        return;
    SSAUpdater updater;
    updater.Initialize(original->getType(), original->getName());
    updater.AddAvailableValue(original->getParent(), original);
    for (Instruction *copy : copies)
        updater.AddAvailableValue(copy->getParent(), copy);
    for (Use *use : uses)
        updater.RewriteUse(*use);
    updater.UpdateDebugValues(original);
}

void shim_copier_finish(Copier *copier)
{
    for (BasicBlock &block : *copier->function)
        for (PHINode &phi : block.phis())
            mend_phi(*copier, phi);
    for (const auto &[original, copies] : copier->copies)
        mend_uses(original, copies);
    shim_tidy(wrap(copier->function));
    delete copier;
}

void shim_tidy(LLVMValueRef function)
{
    Function &own = *unwrap<Function>(function);
    for (BasicBlock &block : own)
        if (!isa<IndirectBrInst>(block.getTerminator()))
            ConstantFoldTerminator(&block);
    EliminateUnreachableBlocks(own);
    for (BasicBlock &block : own) {
        for (PHINode &phi : make_early_inc_range(block.phis())) {
            if (Value *only = phi.hasConstantValue()) {
                phi.replaceAllUsesWith(only);
                phi.eraseFromParent();
            }
        }
    }
}

void shim_verify(LLVMValueRef function, const char *message)
{
    if (verifyFunction(*unwrap<Function>(function), &errs()))
        report_fatal_error(message, false);
}

void shim_remark(LLVMValueRef instruction, const char *pass, bool was_made, const char *message)
{
    const auto *at = unwrap<Instruction>(instruction);
    if (was_made)
        at->getContext().diagnose(OptimizationRemark(pass, "Made", at) << message);
    else
        at->getContext().diagnose(OptimizationRemarkMissed(pass, "NotMade", at) << message);
}
