/* Values and declarations as a test spells them, so that no compiler warns. */
#pragma once

#include "solve/machine/code.h"

/* With C's escapes, and no quotes. */
char *escaped(const uint8_t *bytes, size_t count);

int64_t as_signed(uint64_t bits, uint64_t size);

/* Of a float or a double: it reads back as the same number. Null if it is not finite. */
char *real_text(double value, bool is_float);
double real_of(uint64_t bits, uint64_t size);

/* Null unless an enumerator has this value. */
const char *enumerator_of(const Type *type, uint64_t bits);

/* `is_exact` gives it just that type, which picks one of several overloads. */
const char *number_code(const Code *code, const Type *type, uint64_t bits, bool is_exact);

const char *null_code(const Code *code);

/* A conversion that is allowed without a cast, and one between unrelated pointers. */
const char *cast_code(const Code *code, const char *type, const char *value);
const char *reinterpret_code(const Code *code, const char *type, const char *value);

/* `name` has its scopes. `object` is null unless it is a method; one that starts with * is a pointer. */
char *call_code(const char *name, const char *object, const char *arguments);

/* Such as "char *name". */
char *declarator(const char *type, const char *name);

bool code_is_c89(const Code *code);
