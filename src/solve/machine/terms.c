#include "solve/machine/terms.h"

Z3_context z3;
Term yes, no;

void terms_start(void)
{
    Z3_config settings = Z3_mk_config();
    z3 = Z3_mk_context(settings);
    Z3_del_config(settings);
    yes = Z3_mk_true(z3);
    no = Z3_mk_false(z3);
}

Term number(uint64_t value, unsigned width)
{
    return Z3_mk_unsigned_int64(z3, width < 64 ? value & ((UINT64_C(1) << width) - 1) : value,
                                Z3_mk_bv_sort(z3, width));
}

Term word(uint64_t value)
{
    return number(value, 64);
}

Term fresh(unsigned width)
{
    return Z3_mk_fresh_const(z3, "v", Z3_mk_bv_sort(z3, width));
}

Term fresh_flag(void)
{
    return Z3_mk_fresh_const(z3, "b", Z3_mk_bool_sort(z3));
}

unsigned width_of(Term term)
{
    return Z3_get_bv_sort_size(z3, Z3_get_sort(z3, term));
}

bool is_application(Term term, Z3_decl_kind kind)
{
    return Z3_get_decl_kind(z3, Z3_get_app_decl(z3, Z3_to_app(z3, term))) == kind;
}

bool is_number(Term term, uint64_t *value)
{
    return is_application(term, Z3_OP_BNUM) && Z3_get_numeral_uint64(z3, term, value);
}

static Term argument_of(Term term, unsigned index)
{
    return Z3_get_app_arg(z3, Z3_to_app(z3, term), index);
}

Term fold(Term term)
{
    for (unsigned i = 0; i < Z3_get_app_num_args(z3, Z3_to_app(z3, term)); i++)
        if (!is_application(argument_of(term, i), Z3_OP_BNUM))
            return term;
    return Z3_simplify(z3, term);
}

Term both(Term left, Term right)
{
    if (left == no || right == yes || left == right)
        return left;
    return right == no || left == yes ? right : Z3_mk_and(z3, 2, (Term[]){left, right});
}

Term either(Term left, Term right)
{
    if (left == yes || right == no || left == right)
        return left;
    return right == yes || left == no ? right : Z3_mk_or(z3, 2, (Term[]){left, right});
}

Term negation(Term term)
{
    if (term == yes || term == no)
        return term == yes ? no : yes;
    return is_application(term, Z3_OP_NOT) ? argument_of(term, 0) : Z3_mk_not(z3, term);
}

Term choice(Term condition, Term then, Term otherwise)
{
    if (condition == yes || then == otherwise)
        return then;
    if (condition == no)
        return otherwise;
    if (then == no || otherwise == no)
        return then == no ? both(negation(condition), otherwise) : both(condition, then);
    return Z3_mk_ite(z3, condition, then, otherwise);
}

Term equal(Term left, Term right)
{
    uint64_t first = 0, second = 0;
    if (left == right)
        return yes;
    if (is_number(left, &first) && is_number(right, &second))
        return no;
    if (is_number(right, &second) && is_application(left, Z3_OP_ITE) && is_number(argument_of(left, 1), &first) &&
        is_number(argument_of(left, 2), &first))
        return choice(argument_of(left, 0), equal(argument_of(left, 1), right), equal(argument_of(left, 2), right));
    return Z3_mk_eq(z3, left, right);
}

Term is_zero(Term term)
{
    return equal(term, number(0, width_of(term)));
}

Term below(Term left, Term right)
{
    uint64_t first = 0, second = 0;
    if (is_number(left, &first) && is_number(right, &second))
        return first < second ? yes : no;
    return Z3_mk_bvult(z3, left, right);
}

Term at_most(Term left, Term right)
{
    return negation(below(right, left));
}

Term as_bit(Term condition)
{
    return choice(condition, number(1, 1), number(0, 1));
}

Term as_condition(Term bit)
{
    return equal(bit, number(1, 1));
}

Term split_sum(Term term, uint64_t *constant)
{
    *constant = 0;
    if (is_number(term, constant))
        return NULL;
    return is_application(term, Z3_OP_BADD) && is_number(argument_of(term, 1), constant) ? argument_of(term, 0) : term;
}

static Term join_sum(Term base, uint64_t constant, unsigned width)
{
    if (!base)
        return number(constant, width);
    return constant ? Z3_mk_bvadd(z3, base, number(constant, width)) : base;
}

Term plus(Term left, Term right)
{
    if (width_of(left) > 64)
        return Z3_mk_bvadd(z3, left, right);
    uint64_t first = 0, second = 0;
    Term one = split_sum(left, &first), other = split_sum(right, &second);
    return join_sum(one && other ? Z3_mk_bvadd(z3, one, other) : one ? one : other, first + second, width_of(left));
}

Term minus(Term left, Term right)
{
    if (width_of(left) > 64)
        return Z3_mk_bvsub(z3, left, right);
    uint64_t first = 0, second = 0;
    Term one = split_sum(left, &first), other = split_sum(right, &second);
    if (other && one != other)
        return Z3_mk_bvsub(z3, left, right);
    return join_sum(other ? NULL : one, first - second, width_of(left));
}

Term slice(Term term, unsigned low, unsigned width)
{
    return width == width_of(term) ? term : fold(Z3_mk_extract(z3, low + width - 1, low, term));
}

Term resize(Term term, unsigned width, bool is_signed)
{
    const unsigned has = width_of(term);
    if (width <= has)
        return slice(term, 0, width);
    return fold((is_signed ? Z3_mk_sign_ext : Z3_mk_zero_ext)(z3, width - has, term));
}

static const Guard *guard_new(Term term, const Guard *parent)
{
    return g_memdup2(&(Guard){term, parent, parent ? parent->depth + 1 : 0}, sizeof(Guard));
}

const Guard *guard_always(void)
{
    static const Guard *always;
    if (!always)
        always = guard_new(yes, NULL);
    return always;
}

const Guard *guard_and(const Guard *guard, Term condition)
{
    return condition == yes ? guard : guard_new(both(guard->term, condition), guard);
}

const Guard *guard_or(const Guard *left, const Guard *right)
{
    Term term = either(left->term, right->term);
    while (left != right) {
        if (left->depth > right->depth)
            left = left->parent;
        else
            right = right->parent;
    }
    return guard_new(term, left);
}

bool guard_implies(const Guard *guard, const Guard *other)
{
    while (guard->depth > other->depth)
        guard = guard->parent;
    return guard == other;
}

static Term evaluate(Z3_model model, Term term)
{
    Term value = NULL;
    return Z3_model_eval(z3, model, term, true, &value) ? value : no;
}

bool model_holds(Z3_model model, Term condition)
{
    return condition == yes || evaluate(model, condition) == yes;
}

uint64_t model_number(Z3_model model, Term term)
{
    uint64_t value = 0;
    if (!is_number(term, &value))
        is_number(evaluate(model, term), &value);
    return value;
}
