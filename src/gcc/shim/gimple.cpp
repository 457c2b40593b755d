#include "gcc/shim/gimple.h"

#include "gcc/shim/marks.hpp"

#include <builtins.h>
#include <calls.h>
#include <gimple-walk.h>
#include <sreal.h>

using namespace footpath;

const char *gcc_target_features(void)
{
#ifdef TARGET_LSE
    return TARGET_SVE ? (TARGET_LSE ? "+lse,+sve" : "+sve") : TARGET_LSE ? "+lse" : "";
#else
    return "";
#endif
}

static basic_block as_block(GccBlock block)
{
    return static_cast<basic_block>(block);
}

static gimple *as_statement(GccStatement statement)
{
    return static_cast<gimple *>(statement);
}

static bool has_code(const cgraph_node *node)
{
    const function *body =
        node->definition && !node->alias && !node->thunk ? DECL_STRUCT_FUNCTION(node->decl) : nullptr;
    return body && body->cfg;
}

GccFunction gcc_next_function(GccFunction function)
{
    cgraph_node *node =
        function ? symtab->next_function(cgraph_node::get(static_cast<tree>(function))) : symtab->first_function();
    while (node && !has_code(node))
        node = symtab->next_function(node);
    return node ? node->decl : nullptr;
}

void gcc_enter_function(GccFunction function)
{
    if (cfun)
        pop_cfun();
    if (function)
        push_cfun(DECL_STRUCT_FUNCTION(static_cast<tree>(function)));
}

static bool is_final(tree function)
{
    cgraph_node *node = cgraph_node::get(function);
    return node && node->definition && !DECL_EXTERNAL(function) && node->get_availability() > AVAIL_INTERPOSABLE;
}

static bool has_handlers_type(tree function)
{
    tree first = DECL_ARGUMENTS(function);
    return VOID_TYPE_P(TREE_TYPE(TREE_TYPE(function))) &&
           (!first || (list_length(first) <= 3 && TYPE_MAIN_VARIANT(TREE_TYPE(first)) == integer_type_node));
}

GccFunctionFacts gcc_function_facts(void)
{
    tree self = current_function_decl;
    cgraph_node *node = cgraph_node::get(self);
    GccFunctionFacts facts = {
        symbol_of(self), !TREE_PUBLIC(self),      is_final(self),          node->address_taken != 0,
        false,           has_handlers_type(self), cfun->calls_alloca != 0, !VOID_TYPE_P(TREE_TYPE(TREE_TYPE(self)))};
    ipa_ref *alias = nullptr;
    for (unsigned i = 0; node->iterate_direct_aliases(i, alias); i++)
        facts.is_resolver |= alias->referring->ifunc_resolver;
    unsigned index = 0;
    tree variable = NULL_TREE;
    FOR_EACH_LOCAL_DECL(cfun, index, variable)
    facts.has_stack_variables |= VAR_P(variable) && TREE_ADDRESSABLE(variable) && !is_global_var(variable);
    return facts;
}

static bool note_load(gimple * /*statement*/, tree base, tree /*whole*/, void *use)
{
    static_cast<GccMemoryUse *>(use)->reads_static |= VAR_P(base) && is_global_var(base) && !TREE_READONLY(base);
    return false;
}

static bool note_store(gimple * /*statement*/, tree base, tree /*whole*/, void *use)
{
    static_cast<GccMemoryUse *>(use)->writes_static |= VAR_P(base) && is_global_var(base);
    static_cast<GccMemoryUse *>(use)->writes_through_pointer |= !DECL_P(base);
    return false;
}

GccMemoryUse gcc_memory_use(void)
{
    GccMemoryUse use = {};
    for (GccBlock block = gcc_first_block(); block; block = gcc_next_block(block))
        for (gimple_stmt_iterator at = gsi_start_bb(as_block(block)); !gsi_end_p(at); gsi_next(&at))
            walk_stmt_load_store_ops(gsi_stmt(at), &use, note_load, note_store);
    return use;
}

GccFunction gcc_current_function(void)
{
    return current_function_decl;
}

bool gcc_is_optimizing(void)
{
    return optimize;
}

GccBlock gcc_first_block(void)
{
    return single_succ(ENTRY_BLOCK_PTR_FOR_FN(cfun));
}

