#include "llvm/probes/promote.h"

#include "mapping/options.h"
#include "llvm/emit/placeholders.h"
#include "llvm/frames/states.h"

enum { MOST_SUMS = 4, MOST_LOOP_COUNTERS = 12, DEEPEST_SUM = 8, FARTHEST_START = 6 };

/* The values that a path sum can have in a loop. */
typedef struct {
    unsigned count;
    uint64_t values[MOST_SUMS];
    bool first_turn_differs; /* The values are then those of the later turns. */
} PathSums;

typedef struct {
    const Ir *ir;
    void *analyses;
    const CountedLoop *loop;
    bool may_peel;
    bool changed;
    GArray *guards; /* Of ExitGuard. */
} Promoter;

/* A loop that was left before its first count has not moved its frame on. */
typedef struct {
    LLVMValueRef turns;
    LLVMValueRef placeholder;
} ExitGuard;

static bool is_in_loop(const CountedLoop *loop, LLVMValueRef value)
{
    for (unsigned i = 0; LLVMIsAInstruction(value) && i < loop->block_count; i++)
        if (LLVMGetInstructionParent(value) == loop->blocks[i])
            return true;
    return false;
}

static bool is_header_phi(const CountedLoop *loop, LLVMValueRef value)
{
    return LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == loop->header;
}

static bool add_value(PathSums *sums, uint64_t value)
{
    for (unsigned i = 0; i < sums->count; i++)
        if (sums->values[i] == value)
            return true;
    if (sums->count == MOST_SUMS)
        return false;
    sums->values[sums->count++] = value;
    return true;
}

static bool find_sums(const CountedLoop *loop, LLVMValueRef value, PathSums *sums, unsigned depth);

static bool find_combined_sums(const CountedLoop *loop, LLVMValueRef operation, PathSums *sums, unsigned depth)
{
    PathSums left = {0}, right = {0};
    if (!find_sums(loop, LLVMGetOperand(operation, 0), &left, depth) ||
        !find_sums(loop, LLVMGetOperand(operation, 1), &right, depth))
        return false;
    sums->first_turn_differs |= left.first_turn_differs || right.first_turn_differs;
    const bool is_or = LLVMGetInstructionOpcode(operation) == LLVMOr;
    for (unsigned i = 0; i < left.count; i++)
        for (unsigned j = 0; j < right.count; j++)
            if (!add_value(sums, is_or ? left.values[i] | right.values[j] : left.values[i] + right.values[j]))
                return false;
    return true;
}

/* Adds what `value` can be to `sums`. Returns false if that is not a few constants. */
static bool find_sums(const CountedLoop *loop, LLVMValueRef value, PathSums *sums, unsigned depth)
{
    if (LLVMIsAConstantInt(value))
        return add_value(sums, LLVMConstIntGetZExtValue(value));
    if (!LLVMIsAInstruction(value) || depth++ == DEEPEST_SUM)
        return false;
    if (is_header_phi(loop, value)) {
        sums->first_turn_differs |= phi_value_from(value, loop->preheader) != phi_value_from(value, loop->latch);
        return LLVMIsAConstantInt(phi_value_from(value, loop->latch)) &&
               find_sums(loop, phi_value_from(value, loop->latch), sums, depth);
    }
    switch (LLVMGetInstructionOpcode(value)) {
    case LLVMPHI:
        for (unsigned i = 0; i < LLVMCountIncoming(value); i++)
            if (!find_sums(loop, LLVMGetIncomingValue(value, i), sums, depth))
                return false;
        return true;
    case LLVMSelect:
        return find_sums(loop, LLVMGetOperand(value, 1), sums, depth) &&
               find_sums(loop, LLVMGetOperand(value, 2), sums, depth);
    case LLVMZExt:
    case LLVMSExt:
        return LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(value, 0))) == 1 && add_value(sums, 0) &&
               add_value(sums, LLVMIsAZExtInst(value) ? 1 : UINT64_MAX);
    case LLVMAdd:
    case LLVMOr:
        return find_combined_sums(loop, value, sums, depth);
    default:
        return false;
    }
}

typedef enum {
    SUM_FIXED,        /* The same on every turn. */
    SUM_FIRST_APART,  /* One value on the first turn and another on the rest: a loop whose body has one path. */
    SUM_AMONG_VALUES, /* One of a few constants. */
    SUM_UNKNOWN,
} SumShape;

