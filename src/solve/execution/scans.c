#include "solve/execution/scans.h"

#include "solve/machine/constants.h"
#include "solve/machine/memory.h"
#include "solve/machine/objects.h"

enum { LONGEST_SCAN = 24 };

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

Value string_length_within(Machine *machine, Value string, Term limit)
{
    Term longer = fresh(64);
    machine->facts = machine->proves ? both(machine->facts, at_most(word(LONGEST_SCAN), longer)) : machine->facts;
    const Scan scan = {
        .machine = machine,
        .strings = {string},
        .string_count = 1,
        .limit = limit,
        .ends_at_zero = true,
        .at_limit = value_plain(limit ? limit : word(0)),
        .look = look_for_end,
    };
    return run_scan(&scan, value_plain(longer));
}

Value string_length(Machine *machine, Value string)
{
    const char *text = constant_string(string);
    if (!text)
        return string_length_within(machine, string, NULL);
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

Value scan_for_difference(const Call *call, Term limit, bool are_strings)
{
    Machine *machine = call->machine;
    const Scan scan = {
        .machine = machine,
        .strings = {call->arguments[0], call->arguments[1]},
        .string_count = 2,
        .limit = limit,
        .ends_at_zero = are_strings,
        .at_limit = value_plain(number(0, 2)),
        .look = look_for_difference,
    };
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

Value scan_for_byte(const Call *call, Term limit)
{
    const Scan scan = {
        .machine = call->machine,
        .strings = {call->arguments[0]},
        .string_count = 1,
        .limit = limit,
        .ends_at_zero = !limit,
        .at_limit = value_plain(word(0)),
        .wanted = slice(value_known(call->machine, call->arguments[1]), 0, 8),
        .look = g_str_equal(call->name, "strrchr") ? look_for_last_byte : look_for_byte,
    };
    return run_scan(&scan, call->result);
}

Value scan_for_needle(const Call *call, const char *needle)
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
