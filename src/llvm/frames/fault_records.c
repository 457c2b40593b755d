#include "llvm/frames/fault_records.h"

#include "abi/cells.h"
#include "abi/faults.h"
#include "mapping/options.h"
#include "llvm/emit/unit.h"

/* The most cells that one step makes, and so how many frames a record has room for. */
enum { MOST_STEP_CELLS = 3 };

static void put_number(GByteArray *record, uint64_t number)
{
    for (bool goes_on = record; goes_on; number >>= 7) {
        goes_on = number >> 7;
        g_byte_array_append(record, &(guint8){(guint8)((number & 0x7f) | (goes_on ? 0x80 : 0))}, 1);
    }
}

static void put_step(GByteArray *record, FaultStep step, unsigned index, uint64_t argument)
{
    put_number(record, step + index * FAULT_STEP_KINDS);
    put_number(record, argument);
}

/* Returns where the sum is. `taken` has a bit for each place that this record relies on. */
static unsigned note_sum(const KnownCells *known, LLVMValueRef sum, unsigned depth, unsigned *taken, GArray *notes)
{
    unsigned index = 0;
    while (index < MAX_NOTED_SUMS && known->sums[index].sum != sum)
        index++;
    if (index == MAX_NOTED_SUMS) {
        for (index = depth % MAX_NOTED_SUMS; *taken >> index & 1;)
            index = (index + 1) % MAX_NOTED_SUMS;
        known->sums[index].sum = sum;
        if (notes)
            g_array_append_vals(notes, &(NotedSum){index, sum}, 1);
    }
    *taken |= 1U << index;
    return index;
}

static bool has_cells_in_use(const KnownCells *known)
{
    return known->cell_count && known->cells[0].cell;
}

static unsigned cells_made(const GArray *frames)
{
    unsigned count = 0;
    for (guint i = 0; i < frames->len; i++) {
        const FaultFrame *frame = &g_array_index(frames, FaultFrame, i);
        count += MOST_STEP_CELLS - !frame->is_wide;
    }
    return count;
}

void fault_record_plan(const GArray *frames, const KnownCells *known, GByteArray *record, GArray *notes)
{
    if (known->cell_count > MAX_FAULT_CELLS || cells_made(frames) > MAX_FAULT_CELLS)
        return;
    put_number(record, has_cells_in_use(known) ? FRAME_HEADER_CELLS + known->cell_count : 0);
    unsigned taken = 0;
    for (guint depth = 0, cell = 0; depth < frames->len; depth++) {
        const FaultFrame *frame = &g_array_index(frames, FaultFrame, depth);
        const FrameState state = frame_state_simplified(frame->state);
        const FrameState held = cell < known->cell_count ? known->cells[cell] : (FrameState){0};
        const int64_t difference = (int64_t)(state.cell - held.cell);
        if (!frame->has_path) {
            put_step(record, held.cell ? FAULT_KEEP_CELL : FAULT_CELL, held.cell ? cell : 0, state.cell);
        } else if (frame->is_wide && !state.sum) {
            put_step(record, FAULT_CELL, 0, state.cell + (state.offset >> CELL_PAYLOAD_BITS << CELL_KIND_BITS));
            put_step(record, FAULT_CELL, 0, state.offset << CELL_KIND_BITS | CELL_SUM);
        } else if (!state.sum) {
            put_step(record, FAULT_CELL, 0, state.cell);
        } else if (!frame->is_wide && held.sum == state.sum && !frame_state_is_wide(held)) {
            put_step(record, FAULT_MOVE_CELL, cell, (uint64_t)difference << 1 ^ (difference < 0 ? UINT64_MAX : 0));
        } else if (taken + 1 < 1U << MAX_NOTED_SUMS) {
            put_step(record, frame->is_wide ? FAULT_WIDE_SUM : FAULT_SUM,
                     note_sum(known, state.sum, depth, &taken, notes), state.cell);
            put_number(frame->is_wide ? record : NULL, state.offset);
        }
        cell += frame->is_wide ? 2 : 1;
    }
    put_number(record, FAULT_END);
}

static LLVMMetadataRef metadata_of(const Ir *ir, const GByteArray *record)
{
    const uint32_t tag = GUINT32_TO_LE(fault_tag(LLVMConstIntGetZExtValue(unit_id(ir->module))));
    g_autoptr(GByteArray) bytes = g_byte_array_append(g_byte_array_new(), (const guint8 *)&tag, sizeof tag);
    g_byte_array_append(bytes, record->data, record->len);
    LLVMMetadataRef data =
        LLVMValueAsMetadata(LLVMConstStringInContext2(ir->context, (const char *)bytes->data, bytes->len, true));
    LLVMMetadataRef parts[] = {LLVMMDStringInContext2(ir->context, PROBE_FAULT_SECTION, sizeof PROBE_FAULT_SECTION - 1),
                               LLVMMDNodeInContext2(ir->context, &data, 1)};
    return LLVMMDNodeInContext2(ir->context, parts, G_N_ELEMENTS(parts));
}

static unsigned metadata_kind(const Ir *ir, const char *name)
{
    return LLVMGetMDKindIDInContext(ir->context, name, (unsigned)strlen(name));
}

static const char record_kind[] = "footpath.record";

void fault_record_attach(const Ir *ir, LLVMValueRef instruction, const GByteArray *record)
{
    if (record->len)
        LLVMSetMetadata(instruction, metadata_kind(ir, record_kind),
                        LLVMMetadataAsValue(ir->context, metadata_of(ir, record)));
}

void fault_records_finish(const Ir *ir)
{
    shim_carry_pc_sections(unit_constructor(ir->module), record_kind);
}

void fault_record_attach_to_function(const Ir *ir, LLVMValueRef function, const Function *source)
{
    g_autoptr(GByteArray) record = g_byte_array_new();
    put_number(record, 0);
    put_step(record, FAULT_IN_FUNCTION, 0, frame_state_at(source, 0).cell);
    put_number(record, FAULT_END);
    LLVMGlobalSetMetadata(function, metadata_kind(ir, "pcsections"), metadata_of(ir, record));
}

bool fault_records_fit(LLVMModuleRef module)
{
    static const char name[] = "Code Model";
    return options_make_machine_code() && !LLVMGetModuleFlag(module, name, sizeof name - 1);
}
