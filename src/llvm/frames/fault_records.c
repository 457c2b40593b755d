#include "llvm/frames/fault_records.h"

#include "abi/cells.h"
#include "mapping/fault_record.h"
#include "mapping/options.h"
#include "llvm/emit/unit.h"
#include "llvm/shim/hooks.h"

typedef struct {
    FaultStep kind;
    unsigned index;
    uint64_t argument, addend;
} PlannedStep;

typedef struct {
    PlannedStep step;
    PlannedStep otherwise; /* If the sum cannot be found. */
    LLVMValueRef sum;      /* Or null. */
    uint32_t marker;       /* Which keeps that alive past the instruction. */
} PlannedFrame;

struct FaultPlan {
    unsigned frame_cells;
    unsigned count;
    PlannedFrame frames[];
};

/* The plans are needed again after the last pass. */
static struct {
    uint32_t tag;
    GPtrArray *plans;
    uint32_t marker_count;
} table;

static const char plan_kind[] = "footpath.plan";

static PlannedFrame plan_frame(const FaultFrame *frame, FrameState held, unsigned cell)
{
    const FrameState state = frame_state_simplified(frame->state);
    const PlannedStep at_place = {held.cell ? FAULT_KEEP_CELL : FAULT_CELL, held.cell ? cell : 0, frame->place.cell, 0};
    const int64_t difference = (int64_t)(state.cell - held.cell);
    PlannedStep step = {frame->is_wide ? FAULT_WIDE_SUM : FAULT_SUM, 0, state.cell, state.offset};
    if (!frame->has_path)
        step = at_place;
    else if (!state.sum && !frame->is_wide)
        step.kind = FAULT_CELL;
    else if (!frame->is_wide && held.sum == state.sum && !frame_state_is_wide(held))
        step = (PlannedStep){FAULT_MOVE_CELL, cell, (uint64_t)difference << 1 ^ (difference < 0 ? UINT64_MAX : 0), 0};
    return (PlannedFrame){step, at_place, step.kind == FAULT_SUM || step.kind == FAULT_WIDE_SUM ? state.sum : NULL, 0};
}

FaultPlan *fault_plan_new(const GArray *frames, const FrameState *cells, unsigned cell_count)
{
    g_autofree FaultPlan *plan = g_malloc(sizeof *plan + frames->len * sizeof *plan->frames);
    plan->frame_cells = cell_count && cells[0].cell ? FRAME_HEADER_CELLS + cell_count : 0;
    plan->count = frames->len;
    unsigned cell = 0;
    for (guint depth = 0; depth < frames->len; depth++) {
        const FaultFrame *frame = &g_array_index(frames, FaultFrame, depth);
        plan->frames[depth] = plan_frame(frame, cell < cell_count ? cells[cell] : (FrameState){0}, cell);
        cell += frame->is_wide ? 2 : 1;
    }
    /* A step makes at most one cell more than its frame has. */
    return cell_count <= MAX_FAULT_CELLS && cell + frames->len <= MAX_FAULT_CELLS ? g_steal_pointer(&plan) : NULL;
}

static unsigned metadata_kind(const Ir *ir, const char *name)
{
    return LLVMGetMDKindIDInContext(ir->context, name, (unsigned)strlen(name));
}

void fault_plan_attach(const Ir *ir, LLVMValueRef instruction, const FaultPlan *plan)
{
    table.plans = table.plans ? table.plans : g_ptr_array_new();
    LLVMMetadataRef number = LLVMValueAsMetadata(ir_word(ir, table.plans->len));
    g_ptr_array_add(table.plans, g_memdup2(plan, sizeof *plan + plan->count * sizeof *plan->frames));
    LLVMSetMetadata(instruction, metadata_kind(ir, plan_kind),
                    LLVMMetadataAsValue(ir->context, LLVMMDNodeInContext2(ir->context, &number, 1)));
}

static FaultPlan *plan_of(LLVMValueRef instruction, unsigned kind)
{
    LLVMValueRef node = LLVMHasMetadata(instruction) ? LLVMGetMetadata(instruction, kind) : NULL;
    return node ? table.plans->pdata[constant_operand(node, 0)] : NULL;
}

/*
 * A marker follows the last instruction that relies on a sum, before a call or the end of the block. Another, which
 * nothing refers to, keeps the sum from being computed late.
 */
