/* libc's functions on memory and strings. */
#include "solve/execution/calls.h"
#include "solve/execution/scans.h"
#include "solve/machine/constants.h"
#include "solve/machine/memory.h"
#include "solve/machine/objects.h"

enum { LARGEST_BLOCK = 1 << 16 };

static void require_apart(Machine *machine, Value left, Term left_size, Value right, Term right_size)
{
    if (!machine->proves)
        machine_require(machine, both(at_most(right_size, minus(left.bits, right.bits)),
                                      at_most(left_size, minus(right.bits, left.bits))));
}

static void copy_apart(Machine *machine, Value to, Value from, Term count)
{
    require_apart(machine, to, count, from, count);
    memory_copy(machine, to, from, count);
}

/* Writes `length` bytes of a string after the `kept` that are there, and then `zeros` zeros. */
static void copy_string(Machine *machine, Value to, Term kept, Value from, Term length, Term zeros)
{
    require_apart(machine, to, plus(plus(kept, length), zeros), from, plus(length, word(1)));
    memory_copy(machine, pointer_moved(to, kept), from, length);
    memory_fill(machine, pointer_moved(to, plus(kept, length)), value_plain(number(0, 8)), zeros);
}

/* The block is cleared, or filled from `original` if that is given. */
static Value allocated(Machine *machine, Term size, bool is_cleared, const Value *original)
{
    Term succeeds = fresh_flag();
    const Value block = memory_allocate(machine, size, false);
    machine_discourage(machine, negation(succeeds), "it needs an allocation to fail");
    machine_require(machine, either(negation(succeeds), at_most(size, word(LARGEST_BLOCK))));
    if (block.targets)
        g_array_index(block.targets, PointerTarget, 0).object->may_be_freed = true;
    else
        g_hash_table_add(machine->distinct, block.bits);
    const Guard *before = machine->guard;
    machine_assume(machine, machine->proves ? succeeds : yes);
    if (is_cleared)
        memory_fill(machine, block, value_plain(number(0, 8)), size);
    else if (original)
        memory_copy(machine, block, *original, size);
    machine->guard = before;
    return value_choice(machine, succeeds, block, value_plain(word(0)));
}

static Value surely_allocated(Machine *machine, Term size)
{
    machine_require(machine, at_most(size, word(LARGEST_BLOCK)));
    return memory_allocate(machine, size, false);
}

static void release(Machine *machine, Value pointer)
{
    Term is_valid = is_zero(value_known(machine, pointer));
    for (guint i = 0; !machine->proves && pointer.targets && i < pointer.targets->len; i++) {
        const PointerTarget target = g_array_index(pointer.targets, PointerTarget, i);
        if (target.object->may_be_freed)
            is_valid =
                either(is_valid, both(both(target.when, is_zero(target.offset)), negation(target.object->freed)));
        target.object->freed = either(target.object->freed, both(machine->guard->term, target.when));
    }
    machine_require(machine, is_valid);
}

/* One that is declared in some other way is not libc's. _FORTIFY_SOURCE's forms differ only where these overflow. */
static bool is_named(const Call *call, const char *name, unsigned count)
{
    g_autofree char *fortified = g_strconcat("__", name, "_chk", NULL);
    return (g_str_equal(call->name, name) || g_str_equal(call->name, fortified)) && call->count >= count &&
           (width_of(call->arguments[0].bits) == 64 || LLVMIsAIntrinsicInst(call->instruction));
}

static bool model_allocation(Call *call)
{
    Machine *machine = call->machine;
    if (is_named(call, "__cxa_allocate_exception", 1) || is_named(call, "_Znwm", 1) || is_named(call, "_Znam", 1))
        call->result = surely_allocated(machine, size_argument(call, 0));
    else if (is_named(call, "malloc", 1))
        call->result = allocated(machine, size_argument(call, 0), false, NULL);
    else if (is_named(call, "strdup", 1))
        call->result =
            allocated(machine, plus(string_length(machine, call->arguments[0]).bits, word(1)), false, call->arguments);
    else if (is_named(call, "calloc", 2)) {
        machine_require(machine, both(below(size_argument(call, 0), word(UINT32_MAX)),
                                      below(size_argument(call, 1), word(UINT32_MAX))));
        call->result =
            allocated(machine, fold(Z3_mk_bvmul(z3, size_argument(call, 0), size_argument(call, 1))), true, NULL);
    } else if (is_named(call, "free", 1))
        release(machine, call->arguments[0]);
    else
        return false;
    return true;
}

static bool model_string_copy(Call *call)
{
    Machine *machine = call->machine;
    const bool is_bounded = is_named(call, "strncpy", 3) || is_named(call, "strncat", 3);
    if (!is_bounded && !is_named(call, "strcpy", 2) && !is_named(call, "strcat", 2))
        return false;
    const Value to = call->arguments[0], from = call->arguments[1];
    Term length =
        (is_bounded ? string_length_within(machine, from, size_argument(call, 2)) : string_length(machine, from)).bits;
    if (strstr(call->name, "cat"))
        copy_string(machine, to, string_length(machine, to).bits, from, length, word(1));
    else if (is_bounded)
        copy_string(machine, to, word(0), from, length, minus(size_argument(call, 2), length));
    else
        copy_apart(machine, to, from, plus(length, word(1)));
    call->result = to;
    return true;
}

bool model_memory_call(Call *call)
{
    Machine *machine = call->machine;
    const Value *arguments = call->arguments;
    Value result = call->count ? arguments[0] : call->result;
    /* Any call may set errno, so it is never known. */
    if (g_str_equal(call->name, "__errno_location"))
        result = machine->proves ? object_pointer(constant_object_new(machine, "", 0))
                                 : memory_allocate(machine, word(sizeof(int)), false);
    else if (is_named(call, "memcpy", 3))
        copy_apart(machine, arguments[0], arguments[1], size_argument(call, 2));
    else if (is_named(call, "memmove", 3))
        memory_copy(machine, arguments[0], arguments[1], size_argument(call, 2));
    else if (is_named(call, "memset", 3))
        memory_fill(machine, arguments[0], value_slice(arguments[1], 0, 8), size_argument(call, 2));
    else if (is_named(call, "strlen", 1) || is_named(call, "strnlen", 2))
        result = call->count == 1 ? string_length(machine, arguments[0])
                                  : string_length_within(machine, arguments[0], size_argument(call, 1));
    else if (is_named(call, "strcmp", 2) || is_named(call, "strncmp", 3) || is_named(call, "memcmp", 3))
        result = scan_for_difference(call, call->count > 2 ? size_argument(call, 2) : NULL, *call->name == 's');
    else if (is_named(call, "strchr", 2) || is_named(call, "strrchr", 2) || is_named(call, "memchr", 3))
        result = scan_for_byte(call, call->count > 2 ? size_argument(call, 2) : NULL);
    else if (is_named(call, "strstr", 2) && constant_string(arguments[1]))
        result = scan_for_needle(call, constant_string(arguments[1]));
    else
        return model_string_copy(call) || model_allocation(call);
    call->result = result;
    return true;
}
