/*
 * A function calls the runtime before it has read its arguments, and expects every register back. The runtime is
 * compiled to use no vector registers, but libc is not.
 */
#pragma once

#include <stdint.h>

typedef struct {
    _Alignas(64) uint8_t bytes[2688];
} Vectors;

void vectors_save(Vectors *vectors);
void vectors_restore(const Vectors *vectors);
