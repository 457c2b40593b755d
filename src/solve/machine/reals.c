/* float and double, as IEEE 754 has them when it rounds to nearest. Values stay bits between operations. */
#include "solve/machine/operations.h"

static Z3_sort sort_of(LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMFloatTypeKind)
        return Z3_mk_fpa_sort_32(z3);
    return LLVMGetTypeKind(type) == LLVMDoubleTypeKind ? Z3_mk_fpa_sort_64(z3) : NULL;
}

/* The float that some bits were made from, so that a chain of operations needs no conversions. */
static GHashTable *sources(void)
{
    static GHashTable *table;
    if (!table)
        table = g_hash_table_new(NULL, NULL);
    return table;
}

static Term as_real(Term bits)
{
    Term source = g_hash_table_lookup(sources(), bits);
    return source ? source
                  : Z3_mk_fpa_to_fp_bv(z3, bits, width_of(bits) == 32 ? Z3_mk_fpa_sort_32(z3) : Z3_mk_fpa_sort_64(z3));
}

/* Z3 has one NaN and the machine has many. A proof allows any bits for one, and a witness computes none. */
static Term as_bits(Machine *machine, Term real)
{
    Term is_nan = Z3_mk_fpa_is_nan(z3, real), bits = Z3_mk_fpa_to_ieee_bv(z3, real);
    machine_require(machine, negation(is_nan));
    bits = machine->proves ? choice(is_nan, fresh(width_of(bits)), bits) : bits;
    g_hash_table_insert(sources(), bits, real);
    return bits;
}

/* A predicate's bits say which of equal, greater, less and unordered it accepts. */
static Term comparison(unsigned predicate, Term left, Term right)
{
    const Term cases[] = {Z3_mk_fpa_eq(z3, left, right), Z3_mk_fpa_gt(z3, left, right), Z3_mk_fpa_lt(z3, left, right),
                          either(Z3_mk_fpa_is_nan(z3, left), Z3_mk_fpa_is_nan(z3, right))};
    Term holds = no;
    for (unsigned i = 0; i < G_N_ELEMENTS(cases); i++)
        holds = predicate >> i & 1 ? either(holds, cases[i]) : holds;
    return as_bit(holds);
}

static Value truncated(const Machine *machine, Value value, unsigned width, bool is_signed)
{
    Term real = as_real(value.bits);
    Z3_sort sort = Z3_get_sort(z3, real);
    const double limit = (double)(UINT64_C(1) << (width - 1)) * (is_signed ? 1 : 2);
    Term fits = both(Z3_mk_fpa_lt(z3, real, Z3_mk_fpa_numeral_double(z3, limit, sort)),
                     Z3_mk_fpa_geq(z3, real, Z3_mk_fpa_numeral_double(z3, is_signed ? -limit : 0, sort)));
    value.bits = (is_signed ? Z3_mk_fpa_to_sbv : Z3_mk_fpa_to_ubv)(z3, Z3_mk_fpa_rtz(z3), real, width);
    return value_if_defined(machine, fits, value);
}

static Term from_two_reals(Machine *machine, LLVMValueRef operation, Term left, Term right)
{
    static Term (*const operations[])(Z3_context, Term, Term, Term) = {
        [LLVMFAdd] = Z3_mk_fpa_add, [LLVMFSub] = Z3_mk_fpa_sub, [LLVMFMul] = Z3_mk_fpa_mul, [LLVMFDiv] = Z3_mk_fpa_div};
    const LLVMOpcode opcode = opcode_of(operation);
    if (opcode == LLVMFCmp)
        return comparison(LLVMGetFCmpPredicate(operation), left, right);
    return opcode <= LLVMFDiv && operations[opcode]
               ? as_bits(machine, operations[opcode](z3, Z3_mk_fpa_rne(z3), left, right))
               : NULL;
}

static Term sign_bit(Term bits)
{
    return number(UINT64_C(1) << (width_of(bits) - 1), width_of(bits));
}

/* Under -ffast-math the compiler may compute something else. */
static bool is_loose(LLVMValueRef operation)
{
    return LLVMIsAInstruction(operation) && LLVMCanValueUseFastMathFlags(operation) && LLVMGetFastMathFlags(operation);
}

/* Floating point is dear, so it is left out where nothing can come of it. */
static bool is_worth_computing(Machine *machine, LLVMValueRef operation, const Value *operands, unsigned count)
{
    bool is_worth = count && !machine->bounds.is_rough && !is_loose(operation);
    for (unsigned i = 0; i < count; i++)
        is_worth &= operands[i].doubt != yes;
    machine->needs_theories |= is_worth;
    machine->was_cut_short |= machine->proves && !is_worth;
    return is_worth;
}

