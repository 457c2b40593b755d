#include "llvm/trace/logs.h"

#include "mapping/options.h"
#include "llvm/emit/placeholders.h"
#include "llvm/frames/states.h"

EdgeId candidate_edge(const Route *route, const TracedBody *body, LLVMValueRef candidate)
{
    const NodeId node = route->grammar->entries[body->index] + (uint32_t)constant_operand(candidate, 0);
    return route->grammar->graph->first_edge[node] + (uint32_t)constant_operand(candidate, 1);
}

/* Nothing may follow a tail call, so its return is logged before it, and after its own token. */
static void go_to_candidate(const Ir *ir, const TracedBody *body, LLVMValueRef candidate)
{
    LLVMValueRef last = LLVMGetPreviousInstruction(LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(candidate)));
    const bool returns = body->function->steps[constant_operand(candidate, 0)].kind == STEP_RETURN;
    ir_before(ir, returns && is_musttail(last) ? last : candidate);
}

void log_note(const Ir *ir, TokenKind kind, LLVMValueRef small, LLVMValueRef large)
{
    LLVMValueRef zero = ir_word(ir, 0);
    placeholder_insert(ir, PLACEHOLDER_NOTE,
                       (LLVMValueRef[]){ir_word(ir, kind), small ? small : zero, large ? large : zero}, 3);
}

LLVMValueRef build_short_token(const Ir *ir, TokenKind kind, LLVMValueRef number)
{
    LLVMValueRef token = ir_word(ir, short_token(kind, 0));
    for (unsigned digit = 0; digit < SHORT_TOKEN_BYTES - 1; digit++) {
        LLVMValueRef bits = LLVMBuildAnd(ir->builder, number, ir_word(ir, (DIGIT_FLAG - 1U) << digit * DIGIT_BITS), "");
        token = LLVMBuildOr(ir->builder, token, LLVMBuildShl(ir->builder, bits, ir_word(ir, 8 + digit), ""), "");
    }
    return token;
}

static LLVMValueRef log_token(const Ir *ir, Placeholder size, LLVMValueRef token, bool precedes_call)
{
    return placeholder_insert(ir, size, (LLVMValueRef[]){token, ir_word(ir, precedes_call)}, 2);
}

/* A flight recorder must be able to say where the token leaves its function. */
static void log_probe(const Ir *ir, const TracedBody *body, Token token, NodeId reached, bool precedes_call)
{
    LLVMValueRef call = log_token(ir, PLACEHOLDER_BYTE, ir_word(ir, token), precedes_call);
    if (options_settings()->is_flight_recorder && reached < body->function->graph->node_count)
        frame_states_attach(ir, call, (FrameState[]){frame_state_at(body->function, reached)}, 1);
}

static EdgeId edge_of_site(const Route *route, const TracedBody *body, const Site *site)
{
    return route->grammar->graph
        ->first_edge[route->grammar->entries[body->index] + g_array_index(site->tag.nodes, NodeId, 0)];
}

void log_edges(const Ir *ir, const Route *route, const TracedBody *body)
{
    const Grammar *grammar = route->grammar;
    for (guint i = 0; i < body->sites->len; i++) {
        const Site *site = &g_array_index(body->sites, Site, i);
        ir_before(ir, site->call);
        if (site->kind == CALL_OUT)
            log_probe(ir, body, grammar->labels[edge_of_site(route, body, site)].token,
                      site->tag.nodes->len == 1 ? g_array_index(site->tag.nodes, NodeId, 0) : NO_NODE, true);
        else if (site->kind == CALL_MAYBE)
            log_token(ir, PLACEHOLDER_WORD, ir_word(ir, short_token(TOKEN_MAYBE_CALL, site->target)), false);
    }
    for (guint i = 0; i < body->candidates->len; i++) {
        LLVMValueRef candidate = body->candidates->pdata[i];
        const EdgeId edge = candidate_edge(route, body, candidate);
        go_to_candidate(ir, body, candidate);
        if (grammar->labels[edge].names_itself)
            log_token(ir, PLACEHOLDER_WORD,
                      ir_word(ir, short_token(TOKEN_CASE, (uint32_t)constant_operand(candidate, 1))), false);
        else if (grammar->labels[edge].token)
            log_probe(ir, body, grammar->labels[edge].token, route_local(route, grammar->graph->edges[edge].to), false);
    }
}

typedef struct {
    const Ir *ir;
    const Route *route;
    NodeId entry;
    LLVMValueRef sum, is_logged; /* Variables. */
    PathId *most;                /* By node of the function: the greatest sum that can reach it. */
} PathLogger;

