#include "solve/machine/operations.h"

typedef Term Binary(Z3_context, Term, Term);

static Term in_one_object(Value left, Value right)
{
    Term same = no;
    for (guint i = 0; left.targets && i < left.targets->len; i++) {
        for (guint j = 0; right.targets && j < right.targets->len; j++) {
            const PointerTarget one = g_array_index(left.targets, PointerTarget, i),
                                other = g_array_index(right.targets, PointerTarget, j);
            same = one.object == other.object ? either(same, both(one.when, other.when)) : same;
        }
    }
    return same;
}

/* The order of two addresses, or their difference, is real only inside one object. */
static Term doubt_between(const Machine *machine, Value left, Value right)
{
    if (machine->proves || (!left.targets && !right.targets))
        return either(left.doubt, right.doubt);
    return either(either(left.doubt, right.doubt),
                  both(negation(in_one_object(left, right)), negation(equal(left.bits, right.bits))));
}

static Term doubt_of_numbers(Value left, Value right)
{
    return either(object_address_doubt(left), object_address_doubt(right));
}

static Value comparison(const Machine *machine, LLVMIntPredicate predicate, Value left, Value right)
{
    static Binary *const orders[] = {[LLVMIntUGT] = Z3_mk_bvugt, Z3_mk_bvuge, Z3_mk_bvult, Z3_mk_bvule,
                                     [LLVMIntSGT] = Z3_mk_bvsgt, Z3_mk_bvsge, Z3_mk_bvslt, Z3_mk_bvsle};
    if (predicate != LLVMIntEQ && predicate != LLVMIntNE)
        return (Value){as_bit(fold(orders[predicate](z3, left.bits, right.bits))), doubt_between(machine, left, right),
                       NULL};
    Term same = equal(left.bits, right.bits);
    /* Whether an address equals a number is not for a witness to choose. */
    Term doubt =
        !left.targets == !right.targets
            ? either(left.doubt, right.doubt)
            : either(either(left.doubt, right.doubt),
                     both(doubt_of_numbers(left, right), negation(is_zero(left.targets ? right.bits : left.bits))));
    return (Value){as_bit(predicate == LLVMIntEQ ? same : negation(same)), doubt, NULL};
}

static Term overflows(LLVMOpcode opcode, Term left, Term right, bool is_signed)
{
    const unsigned width = width_of(left), wide = opcode == LLVMMul ? 2 * width : width + 1;
    Binary *operate = opcode == LLVMMul ? Z3_mk_bvmul : opcode == LLVMAdd ? Z3_mk_bvadd : Z3_mk_bvsub;
    Term whole = fold(operate(z3, resize(left, wide, is_signed), resize(right, wide, is_signed)));
    return negation(equal(whole, resize(slice(whole, 0, width), wide, is_signed)));
}

static Value arithmetic(Machine *machine, LLVMValueRef operation, Value left, Value right)
{
    static Binary *const operations[] = {
        [LLVMMul] = Z3_mk_bvmul,   [LLVMUDiv] = Z3_mk_bvudiv, [LLVMSDiv] = Z3_mk_bvsdiv, [LLVMURem] = Z3_mk_bvurem,
        [LLVMSRem] = Z3_mk_bvsrem, [LLVMShl] = Z3_mk_bvshl,   [LLVMLShr] = Z3_mk_bvlshr, [LLVMAShr] = Z3_mk_bvashr,
        [LLVMAnd] = Z3_mk_bvand,   [LLVMOr] = Z3_mk_bvor,     [LLVMXor] = Z3_mk_bvxor,
    };
    const LLVMOpcode opcode = opcode_of(operation);
    const unsigned width = width_of(left.bits);
    Term bits = opcode == LLVMAdd   ? plus(left.bits, right.bits)
                : opcode == LLVMSub ? minus(left.bits, right.bits)
                                    : fold(operations[opcode](z3, left.bits, right.bits));
    const Value result = {bits, opcode == LLVMSub ? doubt_between(machine, left, right) : doubt_of_numbers(left, right),
                          NULL};
    if (opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr)
        return value_if_defined(machine, below(right.bits, number(width, width)), result);
    if (opcode >= LLVMUDiv && opcode <= LLVMSRem) {
        Term lowest = fold(Z3_mk_bvshl(z3, number(1, width), number(width - 1, width)));
        Term wraps = opcode == LLVMSDiv || opcode == LLVMSRem
                         ? both(equal(left.bits, lowest), is_zero(fold(Z3_mk_bvnot(z3, right.bits))))
                         : no;
        Term is_defined = negation(either(is_zero(right.bits), wraps));
        machine_require(machine, both(is_defined, negation(right.doubt)));
        return machine->proves ? value_if_defined(machine, is_defined, result) : result;
    }
    if (!machine->proves && opcode <= LLVMMul && LLVMIsAInstruction(operation) && LLVMGetNSW(operation))
        machine_discourage(machine, overflows(opcode, left.bits, right.bits, true), "it needs a signed overflow");
    return result;
}

