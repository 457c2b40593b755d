/* Paths and messages, built without libc. They are too large for a signal stack: make them static, under the lock. */
#pragma once

#include <linux/limits.h>
#include <stddef.h>
#include <stdint.h>

/* Always terminated. Text that does not fit is cut, and is then too long for the kernel to accept as a path. */
typedef struct {
    size_t length;
    char bytes[PATH_MAX + 256];
} Text;

void text_set(Text *text, const char *string);
void text_add(Text *text, const char *string);
void text_add_char(Text *text, char character);
void text_add_decimal(Text *text, uint64_t number);
void text_add_id(Text *text, uint64_t id);

/* Reads what text_add_id wrote. Returns 0 if `string` does not start with an id. */
uint64_t parse_id(const char *string);

/* Reads digits of this base, in lower case, and moves past them. */
uint64_t parse_number(const char **string, unsigned base);
