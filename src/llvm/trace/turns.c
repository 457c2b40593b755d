#include "llvm/trace/turns.h"

#include "abi/tokens.h"
#include "llvm/emit/placeholders.h"
#include "llvm/probes/promote.h"

typedef struct {
    const Ir *ir;
    void *analyses;
    TracePlan *plan;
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
    return LLVMBuildLoad2(ir->builder, ir->word, variable, "");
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

static void pack_turns(const Ir *ir, const CountedLoop *loop, const GPtrArray *tokens, uint8_t optional,
                       uint32_t pattern)
{
    LLVMValueRef function = LLVMGetBasicBlockParent(loop->header);
    LLVMValueRef turns = ir_variable(ir, function, ir->word), bits = ir_variable(ir, function, ir->word);
    ir_before(ir, LLVMGetBasicBlockTerminator(loop->preheader));
    LLVMBuildStore(ir->builder, ir_word(ir, 1), turns);
    ir_before(ir, shim_first_insertion_point(loop->header));
    LLVMBuildStore(ir->builder, ir_word(ir, 0), bits);
    unsigned width = 0;
    for (guint i = 0; i < tokens->len; i++) {
        ir_before(ir, tokens->pdata[i]);
        if (optional >> i & 1)
            LLVMBuildStore(ir->builder, LLVMBuildOr(ir->builder, load(ir, bits), ir_word(ir, 1U << width++), ""), bits);
    }
    ir_before(ir, LLVMGetBasicBlockTerminator(loop->latch));
    LLVMValueRef all = LLVMBuildOr(ir->builder, LLVMBuildShl(ir->builder, load(ir, turns), ir_word(ir, width), ""),
                                   load(ir, bits), "");
    LLVMBuildStore(ir->builder, log_turns_from(ir, all, UINT64_C(1) << (TURN_BITS - width), pattern), turns);
    ir_before(ir, shim_first_insertion_point(loop->exit));
    log_turns_from(ir, load(ir, turns), 2, pattern);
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

static void visit_loop(const CountedLoop *loop, void *context)
{
    TurnGatherer *gatherer = context;
    g_autoptr(GPtrArray) tokens = g_ptr_array_new();
    g_autoptr(GHashTable) visits = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < loop->block_count; i++)
        g_hash_table_insert(visits, loop->blocks[i], GINT_TO_POINTER(UNSEEN));
    const bool leaves_at_latch = LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(loop->latch)) > 1;
    if (!leaves_at_latch || !find_tokens(loop, loop->header, visits, tokens) || !tokens->len ||
        gatherer->plan->patterns->len == MOST_PATTERNS)
        return;
    TurnPattern pattern = {{0}, 0};
    for (guint i = 0; i < tokens->len; i++) {
        pattern.tokens[i] = (uint8_t)constant_operand(tokens->pdata[i], 0);
        pattern.optional |= (uint8_t)(!shim_runs_every_turn(loop, gatherer->analyses, tokens->pdata[i]) << i);
    }
    if (tokens->len == 1 && !pattern.optional) {
        count_turns(gatherer->ir, loop, tokens->pdata[0]);
    } else {
        /* A turn needs at least one bit, to be counted by. */
        pattern.optional = pattern.optional ? pattern.optional : 1;
        pack_turns(gatherer->ir, loop, tokens, pattern.optional, gatherer->plan->patterns->len);
        g_array_append_val(gatherer->plan->patterns, pattern);
    }
    for (guint i = 0; i < tokens->len; i++)
        LLVMInstructionEraseFromParent(tokens->pdata[i]);
    remove_marks(loop);
    gatherer->changed = true;
}

bool gather_turns(const Ir *ir, LLVMValueRef function, void *analyses, TracePlan *plan)
{
    TurnGatherer gatherer = {ir, analyses, plan, false};
    shim_visit_counted_loops(function, analyses, visit_loop, &gatherer);
    return gatherer.changed;
}
