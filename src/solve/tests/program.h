/* The units of a program, as far as tests need them, and which of them need which. */
#pragma once

#include "solve/machine/code.h"

typedef struct {
    const Unit *unit;
    const Code *code;
    bool is_test_code;
} ProgramUnit;

typedef struct {
    GPtrArray *units;
    GHashTable *definers; /* A ProgramUnit by each symbol that other units can use. */
} TestedProgram;

TestedProgram tested_program_new(void);
ProgramUnit *tested_program_add(TestedProgram *program, const Unit *unit, const Code *code);

/* Appends to `units` those that they need, and so on. One with a main, or with tests, is never added. */
void tested_program_close(const TestedProgram *program, GPtrArray *units);

/* Calls `visit` for each function and variable that a module uses, and leaves to another. */
void code_each_import(const Code *code, void (*visit)(LLVMValueRef global, void *context), void *context);
