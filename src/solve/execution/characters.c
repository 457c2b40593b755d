/* <ctype.h>, as functions and as the tables that its macros read. */
#include "solve/execution/calls.h"
#include "solve/machine/constants.h"
#include "solve/machine/memory.h"
#include "solve/machine/objects.h"

#include <ctype.h>
#include <locale.h>

enum { TABLE_ENTRIES = 384, TABLE_ZERO = 128, ASCII = 128 };

/* glibc's table for the C locale. A proof trusts only its entries for ASCII and EOF. */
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

static bool class_mask(const char *name, uint16_t *mask)
{
    static const struct {
        const char *name;
        uint16_t mask;
    } classes[] = {{"isalnum", _ISalnum}, {"isalpha", _ISalpha}, {"isblank", _ISblank}, {"iscntrl", _IScntrl},
                   {"isdigit", _ISdigit}, {"isgraph", _ISgraph}, {"islower", _ISlower}, {"isprint", _ISprint},
                   {"ispunct", _ISpunct}, {"isspace", _ISspace}, {"isupper", _ISupper}, {"isxdigit", _ISxdigit}};
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
        *mask = g_str_equal(name, classes[i].name) ? classes[i].mask : *mask;
    return *mask;
}

/* The compiler may give 1 in place of glibc's bit. */
static Value class_test(const Call *call, Value table, uint16_t mask)
{
    Term bits = Z3_mk_bvand(z3, table_lookup(call, table, 2).bits, number(mask, 16));
    Term other = choice(call->machine->proves ? fresh_flag() : no, number(1, 16), bits);
    return value_plain(resize(choice(is_zero(bits), bits, other), 32, false));
}

bool model_character_call(Call *call)
{
    Machine *machine = call->machine;
    const bool is_table = IS_ONE_OF(call->name, "__ctype_b_loc", "__ctype_tolower_loc", "__ctype_toupper_loc");
    uint16_t mask = 0;
    if (!is_table &&
        (call->count != 1 || !(IS_ONE_OF(call->name, "tolower", "toupper") || class_mask(call->name, &mask))))
        return false;
    setlocale(LC_CTYPE, "C");
    const Value table =
        mask || g_str_equal(call->name, "__ctype_b_loc")
            ? character_table(machine, *__ctype_b_loc(), 2)
            : character_table(machine, strstr(call->name, "lower") ? *__ctype_tolower_loc() : *__ctype_toupper_loc(),
                              4);
    if (is_table) {
        call->result = memory_allocate(machine, word(sizeof(void *)), true);
        memory_store(machine, call->result, table);
    } else {
        call->result = mask ? class_test(call, table, mask) : table_lookup(call, table, 4);
    }
    return true;
}