static SumShape shape_of(const Promoter *promoter, LLVMValueRef count, PathSums *sums)
{
    const CountedLoop *loop = promoter->loop;
    LLVMValueRef sum = LLVMGetOperand(count, COUNT_SUM);
    *sums = (PathSums){0};
    if (is_in_loop(loop, LLVMGetOperand(count, COUNT_FIRST)) ||
        LLVMGetOperand(count, COUNT_AMOUNT) != ir_word(promoter->ir, 1))
        return SUM_UNKNOWN;
    if (!is_in_loop(loop, sum))
        return SUM_FIXED;
    if (is_header_phi(loop, sum) && !is_in_loop(loop, phi_value_from(sum, loop->latch)) &&
        shim_runs_every_turn(loop, promoter->analyses, count))
        return SUM_FIRST_APART;
    return find_sums(loop, sum, sums, 0) ? SUM_AMONG_VALUES : SUM_UNKNOWN;
}

LLVMValueRef loop_counter(const Ir *ir, const CountedLoop *loop, LLVMValueRef at, LLVMValueRef condition,
                          LLVMValueRef exit)
{
    /* A narrow loop counter lets the vectoriser take more turns at once. */
    LLVMTypeRef type = loop->turns_fit_32_bits ? LLVMInt32TypeInContext(ir->context) : ir->word;
    LLVMValueRef variable = ir_variable(ir, LLVMGetBasicBlockParent(loop->header), type);
    ir_before(ir, LLVMGetBasicBlockTerminator(loop->preheader));
    LLVMBuildStore(ir->builder, LLVMConstNull(type), variable);
    ir_before(ir, at);
    LLVMValueRef before = LLVMBuildLoad2(ir->builder, type, variable, "");
    LLVMBuildStore(ir->builder, LLVMBuildAdd(ir->builder, before, LLVMBuildZExt(ir->builder, condition, type, ""), ""),
                   variable);
    ir_before(ir, exit);
    return LLVMBuildZExt(ir->builder, LLVMBuildLoad2(ir->builder, type, variable, ""), ir->word, "");
}

static LLVMValueRef flush(const Ir *ir, LLVMValueRef count, LLVMValueRef sum, LLVMValueRef amount)
{
    return placeholder_insert(ir, PLACEHOLDER_COUNT, (LLVMValueRef[]){LLVMGetOperand(count, COUNT_FIRST), sum, amount},
                              3);
}

/* `outermost` also moves the frame on, as its last turn would have, before anything is counted. */
static void promote(Promoter *promoter, LLVMValueRef count, LLVMValueRef exit, bool outermost)
{
    const Ir *ir = promoter->ir;
    LLVMValueRef sum = LLVMGetOperand(count, COUNT_SUM);
    PathSums sums;
    const SumShape shape = shape_of(promoter, count, &sums);
    LLVMValueRef rest = loop_counter(ir, promoter->loop, count, LLVMConstInt(ir->flag, 1, false), exit);
    if (outermost && options_build(BUILDS_FRAMES)) {
        g_autoptr(GArray) states = frame_states_of(count);
        const ExitGuard guard = {rest, frame_states_attach(ir, flush(ir, count, ir_word(ir, 0), ir_word(ir, 0)),
                                                           (FrameState *)states->data, states->len)};
        g_array_append_val(promoter->guards, guard);
    }
    if (shape == SUM_FIRST_APART) {
        LLVMValueRef first = LLVMBuildZExt(ir->builder, LLVMBuildIsNotNull(ir->builder, rest, ""), ir->word, "");
        flush(ir, count, phi_value_from(sum, promoter->loop->preheader), first);
        rest = LLVMBuildSub(ir->builder, rest, first, "");
        sum = phi_value_from(sum, promoter->loop->latch);
    }
    for (unsigned i = 1; i < sums.count; i++) {
        ir_before(ir, count);
        LLVMValueRef value = ir_word(ir, sums.values[i]);
        LLVMValueRef times =
            loop_counter(ir, promoter->loop, count, LLVMBuildICmp(ir->builder, LLVMIntEQ, sum, value, ""), exit);
        flush(ir, count, value, times);
        rest = LLVMBuildSub(ir->builder, rest, times, "");
    }
    flush(ir, count, sums.count ? ir_word(ir, sums.values[0]) : sum, rest);
}

