#include "llvm/probes/lower.h"

#include "abi/files.h"
#include "llvm/probes/cell_plan.h"
#include "llvm/probes/unit.h"

typedef struct {
    const Ir *ir;
    LLVMValueRef function;
    const CellPlan *plan;
    LLVMValueRef counters; /* Loaded once, on entry. */
    LLVMValueRef frame;    /* Null if the function pushes none. */
} Lowerer;

static LLVMValueRef byte_offset(const Ir *ir, LLVMValueRef base, LLVMValueRef offset)
{
    return LLVMBuildGEP2(ir->builder, ir->byte, base, &offset, 1, "");
}

static LLVMValueRef field(const Ir *ir, LLVMValueRef base, uint64_t offset)
{
    return byte_offset(ir, base, ir_word(ir, offset));
}

/* Volatile, since a reader or a signal handler may look at any moment. */
static LLVMValueRef keep_in_order(LLVMValueRef access)
{
    LLVMSetVolatile(access, true);
    return add_flag_metadata(access, "nosanitize");
}

static LLVMValueRef load(const Ir *ir, LLVMTypeRef type, LLVMValueRef address)
{
    return keep_in_order(LLVMBuildLoad2(ir->builder, type, address, ""));
}

static void store(const Ir *ir, LLVMValueRef value, LLVMValueRef address)
{
    keep_in_order(LLVMBuildStore(ir->builder, value, address));
}

static LLVMValueRef assemble(const Ir *ir, LLVMTypeRef type, const char *code, const char *constraints, LLVMValueRef *arguments)
{
    LLVMValueRef assembly = LLVMGetInlineAsm(type, code, strlen(code), constraints, strlen(constraints), true, false,
                                             LLVMInlineAsmDialectATT, false);
    LLVMValueRef call = LLVMBuildCall2(ir->builder, type, assembly, arguments, LLVMCountParamTypes(type), "");
    return add_flag_metadata(call, "nosanitize");
}

/* In assembly, since LLVM would keep the thread's address across a call that may come back on another thread. */
static LLVMValueRef load_thread(const Ir *ir)
{
    return assemble(ir, LLVMFunctionType(ir->pointer, NULL, 0, false),
                    "movq footpath_thread@gottpoff(%rip), $0\n\tmovq %fs:($0), $0", "=r", NULL);
}

/* One instruction at every -O level, so that a signal handler cannot come between the load and the store. */
static void add_to_counter(const Ir *ir, LLVMValueRef counter, LLVMValueRef amount)
{
    const bool is_one = amount == ir_word(ir, 1);
    LLVMTypeRef parameters[] = {ir->pointer, ir->word};
    LLVMValueRef call = assemble(ir, LLVMFunctionType(ir->nothing, parameters, is_one ? 1 : 2, false),
                                 is_one ? "incq $0" : "addq $1, $0", is_one ? "=*m,~{flags}" : "=*m,er,~{flags}",
                                 (LLVMValueRef[]){counter, amount});
    static const char name[] = "elementtype";
    LLVMAddCallSiteAttribute(call, 1, LLVMCreateTypeAttribute(ir->context, LLVMGetEnumAttributeKindForName(name, sizeof name - 1), ir->word));
}

static LLVMValueRef cell_address(const Lowerer *lowerer, unsigned cell)
{
    return field(lowerer->ir, lowerer->frame, (1 + (uint64_t)cell) * sizeof(Cell));
}

static LLVMValueRef frame_end(const Lowerer *lowerer)
{
    return cell_address(lowerer, lowerer->plan->cell_count);
}