/* Steps into a struct or an array, and returns how far. */
static Term step_into(const Machine *machine, LLVMTypeRef *type, Term index)
{
    uint64_t field = 0;
    if (LLVMGetTypeKind(*type) == LLVMStructTypeKind && is_number(index, &field)) {
        Term offset = word(LLVMOffsetOfElement(machine->code->layout, *type, (unsigned)field));
        *type = LLVMStructGetTypeAtIndex(*type, (unsigned)field);
        return offset;
    }
    *type = LLVMGetElementType(*type);
    const uint64_t size = LLVMABISizeOfType(machine->code->layout, *type);
    return size == 1 ? index : is_number(index, &field) ? word(field * size) : Z3_mk_bvmul(z3, index, word(size));
}

static Value element_address(Machine *machine, LLVMValueRef operation, const Value *operands)
{
    LLVMTypeRef type = LLVMArrayType2(LLVMGetGEPSourceElementType(operation), 0);
    Term distance = word(0), doubt = operands[0].doubt;
    for (int i = 1; i < LLVMGetNumOperands(operation); i++) {
        distance = plus(distance, step_into(machine, &type, resize(operands[i].bits, 64, true)));
        doubt = either(doubt, object_address_doubt(operands[i]));
    }
    Value pointer = pointer_moved(operands[0], distance);
    pointer.doubt = doubt;
    /* Far outside its object, a made-up address could pass for null or for another object's. */
    if (!machine->proves && !is_application(distance, Z3_OP_BNUM))
        pointer.doubt =
            either(doubt, negation(below(plus(distance, word(UINT64_C(1) << 31)), word(UINT64_C(1) << 32))));
    return pointer;
}

static Value member(const Machine *machine, LLVMValueRef operation, Value whole)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(operation, 0));
    uint64_t offset = 0, more = 0;
    for (unsigned i = 0; i < LLVMGetNumIndices(operation); i++, offset += more)
        is_number(step_into(machine, &type, word(LLVMGetIndices(operation)[i])), &more);
    return value_slice(whole, 8 * (unsigned)offset, bits_of_type(machine, type));
}

static bool has_vectors(LLVMValueRef operation)
{
    return LLVMGetTypeKind(LLVMTypeOf(operation)) == LLVMVectorTypeKind ||
           (LLVMGetNumOperands(operation) &&
            LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(operation, 0))) == LLVMVectorTypeKind);
}

static Value supported_value(Machine *machine, LLVMValueRef operation, const Value *operands, unsigned width)
{
    const LLVMOpcode opcode = opcode_of(operation);
    switch (opcode) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMURem:
    case LLVMSRem:
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
        return arithmetic(machine, operation, operands[0], operands[1]);
    case LLVMICmp:
        return comparison(machine, LLVMGetICmpPredicate(operation), operands[0], operands[1]);
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMBitCast:
        if (width == width_of(operands[0].bits))
            return operands[0];
        return (Value){resize(operands[0].bits, width, opcode == LLVMSExt), object_address_doubt(operands[0]), NULL};
    case LLVMSelect:
        return value_choice(machine, as_condition(value_known(machine, operands[0])), operands[1], operands[2]);
    case LLVMGetElementPtr:
        return element_address(machine, operation, operands);
    case LLVMExtractValue:
        return member(machine, operation, operands[0]);
    default:
        return real_operation(machine, operation, operands);
    }
}