static void find_greatest_sums(const PathLogger *logger, NodeId end)
{
    const Grammar *grammar = logger->route->grammar;
    for (EdgeId edge = grammar->graph->first_edge[logger->entry]; edge < grammar->graph->first_edge[end]; edge++) {
        const Edge ends = grammar->graph->edges[edge];
        PathId *most = &logger->most[ends.to - logger->entry];
        if (grammar->labels[edge].token != TOKEN_PATH)
            *most = MAX(*most, logger->most[ends.from - logger->entry] + logger->route->values[edge]);
    }
}

static void start_path(const PathLogger *logger, NodeId node)
{
    const Ir *ir = logger->ir;
    LLVMBuildStore(ir->builder, ir_word(ir, 0), logger->sum);
    LLVMBuildStore(ir->builder, LLVMConstInt(ir->flag, !logger->route->is_unlogged[logger->entry + node], false),
                   logger->is_logged);
}

static LLVMValueRef load_sum(const PathLogger *logger)
{
    return LLVMBuildLoad2(logger->ir->builder, logger->ir->word, logger->sum, "");
}

static void log_sum(const PathLogger *logger, PathId most)
{
    const Ir *ir = logger->ir;
    if (most < TOKEN_LAST_PROBE)
        log_token(ir, PLACEHOLDER_BYTE, LLVMBuildAdd(ir->builder, load_sum(logger), ir_word(ir, TOKEN_FIRST_PROBE), ""),
                  false);
    else if (most < SHORT_NUMBERS)
        log_token(ir, PLACEHOLDER_WORD, build_short_token(ir, TOKEN_PATH, load_sum(logger)), false);
    else
        log_note(ir, TOKEN_LONG_PATH, NULL, load_sum(logger));
}

static void log_path_to_call(const PathLogger *logger, const Site *site)
{
    const GArray *nodes = site->tag.nodes;
    PathId most = 0;
    for (guint i = 0; i < nodes->len; i++)
        most = MAX(most, logger->most[g_array_index(nodes, NodeId, i)]);
    ir_before(logger->ir, site->call);
    if (site->kind == CALL_MAYBE)
        log_note(logger->ir, TOKEN_PATH_TO_CALL, ir_word(logger->ir, site->target), load_sum(logger));
    else
        log_sum(logger, most);
    start_path(logger, g_array_index(nodes, NodeId, 0));
}

static void log_path_at_candidate(const PathLogger *logger, const TracedBody *body, LLVMValueRef candidate)
{
    const Ir *ir = logger->ir;
    const NodeId node = (uint32_t)constant_operand(candidate, 0);
    const StepKind kind = body->function->steps[node].kind;
    const PathId value = logger->route->values[candidate_edge(logger->route, body, candidate)];
    go_to_candidate(ir, body, candidate);
    if (value)
        LLVMBuildStore(ir->builder, LLVMBuildAdd(ir->builder, load_sum(logger), ir_word(ir, value), ""), logger->sum);
    if (kind == STEP_RETURN) {
        LLVMValueRef is_logged = LLVMBuildLoad2(ir->builder, ir->flag, logger->is_logged, "");
        ir_if(ir, is_logged, LLVMGetNextInstruction(is_logged));
    }
    if (step_is_end(kind))
        log_sum(logger, logger->most[node]);
    if (kind == STEP_ENTRY || (step_is_end(kind) && kind != STEP_RETURN))
        start_path(logger, node);
}

void log_paths(const Ir *ir, const Route *route, const TracedBody *body)
{
    g_autofree PathId *most = g_new0(PathId, body->function->graph->node_count + 1);
    const PathLogger logger = {ir,
                               route,
                               route->grammar->entries[body->index],
                               ir_variable(ir, body->self, ir->word),
                               ir_variable(ir, body->self, ir->flag),
                               most};
    find_greatest_sums(&logger, route->grammar->entries[body->index + 1]);
    for (guint i = 0; i < body->sites->len; i++)
        if (g_array_index(body->sites, Site, i).kind != CALL_QUIET)
            log_path_to_call(&logger, &g_array_index(body->sites, Site, i));
    for (guint i = 0; i < body->candidates->len; i++)
        log_path_at_candidate(&logger, body, body->candidates->pdata[i]);
    for (guint i = 0; i < body->resumptions->len; i++) {
        ir_before(ir, body->resumptions->pdata[i]);
        start_path(&logger, (uint32_t)constant_operand(body->resumptions->pdata[i], 0));
    }
}
