/*
 * Rearranges a table of records of 32-bit fields so that it compresses well: first one byte of one field in every
 * record, then the next. A field whose bit is in `rising` is stored as the difference from the record before.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Each returns as many bytes, for g_free. */
void *planes_of_records(const void *records, size_t count, size_t size, uint32_t rising);
void *records_of_planes(const void *planes, size_t count, size_t size, uint32_t rising);
