/* Replaces one file of a sample data folder with the input, and asks one question of the result. */
#pragma once

#include "harness.h"

/* Only files in these subfolders are replaced. The list ends with null. */
void folders_make_seeds(const char *const *subfolders);

/* As the functions of libFuzzer's that call them. */
int folders_try(const uint8_t *data, size_t size);
size_t folders_mutate(uint8_t *data, size_t size, size_t capacity, unsigned seed);