static void insert_markers(LLVMBasicBlockRef block, unsigned kind, GHashTable *markers)
{
    g_hash_table_remove_all(markers);
    for (LLVMValueRef at = LLVMGetLastInstruction(block); at; at = LLVMGetPreviousInstruction(at)) {
        FaultPlan *plan = plan_of(at, kind);
        if (is_real_call(at))
            g_hash_table_remove_all(markers);
        else if (!LLVMIsAPHINode(at) && g_hash_table_contains(markers, at))
            shim_insert_marker(LLVMGetNextInstruction(at), at, ++table.marker_count);
        for (unsigned i = 0; plan && i < plan->count; i++) {
            LLVMValueRef sum = plan->frames[i].sum;
            if (sum && !g_hash_table_contains(markers, sum)) {
                g_hash_table_insert(markers, sum, GUINT_TO_POINTER(++table.marker_count));
                shim_insert_marker(LLVMGetNextInstruction(at), sum, table.marker_count);
            }
            plan->frames[i].marker = GPOINTER_TO_UINT(g_hash_table_lookup(markers, sum));
        }
    }
}

void fault_records_finish(const Ir *ir)
{
    table.tag = fault_tag(LLVMConstIntGetZExtValue(unit_id(ir->module)));
    const unsigned kind = metadata_kind(ir, plan_kind);
    g_autoptr(GHashTable) markers = g_hash_table_new(NULL, NULL);
    for (EACH_FUNCTION(function, ir->module))
        for (EACH_BLOCK(block, function))
            insert_markers(block, kind, markers);
    shim_carry_plans(ir->module, plan_kind);
}

/* As "pcsections" metadata, with which LLVM lists an instruction's address and then the record. */
static LLVMMetadataRef end_record(LLVMContextRef context, GByteArray *record)
{
    g_autoptr(GBytes) bytes = fault_record_end(record);
    LLVMMetadataRef data = LLVMValueAsMetadata(
        LLVMConstStringInContext2(context, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), true));
    LLVMMetadataRef parts[] = {LLVMMDStringInContext2(context, PROBE_FAULT_SECTION, sizeof PROBE_FAULT_SECTION - 1),
                               LLVMMDNodeInContext2(context, &data, 1)};
    return LLVMMDNodeInContext2(context, parts, G_N_ELEMENTS(parts));
}

static void put_frame(GByteArray *record, const PlannedFrame *frame, const MarkedValue *values, size_t count)
{
    const PlannedStep *step = &frame->step;
    const MarkedValue *sum = NULL;
    for (size_t i = 0; frame->marker && i < count; i++)
        sum = values[i].marker == frame->marker ? &values[i] : sum;
    if (step->kind == FAULT_WIDE_SUM && !frame->marker) {
        fault_record_wide_path(record, step->argument, step->addend);
    } else if (!frame->marker || !sum) {
        step = frame->marker ? &frame->otherwise : step;
        fault_record_step(record, step->kind, step->index, step->argument);
    } else {
        fault_record_step(record, step->kind, sum->dwarf_register, step->argument);
        fault_record_number(record, sum->is_in_memory ? (uint64_t)sum->offset + 1 : 0);
        if (step->kind == FAULT_WIDE_SUM)
            fault_record_number(record, step->addend);
    }
}

LLVMMetadataRef hook_fault_record(LLVMContextRef context, uint64_t number, const MarkedValue *values, size_t count)
{
    const FaultPlan *plan = table.plans->pdata[number];
    GByteArray *record = fault_record_begin(table.tag, plan->frame_cells);
    for (unsigned i = 0; i < plan->count; i++)
        put_frame(record, &plan->frames[i], values, count);
    return end_record(context, record);
}

void fault_record_attach_to_function(const Ir *ir, LLVMValueRef function, const Function *source)
{
    GByteArray *record = fault_record_begin(fault_tag(LLVMConstIntGetZExtValue(unit_id(ir->module))), 0);
    fault_record_step(record, FAULT_IN_FUNCTION, 0, frame_state_at(source, 0).cell);
    LLVMGlobalSetMetadata(function, metadata_kind(ir, "pcsections"), end_record(ir->context, record));
}

bool fault_records_fit(LLVMModuleRef module)
{
    static const char name[] = "Code Model";
    return options_make_machine_code() && !LLVMGetModuleFlag(module, name, sizeof name - 1);
}
