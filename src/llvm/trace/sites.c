#include "llvm/trace/sites.h"

#include "mapping/options.h"
#include "model/trace/route.h"
#include "llvm/emit/placeholders.h"
#include "llvm/source/idioms.h"

#define NODES_TAG "footpath-nodes"
#define WEIGHT_TAG "footpath-weight"
#define HIDDEN_TAG "footpath-hidden"

/* A weight of 1 is once for each call of the function; or with a guide, this share of all the paths that ran. */
#define GUIDED_UNIT 1e-6

typedef struct {
    const Ir *ir;
    const SourceGraph *source;
    Places *places;
    double *node_weights, *edge_weights;
    LLVMBasicBlockRef *marked_block; /* The last that has been given a mark. */
} SiteMarker;

bool sites_can_follow(LLVMValueRef function, const SourceGraph *source)
{
    const Function *map = source->function;
    g_autofree char *note = g_strdup_printf("%s:%u: %s is a coroutine, so the trace leaves it out", map->at.file,
                                            map->at.line, map->short_name);
    if (is_coroutine(function))
        shim_note(note);
    return !is_coroutine(function);
}

static void guess_weights(const SiteMarker *surveyor)
{
    const SourceGraph *source = surveyor->source;
    const Graph *graph = source->function->graph;
    surveyor->node_weights[0] = 1;
    for (EdgeId id = 0; id < graph->edge_count; id++) {
        const Edge edge = graph->edges[id];
        const uint32_t ways = graph_out_degree(graph, edge.from);
        surveyor->edge_weights[id] = ways > 1 && source->calls ? (double)source->frequencies[id] / (double)source->calls
                                                               : surveyor->node_weights[edge.from] / ways;
        surveyor->node_weights[edge.to] += surveyor->edge_weights[id];
    }
}

static void take_weights(const SiteMarker *surveyor, const EdgeCounts *edge_counts, double unit)
{
    const Graph *graph = surveyor->source->function->graph;
    for (NodeId node = 0; node < graph->node_count; node++)
        surveyor->node_weights[node] = (double)edge_counts->steps[node] / unit;
    for (EdgeId edge = 0; edge < graph->edge_count; edge++)
        surveyor->edge_weights[edge] = (double)edge_counts->edges[edge] / unit;
}

static void leave_candidate(const Ir *ir, NodeId node, uint32_t way, double weight)
{
    LLVMValueRef arguments[] = {ir_word(ir, node), ir_word(ir, way),
                                LLVMConstReal(LLVMDoubleTypeInContext(ir->context), weight)};
    placeholder_insert(ir, PLACEHOLDER_CANDIDATE, arguments, G_N_ELEMENTS(arguments));
}

static void tag_call(LLVMValueRef call, NodeId node, double weight, bool is_hidden)
{
    const char *earlier = tag_of(call, NODES_TAG), *earlier_weight = tag_of(call, WEIGHT_TAG);
    g_autofree char *nodes = g_strdup_printf("%s%s%u", earlier ? earlier : "", earlier ? " " : "", node);
    char sum[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(sum, sizeof sum, "%.3g", weight + (earlier_weight ? g_ascii_strtod(earlier_weight, NULL) : 0));
    set_tag(call, NODES_TAG, nodes);
    set_tag(call, WEIGHT_TAG, sum);
    if (is_hidden)
        set_tag(call, HIDDEN_TAG, "");
}

static void tag_calls(const Vertex *vertex, NodeId node, double weight)
{
    tag_call(vertex->anchor, node, weight, vertex->companions);
    for (guint i = 0; vertex->companions && i < vertex->companions->len; i++)
        tag_call(vertex->companions->pdata[i], node, weight, true);
    if (!vertex->repeated)
        return;
    for (EACH_INSTRUCTION(instruction, vertex->repeated))
        if (is_call_site(instruction))
            tag_call(instruction, node, weight, true);
}

bool site_is_tagged(LLVMValueRef call, bool *is_hidden)
{
    *is_hidden = tag_of(call, HIDDEN_TAG);
    return tag_of(call, NODES_TAG);
}

bool site_tag_read(LLVMValueRef call, SiteTag *tag)
{
    if (!site_is_tagged(call, &tag->is_hidden))
        return false;
    tag->weight = g_ascii_strtod(tag_of(call, WEIGHT_TAG), NULL);
    tag->nodes = g_array_new(false, false, sizeof(NodeId));
    for (char *rest = (char *)tag_of(call, NODES_TAG); *rest;)
        g_array_append_vals(tag->nodes, &(NodeId){(NodeId)g_ascii_strtoull(rest, &rest, 10)}, 1);
    return true;
}

static void leave_resumption(const Ir *ir, LLVMValueRef instruction, NodeId node)
{
    ir_before(ir, instruction);
    placeholder_insert(ir, PLACEHOLDER_RESUMED, (LLVMValueRef[]){ir_word(ir, node)}, 1);
}

static void survey_node(const SiteMarker *surveyor, NodeId node)
{
    const Ir *ir = surveyor->ir;
    const Vertex *vertex = surveyor->source->vertices[node];
    const Step *step = &surveyor->source->function->steps[node];
    const double weight = surveyor->node_weights[node];
    if (step->kind == STEP_CALL) {
        tag_calls(vertex, node, weight);
    } else if (step->kind == STEP_CATCH) {
        leave_resumption(ir, vertex->anchor, node);
    } else if (step->kind == STEP_CUT_END && returns_twice(vertex->anchor)) {
        tag_call(vertex->anchor, node, weight, false);
        leave_resumption(ir, after_call(vertex->anchor), step->next);
    } else if (step->kind == STEP_LOOP_END) {
        place_on_back_edge(surveyor->places, ir, &vertex->last_edge);
        leave_candidate(ir, node, 0, weight);
    } else if (step->kind == STEP_ENTRY || step->kind == STEP_CUT_END || step->kind == STEP_RETURN) {
        LLVMValueRef previous = LLVMGetPreviousInstruction(vertex->anchor);
        ir_before(ir, step->kind == STEP_RETURN && is_musttail(previous) ? previous : vertex->anchor);
        leave_candidate(ir, node, 0, weight);
    }
}

static bool may_fault(LLVMValueRef instruction)
{
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMLoad || opcode == LLVMStore) {
        LLVMValueRef address = LLVMGetOperand(instruction, opcode == LLVMStore);
        return !LLVMIsAAllocaInst(address) && !LLVMIsAGlobalValue(address);
    }
    return divides_by_variable(instruction) || LLVMIsAMemIntrinsic(instruction);
}

