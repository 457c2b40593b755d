#include "llvm/frames/writer.h"

#include "abi/cells.h"
#include "abi/files.h"
#include "llvm/emit/access.h"
#include "llvm/emit/placeholders.h"
#include "llvm/emit/runtime.h"
#include "llvm/emit/unit.h"
#include "llvm/frames/cell_plan.h"

struct FrameWriter {
    const Ir *ir;
    LLVMValueRef function;
    CellPlan plan;
    LLVMValueRef frame; /* Null if the function has none. */
    bool is_pushed;     /* A leaf writes its frame above the top, and leaves the top alone. */
    uint64_t gap;       /* The bytes above the top that a signal handler leaves to such a leaf. */
    bool looks_for_abandoned;
};

static LLVMValueRef cell_address(const FrameWriter *writer, unsigned cell)
{
    return probe_field(writer->ir, writer->frame, (1 + (uint64_t)cell) * sizeof(Cell));
}

static LLVMValueRef frame_end(const FrameWriter *writer)
{
    return cell_address(writer, writer->plan.cell_count);
}

LLVMValueRef frame_begin(FrameWriter *writer)
{
    const Ir *ir = writer->ir;
    LLVMValueRef found = look_up_thread(ir, LLVMGetEntryBasicBlock(writer->function), true);
    LLVMValueRef counters = LLVMBuildExtractValue(ir->builder, found, FOUND_COUNTERS, "");
    writer->frame = probe_field(ir, LLVMBuildExtractValue(ir->builder, found, FOUND_TOP, ""), writer->gap);
    /* The top moves first, so that a signal handler's frames go above this one. */
    if (writer->is_pushed)
        add_in_memory(ir, LLVMBuildExtractValue(ir->builder, found, FOUND_THREAD, ""),
                      ir_word(ir, writer->gap + (1 + (uint64_t)writer->plan.cell_count) * sizeof(Cell)));
    probe_store(ir, unit_id(ir->module), writer->frame);
    return counters;
}

static void regain(const FrameWriter *writer, unsigned first_abandoned)
{
    LLVMValueRef arguments[] = {cell_address(writer, MIN(first_abandoned, writer->plan.cell_count)), frame_end(writer)};
    call_runtime(writer->ir, "footpath_regain", arguments, 2);
}

/* Code without probes may have caught an exception or a longjmp, and left its callees' frames on the stack. */
static bool may_leave_frames(LLVMValueRef call)
{
    LLVMValueRef callee = callee_of(call);
    return is_real_call(call) && (!callee || !(function_is_probed(callee) || shim_is_library_function(callee)));
}

static void insert_epilogue(const FrameWriter *writer, LLVMValueRef exit)
{
    const Ir *ir = writer->ir;
    LLVMValueRef thread = ir_assemble(ir, ir->target->load_thread, ir->pointer, NULL, 0);
    if (writer->looks_for_abandoned) {
        LLVMValueRef top = probe_load(ir, ir->pointer, thread);
        LLVMValueRef branch = ir_if_rare(ir, LLVMBuildICmp(ir->builder, LLVMIntNE, top, frame_end(writer), ""), exit);
        call_runtime(ir, "footpath_leave",
                     (LLVMValueRef[]){probe_field(ir, writer->frame, -writer->gap), frame_end(writer)}, 2);
        ir_otherwise(ir, branch);
    }
    probe_store(ir, probe_field(ir, writer->frame, -writer->gap), thread);
}

