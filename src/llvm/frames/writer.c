#include "llvm/frames/writer.h"

#include "abi/cells.h"
#include "mapping/options.h"
#include "llvm/emit/access.h"
#include "llvm/emit/lookups.h"
#include "llvm/emit/placeholders.h"
#include "llvm/emit/runtime.h"
#include "llvm/emit/unit.h"
#include "llvm/frames/cell_plan.h"
#include "llvm/frames/region.h"

struct FrameWriter {
    const Ir *ir;
    LLVMValueRef function;
    CellPlan plan;
    LLVMValueRef top;   /* A variable with the frame's top; null if the function has no frame. */
    uint64_t bytes;     /* From that down to the frame's start. A leaf's frame starts at the top, and is not pushed. */
    uint64_t gap;       /* The bytes below the frame that a signal handler leaves to such a leaf. */
    GHashTable *framed; /* The calls and returns at which it has the frame. */
    GHashTable *attached_starts;
};

static LLVMValueRef load_top(const FrameWriter *writer)
{
    return LLVMBuildLoad2(writer->ir->builder, writer->ir->pointer, writer->top, "");
}

static LLVMValueRef frame_field(const FrameWriter *writer, uint64_t cell)
{
    return probe_field(writer->ir, load_top(writer), cell * sizeof(Cell) - writer->bytes - TOP_BIAS);
}

static LLVMValueRef cell_address(const FrameWriter *writer, unsigned cell)
{
    return frame_field(writer, FRAME_HEADER_CELLS + (uint64_t)cell);
}

/* The top moves first, so that a signal handler's frames go above this one. */
static void begin_frame(const FrameWriter *writer, LLVMValueRef before)
{
    const Ir *ir = writer->ir;
    const Target *target = ir->target;
    const uint64_t pushed = writer->gap + writer->bytes;
    LLVMValueRef sizes[] = {ir_word(ir, pushed), ir_word(ir, writer->bytes)};
    const Assembly push = pushed < SMALL_FRAME_BYTES ? target->push_frame : target->push_large;
    LLVMValueRef top = pushed ? assemble_with_thread(ir, before, push, ir->pointer, sizes, G_N_ELEMENTS(sizes))
                              : assemble_with_thread(ir, NULL, target->place_leaf, ir->pointer, NULL, 0);
    LLVMBuildStore(ir->builder, top, writer->top);
    probe_store(ir, unit_id(ir->module), frame_field(writer, FRAME_HEADER_CELLS - 1));
}

static void store_cell(const FrameWriter *writer, const CellStore *needed)
{
    const Ir *ir = writer->ir;
    if (needed->empty_first)
        probe_store(ir, ir_word(ir, IDLE_CELL), cell_address(writer, needed->cell));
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

static unsigned role_for_top(LLVMValueRef instruction, const void *context)
{
    const FrameWriter *writer = context;
    const CellWork *work = g_hash_table_lookup(writer->plan.work, instruction);
    const bool is_framed = g_hash_table_contains(writer->framed, instruction);
    const bool uses = (work && work->stores->len) ||
                      (is_framed && (leaves_frame(instruction) || placeholder_of(instruction) == PLACEHOLDER_REGAIN));
    if (LLVMIsAStoreInst(instruction) && LLVMGetOperand(instruction, 1) == writer->top)
        return SETS_VALUE;
    return (uses ? USES_VALUE : 0) | (is_framed && is_real_call(instruction) ? SPOILS_VALUE : 0);
}

static void find_frame_after_calls(const FrameWriter *writer)
{
    const Ir *ir = writer->ir;
    LLVMTypeRef pair = LLVMStructTypeInContext(ir->context, (LLVMTypeRef[]){ir->pointer, ir->pointer}, 2, false);
    g_autoptr(GPtrArray) places = place_lookups(writer->function, role_for_top, writer, true);
    for (guint i = 0; i < places->len; i++) {
        ir_before(ir, places->pdata[i]);
        LLVMValueRef found = assemble_with_thread(ir, places->pdata[i], ir->target->find_frame, pair,
                                                  (LLVMValueRef[]){ir_word(ir, writer->bytes)}, 1);
        LLVMBuildStore(ir->builder, LLVMBuildExtractValue(ir->builder, found, 0, ""), writer->top);
    }
}

static void give_frame(FrameWriter *writer, const FrameRegion *region, FrameOptions options)
{
    const Ir *ir = writer->ir;
    const unsigned cells = FRAME_HEADER_CELLS + writer->plan.cell_count;
    writer->gap = may_handle_signals(writer->function) ? LEAF_CELLS * sizeof(Cell) : 0;
    if (writer->gap || !options.optimizing || !writer->plan.is_leaf || cells > LEAF_CELLS)
        writer->bytes = cells * sizeof(Cell);
    writer->top = ir_variable(ir, writer->function, ir->pointer);
    for (EACH_BLOCK(block, writer->function))
        for (EACH_INSTRUCTION(instruction, block))
            if ((is_call(instruction) || LLVMIsAReturnInst(instruction)) &&
                g_hash_table_contains(region->blocks, block))
                g_hash_table_add(writer->framed, instruction);
    bool can_return = false;
    for (EACH_BLOCK(block, writer->function))
        can_return |= LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block)) != NULL;
    for (guint i = 0; i < region->starts->len; i++) {
        LLVMBasicBlockRef block = region->starts->pdata[i];
        LLVMValueRef first = block == LLVMGetEntryBasicBlock(writer->function) ? shim_after_allocas(writer->function)
                                                                               : shim_first_insertion_point(block);
        LLVMValueRef before = LLVMGetPreviousInstruction(first);
        ir_before(ir, first);
        LLVMSetCurrentDebugLocation2(ir->builder, NULL);
        begin_frame(writer, first);
        if (!writer->bytes || !can_return || g_str_equal(name_of(writer->function), "_start"))
            g_hash_table_add(writer->attached_starts,
                             before ? LLVMGetNextInstruction(before) : LLVMGetFirstInstruction(block));
    }
    if (options.spares_stack && !writer->gap && writer->bytes && writer->bytes < SMALL_FRAME_BYTES)
        find_frame_after_calls(writer);
}

