#include "llvm/lower/lower.h"

#include "abi/files.h"
#include "llvm/lower/breaks.h"
#include "llvm/lower/cell_plan.h"
#include "llvm/lower/cursors.h"
#include "llvm/lower/homes.h"
#include "llvm/lower/tokens.h"
#include "llvm/lower/wide_constants.h"
#include "llvm/options.h"
#include "llvm/probes/runtime.h"
#include "llvm/probes/unit.h"

typedef struct {
    const Ir *ir;
    LLVMValueRef function;
    const CellPlan *plan;
    LLVMValueRef counters; /* For the instruction in hand. */
    LLVMValueRef cursor;   /* A variable; null if the function logs no trace. */
    LLVMValueRef frame;    /* Null if the function has none. */
    bool is_pushed;        /* A leaf writes its frame above the top, and leaves the top alone. */
    uint64_t gap;          /* The bytes above the top that a signal handler leaves to such a leaf. */
} Lowerer;

static LLVMValueRef byte_offset(const Ir *ir, LLVMValueRef base, LLVMValueRef offset)
{
    return LLVMBuildGEP2(ir->builder, ir->byte, base, &offset, 1, "");
}

static LLVMValueRef field(const Ir *ir, LLVMValueRef base, uint64_t offset)
{
    return offset ? byte_offset(ir, base, ir_word(ir, offset)) : base;
}

static LLVMValueRef load(const Ir *ir, LLVMTypeRef type, LLVMValueRef address)
{
    return add_flag_metadata(LLVMBuildLoad2(ir->builder, type, address, ""), "nosanitize");
}

/* Volatile, since a reader or a signal handler may look at any moment. */
static void store(const Ir *ir, LLVMValueRef value, LLVMValueRef address)
{
    LLVMSetVolatile(add_flag_metadata(LLVMBuildStore(ir->builder, value, address), "nosanitize"), true);
}

/* In assembly, since LLVM would keep the thread's address across a call that may come back on another thread. */
static LLVMValueRef load_thread(const Ir *ir)
{
    return ir_assemble(ir, "movq footpath_thread@gottpoff(%rip), $0\n\tmovq %fs:($0), $0", "=r", ir->pointer, NULL, 0);
}

/* One instruction at every -O level, so that a signal handler cannot come between the load and the store. */
static void add_in_memory(const Ir *ir, LLVMValueRef counter, LLVMValueRef amount)
{
    const bool is_one = amount == ir_word(ir, 1);
    ir_assemble(ir, is_one ? "incq $0" : "addq $1, $0", is_one ? "=*m,~{flags}" : "=*m,er,~{flags}", ir->nothing,
                (LLVMValueRef[]){counter, amount}, is_one ? 1 : 2);
}

static LLVMValueRef cell_address(const Lowerer *lowerer, unsigned cell)
{
    return field(lowerer->ir, lowerer->frame, (1 + (uint64_t)cell) * sizeof(Cell));
}

static LLVMValueRef frame_end(const Lowerer *lowerer)
{
    return cell_address(lowerer, lowerer->plan->cell_count);
}

/*
 * Finds the thread, its top and the unit's entry, and tests them. The slow path is out of line and keeps every
 * register, so that the function is compiled as if it were not there: a leaf stays a leaf.
 */
#define PROLOGUE(test)                                                                                                 \
    ".Lretry${:uid}:\n\t"                                                                                              \
    "movq footpath_thread@gottpoff(%rip), $0\n\t"                                                                      \
    "movq %fs:($0), $0\n\t"                                                                                            \
    "movq $3, $2\n\t" test "movq ($0,$2), $2\n\t"                                                                      \
    ".subsection 1\n"                                                                                                  \
    ".Lslow${:uid}:\n\t"                                                                                               \
    "leaq -128(%rsp), %rsp\n\t"                                                                                        \
    "leaq $3, $2\n\t"                                                                                                  \
    "pushq $2\n\t"                                                                                                     \
    "call *footpath_enter_from_probe@GOTPCREL(%rip)\n\t"                                                               \
    "leaq 136(%rsp), %rsp\n\t"                                                                                         \
    "jmp .Lretry${:uid}\n\t"                                                                                           \
    ".previous"

