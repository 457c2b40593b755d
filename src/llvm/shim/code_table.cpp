// Writes the table of src/abi/code.h, from the debug locations of machine instructions.
#include "llvm/shim/code_table.h"

#include "llvm/shim/hooks.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/CodeGen/AsmPrinter.h>
#include <llvm/CodeGen/AsmPrinterHandler.h>
#include <llvm/CodeGen/MachineDominators.h>
#include <llvm/CodeGen/MachineLoopInfo.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCSectionELF.h>
#include <llvm/MC/MCStreamer.h>

using namespace llvm;

namespace
{

std::optional<CodeRecord> of_unit;

enum class LoopKind : uint8_t { Other, Counting, Promoted };

// A count is an update of memory, or at -O0 a piece of assembly.
LoopKind kind_of(const MachineLoop &loop)
{
    LoopKind kind = LoopKind::Promoted;
    for (const MachineBasicBlock *block : loop.blocks()) {
        for (const MachineInstr &instruction : *block) {
            if (instruction.isCall())
                return LoopKind::Other;
            if (instruction.isInlineAsm() ||
                (instruction.mayLoad() && instruction.mayStore() && instruction.hasOrderedMemoryRef()))
                kind = LoopKind::Counting;
        }
    }
    return kind;
}

DenseMap<const MachineBasicBlock *, LoopKind> innermost_loops(MachineFunction &function)
{
    DomTreeBase<MachineBasicBlock> dominators;
    dominators.recalculate(function);
    MachineLoopInfo loops;
    loops.analyze(dominators);
    DenseMap<const MachineBasicBlock *, LoopKind> kinds;
    for (const MachineLoop *loop : loops.getLoopsInPreorder()) {
        const LoopKind kind = loop->isInnermost() ? kind_of(*loop) : LoopKind::Other;
        for (const MachineBasicBlock *block :
             kind == LoopKind::Other ? decltype(loop->getBlocks()){} : loop->getBlocks())
            kinds[block] = kind;
    }
    return kinds;
}

class CodeTableWriter : public AsmPrinterHandler
{
public:
    explicit CodeTableWriter(AsmPrinter &printer) : printer(printer) {}

    void beginFunction(const MachineFunction *function) override
    {
        runs.clear();
        scopes.clear();
        known.clear();
        const DISubprogram *own = function->getFunction().getSubprogram();
        if (own && !function->hasBBSections())
            find_runs(*const_cast<MachineFunction *>(function), own);
    }

    void endFunction(const MachineFunction * /*function*/) override
    {
        if (!scopes.empty() && end && of_unit)
            write(*of_unit);
    }

    void endModule() override {}

private:
    uint16_t scope_of(const DISubprogram *function, const DILocation *call)
    {
        if (const auto found = known.find({function, call}); found != known.end())
            return found->second;
        uint16_t scope = call ? scope_of(call->getScope()->getSubprogram(), call->getInlinedAt()) : uint16_t{NO_SCOPE};
        const CodeScope *probed = hook_code_scope(wrap(function));
        if (probed && scopes.size() < NO_SCOPE) {
            scopes.push_back(*probed);
            scopes.back().parent = std::exchange(scope, static_cast<uint16_t>(scopes.size() - 1));
        }
        return known[{function, call}] = scope;
    }

    // `last` serves an instruction that has no location.
    CodeRun run_at(const DILocation *at, LoopKind loop, const CodeRun &last)
    {
        CodeRun run = at && at->getLine()
                          ? CodeRun{0, scope_of(at->getScope()->getSubprogram(), at->getInlinedAt()), 0, 0, 0}
                          : last;
        while (at && !hook_code_scope(wrap(at->getScope()->getSubprogram())))
            at = at->getInlinedAt();
        if (at && at->getLine())
            run = {0, run.scope, 0, at->getLine(), at->getColumn()};
        run.is_promoted = loop == LoopKind::Promoted;
        return loop == LoopKind::Other ? CodeRun{0, run.scope, 0, 0, 0} : run;
    }