GccBlock gcc_next_block(GccBlock block)
{
    basic_block next = (block ? as_block(block) : ENTRY_BLOCK_PTR_FOR_FN(cfun))->next_bb;
    return next == EXIT_BLOCK_PTR_FOR_FN(cfun) ? nullptr : next;
}

uint32_t gcc_block_index(GccBlock block)
{
    return static_cast<uint32_t>(as_block(block)->index);
}

uint32_t gcc_block_limit(void)
{
    return static_cast<uint32_t>(last_basic_block_for_fn(cfun));
}

unsigned gcc_loop_depth(GccBlock block)
{
    return as_block(block)->loop_father ? loop_depth(as_block(block)->loop_father) : 0;
}

double gcc_block_share(GccBlock block)
{
    return as_block(block)->count.to_sreal_scale(ENTRY_BLOCK_PTR_FOR_FN(cfun)->count).to_double();
}

bool gcc_has_room_at_end(GccBlock block)
{
    gimple *last = gsi_stmt(gsi_last_bb(as_block(block)));
    return !last || !stmt_ends_bb_p(last) || gimple_code(last) == GIMPLE_COND || gimple_code(last) == GIMPLE_SWITCH;
}

static bool is_passed_over(const gimple *statement)
{
    return is_gimple_debug(statement) || gimple_code(statement) == GIMPLE_LABEL;
}

static gimple *first_from(gimple *statement)
{
    while (statement && is_passed_over(statement))
        statement = statement->next;
    return statement;
}

GccStatement gcc_first_statement(GccBlock block)
{
    return first_from(gsi_stmt(gsi_start_bb(as_block(block))));
}

GccStatement gcc_last_statement(GccBlock block)
{
    gimple *last = gsi_stmt(gsi_last_nondebug_bb(as_block(block)));
    return last && !is_passed_over(last) ? last : nullptr;
}

GccStatement gcc_next_statement(GccStatement statement)
{
    return first_from(as_statement(statement)->next);
}

GccBlock gcc_block_of(GccStatement statement)
{
    return gimple_bb(as_statement(statement));
}

unsigned gcc_way_count(GccBlock block)
{
    const bool leaves = single_succ_p(as_block(block)) && single_succ(as_block(block)) == EXIT_BLOCK_PTR_FOR_FN(cfun);
    return leaves ? 0 : EDGE_COUNT(as_block(block)->succs);
}

GccWay gcc_way_out(GccBlock block, unsigned index)
{
    const bool swaps = EDGE_SUCC(as_block(block), 0)->flags & EDGE_FALSE_VALUE;
    edge way = EDGE_SUCC(as_block(block), index ^ swaps);
    gimple *last = as_statement(gcc_last_statement(block));
    const bool is_long = way->flags & EDGE_ABNORMAL && !(last && computed_goto_p(last));
    return {way->dest, way->flags & EDGE_EH ? WAY_THROWN : is_long ? WAY_LONG_JUMP : WAY_PLAIN};
}

GccBlock gcc_default_of(GccBlock block)
{
    gswitch *choice = safe_dyn_cast<gswitch *>(as_statement(gcc_last_statement(block)));
    return choice ? gimple_switch_default_bb(cfun, choice) : nullptr;
}

// Whether a built-in function becomes instructions, or a call that always returns.
static bool is_done_in_place(const gcall *call, tree callee)
{
    const int flags = gimple_call_flags(call);
    if (!fndecl_built_in_p(callee))
        return flags & ECF_CONST && startswith(IDENTIFIER_POINTER(DECL_NAME(callee)), "__");
    if (!fndecl_built_in_p(callee, BUILT_IN_NORMAL))
        return true;
    const built_in_function code = DECL_FUNCTION_CODE(callee);
    if (code == BUILT_IN_TRAP || code == BUILT_IN_LONGJMP || code == BUILT_IN_NONLOCAL_GOTO || code == BUILT_IN_APPLY)
        return false;
    const char *symbol = symbol_of(callee);
    return flags & ECF_CONST || is_inexpensive_builtin(callee) || startswith(symbol, "__builtin") ||
           startswith(symbol, "__atomic") || startswith(symbol, "__sync") || startswith(symbol, "__ubsan") ||
           startswith(symbol, "__asan");
}

