/* The functions that a program's user can call, and how each kind of object comes to be. */
#pragma once

#include "solve/explore/plan.h"
#include "solve/tests/program.h"

typedef enum {
    ROLE_NUMBER,
    ROLE_LENGTH,  /* Of the parameter before. */
    ROLE_TEXT,    /* Constant bytes. */
    ROLE_BUFFER,  /* Bytes that may be written. */
    ROLE_STRING,  /* A std::string. */
    ROLE_NUMBERS, /* A pointer or a reference to one number or pointer, or to a few if a length follows. */
    ROLE_OBJECT,
    ROLE_NULL, /* A pointer to what cannot be made. */
} CallRole;

typedef struct Callable Callable;

/* A struct or a class. Units know it by its name. */
typedef struct ObjectClass {
    const Declarations *types;
    const Type *type;
    struct ObjectClass *base;
    GPtrArray *makers;       /* Callables that construct or return one, or one that is derived from it. */
    GPtrArray *initialisers; /* Those that set up one that is all zeros. */
    GPtrArray *releasers, *getters, *users;
    const Callable *destructor;
} ObjectClass;

typedef struct {
    CallRole role;
    const char *name;
    const Type *type, *element;
    ObjectClass *class; /* Of ROLE_OBJECT. */
    bool has_length;
} Parameter;

struct Callable {
    guint number;
    const ProgramUnit *unit;
    const char *name, *symbol;
    const Type *signature, *result;
    guint parameter_count;
    Parameter parameters[MOST_PARAMETERS]; /* A constructor's `this` is not among them. */
    ObjectClass *gives;                    /* Or null. */
    bool gives_storage;                    /* It builds its result where its first argument points. */
    bool is_method, releases;
};

typedef struct {
    GPtrArray *callables;
    GHashTable *classes;
} Catalogue;

/* `units` are ProgramUnits. */
Catalogue catalogue_of(const GPtrArray *units);

bool class_is_a(const ObjectClass *class, const ObjectClass *base);

/* Whether a test may start with one that is all zeros. */
bool class_can_be_blank(const ObjectClass *class);

static inline bool callable_is_destructor(const Callable *callable)
{
    return callable->signature->traits & TRAIT_DESTRUCTOR;
}

/* Null if the unit has no code for it. A constructor's complete form may be only another name for its base form. */
LLVMValueRef module_function(LLVMModuleRef module, const char *symbol);