    void find_runs(MachineFunction &function, const DISubprogram *own)
    {
        const DenseMap<const MachineBasicBlock *, LoopKind> loops = innermost_loops(function);
        CodeRun run{0, scope_of(own, nullptr), 0, 0, 0};
        MachineInstr *last = nullptr;
        bool follows_load = false;
        for (MachineBasicBlock &block : function) {
            for (MachineInstr &instruction : block) {
                if (instruction.isMetaInstruction())
                    continue;
                // A processor finishes a slow load before it takes an interrupt, so the sample lands one later.
                if (!follows_load)
                    run = run_at(instruction.getDebugLoc(), loops.lookup(&block), run);
                last = &instruction;
                if (runs.empty() || std::memcmp(&run, &runs.back().second, sizeof run) != 0)
                    runs.emplace_back(label_of(instruction), run);
                follows_load = instruction.mayLoad() && !instruction.mayStore() && !instruction.isCall() &&
                               !instruction.isTerminator() && !instruction.isInlineAsm();
                if (follows_load)
                    run = run_at(instruction.getDebugLoc(), loops.lookup(&block), run);
            }
        }
        if (last && !last->getPostInstrSymbol())
            last->setPostInstrSymbol(function, function.getContext().createTempSymbol());
        end = last ? last->getPostInstrSymbol() : nullptr;
    }

    static MCSymbol *label_of(MachineInstr &instruction)
    {
        MachineFunction &function = *instruction.getMF();
        if (!instruction.getPreInstrSymbol())
            instruction.setPreInstrSymbol(function, function.getContext().createTempSymbol());
        return instruction.getPreInstrSymbol();
    }

    // The linker drops it with the function. gold keeps it, with the address 0.
    MCSection *section_beside(MCSection *code) const
    {
        const auto *text = static_cast<MCSectionELF *>(code);
        return printer.OutContext.getELFSection(PROBE_CODE_SECTION, ELF::SHT_PROGBITS,
                                                ELF::SHF_LINK_ORDER | (text->getGroup() ? ELF::SHF_GROUP : 0U), 0,
                                                text->getGroup(), text->isComdat(), text->getUniqueID(),
                                                static_cast<const MCSymbolELF *>(code->getBeginSymbol()));
    }

    void write(const CodeRecord &record) const
    {
        MCStreamer &out = *printer.OutStreamer;
        const MCSymbol *start = runs.front().first;
        out.pushSection();
        out.switchSection(section_beside(printer.MF->getSection()));
        out.emitSymbolValue(start, sizeof record.address);
        out.emitInt64(record.unit);
        printer.emitLabelDifference(end, start, sizeof record.bytes);
        out.emitInt32(record.first_fusion);
        out.emitInt32(runs.size());
        out.emitInt32(scopes.size());
        for (const auto &[label, run] : runs) {
            printer.emitLabelDifference(label, start, sizeof run.start);
            out.emitBytes(StringRef(reinterpret_cast<const char *>(&run), sizeof run).drop_front(sizeof run.start));
        }
        out.emitBytes({reinterpret_cast<const char *>(scopes.data()), scopes.size_in_bytes()});
        out.popSection();
    }

    AsmPrinter &printer;
    SmallVector<std::pair<MCSymbol *, CodeRun>> runs;
    const MCSymbol *end = nullptr;
    SmallVector<CodeScope> scopes;
    DenseMap<std::pair<const DISubprogram *, const DILocation *>, uint16_t> known;
};

} // namespace

void add_code_table_writer(AsmPrinter &printer)
{
    printer.addAsmPrinterHandler(std::make_unique<CodeTableWriter>(printer));
}

void shim_write_code_table(uint64_t unit, uint32_t first_fusion)
{
    of_unit = CodeRecord{0, unit, 0, first_fusion, 0, 0};
}

uint64_t shim_subprogram_hash(LLVMMetadataRef subprogram)
{
    const auto *function = unwrap<DISubprogram>(subprogram);
    return hash_combine(function->getRawName(), function->getRawFile(), function->getLine());
}

void shim_hide_debug_info(LLVMModuleRef module)
{
    Module &whole = *unwrap(module);
    DebugInfoFinder found;
    found.processModule(whole);
    if (!found.compile_unit_count())
        return;
    const DICompileUnit *shown = *found.compile_units().begin();
    whole.getNamedMetadata("llvm.dbg.cu")->clearOperands();
    DICompileUnit *hidden = DIBuilder(whole).createCompileUnit(shown->getSourceLanguage(), shown->getFile(), "", false,
                                                               "", 0, "", DICompileUnit::NoDebug);
    for (DISubprogram *function : found.subprograms())
        if (function->getUnit())
            function->replaceUnit(hidden);
}
