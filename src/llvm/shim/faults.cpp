// Carries the records of the table of faults to the machine instructions. LLVM's own "pcsections" would do that, but
// instruction selection spreads them to other instructions, and prints warnings. So they are only set at the very end.
#include "llvm/shim/shim.h"

#include <llvm/CodeGen/AsmPrinter.h>
#include <llvm/CodeGen/AsmPrinterHandler.h>
#include <llvm/CodeGen/GCMetadataPrinter.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/GCStrategy.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace
{

constexpr char own_name[] = "footpath.fault";

// An access keeps its alias scopes, even once it is folded into another instruction. Others have only a location.
DenseMap<const MDNode *, MDNode *> records;

// A load that is narrowed loses its scopes, but not its address. The first load from there is the one to fault.
using ByAddress = DenseMap<std::pair<const Value *, const BasicBlock *>, MDNode *>;

ByAddress loads_in(const Function &function)
{
    ByAddress loads;
    for (const Instruction &instruction : instructions(function)) {
        const auto *load = dyn_cast<LoadInst>(&instruction);
        if (MDNode *record = load ? records.lookup(load->getMetadata(LLVMContext::MD_noalias)) : nullptr)
            loads.try_emplace({load->getPointerOperand(), load->getParent()}, record);
    }
    return loads;
}

MDNode *record_of(const MachineInstr &instruction, const ByAddress &loads)
{
    MDNode *found = nullptr;
    for (const MachineMemOperand *access : instruction.memoperands()) {
        const MDNode *scopes = access->getAAInfo().NoAlias;
        MDNode *record = scopes || access->isStore()
                             ? records.lookup(scopes)
                             : loads.lookup({access->getValue(), instruction.getParent()->getBasicBlock()});
        if (found && record && record != found)
            return nullptr;
        found = record ? record : found;
    }
    return found || !(instruction.hasUnmodeledSideEffects() || instruction.mayLoadOrStore())
               ? found
               : records.lookup(instruction.getDebugLoc().get());
}

struct RecordSetter : AsmPrinterHandler {
    void beginFunction(const MachineFunction *function) override
    {
        auto &own = *const_cast<MachineFunction *>(function);
        const ByAddress loads = loads_in(function->getFunction());
        for (MachineBasicBlock &block : own)
            for (MachineInstr &instruction : block)
                if (MDNode *record = instruction.getPCSections() ? nullptr : record_of(instruction, loads))
                    instruction.setPCSections(own, record);
    }
    void endFunction(const MachineFunction * /*function*/) override {}
    void endModule() override {}
};

// A garbage collector's printer is the one way in which a plugin gets to see machine code.
struct Collector : GCStrategy {
    Collector() { UsesMetadata = true; }
};

struct Printer : GCMetadataPrinter {
    void beginAssembly(Module & /*module*/, GCModuleInfo & /*info*/, AsmPrinter &printer) override
    {
        printer.addAsmPrinterHandler(std::make_unique<RecordSetter>());
    }
};

const GCRegistry::Add<Collector> collector(own_name, "collects nothing");
const GCMetadataPrinterRegistry::Add<Printer> printer(own_name, "lists the instructions that may fault");

// No access is in the scope, so it says nothing of aliases.
void carry_in_scopes(Instruction &access, MDNode *record)
{
    LLVMContext &context = access.getContext();
    MDNode *domain = MDNode::get(context, MDString::get(context, own_name));
    const auto *bytes = mdconst::extract<ConstantDataArray>(cast<MDNode>(record->getOperand(1))->getOperand(0));
    MDNode *scope = MDNode::get(context, {MDString::get(context, bytes->getRawDataValues()), domain});
    MDNode *scopes = MDNode::concatenate(access.getMetadata(LLVMContext::MD_noalias), MDNode::get(context, scope));
    access.setMetadata(LLVMContext::MD_noalias, scopes);
    records[scopes] = record;
}

void carry_in_location(Instruction &division, MDNode *record)
{
    LLVMContext &context = division.getContext();
    const DILocation *at = division.getDebugLoc();
    DILocation *own =
        at ? DILocation::getDistinct(context, at->getLine(), at->getColumn(), at->getScope(), at->getInlinedAt())
           : nullptr;
    if (!own && !division.getFunction()->getSubprogram()) {
        DIBuilder builder(*division.getModule());
        own = DILocation::getDistinct(context, 0, 0,
                                      builder.createFunction(nullptr, own_name, "", nullptr, 0, nullptr, 0));
    }
    if (own) {
        division.setDebugLoc(own);
        records[own] = record;
    }
}

} // namespace

void shim_carry_pc_sections(LLVMValueRef host, const char *kind)
{
    Module &module = *unwrap<Function>(host)->getParent();
    const unsigned id = module.getContext().getMDKindID(kind);
    unwrap<Function>(host)->setGC(own_name);
    records.clear();
    for (Function &function : module) {
        for (Instruction &instruction : instructions(function)) {
            if (MDNode *record = instruction.getMetadata(id)) {
                (instruction.mayReadOrWriteMemory() && !isa<CallInst>(instruction)
                     ? carry_in_scopes
                     : carry_in_location)(instruction, record);
                instruction.setMetadata(id, nullptr);
            }
        }
    }
}
