/* Reads the fields of a record in turn, and never past its end. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct perf_event_header PerfRecord;

typedef struct {
    const uint8_t *next;
    size_t left;
    bool is_short; /* A field was missing, and read as zero. */
} Fields;

static inline Fields fields_of(const PerfRecord *record)
{
    return (Fields){(const uint8_t *)(record + 1), record->size - sizeof *record, false};
}

/* Returns where they start, or null. */
static inline const uint8_t *fields_skip(Fields *fields, uint64_t count, size_t size)
{
    fields->is_short |= count > fields->left / size;
    if (fields->is_short)
        return NULL;
    fields->next += count * size;
    fields->left -= count * size;
    return fields->next - count * size;
}

/* Of up to eight bytes. */
static inline uint64_t fields_number(Fields *fields, size_t size)
{
    uint64_t number = 0;
    const uint8_t *bytes = fields_skip(fields, 1, size);
    if (bytes)
        memcpy(&number, bytes, size);
    return number;
}

static inline uint64_t fields_word(Fields *fields)
{
    return fields_number(fields, sizeof(uint64_t));
}

static inline uint32_t fields_half(Fields *fields)
{
    return (uint32_t)fields_number(fields, sizeof(uint32_t));
}

/* The last field. */
static inline const char *fields_text(Fields *fields)
{
    fields->is_short |= !memchr(fields->next, '\0', fields->left);
    return fields->is_short ? "" : (const char *)fields->next;
}
