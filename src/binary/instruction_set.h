/* The processor whose machine code this build of footpath reads. Its folder here defines this, and decodes for it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *title;    /* For messages. */
    const char *machine;  /* As uname and perf name it. */
    const char *emulator; /* QEMU's program for it. */
    uint16_t elf_machine;
    uint32_t relative_relocation;
    bool is_decoded;
} InstructionSet;

typedef enum { VENDOR_INTEL, VENDOR_AMD } Vendor;

/* Of the machine that footpath is running on. */
bool processor_is_made_by(Vendor vendor);

extern const InstructionSet instruction_set;
