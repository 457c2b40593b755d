#include "gcc/shim/expressions.h"

#include "gcc/shim/gcc.hpp"

// False for what is neither a real nor fits in a word. A bool is taken as a byte.
static bool find_width(tree type, unsigned &width)
{
    if (SCALAR_FLOAT_TYPE_P(type)) {
        width = 0;
        return TYPE_MODE(type) == SFmode || TYPE_MODE(type) == DFmode;
    }
    const bool is_number = INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type);
    width = !is_number ? 64 : TREE_CODE(type) == BOOLEAN_TYPE ? 8 : TYPE_PRECISION(type);
    return is_number && width <= 64;
}

static uint64_t integer_of(tree constant)
{
    unsigned width = 0;
    return find_width(TREE_TYPE(constant), width) && width
               ? static_cast<uint64_t>(sext_hwi(TREE_INT_CST_ELT(constant, 0), width))
               : 0;
}

static GccExpression made_of(GccExpressionKind kind, unsigned width, uint64_t number, tree first = NULL_TREE,
                             tree second = NULL_TREE)
{
    const bool is_unsigned = first && TYPE_UNSIGNED(TREE_TYPE(first));
    return {kind, width, number, 0, is_unsigned, false, false, false, false, {first, second}};
}

static GccExpression real_of(tree constant)
{
    long halves[2] = {};
    real_to_target(halves, TREE_REAL_CST_PTR(constant), DFmode);
    const uint64_t bits = static_cast<uint64_t>(halves[1]) << 32 | static_cast<uint32_t>(halves[0]);
    GccExpression real = made_of(EXPRESSION_REAL, 0, 0);
    memcpy(&real.real, &bits, sizeof bits);
    return real;
}

static GccExpression address_of(tree object)
{
    tree base = get_base_address(object);
    const bool is_weak = base && VAR_OR_FUNCTION_DECL_P(base) && DECL_WEAK(base);
    return base && (DECL_P(base) || TREE_CODE(base) == STRING_CST) && !is_weak &&
                   is_gimple_min_invariant(build_fold_addr_expr(object))
               ? made_of(EXPRESSION_ADDRESS, 64, 0, object)
               : GccExpression{};
}

GccExpression gcc_expression_of(GccValue value)
{
    tree own = static_cast<tree>(value);
    const tree_code code = TREE_CODE(own);
    unsigned width = 0;
    if (TREE_THIS_VOLATILE(own) || !(find_width(TREE_TYPE(own), width) || AGGREGATE_TYPE_P(TREE_TYPE(own))))
        return {};
    const auto type = reinterpret_cast<uintptr_t>(TYPE_MAIN_VARIANT(TREE_TYPE(own)));
    if (code == INTEGER_CST || code == REAL_CST)
        return code == REAL_CST ? real_of(own) : made_of(EXPRESSION_INTEGER, width, integer_of(own));
    if (code == ADDR_EXPR)
        return address_of(TREE_OPERAND(own, 0));
    if (code == SSA_NAME || DECL_P(own))
        return made_of(gcc_temporary_name(own) && is_gimple_reg_type(TREE_TYPE(own)) ? EXPRESSION_TEMPORARY
                                                                                     : EXPRESSION_VARIABLE,
                       width, 0);
    if (code == COMPONENT_REF)
        return made_of(EXPRESSION_ACCESS, width, reinterpret_cast<uintptr_t>(TREE_OPERAND(own, 1)),
                       TREE_OPERAND(own, 0));
    if (code == MEM_REF || code == ARRAY_REF)
        return made_of(EXPRESSION_ACCESS, width, type + (code == MEM_REF), TREE_OPERAND(own, 0), TREE_OPERAND(own, 1));
    return {};
}

static GccExpression comparison(tree_code code, tree left, tree right)
{
    GccExpression result = made_of(EXPRESSION_COMPARISON, 8, 0, left, right);
    result.if_less = code == LT_EXPR || code == LE_EXPR || code == NE_EXPR;
    result.if_equal = code == EQ_EXPR || code == LE_EXPR || code == GE_EXPR;
    result.if_greater = code == GT_EXPR || code == GE_EXPR || code == NE_EXPR;
    result.if_unordered = code == NE_EXPR && FLOAT_TYPE_P(TREE_TYPE(left));
    return result.if_less || result.if_equal || result.if_greater ? result : GccExpression{};
}

