/* What the fuzz targets share. Most of them put their input in a file and run a real command on it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define FORMAT_1 SAMPLES "/format-1/"

/* Each target defines these. The first gives the inputs from which a search starts to add_seed. */
void make_seeds(void);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A target may define the first. The second is libFuzzer's. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

void add_seed(const void *data, size_t size);
void add_seed_text(const char *text);
void add_seed_file(const char *path);

/* Writes a file below a folder that goes when the process ends. Returns its path, which is interned. */
const char *scratch_write(const char *name, const void *data, size_t size);
const char *scratch_path(const char *name);

/* Runs `footpath` with these words, in this process. A word % stands for `operand`. Returns its exit status. */
int ask(const char *words, const char *operand);

GBytes *contents_of(const char *path);
