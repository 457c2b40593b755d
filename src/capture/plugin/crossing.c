#include "capture/plugin/crossing.h"

#include "binary/instruction.h"

#include <signal.h>

#define SYSTEM_CALL "\x0f\x05"

const GuestBlock no_block;
GuestBlock listed_blocks[MOST_LISTED_BLOCKS];
static _Atomic uint64_t block_count;

static _Atomic uint64_t handlers[NSIG];
static _Atomic uint64_t handler_filter; /* Has the bit of every address that has been among them. */

static uint64_t bit_of(uint64_t address)
{
    return UINT64_C(1) << (address >> 4) % 64;
}

void crossing_set_handler(uint64_t signal, uint64_t address)
{
    if (signal >= NSIG)
        return;
    handlers[signal] = address;
    handler_filter |= bit_of(address);
}

uint64_t crossing_handler_of(uint64_t signal)
{
    return signal < NSIG ? handlers[signal] : 0;
}

bool crossing_is_to_handler(uint64_t address)
{
    for (int signal = 1; handler_filter & bit_of(address) && signal < NSIG; signal++)
        if (handlers[signal] == address)
            return true;
    return false;
}

static bool decode(const QemuInstruction *translated, Instruction *instruction)
{
    const uint64_t address = qemu_plugin_insn_vaddr(translated);
    *instruction = (Instruction){.address = address, .length = 1, .transfer = TRANSFER_TRAP};
    return instruction_decode(qemu_plugin_insn_data(translated), qemu_plugin_insn_size(translated), address,
                              instruction);
}

static const GuestBlock *keep(GuestBlock block)
{
    const uint64_t number = block_count++;
    return number < MOST_LISTED_BLOCKS ? memcpy(&listed_blocks[number], &block, sizeof block)
                                       : g_memdup2(&block, sizeof block);
}

const GuestBlock *block_without_exits(const GuestBlock *block)
{
    return keep(
        (GuestBlock){.address = block->address, .size = block->size, .start = block->start, .last = block->last});
}

/* QEMU also lists the start of an instruction that it has left to the next block, because that crosses a page. */
const GuestBlock *block_new(const QemuBlock *translation, const GuestMapping *region)
{
    const size_t count = qemu_plugin_tb_n_insns(translation);
    const uint64_t address = qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(translation, 0));
    const QemuInstruction *translated = qemu_plugin_tb_get_insn(translation, count - 1);
    Instruction last;
    if (!decode(translated, &last) && count > 1)
        decode(translated = qemu_plugin_tb_get_insn(translation, count - 2), &last);

    const bool goes_on = last.transfer == TRANSFER_NONE || last.transfer == TRANSFER_CONDITIONAL;
    GuestBlock block = {
        .address = address,
        .size = instruction_end(&last) - address,
        .next = goes_on ? instruction_end(&last) : 0,
        .target = last.is_direct ? instruction_target(&last) : 0,
        .is_indirect = !goes_on && !last.is_direct && last.transfer != TRANSFER_TRAP,
        .start = region_address(region, address),
        .last = region_address(region, last.address),
    };
    if (last.length == strlen(SYSTEM_CALL) && !memcmp(qemu_plugin_insn_data(translated), SYSTEM_CALL, last.length))
        block.after_system_call = keep((GuestBlock){.address = last.address, .size = last.length, .next = block.next});
    return keep(block);
}