/*
 * In optimised code a mark is a store, and gets in the optimiser's way. It is left where the optimiser can do little
 * anyway; and in a flight recorder, whose job is to explain a crash, before the first statement of each block that
 * could cause one.
 */
static bool deserves_mark(const SiteMarker *surveyor, LLVMValueRef statement)
{
    const bool is_first = LLVMGetInstructionParent(statement) != *surveyor->marked_block;
    bool faults = false, is_shared = false;
    for (LLVMValueRef at = LLVMGetNextInstruction(statement);
         at && !g_hash_table_contains(surveyor->source->marks->by_instruction, at); at = LLVMGetNextInstruction(at)) {
        faults |= may_fault(at);
        is_shared |= is_shared_access(at);
    }
    return faults && (is_shared || (is_first && options_settings()->is_flight_recorder));
}

static void leave_mark(const SiteMarker *surveyor, NodeId node, bool optimizing)
{
    const Ir *ir = surveyor->ir;
    const Function *function = surveyor->source->function;
    const Step *step = &function->steps[node];
    LLVMValueRef anchor = surveyor->source->vertices[node]->anchor;
    const bool is_statement = step->kind == STEP_STATEMENT && step->site == node;
    if (optimizing ? !is_statement || !deserves_mark(surveyor, anchor) : !is_statement && step->kind != STEP_ENTRY)
        return;
    *surveyor->marked_block = LLVMGetInstructionParent(anchor);
    ir_before(ir, anchor);
    placeholder_insert(ir, PLACEHOLDER_CHECKPOINT, (LLVMValueRef[]){ir_word(ir, route_checkpoint(function, node))}, 1);
}

void sites_leave(const Ir *ir, LLVMValueRef function, const SourceGraph *source, const Guide *guide, Places *places,
                 bool optimizing)
{
    const Graph *graph = source->function->graph;
    g_autofree double *node_weights = g_new0(double, graph->node_count),
                      *edge_weights = g_new0(double, graph->edge_count);
    const GuideRecord *record = guide ? guide_find(guide, source->function) : NULL;
    const SiteMarker surveyor = {ir, source, places, node_weights, edge_weights, &(LLVMBasicBlockRef){NULL}};
    if (record)
        take_weights(&surveyor, &record->edge_counts, (double)guide_total(guide) * GUIDED_UNIT);
    else
        guess_weights(&surveyor);

    function_set_probed(function);
    if (record)
        set_tag(function, GUIDED_TAG, "");
    for (NodeId node = 0; node < graph->node_count; node++) {
        leave_mark(&surveyor, node, optimizing);
        survey_node(&surveyor, node);
        for (uint32_t way = 0; graph_out_degree(graph, node) > 1 && way < graph_out_degree(graph, node); way++) {
            place_on_choice(places, ir, source, graph->first_edge[node] + way);
            leave_candidate(ir, node, way, edge_weights[graph->first_edge[node] + way]);
        }
    }
}
