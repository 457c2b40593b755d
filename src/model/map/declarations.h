/* The types of a unit's parameters and global variables, as the source has them. Strings are interned. */
#pragma once

#include "model/map/type_kinds.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *name; /* Empty if a test cannot name it. */
    uint64_t offset;
    uint32_t type;
} Field;

typedef struct {
    TypeKind kind;
    uint64_t size;
    const char *spelling; /* Without qualifiers; empty if it has none that a test can use. */
    uint32_t element;     /* What it points at, or is an array of. */
    GArray *fields;       /* Of Field: members, parameters, or enumerators with their values as offsets. */
    uint32_t traits;
} Type;

typedef struct {
    GArray *types;       /* Of Type. */
    GHashTable *symbols; /* The Field of each function and variable, by its symbol. */
} Declarations;

Declarations *declarations_new(void);
void declarations_free(Declarations *declarations);
void declarations_add_type(Declarations *declarations, TypeKind kind, uint64_t size, const char *spelling,
                           uint32_t element, uint32_t traits);

/* To the type that was added last. */
void declarations_add_field(Declarations *declarations, const char *name, uint64_t offset, uint32_t type);
void declarations_add_symbol(Declarations *declarations, const char *symbol, const char *name, uint32_t type);

/* An index out of range gives an opaque type. */
const Type *declared_type(const Declarations *declarations, uint32_t index);

/* Or a reference. False of null. */
static inline bool type_is_pointer(const Type *type)
{
    return type && (type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE);
}
