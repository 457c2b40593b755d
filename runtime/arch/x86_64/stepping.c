#include "arch/arch.h"

#include <ucontext.h>

enum { TRAP_FLAG = 0x100 };

bool arch_is_stepping(const void *context)
{
    return ((const ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] & TRAP_FLAG;
}

void arch_set_stepping(void *context, bool is_on)
{
    greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
    *flags = is_on ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
}

enum { REX = 0x40, REX_B = 1, REX_X = 2, REX_W = 8, WITH_INDEX = 4, WITHOUT_BASE = 5, IN_REGISTER = 3 };

static uintptr_t register_of(const void *context, unsigned number, bool is_extended)
{
    static const uint8_t dwarf_numbers[] = {0, 2, 1, 3, 7, 6, 4, 5};
    return arch_register_of(context, is_extended ? number + 8 : dwarf_numbers[number]);
}

/* From the ModRM byte on. It is 0 for a register, and for a place at a fixed address, which no counter is. */
static uintptr_t operand_address(const void *context, const uint8_t *code, unsigned rex)
{
    const unsigned mode = *code >> 6;
    unsigned base = *code++ & 7;
    uintptr_t address = 0;
    if (mode == IN_REGISTER)
        return 0;
    if (base == WITH_INDEX) {
        const unsigned index = *code >> 3 & 7;
        if (index != WITH_INDEX || rex & REX_X)
            address = register_of(context, index, rex & REX_X) << (*code >> 6);
        base = *code++ & 7;
    }
    if (!mode && base == WITHOUT_BASE)
        return 0;
    int32_t displacement = mode == 1 ? (int8_t)*code : 0;
    if (mode == 2)
        __builtin_memcpy(&displacement, code, sizeof displacement);
    return address + register_of(context, base, rex & REX_B) + (uintptr_t)(intptr_t)displacement;
}

/* From the ModRM byte on. */
static size_t operand_bytes(const uint8_t *code)
{
    const unsigned mode = *code >> 6;
    return 1U + ((*code & 7) == WITH_INDEX) + (mode == 1 ? 1U : mode == 2 ? 4U : 0U);
}

/* A load may have overwritten its own address. What it has loaded is then a probe's pointer, and tells as much. */
size_t arch_last_accesses(const void *context, uintptr_t start, uintptr_t addresses[ARCH_MOST_LAST_ACCESSES])
{
    enum { LONGEST = 12, LOAD = 0x8b, REX_R = 4 };
    const uintptr_t end = arch_instruction_of(context);
    size_t count = 0;
    for (size_t length = 3; length <= LONGEST && length <= end - start; length++) {
        const uint8_t *code = (const uint8_t *)(end - length);
        const unsigned rex = code[0], opcode = code[1];
        const size_t immediate = opcode == 0x83 ? 1 : opcode == 0x81 || opcode == 0xc7 ? 4 : 0;
        const bool is_known =
            immediate || opcode == 0x01 || opcode == 0x39 || opcode == 0x89 || opcode == LOAD || opcode == 0xff;
        if ((rex & 0xf8) == (REX | REX_W) && is_known && code[2] >> 6 != IN_REGISTER &&
            2 + operand_bytes(code + 2) + immediate == length)
            addresses[count++] = opcode == LOAD ? register_of(context, code[2] >> 3 & 7, rex & REX_R)
                                                : operand_address(context, code + 2, rex);
    }
    return count;
}

static bool is_prefix(uint8_t byte)
{
    return (byte & 0xe7) == 0x26 || (byte & 0xfc) == 0x64 || byte == 0xf0 || (byte & 0xfe) == 0xf2;
}

InstructionKind arch_next_instruction(const void *context, uintptr_t *address)
{
    const uint8_t *code = (const uint8_t *)arch_instruction_of(context);
    while (is_prefix(*code))
        code++;
    const unsigned rex = (*code & 0xf0) == REX ? *code++ : 0, opcode = *code++;
    switch (opcode) {
    case 0x0f: /* syscall, sysenter */
        return *code == 0x05 || *code == 0x34 ? INSTRUCTION_UNSTEPPABLE : INSTRUCTION_OTHER;
    case 0x9c: /* pushf, popf, int3, int, iret, int1 */
    case 0x9d:
    case 0xcc:
    case 0xcd:
    case 0xcf:
    case 0xf1:
        return INSTRUCTION_UNSTEPPABLE;
    case 0xe8:
        return INSTRUCTION_CALL;
    case 0xc2:
    case 0xc3:
        return INSTRUCTION_RETURN;
    case 0x01: /* add a register; a group with add and sub of a constant; a group with inc and call */
    case 0x81:
    case 0x83:
    case 0xff:
        break;
    default:
        return INSTRUCTION_OTHER;
    }
    const unsigned operation = *code >> 3 & 7;
    if (opcode == 0xff && operation == 2)
        return INSTRUCTION_CALL;
    const bool adds = opcode == 0x01 || !operation || (opcode != 0xff && operation == 5);
    *address = adds && rex & REX_W ? operand_address(context, code, rex) : 0;
    return !*address ? INSTRUCTION_OTHER : opcode == 0x01 ? INSTRUCTION_ADDS_REGISTER : INSTRUCTION_ADDS_CONSTANT;
}
