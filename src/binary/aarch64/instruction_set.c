/* footpath decodes none of this processor's instructions. It still reads the symbols of its files, for samples. */
#include "binary/instruction_set.h"

#include "binary/instruction.h"
#include "binary/jump_tables.h"

#include <elf.h>

const InstructionSet instruction_set = {"AArch64", "aarch64", "qemu-aarch64", EM_AARCH64, R_AARCH64_RELATIVE, false};

bool processor_is_made_by(Vendor vendor G_GNUC_UNUSED)
{
    return false;
}

bool instruction_decode(const uint8_t *bytes G_GNUC_UNUSED, size_t size G_GNUC_UNUSED, uint64_t address G_GNUC_UNUSED,
                        Instruction *instruction G_GNUC_UNUSED)
{
    return false;
}

void jump_tables_read(const MachineCode *code G_GNUC_UNUSED, Routine *routine, Image *image G_GNUC_UNUSED)
{
    routine->is_open = true;
}
