/* libc's functions on memory, strings and characters. */
#include "solve/calls.h"
#include "solve/constants.h"

#include <ctype.h>
#include <locale.h>

enum { LONGEST_SCAN = 24, LARGEST_BLOCK = 1 << 16, TABLE_ENTRIES = 384, TABLE_ZERO = 128, ASCII = 128 };

typedef struct {
    Term stops;
    Value result;
} Stop;

typedef struct Scan {
    Machine *machine;
    Value strings[2];
    unsigned string_count;
    Term limit;  /* Null if there is none. */
    Term wanted; /* The byte that is looked for. */
    bool ends_at_zero;
    Value at_limit;
    Stop (*look)(const struct Scan *scan, unsigned index, const Term *bytes);
} Scan;

/* Looks at one byte after another. Past LONGEST_SCAN a proof knows only `beyond`, and a witness does not go. */
static Value run_scan(const Scan *scan, Value beyond)
{
    Machine *machine = scan->machine;
    Stop stops[2 * LONGEST_SCAN];
    unsigned count = 0;
    Term goes_on = yes, is_safe = yes;
    for (unsigned i = 0; i < LONGEST_SCAN && goes_on != no; i++) {
        stops[count] = (Stop){scan->limit ? equal(scan->limit, word(i)) : no, scan->at_limit};
        goes_on = both(goes_on, negation(stops[count++].stops));
        Term bytes[2] = {0};
        for (unsigned j = 0; j < scan->string_count && goes_on != no; j++) {
            const Value at = pointer_moved(scan->strings[j], word(i)), byte = memory_peek(machine, at, 1);
            is_safe = both(is_safe, either(negation(goes_on),
                                           both(memory_is_valid(machine, at, word(1), false), negation(byte.doubt))));
            bytes[j] = byte.bits;
        }
        if (goes_on != no) {
            stops[count] = scan->look(scan, i, bytes);
            goes_on = both(goes_on, negation(stops[count++].stops));
        }
    }
    machine->instructions += 4 * count;
    machine_require(machine, both(is_safe, negation(goes_on)));
    Value result = machine->proves ? beyond : scan->at_limit;
    while (count--)
        result = value_choice(machine, stops[count].stops, stops[count].result, result);
    return result;
}

static Stop look_for_end(const Scan *scan G_GNUC_UNUSED, unsigned index, const Term *bytes)
{
    return (Stop){is_zero(bytes[0]), value_plain(word(index))};
}