StatementKind gcc_kind_of(GccStatement statement)
{
    gimple *own = as_statement(statement);
    if (const gcall *call = dyn_cast<gcall *>(own)) {
        tree callee = gimple_call_fndecl(call);
        if (is_mark(callee))
            return STATEMENT_MARK;
        if (gimple_call_builtin_p(call, BUILT_IN_RETURN))
            return STATEMENT_RETURN;
        return gimple_call_internal_p(call)               ? STATEMENT_HINT
               : callee && is_done_in_place(call, callee) ? STATEMENT_OTHER
                                                          : STATEMENT_CALL;
    }
    if (const gasm *assembly = dyn_cast<gasm *>(own)) {
        const char *text = gimple_asm_string(assembly);
        if (!strcmp(text, PLACEHOLDER_TEXT))
            return STATEMENT_PLACEHOLDER;
        return !strstr(text, OWN_ASSEMBLY) && hook_may_switch_stacks(text) && !gimple_asm_nlabels(assembly)
                   ? STATEMENT_CALL
                   : STATEMENT_OTHER;
    }
    const enum gimple_code code = gimple_code(own);
    if (code == GIMPLE_COND || code == GIMPLE_SWITCH)
        return STATEMENT_BRANCH;
    if (code == GIMPLE_RETURN || code == GIMPLE_GOTO)
        return code == GIMPLE_RETURN ? STATEMENT_RETURN : STATEMENT_COMPUTED_GOTO;
    return code == GIMPLE_PREDICT || code == GIMPLE_NOP || gimple_clobber_p(own) ? STATEMENT_HINT : STATEMENT_OTHER;
}

GccLocation gcc_location_of(GccStatement statement)
{
    return pure(gimple_location(as_statement(statement)));
}

GccPlace gcc_place_of(GccStatement statement)
{
    return place_of(gimple_location(as_statement(statement)));
}

GccPlace gcc_place_of_call(GccScope scope)
{
    tree block = static_cast<tree>(scope);
    return {scope_of(BLOCK_SUPERCONTEXT(block)), pure(BLOCK_SOURCE_LOCATION(block))};
}

static bool is_unchecked_access(tree operand)
{
    for (; operand && handled_component_p(operand); operand = TREE_OPERAND(operand, 0))
        if (TREE_CODE(operand) == ARRAY_REF && !CONSTANT_CLASS_P(TREE_OPERAND(operand, 1)))
            return true;
    return operand && (TREE_CODE(operand) == MEM_REF || TREE_CODE(operand) == TARGET_MEM_REF) &&
           TREE_CODE(TREE_OPERAND(operand, 0)) != ADDR_EXPR;
}

bool gcc_may_fault(GccStatement statement)
{
    gimple *own = as_statement(statement);
    if (is_gimple_call(own))
        return gcc_kind_of(own) == STATEMENT_OTHER && !(gimple_call_flags(own) & ECF_CONST);
    if (!is_gimple_assign(own) || gimple_clobber_p(own))
        return false;
    const tree_code code = gimple_assign_rhs_code(own);
    return code == TRUNC_DIV_EXPR || code == TRUNC_MOD_EXPR
               ? !CONSTANT_CLASS_P(gimple_assign_rhs2(own))
               : is_unchecked_access(gimple_assign_lhs(own)) || is_unchecked_access(gimple_assign_rhs1(own));
}

void gcc_number_statements(void)
{
    for (GccBlock block = gcc_next_block(nullptr); block; block = gcc_next_block(block)) {
        unsigned number = 0;
        for (gimple *at = gsi_stmt(gsi_start_bb(as_block(block))); at; at = at->next)
            gimple_set_uid(at, number++);
    }
}

static gimple *definition_in(GccBlock block, GccValue value)
{
    tree name = static_cast<tree>(value);
    return name && TREE_CODE(name) == SSA_NAME && gimple_bb(SSA_NAME_DEF_STMT(name)) == block ? SSA_NAME_DEF_STMT(name)
                                                                                              : nullptr;
}

GccSum gcc_sum_before(GccSum sum, GccBlock block, GccStatement statement)
{
    for (const gimple *source; (source = definition_in(block, sum.base)) && gimple_code(source) != GIMPLE_PHI &&
                               (!statement || gimple_uid(source) >= gimple_uid(as_statement(statement)));) {
        const tree_code code = is_gimple_assign(source) ? gimple_assign_rhs_code(source) : ERROR_MARK;
        const bool adds = code == PLUS_EXPR && TREE_CODE(gimple_assign_rhs2(source)) == INTEGER_CST;
        sum.base = adds || code == SSA_NAME || code == INTEGER_CST ? gimple_assign_rhs1(source) : nullptr;
        sum.addend += adds ? TREE_INT_CST_LOW(gimple_assign_rhs2(source)) : 0;
    }
    return sum;
}

