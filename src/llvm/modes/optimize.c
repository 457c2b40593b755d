/* The optimize mode, which has no probes and so only a start. */
#include "llvm/optimize/optimize.h"
#include "llvm/modes/mode.h"
#include "llvm/source/read_marks.h"

static void start(const Ir *ir, Compilation *compilation)
{
    read_guide(ir, compilation);
    if (compilation->guide && !compilation->analyses && compilation->unit->functions->len)
        shim_note("--footpath-mode=optimize does nothing without -O2 or the like");
    optimize_module(ir, compilation->graphs, compilation->guide, compilation->analyses);
    marks_remove_notes(ir->module);
    strip_unwanted_debug_info(ir);
}

const ModeSteps optimize_mode = {start, .without_guide = "is compiled as usual"};
