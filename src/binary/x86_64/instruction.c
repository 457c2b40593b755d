#include "binary/instruction.h"

#include <Zydis/Zydis.h>

static ZydisDecoder decoder_new(void)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return decoder;
}

static Transfer transfer_of(const ZydisDecodedInstruction *decoded)
{
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
        return TRANSFER_JUMP;
    case ZYDIS_MNEMONIC_CALL:
        return TRANSFER_CALL;
    case ZYDIS_MNEMONIC_RET:
        return TRANSFER_RETURN;
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
        return TRANSFER_TRAP;
    default:
        return decoded->meta.category == ZYDIS_CATEGORY_COND_BR && decoded->raw.imm[0].is_relative
                   ? TRANSFER_CONDITIONAL
                   : TRANSFER_NONE;
    }
}

bool instruction_decode(const uint8_t *bytes, size_t size, uint64_t address, Instruction *instruction)
{
    const ZydisDecoder decoder = decoder_new();
    ZydisDecodedInstruction decoded;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, size, &decoded)))
        return false;
    const bool is_direct = decoded.raw.imm[0].is_relative;
    *instruction = (Instruction){
        .address = address,
        .displacement = is_direct ? (int32_t)decoded.raw.imm[0].value.s : 0,
        .length = decoded.length,
        .transfer = (uint8_t)transfer_of(&decoded),
        .is_direct = is_direct,
        .is_system_call = decoded.mnemonic == ZYDIS_MNEMONIC_SYSCALL,
        .is_padding = decoded.mnemonic == ZYDIS_MNEMONIC_NOP || decoded.mnemonic == ZYDIS_MNEMONIC_INT3,
    };
    return true;
}

static uint16_t bit_of(ZydisRegister name)
{
    const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    const bool holds_data = whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15 && whole != ZYDIS_REGISTER_RSP;
    return holds_data ? (uint16_t)(1U << (whole - ZYDIS_REGISTER_RAX)) : 0;
}

static void add_memory(Operands *operands, const ZydisDecodedOperandMem *memory, const Instruction *instruction)
{
    const bool is_relative = memory->base == ZYDIS_REGISTER_RIP;
    const uint16_t registers = bit_of(memory->base) | bit_of(memory->index);
    operands->reads |= registers;
    if (is_relative || memory->disp.value > 0) {
        operands->reference = (is_relative ? instruction_end(instruction) : 0) + (uint64_t)memory->disp.value;
        operands->is_loaded = !registers && memory->type == ZYDIS_MEMOP_TYPE_MEM;
    }
}

Operands instruction_operands(const uint8_t *bytes, const Instruction *instruction)
{
    const ZydisDecoder decoder = decoder_new();
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand all[ZYDIS_MAX_OPERAND_COUNT];
    Operands operands = {0};
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, instruction->length, &decoded, all)))
        return operands;
    for (const ZydisDecodedOperand *operand = all; operand < all + decoded.operand_count; operand++) {
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            operands.reads |= operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? bit_of(operand->reg.value) : 0;
            operands.writes |= operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? bit_of(operand->reg.value) : 0;
        } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
            add_memory(&operands, &operand->mem, instruction);
        } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && decoded.mnemonic == ZYDIS_MNEMONIC_MOV) {
            operands.reference = operand->imm.value.u;
            operands.is_loaded = false;
        }
    }
    return operands;
}

Mobility instruction_mobility(const uint8_t *bytes, const Instruction *instruction)
{
    const ZydisDecoder decoder = decoder_new();
    ZydisDecodedInstruction decoded;
    if (instruction->transfer != TRANSFER_NONE || instruction->is_direct ||
        !ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, instruction->length, &decoded)))
        return (Mobility){0};
    /* A thread may wait in these, or be sent back to them. */
    const ZydisInstructionCategory kind = decoded.meta.category;
    const bool stays = kind == ZYDIS_CATEGORY_SYSCALL || kind == ZYDIS_CATEGORY_INTERRUPT ||
                       kind == ZYDIS_CATEGORY_CET || kind == ZYDIS_CATEGORY_SYSTEM || kind == ZYDIS_CATEGORY_RET;
    return (Mobility){!stays, decoded.attributes & ZYDIS_ATTRIB_IS_RELATIVE ? decoded.raw.disp.offset : 0};
}
