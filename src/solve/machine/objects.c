#include "solve/machine/objects.h"

Value memory_allocate(Machine *machine, Term size, bool is_private)
{
    if (machine->proves && !is_private)
        return value_plain(fresh(64));
    Object *object = object_new(machine, OBJECT_BLANK, size);
    object->is_private = is_private;
    return object_pointer(object);
}

guint target_count(const Machine *machine, Value pointer)
{
    return pointer.targets ? pointer.targets->len : machine->proves;
}

PointerTarget target_at(const Machine *machine, Value pointer, guint index)
{
    return pointer.targets ? g_array_index(pointer.targets, PointerTarget, index)
                           : (PointerTarget){machine->world, yes, pointer.bits};
}

Term memory_is_valid(const Machine *machine, Value pointer, Term size, bool for_writing)
{
    Term valid = no;
    for (guint i = 0; !machine->proves && i < target_count(machine, pointer); i++) {
        const PointerTarget target = target_at(machine, pointer, i);
        const Object *object = target.object;
        Term fits = both(at_most(size, object->size), at_most(target.offset, minus(object->size, size)));
        if (!for_writing || object->kind != OBJECT_CONSTANT)
            valid = either(valid, both(both(target.when, negation(object->freed)), fits));
    }
    return machine->proves ? yes : both(valid, negation(pointer.doubt));
}
