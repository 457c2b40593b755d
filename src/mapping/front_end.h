/* What a compiler's front end tells footpath, and asks of it. */
#pragma once

#include "model/map/operands.h"
#include "model/map/type_kinds.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * The shim marks each statement and decision in clang's AST with a call to __builtin_annotation, which reaches the IR
 * with its file and a note. A note is a kind, LINE:COLUMN:LAST_LINE, and the kind's fields, with NOTE_SEPARATOR
 * between.
 */
typedef enum {
    NOTE_FUNCTION = 'F',     /* END_LINE:EXPANSION:HASH, as in Function; and its symbol, unless that is the IR's. */
    NOTE_INITIALISERS = 'I', /* The same, of a function that the compiler makes to run the user's initialisers. */
    NOTE_STATEMENT = 'S',
    NOTE_LOOP = 'L',
    NOTE_LABEL = ':', /* Its name. */
    NOTE_CASE = 'C',  /* Its value, and its text. */
    /*
     * 1 if a macro holds it, and each field of its Operand after a comma, if it is one; and its text. It annotates the
     * condition's value. Any number but 0 may stand for the expression.
     */
    NOTE_CONDITION = '?',
    NOTE_SWITCH = 'W',   /* The same. */
    NOTE_GOTO = 'G',     /* The same, before a computed goto. */
    NOTE_VARIABLE = 'V', /* Its name, and whether it starts with a value. It is an attribute of the declaration. */
    NOTE_RETURN = 'R',   /* These two are only in outlines. */
    NOTE_CATCH = 'X',
} NoteKind;

#define NOTE_PREFIX "footpath"
#define NOTE_SEPARATOR "\x1f"

/* One of the wrapper's -fplugin-arg-footpath-ARGUMENT. */
void hook_option(const char *argument);

/* The file that is about to be compiled. */
void hook_input_file(const char *path);

/* The source that it stands for, which is another if it was preprocessed or precompiled. Null for standard input. */
void hook_main_source(const char *path);

/* Macros that the compiler or its flags define. */
void hook_configuration(const char *definitions, size_t length);

/* Whether a file's functions get probes. */
bool hook_wants_file(const char *path, bool is_system);

/* A file that was compiled, and is no system header. */
void hook_source_file(const char *path);

/*
 * The outline of a definition is a flow graph of its notes. Nodes are numbered as they come, and the first is the
 * entry. One with an empty note only joins or forks. A decision's edges come in the order of its outcomes.
 */
bool hook_wants_outlines(void);
uint32_t hook_outline_node(const char *file, const char *note);
void hook_outline_edge(uint32_t from, uint32_t to);
/* Ends it. If its first note has a symbol, the names are null. */
void hook_outline_end(const char *name, const char *short_name, bool is_template);

/* What is kept with the bitcode, if that is wanted. Types are numbered as they come; a field belongs to the last. */
bool hook_wants_bitcode(void);
void hook_type(TypeKind kind, uint64_t size, const char *spelling, uint32_t element, uint32_t traits);
void hook_field(const char *name, uint64_t offset, uint32_t type);
void hook_symbol(const char *symbol, const char *name, uint32_t type);
void hook_language(bool is_cxx);
void hook_flag(const char *flag, const char *value);

#ifdef __cplusplus
}
#endif
