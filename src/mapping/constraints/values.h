/* What simple reasoning knows of a value, from what it knows of its operands. All zeros stand for nothing. */
#pragma once

#include "mapping/constraints/list.h"

typedef enum { HOLDS_SOMETIMES, HOLDS_ALWAYS, HOLDS_NEVER } Truth;

/* It holds when its subject, which has `width` bits, is in its range. */
typedef struct {
    Subject subject;
    ValueRange range;
    unsigned width;
    Truth truth;
} Predicate;

Predicate predicate_negated(Predicate predicate);

typedef enum {
    ABSTRACT_PLAIN,
    ABSTRACT_CONSTANT,
    ABSTRACT_ADDRESS,       /* Of an object, and so not null. */
    ABSTRACT_ZERO_EXTENDED, /* Its subject, taken as unsigned. */
    ABSTRACT_FLAG,          /* 1 if its predicate holds, and otherwise 0. */
    ABSTRACT_SUM,           /* `base` plus the constant. */
} AbstractKind;

typedef struct {
    AbstractKind kind;
    Subject subject;
    unsigned width; /* Of the subject, which may have been extended since; or 0 for a real. */
    uint64_t constant, base;
    Predicate predicate;
} AbstractValue;

/* The outcomes of a comparison for which it holds. LLVM numbers those of reals in the same way. */
enum { WHEN_EQUAL = 1, WHEN_GREATER = 2, WHEN_LESS = 4, WHEN_UNORDERED = 8 };

/* `value` is sign-extended. */
AbstractValue abstract_integer(uint64_t value);
AbstractValue abstract_real(double value);
AbstractValue abstract_address(const void *object);

/* What has no operands, and changes only with `inputs`. Here and below, `width` is 0 for a real. */
AbstractValue abstract_leaf(const void *identity, unsigned width, uint32_t inputs);

/* Any other function of two values. It is `tag` that tells one function from another. */
AbstractValue abstract_operation(uint64_t tag, unsigned width, const AbstractValue *left, const AbstractValue *right);

AbstractValue abstract_sum(unsigned width, const AbstractValue *left, const AbstractValue *right);
AbstractValue abstract_extension(const AbstractValue *value, unsigned from, unsigned to, bool is_unsigned);
AbstractValue abstract_comparison(const ConstraintList *list, const AbstractValue *left, unsigned when,
                                  bool is_unsigned, const AbstractValue *right);

/* As `!value`. */
AbstractValue abstract_negation(const AbstractValue *value);

/* Of an integer. */
Predicate abstract_is_in(const AbstractValue *value, ValueRange range);
Predicate abstract_is_true(const AbstractValue *value);
