#include "gcc/shim/build.h"

#include "gcc/shim/gcc.hpp"

#include <gimplify.h>
#include <toplev.h>
#include <tree-ssa.h>

using namespace footpath;

namespace
{

struct InsertionPoint {
    basic_block block;
    gimple *before; // Null at the end of a block that has no jump.
    location_t location;
};

struct OpenBranch {
    basic_block otherwise;
    InsertionPoint after;
};

InsertionPoint cursor;
std::vector<OpenBranch> branches;

tree as_tree(GccValue value)
{
    return static_cast<tree>(value);
}

void add(gimple *statement)
{
    if (!gimple_has_location(statement))
        gimple_set_location(statement, cursor.location);
    // Inlining keeps track only of what has a scope.
    if (!gimple_block(statement) && !gimple_in_ssa_p(cfun))
        gimple_set_block(statement, DECL_INITIAL(current_function_decl));
    gimple_stmt_iterator place = cursor.before ? gsi_for_stmt(cursor.before) : gsi_last_bb(cursor.block);
    if (cursor.before)
        gsi_insert_before(&place, statement, GSI_SAME_STMT);
    else
        gsi_insert_after(&place, statement, GSI_NEW_STMT);
    suppress_warning(statement);
}

tree temporary(tree type = uint64_type_node)
{
    return gimple_in_ssa_p(cfun) ? make_ssa_name(type) : create_tmp_reg(type);
}

// One block, through which all its plain ways in now lead.
basic_block forwarder_of(basic_block block)
{
    std::vector<edge> plain;
    for (edge way : block->preds)
        if (!(way->flags & EDGE_ABNORMAL))
            plain.push_back(way);
    basic_block forwarder = split_edge(plain.front());
    for (size_t i = 1; i < plain.size(); i++)
        redirect_edge_and_branch(plain[i], forwarder);
    return forwarder;
}

tree runtime_function(const char *name, unsigned count)
{
    std::vector<tree> types(count, uint64_type_node);
    symtab_node *known = symtab_node::get_for_asmname(get_identifier(name));
    if (known)
        return known->decl;
    tree function =
        build_fn_decl(name, build_function_type_array(void_type_node, static_cast<int>(count), types.data()));
    SET_DECL_ASSEMBLER_NAME(function, DECL_NAME(function));
    DECL_ATTRIBUTES(function) = tree_cons(get_identifier("leaf"), NULL_TREE, NULL_TREE);
    DECL_VISIBILITY_SPECIFIED(function) = true;
    return cgraph_node::get_create(function)->decl;
}

tree with_constraint(const std::string &constraint, tree value)
{
    return build_tree_list(
        build_tree_list(NULL_TREE, build_string(static_cast<unsigned>(constraint.size() + 1), constraint.c_str())),
        value);
}

basic_block new_arm(edge way, basic_block join, int flag, profile_probability probability)
{
    basic_block arm = create_empty_bb(way->src);
    if (current_loops)
        add_bb_to_loop(arm, way->src->loop_father);
    edge in = make_edge(way->src, arm, flag);
    in->probability = probability;
    arm->count = in->count();
    make_single_succ_edge(arm, join, EDGE_FALLTHRU);
    return arm;
}

void begin_branch(gcond *test, unsigned percent)
{
    free_dominance_info(CDI_DOMINATORS);
    free_dominance_info(CDI_POST_DOMINATORS);
    add(test);
    edge way = split_block(cursor.block, test);
    const profile_probability likely = profile_probability::guessed_always().apply_scale(percent, 100);
    basic_block join = way->dest, otherwise = new_arm(way, join, EDGE_FALSE_VALUE, likely.invert()),
                then = new_arm(way, join, EDGE_TRUE_VALUE, likely);
    remove_edge(way);
    branches.push_back({otherwise, {join, cursor.before, cursor.location}});
    cursor = {then, nullptr, cursor.location};
}

} // namespace

void gcc_before(GccStatement statement)
{
    auto *own = static_cast<gimple *>(statement);
    cursor = {gimple_bb(own), own, gimple_location(own)};
    if (is_gimple_call(own) && gimple_call_flags(own) & ECF_RETURNS_TWICE && bb_has_abnormal_pred(cursor.block))
        cursor = {forwarder_of(cursor.block), nullptr, cursor.location};
}

void gcc_after(GccStatement statement)
{
    auto *own = static_cast<gimple *>(statement);
    edge onward = stmt_ends_bb_p(own) ? find_fallthru_edge(gimple_bb(own)->succs) : nullptr;
    cursor = onward ? InsertionPoint{split_edge(onward), nullptr, gimple_location(own)}
                    : InsertionPoint{gimple_bb(own), own->next, gimple_location(own)};
}

