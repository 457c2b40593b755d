/* How a mode is built. Each has a file in this folder, and a line in modes.def. */
#pragma once

#include "format/program/bitcode_file.h"
#include "model/project/guide.h"
#include "llvm/frames/locations.h"
#include "llvm/probes/places.h"

typedef struct ModeSteps ModeSteps;

/* One module on its way through the pipeline. */
typedef struct {
    const ModeSteps *mode;
    bool optimizing;
    void *analyses;     /* LLVM's FunctionAnalysisManager, for a mode without probes that is optimising; or null. */
    Unit *unit;         /* Null once it has been emitted. */
    GHashTable *graphs; /* A SourceGraph by function, until the marks are taken out. */
    Guide *guide;       /* Or null. */
    Bitcode *bitcode;
    SiteLocations *locations; /* Null unless it gets a table of faults. */
    bool has_code_table;
    uint64_t counter_bytes;
    bool is_deferred; /* The rest is left to the linker. */
} Compilation;

struct ModeSteps {
    /* At the start of the pipeline, and at its end. */
    void (*start)(const Ir *ir, Compilation *compilation);
    void (*finish)(const Ir *ir, Compilation *compilation);
    /* The rest may be null. This one says whether a function that has marks can have probes. */
    bool (*accepts)(LLVMValueRef function, const SourceGraph *source);
    void (*choose_scheme)(LLVMValueRef function, SourceGraph *source, const Guide *guide);
    /* For insert_placeholders. */
    void (*probe)(const Ir *ir, const Compilation *compilation, LLVMValueRef function, Places *places);
    const char *without_guide; /* What becomes of a function that the profile does not match. */
};

/*
 * The steps that modes share. A mode that puts them together itself keeps this order: read_guide, lay_out_counters, its
 * probes, take_functions, emit_unit, release_unit.
 */

/* As `start` and `finish`, for probes that go through the optimiser as placeholders. */
void insert_placeholders(const Ir *ir, Compilation *compilation);
void lower_placeholders(const Ir *ir, Compilation *compilation);

/* The first of those, but the graphs are left for take_functions. */
void probe_functions(const Ir *ir, Compilation *compilation);

/* As `probe`: a count for each path. */
void probe_paths(const Ir *ir, const Compilation *compilation, LLVMValueRef function, Places *places);

/* Sets `guide`. A profile that cannot be read ends the compilation. */
void read_guide(const Ir *ir, Compilation *compilation);

/* Chooses how each function is counted, and sets `counter_bytes`. */
void lay_out_counters(const Ir *ir, Compilation *compilation);

/* Takes the marks out of the module and frees the graphs. Returns a new table of each function's Function. */
GHashTable *take_functions(const Ir *ir, Compilation *compilation);

/* The wrapper asks for line tables even when the user has not. */
void strip_unwanted_debug_info(const Ir *ir);

/* Puts the map and the bitcode in the module. */
void emit_unit(const Ir *ir, const Compilation *compilation);

/* Frees them, so that later passes find nothing to do. */
void release_unit(Compilation *compilation);
