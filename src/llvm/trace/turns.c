#include "llvm/trace/turns.h"

#include "abi/tokens.h"
#include "llvm/emit/placeholders.h"
#include "llvm/probes/promote.h"
#include "llvm/trace/strips.h"

/* A strip's bits fill one lane of a vector. LLVM leaves a loop of under 16 turns scalar. */
enum { STRIP_BITS = 32, SHORTEST_STRIP = 16 };

/* A loop that is to log bits in place of its tokens. */
typedef struct {
    WholeLoop whole; /* It has a `last_turn` only if it is to run in strips. */
    GPtrArray *tokens;
    uint32_t pattern;
} PackedLoop;

typedef struct {
    const Ir *ir;
    void *analyses;
    TracePlan *plan;
    GArray *packed;
    bool changed;
} TurnGatherer;

static bool is_idle(Placeholder kind)
{
    return kind == PLACEHOLDER_CHECKPOINT || kind == PLACEHOLDER_GOES_ON;
}

/* A block outside the loop is in no table, so it reads as DONE. */
typedef enum { DONE, UNSEEN, OPEN } TurnVisit;

/* Prepends the tokens of `block` and of those after it. Returns false if a turn logs anything else, or has a cycle. */
static bool find_tokens(const CountedLoop *loop, LLVMBasicBlockRef block, GHashTable *visits, GPtrArray *tokens)
{
    const TurnVisit visit = GPOINTER_TO_UINT(g_hash_table_lookup(visits, block));
    if (visit != UNSEEN)
        return visit != OPEN;
    g_hash_table_insert(visits, block, GINT_TO_POINTER(block == loop->header ? DONE : OPEN));
    LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(last); i++)
        if (!find_tokens(loop, LLVMGetSuccessor(last, i), visits, tokens))
            return false;
    for (LLVMValueRef at = last; at; at = LLVMGetPreviousInstruction(at)) {
        const Placeholder kind = placeholder_of(at);
        if (kind == PLACEHOLDER_BYTE && LLVMIsAConstantInt(LLVMGetOperand(at, 0)))
            g_ptr_array_insert(tokens, 0, at);
        else if ((placeholder_is_for_traces(kind) && !is_idle(kind)) || is_real_call(at) || is_shared_access(at))
            return false;
    }
    g_hash_table_insert(visits, block, GINT_TO_POINTER(DONE));
    return tokens->len <= MOST_TOKENS_IN_TURN;
}

static void count_turns(const Ir *ir, const CountedLoop *loop, LLVMValueRef token)
{
    LLVMValueRef exit = shim_first_insertion_point(loop->exit);
    LLVMValueRef turns = loop_counter(ir, loop, token, LLVMConstInt(ir->flag, 1, false), exit);
    placeholder_insert(ir, PLACEHOLDER_REPEAT, (LLVMValueRef[]){LLVMGetOperand(token, 0), turns}, 2);
}

static LLVMValueRef load(const Ir *ir, LLVMValueRef variable)
{
    return LLVMBuildLoad2(ir->builder, LLVMGetAllocatedType(variable), variable, "");
}

/* Returns what the variable is to hold afterwards. */
static LLVMValueRef log_turns_from(const Ir *ir, LLVMValueRef turns, uint64_t least, uint32_t pattern)
{
    LLVMValueRef is_due = LLVMBuildICmp(ir->builder, LLVMIntUGE, turns, ir_word(ir, least), "");
    LLVMValueRef call =
        placeholder_insert(ir, PLACEHOLDER_TURNS, (LLVMValueRef[]){is_due, ir_word(ir, pattern), turns}, 3);
    add_attribute(call, "nomerge");
    return call;
}

/* Returns what a turn logs, times `unit`, and leaves the builder at the end of the turn. */
static LLVMValueRef bits_of_turn(const Ir *ir, const PackedLoop *loop, const TurnPattern *pattern, LLVMValueRef unit)
{
    LLVMTypeRef type = LLVMTypeOf(unit);
    LLVMValueRef bits = ir_variable(ir, parent_function(loop->whole.entry), type);
    ir_before(ir, shim_first_insertion_point(LLVMGetSuccessor(loop->whole.entry, 0)));
    LLVMBuildStore(ir->builder, LLVMConstNull(type), bits);
    for (guint i = 0, width = 0; i < loop->tokens->len; i++) {
        const unsigned code = !pattern->optional ? i : pattern->optional >> i & 1 ? 1U << width++ : 0;
        ir_before(ir, loop->tokens->pdata[i]);
        LLVMValueRef own = LLVMBuildMul(ir->builder, unit, LLVMConstInt(type, code, false), "");
        LLVMBuildStore(ir->builder, LLVMBuildOr(ir->builder, load(ir, bits), own, ""), bits);
    }
    ir_before(ir, loop->whole.repeat);
    return load(ir, bits);
}