Value real_operation(Machine *machine, LLVMValueRef operation, const Value *operands)
{
    const LLVMOpcode opcode = opcode_of(operation);
    if (!is_worth_computing(machine, operation, operands, (unsigned)LLVMGetNumOperands(operation)))
        return (Value){0};
    Z3_sort from = sort_of(LLVMTypeOf(LLVMGetOperand(operation, 0))), to = sort_of(LLVMTypeOf(operation));
    const unsigned width = bits_of_type(machine, LLVMTypeOf(operation));
    Term first = operands[0].bits, rounding = Z3_mk_fpa_rne(z3);
    Value value = {NULL, object_address_doubt(operands[0]), NULL};
    if (to && (opcode == LLVMSIToFP || opcode == LLVMUIToFP))
        value.bits = as_bits(machine, (opcode == LLVMSIToFP ? Z3_mk_fpa_to_fp_signed
                                                            : Z3_mk_fpa_to_fp_unsigned)(z3, rounding, first, to));
    else if (from && (opcode == LLVMFPToSI || opcode == LLVMFPToUI) && width <= 64)
        return truncated(machine, operands[0], width, opcode == LLVMFPToSI);
    else if (from && to && (opcode == LLVMFPExt || opcode == LLVMFPTrunc))
        value.bits = as_bits(machine, Z3_mk_fpa_to_fp_float(z3, rounding, as_real(first), to));
    else if (from && opcode == LLVMFNeg)
        value.bits = fold(Z3_mk_bvxor(z3, first, sign_bit(first)));
    else if (from && LLVMGetNumOperands(operation) == 2 && width_of(operands[1].bits) == width_of(first))
        value = (Value){from_two_reals(machine, operation, as_real(first), as_real(operands[1].bits)),
                        either(value.doubt, operands[1].doubt), NULL};
    return value;
}

/* The mask's bits are two kinds of NaN, and then the classes from negative infinity up. */
static Term is_in_class(Term real, uint64_t mask)
{
    const Term sizes[] = {Z3_mk_fpa_is_infinite(z3, real), Z3_mk_fpa_is_normal(z3, real),
                          Z3_mk_fpa_is_subnormal(z3, real), Z3_mk_fpa_is_zero(z3, real)};
    Term holds = mask & 3 ? Z3_mk_fpa_is_nan(z3, real) : no;
    for (unsigned i = 0; i < G_N_ELEMENTS(sizes); i++) {
        holds = mask >> (2 + i) & 1 ? either(holds, both(sizes[i], Z3_mk_fpa_is_negative(z3, real))) : holds;
        holds = mask >> (9 - i) & 1 ? either(holds, both(sizes[i], Z3_mk_fpa_is_positive(z3, real))) : holds;
    }
    return (mask & 3) % 3 ? NULL : as_bit(holds);
}

static bool may_fuse(LLVMValueRef call)
{
    const char *features = tag_of(parent_function(call), "target-features");
    return features && strstr(features, "+fma");
}

Term real_intrinsic(Machine *machine, LLVMValueRef call, const char *name, const Value *arguments)
{
    if (!sort_of(LLVMTypeOf(LLVMGetOperand(call, 0))) ||
        !is_worth_computing(machine, call, arguments, LLVMGetNumArgOperands(call)))
        return NULL;
    Term real = as_real(arguments[0].bits), nearest = Z3_mk_fpa_rne(z3);
    uint64_t mask = 0;
    if (IS_ONE_OF(name, "fabs", "fabsf"))
        return fold(Z3_mk_bvand(z3, arguments[0].bits, fold(Z3_mk_bvnot(z3, sign_bit(arguments[0].bits)))));
    if (IS_ONE_OF(name, "sqrt", "sqrtf"))
        return as_bits(machine, Z3_mk_fpa_sqrt(z3, nearest, real));
    if (IS_ONE_OF(name, "floor", "ceil", "trunc", "round"))
        return as_bits(machine, Z3_mk_fpa_round_to_integral(z3,
                                                            (*name == 'f'   ? Z3_mk_fpa_rtn
                                                             : *name == 'c' ? Z3_mk_fpa_rtp
                                                             : *name == 't' ? Z3_mk_fpa_rtz
                                                                            : Z3_mk_fpa_rna)(z3),
                                                            real));
    if (g_str_equal(name, "fmuladd") && !may_fuse(call))
        return as_bits(machine, Z3_mk_fpa_add(z3, nearest, Z3_mk_fpa_mul(z3, nearest, real, as_real(arguments[1].bits)),
                                              as_real(arguments[2].bits)));
    if (g_str_has_prefix(callee_name(call), "llvm.is.fpclass.") && is_number(arguments[1].bits, &mask))
        return is_in_class(real, mask);
    return NULL;
}
