/*
 * Formulas, folded as they are built so that constants stay in sight.
 *
 * Each function is solved in a process of its own. So there is one Z3 context, and nothing in this folder that belongs
 * to an encoding is ever freed.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <z3.h>

typedef Z3_ast Term;

extern Z3_context z3;
extern Term yes, no;

void terms_start(void);

Term number(uint64_t value, unsigned width);
Term word(uint64_t value);
Term fresh(unsigned width);
Term fresh_flag(void);
unsigned width_of(Term term);
bool is_number(Term term, uint64_t *value);
bool is_application(Term term, Z3_decl_kind kind);

/* Evaluates a term whose arguments are all constants. */
Term fold(Term term);

Term both(Term left, Term right);
Term either(Term left, Term right);
Term negation(Term term);
Term choice(Term condition, Term then, Term otherwise);
Term equal(Term left, Term right);
Term is_zero(Term term);

/* Unsigned. */
Term below(Term left, Term right);
Term at_most(Term left, Term right);

/* Between a condition and one bit. */
Term as_bit(Term condition);
Term as_condition(Term bit);

/* These keep a sum in the form base + constant, which split_sum takes apart. Its base is null for a number. */
Term plus(Term left, Term right);
Term minus(Term left, Term right);
Term split_sum(Term term, uint64_t *constant);

Term slice(Term term, unsigned low, unsigned width);
Term resize(Term term, unsigned width, bool is_signed);

/* When control is at some point. It implies its parent, which is how most stores are known to have happened. */
typedef struct Guard {
    Term term;
    const struct Guard *parent;
    unsigned depth;
} Guard;

const Guard *guard_always(void);
const Guard *guard_and(const Guard *guard, Term condition);
const Guard *guard_or(const Guard *left, const Guard *right);
bool guard_implies(const Guard *guard, const Guard *other);

bool model_holds(Z3_model model, Term condition);
uint64_t model_number(Z3_model model, Term term);
