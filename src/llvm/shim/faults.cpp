// Takes the plans for the table of faults to the machine instructions. LLVM's own "pcsections" would do that, but
// instruction selection spreads them to other instructions, and prints warnings. So they are only set at the very end.
#include "llvm/shim/code_table.h"
#include "llvm/shim/hooks.h"

#include <llvm/CodeGen/AsmPrinter.h>
#include <llvm/CodeGen/AsmPrinterHandler.h>
#include <llvm/CodeGen/GCMetadataPrinter.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/TargetFrameLowering.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/GCStrategy.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace
{

constexpr char own_name[] = "footpath.fault";

// A plan's number plus 1. An access keeps its alias scopes, even once it is folded into another instruction. Others
// have only a location.
DenseMap<const MDNode *, uint64_t> plans;

// A load that is narrowed loses its scopes, but not its address. The first load from there is the one to fault.
using ByAddress = DenseMap<std::pair<const Value *, const BasicBlock *>, uint64_t>;

ByAddress loads_in(const Function &function)
{
    ByAddress loads;
    for (const Instruction &instruction : instructions(function)) {
        const auto *load = dyn_cast<LoadInst>(&instruction);
        if (const uint64_t plan = load ? plans.lookup(load->getMetadata(LLVMContext::MD_noalias)) : 0)
            loads.try_emplace({load->getPointerOperand(), load->getParent()}, plan);
    }
    return loads;
}

uint64_t plan_of(const MachineInstr &instruction, const ByAddress &loads)
{
    uint64_t found = 0;
    for (const MachineMemOperand *access : instruction.memoperands()) {
        const MDNode *scopes = access->getAAInfo().NoAlias;
        const uint64_t plan = scopes || access->isStore()
                                  ? plans.lookup(scopes)
                                  : loads.lookup({access->getValue(), instruction.getParent()->getBasicBlock()});
        // The ends of two blocks have been merged. An update has one access of each kind.
        if (found && plan && plan != found &&
            instruction.getNumMemOperands() > 0U + instruction.mayLoad() + instruction.mayStore())
            return 0;
        found = found ? found : plan;
    }
    const bool may_fault = instruction.hasUnmodeledSideEffects() || instruction.mayLoadOrStore();
    return found || !may_fault ? found : plans.lookup(instruction.getDebugLoc().get());
}

// A marker is a volatile store to a variable that nothing reads, so one that is overlooked does no harm.
constexpr char marker_variable[] = "footpath.marker";
DenseMap<const MDNode *, uint32_t> markers;

bool names_marker(const MachineInstr &instruction)
{
    return any_of(instruction.operands(), [](const MachineOperand &operand) {
        return operand.isGlobal() && operand.getGlobal()->getName() == marker_variable;
    });
}

bool is_marker(const MachineInstr &instruction)
{
    return instruction.mayStore() && !instruction.mayLoad() && names_marker(instruction);
}

// Some processors take an address in two halves. The first is needless if only markers have the second.
SmallVector<MachineInstr *> first_halves_of_markers(MachineFunction &function)
{
    SmallVector<MachineInstr *> halves;
    for (MachineBasicBlock &block : function) {
        for (MachineInstr &instruction : block) {
            if (!names_marker(instruction) || is_marker(instruction))
                continue;
            // The outliner may have taken the second half to another function.
            if (function.getSubtarget().getInstrInfo()->getName(instruction.getOpcode()) != "ADRP" ||
                function.getFunction().hasMinSize())
                return {};
            halves.push_back(&instruction);
        }
    }
    return halves;
}

// Follows the markers' values backwards through a block.
class MarkedValues
{
public:
    explicit MarkedValues(const MachineFunction &function)
        : function(function), instructions(*function.getSubtarget().getInstrInfo()),
          registers(*function.getSubtarget().getRegisterInfo())
    {
    }

    // Returns the reload that served only the marker, if there is one.
    MachineInstr *add(MachineInstr &marker)
    {
        // The value comes after the address, or else first.
        const MachineOperand &last = marker.getOperand(marker.getNumExplicitOperands() - 1);
        const MachineOperand &value = last.isGlobal() ? marker.getOperand(0) : last;
        if (!value.isReg() || registers.isConstantPhysReg(value.getReg()))
            return nullptr;
        for (const MachineMemOperand *access : marker.memoperands())
            places.push_back({markers.lookup(access->getAAInfo().NoAlias), value.getReg(), 0});
        MachineInstr *before = marker.getPrevNode();
        while (before && before->isDebugInstr())
            before = before->getPrevNode();
        int slot = 0;
        const bool is_reload =
            before && value.isKill() && instructions.isLoadFromStackSlotPostFE(*before, slot) == value.getReg();
        return is_reload && function.getFrameInfo().isSpillSlotObjectIndex(slot) ? before : nullptr;
    }

    void step_back_over(const MachineInstr &instruction)
    {
        erase_if(places, [&](Place &place) { return !follow(place, instruction); });
    }

    SmallVector<MarkedValue> describe() const
    {
        SmallVector<MarkedValue> values;
        for (const Place &place : places) {
            Register base = place.holder;
            const int64_t offset = base ? 0
                                        : function.getSubtarget()
                                              .getFrameLowering()
                                              ->getFrameIndexReference(function, place.slot, base)
                                              .getFixed();
            values.push_back(
                {place.marker, static_cast<unsigned>(registers.getDwarfRegNum(base, false)), !place.holder, offset});
        }
        return values;
    }

private:
    struct Place {
        uint32_t marker;
        Register holder; // None if it is in the stack slot.
        int slot;
    };

    bool follow(Place &place, const MachineInstr &instruction) const
    {
        int slot = 0;
        if (!place.holder) {
            const Register stored = instructions.isStoreToStackSlotPostFE(instruction, slot);
            place.holder = stored && slot == place.slot ? stored : Register();
            return place.holder || !any_of(instruction.memoperands(), [&](const MachineMemOperand *access) {
                       const auto *own = dyn_cast_or_null<FixedStackPseudoSourceValue>(access->getPseudoValue());
                       return access->isStore() && own && own->getFrameIndex() == place.slot;
                   });
        }
        if (!instruction.modifiesRegister(place.holder, &registers))
            return true;
        const std::optional<DestSourcePair> copy = instructions.isCopyInstr(instruction);
        if (copy && copy->Destination->getReg() == place.holder) {
            place.holder = copy->Source->getReg();
            return registers.getMinimalPhysRegClass(place.holder)->MC->getSizeInBits() == 64 &&
                   !registers.isConstantPhysReg(place.holder) && registers.getDwarfRegNum(place.holder, false) < 32;
        }
        const bool is_reload = instructions.isLoadFromStackSlotPostFE(instruction, slot) == place.holder;
        place = {place.marker, Register(), slot};
        return is_reload;
    }

    const MachineFunction &function;
    const TargetInstrInfo &instructions;
    const TargetRegisterInfo &registers;
    SmallVector<Place> places;
};

// The writer of debug info already points at it, so it cannot be erased.
void make_empty(MachineInstr &instruction)
{
    MachineFunction &function = *instruction.getMF();
    instruction.setDesc(function.getSubtarget().getInstrInfo()->get(TargetOpcode::KILL));
    instruction.dropMemRefs(function);
    while (instruction.getNumOperands())
        instruction.removeOperand(instruction.getNumOperands() - 1);
}

void finish_block(MachineBasicBlock &block, const ByAddress &loads)
{
    MachineFunction &function = *block.getParent();
    MarkedValues values(function);
    const MachineInstr *needless = nullptr;
    for (MachineInstr &instruction : reverse(block)) {
        if (is_marker(instruction)) {
            needless = values.add(instruction);
            make_empty(instruction);
            continue;
        }
        values.step_back_over(instruction);
        const uint64_t plan = instruction.getPCSections() ? 0 : plan_of(instruction, loads);
        if (&instruction == needless) {
            make_empty(instruction);
        } else if (plan) {
            const SmallVector<MarkedValue> known = values.describe();
            LLVMContextRef context = wrap(&function.getFunction().getContext());
            instruction.setPCSections(function,
                                      unwrap<MDNode>(hook_fault_record(context, plan - 1, known.data(), known.size())));
        }
    }
}

struct RecordSetter : AsmPrinterHandler {
    void beginFunction(const MachineFunction *function) override
    {
        const ByAddress loads = loads_in(function->getFunction());
        const SmallVector<MachineInstr *> halves = first_halves_of_markers(*const_cast<MachineFunction *>(function));
        for (MachineBasicBlock &block : *const_cast<MachineFunction *>(function))
            finish_block(block, loads);
        for (MachineInstr *half : halves)
            make_empty(*half);
    }
    void endFunction(const MachineFunction * /*function*/) override {}
    void endModule() override {}
};

// A garbage collector's printer is the one way in which a plugin gets to see machine code.
struct IdleCollector : GCStrategy {
    IdleCollector() { UsesMetadata = true; }
};

struct Printer : GCMetadataPrinter {
    void beginAssembly(Module & /*module*/, GCModuleInfo & /*info*/, AsmPrinter &printer) override
    {
        printer.addAsmPrinterHandler(std::make_unique<RecordSetter>());
        add_code_table_writer(printer);
    }
};

const GCRegistry::Add<IdleCollector> collector(own_name, "collects nothing");
const GCMetadataPrinterRegistry::Add<Printer> printer(own_name, "lists the instructions that may fault");

// No access is in such a scope, so it says nothing of aliases.
MDNode *scopes_named(LLVMContext &context, const Twine &name)
{
    MDNode *domain = MDNode::get(context, MDString::get(context, own_name));
    return MDNode::get(context, MDNode::get(context, {MDString::get(context, name.str()), domain}));
}

MDNode *carry_in_scopes(Instruction &access, uint64_t number)
{
    MDNode *scopes = MDNode::concatenate(access.getMetadata(LLVMContext::MD_noalias),
                                         scopes_named(access.getContext(), Twine(number)));
    access.setMetadata(LLVMContext::MD_noalias, scopes);
    return scopes;
}

MDNode *carry_in_location(Instruction &instruction)
{
    LLVMContext &context = instruction.getContext();
    const DILocation *at = instruction.getDebugLoc();
    DISubprogram *scope = instruction.getFunction()->getSubprogram();
    if (!scope)
        scope = DIBuilder(*instruction.getModule()).createFunction(nullptr, own_name, "", nullptr, 0, nullptr, 0);
    DILocation *own =
        at ? DILocation::getDistinct(context, at->getLine(), at->getColumn(), at->getScope(), at->getInlinedAt())
           : DILocation::getDistinct(context, 0, 0, scope);
    instruction.setDebugLoc(own);
    return own;
}

} // namespace