static GccExpression conversion(tree type, unsigned width, tree operand)
{
    unsigned from = 0;
    if (!find_width(TREE_TYPE(operand), from) || TREE_CODE(type) == BOOLEAN_TYPE)
        return from == 8 && TREE_CODE(TREE_TYPE(operand)) == BOOLEAN_TYPE ? made_of(EXPRESSION_COPY, width, 0, operand)
                                                                          : GccExpression{};
    if (TYPE_PRECISION(type) < TYPE_PRECISION(TREE_TYPE(operand)))
        return made_of(EXPRESSION_OTHER, width, NOP_EXPR, operand);
    return made_of(from == width ? EXPRESSION_COPY : EXPRESSION_EXTENSION, width, from, operand);
}

GccExpression gcc_expression_in(GccStatement statement)
{
    auto *own = static_cast<gimple *>(statement);
    if (const gcond *branch = dyn_cast<gcond *>(own))
        return comparison(gimple_cond_code(branch), gimple_cond_lhs(branch), gimple_cond_rhs(branch));
    if (const gswitch *choice = dyn_cast<gswitch *>(own))
        return made_of(EXPRESSION_COPY, 0, 0, gimple_switch_index(choice));
    if (gimple_call_builtin_p(own, BUILT_IN_EXPECT) || gimple_call_internal_p(own, IFN_BUILTIN_EXPECT))
        return made_of(EXPRESSION_COPY, 0, 0, gimple_call_arg(own, 0));
    unsigned width = 0;
    tree type = is_gimple_assign(own) ? TREE_TYPE(gimple_assign_lhs(own)) : NULL_TREE;
    if (!type || !find_width(type, width) || gimple_num_ops(own) > 3)
        return {};
    const tree_code code = gimple_assign_rhs_code(own);
    tree first = gimple_assign_rhs1(own), second = gimple_assign_rhs2(own);
    if (gimple_assign_single_p(own))
        return made_of(EXPRESSION_COPY, width, 0, first);
    if (TREE_CODE_CLASS(code) == tcc_comparison)
        return comparison(code, first, second);
    if (CONVERT_EXPR_CODE_P(code))
        return conversion(type, width, first);
    if (TREE_CODE(type) == BOOLEAN_TYPE && (code == BIT_NOT_EXPR || (code == BIT_XOR_EXPR && integer_onep(second))))
        return made_of(EXPRESSION_NEGATION, width, 0, first);
    // The same code divides or shifts in another way if its operands are unsigned.
    return made_of(code == PLUS_EXPR && width ? EXPRESSION_SUM : EXPRESSION_OTHER, width,
                   (code * 2U + TYPE_UNSIGNED(TREE_TYPE(first))) << 8 | TYPE_PRECISION(type), first, second);
}

GccValue gcc_result_of(GccStatement statement)
{
    return gimple_clobber_p(static_cast<gimple *>(statement)) ? nullptr
                                                              : gimple_get_lhs(static_cast<gimple *>(statement));
}

bool gcc_has_other_effects(GccStatement statement)
{
    auto *own = static_cast<gimple *>(statement);
    return gimple_code(own) == GIMPLE_ASM || (is_gimple_call(own) && !(gimple_call_flags(own) & ECF_CONST) &&
                                              gcc_kind_of(own) != STATEMENT_MARK && gcc_kind_of(own) != STATEMENT_HINT);
}

unsigned gcc_case_count(GccStatement statement)
{
    const gswitch *choice = dyn_cast<gswitch *>(static_cast<gimple *>(statement));
    return choice ? gimple_switch_num_labels(choice) : 0;
}

GccCase gcc_case_of(GccStatement statement, unsigned index)
{
    auto *choice = as_a<gswitch *>(static_cast<gimple *>(statement));
    tree label = gimple_switch_label(choice, index), low = CASE_LOW(label),
         high = CASE_HIGH(label) ? CASE_HIGH(label) : low;
    return {gimple_switch_label_bb(cfun, choice, index), low ? integer_of(low) : 0, low ? integer_of(high) : 0};
}