/* Returns false if the loop has anything but dense counts and marks. A shared access may wait for a signal. */
static bool gather(const CountedLoop *loop, GPtrArray *counts, GPtrArray *marks)
{
    for (unsigned i = 0; i < loop->block_count; i++) {
        for (EACH_INSTRUCTION(instruction, loop->blocks[i])) {
            const Placeholder kind = placeholder_of(instruction);
            if (kind == PLACEHOLDER_COUNT)
                g_ptr_array_add(counts, instruction);
            else if (kind == PLACEHOLDER_ENTRY || kind == PLACEHOLDER_SITE)
                g_ptr_array_add(marks, instruction);
            else if (kind != PLACEHOLDER_NONE || is_real_call(instruction) || becomes_call(instruction) ||
                     may_switch_stacks(instruction) || is_shared_access(instruction))
                return false;
        }
    }
    return counts->len;
}

/* Moves to the front the last count of the outermost function. Returns whether its frames can be shown at the exit. */
static bool put_outermost_first(const CountedLoop *loop, GPtrArray *counts)
{
    guint fewest = G_MAXUINT;
    for (guint i = 0; i < counts->len; i++) {
        g_autoptr(GArray) states = frame_states_of(counts->pdata[i]);
        if (!states)
            return false;
        if (states->len <= fewest) {
            fewest = states->len;
            g_ptr_array_insert(counts, 0, g_ptr_array_steal_index(counts, i));
        }
    }
    g_autoptr(GArray) states = frame_states_of(counts->pdata[0]);
    for (guint i = 0; i < states->len; i++)
        if (is_in_loop(loop, g_array_index(states, FrameState, i).sum))
            return false;
    return true;
}

/* Its turns are no longer shown, so its start must be. The optimiser has put only a few tests after that. */
static void show_start(LLVMBasicBlockRef block, unsigned blocks_left)
{
    for (LLVMValueRef at = LLVMGetLastInstruction(block); at; at = LLVMGetPreviousInstruction(at))
        if (placeholder_of(at) == PLACEHOLDER_SITE || is_real_call(at)) {
            remove_metadata(at, BEFORE_LOOP);
            return;
        }
    for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block)); use && blocks_left; use = LLVMGetNextUse(use))
        if (LLVMIsABranchInst(LLVMGetUser(use)))
            show_start(LLVMGetInstructionParent(LLVMGetUser(use)), blocks_left - 1);
}

static void visit_loop(const CountedLoop *loop, void *context)
{
    Promoter *promoter = context;
    promoter->loop = loop;
    g_autoptr(GPtrArray) counts = g_ptr_array_new();
    g_autoptr(GPtrArray) marks = g_ptr_array_new();
    if (!gather(loop, counts, marks) || (options_build(BUILDS_FRAMES) && !put_outermost_first(loop, counts)))
        return;
    unsigned counters = 0;
    bool needs_peeling = false;
    for (guint i = 0; i < counts->len; i++) {
        PathSums sums;
        if (shape_of(promoter, counts->pdata[i], &sums) == SUM_UNKNOWN)
            return;
        counters += sums.count ? sums.count - 1 : 0;
        needs_peeling |= sums.first_turn_differs;
    }
    if (counters > MOST_LOOP_COUNTERS)
        return;
    if (promoter->may_peel || needs_peeling) {
        promoter->changed |= promoter->may_peel && needs_peeling && shim_peel_first_turn(loop, promoter->analyses);
        return;
    }
    show_start(loop->preheader, FARTHEST_START);
    LLVMValueRef exit = shim_first_insertion_point(loop->exit);
    for (guint i = 0; i < counts->len; i++)
        promote(promoter, counts->pdata[i], exit, !i);
    g_ptr_array_extend(counts, marks, NULL, NULL);
    for (guint i = 0; i < counts->len; i++)
        LLVMInstructionEraseFromParent(counts->pdata[i]);
    promoter->changed = true;
}

bool promote_counts(const Ir *ir, LLVMValueRef function, void *analyses)
{
    g_autoptr(GArray) guards = g_array_new(false, false, sizeof(ExitGuard));
    Promoter promoter = {.ir = ir, .analyses = analyses, .may_peel = true, .guards = guards};
    /* Peeling changes blocks, so it gets a round of its own. */
    shim_visit_counted_loops(function, analyses, visit_loop, &promoter);
    promoter.may_peel = false;
    shim_visit_counted_loops(function, analyses, visit_loop, &promoter);

    for (guint i = 0; i < guards->len; i++) {
        const ExitGuard *guard = &g_array_index(guards, ExitGuard, i);
        ir_before(ir, guard->placeholder);
        ir_if(ir, LLVMBuildIsNotNull(ir->builder, guard->turns, ""), guard->placeholder);
        LLVMInstructionRemoveFromParent(guard->placeholder);
        LLVMInsertIntoBuilder(ir->builder, guard->placeholder);
    }
    return promoter.changed;
}