void shim_insert_marker(LLVMValueRef before, LLVMValueRef value, uint32_t marker)
{
    IRBuilder<> builder(unwrap<Instruction>(before));
    Module &module = *builder.GetInsertBlock()->getModule();
    GlobalVariable *variable = module.getNamedGlobal(marker_variable);
    if (!variable) {
        variable = new GlobalVariable(module, builder.getInt64Ty(), false, GlobalValue::PrivateLinkage,
                                      builder.getInt64(0), marker_variable);
        variable->setNoSanitizeMetadata();
        appendToCompilerUsed(module, variable);
    }
    StoreInst *store = builder.CreateStore(unwrap(value), variable, true);
    MDNode *scopes = scopes_named(builder.getContext(), "marker " + Twine(marker));
    markers[scopes] = marker;
    store->setMetadata(LLVMContext::MD_noalias, scopes);
    store->setNoSanitizeMetadata();
}

void shim_watch_machine_code(LLVMValueRef host)
{
    unwrap<Function>(host)->setGC(own_name);
}

void shim_carry_plans(LLVMModuleRef module, const char *kind)
{
    const unsigned id = unwrap(module)->getContext().getMDKindID(kind);
    for (Function &function : *unwrap(module)) {
        for (Instruction &instruction : instructions(function)) {
            const MDNode *plan = instruction.getMetadata(id);
            if (!plan)
                continue;
            const uint64_t number = mdconst::extract<ConstantInt>(plan->getOperand(0))->getZExtValue();
            const bool is_access = instruction.mayReadOrWriteMemory() && !isa<CallInst>(instruction);
            plans[is_access ? carry_in_scopes(instruction, number) : carry_in_location(instruction)] = number + 1;
            instruction.setMetadata(id, nullptr);
        }
    }
}
