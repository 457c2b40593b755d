/* Calls whose results are inputs. */
#include "base/cxx_names.h"
#include "solve/execution/calls.h"
#include "solve/machine/constants.h"
#include "solve/machine/memory.h"
#include "solve/machine/objects.h"

enum { LONGEST_READ = 32, LARGEST_STUB_BLOCK = 1 << 12, MOST_FILLINGS = 4 };

static bool is_reader(const char *name)
{
    return IS_ONE_OF(name, "read", "recv", "pread", "pread64", "fread");
}

static bool is_scanner(const char *name)
{
    return IS_ONE_OF(name, "scanf", "fscanf", "__isoc99_scanf", "__isoc99_fscanf", "__isoc23_scanf", "__isoc23_fscanf");
}

static bool gives_character(const char *name)
{
    return IS_ONE_OF(name, "getchar", "getc", "fgetc", "getchar_unlocked", "getc_unlocked");
}

bool is_input_function(LLVMValueRef function, char *const *extra)
{
    const char *name = name_of(function);
    const char *plain = symbol_name(name, false);
    return is_reader(name) || is_scanner(name) || gives_character(name) || IS_ONE_OF(name, "rand", "random") ||
           (extra && g_strv_contains((const char *const *)extra, plain)) ||
           (!is_from_library(name) && g_regex_match_simple("^(read|input)($|_|[A-Z])", plain, G_REGEX_RAW, 0));
}

static Answer *answer(Call *call)
{
    Machine *machine = call->machine;
    const bool is_small = machine->bounds.has_small_inputs && call->width > 9;
    machine->was_cut_short |= is_small;
    call->result = value_plain(is_small ? resize(fresh(9), call->width, true) : fresh(call->width));
    const bool has_result = LLVMGetTypeKind(LLVMTypeOf(call->instruction)) != LLVMVoidTypeKind;
    const Answer answer = {machine->guard->term, symbol_name(call->name, false), has_result ? call->result.bits : NULL,
                           NULL, g_array_new(false, false, sizeof(Filling))};
    g_array_append_val(machine->answers, answer);
    return &g_array_index(machine->answers, Answer, machine->answers->len - 1);
}

static bool returns_integer(const Call *call)
{
    return LLVMGetTypeKind(LLVMTypeOf(call->instruction)) == LLVMIntegerTypeKind && call->width <= 64;
}

void model_stub_call(Call *call)
{
    const LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(call->instruction));
    machine_require(call->machine,
                    kind == LLVMVoidTypeKind || kind == LLVMPointerTypeKind || returns_integer(call) ? yes : no);
    Answer *given = answer(call);
    if (kind != LLVMPointerTypeKind)
        return;
    /* It is taken for an allocator, whose last argument is a size. */
    const bool has_size =
        call->count &&
        LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(call->instruction, call->count - 1))) == LLVMIntegerTypeKind;
    given->block_bytes = has_size ? size_argument(call, call->count - 1) : word(LONGEST_READ);
    Term succeeds = both(fresh_flag(), at_most(given->block_bytes, word(LARGEST_STUB_BLOCK)));
    const Value block = memory_allocate(call->machine, given->block_bytes, false);
    g_array_index(block.targets, PointerTarget, 0).object->may_be_freed = true;
    call->result = value_choice(call->machine, succeeds, block, value_plain(word(0)));
    given->result = as_bit(succeeds);
}

static void fill(Call *call, Answer *given, Filling filling)
{
    Machine *machine = call->machine;
    const Value data = memory_allocate(machine, word(width_of(filling.bytes) / 8), true);
    memory_store(machine, data, value_plain(filling.bytes));
    memory_copy(machine, call->arguments[filling.argument], data, filling.count);
    g_array_append_val(given->fillings, filling);
}

static void model_reader(Call *call)
{
    Machine *machine = call->machine;
    const bool by_items = g_str_equal(call->name, "fread");
    Term most = size_argument(call, 2);
    Term item = by_items ? size_argument(call, 1) : word(1);
    Answer *given = answer(call);
    Term result = resize(call->result.bits, 64, true), failed = by_items ? no : equal(result, word(UINT64_MAX));
    /* With MSG_TRUNC, recv returns more than it stores. */
    if (!machine->proves || !g_str_equal(call->name, "recv"))
        machine_assume(machine, either(failed, at_most(result, most)));
    if (machine->proves) {
        memory_forget_shared(machine);
        return;
    }
    Term count = choice(failed, word(0), by_items ? Z3_mk_bvmul(z3, result, item) : result);
    machine_assume(machine,
                   either(failed, both(at_most(result, word(LONGEST_READ)),
                                       both(at_most(item, word(LONGEST_READ)), at_most(count, word(LONGEST_READ))))));
    fill(call, given, (Filling){!by_items, fresh(8 * LONGEST_READ), count, false});
}

/* Only formats of integers and characters. Each conversion either fills its variable, or is where the input ended. */
static bool model_scanner(Call *call)
{
    const unsigned first = strstr(call->name, "fscanf") ? 2 : 1;
    const char *format = call->count >= first ? constant_string(call->arguments[first - 1]) : NULL;
    if (!format || call->count - first > MOST_FILLINGS ||
        !g_regex_match_simple("^([^%]|%l*[diuxo]|%c)*$", format, G_REGEX_RAW, 0))
        return false;
    Answer *given = answer(call);
    Term result = call->result.bits;
    machine_assume(call->machine,
                   at_most(plus(result, number(1, call->width)), number(call->count - first + 1, call->width)));
    if (call->machine->proves) {
        memory_forget_shared(call->machine);
        return true;
    }
    for (unsigned i = first; i < call->count && (format = strchr(format, '%')); i++) {
        format++;
        const unsigned size = *format == 'l' ? 8 : *format == 'c' ? 1 : 4;
        Term is_filled = Z3_mk_bvsgt(z3, result, number(i - first, call->width));
        fill(call, given, (Filling){i, fresh(8 * size), choice(is_filled, word(size), word(0)), true});
    }
    return true;
}

bool model_input_call(Call *call)
{
    Machine *machine = call->machine;
    LLVMValueRef callee = LLVMGetNamedFunction(machine->code->module, call->name);
    if (!callee || !is_input_function(callee, machine->bounds.input_functions))
        return false;
    const bool is_libcs = gives_character(call->name) || IS_ONE_OF(call->name, "rand", "random");
    if (!returns_integer(call) || (is_scanner(call->name) && !model_scanner(call))) {
        machine_require(machine, no);
        return false;
    }
    if (is_reader(call->name) && call->count >= 3) {
        model_reader(call);
    } else if (is_libcs && call->width >= 32) {
        answer(call);
        const bool is_character = gives_character(call->name);
        if (is_character && machine->proves)
            memory_forget_shared(machine); /* glibc's headers look inside a FILE. */
        machine_assume(machine, at_most(plus(call->result.bits, number(is_character, call->width)),
                                        number(is_character ? 256 : INT32_MAX, call->width)));
    } else if (!is_scanner(call->name)) {
        answer(call);
        memory_forget_shared(machine);
    }
    return true;
}