void gcc_at_start(GccBlock block)
{
    auto *own = static_cast<basic_block>(block);
    gimple *first = gsi_stmt(gsi_after_labels(own));
    if (first && gimple_call_builtin_p(first, BUILT_IN_SETJMP_RECEIVER))
        gcc_after(first);
    else if (first)
        gcc_before(first);
    else
        cursor = {own, nullptr, UNKNOWN_LOCATION};
}

void gcc_at_end(GccBlock block)
{
    auto *own = static_cast<basic_block>(block);
    gimple *last = gsi_stmt(gsi_last_bb(own));
    cursor = {own, last && stmt_ends_bb_p(last) ? last : nullptr, last ? gimple_location(last) : UNKNOWN_LOCATION};
}

void gcc_at_entry(void)
{
    cursor = {split_edge(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun))), nullptr,
              DECL_SOURCE_LOCATION(current_function_decl)};
}

GccBlock gcc_split_way(GccBlock from, GccBlock to)
{
    edge way = find_edge(static_cast<basic_block>(from), static_cast<basic_block>(to));
    return way->flags & EDGE_ABNORMAL ? to : split_edge(way);
}

void gcc_isolate_label(GccBlock block)
{
    auto *own = static_cast<basic_block>(block);
    basic_block rest = split_block_after_labels(own)->dest;
    std::vector<edge> plain;
    for (edge way : own->preds)
        if (!(way->flags & EDGE_ABNORMAL))
            plain.push_back(way);
    for (edge way : plain)
        redirect_edge_and_branch(way, rest);
}

void gcc_fill(GccBlock block)
{
    gcc_at_end(block);
    add(gimple_build_nop());
}

void gcc_split_before(GccStatement statement)
{
    gimple_stmt_iterator place = gsi_for_stmt(static_cast<gimple *>(statement));
    gsi_prev(&place);
    if (gsi_end_p(place) || gimple_code(gsi_stmt(place)) == GIMPLE_LABEL)
        split_block_after_labels(gsi_bb(place));
    else
        split_block(gsi_bb(place), gsi_stmt(place));
}

GccValue gcc_word(uint64_t value)
{
    return build_int_cstu(uint64_type_node, value);
}

bool gcc_is_word(GccValue value, uint64_t *word)
{
    *word = TREE_CODE(as_tree(value)) == INTEGER_CST ? TREE_INT_CST_LOW(as_tree(value)) : 0;
    return TREE_CODE(as_tree(value)) == INTEGER_CST;
}

GccValue gcc_variable(const char *name)
{
    tree variable = create_tmp_reg(uint64_type_node, name);
    suppress_warning(variable);
    return variable;
}

void gcc_assign(GccValue variable, GccValue value)
{
    add(gimple_build_assign(as_tree(variable), as_tree(value)));
}

GccValue gcc_compute(GccValue left, char operation, GccValue right)
{
    static const std::map<char, tree_code> codes = {{'+', PLUS_EXPR},    {'*', MULT_EXPR},   {'&', BIT_AND_EXPR},
                                                    {'^', BIT_XOR_EXPR}, {'<', LSHIFT_EXPR}, {'>', RSHIFT_EXPR}};
    tree known = fold_binary(codes.at(operation), uint64_type_node, as_tree(left), as_tree(right));
    if (known && TREE_CODE(known) == INTEGER_CST)
        return known;
    tree result = temporary();
    add(gimple_build_assign(result, codes.at(operation), as_tree(left), as_tree(right)));
    return result;
}

GccValue gcc_symbol(const char *name)
{
    if (symtab_node *known = symtab_node::get_for_asmname(get_identifier(name)))
        return known->decl;
    tree symbol = build_decl(BUILTINS_LOCATION, VAR_DECL, get_identifier(name), uint64_type_node);
    TREE_PUBLIC(symbol) = DECL_EXTERNAL(symbol) = DECL_ARTIFICIAL(symbol) = DECL_IGNORED_P(symbol) = true;
    TREE_ADDRESSABLE(symbol) = DECL_VISIBILITY_SPECIFIED(symbol) = true;
    DECL_VISIBILITY(symbol) = VISIBILITY_HIDDEN;
    SET_DECL_ASSEMBLER_NAME(symbol, DECL_NAME(symbol));
    return varpool_node::get_create(symbol)->decl;
}

