#include "solve/machine/constants.h"

#include "solve/machine/inputs.h"
#include "solve/machine/operations.h"

enum { LARGEST_CONSTANT = 1 << 20, LONGEST_TABLE = 2048 };

Object *constant_object_new(Machine *machine, const void *bytes, uint64_t size)
{
    Object *object = object_new(machine, OBJECT_CONSTANT, word(size));
    object->bytes = bytes;
    object->known_to = size;
    return object;
}

static bool is_real_type(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMFloatTypeKind || LLVMGetTypeKind(type) == LLVMDoubleTypeKind;
}

static bool read_number(LLVMValueRef constant, uint64_t *bits)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsAConstantInt(constant) && LLVMGetIntTypeWidth(type) <= 64) {
        *bits = LLVMConstIntGetZExtValue(constant);
        return true;
    }
    if (!LLVMIsAConstantFP(constant) || !is_real_type(type))
        return false;
    const unsigned width = LLVMGetTypeKind(type) == LLVMFloatTypeKind ? 32 : 64;
    return read_number(LLVMConstBitCast(constant, LLVMIntTypeInContext(LLVMGetTypeContext(type), width)), bits);
}

static void lay_out(const Machine *machine, Object *object, LLVMValueRef constant, uint64_t offset)
{
    LLVMTargetDataRef layout = machine->code->layout;
    LLVMTypeRef type = LLVMTypeOf(constant);
    uint64_t bits = 0;
    if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        return;
    if (read_number(constant, &bits)) {
        memcpy((uint8_t *)object->bytes + offset, &bits, LLVMStoreSizeOfType(layout, type));
    } else if (LLVMGetTypeKind(type) == LLVMStructTypeKind) {
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            lay_out(machine, object, LLVMGetAggregateElement(constant, i),
                    offset + LLVMOffsetOfElement(layout, type, i));
    } else if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
        for (unsigned i = 0; i < LLVMGetArrayLength2(type); i++)
            lay_out(machine, object, LLVMGetAggregateElement(constant, i),
                    offset + i * LLVMABISizeOfType(layout, LLVMGetElementType(type)));
    } else {
        /* Only its first byte names it. The others say that they are no number. */
        for (uint64_t i = 0; i < LLVMStoreSizeOfType(layout, type); i++)
            g_hash_table_insert(object->cells, GSIZE_TO_POINTER(offset + i), i ? NULL : constant);
    }
}

static Value contents_at(Machine *machine, const Object *object, uint64_t offset, unsigned size)
{
    LLVMValueRef cell = g_hash_table_lookup(object->cells, GSIZE_TO_POINTER(offset));
    if (cell && bits_of_type(machine, LLVMTypeOf(cell)) == 8 * size)
        return constant_value(machine, cell);
    bool is_known = size <= sizeof(uint64_t) && offset >= object->known_from && offset < object->known_to &&
                    size <= object->known_to - offset;
    for (unsigned i = 0; is_known && i < size; i++)
        is_known = !g_hash_table_contains(object->cells, GSIZE_TO_POINTER(offset + i));
    uint64_t bits = 0;
    if (is_known)
        memcpy(&bits, object->bytes + offset, size);
    return is_known ? value_plain(number(bits, 8 * size)) : value_unknown(machine, 8 * size);
}

/* Chooses among `count` entries from `first` on. Runs of equal entries fold away. */
static Value table_entry(Machine *machine, const Object *object, Term offset, unsigned size, uint64_t first,
                         uint64_t count)
{
    if (count == 1)
        return contents_at(machine, object, first, size);
    const uint64_t middle = first + count / 2 * size;
    return value_choice(machine, below(offset, number(middle, width_of(offset))),
                        table_entry(machine, object, offset, size, first, count / 2),
                        table_entry(machine, object, offset, size, middle, count - count / 2));
}

Value constant_contents(Machine *machine, Object *object, Term offset, unsigned size)
{
    uint64_t fixed = 0;
    const uint64_t count = (object->known_to - object->known_from) / size;
    if (is_number(offset, &fixed))
        return contents_at(machine, object, fixed, size);
    if (!count || count > LONGEST_TABLE || size & (size - 1))
        return value_unknown(machine, 8 * size);
    Term inside = below(minus(offset, word(object->known_from)), word(count * size));
    Term aligned = size > 1 ? is_zero(slice(offset, 0, g_bit_storage(size - 1))) : yes;
    Term narrow = slice(offset, 0, g_bit_storage(object->known_to));
    return value_if_defined(machine, both(inside, aligned),
                            table_entry(machine, object, narrow, size, object->known_from, count));
}

const char *constant_string(Value pointer)
{
    const PointerTarget *target =
        pointer.targets && pointer.targets->len == 1 ? (const PointerTarget *)pointer.targets->data : NULL;
    uint64_t offset = 0;
    if (!target || target->object->kind != OBJECT_CONSTANT || !is_number(target->offset, &offset) ||
        offset >= target->object->known_to ||
        !memchr(target->object->bytes + offset, 0, target->object->known_to - offset))
        return NULL;
    return (const char *)target->object->bytes + offset;
}

static Value global_variable(Machine *machine, LLVMValueRef global)
{
    const uint64_t size = bits_of_type(machine, LLVMGlobalGetValueType(global)) / 8;
    if (size <= LARGEST_CONSTANT && is_constant_variable(global)) {
        Object *object = constant_object_new(machine, g_malloc0(size + 1), size);
        lay_out(machine, object, LLVMGetInitializer(global), 0);
        return object_pointer(object);
    }
    if (!machine->proves)
        return object_pointer(input_for_global(machine, global, size));
    Term address = fresh(64);
    if (is_final(global))
        g_hash_table_add(machine->distinct, address);
    return value_plain(address);
}

static Value global_value(Machine *machine, LLVMValueRef global)
{
    Value *known = g_hash_table_lookup(machine->globals, global);
    if (known)
        return *known;
    Value value = value_unknown(machine, 64);
    if (LLVMIsAGlobalVariable(global)) {
        value = global_variable(machine, global);
    } else if (LLVMIsAFunction(global)) {
        Object *object = object_new(machine, OBJECT_FUNCTION, word(0));
        object->function = global;
        value = object_pointer(object);
    }
    if (LLVMGetLinkage(global) == LLVMExternalWeakLinkage)
        value = value_unknown(machine, 64);
    else if (machine->proves)
        machine->facts = both(machine->facts, negation(is_zero(value.bits)));
    g_hash_table_insert(machine->globals, global, g_memdup2(&value, sizeof value));
    return value;
}

Value constant_value(Machine *machine, LLVMValueRef constant)
{
    const unsigned width = bits_of_type(machine, LLVMTypeOf(constant));
    uint64_t bits = 0;
    if (LLVMIsAGlobalValue(constant))
        return global_value(machine, constant);
    if (read_number(constant, &bits) || (LLVMIsAConstant(constant) && LLVMIsNull(constant)))
        return value_plain(number(bits, width));
    if (LLVMIsAConstantInt(constant)) {
        const char *digits = strchr(LLVMPrintValueToString(constant), ' ') + 1;
        return value_plain(Z3_mk_numeral(z3, digits, Z3_mk_bv_sort(z3, width)));
    }
    if (!LLVMIsAConstantExpr(constant))
        return value_unknown(machine, width);
    g_autofree Value *operands = g_new(Value, (gsize)LLVMGetNumOperands(constant));
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(constant); i++)
        operands[i] = constant_value(machine, LLVMGetOperand(constant, i));
    return operation_value(machine, constant, operands);
}
