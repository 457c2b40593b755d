#include "gcc/code/read_function.h"

#include "gcc/code/knowledge.h"
#include "gcc/code/read_constraints.h"
#include "gcc/code/variables.h"
#include "gcc/code/walk.h"
#include "gcc/shim/build.h"
#include "gcc/source/note_table.h"
#include "mapping/read_decisions.h"
#include "mapping/read_steps.h"

enum { TURNS_GUESSED_BITS = 3, DEEPEST_LOOP = 16 };

static bool is_kind(GccStatement statement, StatementKind kind)
{
    return statement && gcc_kind_of(statement) == kind;
}

static bool calls(GccStatement statement, const char *symbol)
{
    return is_kind(statement, STATEMENT_CALL) && g_str_equal(gcc_callee_of(statement).symbol, symbol);
}

static NoteId first_note(GccBlock block)
{
    GccStatement first = gcc_first_statement(block);
    first = first || gcc_way_count(block) != 1 ? first : gcc_first_statement(gcc_way_out(block, 0).to);
    return is_kind(first, STATEMENT_MARK) ? gcc_note_of(first) : G_MAXUINT32 - 1;
}

/* GCC sorts cases by their values. Notes are numbered in the order of the source. */
static int in_source_order(const void *left, const void *right, void *rest)
{
    GccBlock first = ((const BlockEdge *)left)->to, second = ((const BlockEdge *)right)->to;
    return COMPARE(first == rest ? G_MAXUINT32 : first_note(first), second == rest ? G_MAXUINT32 : first_note(second));
}

static GArray *plain_ways(CompilerBlock block)
{
    GArray *ways = g_array_new(false, false, sizeof(BlockEdge));
    for (unsigned i = 0; i < gcc_way_count(block); i++) {
        const GccWay way = gcc_way_out(block, i);
        g_array_append_vals(ways, &(BlockEdge){block, way.to}, way.kind == WAY_PLAIN);
    }
    if (gcc_default_of(block) || is_kind(gcc_last_statement(block), STATEMENT_COMPUTED_GOTO))
        g_array_sort_with_data(ways, in_source_order, gcc_default_of(block));
    return ways;
}

/* The branch is the next thing that happens, unless GCC has found that it goes only one way. */
static GccBlock block_of_switch(GccStatement mark)
{
    GccStatement at = gcc_next_statement(mark);
    while (is_kind(at, STATEMENT_OTHER))
        at = gcc_next_statement(at);
    return is_kind(at, STATEMENT_BRANCH) ? gcc_block_of(at) : NULL;
}

static void add_mark(Marks *marks, GccStatement call)
{
    Mark *mark = gcc_note_of(call) ? note_table_mark(gcc_note_of(call)) : NULL;
    if (!mark) {
        gcc_drop_mark(call);
        return;
    }
    if (mark->kind == NOTE_CONDITION) {
        GccBlock block = gcc_branch_on_condition(call);
        if (block)
            g_hash_table_insert(marks->decisions, block, mark);
        return;
    }
    g_hash_table_insert(marks->by_instruction, call, mark);
    if (!marks->function || mark_opens_function(mark) ||
        (!mark_opens_function(marks->function) && line_order(mark->at, marks->function->at) < 0))
        marks->function = mark;
}

/* GCC sends every computed goto of a function through one jump, which the first of them stands for. */
static void add_choices(Marks *marks)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, marks->by_instruction);
    Mark *first_goto = NULL;
    NoteId first = G_MAXUINT32;
    for (void *call = NULL, *note = NULL; g_hash_table_iter_next(&iterator, &call, &note);) {
        Mark *mark = note;
        if (mark->kind == NOTE_SWITCH && block_of_switch(call))
            g_hash_table_insert(marks->decisions, block_of_switch(call), mark);
        if (mark->kind == NOTE_GOTO && gcc_note_of(call) < first) {
            first = gcc_note_of(call);
            first_goto = mark;
        }
    }
    for (EACH_GCC_BLOCK(block))
        if (first_goto && is_kind(gcc_last_statement(block), STATEMENT_COMPUTED_GOTO))
            g_hash_table_insert(marks->decisions, block, first_goto);
}

static void free_marks(Marks *marks)
{
    g_hash_table_unref(marks->by_instruction);
    g_hash_table_unref(marks->decisions);
    g_free(marks);
}

static Marks *read_marks(void)
{
    g_autoptr(GPtrArray) found = statements_of_kind(STATEMENT_MARK),
                         all = found->len ? statements_of_kind(STATEMENT_CALL) : NULL;
    if (!found->len)
        return NULL;
    for (guint i = 0; i < all->len; i++)
        if (calls(all->pdata[i], "__cxa_begin_catch"))
            gcc_split_before(all->pdata[i]);
    g_autoptr(GPtrArray) jumps = statements_of_kind(STATEMENT_COMPUTED_GOTO);
    for (guint i = 0; i < jumps->len; i++)
        for (unsigned j = 0; j < gcc_way_count(gcc_block_of(jumps->pdata[i])); j++)
            gcc_isolate_label(gcc_way_out(gcc_block_of(jumps->pdata[i]), j).to);
    /* A path that starts in a block needs a statement there. */
    for (EACH_GCC_BLOCK(block))
        if (gcc_is_long_jump_target(block) && !gcc_first_statement(block))
            gcc_fill(block);
    Marks *marks = g_new(Marks, 1);
    *marks = (Marks){.by_instruction = g_hash_table_new(NULL, NULL), .decisions = g_hash_table_new(NULL, NULL)};
    for (guint i = 0; i < found->len; i++)
        add_mark(marks, found->pdata[i]);
    add_choices(marks);
    if (!marks->function)
        g_clear_pointer(&marks, free_marks);
    return marks;
}