GccValue gcc_constant_address(GccValue symbol)
{
    return build_fold_addr_expr(as_tree(symbol));
}

GccValue gcc_address_of(GccValue symbol)
{
    tree address = build_fold_addr_expr(as_tree(symbol));
    if (!cfun)
        return fold_convert(uint64_type_node, address);
    tree result = temporary();
    add(gimple_build_assign(result, NOP_EXPR, address));
    return result;
}

GccValue gcc_assemble(const char *code, const char *constraints, const GccValue *inputs, unsigned /*count*/)
{
    vec<tree, va_gc> *outputs = nullptr, *operands = nullptr, *clobbers = nullptr;
    for (const char *rest = constraints; *rest; rest += *rest == ',') {
        const std::string constraint(rest, strcspn(rest, ","));
        rest += constraint.size();
        if (constraint[0] == '~')
            vec_safe_push(clobbers, build_tree_list(NULL_TREE, build_string(static_cast<unsigned>(constraint.size()),
                                                                            constraint.c_str() + 1)));
        else if (constraint[0] == '=')
            vec_safe_push(outputs, with_constraint(constraint, temporary()));
        else
            vec_safe_push(operands, with_constraint(constraint, as_tree(*inputs++)));
    }
    gasm *assembly = gimple_build_asm_vec(code, operands, outputs, clobbers, nullptr);
    gimple_asm_set_volatile(assembly, true);
    gimple_asm_set_inline(assembly, true);
    for (unsigned i = 0; i < gimple_asm_noutputs(assembly) && gimple_in_ssa_p(cfun); i++)
        SSA_NAME_DEF_STMT(TREE_VALUE(gimple_asm_output_op(assembly, i))) = assembly;
    add(assembly);
    return gcc_output(assembly);
}

GccValue gcc_operand(GccStatement assembly, unsigned index)
{
    return TREE_VALUE(gimple_asm_input_op(static_cast<gasm *>(assembly), index));
}

void gcc_set_operand(GccStatement assembly, unsigned index, GccValue constant)
{
    auto *own = static_cast<gasm *>(assembly);
    gimple_asm_set_input_op(own, index,
                            build_tree_list(TREE_PURPOSE(gimple_asm_input_op(own, index)), as_tree(constant)));
}

GccValue gcc_output(GccStatement assembly)
{
    const gasm *own = static_cast<gasm *>(assembly);
    return gimple_asm_noutputs(own) ? TREE_VALUE(gimple_asm_output_op(own, 0)) : nullptr;
}

GccStatement gcc_source_of(GccValue value)
{
    std::vector<tree> waiting = {as_tree(value)};
    std::set<tree> seen;
    while (!waiting.empty()) {
        tree name = waiting.back();
        waiting.pop_back();
        gimple *source = TREE_CODE(name) == SSA_NAME && seen.insert(name).second ? SSA_NAME_DEF_STMT(name) : nullptr;
        if (source && gimple_code(source) == GIMPLE_ASM)
            return source;
        if (source && gimple_assign_single_p(source))
            waiting.push_back(gimple_assign_rhs1(source));
        for (unsigned i = 0; source && gimple_code(source) == GIMPLE_PHI && i < gimple_phi_num_args(source); i++)
            waiting.push_back(gimple_phi_arg_def(source, i));
    }
    return nullptr;
}

const char *gcc_text_of(GccStatement assembly)
{
    const gasm *own = dyn_cast<gasm *>(static_cast<gimple *>(assembly));
    return own ? gimple_asm_string(own) : "";
}

void gcc_call(const char *name, const GccValue *arguments, unsigned count)
{
    auto_vec<tree> values;
    for (unsigned i = 0; i < count; i++)
        values.safe_push(as_tree(arguments[i]));
    add(gimple_build_call_vec(runtime_function(name, count), values));
}

void gcc_redirect(GccStatement call, const char *name)
{
    tree old = gimple_call_fndecl(static_cast<gimple *>(call));
    symtab_node *known = symtab_node::get_for_asmname(get_identifier(name));
    tree function = known ? known->decl : build_fn_decl(name, TREE_TYPE(old));
    SET_DECL_ASSEMBLER_NAME(function, DECL_NAME(function));
    gimple_call_set_fndecl(static_cast<gimple *>(call), cgraph_node::get_create(function)->decl);
}

void gcc_begin_if(GccValue value, unsigned percent)
{
    begin_branch(
        gimple_build_cond(NE_EXPR, as_tree(value), build_zero_cst(TREE_TYPE(as_tree(value))), NULL_TREE, NULL_TREE),
        percent);
}