static void pack_each_turn(const Ir *ir, const PackedLoop *loop, const TurnPattern *pattern)
{
    const unsigned width = turn_pattern_width(pattern);
    LLVMValueRef repeat = loop->whole.repeat, turns = ir_variable(ir, parent_function(repeat), ir->word);
    ir_before(ir, loop->whole.entry);
    LLVMBuildStore(ir->builder, ir_word(ir, 1), turns);
    LLVMValueRef bits = bits_of_turn(ir, loop, pattern, ir_word(ir, 1));
    LLVMValueRef all =
        LLVMBuildOr(ir->builder, LLVMBuildShl(ir->builder, load(ir, turns), ir_word(ir, width), ""), bits, "");
    LLVMBuildStore(ir->builder, log_turns_from(ir, all, UINT64_C(1) << (TURN_BITS - width), loop->pattern), turns);
    ir_before(ir, shim_first_insertion_point(whole_loop_exit(loop->whole)));
    log_turns_from(ir, load(ir, turns), 2, loop->pattern);
}

/* The lowest bit of a turn's place in its strip's bits. It comes from a table, since SSE cannot shift lanes apart. */
static LLVMValueRef load_unit(const Ir *ir, LLVMTypeRef type, LLVMValueRef turn, unsigned width)
{
    LLVMValueRef units[STRIP_BITS];
    for (unsigned i = 0; i < STRIP_BITS / width; i++)
        units[i] = LLVMConstInt(type, 1U << (STRIP_BITS - (i + 1) * width), false);
    LLVMValueRef table = ir_global(ir, "footpath.units", LLVMConstArray2(type, units, STRIP_BITS / width));
    LLVMSetGlobalConstant(table, true);
    LLVMSetUnnamedAddress(table, LLVMGlobalUnnamedAddr);
    return LLVMBuildLoad2(ir->builder, type, LLVMBuildInBoundsGEP2(ir->builder, type, table, &turn, 1, ""), "");
}

/* Within a strip the log is a reduction, which can be vectorised. */
static void pack_strips(const Ir *ir, const PackedLoop *loop, const TurnPattern *pattern)
{
    LLVMBuilderRef builder = ir->builder;
    const unsigned width = turn_pattern_width(pattern);
    const Strip strip = strip_mine(ir, loop->whole, STRIP_BITS / width);
    LLVMTypeRef type = LLVMIntTypeInContext(ir->context, STRIP_BITS);
    LLVMValueRef turns = ir_variable(ir, parent_function(strip.start), type);
    ir_before(ir, strip.start);
    LLVMBuildStore(builder, LLVMConstNull(type), turns);
    ir_before(ir, shim_first_insertion_point(LLVMGetInstructionParent(strip.turn)));
    LLVMValueRef bits = bits_of_turn(ir, loop, pattern, load_unit(ir, type, strip.turn, width));
    LLVMBuildStore(builder, LLVMBuildOr(builder, load(ir, turns), bits, ""), turns);

    ir_before(ir, strip.end);
    LLVMValueRef all = LLVMBuildOr(builder, LLVMBuildZExt(builder, load(ir, turns), ir->word, ""),
                                   ir_word(ir, UINT64_C(1) << STRIP_BITS), "");
    LLVMValueRef unused = LLVMBuildSub(builder, ir_word(ir, STRIP_BITS - width),
                                       LLVMBuildMul(builder, strip.last_turn, ir_word(ir, width), ""), "");
    log_turns_from(ir, LLVMBuildLShr(builder, all, unused, ""), 0, loop->pattern);
}