static void insert_prologue(Lowerer *lowerer)
{
    const Ir *ir = lowerer->ir;
    LLVMValueRef body = shim_after_allocas(lowerer->function), unit = unit_global(ir->module);
    LLVMBasicBlockRef again = shim_split_block(body);
    ir_before(ir, body);
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
    LLVMValueRef thread = load_thread(ir);
    LLVMValueRef entry = byte_offset(ir, thread, load(ir, ir->word, unit));
    LLVMValueRef top = load(ir, ir->pointer, thread);
    LLVMValueRef limit = load(ir, ir->pointer, field(ir, entry, offsetof(ProbeEntry, limit)));
    LLVMValueRef branch = ir_if_rare(ir, LLVMBuildICmp(ir->builder, LLVMIntUGE, top, limit, ""), body);
    call_runtime(ir, "footpath_enter", &unit, 1);
    LLVMSetSuccessor(LLVMGetBasicBlockTerminator(LLVMGetSuccessor(branch, 0)), 0, again);

    ir_before(ir, body);
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
    lowerer->counters = load(ir, ir->pointer, entry);
    if (!lowerer->plan->cell_count)
        return;
    /* The top moves first, so that a signal handler's frames go above this one. */
    lowerer->frame = top;
    store(ir, frame_end(lowerer), thread);
    store(ir, unit_id(ir->module), top);
}

static void regain(const Lowerer *lowerer, unsigned first_abandoned)
{
    LLVMValueRef arguments[] = {cell_address(lowerer, MIN(first_abandoned, lowerer->plan->cell_count)), frame_end(lowerer)};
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
        ir_if_rare(ir, LLVMBuildICmp(ir->builder, LLVMIntNE, top, frame_end(lowerer), ""), exit);
        LLVMBasicBlockRef slow = LLVMGetInsertBlock(ir->builder);
        LLVMValueRef arguments[] = {lowerer->frame, lowerer->frame};
        call_runtime(ir, "footpath_regain", arguments, 2);
        /* The runtime has popped the frame, from whichever stack it was on. */
        ir_before(ir, LLVMGetBasicBlockTerminator(shim_split_edge(LLVMGetPreviousBasicBlock(slow), LLVMGetInstructionParent(exit))));
    }
    store(ir, lowerer->frame, thread);
}

static void store_cell(const Lowerer *lowerer, const CellStore *needed)
{
    const Ir *ir = lowerer->ir;
    LLVMValueRef value = ir_word(ir, needed->level.cell), added = needed->level.sum;
    LLVMValueRef kind_bits = ir_word(ir, CELL_KIND_BITS);
    if (needed->empty_first)
        store(ir, ir_word(ir, 0), cell_address(lowerer, needed->cell));
    if (level_is_wide(needed->level)) {
        LLVMValueRef low = LLVMBuildOr(ir->builder, LLVMBuildShl(ir->builder, added, kind_bits, ""), ir_word(ir, CELL_SUM), "");
        store(ir, low, cell_address(lowerer, needed->cell + 1));
        added = LLVMBuildLShr(ir->builder, added, ir_word(ir, CELL_PAYLOAD_BITS), "");
    }
    if (added)
        value = LLVMBuildAdd(ir->builder, LLVMBuildShl(ir->builder, added, kind_bits, ""), value, "");
    store(ir, value, cell_address(lowerer, needed->cell));
}

static void lower_count(const Lowerer *lowerer, LLVMValueRef call)
{
    const Ir *ir = lowerer->ir;
    LLVMValueRef first = LLVMGetOperand(call, 0), sum = LLVMGetOperand(call, 1);
    if (LLVMIsNull(LLVMGetOperand(call, 2)))
        return;
    LLVMValueRef counter = LLVMBuildGEP2(ir->builder, ir->word, lowerer->counters, &sum, 1, "");
    add_to_counter(ir, LLVMBuildGEP2(ir->builder, ir->word, counter, &first, 1, ""), LLVMGetOperand(call, 2));
}

