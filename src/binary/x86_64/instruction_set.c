#include "binary/instruction_set.h"

#include <elf.h>

const InstructionSet instruction_set = {"x86-64", "x86_64", "qemu-x86_64", EM_X86_64, R_X86_64_RELATIVE, true};

bool processor_is_made_by(Vendor vendor)
{
    return vendor == VENDOR_INTEL ? __builtin_cpu_is("intel") : __builtin_cpu_is("amd");
}