FrameWriter *frame_writer_new(const Ir *ir, LLVMValueRef function, FrameOptions options)
{
    FrameRegion region = region_of(function, options.optimizing && options_use(TECHNIQUE_LATE_FRAMES));
    FrameWriter *writer = g_new(FrameWriter, 1);
    *writer = (FrameWriter){
        .ir = ir,
        .function = function,
        .plan = cell_plan_of(function, region.blocks, options.faults),
        .framed = g_hash_table_new(NULL, NULL),
        .attached_starts = g_hash_table_new(NULL, NULL),
    };
    if (writer->plan.cell_count)
        give_frame(writer, &region, options);
    region_clear(&region);
    const Function *source = options.faults ? fault_sites_function(options.faults, function) : NULL;
    if (source)
        fault_record_attach_to_function(ir, function, source);
    return writer;
}

void frame_writer_free(FrameWriter *writer)
{
    cell_plan_clear(&writer->plan);
    g_hash_table_unref(writer->framed);
    g_hash_table_unref(writer->attached_starts);
    g_free(writer);
}

bool frame_is_needed(const FrameWriter *writer)
{
    return writer->top;
}

bool frame_needs_counters_at(const FrameWriter *writer, LLVMValueRef instruction)
{
    return g_hash_table_contains(writer->attached_starts, instruction);
}

bool frame_may_change_at(const FrameWriter *writer, LLVMValueRef instruction)
{
    return g_hash_table_contains(writer->plan.work, instruction);
}

void frame_update(const FrameWriter *writer, LLVMValueRef instruction)
{
    const Ir *ir = writer->ir;
    const CellWork *work = g_hash_table_lookup(writer->plan.work, instruction);
    if (!work)
        return;
    for (guint i = 0; i < work->stores->len; i++)
        store_cell(writer, &g_array_index(work->stores, CellStore, i));
    if (work->fault)
        fault_plan_attach(ir, instruction, work->fault);
    if (writer->bytes && g_hash_table_contains(writer->framed, instruction) && leaves_frame(instruction)) {
        LLVMValueRef arguments[] = {ir_word(ir, writer->gap + writer->bytes), load_top(writer),
                                    ir_word(ir, writer->bytes | writer->gap << POP_GAP_SHIFT)};
        assemble_with_thread(ir, instruction, ir->target->pop_frame, ir->pointer, arguments, G_N_ELEMENTS(arguments));
    }
}

void frame_regain(const FrameWriter *writer, LLVMValueRef placeholder)
{
    const Ir *ir = writer->ir;
    g_autoptr(GArray) states = frame_states_of(placeholder);
    if (!writer->bytes || !g_hash_table_contains(writer->framed, placeholder))
        return;
    LLVMValueRef arguments[] = {load_top(writer), ir_word(ir, writer->bytes), ir_word(ir, cells_of_states(states))};
    call_runtime(ir, "footpath2_regain", arguments, G_N_ELEMENTS(arguments));
}

LLVMValueRef frame_is_deep(const FrameWriter *writer, LLVMValueRef placeholder)
{
    const Ir *ir = writer->ir;
    if (!writer->top)
        return LLVMConstInt(ir->flag, 1, false);
    LLVMValueRef offset = ir_word(ir, offsetof(ProbeThread, is_deep));
    return LLVMBuildIsNotNull(ir->builder,
                              assemble_with_thread(ir, placeholder, ir->target->load_field, ir->word, &offset, 1), "");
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
    const bool is_framed = g_hash_table_contains(writer->framed, placeholder);
    return (FrameCopy){is_framed ? frame_field(writer, 0) : LLVMConstNull(ir->pointer), room, ir_word(ir, cells->len)};
}
