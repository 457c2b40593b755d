/* libc's functions on memory and strings. */
#include "solve/calls.h"
#include "solve/constants.h"

enum { LONGEST_SCAN = 24, LARGEST_BLOCK = 1 << 16 };

typedef struct {
    Term stops;
    Value result;
} Stop;

typedef Term Bytes[2]; /* What each string has at one index. */

typedef struct Scan {
    Machine *machine;
    Value strings[2];
    unsigned string_count;
    Term limit;  /* Null if there is none. */
    Term wanted; /* The byte that is looked for. */
    const char *needle;
    bool ends_at_zero;
    Value at_limit;
    Stop (*look)(const struct Scan *scan, unsigned index, const Bytes *seen);
} Scan;

/* Looks at one byte after another. Past LONGEST_SCAN a proof knows only `beyond`, and a witness does not go. */
static Value run_scan(const Scan *scan, Value beyond)
{
    Machine *machine = scan->machine;
    Stop stops[2 * LONGEST_SCAN];
    Bytes seen[LONGEST_SCAN] = {0};
    unsigned count = 0;
    Term goes_on = yes, is_safe = yes;
    const Guard *before = machine->guard;
    for (unsigned i = 0; i < LONGEST_SCAN && goes_on != no; i++) {
        stops[count] = (Stop){scan->limit ? equal(scan->limit, word(i)) : no, scan->at_limit};
        goes_on = both(goes_on, negation(stops[count++].stops));
        machine->guard = guard_and(before, goes_on); /* Bytes past the end are then no inputs. */
        for (unsigned j = 0; j < scan->string_count && goes_on != no; j++) {
            const Value at = pointer_moved(scan->strings[j], word(i)), byte = memory_peek(machine, at, 1);
            is_safe = both(is_safe, either(negation(goes_on),
                                           both(memory_is_valid(machine, at, word(1), false), negation(byte.doubt))));
            seen[i][j] = byte.bits;
        }
        if (goes_on != no) {
            stops[count] = scan->look(scan, i, seen);
            goes_on = both(goes_on, negation(stops[count++].stops));
        }
    }
    machine->guard = before;
    machine->instructions += 4 * count;
    machine_require(machine, both(is_safe, negation(goes_on)));
    Value result = machine->proves ? beyond : scan->at_limit;
    while (count--)
        result = value_choice(machine, stops[count].stops, stops[count].result, result);
    return result;
}

static Stop look_for_end(const Scan *scan G_GNUC_UNUSED, unsigned index, const Bytes *seen)
{
    return (Stop){is_zero(seen[index][0]), value_plain(word(index))};
}

static Value bounded_length(Machine *machine, Value string, Term limit)
{
    Term longer = fresh(64);
    machine->facts = machine->proves ? both(machine->facts, at_most(word(LONGEST_SCAN), longer)) : machine->facts;
    const Scan scan = {machine,     {string}, 1, limit, NULL, NULL, true, value_plain(limit ? limit : word(0)),
                       look_for_end};
    return run_scan(&scan, value_plain(longer));
}

Value string_length(Machine *machine, Value string)
{
    const char *text = constant_string(string);
    if (!text)
        return bounded_length(machine, string, NULL);
    machine_require(machine, memory_is_valid(machine, string, word(1), false));
    return value_plain(word(strlen(text)));
}

/* Only the sign of a difference is defined. */
static Stop look_for_difference(const Scan *scan, unsigned index, const Bytes *seen)
{
    const Term *bytes = seen[index];
    Term differs = negation(equal(bytes[0], bytes[1]));
    Term sign = choice(below(bytes[0], bytes[1]), number(3, 2), resize(as_bit(differs), 2, false));
    return (Stop){either(differs, scan->ends_at_zero ? either(is_zero(bytes[0]), is_zero(bytes[1])) : no),
                  value_plain(sign)};
}

/* Whether a comparison's result is only tested against 0, at once or by way of a variable. */
static bool only_sign_matters(LLVMValueRef value, bool through_variables)
{
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAICmpInst(user) && !LLVMIsNull(LLVMGetOperand(user, 0)) && !LLVMIsNull(LLVMGetOperand(user, 1)))
            return false;
        const bool is_stored = through_variables && LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == value;
        if (LLVMIsABinaryOperator(user) || LLVMIsASwitchInst(user) ||
            (LLVMIsALoadInst(user) && !only_sign_matters(user, false)) ||
            (is_stored && !only_sign_matters(LLVMGetOperand(user, 1), false)))
            return false;
    }
    return true;
}

