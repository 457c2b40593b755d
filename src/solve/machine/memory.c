#include "solve/machine/memory.h"

#include "solve/machine/constants.h"
#include "solve/machine/inputs.h"
#include "solve/machine/objects.h"

enum { FIRST_PAGE_BYTES = 4096 };

/* What memory holds when nothing is known of it. A proof still knows that two reads of one place agree. */
static Value blank(Machine *machine, const Object *object, guint time, Term offset, unsigned size)
{
    if (!machine->proves)
        return value_unknown(machine, 8 * size);
    g_autofree char *name = g_strdup_printf("m%u.%u.%u", Z3_get_ast_id(z3, object->address), time,
                                            machine->bounds.is_rough ? Z3_get_ast_id(z3, offset) : 0);
    if (machine->bounds.is_rough)
        return value_plain(Z3_mk_const(z3, Z3_mk_string_symbol(z3, name), Z3_mk_bv_sort(z3, 8 * size)));
    machine->needs_theories = true;
    Z3_func_decl contents = Z3_mk_func_decl(z3, Z3_mk_string_symbol(z3, name), 1, (Z3_sort[]){Z3_mk_bv_sort(z3, 64)},
                                            Z3_mk_bv_sort(z3, 8 * size));
    return value_plain(Z3_mk_app(z3, contents, 1, &offset));
}

static Value read_object(Machine *machine, Object *object, Term offset, unsigned size, guint time);

static Value read_at(Machine *machine, Value pointer, unsigned size, guint time)
{
    Value value = value_unknown(machine, 8 * size);
    for (guint i = target_count(machine, pointer); i--;) {
        const PointerTarget target = target_at(machine, pointer, i);
        const Value found = read_object(machine, target.object, target.offset, size, time);
        value = i + 1 == target_count(machine, pointer) ? found : value_choice(machine, target.when, found, value);
    }
    return value;
}

static Value joined(Value high, Value low)
{
    return (Value){fold(Z3_mk_concat(z3, high.bits, low.bits)), either(high.doubt, low.doubt), NULL};
}

/* The bytes that a write put at `distance` from its start. */
static Value written(Machine *machine, const Write *write, Term distance, unsigned size)
{
    Value value = write->value;
    uint64_t start = 0;
    if (write->kind == WRITE_COPY)
        return read_at(machine, pointer_moved(value, distance), size, write->time);
    if (write->kind == WRITE_FILL) {
        for (unsigned i = 1; i < size; i++)
            value = joined(value, write->value);
        return value;
    }
    if (8 * size > width_of(value.bits) || (is_number(distance, &start) && start > width_of(value.bits) / 8 - size))
        return value_unknown(machine, 8 * size);
    if (is_number(distance, &start) || 8 * size == width_of(value.bits))
        return value_slice(value, 8 * (unsigned)start, 8 * size);
    Term shift = resize(Z3_mk_bvshl(z3, distance, word(3)), width_of(value.bits), false);
    return (Value){slice(Z3_mk_bvlshr(z3, value.bits, shift), 0, 8 * size), object_address_doubt(value), NULL};
}

static bool are_apart(const Machine *machine, Term one, Term other)
{
    uint64_t unused = 0;
    Term first = split_sum(one, &unused), second = split_sum(other, &unused);
    return first != second && g_hash_table_contains(machine->distinct, first) &&
           g_hash_table_contains(machine->distinct, second);
}

typedef struct {
    Term when;
    Value value;
} Layer;

/* Sets what a write has left of these bytes, and when. Returns false if they must be read one at a time. */
static bool layer_of_write(Machine *machine, const Object *object, const Write *write, Term offset, unsigned size,
                           Layer *layer)
{
    layer->when = no;
    if (are_apart(machine, offset, write->offset))
        return true;
    Term distance = minus(offset, write->offset);
    Term overlaps = below(plus(distance, word(size - 1)), plus(write->count, word(size - 1)));
    Term contains = write->count == word(size)
                        ? equal(offset, write->offset)
                        : both(at_most(word(size), write->count), at_most(distance, minus(write->count, word(size))));
    if (overlaps == no)
        return true;
    if (machine->bounds.is_rough && overlaps != yes && contains != yes) {
        *layer = (Layer){yes, blank(machine, object, write->time, offset, size)};
        return true;
    }
    const bool is_clear = size == 1 || contains == yes;
    if (!is_clear && (!machine->proves || overlaps == yes))
        return false;
    layer->when = size == 1 ? contains : overlaps;
    layer->value = written(machine, write, distance, size);
    if (!is_clear)
        layer->value = value_if_defined(machine, contains, layer->value);
    return true;
}

