#include "solve/machine/inputs.h"

#include "solve/machine/objects.h"

enum { BUFFER_BYTES = 32, SCALAR_ELEMENTS = 16, OTHER_ELEMENTS = 4, DEEPEST_POINTER = 5, WIDEST_INDEXED = 256 };

static const Type *type_of(const Machine *machine, uint32_t index)
{
    return declared_type(machine->code->bitcode->declarations, index);
}

/* `outer` is a part of the object, and `offset` lies in it. Among a union's members a pointer wins. */
static Leaf leaf_within(const Machine *machine, Leaf outer, uint64_t offset)
{
    const Type *element = type_of(machine, outer.type->element);
    if (outer.type->kind == TYPE_ARRAY && element->size) {
        const uint64_t index = (offset - outer.offset) / element->size;
        char *path = g_strdup_printf("%s[%" G_GUINT64_FORMAT "]", outer.path, index);
        return leaf_within(machine, (Leaf){element, outer.offset + index * element->size, path, outer.is_named},
                           offset);
    }
    if (outer.type->kind != TYPE_RECORD)
        return outer;
    Leaf best = {NULL, offset, outer.path, false};
    for (guint i = 0; i < outer.type->fields->len && !type_is_pointer(best.type); i++) {
        const Field *field = &g_array_index(outer.type->fields, Field, i);
        const Type *type = type_of(machine, field->type);
        if (offset - outer.offset - field->offset >= type->size)
            continue;
        char *path = *field->name ? g_strconcat(outer.path, ".", field->name, NULL) : outer.path;
        const Leaf leaf = leaf_within(
            machine, (Leaf){type, outer.offset + field->offset, path, outer.is_named && *field->name}, offset);
        if (leaf.type && (!best.type || type_is_pointer(leaf.type) || leaf.type->size > best.type->size))
            best = leaf;
    }
    return best;
}

Leaf leaf_at(const Machine *machine, const Object *object, uint64_t offset)
{
    const uint64_t index = offset / object->type->size;
    char *path = object->is_variable ? g_strdup("") : g_strdup_printf("[%" G_GUINT64_FORMAT "]", index);
    return leaf_within(
        machine, (Leaf){object->type, index * object->type->size, path, *object->type->spelling || object->is_variable},
        offset);
}

char *leaf_expression(const Object *object, const char *name, Leaf leaf)
{
    if (!object->is_variable && g_str_has_prefix(leaf.path, "[0]."))
        return g_strconcat(name, "->", leaf.path + strlen("[0]."), NULL);
    return g_strconcat(name, leaf.path, NULL);
}

static Object *input_new(Machine *machine, const Type *type, uint64_t count, const char *name)
{
    Object *object = object_new(machine, OBJECT_INPUT, word(type->size * count));
    object->type = type;
    object->name = name;
    return object;
}

static Object *variable_new(Machine *machine, const Type *type, const char *name)
{
    Object *object = input_new(machine, type, 1, name);
    object->is_variable = true;
    return object;
}

/* An object that turns up late must have lost its contents to the unknown calls so far, as the world has. */
static Object *catching_up(const Machine *machine, Object *object)
{
    object->writes = g_array_copy(machine->world->writes);
    return object;
}

Object *input_for_global(Machine *machine, LLVMValueRef global, uint64_t size)
{
    const Field *declared = code_declaration(machine->code, global);
    if (declared && *declared->name && type_of(machine, declared->type)->size && !LLVMIsGlobalConstant(global))
        return catching_up(machine, variable_new(machine, type_of(machine, declared->type), declared->name));
    return object_new(machine, OBJECT_BLANK, word(size));
}