enum { FOUND_THREAD, FOUND_TOP, FOUND_COUNTERS };

static LLVMValueRef look_up(const Ir *ir, LLVMBasicBlockRef block, bool needs_top)
{
    LLVMValueRef unit = unit_global(ir->module), function = LLVMGetBasicBlockParent(block);
    ir_before(ir, block == LLVMGetEntryBasicBlock(function) ? shim_after_allocas(function)
                                                            : shim_first_insertion_point(block));
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
    LLVMTypeRef results =
        LLVMStructTypeInContext(ir->context, (LLVMTypeRef[]){ir->pointer, ir->pointer, ir->pointer}, 3, false);
    return ir_assemble(ir,
                       needs_top ? PROLOGUE("movq ($0), $1\n\tcmpq 8($0,$2), $1\n\tjae .Lslow${:uid}\n\t")
                                 : PROLOGUE("cmpq $$0, 8($0,$2)\n\tje .Lslow${:uid}\n\t"),
                       "=&r,=&r,=&r,*m,~{flags}", results, &unit, 1);
}

static void insert_prologue(Lowerer *lowerer)
{
    const Ir *ir = lowerer->ir;
    LLVMValueRef found = look_up(ir, LLVMGetEntryBasicBlock(lowerer->function), true);
    lowerer->counters = LLVMBuildExtractValue(ir->builder, found, FOUND_COUNTERS, "");
    lowerer->frame = field(ir, LLVMBuildExtractValue(ir->builder, found, FOUND_TOP, ""), lowerer->gap);
    /* The top moves first, so that a signal handler's frames go above this one. */
    if (lowerer->is_pushed)
        add_in_memory(ir, LLVMBuildExtractValue(ir->builder, found, FOUND_THREAD, ""),
                      ir_word(ir, lowerer->gap + (1 + (uint64_t)lowerer->plan->cell_count) * sizeof(Cell)));
    store(ir, unit_id(ir->module), lowerer->frame);
}

/* Returns the counters for each of `counts`, in a function that has no frame. */
static GHashTable *insert_lookups(const Ir *ir, LLVMValueRef function, const GPtrArray *counts)
{
    g_autoptr(GHashTable) homes = homes_of(function, counts);
    GHashTable *counters = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_home = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < counts->len; i++) {
        LLVMBasicBlockRef home = g_hash_table_lookup(homes, counts->pdata[i]);
        if (!g_hash_table_contains(by_home, home))
            g_hash_table_insert(by_home, home,
                                LLVMBuildExtractValue(ir->builder, look_up(ir, home, false), FOUND_COUNTERS, ""));
        g_hash_table_insert(counters, counts->pdata[i], g_hash_table_lookup(by_home, home));
    }
    return counters;
}

static void regain(const Lowerer *lowerer, unsigned first_abandoned)
{
    LLVMValueRef arguments[] = {cell_address(lowerer, MIN(first_abandoned, lowerer->plan->cell_count)),
                                frame_end(lowerer)};
    call_runtime(lowerer->ir, "footpath_regain", arguments, 2);
}

/* Code without probes may have caught an exception or a longjmp, and left its callees' frames on the stack. */
static bool may_leave_frames(LLVMValueRef call)
{
    LLVMValueRef callee = callee_of(call);
    return is_real_call(call) && (!callee || !(function_is_probed(callee) || shim_is_library_function(callee)));
}

static void insert_epilogue(const Lowerer *lowerer, LLVMValueRef exit, bool looks_for_strays)
{
    const Ir *ir = lowerer->ir;
    LLVMValueRef thread = load_thread(ir);
    if (looks_for_strays) {
        LLVMValueRef top = load(ir, ir->pointer, thread);
        LLVMValueRef branch = ir_if_rare(ir, LLVMBuildICmp(ir->builder, LLVMIntNE, top, frame_end(lowerer), ""), exit);
        call_runtime(ir, "footpath_leave",
                     (LLVMValueRef[]){field(ir, lowerer->frame, -lowerer->gap), frame_end(lowerer)}, 2);
        ir_otherwise(ir, branch);
    }
    store(ir, field(ir, lowerer->frame, -lowerer->gap), thread);
}