void gcc_else(void)
{
    cursor = {branches.back().otherwise, nullptr, cursor.location};
}

void gcc_end_if(void)
{
    cursor = branches.back().after;
    branches.pop_back();
}

void gcc_remove(GccStatement statement)
{
    auto *own = static_cast<gimple *>(statement);
    gimple_stmt_iterator place = gsi_for_stmt(own);
    tree output = gimple_code(own) == GIMPLE_ASM ? as_tree(gcc_output(own)) : NULL_TREE;
    if (output)
        gsi_replace(&place, gimple_build_assign(output, build_zero_cst(TREE_TYPE(output))), false);
    else
        gsi_remove(&place, true);
}

void gcc_drop_mark(GccStatement mark)
{
    auto *call = static_cast<gimple *>(mark);
    gimple_stmt_iterator place = gsi_for_stmt(call);
    tree result = gimple_call_lhs(call);
    gsi_replace(&place,
                result ? static_cast<gimple *>(gimple_build_assign(result, gimple_call_arg(call, 1)))
                       : gimple_build_nop(),
                false);
}

GccBlock gcc_branch_on_condition(GccStatement mark)
{
    auto *call = static_cast<gimple *>(mark);
    tree result = gimple_call_lhs(call), condition = gimple_call_arg(call, 1);
    gcond *next = safe_dyn_cast<gcond *>(static_cast<gimple *>(gcc_next_statement(call)));
    gimple_stmt_iterator place = gsi_for_stmt(call);
    const bool is_tested = next && result && gimple_cond_lhs(next) == result && gimple_cond_code(next) == NE_EXPR &&
                           integer_zerop(gimple_cond_rhs(next));
    basic_block block = gimple_bb(call);
    if (!is_tested && !CONSTANT_CLASS_P(condition)) {
        tree outcome = create_tmp_reg(TREE_TYPE(condition), "iftmp");
        gcc_before(call);
        gcc_begin_if(condition, 50);
        gcc_assign(outcome, build_one_cst(TREE_TYPE(outcome)));
        gcc_else();
        gcc_assign(outcome, build_zero_cst(TREE_TYPE(outcome)));
        gcc_end_if();
        condition = outcome;
        place = gsi_for_stmt(call);
    }
    if (result)
        gsi_replace(&place, gimple_build_assign(result, condition), false);
    else
        gsi_remove(&place, true);
    return CONSTANT_CLASS_P(condition) ? nullptr : block;
}

namespace
{

// The statements between a call and the return, with what the PHIs on the way stand for.
class AfterCall
{
public:
    explicit AfterCall(gcall *call) : call(call) {}

    bool read()
    {
        enum { LONGEST = 32 };
        if (stmt_ends_bb_p(call) || (gimple_call_lhs(call) && !is_gimple_reg(gimple_call_lhs(call)) &&
                                     TREE_CODE(gimple_call_lhs(call)) != RESULT_DECL))
            return false;
        late.insert(gimple_call_lhs(call));
        gimple *at = call->next;
        basic_block block = gimple_bb(call);
        for (int steps = 0; steps < LONGEST; steps++) {
            if (!at && !single_succ_p(block))
                return false;
            if (!at) {
                at = enter(single_succ_edge(block));
                block = single_succ(block);
            } else if (greturn *end = dyn_cast<greturn *>(at)) {
                result = gimple_return_retval(end);
                return !result || late.count(translated(result));
            } else if (!add_statement(std::exchange(at, at->next), steps)) {
                return false;
            }
        }
        return false;
    }

    void build()
    {
        for (const std::vector<gimple *> *list : {&before, &after}) {
            if (list == &after)
                copy(call);
            for (gimple *statement : *list)
                copy(statement);
        }
        add(gimple_build_return(result ? copy_of(translated(result)) : NULL_TREE));
        remove_edge(single_succ_edge(cursor.block));
        make_single_succ_edge(cursor.block, EXIT_BLOCK_PTR_FOR_FN(cfun), 0);
        if (current_loops)
            loops_state_set(LOOPS_NEED_FIXUP);
    }

private:
    tree translated(tree value) const
    {
        const auto found = values.find(value);
        return found == values.end() ? value : found->second;
    }

    tree copy_of(tree value) const
    {
        const auto found = copies.find(value);
        return found == copies.end() ? value : found->second;
    }

    gimple *enter(edge way)
    {
        for (gphi_iterator phi = gsi_start_phis(way->dest); !gsi_end_p(phi); gsi_next(&phi))
            values[gimple_phi_result(phi.phi())] = translated(PHI_ARG_DEF_FROM_EDGE(phi.phi(), way));
        return gsi_stmt(gsi_start_bb(way->dest));
    }