static void lower_hash(const Lowerer *lowerer, LLVMValueRef call)
{
    const Ir *ir = lowerer->ir;
    LLVMBuilderRef builder = ir->builder;
    LLVMValueRef table = LLVMGetOperand(call, 0), path = LLVMGetOperand(call, 2);
    LLVMValueRef hash = LLVMBuildMul(builder, path, ir_word(ir, BUCKET_MULTIPLIER), "");
    LLVMValueRef index = LLVMBuildLShr(builder, hash, LLVMBuildSub(builder, ir_word(ir, 64), LLVMGetOperand(call, 1), ""), "");
    LLVMValueRef bucket = byte_offset(ir, lowerer->counters, LLVMBuildMul(builder, index, ir_word(ir, sizeof(Bucket)), ""));
    bucket = byte_offset(ir, bucket, table);

    LLVMValueRef misses = LLVMBuildICmp(builder, LLVMIntNE, load(ir, ir->word, bucket), path, "");
    LLVMValueRef branch = ir_if_rare(ir, misses, call);
    call_runtime(ir, "footpath_count_miss", (LLVMValueRef[]){unit_global(ir->module), table, bucket, path}, 4);
    ir_before(ir, LLVMGetBasicBlockTerminator(shim_split_edge(LLVMGetInstructionParent(branch), LLVMGetSuccessor(branch, 1))));
    add_to_counter(ir, field(ir, bucket, offsetof(Bucket, count)), ir_word(ir, 1));
}

static LLVMValueRef is_deep(const Lowerer *lowerer)
{
    const Ir *ir = lowerer->ir;
    if (!lowerer->frame)
        return LLVMConstInt(ir->flag, 1, false);
    LLVMValueRef address = LLVMBuildPtrToInt(ir->builder, lowerer->frame, ir->word, "");
    LLVMValueRef depth = LLVMBuildAnd(ir->builder, address, ir_word(ir, FRAME_STORE_BYTES - DEEP_FRAME_BYTES), "");
    return LLVMBuildIsNotNull(ir->builder, depth, "");
}

static void lower_placeholder(const Lowerer *lowerer, LLVMValueRef call, Placeholder kind)
{
    if (kind == PLACEHOLDER_COUNT) {
        lower_count(lowerer, call);
    } else if (kind == PLACEHOLDER_HASH) {
        lower_hash(lowerer, call);
    } else if (kind == PLACEHOLDER_IS_DEEP) {
        LLVMReplaceAllUsesWith(call, is_deep(lowerer));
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
    if (lowerer->frame && leaves_frame(instruction))
        insert_epilogue(lowerer, instruction, looks_for_strays);

    const Placeholder kind = placeholder_of(instruction);
    if (kind != PLACEHOLDER_NONE) {
        lower_placeholder(lowerer, instruction, kind);
        LLVMInstructionEraseFromParent(instruction);
    } else if (is_call(instruction)) {
        shim_set_bundle(instruction, NULL, 0);
    }
}

static void lower_function(const Ir *ir, LLVMValueRef function)
{
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    bool counts = false, looks_for_strays = false;
    for (EACH_BLOCK(block, function)) {
        for (EACH_INSTRUCTION(instruction, block)) {
            const Placeholder kind = placeholder_of(instruction);
            counts |= kind == PLACEHOLDER_COUNT || kind == PLACEHOLDER_HASH;
            looks_for_strays |= may_leave_frames(instruction) && !leaves_frame(instruction);
            if (is_call(instruction) || leaves_frame(instruction))
                g_ptr_array_add(work, instruction);
        }
    }
    g_auto(CellPlan) plan = cell_plan_of(function);
    Lowerer lowerer = {ir, function, &plan, NULL, NULL};
    if (counts || plan.cell_count) {
        insert_prologue(&lowerer);
        /* Link-time optimisation may look at it again. */
        shim_admit_effects(function, true);
    }
    for (guint i = 0; i < work->len; i++)
        lower_instruction(&lowerer, work->pdata[i], looks_for_strays);
}

void lower_probes(const Ir *ir)
{
    for (EACH_FUNCTION(function, ir->module))
        if (!LLVMIsDeclaration(function))
            lower_function(ir, function);
    placeholders_undeclare(ir->module);
}
