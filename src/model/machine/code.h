/* The machine code of an executable or shared library. Addresses are those in its ELF file; strings are interned. */
#pragma once

#include "model/map/map.h"

typedef enum {
    TRANSFER_NONE,
    TRANSFER_CONDITIONAL,
    TRANSFER_JUMP,
    TRANSFER_CALL,
    TRANSFER_RETURN,
    TRANSFER_TRAP,
} Transfer;

typedef struct {
    uint64_t address;
    const char *file; /* Null if it has no line. */
    uint32_t line;
    int32_t displacement; /* Of a direct target, from the instruction's end. */
    uint8_t length;
    uint8_t transfer;
    bool is_direct;
    bool is_padding;
    bool is_system_call;
    bool is_undecoded;
    bool is_from_system; /* It is from a system header. Its line, if any, is that of the call that was inlined. */
} Instruction;

static inline uint64_t instruction_end(const Instruction *instruction)
{
    return instruction->address + instruction->length;
}

static inline uint64_t instruction_target(const Instruction *instruction)
{
    return instruction_end(instruction) + (uint64_t)(int64_t)instruction->displacement;
}

static inline bool instruction_goes_on(const Instruction *instruction)
{
    return instruction->transfer == TRANSFER_NONE || instruction->transfer == TRANSFER_CONDITIONAL ||
           instruction->transfer == TRANSFER_CALL;
}

typedef struct {
    uint32_t jump;   /* The index of an indirect jump. */
    GArray *targets; /* Addresses, each once. */
} JumpTable;

#define NO_INSTRUCTION UINT32_MAX

/* A function, with the part that the compiler has moved away as cold. */
typedef struct {
    uint32_t index;
    const char *symbol, *name, *short_name; /* Its address in hexadecimal, if it has no symbol. */
    uint64_t address;
    bool has_symbol, is_local;
    Position at;          /* Without DWARF: the module, and line 0. */
    uint32_t end_line;    /* The last that is its own, and not that of a function inlined into it. */
    bool is_users;        /* It is not the C library's start-up code, nor from a system header. */
    GArray *instructions; /* By address. */
    GArray *entrances;    /* Addresses but its own at which control can come in: landing pads, and others' jumps. */
    GArray *tables;       /* Of JumpTable, in order. */
    bool is_open;         /* It has a jump that may go anywhere in it. */
} Routine;

static inline const Instruction *routine_instruction(const Routine *routine, uint32_t index)
{
    return &g_array_index(routine->instructions, Instruction, index);
}

/* The index of the instruction that starts there, or NO_INSTRUCTION. */
uint32_t routine_find(const Routine *routine, uint64_t address);

/* Whether the next instruction in the array is the next in memory. */
bool routine_continues(const Routine *routine, uint32_t index);

/* Whether a jump is one of the user's decisions, and not from a system header. */
static inline bool routine_shows_jump(const Routine *routine, const Instruction *jump)
{
    return !routine->at.line || (jump->line && !jump->is_from_system);
}

/* The targets of the jump at `index`, or null if it has no table. */
const GArray *routine_table(const Routine *routine, uint32_t index);

/* Where an instruction is in the source; without a line, its routine's file and line 0. */
Position routine_position(const Routine *routine, uint32_t index);

/* "main+0x1c", for g_free. */
char *routine_offset_text(const Routine *routine, uint64_t address);

typedef struct {
    uint64_t start, end;
    Routine *routine;
} CodeRange;

typedef struct {
    uint64_t offset, address, size;
} Segment;

typedef struct {
    const char *path;
    char *build_id; /* In hexadecimal; empty if it has none. */
    uint64_t modified_ns;
    bool has_lines;
    bool is_optimised; /* As far as its debug information says. */
    uint32_t shadowed; /* Routines that are left out, because discarded code's lines lie over their own. */
    GArray *segments;  /* The executable ones. */
    GPtrArray *routines;
    GArray *ranges; /* By address. They do not overlap. */
} MachineCode;

MachineCode *machine_code_new(const char *path);
void machine_code_free(MachineCode *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MachineCode, machine_code_free)

/* The code owns the result, which has no name or instructions yet. */
Routine *code_add_routine(MachineCode *code, uint64_t address);

/* Or null. */
Routine *code_routine_at(const MachineCode *code, uint64_t address);

/* Each returns 0 for what is in no executable segment. */
uint64_t code_address_of(const MachineCode *code, uint64_t offset);
uint64_t code_offset_of(const MachineCode *code, uint64_t address);