static Object *pointee_new(Machine *machine, const Type *pointer, const char *name)
{
    static const Type byte = {TYPE_UNSIGNED, 1, "unsigned char", 0, NULL, 0};
    const Type *type = type_of(machine, pointer->element);
    if (type->kind == TYPE_CODE) {
        Object *stub = object_new(machine, OBJECT_STUB, word(0));
        stub->name = name;
        return stub;
    }
    type = type->size ? type : &byte;
    const uint64_t count = pointer->kind == TYPE_REFERENCE ? 1
                           : type->size == 1               ? BUFFER_BYTES
                           : type->kind <= TYPE_REAL       ? SCALAR_ELEMENTS
                                                           : OTHER_ELEMENTS;
    Object *object = catching_up(machine, input_new(machine, type, count, name));
    object->may_be_freed = true;
    return object;
}

static Value pointer_new(Machine *machine, const Object *holder, Leaf leaf)
{
    const bool is_reference = leaf.type->kind == TYPE_REFERENCE;
    if (holder->depth >= DEEPEST_POINTER)
        return is_reference ? value_unknown(machine, 64) : value_plain(word(0));
    Object *pointee = pointee_new(machine, leaf.type, leaf_expression(holder, holder->name, leaf));
    pointee->depth = holder->depth + 1;
    return value_choice(machine, is_reference ? yes : fresh_flag(), object_pointer(pointee), value_plain(word(0)));
}

const Value *input_cell(const Object *object, uint64_t offset)
{
    return g_hash_table_lookup(object->cells, GSIZE_TO_POINTER(offset));
}

static Value set_cell(Object *object, uint64_t offset, Value value)
{
    g_hash_table_insert(object->cells, GSIZE_TO_POINTER(offset), g_memdup2(&value, sizeof value));
    return value;
}

static Value byte_at(Machine *machine, Object *object, uint64_t offset)
{
    const Value *known = input_cell(object, offset);
    if (known && width_of(known->bits) == 8)
        return *known;
    if (below(word(offset), object->size) == no)
        return value_unknown(machine, 8);
    const Leaf leaf = leaf_at(machine, object, offset);
    const Type *type = leaf.type;
    if (type_is_pointer(type) || (type && type->kind == TYPE_OPAQUE))
        return value_unknown(machine, 8);
    if (machine->bounds.has_small_inputs && type && type->kind <= TYPE_UNSIGNED && offset > leaf.offset) {
        machine->was_cut_short = true;
        Term sign = type->kind == TYPE_SIGNED ? slice(byte_at(machine, object, leaf.offset).bits, 7, 1) : number(0, 1);
        return set_cell(object, offset, value_plain(resize(sign, 8, true)));
    }
    return set_cell(object, offset,
                    value_plain(type && type->kind == TYPE_BOOL ? resize(fresh(1), 8, false) : fresh(8)));
}

/* Chooses by the bits of the offset, from `bit` down. */
static Value indexed_byte(Machine *machine, Object *object, Term offset, uint64_t first, unsigned bit)
{
    if (!bit--)
        return byte_at(machine, object, first);
    const uint64_t upper = first | UINT64_C(1) << bit;
    const Value lower = indexed_byte(machine, object, offset, first, bit);
    if (below(word(upper), object->size) == no)
        return lower;
    return value_choice(machine, as_condition(slice(offset, bit, 1)), indexed_byte(machine, object, offset, upper, bit),
                        lower);
}

static Value any_byte(Machine *machine, Object *object, Term offset)
{
    uint64_t fixed = 0, size = 0;
    if (is_number(offset, &fixed))
        return byte_at(machine, object, fixed);
    is_number(object->size, &size);
    const unsigned bits = g_bit_storage(MIN(size, WIDEST_INDEXED) - 1);
    machine->instructions += 1U << bits >> 2;
    return value_if_defined(machine, size > WIDEST_INDEXED ? below(offset, word(WIDEST_INDEXED)) : yes,
                            indexed_byte(machine, object, offset, 0, bits));
}