static bool returns(const void *tracked G_GNUC_UNUSED, CompilerBlock block)
{
    return is_kind(gcc_last_statement(block), STATEMENT_RETURN);
}

static bool is_cut(GccStatement statement)
{
    return is_kind(statement, STATEMENT_CALL) && gcc_callee_of(statement).returns_twice;
}

static Flow *read_flow(const Marks *marks)
{
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    g_autoptr(GHashTable) with_cuts = g_hash_table_new(NULL, NULL), visible = g_hash_table_new(NULL, NULL),
                          tracked = tracked_variables();
    g_ptr_array_add(roots, gcc_first_block());
    for (EACH_GCC_BLOCK(block)) {
        if (calls(gcc_first_statement(block), "__cxa_begin_catch") || gcc_is_long_jump_target(block))
            g_ptr_array_add(roots, block);
        for (EACH_STATEMENT(statement, block)) {
            if (is_cut(statement))
                g_hash_table_add(with_cuts, block);
            if (is_cut(statement) || gcc_kind_of(statement) == STATEMENT_MARK)
                g_hash_table_add(visible, block);
        }
        if (g_hash_table_contains(marks->decisions, block))
            g_hash_table_add(visible, block);
    }
    return flow_new(&(BlockGraph){roots, marks->decisions, with_cuts, visible, tracked, returns, plain_ways,
                                  settled_way, known_across_way});
}

static InstructionFacts facts_of(const CodeReader *code, CompilerValue statement)
{
    GimpleVariables *variables = (GimpleVariables *)code->context;
    const StatementKind kind = gcc_kind_of(statement);
    variables_look_at(variables, statement);
    return (InstructionFacts){.callee = kind == STATEMENT_CALL ? gcc_callee_of(statement).symbol : NULL,
                              .accesses = (const Access *)variables->accesses->data,
                              .access_count = variables->accesses->len,
                              .has_cost = kind == STATEMENT_OTHER || kind == STATEMENT_CALL || kind == STATEMENT_RETURN,
                              .may_write = statement_may_write(statement),
                              .is_cut = is_cut(statement)};
}

static Position place_of_call(const CodeReader *code G_GNUC_UNUSED, CompilerValue call, Position near)
{
    const Position at = position_of(call ? gcc_location_of(call) : 0, near);
    return (Position){at.file, at.line, 0};
}

static const char *name_of_block(CompilerBlock block G_GNUC_UNUSED)
{
    return "other";
}

/* GCC has no estimate yet. */
static void guess_frequencies(SourceGraph *source)
{
    const Graph *graph = source->function->graph;
    source->calls = 1 << TURNS_GUESSED_BITS;
    for (EdgeId edge = 0; edge < graph->edge_count; edge++) {
        const NodeId node = graph->edges[edge].from;
        const BlockEdge way = g_array_index(source->vertices[node]->links, Link, edge - graph->first_edge[node]).edge;
        if (graph_out_degree(graph, node) == 1)
            continue;
        const bool is_dead_end = !gcc_way_count(way.to) && !returns(NULL, way.to);
        const unsigned depth = MIN(MIN(gcc_loop_depth(way.from), gcc_loop_depth(way.to)), DEEPEST_LOOP);
        source->frequencies[edge] =
            is_dead_end ? 0 : (source->calls << depth * TURNS_GUESSED_BITS) / graph_out_degree(graph, node);
    }
}

/* Only the patterns that choosing tests needs. The rest serve the memory mode. */
static void read_state(Function *function)
{
    const GccMemoryUse use = gcc_memory_use();
    bool is_leaf = true;
    for (NodeId node = 0; node < function->graph->node_count; node++) {
        function->has_guard |= g_str_equal(function->steps[node].callee, "__cxa_guard_acquire");
        is_leaf &= function->steps[node].kind != STEP_CALL;
    }
    function->patterns = (Patterns)is_leaf << PATTERN_LEAF | (Patterns)use.reads_static << PATTERN_STATIC_READER |
                         (Patterns)use.writes_static << PATTERN_STATIC_WRITER |
                         (Patterns)use.writes_through_pointer << PATTERN_FIELD_WRITER;
}

SourceGraph *gimple_graph_read(void)
{
    Marks *marks = read_marks();
    if (!marks)
        return NULL;
    g_autoptr(Flow) flow = read_flow(marks);
    GimpleVariables variables = variables_read(marks);
    const CodeReader code = {
        marks,        &variables, NULL,     gcc_first_statement, gcc_last_statement, gcc_next_statement,
        gcc_block_of, plain_ways, facts_of, place_of_call,       name_of_block,      NULL};
    const GccFunctionFacts facts = gcc_function_facts();
    SourceGraph *source = source_graph_new(facts.symbol, marks, step_graph_read(&code, flow));
    Function *function = source->function;
    function->variable_count = variables.names->len;
    function->variables = (const char **)g_ptr_array_free(variables.names, false);
    decisions_describe(function, source->vertices, &code);
    const ValueReader values = value_reader_of(&code);
    constraints_describe(function, source->vertices, &values);
    variables_clear(&variables);
    function->is_local = facts.is_local;
    read_state(function);
    guess_frequencies(source);
    return source;
}

void gimple_graph_discard(SourceGraph *source)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, source->marks->by_instruction);
    for (void *call = NULL; g_hash_table_iter_next(&iterator, &call, NULL);)
        gcc_remove(call);
    free_marks(source->marks);
    source_graph_free(source);
}
