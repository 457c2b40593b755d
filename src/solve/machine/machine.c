#include "solve/machine/machine.h"

enum { MOST_TARGETS = 6, ADDRESS_SHIFT = 36 };

Machine *machine_new(const Code *code, CalleeRunner *run_callee, bool proves, Bounds bounds)
{
    Machine *machine = g_new(Machine, 1);
    *machine = (Machine){
        .code = code,
        .run_callee = run_callee,
        .proves = proves,
        .bounds = bounds,
        .guard = guard_always(),
        .callers = g_ptr_array_new(),
        .facts = yes,
        .calls_blindly = no,
        .unknowns = g_array_new(false, false, sizeof(Obstacle)),
        .untestables = g_array_new(false, false, sizeof(Obstacle)),
        .answers = g_array_new(false, false, sizeof(Answer)),
        .objects = g_ptr_array_new(),
        .globals = g_hash_table_new(NULL, NULL),
        .distinct = g_hash_table_new(NULL, NULL),
    };
    machine->world = object_new(machine, OBJECT_BLANK, word(UINT64_MAX));
    return machine;
}

void machine_assume(Machine *machine, Term condition)
{
    machine->guard = guard_and(machine->guard, condition);
}

void machine_require(Machine *machine, Term condition)
{
    if (!machine->proves)
        machine_assume(machine, condition);
}

void machine_discourage(Machine *machine, Term condition, const char *reason)
{
    if (!machine->proves && condition != no)
        g_array_append_vals(machine->untestables, &(Obstacle){both(machine->guard->term, condition), reason}, 1);
}

void machine_note_unknown(Machine *machine, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_array_append_vals(machine->unknowns, &(Obstacle){machine->guard->term, g_strdup_vprintf(format, arguments)}, 1);
    va_end(arguments);
}

const char *first_obstacle(const GArray *obstacles, Z3_model model)
{
    for (guint i = 0; i < obstacles->len; i++)
        if (model_holds(model, g_array_index(obstacles, Obstacle, i).guard))
            return g_array_index(obstacles, Obstacle, i).reason;
    return NULL;
}

unsigned bits_of_type(const Machine *machine, LLVMTypeRef type)
{
    return LLVMTypeIsSized(type) ? (unsigned)MAX(LLVMSizeOfTypeInBits(machine->code->layout, type), 1) : 1;
}

Value value_plain(Term bits)
{
    return (Value){bits, no, NULL};
}

Value value_unknown(const Machine *machine, unsigned width)
{
    return machine->proves ? value_plain(fresh(width)) : (Value){number(0, width), yes, NULL};
}

static void add_targets(GArray *all, Term condition, const GArray *more, bool are_first)
{
    for (guint i = 0; more && i < more->len; i++) {
        PointerTarget target = g_array_index(more, PointerTarget, i), *same = (PointerTarget *)all->data;
        target.when = both(condition, target.when);
        while (!are_first && same < (PointerTarget *)all->data + all->len && same->object != target.object)
            same++;
        if (!are_first && same < (PointerTarget *)all->data + all->len)
            *same = (PointerTarget){target.object, either(same->when, target.when),
                                    choice(condition, target.offset, same->offset)};
        else if (all->len < MOST_TARGETS)
            g_array_append_val(all, target);
    }
}

static const GArray *chosen_targets(const Machine *machine, Term condition, const GArray *then, const GArray *otherwise)
{
    if (then == otherwise)
        return then;
    /* A proof cannot drop a target, so it keeps one only where it is the only one. */
    if (machine->proves &&
        !(then && otherwise && ((PointerTarget *)then->data)->object == ((PointerTarget *)otherwise->data)->object))
        return NULL;
    GArray *all = g_array_sized_new(false, false, sizeof(PointerTarget), 1);
    add_targets(all, condition, then, true);
    add_targets(all, negation(condition), otherwise, false);
    if (machine->proves)
        g_array_index(all, PointerTarget, 0).when = yes;
    return all;
}

Value value_choice(const Machine *machine, Term condition, Value then, Value otherwise)
{
    if (condition == yes || condition == no)
        return condition == yes ? then : otherwise;
    /* Bits that are in doubt may be anything, so they may as well be the others. */
    Term bits = then.doubt == yes        ? otherwise.bits
                : otherwise.doubt == yes ? then.bits
                                         : choice(condition, then.bits, otherwise.bits);
    return (Value){bits, choice(condition, then.doubt, otherwise.doubt),
                   chosen_targets(machine, condition, then.targets, otherwise.targets)};
}

Value value_slice(Value value, unsigned low, unsigned width)
{
    if (width == width_of(value.bits))
        return value;
    return (Value){slice(value.bits, low, width), value.targets ? object_address_doubt(value) : value.doubt, NULL};
}

Value value_if_defined(const Machine *machine, Term is_defined, Value value)
{
    return value_choice(machine, is_defined, value, value_unknown(machine, width_of(value.bits)));
}

Term value_known(Machine *machine, Value value)
{
    machine_require(machine, negation(value.doubt));
    return value.bits;
}

Value pointer_moved(Value pointer, Term distance)
{
    if (distance == word(0))
        return pointer;
    GArray *targets = pointer.targets ? g_array_copy((GArray *)pointer.targets) : NULL;
    for (guint i = 0; targets && i < targets->len; i++)
        g_array_index(targets, PointerTarget, i).offset =
            plus(g_array_index(targets, PointerTarget, i).offset, distance);
    return (Value){plus(pointer.bits, distance), pointer.doubt, targets};
}

Object *object_new(Machine *machine, ObjectKind kind, Term size)
{
    Object *object = g_new(Object, 1);
    g_ptr_array_add(machine->objects, object);
    *object = (Object){
        .kind = kind,
        .address = machine->proves ? fresh(64) : word((uint64_t)machine->objects->len << ADDRESS_SHIFT),
        .size = size,
        .freed = no,
        .writes = g_array_new(false, false, sizeof(Write)),
        .cells = g_hash_table_new(NULL, NULL),
        .reads = g_array_new(false, false, sizeof(Read)),
    };
    return object;
}

Value object_pointer(Object *object)
{
    GArray *targets = g_array_sized_new(false, false, sizeof(PointerTarget), 1);
    return (Value){object->address, no, g_array_append_vals(targets, &(PointerTarget){object, yes, word(0)}, 1)};
}

Term object_address_doubt(Value pointer)
{
    const bool is_made_up = pointer.targets && pointer.targets->len &&
                            is_application(((const PointerTarget *)pointer.targets->data)->object->address, Z3_OP_BNUM);
    return is_made_up ? either(pointer.doubt, negation(is_zero(pointer.bits))) : pointer.doubt;
}
