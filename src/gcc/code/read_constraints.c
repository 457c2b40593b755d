#include "gcc/code/read_constraints.h"

#include "gcc/code/variables.h"
#include "gcc/shim/expressions.h"

typedef struct {
    const GimpleVariables *variables;
    BlockValues *values;
} ExpressionReader;

static uint32_t input_of(const ExpressionReader *reader, GccValue variable)
{
    const guint number = GPOINTER_TO_UINT(g_hash_table_lookup(reader->variables->numbers, variable));
    return number ? input_of_variable(number - 1) : INPUT_MEMORY;
}

static AbstractValue value_of(const ExpressionReader *reader, GccValue value);

static AbstractValue result_of(const ExpressionReader *reader, GccExpression expression)
{
    if (expression.kind == EXPRESSION_UNKNOWN)
        return (AbstractValue){0};
    const AbstractValue left = value_of(reader, expression.operands[0]),
                        right = expression.operands[1] ? value_of(reader, expression.operands[1]) : left;
    const unsigned when = (expression.if_less ? WHEN_LESS : 0) | (expression.if_equal ? WHEN_EQUAL : 0) |
                          (expression.if_greater ? WHEN_GREATER : 0) | (expression.if_unordered ? WHEN_UNORDERED : 0);
    switch (expression.kind) {
    case EXPRESSION_COPY:
        return left;
    case EXPRESSION_EXTENSION:
        return abstract_extension(&left, (unsigned)expression.number, expression.width, expression.is_unsigned);
    case EXPRESSION_NEGATION:
        return abstract_negation(&left);
    case EXPRESSION_SUM:
        return abstract_sum(expression.width, &left, &right);
    case EXPRESSION_COMPARISON:
        return abstract_comparison(block_values_list(reader->values), &left, when, expression.is_unsigned, &right);
    default:
        return abstract_operation(expression.number, expression.width, &left, &right);
    }
}

static AbstractValue value_of(const ExpressionReader *reader, GccValue value)
{
    const GccExpression expression = gcc_expression_of(value);
    AbstractValue known = {0};
    switch (expression.kind) {
    case EXPRESSION_INTEGER:
        return abstract_integer(expression.number);
    case EXPRESSION_REAL:
        return abstract_real(expression.real);
    case EXPRESSION_ADDRESS:
        return abstract_address(expression.operands[0]);
    case EXPRESSION_TEMPORARY:
        return block_values_get(reader->values, value, &known) ? known : abstract_leaf(value, expression.width, 0);
    case EXPRESSION_VARIABLE:
        return abstract_leaf(value, expression.width, input_of(reader, value));
    default:
        known = result_of(reader, expression);
        known.subject.inputs |= INPUT_MEMORY;
        return known;
    }
}

/* It carries the value of `a && b` or `a ? b : c` to another block. */
static bool is_carrier(GccValue value)
{
    return gcc_temporary_name(value) && g_str_has_prefix(gcc_temporary_name(value), "iftmp");
}

static bool is_kept(GccValue result)
{
    return result && (!gcc_temporary_name(result) || is_carrier(result));
}

bool statement_may_write(CompilerValue statement)
{
    return gcc_has_other_effects(statement) || is_kept(gcc_result_of(statement));
}

/* Assembly may set several variables. */
static uint32_t inputs_set_by(const CodeReader *code, GccStatement statement)
{
    const InstructionFacts facts = code->facts_of(code, statement);
    uint32_t inputs = INPUT_MEMORY;
    for (guint i = 0; i < facts.access_count; i++)
        inputs |= facts.accesses[i].kind == ACCESS_DEFINITION ? input_of_variable(facts.accesses[i].variable) : 0;
    return inputs;
}

/* As that of `a[a[0]]` does. A store there may then change its own address. */
static bool address_reads_memory(const ExpressionReader *reader, GccValue place)
{
    const GccExpression expression = gcc_expression_of(place);
    switch (expression.kind) {
    case EXPRESSION_TEMPORARY:
        return value_of(reader, place).subject.inputs & INPUT_MEMORY;
    case EXPRESSION_UNKNOWN:
    case EXPRESSION_INTEGER:
    case EXPRESSION_REAL:
    case EXPRESSION_ADDRESS:
    case EXPRESSION_VARIABLE:
        return false;
    default:
        return address_reads_memory(reader, expression.operands[0]) ||
               (expression.operands[1] && address_reads_memory(reader, expression.operands[1]));
    }
}

static Effect effect_of(const CodeReader *code, BlockValues *values, CompilerValue statement)
{
    const ExpressionReader reader = {code->context, values};
    GccValue result = gcc_result_of(statement);
    const GccExpression expression = gcc_expression_in(statement);
    Effect effect = {.written = gcc_has_other_effects(statement) ? inputs_set_by(code, statement) : 0,
                     .value = result_of(&reader, expression)};
    if (!result)
        return effect;
    if (!is_kept(result)) {
        block_values_set(values, result, effect.value);
    } else if (is_carrier(result)) {
        const GccExpression carrier = gcc_expression_of(result);
        effect.target =
            carrier.kind == EXPRESSION_TEMPORARY ? abstract_leaf(result, carrier.width, 0) : (AbstractValue){0};
    } else {
        effect.written |= input_of(&reader, result);
        effect.target = address_reads_memory(&reader, result) ? (AbstractValue){0} : value_of(&reader, result);
    }
    return effect;
}

static void find_cases(CompilerValue branch, GArray *cases)
{
    for (unsigned i = 0; i < gcc_case_count(branch); i++) {
        const GccCase one = gcc_case_of(branch, i);
        g_array_append_vals(cases, &(SwitchCase){one.block, {one.low, one.high}}, 1);
    }
}

ValueReader value_reader_of(const CodeReader *code)
{
    return (ValueReader){code, effect_of, find_cases, NULL};
}
