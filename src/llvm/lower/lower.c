#include "llvm/lower/lower.h"

#include "abi/probe.h"
#include "mapping/options.h"
#include "llvm/emit/access.h"
#include "llvm/emit/lookups.h"
#include "llvm/emit/runtime.h"
#include "llvm/emit/unit.h"
#include "llvm/lower/breaks.h"
#include "llvm/lower/callees.h"
#include "llvm/lower/cursors.h"
#include "llvm/lower/tokens.h"
#include "llvm/lower/wide_constants.h"

typedef struct {
    const Ir *ir;
    const FrameWriter *frames;
    const CalleeFacts *callees;
    bool spares_stack; /* The counters are not held across any call. */
    bool counts;
    LLVMValueRef counters; /* A variable; or null, and then the next two serve. */
    GHashTable *lookups;   /* By the instruction that each comes before. */
    LLVMValueRef last_lookup;
    LLVMValueRef cursor; /* A variable; null if the function logs no trace. */
} Lowerer;

static bool counts(LLVMValueRef instruction)
{
    const Placeholder kind = placeholder_of(instruction);
    return kind == PLACEHOLDER_HASH ||
           (kind == PLACEHOLDER_COUNT && !LLVMIsNull(LLVMGetOperand(instruction, COUNT_AMOUNT)));
}

/* Counters belong to a thread. A fibre that kept them would race with the thread that it had left. */
static unsigned role_for_counters(LLVMValueRef instruction, const void *context)
{
    const Lowerer *lowerer = context;
    if (counts(instruction) || frame_needs_counters_at(lowerer->frames, instruction))
        return USES_VALUE;
    return (lowerer->spares_stack && is_real_call(instruction)) || may_change_thread(lowerer->callees, instruction)
               ? SPOILS_VALUE
               : 0;
}

static void insert_lookups(Lowerer *lowerer, LLVMValueRef function, bool optimizing)
{
    const Ir *ir = lowerer->ir;
    g_autoptr(GPtrArray) places = place_lookups(function, role_for_counters, lowerer, optimizing);
    lowerer->counts = places->len;
    /* Without optimisation a variable would take stack, and each block has lookups of its own. */
    lowerer->counters = places->len && optimizing ? ir_variable(ir, function, ir->pointer) : NULL;
    for (guint i = 0; i < places->len; i++) {
        ir_before(ir, places->pdata[i]);
        LLVMValueRef found = find_counters(ir, places->pdata[i]);
        if (lowerer->counters)
            LLVMBuildStore(ir->builder, found, lowerer->counters);
        else
            g_hash_table_insert(lowerer->lookups, places->pdata[i], found);
    }
}

static LLVMValueRef load_counters(const Lowerer *lowerer)
{
    return lowerer->counters ? LLVMBuildLoad2(lowerer->ir->builder, lowerer->ir->pointer, lowerer->counters, "")
                             : lowerer->last_lookup;
}

static void lower_count(const Lowerer *lowerer, LLVMValueRef call)
{
    const Ir *ir = lowerer->ir;
    LLVMValueRef first = LLVMGetOperand(call, COUNT_FIRST), sum = LLVMGetOperand(call, COUNT_SUM);
    if (LLVMIsNull(LLVMGetOperand(call, COUNT_AMOUNT)))
        return;
    LLVMValueRef counter = LLVMBuildGEP2(ir->builder, ir->word, load_counters(lowerer), &sum, 1, "");
    add_in_memory(ir, LLVMBuildGEP2(ir->builder, ir->word, counter, &first, 1, ""), LLVMGetOperand(call, COUNT_AMOUNT));
}

/* As bucket_of. */
static LLVMValueRef bucket_index(const Ir *ir, LLVMValueRef path, LLVMValueRef bits, bool wide)
{
    LLVMBuilderRef builder = ir->builder;
    const unsigned width = wide ? 64 : 32;
    LLVMTypeRef type = LLVMIntTypeInContext(ir->context, width);
    LLVMValueRef multiplier = LLVMConstInt(type, wide ? WIDE_MULTIPLIER : NARROW_MULTIPLIER, false);
    LLVMValueRef hash = LLVMBuildMul(builder, LLVMBuildTrunc(builder, path, type, ""), multiplier, "");
    LLVMValueRef shift = LLVMBuildTrunc(builder, LLVMBuildSub(builder, ir_word(ir, width), bits, ""), type, "");
    return LLVMBuildZExt(builder, LLVMBuildLShr(builder, hash, shift, ""), ir->word, "");
}

