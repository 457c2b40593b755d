/* An expression of && and || as a decision diagram: where each outcome of each of its conditions leads. */
#pragma once

#include <stdint.h>

/* Operands are numbered from left to right, after the expression's two results. The values are stored in maps. */
enum { ENDS_TRUE, ENDS_FALSE, FIRST_OPERAND };

typedef struct {
    uint32_t expression; /* Which of its function's, from 1; or 0 for a decision that is in none. */
    uint32_t number;     /* Constants have numbers too, so all instantiations of a template agree. */
    uint32_t next[2];    /* By outcome, true first: a higher number, or a result. */
} Operand;