Value input_contents(Machine *machine, Object *object, Term offset, unsigned size)
{
    g_array_append_vals(object->reads, &(Read){machine->guard->term, offset, size}, 1);
    uint64_t fixed = 0;
    if (size == sizeof(void *) && is_number(offset, &fixed) && below(offset, object->size) == yes) {
        const Leaf leaf = leaf_at(machine, object, fixed);
        if (type_is_pointer(leaf.type) && leaf.offset == fixed)
            return input_cell(object, fixed) ? *input_cell(object, fixed)
                                             : set_cell(object, fixed, pointer_new(machine, object, leaf));
    }
    Value value = any_byte(machine, object, offset);
    for (unsigned i = 1; i < size; i++) {
        const Value byte = any_byte(machine, object, plus(offset, word(i)));
        value = (Value){Z3_mk_concat(z3, byte.bits, value.bits), either(byte.doubt, value.doubt), NULL};
    }
    return value;
}

/* A pointer may also be the last one of its type, or lie in the same buffer, as an end does. */
static void allow_alias(Machine *machine, Object *parameter, const GPtrArray *earlier)
{
    for (guint i = earlier->len; type_is_pointer(parameter->type) && i--;) {
        const Object *other = earlier->pdata[i];
        if (!type_is_pointer(other->type) || other->type->element != parameter->type->element)
            continue;
        const Value own = input_contents(machine, parameter, word(0), 8),
                    shared = input_contents(machine, (Object *)other, word(0), 8);
        const uint64_t size = type_of(machine, other->type->element)->size;
        Term distance = size == 1 && parameter->type->kind == TYPE_POINTER
                            ? resize(fresh(g_bit_storage(BUFFER_BYTES - 1)), 64, false)
                            : word(0);
        Term is_plain = shared.targets->len ? g_array_index(shared.targets, PointerTarget, 0).when : no;
        const Value moved = pointer_moved(shared, distance);
        Term aliases = both(both(fresh_flag(), is_plain), memory_is_valid(machine, moved, word(0), false));
        set_cell(parameter, 0, value_choice(machine, aliases, moved, own));
        return;
    }
}

/* clang names an argument after its parameter, and the registers of a small struct NAME.coerce0 and so on. */
static Value argument_value(Machine *machine, LLVMValueRef argument, const GPtrArray *parameters)
{
    const char *name = name_of(argument);
    const unsigned width = bits_of_type(machine, LLVMTypeOf(argument));
    const size_t length = strcspn(name, ".");
    for (guint i = 0; length && i < parameters->len; i++) {
        Object *parameter = parameters->pdata[i];
        if (strlen(parameter->name) != length || strncmp(parameter->name, name, length) != 0)
            continue;
        if (parameter->type->kind == TYPE_RECORD && !name[length])
            return object_pointer(parameter);
        const unsigned size = (width + 7) / 8;
        Term offset = word(g_str_has_suffix(name, ".coerce1") ? 8 : 0);
        if (parameter->type->kind != TYPE_RECORD && size != parameter->type->size)
            break;
        return value_slice(input_contents(machine, parameter, offset, size), 0, width);
    }
    return g_str_equal(name, "agg.result") ? memory_allocate(machine, word(1 << 16), false)
                                           : value_unknown(machine, width);
}

Value *input_arguments(Machine *machine, LLVMValueRef function, GPtrArray *parameters)
{
    const Field *declared = code_declaration(machine->code, function);
    const GArray *fields = declared && !machine->proves ? type_of(machine, declared->type)->fields : NULL;
    for (guint i = 0; fields && i < fields->len; i++) {
        const Field *field = &g_array_index(fields, Field, i);
        const Type *type = type_of(machine, field->type);
        Object *parameter = variable_new(machine, type->size ? type : type_of(machine, UINT32_MAX),
                                         *field->name ? field->name : g_strdup_printf("unnamed%u", i + 1));
        allow_alias(machine, parameter, parameters);
        if (type->kind == TYPE_REFERENCE)
            input_contents(machine, parameter, word(0), 8);
        g_ptr_array_add(parameters, parameter);
    }
    Value *arguments = g_new0(Value, LLVMCountParams(function) + 1);
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        arguments[i] = argument_value(machine, LLVMGetParam(function, i), parameters);
    return arguments;
}