    bool add_statement(gimple *statement, int &steps)
    {
        if (is_gimple_debug(statement) || gimple_code(statement) == GIMPLE_LABEL ||
            gcc_kind_of(statement) == STATEMENT_HINT) {
            steps--;
            return !is_gimple_call(statement);
        }
        bool is_late = false;
        tree operand = NULL_TREE;
        ssa_op_iter iterator;
        FOR_EACH_SSA_TREE_OPERAND(operand, statement, iterator, SSA_OP_USE)
        is_late |= late.count(translated(operand)) != 0;
        (is_late ? after : before).push_back(statement);
        if (gcc_kind_of(statement) == STATEMENT_PLACEHOLDER)
            return !is_late && !gcc_output(statement);
        if (is_late)
            late.insert(gimple_get_lhs(statement));
        return is_gimple_assign(statement) && !gimple_vuse(statement) && !gimple_could_trap_p(statement);
    }

    void copy(gimple *statement)
    {
        gimple *copy = gimple_copy(statement);
        gimple_set_vuse_if_any(copy);
        tree own = gimple_get_lhs(copy);
        for (unsigned i = own != NULL_TREE; i < gimple_num_ops(copy); i++) {
            tree *operand = gimple_op_ptr(copy, i);
            operand = *operand && TREE_CODE(*operand) == TREE_LIST ? &TREE_VALUE(*operand) : operand;
            *operand = unshare_expr(copy_of(translated(*operand)));
        }
        if (own && TREE_CODE(own) == SSA_NAME)
            gimple_set_lhs(copy, copies[own] = make_ssa_name(TREE_TYPE(own)));
        add(copy);
    }

    static void gimple_set_vuse_if_any(gimple *copy)
    {
        if (!gimple_has_mem_ops(copy))
            return;
        gimple_set_vuse(copy, NULL_TREE);
        gimple_set_vdef(copy, NULL_TREE);
    }

    gcall *call;
    tree result = NULL_TREE;
    std::vector<gimple *> before, after;
    std::map<tree, tree> values, copies;
    std::set<tree> late; // What depends on the call's value.
};

} // namespace

bool gcc_is_tail_call(GccStatement call)
{
    gcall *own = dyn_cast<gcall *>(static_cast<gimple *>(call));
    return own && (flag_optimize_sibling_calls || gimple_call_must_tail_p(own)) && AfterCall(own).read();
}

void gcc_build_tail_call(GccStatement call)
{
    AfterCall tail(static_cast<gcall *>(call));
    tail.read();
    tail.build();
}

void gcc_finish_function(void)
{
    free_dominance_info(CDI_DOMINATORS);
    if (current_loops)
        loops_state_set(LOOPS_NEED_FIXUP);
    if (gimple_in_ssa_p(cfun))
        mark_virtual_operands_for_renaming(cfun);
    else
        cgraph_edge::rebuild_edges();
}

void gcc_admit_effects(GccFunction function)
{
    tree own = as_tree(function);
    TREE_READONLY(own) = DECL_PURE_P(own) = DECL_LOOPING_CONST_OR_PURE_P(own) = false;
}

void gcc_admit_effects_elsewhere(void)
{
    cgraph_node *node = nullptr;
    FOR_EACH_FUNCTION(node)
    if (!fndecl_built_in_p(node->decl) && !DECL_IN_SYSTEM_HEADER(node->decl) && !DECL_ARTIFICIAL(node->decl))
        gcc_admit_effects(node->decl);
}

bool gcc_can_write_tables(void)
{
    for (unsigned i = 1; i < save_decoded_options_count; i++)
        if (!strcmp(save_decoded_options[i].orig_option_with_args_text, "-mcmodel=large"))
            return false;
    return !flag_generate_lto;
}

void gcc_add_assembly(const char *text)
{
    symtab->finalize_toplevel_asm(build_string(static_cast<unsigned>(strlen(text) + 1), text));
}

void gcc_add_constructor(const char *const *names, const GccValue *arguments, unsigned count)
{
    tree body = NULL_TREE;
    for (unsigned i = 0; i < count; i++)
        append_to_statement_list(build_call_expr(runtime_function(names[i], 1), 1, as_tree(arguments[i])), &body);
    cgraph_build_static_cdtor('I', body, 1);
}

void gcc_fail(const char *message)
{
    fatal_error(UNKNOWN_LOCATION, "footpath: %s", message);
}