static void store_cell(const FrameWriter *writer, const CellStore *needed)
{
    const Ir *ir = writer->ir;
    if (needed->empty_first)
        probe_store(ir, ir_word(ir, 0), cell_address(writer, needed->cell));
    if (frame_state_is_wide(needed->state))
        probe_store(ir, sum_cell(ir, needed->state), cell_address(writer, needed->cell + 1));
    probe_store(ir, site_cell(ir, needed->state), cell_address(writer, needed->cell));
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

FrameWriter *frame_writer_new(const Ir *ir, LLVMValueRef function, bool optimizing)
{
    FrameWriter *writer = g_new(FrameWriter, 1);
    const CellPlan plan = cell_plan_of(function);
    const uint64_t gap = may_handle_signals(function) ? LEAF_CELLS * sizeof(Cell) : 0;
    const bool is_pushed = plan.cell_count && (gap || !optimizing || !plan.is_leaf || plan.cell_count >= LEAF_CELLS);
    *writer = (FrameWriter){ir, function, plan, NULL, is_pushed, gap, false};
    for (EACH_BLOCK(block, function))
        for (EACH_INSTRUCTION(instruction, block))
            if (is_pushed && !writer->looks_for_abandoned)
                writer->looks_for_abandoned = may_leave_frames(instruction) && !leaves_frame(instruction);
    return writer;
}

void frame_writer_free(FrameWriter *writer)
{
    cell_plan_clear(&writer->plan);
    g_free(writer);
}

bool frame_is_needed(const FrameWriter *writer)
{
    return writer->plan.cell_count;
}

bool frame_may_change_at(LLVMValueRef instruction)
{
    return is_call(instruction) || leaves_frame(instruction);
}

void frame_update(const FrameWriter *writer, LLVMValueRef instruction)
{
    const GArray *stores = g_hash_table_lookup(writer->plan.stores, instruction);
    for (guint i = 0; stores && i < stores->len; i++)
        store_cell(writer, &g_array_index(stores, CellStore, i));
    if (writer->is_pushed && leaves_frame(instruction))
        insert_epilogue(writer, instruction);
}

void frame_regain(const FrameWriter *writer, LLVMValueRef placeholder)
{
    g_autoptr(GArray) states = placeholder_of(placeholder) == PLACEHOLDER_REGAIN ? frame_states_of(placeholder) : NULL;
    if (writer->frame)
        regain(writer, states ? cells_of_states(states) : writer->plan.cell_count);
}

LLVMValueRef frame_is_deep(const FrameWriter *writer)
{
    const Ir *ir = writer->ir;
    if (!writer->frame)
        return LLVMConstInt(ir->flag, 1, false);
    LLVMValueRef address = LLVMBuildPtrToInt(ir->builder, writer->frame, ir->word, "");
    LLVMValueRef depth = LLVMBuildAnd(ir->builder, address, ir_word(ir, FRAME_STORE_BYTES - DEEP_FRAME_BYTES), "");
    return LLVMBuildIsNotNull(ir->builder, depth, "");
}

/* One array serves all of a function's probes. */
static LLVMValueRef room_for_cells(const Ir *ir, LLVMValueRef function, unsigned count)
{
    static const char flag[] = "footpath.cells";
    LLVMValueRef room = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
    if (!has_metadata(room, flag))
        room = add_flag_metadata(ir_variable(ir, function, ir->word), flag);
    if (constant_operand(room, 0) < count)
        LLVMSetOperand(room, 0, ir_word(ir, count));
    return room;
}

LLVMValueRef frame_room_for_copy(const FrameWriter *writer, LLVMValueRef placeholder)
{
    g_autoptr(GArray) states = frame_states_of(placeholder);
    return room_for_cells(writer->ir, writer->function, 1 + cells_of_states(states));
}

FrameCopy frame_copy(const FrameWriter *writer, LLVMValueRef placeholder, LLVMValueRef room)
{
    const Ir *ir = writer->ir;
    g_autoptr(GArray) states = frame_states_of(placeholder);
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    g_ptr_array_add(cells, unit_id(ir->module));
    for (guint i = 0; i < states->len; i++) {
        const FrameState state = g_array_index(states, FrameState, i);
        g_ptr_array_add(cells, site_cell(ir, state));
        if (frame_state_is_wide(state))
            g_ptr_array_add(cells, sum_cell(ir, state));
    }
    for (guint i = 0; i < cells->len; i++)
        LLVMBuildStore(ir->builder, cells->pdata[i],
                       LLVMBuildGEP2(ir->builder, ir->word, room, (LLVMValueRef[]){ir_word(ir, i)}, 1, ""));
    return (FrameCopy){writer->frame ? writer->frame : LLVMConstNull(ir->pointer), room, ir_word(ir, cells->len)};
}