GccSum gcc_sum_across(GccSum sum, GccBlock from, GccBlock to)
{
    if (gimple *phi = definition_in(to, sum.base))
        sum.base = PHI_ARG_DEF_FROM_EDGE(phi, find_edge(as_block(from), as_block(to)));
    return sum;
}

GccCallee gcc_callee_of(GccStatement statement)
{
    const gcall *call = dyn_cast<gcall *>(as_statement(statement));
    if (!call)
        return {"", nullptr, false, false, false, false, false, 0};
    tree callee = gimple_call_fndecl(call);
    const int flags = gimple_call_flags(call);
    cgraph_node *node = callee ? cgraph_node::get(callee) : nullptr;
    node = node && is_final(callee) ? node->ultimate_alias_target() : nullptr;
    while (node && node->clone_of)
        node = node->clone_of;
    return {callee ? symbol_of(callee) : "",
            !node                   ? nullptr
            : node->former_clone_of ? node->former_clone_of
                                    : node->decl,
            (flags & ECF_RETURNS_TWICE) != 0,
            (flags & ECF_NORETURN) != 0,
            gimple_call_must_tail_p(call),
            callee && fndecl_built_in_p(callee) && flags & ECF_LEAF && !fndecl_built_in_p(callee, BUILT_IN_FORK),
            callee && DECL_EXTERNAL(callee) && !node,
            gimple_call_num_args(call)};
}

bool gcc_is_landing_pad(GccBlock block)
{
    return bb_has_eh_pred(as_block(block));
}

bool gcc_is_long_jump_target(GccBlock block)
{
    for (gimple_stmt_iterator at = gsi_start_bb(as_block(block)); !gsi_end_p(at) && is_passed_over(gsi_stmt(at));
         gsi_next(&at))
        if (const glabel *label = dyn_cast<glabel *>(gsi_stmt(at)); label && DECL_NONLOCAL(gimple_label_label(label)))
            return true;
    gimple *first = as_statement(gcc_first_statement(block));
    return first && gimple_call_builtin_p(first, BUILT_IN_SETJMP_RECEIVER);
}

NoteId gcc_note_of(GccStatement mark)
{
    return note_of(gimple_call_arg(as_statement(mark), 0));
}

static GccOperation comparison(tree result, tree_code code, tree left, tree right)
{
    if ((code != EQ_EXPR && code != NE_EXPR) || !tree_fits_uhwi_p(right))
        return {OPERATION_NONE, result, nullptr, 0};
    return {code == EQ_EXPR ? OPERATION_EQUALS : OPERATION_DIFFERS, result, left, tree_to_uhwi(right)};
}

GccOperation gcc_operation_of(GccStatement statement)
{
    gimple *own = as_statement(statement);
    if (const gcond *branch = dyn_cast<gcond *>(own))
        return comparison(NULL_TREE, gimple_cond_code(branch), gimple_cond_lhs(branch), gimple_cond_rhs(branch));
    if (const gswitch *choice = dyn_cast<gswitch *>(own))
        return {OPERATION_COPY, nullptr, gimple_switch_index(choice), 0};
    tree result = gimple_get_lhs(own);
    if (gimple_call_builtin_p(own, BUILT_IN_EXPECT) || gimple_call_builtin_p(own, BUILT_IN_EXPECT_WITH_PROBABILITY) ||
        gimple_call_internal_p(own, IFN_BUILTIN_EXPECT))
        return {OPERATION_COPY, result, gimple_call_arg(own, 0), 0};
    if (!is_gimple_assign(own) || !INTEGRAL_TYPE_P(TREE_TYPE(result)))
        return {OPERATION_NONE, result, nullptr, 0};
    const tree_code code = gimple_assign_rhs_code(own);
    tree operand = gimple_assign_rhs1(own);
    // So small a value survives any conversion.
    if (code == INTEGER_CST && tree_fits_uhwi_p(operand) && tree_to_uhwi(operand) <= INT8_MAX)
        return {OPERATION_CONSTANT, result, nullptr, tree_to_uhwi(operand)};
    if (code == SSA_NAME || code == VAR_DECL || CONVERT_EXPR_CODE_P(code))
        return {OPERATION_COPY, result, operand, 0};
    const bool negates = code == BIT_NOT_EXPR || (code == BIT_XOR_EXPR && integer_onep(gimple_assign_rhs2(own)));
    if (negates && TREE_CODE(TREE_TYPE(result)) == BOOLEAN_TYPE)
        return {OPERATION_EQUALS, result, operand, 0};
    return comparison(result, code, operand, gimple_assign_rhs2(own));
}