static void store_cell(const Lowerer *lowerer, const CellStore *needed)
{
    const Ir *ir = lowerer->ir;
    if (needed->empty_first)
        store(ir, ir_word(ir, 0), cell_address(lowerer, needed->cell));
    if (level_is_wide(needed->level))
        store(ir, level_sum_cell(ir, needed->level), cell_address(lowerer, needed->cell + 1));
    store(ir, level_site_cell(ir, needed->level), cell_address(lowerer, needed->cell));
}

static void lower_count(const Lowerer *lowerer, LLVMValueRef call)
{
    const Ir *ir = lowerer->ir;
    LLVMValueRef first = LLVMGetOperand(call, COUNT_FIRST), sum = LLVMGetOperand(call, COUNT_SUM);
    if (LLVMIsNull(LLVMGetOperand(call, COUNT_AMOUNT)))
        return;
    LLVMValueRef counter = LLVMBuildGEP2(ir->builder, ir->word, lowerer->counters, &sum, 1, "");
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
        byte_offset(ir, lowerer->counters, LLVMBuildMul(builder, index, ir_word(ir, sizeof(Bucket)), ""));
    bucket = byte_offset(ir, bucket, table);

    LLVMValueRef misses = LLVMBuildICmp(builder, LLVMIntNE, load(ir, ir->word, bucket), path, "");
    LLVMValueRef branch = ir_if_rare(ir, misses, call);
    call_runtime(ir, "footpath_count_miss", (LLVMValueRef[]){unit_global(ir->module), table, path, bits, wide}, 5);
    ir_otherwise(ir, branch);
    add_in_memory(ir, field(ir, bucket, offsetof(Bucket, count)), ir_word(ir, 1));
}

static LLVMValueRef is_deep(const Lowerer *lowerer)
{
    const Ir *ir = lowerer->ir;
    if (options_settings()->mode == MODE_TRACE && !options_keep_frames())
        return trace_is_deep(ir);
    if (!lowerer->frame)
        return LLVMConstInt(ir->flag, 1, false);
    LLVMValueRef address = LLVMBuildPtrToInt(ir->builder, lowerer->frame, ir->word, "");
    LLVMValueRef depth = LLVMBuildAnd(ir->builder, address, ir_word(ir, FRAME_STORE_BYTES - DEEP_FRAME_BYTES), "");
    return LLVMBuildIsNotNull(ir->builder, depth, "");
}

static void lower_to_runtime(const Ir *ir, LLVMValueRef call, Placeholder kind)
{
    LLVMValueRef arguments[5] = {unit_global(ir->module)};
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        arguments[i + 1] = LLVMGetOperand(call, i);
    if (kind == PLACEHOLDER_COST_ENTER)
        LLVMReplaceAllUsesWith(call, ask_runtime(ir, "footpath_cost_enter", ir->word, arguments + 1, 1));
    else if (kind == PLACEHOLDER_CALLEE)
        call_runtime(ir, "footpath_count_callee", arguments, 1 + LLVMGetNumArgOperands(call));
    else
        call_runtime(ir, "footpath_cost_charge", arguments, G_N_ELEMENTS(arguments));
}

static void lower_placeholder(const Lowerer *lowerer, LLVMValueRef call, Placeholder kind)
{
    if (kind == PLACEHOLDER_COUNT) {
        lower_count(lowerer, call);
    } else if (kind == PLACEHOLDER_HASH) {
        lower_hash(lowerer, call);
    } else if (placeholder_is_for_traces(kind)) {
        lower_token(lowerer->ir, call, kind, lowerer->cursor, lowerer->frame);
    } else if (kind == PLACEHOLDER_IS_DEEP) {
        LLVMReplaceAllUsesWith(call, is_deep(lowerer));
    } else if (kind == PLACEHOLDER_COST_ENTER || kind == PLACEHOLDER_COST_CHARGE || kind == PLACEHOLDER_CALLEE) {
        lower_to_runtime(lowerer->ir, call, kind);
    } else if (kind == PLACEHOLDER_SWITCH_BACK && lowerer->frame) {
        regain(lowerer, lowerer->plan->cell_count);
    } else if (kind == PLACEHOLDER_REGAIN && lowerer->frame) {
        g_autoptr(GArray) levels = levels_of(call);
        regain(lowerer, cells_of_levels(levels));
    }
}