static Value bounded_length(Machine *machine, Value string, Term limit)
{
    Term longer = fresh(64);
    machine->facts = machine->proves ? both(machine->facts, at_most(word(LONGEST_SCAN), longer)) : machine->facts;
    const Scan scan = {machine, {string}, 1, limit, NULL, true, value_plain(limit ? limit : word(0)), look_for_end};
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
static Stop look_for_difference(const Scan *scan, unsigned index G_GNUC_UNUSED, const Term *bytes)
{
    Term differs = negation(equal(bytes[0], bytes[1]));
    Term sign = choice(below(bytes[0], bytes[1]), number(3, 2), resize(as_bit(differs), 2, false));
    return (Stop){either(differs, scan->ends_at_zero ? either(is_zero(bytes[0]), is_zero(bytes[1])) : no),
                  value_plain(sign)};
}

static Value compared(const Call *call, Term limit, bool are_strings)
{
    Machine *machine = call->machine;
    const Scan scan = {machine,
                       {call->arguments[0], call->arguments[1]},
                       2,
                       limit,
                       NULL,
                       are_strings,
                       value_plain(number(0, 2)),
                       look_for_difference};
    for (unsigned i = 0; i < 2 && !are_strings; i++)
        machine_require(machine, memory_is_valid(machine, call->arguments[i], limit, false));
    Term sign = run_scan(&scan, value_unknown(machine, 2)).bits;
    if (!machine->proves)
        return value_plain(resize(sign, 32, true));
    Term rest = fresh(31);
    machine->facts = both(machine->facts, either(negation(is_zero(rest)), as_condition(slice(sign, 1, 1))));
    return value_plain(choice(is_zero(sign), number(0, 32), Z3_mk_concat(z3, slice(sign, 1, 1), rest)));
}

static Stop look_for_byte(const Scan *scan, unsigned index, const Term *bytes)
{
    Term found = equal(bytes[0], scan->wanted);
    return (Stop){either(found, scan->ends_at_zero ? is_zero(bytes[0]) : no),
                  value_choice(scan->machine, found, pointer_moved(scan->strings[0], word(index)), scan->at_limit)};
}

static Value searched(const Call *call, Term limit)
{
    Term wanted = slice(value_known(call->machine, call->arguments[1]), 0, 8);
    const Scan scan = {call->machine,        {call->arguments[0]}, 1, limit, wanted, !limit,
                       value_plain(word(0)), look_for_byte};
    return run_scan(&scan, call->result);
}

static void copy_apart(Machine *machine, Value to, Value from, Term count)
{
    if (!machine->proves)
        machine_require(machine,
                        both(at_most(count, minus(to.bits, from.bits)), at_most(count, minus(from.bits, to.bits))));
    memory_copy(machine, to, from, count);
}

static Value allocated(Machine *machine, Term size, bool is_cleared)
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
    machine->guard = before;
    return value_choice(machine, succeeds, block, value_plain(word(0)));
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

/* A function of one of these names that is declared in some other way is not libc's. */
static bool is(const Call *call, const char *name, unsigned count)
{
    return g_str_equal(call->name, name) && call->count >= count &&
           (width_of(call->arguments[0].bits) == 64 || LLVMIsAIntrinsicInst(call->instruction));
}

bool model_memory_call(Call *call)
{
    Machine *machine = call->machine;
    const Value *arguments = call->arguments;
    Value result = call->count ? arguments[0] : call->result;
    if (is(call, "memcpy", 3))
        copy_apart(machine, arguments[0], arguments[1], size_argument(call, 2));
    else if (is(call, "memmove", 3))
        memory_copy(machine, arguments[0], arguments[1], size_argument(call, 2));
    else if (is(call, "memset", 3))
        memory_fill(machine, arguments[0], value_slice(arguments[1], 0, 8), size_argument(call, 2));
    else if (is(call, "strcpy", 2))
        copy_apart(machine, arguments[0], arguments[1], plus(string_length(machine, arguments[1]).bits, word(1)));
    else if (is(call, "strlen", 1) || is(call, "strnlen", 2))
        result = call->count == 1 ? string_length(machine, arguments[0])
                                  : bounded_length(machine, arguments[0], size_argument(call, 1));
    else if (is(call, "strcmp", 2) || is(call, "strncmp", 3) || is(call, "memcmp", 3))
        result = compared(call, call->count > 2 ? size_argument(call, 2) : NULL, *call->name == 's');
    else if (is(call, "strchr", 2) || is(call, "memchr", 3))
        result = searched(call, call->count > 2 ? size_argument(call, 2) : NULL);
    else if (is(call, "__cxa_allocate_exception", 1))
        result = memory_allocate(machine, size_argument(call, 0), false);
    else if (is(call, "malloc", 1))
        result = allocated(machine, size_argument(call, 0), false);
    else if (is(call, "calloc", 2)) {
        machine_require(machine, both(below(size_argument(call, 0), word(UINT32_MAX)),
                                      below(size_argument(call, 1), word(UINT32_MAX))));
        result = allocated(machine, fold(Z3_mk_bvmul(z3, size_argument(call, 0), size_argument(call, 1))), true);
    } else if (is(call, "free", 1))
        release(machine, arguments[0]);
    else
        return false;
    call->result = result;
    return true;
}

/* glibc's table for the C locale. A proof trusts only its entries for ASCII and EOF, on which locales agree. */
static Value character_table(Machine *machine, const void *zero, unsigned entry_bytes)
{
    Object *table = constant_object_new(machine, (const char *)zero - (size_t)TABLE_ZERO * entry_bytes,
                                        (uint64_t)TABLE_ENTRIES * entry_bytes);
    if (machine->proves) {
        table->known_from = (uint64_t)(TABLE_ZERO - 1) * entry_bytes;
        table->known_to = (uint64_t)(TABLE_ZERO + ASCII) * entry_bytes;
    }
    return pointer_moved(object_pointer(table), word((uint64_t)TABLE_ZERO * entry_bytes));
}

static Value table_lookup(const Call *call, Value table, unsigned entry_bytes)
{
    Term index = resize(value_known(call->machine, call->arguments[0]), 64, true);
    return memory_load(call->machine, pointer_moved(table, fold(Z3_mk_bvmul(z3, index, word(entry_bytes)))),
                       entry_bytes);
}

static bool model_class_test(Call *call, Value table)
{
    static const struct {
        const char *name;
        uint16_t mask;
    } classes[] = {{"isalnum", _ISalnum}, {"isalpha", _ISalpha}, {"isblank", _ISblank}, {"iscntrl", _IScntrl},
                   {"isdigit", _ISdigit}, {"isgraph", _ISgraph}, {"islower", _ISlower}, {"isprint", _ISprint},
                   {"ispunct", _ISpunct}, {"isspace", _ISspace}, {"isupper", _ISupper}, {"isxdigit", _ISxdigit}};
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
        if (!g_str_equal(call->name, classes[i].name))
            continue;
        Term bits = Z3_mk_bvand(z3, table_lookup(call, table, 2).bits, number(classes[i].mask, 16));
        /* The compiler may give 1 in place of glibc's bit. */
        Term other = choice(call->machine->proves ? fresh_flag() : no, number(1, 16), bits);
        call->result = value_plain(resize(choice(is_zero(bits), bits, other), 32, false));
        return true;
    }
    return false;
}

bool model_character_call(Call *call)
{
    Machine *machine = call->machine;
    const bool is_table = IS_ONE_OF(call->name, "__ctype_b_loc", "__ctype_tolower_loc", "__ctype_toupper_loc");
    const bool is_case = strstr(call->name, "tolower") || strstr(call->name, "toupper");
    if (!is_table &&
        (call->count != 1 || !(IS_ONE_OF(call->name, "tolower", "toupper") || g_str_has_prefix(call->name, "is"))))
        return false;
    setlocale(LC_CTYPE, "C");
    const Value table =
        !is_case ? character_table(machine, *__ctype_b_loc(), 2)
                 : character_table(machine,
                                   strstr(call->name, "lower") ? *__ctype_tolower_loc() : *__ctype_toupper_loc(), 4);
    if (is_table) {
        call->result = memory_allocate(machine, word(sizeof(void *)), true);
        memory_store(machine, call->result, table);
    } else if (is_case) {
        call->result = table_lookup(call, table, 4);
    }
    return is_table || is_case || model_class_test(call, table);
}