const char *gcc_temporary_name(GccValue value)
{
    tree variable = static_cast<tree>(value);
    if (TREE_CODE(variable) == SSA_NAME)
        return "";
    if (!VAR_P(variable) || !DECL_ARTIFICIAL(variable) || TREE_ADDRESSABLE(variable) || is_global_var(variable))
        return nullptr;
    return DECL_NAME(variable) ? IDENTIFIER_POINTER(DECL_NAME(variable)) : "";
}

GccBlock gcc_way_taken(GccBlock block, uint64_t value)
{
    const gswitch *choice = dyn_cast<gswitch *>(as_statement(gcc_last_statement(block)));
    if (!choice)
        return gcc_way_out(block, !value).to;
    return find_taken_edge_switch_expr(
               choice, build_int_cst(TREE_TYPE(gimple_switch_index(choice)), static_cast<HOST_WIDE_INT>(value)))
        ->dest;
}

static bool is_in_plain_sight(tree variable)
{
    return (VAR_P(variable) || TREE_CODE(variable) == PARM_DECL) && DECL_NAME(variable) && !DECL_ARTIFICIAL(variable) &&
           !TREE_ADDRESSABLE(variable) && !is_global_var(variable) && !AGGREGATE_TYPE_P(TREE_TYPE(variable)) &&
           !DECL_HAS_VALUE_EXPR_P(variable) && notes_are_users(pure(DECL_SOURCE_LOCATION(variable)));
}

static void visit_uses(tree operand, GccLocation at, VariableVisitor *visit, void *context)
{
    if (operand && is_in_plain_sight(operand))
        visit(operand, IDENTIFIER_POINTER(DECL_NAME(operand)), false, at, context);
    for (int i = 0; operand && EXPR_P(operand) && i < TREE_OPERAND_LENGTH(operand); i++)
        visit_uses(TREE_OPERAND(operand, i), at, visit, context);
}

static void visit_result(tree result, GccLocation at, VariableVisitor *visit, void *context)
{
    if (result && is_in_plain_sight(result))
        visit(result, IDENTIFIER_POINTER(DECL_NAME(result)), true, at, context);
    else
        visit_uses(result, at, visit, context);
}

void gcc_visit_variables(GccStatement statement, VariableVisitor *visit, void *context)
{
    gimple *own = as_statement(statement);
    const GccLocation at = gcc_location_of(own);
    if (const gasm *assembly = dyn_cast<gasm *>(own)) {
        for (unsigned i = 0; i < gimple_asm_ninputs(assembly); i++)
            visit_uses(TREE_VALUE(gimple_asm_input_op(assembly, i)), at, visit, context);
        for (unsigned i = 0; i < gimple_asm_noutputs(assembly); i++)
            visit_result(TREE_VALUE(gimple_asm_output_op(assembly, i)), at, visit, context);
        return;
    }
    tree result = gimple_get_lhs(own);
    for (unsigned i = result != NULL_TREE; i < gimple_num_ops(own); i++)
        visit_uses(gimple_op(own, i), at, visit, context);
    visit_result(result, at, visit, context);
}

void gcc_visit_locals(VariableVisitor *visit, void *context)
{
    for (tree variable : cfun->local_decls)
        if (is_in_plain_sight(variable))
            visit(variable, IDENTIFIER_POINTER(DECL_NAME(variable)), false, pure(DECL_SOURCE_LOCATION(variable)),
                  context);
}

void gcc_visit_parameters(VariableVisitor *visit, void *context)
{
    for (tree parameter = DECL_ARGUMENTS(current_function_decl); parameter; parameter = DECL_CHAIN(parameter))
        if (is_in_plain_sight(parameter))
            visit(parameter, IDENTIFIER_POINTER(DECL_NAME(parameter)), true, pure(DECL_SOURCE_LOCATION(parameter)),
                  context);
}
