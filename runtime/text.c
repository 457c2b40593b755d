#include "text.h"

#include "abi/files.h"

void text_add_char(Text *text, char character)
{
    if (text->length + 1 < sizeof text->bytes)
        text->bytes[text->length++] = character;
    text->bytes[text->length] = '\0';
}

void text_add(Text *text, const char *string)
{
    while (*string)
        text_add_char(text, *string++);
}

void text_set(Text *text, const char *string)
{
    text->length = 0;
    text->bytes[0] = '\0';
    text_add(text, string);
}

void text_add_decimal(Text *text, uint64_t number)
{
    if (number >= 10)
        text_add_decimal(text, number / 10);
    text_add_char(text, (char)('0' + number % 10));
}

void text_add_id(Text *text, uint64_t id)
{
    for (int digit = ID_DIGITS - 1; digit >= 0; digit--)
        text_add_char(text, "0123456789abcdef"[id >> (4 * digit) & 15]);
}

uint64_t parse_id(const char *string)
{
    const char *end = string;
    const uint64_t id = parse_number(&end, 16);
    return end - string == ID_DIGITS ? id : 0;
}

uint64_t parse_number(const char **string, unsigned base)
{
    for (uint64_t number = 0;; (*string)++) {
        const char letter = **string;
        const unsigned digit = letter >= 'a'   ? (unsigned)(letter - 'a') + 10
                               : letter <= '9' ? (unsigned)(letter - '0')
                                               : base;
        if (digit >= base)
            return number;
        number = number * base + digit;
    }
}