static Value compared(const Call *call, Term limit, bool are_strings)
{
    Machine *machine = call->machine;
    const Scan scan = {machine,
                       {call->arguments[0], call->arguments[1]},
                       2,
                       limit,
                       NULL,
                       NULL,
                       are_strings,
                       value_plain(number(0, 2)),
                       look_for_difference};
    for (unsigned i = 0; i < 2 && !are_strings; i++)
        machine_require(machine, memory_is_valid(machine, call->arguments[i], limit, false));
    Term sign = run_scan(&scan, value_unknown(machine, 2)).bits;
    if (!machine->proves)
        return (Value){resize(sign, 32, true),
                       only_sign_matters(call->instruction, true) ? no : negation(is_zero(sign)), NULL};
    Term rest = fresh(31);
    machine->facts = both(machine->facts, either(negation(is_zero(rest)), as_condition(slice(sign, 1, 1))));
    return value_plain(choice(is_zero(sign), number(0, 32), Z3_mk_concat(z3, slice(sign, 1, 1), rest)));
}

static Stop look_for_byte(const Scan *scan, unsigned index, const Bytes *seen)
{
    Term found = equal(seen[index][0], scan->wanted);
    return (Stop){either(found, scan->ends_at_zero ? is_zero(seen[index][0]) : no),
                  value_choice(scan->machine, found, pointer_moved(scan->strings[0], word(index)), scan->at_limit)};
}

static Stop look_for_last_byte(const Scan *scan, unsigned index, const Bytes *seen)
{
    Term found = no, offset = word(0);
    for (unsigned i = 0; i <= index; i++) {
        found = either(found, equal(seen[i][0], scan->wanted));
        offset = choice(equal(seen[i][0], scan->wanted), word(i), offset);
    }
    return (Stop){is_zero(seen[index][0]),
                  value_choice(scan->machine, found, pointer_moved(scan->strings[0], offset), scan->at_limit)};
}

static Stop look_for_needle(const Scan *scan, unsigned index, const Bytes *seen)
{
    const size_t length = strlen(scan->needle), start = index + 1 - MIN(length, index + 1);
    Term found = length <= index + 1 ? yes : no;
    for (size_t i = 0; found != no && i < length; i++)
        found = both(found, equal(seen[start + i][0], number((uint8_t)scan->needle[i], 8)));
    return (Stop){either(found, is_zero(seen[index][0])),
                  value_choice(scan->machine, found, pointer_moved(scan->strings[0], word(start)), scan->at_limit)};
}

static Value searched(const Call *call, Term limit)
{
    Scan scan = {call->machine,        {call->arguments[0]}, 1, limit, NULL, NULL, !limit,
                 value_plain(word(0)), look_for_byte};
    scan.wanted = slice(value_known(call->machine, call->arguments[1]), 0, 8);
    if (g_str_equal(call->name, "strrchr"))
        scan.look = look_for_last_byte;
    return run_scan(&scan, call->result);
}

static Value searched_for_needle(const Call *call, const char *needle)
{
    const Scan scan = {.machine = call->machine,
                       .strings = {call->arguments[0]},
                       .string_count = 1,
                       .needle = needle,
                       .ends_at_zero = true,
                       .at_limit = value_plain(word(0)),
                       .look = look_for_needle};
    string_length(call->machine, call->arguments[0]); /* It may read all of it, which a test must allow. */
    return *needle ? run_scan(&scan, call->result) : call->arguments[0];
}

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
        g_array_index(block.targets, Target, 0).object->may_be_freed = true;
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
        const Target target = g_array_index(pointer.targets, Target, i);
        if (target.object->may_be_freed)
            is_valid =
                either(is_valid, both(both(target.when, is_zero(target.offset)), negation(target.object->freed)));
        target.object->freed = either(target.object->freed, both(machine->guard->term, target.when));
    }
    machine_require(machine, is_valid);
}

static Term size_argument(const Call *call, unsigned index)
{
    return resize(value_known(call->machine, call->arguments[index]), 64, false);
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
        (is_bounded ? bounded_length(machine, from, size_argument(call, 2)) : string_length(machine, from)).bits;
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
                                  : bounded_length(machine, arguments[0], size_argument(call, 1));
    else if (is_named(call, "strcmp", 2) || is_named(call, "strncmp", 3) || is_named(call, "memcmp", 3))
        result = compared(call, call->count > 2 ? size_argument(call, 2) : NULL, *call->name == 's');
    else if (is_named(call, "strchr", 2) || is_named(call, "strrchr", 2) || is_named(call, "memchr", 3))
        result = searched(call, call->count > 2 ? size_argument(call, 2) : NULL);
    else if (is_named(call, "strstr", 2) && constant_string(arguments[1]))
        result = searched_for_needle(call, constant_string(arguments[1]));
    else
        return model_string_copy(call) || model_allocation(call);
    call->result = result;
    return true;
}
