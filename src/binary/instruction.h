/* Decodes x86-64 instructions. */
#pragma once

#include "model/machine/code.h"

/* Returns false if the bytes do not start with a whole instruction. */
bool instruction_decode(const uint8_t *bytes, size_t size, uint64_t address, Instruction *instruction);

/* How an instruction may take part in working out a jump's target. Each set has a bit for each general register. */
typedef struct {
    uint16_t reads, writes;
    uint64_t reference; /* An address that it spells, or 0. */
    bool is_loaded;     /* It reads the one word that is there, which is then no table. */
} Operands;

Operands instruction_operands(const uint8_t *bytes, const Instruction *instruction);

/* What it takes to run an instruction at another address. */
typedef struct {
    bool can_move;
    uint8_t relative_at; /* Where it has a 32-bit distance from its own end; or 0. */
} Mobility;

Mobility instruction_mobility(const uint8_t *bytes, const Instruction *instruction);