static Value read_bytes(Machine *machine, Object *object, Term offset, unsigned size, guint time)
{
    Value value = read_object(machine, object, offset, 1, time);
    for (unsigned i = 1; i < size; i++)
        value = joined(read_object(machine, object, plus(offset, word(i)), 1, time), value);
    return value;
}

static Value read_first_contents(Machine *machine, Object *object, Term offset, unsigned size)
{
    if (object->kind == OBJECT_CONSTANT)
        return constant_contents(machine, object, offset, size);
    return object->kind == OBJECT_INPUT ? input_contents(machine, object, offset, size)
                                        : blank(machine, object, 0, offset, size);
}

static Value read_object(Machine *machine, Object *object, Term offset, unsigned size, guint time)
{
    g_autoptr(GArray) layers = g_array_new(false, false, sizeof(Layer));
    Layer layer = {no, {0}};
    for (guint i = object->writes->len; i-- && layer.when != yes;) {
        const Write *write = &g_array_index(object->writes, Write, i);
        if (write->time >= time)
            continue;
        if (write->kind == WRITE_UNKNOWN)
            layer = (Layer){yes, blank(machine, object, write->time, offset, size)};
        else if (!layer_of_write(machine, object, write, offset, size, &layer))
            return read_bytes(machine, object, offset, size, time);
        if (layer.when == no)
            continue;
        layer.when =
            both(both(layer.when, write->when), guard_implies(machine->guard, write->guard) ? yes : write->guard->term);
        g_array_append_val(layers, layer);
    }
    machine->instructions += layers->len;
    Value value = layer.when == yes ? layer.value : read_first_contents(machine, object, offset, size);
    for (guint i = layers->len; i--;)
        value =
            value_choice(machine, g_array_index(layers, Layer, i).when, g_array_index(layers, Layer, i).value, value);
    return value;
}

Value memory_peek(Machine *machine, Value pointer, unsigned size)
{
    return read_at(machine, pointer, size, G_MAXUINT);
}

/* An access just past a null pointer faults, so a proof may take it that this is none. */
static void access_memory(Machine *machine, Value pointer, unsigned size, bool for_writing)
{
    uint64_t offset = 0;
    Term base = split_sum(pointer.bits, &offset);
    if (!machine->proves)
        machine_assume(machine, memory_is_valid(machine, pointer, word(size), for_writing));
    else if (!pointer.targets && base && offset < FIRST_PAGE_BYTES)
        machine_assume(machine, negation(is_zero(base)));
}

Value memory_load(Machine *machine, Value pointer, unsigned size)
{
    access_memory(machine, pointer, size, false);
    return memory_peek(machine, pointer, size);
}

static void write_object(Machine *machine, Object *object, Write write)
{
    static guint clock;
    write.guard = machine->guard;
    write.time = ++clock;
    if (object->kind != OBJECT_CONSTANT)
        g_array_append_val(object->writes, write);
}

static void write_at(Machine *machine, Value pointer, WriteKind kind, Value value, Term count)
{
    for (guint i = 0; i < target_count(machine, pointer); i++) {
        const PointerTarget target = target_at(machine, pointer, i);
        Term when = target_count(machine, pointer) == 1 && kind != WRITE_UNKNOWN ? yes : target.when;
        write_object(machine, target.object, (Write){kind, NULL, when, target.offset, count, value, 0});
    }
}

void memory_store(Machine *machine, Value pointer, Value value)
{
    access_memory(machine, pointer, width_of(value.bits) / 8, true);
    write_at(machine, pointer, WRITE_VALUE, value, word(width_of(value.bits) / 8));
}

void memory_fill(Machine *machine, Value pointer, Value byte, Term count)
{
    machine_require(machine, memory_is_valid(machine, pointer, count, true));
    write_at(machine, pointer, WRITE_FILL, byte, count);
}

void memory_copy(Machine *machine, Value to, Value from, Term count)
{
    machine_require(machine,
                    both(memory_is_valid(machine, to, count, true), memory_is_valid(machine, from, count, false)));
    write_at(machine, to, WRITE_COPY, from, count);
}

void memory_forget(Machine *machine, Value pointer)
{
    write_at(machine, pointer, WRITE_UNKNOWN, pointer, NULL);
}

void memory_forget_shared(Machine *machine)
{
    for (guint i = 0; i < machine->objects->len; i++) {
        Object *object = machine->objects->pdata[i];
        if (!object->is_private)
            write_object(machine, object, (Write){.kind = WRITE_UNKNOWN, .when = yes});
    }
}
