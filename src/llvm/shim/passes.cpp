// Registers the plugin's passes with LLVM's pipeline.
#include "llvm/shim/hooks.h"

#define COMPAT_PLUGIN
#include "llvm/shim/compat.h"

#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/IndVarSimplify.h>
#include <llvm/Transforms/Scalar/LoopPassManager.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Scalar/TailRecursionElimination.h>
#include <llvm/Transforms/Utils/Mem2Reg.h>

using namespace llvm;

namespace
{

struct ProbePass : PassInfoMixin<ProbePass> {
    ProbePass(bool (*hook)(LLVMModuleRef, bool), OptimizationLevel level)
        : hook(hook), optimizing(level != OptimizationLevel::O0)
    {
    }

    PreservedAnalyses run(Module &module, ModuleAnalysisManager & /*analyses*/) const
    {
        return hook(wrap(&module), optimizing) ? PreservedAnalyses::none() : PreservedAnalyses::all();
    }

    static bool isRequired() { return true; }

    bool (*hook)(LLVMModuleRef, bool);
    bool optimizing;
};

struct OptimizePathsPass : PassInfoMixin<OptimizePathsPass> {
    explicit OptimizePathsPass(OptimizationLevel level) : optimizing(level != OptimizationLevel::O0) {}

    PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) const
    {
        FunctionAnalysisManager &inner = analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
        hook_optimize(wrap(&module), optimizing ? &inner : nullptr);
        return PreservedAnalyses::none();
    }

    static bool isRequired() { return true; }

    bool optimizing;
};

struct PromoteCountsPass : PassInfoMixin<PromoteCountsPass> {
    static PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses)
    {
        if (!hook_promote_counts(wrap(&function), &analyses))
            return PreservedAnalyses::none();
        analyses.invalidate(function, PreservedAnalyses::none());
        FunctionPassManager cleanup;
        cleanup.addPass(PromotePass());
        // A loop counter of every turn follows from the trip count.
        cleanup.addPass(createFunctionToLoopPassAdaptor(IndVarSimplifyPass()));
        cleanup.addPass(InstCombinePass());
        cleanup.addPass(SimplifyCFGPass());
        cleanup.run(function, analyses);
        return PreservedAnalyses::none();
    }
};

// What was left to the linker has not been optimised at all, so it gets the pipeline that it missed.
struct LinkTracesPass : PassInfoMixin<LinkTracesPass> {
    LinkTracesPass(PassBuilder &builder, OptimizationLevel level) : builder(&builder), level(level) {}

    PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) const
    {
        if (!hook_link_traces(wrap(&module)))
            return PreservedAnalyses::all();
        analyses.invalidate(module, PreservedAnalyses::none());
        builder->buildPerModuleDefaultPipeline(level).run(module, analyses);
        return PreservedAnalyses::none();
    }

    static bool isRequired() { return true; }

    PassBuilder *builder;
    OptimizationLevel level;
};

// After each constant that it rematerialises, the coalescer rebuilds the live range that the constant came from. Probes
// make such ranges span whole functions, so that takes quadratic time unless it is put off to the end.
void defer_live_range_updates()
{
    cl::Option *threshold = cl::getRegisteredOptions().lookup("late-remat-update-threshold");
    if (threshold && !threshold->getNumOccurrences())
        threshold->addOccurrence(0, threshold->ArgStr, "2");
}

void register_passes(PassBuilder &builder)
{
    if (!hook_wants_probes()) {
        builder.registerPipelineStartEPCallback(
            [](ModulePassManager &passes, OptimizationLevel level) { passes.addPass(OptimizePathsPass(level)); });
        return;
    }
    defer_live_range_updates();
    if (PassInstrumentationCallbacks *callbacks = builder.getPassInstrumentationCallbacks())
        callbacks->registerShouldRunOptionalPassCallback([](StringRef, const Any &) { return !hook_is_deferred(); });
    builder.registerFullLinkTimeOptimizationEarlyEPCallback(
        [&builder](ModulePassManager &passes, OptimizationLevel level) {
            passes.addPass(LinkTracesPass(builder, level));
        });
    builder.registerPipelineStartEPCallback([](ModulePassManager &passes, OptimizationLevel level) {
        passes.addPass(ProbePass(hook_insert_probes, level));
    });
    builder.registerVectorizerStartEPCallback([](FunctionPassManager &passes, OptimizationLevel level) {
        if (level != OptimizationLevel::O0)
            passes.addPass(PromoteCountsPass());
    });
    builder.registerOptimizerLastEPCallback([](ModulePassManager &passes, OptimizationLevel level, auto... /*phase*/) {
        passes.addPass(ProbePass(hook_lower_probes, level));
        if (level == OptimizationLevel::O0)
            return;
        // A trace's cursor is a variable, and calls that had bundles could not be marked as tail calls.
        passes.addPass(createModuleToFunctionPassAdaptor(PromotePass()));
        passes.addPass(createModuleToFunctionPassAdaptor(TailCallElimPass()));
    });
}

} // namespace

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo llvmGetPassPluginInfo()
{
    return {LLVM_PLUGIN_API_VERSION, "footpath", FOOTPATH_VERSION, register_passes};
}