static void lower_hash(const Lowerer *lowerer, LLVMValueRef call)
{
    const Ir *ir = lowerer->ir;
    LLVMBuilderRef builder = ir->builder;
    LLVMValueRef table = LLVMGetOperand(call, HASH_TABLE), bits = LLVMGetOperand(call, HASH_BITS);
    LLVMValueRef path = LLVMGetOperand(call, HASH_PATH), wide = LLVMGetOperand(call, HASH_IS_WIDE);
    LLVMValueRef index = bucket_index(ir, path, bits, !LLVMIsNull(wide));
    LLVMValueRef bucket =
        probe_offset(ir, load_counters(lowerer), LLVMBuildMul(builder, index, ir_word(ir, sizeof(Bucket)), ""));
    bucket = probe_offset(ir, bucket, table);

    LLVMValueRef misses = LLVMBuildICmp(builder, LLVMIntNE, probe_load(ir, ir->word, bucket), path, "");
    LLVMValueRef branch = ir_if_rare(ir, misses, call);
    call_runtime(ir, "footpath2_count_miss", (LLVMValueRef[]){unit_global(ir->module), table, path, bits, wide}, 5);
    ir_otherwise(ir, branch);
    add_in_memory(ir, probe_field(ir, bucket, offsetof(Bucket, count)), ir_word(ir, 1));
}

static void lower_callee(const Ir *ir, LLVMValueRef call, const char *counter)
{
    LLVMValueRef arguments[4] = {unit_global(ir->module)};
    for (unsigned i = 1; i < G_N_ELEMENTS(arguments); i++)
        arguments[i] = LLVMGetOperand(call, i - 1);
    call_runtime(ir, counter, arguments, G_N_ELEMENTS(arguments));
}

static void lower_placeholder(const Lowerer *lowerer, LLVMValueRef call, Placeholder kind)
{
    if (kind == PLACEHOLDER_COUNT) {
        lower_count(lowerer, call);
    } else if (kind == PLACEHOLDER_HASH) {
        lower_hash(lowerer, call);
    } else if (placeholder_is_for_traces(kind)) {
        lower_token(lowerer->ir, call, kind, lowerer->cursor, lowerer->frames);
    } else if (kind == PLACEHOLDER_IS_DEEP) {
        const bool by_trace = options_build(BUILDS_TOKENS) && !options_build(BUILDS_FRAMES);
        LLVMReplaceAllUsesWith(call, by_trace ? trace_is_deep(lowerer->ir) : frame_is_deep(lowerer->frames, call));
    } else if (kind == PLACEHOLDER_CALLEE) {
        lower_callee(lowerer->ir, call, "footpath2_count_callee");
    } else if (kind == PLACEHOLDER_SIZE) {
        lower_callee(lowerer->ir, call, "footpath2_count_size");
    } else if (kind == PLACEHOLDER_REGAIN) {
        frame_regain(lowerer->frames, call);
    }
}

static void lower_instruction(const Lowerer *lowerer, LLVMValueRef instruction)
{
    ir_before(lowerer->ir, instruction);
    frame_update(lowerer->frames, instruction);

    const Placeholder kind = placeholder_of(instruction);
    if (kind != PLACEHOLDER_NONE) {
        lower_placeholder(lowerer, instruction, kind);
        LLVMInstructionEraseFromParent(instruction);
    } else if (is_call(instruction)) {
        shim_set_bundle(instruction, NULL, 0);
    }
}

static void lower_function(Lowerer lowerer, LLVMValueRef function, bool optimizing, const FaultSites *faults)
{
    const Ir *ir = lowerer.ir;
    const bool finds_frame_again = optimizing && !lowerer.cursor && recurs_on_one_thread(lowerer.callees, function);
    g_autoptr(GHashTable) lookups = g_hash_table_new(NULL, NULL);
    lowerer.spares_stack = finds_frame_again || !optimizing;
    lowerer.lookups = lookups;
    if (finds_frame_again)
        set_tag(function, SPARES_STACK, "");
    g_autoptr(FrameWriter) frames =
        frame_writer_new(ir, function, (FrameOptions){optimizing, finds_frame_again, faults});
    lowerer.frames = frames;
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    for (EACH_BLOCK(block, function))
        for (EACH_INSTRUCTION(instruction, block))
            if (is_call(instruction) || frame_may_change_at(frames, instruction) ||
                frame_needs_counters_at(frames, instruction))
                g_ptr_array_add(work, instruction);
    insert_lookups(&lowerer, function, optimizing);
    const bool has_probes = lowerer.counts || frame_is_needed(frames) || lowerer.cursor;
    /* Link-time optimisation may look at it again. */
    if (has_probes)
        shim_admit_effects(function, true);
    for (guint i = 0; i < work->len; i++) {
        if (g_hash_table_contains(lookups, work->pdata[i]))
            lowerer.last_lookup = g_hash_table_lookup(lookups, work->pdata[i]);
        lower_instruction(&lowerer, work->pdata[i]);
    }
    if (optimizing && has_probes) {
        pin_wide_constants(ir, function);
        insert_breaks(ir, function);
    }
}

void lower_probes(const Ir *ir, bool optimizing, const FaultSites *faults)
{
    g_autoptr(GHashTable) cursors = cursors_give(ir, optimizing);
    g_autoptr(CalleeFacts) callees = callee_facts_new(ir->module);
    for (EACH_FUNCTION(function, ir->module))
        if (!LLVMIsDeclaration(function))
            lower_function((Lowerer){.ir = ir, .callees = callees, .cursor = g_hash_table_lookup(cursors, function)},
                           function, optimizing, faults);
    placeholders_undeclare(ir->module);
}
