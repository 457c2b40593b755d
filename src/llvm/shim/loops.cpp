#include "llvm/shim/shim.h"

#define COMPAT_IR
#include "llvm/shim/compat.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/IVDescriptors.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopPeel.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace
{

struct Analyses {
    Analyses(Function &function, void *manager) : Analyses(function, *static_cast<FunctionAnalysisManager *>(manager))
    {
    }

    Analyses(Function &function, FunctionAnalysisManager &manager)
        : loops(manager.getResult<LoopAnalysis>(function)),
          dominators(manager.getResult<DominatorTreeAnalysis>(function)),
          evolution(manager.getResult<ScalarEvolutionAnalysis>(function)),
          assumptions(manager.getResult<AssumptionAnalysis>(function))
    {
    }

    LoopInfo &loops;
    DominatorTree &dominators;
    ScalarEvolution &evolution;
    AssumptionCache &assumptions;
};

} // namespace

void shim_visit_counted_loops(LLVMValueRef function, void *analyses, CountedLoopVisitor *visit, void *context)
{
    const Analyses known(*unwrap<Function>(function), analyses);
    for (Loop *loop : known.loops.getLoopsInPreorder()) {
        if (!loop->isInnermost() || !loop->getExitingBlock())
            continue;
        simplifyLoop(loop, &known.dominators, &known.loops, &known.evolution, &known.assumptions, nullptr, false);
        if (!loop->isLoopSimplifyForm() || !loop->getExitBlock() ||
            !known.evolution.hasLoopInvariantBackedgeTakenCount(loop))
            continue;
        SmallVector<LLVMBasicBlockRef> blocks;
        for (const BasicBlock *block : loop->blocks())
            blocks.push_back(wrap(block));
        const auto *most = dyn_cast<SCEVConstant>(known.evolution.getConstantMaxBackedgeTakenCount(loop));
        const CountedLoop counted = {wrap(loop->getLoopPreheader()),
                                     wrap(loop->getHeader()),
                                     wrap(loop->getLoopLatch()),
                                     wrap(loop->getExitBlock()),
                                     blocks.data(),
                                     static_cast<unsigned>(blocks.size()),
                                     most && most->getAPInt().ult(UINT32_MAX),
                                     loop};
        visit(&counted, context);
    }
}

bool shim_runs_every_turn(const CountedLoop *loop, void *analyses, LLVMValueRef instruction)
{
    const Analyses known(*unwrap(loop->header)->getParent(), analyses);
    return known.dominators.dominates(unwrap<Instruction>(instruction)->getParent(), unwrap(loop->latch));
}

static bool steps_in_order(Instruction &access, const Loop &loop, const Analyses &known)
{
    const SCEV *address = known.evolution.getSCEV(getLoadStorePointerOperand(&access));
    const auto *steps = dyn_cast<SCEVAddRecExpr>(address);
    return known.dominators.dominates(access.getParent(), loop.getLoopLatch()) &&
           ((isa<LoadInst>(access) && known.evolution.isLoopInvariant(address, &loop)) ||
            (steps && steps->getLoop() == &loop && isa<SCEVConstant>(steps->getStepRecurrence(known.evolution))));
}

bool shim_suits_vectors(const CountedLoop *loop, void *analyses)
{
    const Analyses known(*unwrap(loop->header)->getParent(), analyses);
    auto *own = static_cast<Loop *>(loop->loop);
    for (PHINode &phi : own->getHeader()->phis()) {
        InductionDescriptor counter;
        RecurrenceDescriptor sum;
        if (!InductionDescriptor::isInductionPHI(&phi, own, &known.evolution, counter) &&
            (!RecurrenceDescriptor::isReductionPHI(&phi, own, sum) || sum.hasExactFPMath()))
            return false;
    }
    for (BasicBlock *block : own->blocks())
        for (Instruction &one : *block)
            if (isa<SwitchInst>(one) || (isa<LoadInst, StoreInst>(one) && !steps_in_order(one, *own, known)))
                return false;
    return true;
}

LLVMValueRef shim_last_turn(const CountedLoop *loop, void *analyses)
{
    const Analyses known(*unwrap(loop->header)->getParent(), analyses);
    Instruction *before = unwrap(loop->preheader)->getTerminator();
    const SCEV *last = known.evolution.getBackedgeTakenCount(static_cast<Loop *>(loop->loop));
    IntegerType *word = Type::getInt64Ty(before->getContext());
    SCEVExpander expander = compat::expander(known.evolution);
    if (known.evolution.getTypeSizeInBits(last->getType()) > word->getBitWidth() ||
        !expander.isSafeToExpandAt(last, before))
        return nullptr;
    return wrap(expander.expandCodeFor(known.evolution.getNoopOrZeroExtend(last, word), word, before->getIterator()));
}

bool shim_peel_first_turn(const CountedLoop *loop, void *analyses)
{
    const Analyses known(*unwrap(loop->header)->getParent(), analyses);
    auto *peeled = static_cast<Loop *>(loop->loop);
    if (!canPeel(peeled) || !peeled->isSafeToClone())
        return false;
    formLCSSA(*peeled, known.dominators, &known.loops, &known.evolution);
    return compat::peel_first_turn(*peeled, known.loops, known.evolution, known.dominators, known.assumptions);
}