/* With no tokens between them, they would be taken for those of the first turn. */
static void remove_marks(const CountedLoop *loop)
{
    for (unsigned i = 0; i < loop->block_count; i++) {
        for (LLVMValueRef at = LLVMGetFirstInstruction(loop->blocks[i]), next = NULL; at; at = next) {
            next = LLVMGetNextInstruction(at);
            if (is_idle(placeholder_of(at)))
                LLVMInstructionEraseFromParent(at);
        }
    }
}

/* A bit for each number of tokens that the rest of a turn can log, from the start of this block. */
static unsigned token_counts_from(const CountedLoop *loop, LLVMBasicBlockRef block, GHashTable *known)
{
    unsigned counts = GPOINTER_TO_UINT(g_hash_table_lookup(known, block));
    if (counts)
        return counts;
    for (EACH_SUCCESSOR(i, block))
        counts |= block == loop->latch ? 1 : token_counts_from(loop, successor_of(block, i), known);
    for (EACH_INSTRUCTION(instruction, block))
        counts <<= placeholder_of(instruction) == PLACEHOLDER_BYTE;
    g_hash_table_insert(known, block, GUINT_TO_POINTER(counts));
    return counts;
}

static TurnPattern pattern_of(const CountedLoop *loop, void *analyses, const GPtrArray *tokens)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    TurnPattern pattern = {{0}, 0};
    for (guint i = 0; i < tokens->len; i++) {
        pattern.tokens[i] = (uint8_t)constant_operand(tokens->pdata[i], 0);
        pattern.optional |= (uint8_t)(!shim_runs_every_turn(loop, analyses, tokens->pdata[i]) << i);
    }
    const bool has_just_one = token_counts_from(loop, loop->header, known) == 1 << 1;
    /* A turn needs at least one bit, to be counted by. */
    pattern.optional = has_just_one ? 0 : MAX(pattern.optional, 1);
    return pattern;
}

static void visit_loop(const CountedLoop *loop, void *context)
{
    TurnGatherer *gatherer = context;
    g_autoptr(GPtrArray) tokens = g_ptr_array_new();
    g_autoptr(GHashTable) visits = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < loop->block_count; i++)
        g_hash_table_insert(visits, loop->blocks[i], GINT_TO_POINTER(UNSEEN));
    WholeLoop whole = {LLVMGetBasicBlockTerminator(loop->preheader), LLVMGetBasicBlockTerminator(loop->latch), NULL};
    if (!LLVMIsABranchInst(whole.repeat) || !LLVMIsConditional(whole.repeat) ||
        !find_tokens(loop, loop->header, visits, tokens) || !tokens->len ||
        gatherer->plan->patterns->len == MOST_PATTERNS)
        return;
    const TurnPattern pattern = pattern_of(loop, gatherer->analyses, tokens);
    remove_marks(loop);
    gatherer->changed = true;
    if (tokens->len == 1 && !pattern.optional) {
        count_turns(gatherer->ir, loop, tokens->pdata[0]);
        LLVMInstructionEraseFromParent(tokens->pdata[0]);
        return;
    }
    if (STRIP_BITS / turn_pattern_width(&pattern) >= SHORTEST_STRIP && shim_suits_vectors(loop, gatherer->analyses))
        whole.last_turn = shim_last_turn(loop, gatherer->analyses);
    const PackedLoop packed = {whole, g_steal_pointer(&tokens), gatherer->plan->patterns->len};
    g_array_append_val(gatherer->packed, packed);
    g_array_append_val(gatherer->plan->patterns, pattern);
}

bool gather_turns(const Ir *ir, LLVMValueRef function, void *analyses, TracePlan *plan)
{
    g_autoptr(GArray) packed = g_array_new(false, false, sizeof(PackedLoop));
    TurnGatherer gatherer = {ir, analyses, plan, packed, false};
    shim_visit_counted_loops(function, analyses, visit_loop, &gatherer);
    for (guint i = 0; i < packed->len; i++) {
        const PackedLoop *loop = &g_array_index(packed, PackedLoop, i);
        g_autoptr(GPtrArray) tokens = loop->tokens;
        (loop->whole.last_turn ? pack_strips
                               : pack_each_turn)(ir, loop, &g_array_index(plan->patterns, TurnPattern, loop->pattern));
        for (guint j = 0; j < tokens->len; j++)
            LLVMInstructionEraseFromParent(tokens->pdata[j]);
    }
    return gatherer.changed;
}