Value operation_value(Machine *machine, LLVMValueRef operation, const Value *operands)
{
    const unsigned width = bits_of_type(machine, LLVMTypeOf(operation));
    const Value value = has_vectors(operation) ? (Value){0} : supported_value(machine, operation, operands, width);
    if (value.bits)
        return value;
    machine_note_unknown(machine, "it has an instruction that is not supported, on vectors or floating point");
    return value_unknown(machine, width);
}

static Term bit_count(const char *name, Term value)
{
    const unsigned width = width_of(value);
    const bool leading = g_str_equal(name, "ctlz"), all = g_str_equal(name, "ctpop");
    Term count = number(all ? 0 : width, width);
    for (unsigned i = 0; i < width; i++) {
        Term bit = slice(value, leading ? i : width - 1 - i, 1);
        count = all ? plus(count, resize(bit, width, false))
                    : choice(as_condition(bit), number(width - 1 - i, width), count);
    }
    return count;
}

static Term bytes_swapped(Term value)
{
    Term swapped = slice(value, 0, 8);
    for (unsigned low = 8; low < width_of(value); low += 8)
        swapped = fold(Z3_mk_concat(z3, swapped, slice(value, low, 8)));
    return swapped;
}

/* The result and its flag, laid out as the struct that holds them. */
static Term with_overflow(const char *name, Term left, Term right, unsigned width)
{
    const LLVMOpcode opcode = name[1] == 'a' ? LLVMAdd : name[1] == 's' ? LLVMSub : LLVMMul;
    Term bits = opcode == LLVMAdd   ? plus(left, right)
                : opcode == LLVMSub ? minus(left, right)
                                    : Z3_mk_bvmul(z3, left, right);
    return resize(Z3_mk_concat(z3, as_bit(overflows(opcode, left, right, *name == 's')), bits), width, false);
}

static Term integer_intrinsic(const Machine *machine, LLVMValueRef call, const char *name, const Value *arguments)
{
    Term first = arguments[0].bits;
    if (IS_ONE_OF(name, "abs", "labs", "llabs"))
        return choice(as_condition(slice(first, width_of(first) - 1, 1)), fold(Z3_mk_bvneg(z3, first)), first);
    if (IS_ONE_OF(name, "ctpop", "ctlz", "cttz"))
        return bit_count(name, first);
    if (g_str_equal(name, "bswap"))
        return bytes_swapped(first);
    if (strstr(callee_name(call), ".with.overflow.") && width_of(first) >= 8 &&
        !(width_of(first) & (width_of(first) - 1)))
        return with_overflow(name, first, arguments[1].bits, bits_of_type(machine, LLVMTypeOf(call)));
    return NULL;
}

bool intrinsic_value(Machine *machine, LLVMValueRef call, const char *name, const Value *arguments, Value *result)
{
    if (!LLVMGetNumArgOperands(call) || has_vectors(call))
        return false;
    if (IS_ONE_OF(name, "expect", "threadlocal", "annotation", "ptr", "launder")) {
        *result = arguments[0];
        return true;
    }
    Term bits = integer_intrinsic(machine, call, name, arguments), doubt = no;
    bits = bits ? bits : real_intrinsic(machine, call, name, arguments);
    if (!bits || width_of(bits) != bits_of_type(machine, LLVMTypeOf(call)))
        return false;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        doubt = either(doubt, object_address_doubt(arguments[i]));
    const bool needs_a_bit = IS_ONE_OF(name, "ctlz", "cttz") && arguments[1].bits == number(1, 1);
    *result =
        value_if_defined(machine, needs_a_bit ? negation(is_zero(arguments[0].bits)) : yes, (Value){bits, doubt, NULL});
    return true;
}
