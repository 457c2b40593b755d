/* What the C++ shim calls in the C side of the plugin. */
#pragma once

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * The shim marks each statement and decision in clang's AST with a call to __builtin_annotation, which reaches the IR
 * with its file and a note. A note is a kind, LINE:COLUMN, and the kind's fields, with NOTE_SEPARATOR between.
 */
typedef enum {
    NOTE_FUNCTION = 'F', /* The last line, and a hash of the body. */
    NOTE_STATEMENT = 'S',
    NOTE_LOOP = 'L',
    NOTE_LABEL = ':',     /* Its name. */
    NOTE_CASE = 'C',      /* Its value, and its text. */
    NOTE_CONDITION = '?', /* Whether a macro holds it, and its text. It annotates the condition's value. */
    NOTE_SWITCH = 'W',    /* The same. */
    NOTE_GOTO = 'G',      /* The same, before a computed goto. */
    NOTE_VARIABLE = 'V',  /* Its name, and whether it starts with a value. It is an attribute of the declaration. */
} NoteKind;

#define NOTE_PREFIX "footpath"
#define NOTE_SEPARATOR "\x1f"

/* One of the wrapper's -fplugin-arg-footpath-ARGUMENT. */
void hook_option(const char *argument);

bool hook_wants_file(const char *path, bool is_system);

/* A file that was compiled, and is no system header. */
void hook_source_file(const char *path);

/* The three passes. Each returns whether it changed anything. */
bool hook_insert_probes(LLVMModuleRef module, bool optimizing);
bool hook_promote_counts(LLVMValueRef function, void *analyses);
bool hook_lower_probes(LLVMModuleRef module, bool optimizing);

#ifdef __cplusplus
}
#endif