static void lower_instruction(const Lowerer *lowerer, LLVMValueRef instruction, bool looks_for_strays)
{
    ir_before(lowerer->ir, instruction);
    const GArray *stores = g_hash_table_lookup(lowerer->plan->stores, instruction);
    for (guint i = 0; stores && i < stores->len; i++)
        store_cell(lowerer, &g_array_index(stores, CellStore, i));
    if (lowerer->is_pushed && leaves_frame(instruction))
        insert_epilogue(lowerer, instruction, looks_for_strays);

    const Placeholder kind = placeholder_of(instruction);
    if (kind != PLACEHOLDER_NONE) {
        lower_placeholder(lowerer, instruction, kind);
        LLVMInstructionEraseFromParent(instruction);
    } else if (is_call(instruction)) {
        shim_set_bundle(instruction, NULL, 0);
    }
}

/* It has much the type of a handler, and its unit takes its address or leaves it to other units. */
static bool may_handle_signals(LLVMValueRef function)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    const bool may_take_signal =
        !LLVMCountParams(function) ||
        (LLVMCountParams(function) <= 3 && LLVMTypeOf(LLVMGetParam(function, 0)) == LLVMInt32TypeInContext(context));
    return LLVMGetReturnType(LLVMGlobalGetValueType(function)) == LLVMVoidTypeInContext(context) && may_take_signal &&
           (!LLVMGetFirstUse(function) || is_address_taken(function));
}

static void lower_function(const Ir *ir, LLVMValueRef function, LLVMValueRef cursor, bool optimizing)
{
    g_autoptr(GPtrArray) work = g_ptr_array_new(), counts = g_ptr_array_new();
    bool looks_for_strays = false;
    for (EACH_BLOCK(block, function)) {
        for (EACH_INSTRUCTION(instruction, block)) {
            const Placeholder kind = placeholder_of(instruction);
            if (kind == PLACEHOLDER_HASH ||
                (kind == PLACEHOLDER_COUNT && !LLVMIsNull(LLVMGetOperand(instruction, COUNT_AMOUNT))))
                g_ptr_array_add(counts, instruction);
            looks_for_strays |= may_leave_frames(instruction) && !leaves_frame(instruction);
            if (is_call(instruction) || leaves_frame(instruction))
                g_ptr_array_add(work, instruction);
        }
    }
    g_auto(CellPlan) plan = cell_plan_of(function);
    const uint64_t gap = may_handle_signals(function) ? LEAF_CELLS * sizeof(Cell) : 0;
    const bool is_pushed = plan.cell_count && (gap || !optimizing || !plan.is_leaf || plan.cell_count >= LEAF_CELLS);
    Lowerer lowerer = {ir, function, &plan, NULL, cursor, NULL, is_pushed, gap};
    g_autoptr(GHashTable) lookups = !plan.cell_count && counts->len ? insert_lookups(ir, function, counts) : NULL;
    if (plan.cell_count)
        insert_prologue(&lowerer);
    const bool has_probes = counts->len || plan.cell_count || cursor;
    /* Link-time optimisation may look at it again. */
    if (has_probes)
        shim_admit_effects(function, true);
    for (guint i = 0; i < work->len; i++) {
        lowerer.counters = lookups ? g_hash_table_lookup(lookups, work->pdata[i]) : lowerer.counters;
        lower_instruction(&lowerer, work->pdata[i], looks_for_strays);
    }
    if (optimizing && has_probes) {
        pin_wide_constants(ir, function);
        insert_breaks(ir, function);
    }
}

void lower_probes(const Ir *ir, bool optimizing)
{
    g_autoptr(GHashTable) cursors = cursors_give(ir, optimizing);
    for (EACH_FUNCTION(function, ir->module))
        if (!LLVMIsDeclaration(function))
            lower_function(ir, function, g_hash_table_lookup(cursors, function), optimizing);
    placeholders_undeclare(ir->module);
}
