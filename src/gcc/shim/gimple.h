/* Reads the current function's GIMPLE. */
#pragma once

#include "gcc/shim/notes.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A function, a block, a statement or a value. */
typedef void *GccFunction, *GccBlock, *GccStatement, *GccValue;

/* The whole text of a placeholder's assembly, and a comment in that of each probe. */
#define PLACEHOLDER_TEXT "footpath"
#define OWN_ASSEMBLY "/* probe */"

/* The plugin's, for the text of the program's own assembly. */
bool hook_may_switch_stacks(const char *assembly);

/* Those of the current function that probes care about, as LLVM lists them. */
const char *gcc_target_features(void);

/* Of those that have code; null starts and ends the list. */
GccFunction gcc_next_function(GccFunction function);

/* Each makes it the current function until the next call. Null ends that. */
void gcc_enter_function(GccFunction function);

typedef struct {
    const char *symbol;
    bool is_local, is_final, has_address_taken;
    bool is_resolver;       /* Of an ifunc. */
    bool has_handlers_type; /* As for a signal. */
    bool has_stack_variables;
    bool returns_value;
} GccFunctionFacts;

GccFunctionFacts gcc_function_facts(void);

/* What its own code does to memory that outlives it. */
typedef struct {
    bool reads_static, writes_static, writes_through_pointer;
} GccMemoryUse;

GccMemoryUse gcc_memory_use(void);
GccFunction gcc_current_function(void);
bool gcc_is_optimizing(void);

GccBlock gcc_first_block(void);
/* Null after the last. */
GccBlock gcc_next_block(GccBlock block);
uint32_t gcc_block_index(GccBlock block);
uint32_t gcc_block_limit(void);
unsigned gcc_loop_depth(GccBlock block);

/* How often GCC expects it to run, for each call of the function. */
double gcc_block_share(GccBlock block);

/* Whether code can go after all else in it but a branch. */
bool gcc_has_room_at_end(GccBlock block);

/* These pass over labels, and what is only for debuggers. */
GccStatement gcc_first_statement(GccBlock block);
GccStatement gcc_last_statement(GccBlock block);
GccStatement gcc_next_statement(GccStatement statement);
GccBlock gcc_block_of(GccStatement statement);

typedef enum {
    WAY_PLAIN, /* Of a branch, the first is for true. Of a switch, the last is its default. */
    WAY_THROWN,
    WAY_LONG_JUMP,
} WayKind;

typedef struct {
    GccBlock to;
    WayKind kind;
} GccWay;

unsigned gcc_way_count(GccBlock block);
GccWay gcc_way_out(GccBlock block, unsigned index);

/* The default of the switch that ends the block; or null. */
GccBlock gcc_default_of(GccBlock block);

typedef enum {
    STATEMENT_OTHER,
    STATEMENT_HINT, /* It is no code. */
    STATEMENT_MARK,
    STATEMENT_CALL, /* One that leaves the function, or assembly that may switch stacks. */
    STATEMENT_BRANCH,
    STATEMENT_COMPUTED_GOTO,
    STATEMENT_RETURN,
    STATEMENT_PLACEHOLDER,
} StatementKind;

StatementKind gcc_kind_of(GccStatement statement);
GccLocation gcc_location_of(GccStatement statement);

GccPlace gcc_place_of(GccStatement statement);

/* That of the call which the copy has replaced. */
GccPlace gcc_place_of_call(GccScope scope);

bool gcc_may_fault(GccStatement statement);

/* Call it before the next two, and again after any change. */
void gcc_number_statements(void);

/* A value plus a constant. */
typedef struct {
    GccValue base; /* Null if it cannot be told. */
    uint64_t addend;
} GccSum;

/* Puts a sum in terms of what there is before a statement of the block, or with null at the block's start. */
GccSum gcc_sum_before(GccSum sum, GccBlock block, GccStatement statement);

/* From the start of a block back to the end of one that leads to it. */
GccSum gcc_sum_across(GccSum sum, GccBlock from, GccBlock to);

typedef struct {
    const char *symbol;   /* Empty for a call through a pointer. */
    GccFunction function; /* Null unless it is this unit's for good. */
    bool returns_twice, never_returns, must_be_tail;
    bool keeps_to_itself; /* It is of the C library, and calls nothing back. */
    bool is_declared_only;
    unsigned argument_count;
} GccCallee;

GccCallee gcc_callee_of(GccStatement statement);

/* Where an exception, a longjmp of GCC's own or a nested function's goto comes in. */
bool gcc_is_landing_pad(GccBlock block);
bool gcc_is_long_jump_target(GccBlock block);

NoteId gcc_note_of(GccStatement mark);

/* How a statement that only converts, negates or compares with a constant gets its result. */
typedef enum { OPERATION_NONE, OPERATION_CONSTANT, OPERATION_COPY, OPERATION_EQUALS, OPERATION_DIFFERS } OperationKind;

typedef struct {
    OperationKind kind;
    GccValue result; /* Null for a branch. */
    GccValue operand;
    uint64_t constant;
} GccOperation;

GccOperation gcc_operation_of(GccStatement statement);

/* Null unless it is one of the compiler's own variables that has a name. */
const char *gcc_temporary_name(GccValue value);

/* Where the block's branch leads if its operation gives this value. */
GccBlock gcc_way_taken(GccBlock block, uint64_t value);

/* A local variable or a parameter of the user's, whose every use is in plain sight. */
typedef void VariableVisitor(GccValue variable, const char *name, bool is_set, GccLocation at, void *context);
void gcc_visit_variables(GccStatement statement, VariableVisitor *visit, void *context);
void gcc_visit_locals(VariableVisitor *visit, void *context);
void gcc_visit_parameters(VariableVisitor *visit, void *context);

#ifdef __cplusplus
}
#endif
