#include "solve/simplify.h"

#include "solve/machine/inputs.h"

/* Each try evaluates the whole formula. */
enum { MOST_TRIES = 10 };

typedef struct {
    Z3_model model;
    Term condition;
    guint tries_left;
} Simplifier;

/* Null unless the byte is a free variable that is not zero. */
static Term nonzero_byte(const Simplifier *simplifier, const Object *object, uint64_t offset)
{
    const Value *cell = input_cell(object, offset);
    const bool is_free = cell && width_of(cell->bits) == 8 && is_application(cell->bits, Z3_OP_UNINTERPRETED);
    return is_free && model_number(simplifier->model, cell->bits) ? cell->bits : NULL;
}

/* Returns whether these bytes are now all zeros. */
static bool try_zeros(Simplifier *simplifier, const Object *object, uint64_t first, uint64_t end)
{
    while (first < end && !nonzero_byte(simplifier, object, first))
        first++;
    if (first == end || !simplifier->tries_left)
        return first == end;
    simplifier->tries_left--;
    Z3_model copy = Z3_model_translate(z3, simplifier->model, z3);
    Z3_model_inc_ref(z3, copy);
    for (; first < end; first++) {
        Term byte = nonzero_byte(simplifier, object, first);
        if (byte)
            Z3_add_const_interp(z3, copy, Z3_get_app_decl(z3, Z3_to_app(z3, byte)), number(0, 8));
    }
    const bool holds = model_holds(copy, simplifier->condition);
    Z3_model_dec_ref(z3, holds ? simplifier->model : copy);
    simplifier->model = holds ? copy : simplifier->model;
    return holds;
}

static bool is_read(const Simplifier *simplifier, const Object *object)
{
    for (guint i = 0; i < object->reads->len; i++)
        if (model_holds(simplifier->model, g_array_index(object->reads, Read, i).guard))
            return true;
    return false;
}

/* Text ends at its first zero if it can. A number keeps its low byte if it can. Parameters of one byte are left. */
static void simplify(const Machine *machine, Simplifier *simplifier, const Object *object)
{
    const uint64_t size = model_number(simplifier->model, object->size);
    uint64_t offset = 0;
    if (object->type->size == 1) {
        while (offset < size && nonzero_byte(simplifier, object, offset))
            offset++;
        try_zeros(simplifier, object, offset, size);
        return;
    }
    for (; offset < size && simplifier->tries_left; offset++) {
        const Leaf leaf = nonzero_byte(simplifier, object, offset) ? leaf_at(machine, object, offset) : (Leaf){0};
        if (leaf.type && leaf.type->kind <= TYPE_UNSIGNED) {
            try_zeros(simplifier, object, leaf.offset + 1, leaf.offset + leaf.type->size);
            offset = leaf.offset + leaf.type->size - 1;
        }
    }
}

Z3_model model_simplified(const Machine *machine, Z3_model model, Term condition)
{
    Simplifier simplifier = {model, condition, MOST_TRIES};
    for (guint i = 0; i < machine->objects->len && simplifier.tries_left; i++) {
        const Object *object = machine->objects->pdata[i];
        if (object->kind == OBJECT_INPUT && is_read(&simplifier, object))
            simplify(machine, &simplifier, object);
    }
    return simplifier.model;
}
