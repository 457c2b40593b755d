#include "solve/tests/literals.h"

#include <inttypes.h>
#include <math.h>

/* Octal, so that a digit may follow. Two question marks could start a trigraph. */
char *escaped(const uint8_t *bytes, size_t count)
{
    static const char plain[] = "\n\r\t\"\\", letters[] = "nrt\"\\";
    GString *text = g_string_new("");
    for (size_t i = 0; i < count; i++) {
        const char *special = bytes[i] ? strchr(plain, bytes[i]) : NULL;
        if (special)
            g_string_append_printf(text, "\\%c", letters[special - plain]);
        else if (!g_ascii_isprint(bytes[i]))
            g_string_append_printf(text, i + 1 < count && g_ascii_isdigit(bytes[i + 1]) ? "\\%03o" : "\\%o", bytes[i]);
        else
            g_string_append_printf(text, i && bytes[i] == '?' && bytes[i - 1] == '?' ? "\\%c" : "%c", bytes[i]);
    }
    return g_string_free(text, false);
}

int64_t as_signed(uint64_t bits, uint64_t size)
{
    const unsigned unused = size && size < 8 ? 64 - 8 * (unsigned)size : 0;
    return (int64_t)(bits << unused) >> unused;
}

double real_of(uint64_t bits, uint64_t size)
{
    float narrow = 0;
    double value = 0;
    memcpy(size == 4 ? (void *)&narrow : (void *)&value, &bits, size);
    return size == 4 ? narrow : value;
}

char *real_text(double value, bool is_float)
{
    for (int digits = is_float ? 6 : 15; isfinite(value); digits++) {
        char *text = g_strdup_printf("%.*g", digits, value);
        if (is_float ? strtof(text, NULL) == (float)value : strtod(text, NULL) == value)
            return strpbrk(text, ".e") ? text : g_strconcat(text, ".0", NULL);
    }
    return NULL;
}

const char *enumerator_of(const Type *type, uint64_t bits)
{
    for (guint i = 0; type->fields && i < type->fields->len; i++)
        if (as_signed(g_array_index(type->fields, Field, i).offset, type->size) == as_signed(bits, type->size))
            return g_array_index(type->fields, Field, i).name;
    return NULL;
}

static bool has_standard(const Code *code, const char *pattern)
{
    bool has = false;
    for (char **flag = code->bitcode->flags; *flag; flag++)
        has |= g_regex_match_simple(pattern, *flag, G_REGEX_RAW, 0);
    return has;
}

bool code_is_c89(const Code *code)
{
    return has_standard(code, "^-std=((c|gnu)(89|90)|iso9899:199[04])");
}

const char *null_code(const Code *code)
{
    return code->bitcode->is_cxx && !has_standard(code, "^-std=.*\\+\\+(98|03)") ? "nullptr" : "NULL";
}

const char *cast_code(const Code *code, const char *type, const char *value)
{
    return g_strdup_printf(code->bitcode->is_cxx                 ? "static_cast<%s>(%s)"
                           : strchr(value, ' ') && *value != '"' ? "(%s)(%s)"
                                                                 : "(%s)%s",
                           type, value);
}

const char *reinterpret_code(const Code *code, const char *type, const char *value)
{
    return code->bitcode->is_cxx ? g_strdup_printf("reinterpret_cast<%s>(%s)", type, value)
                                 : cast_code(code, type, value);
}

static const char *real_code(double value, bool is_float)
{
    const char *text = real_text(value, is_float), *suffix = is_float ? "f" : "";
    return text ? g_strconcat(text, suffix, NULL)
                : g_strconcat(signbit(value) ? "-" : "", isnan(value) ? "__builtin_nan" : "__builtin_inf", suffix,
                              isnan(value) ? "(\"\")" : "()", NULL);
}

static const char *digits_of(const Type *type, uint64_t bits)
{
    const int64_t value = as_signed(bits, type->size);
    if (type->kind != TYPE_SIGNED)
        return g_strdup_printf(bits > INT32_MAX ? "%" PRIu64 "u" : "%" PRIu64, bits);
    return value == INT64_MIN   ? "(-9223372036854775807 - 1)"
           : value == INT32_MIN ? "(-2147483647 - 1)"
                                : g_strdup_printf("%" PRId64, value);
}

const char *number_code(const Code *code, const Type *type, uint64_t bits, bool is_exact)
{
    const int64_t value = as_signed(bits, type->size);
    bits &= type->size < 8 ? (UINT64_C(1) << 8 * type->size) - 1 : UINT64_MAX;
    if (type->kind == TYPE_REAL)
        return real_code(real_of(bits, type->size), type->size == 4);
    if (type->kind == TYPE_BOOL)
        return code->bitcode->is_cxx ? (bits ? "true" : "false") : (bits ? "1" : "0");
    if (enumerator_of(type, bits))
        return enumerator_of(type, bits);
    if (g_str_equal(type->spelling, "char") && g_ascii_isprint((char)value) && !strchr("'\\", (char)value))
        return g_strdup_printf("'%c'", (char)value);
    const char *text = digits_of(type, bits);
    const bool is_enum = type->fields && type->fields->len;
    static const char *const suffixes[][2] = {{"unsigned int", "u"},
                                              {"long", "l"},
                                              {"unsigned long", "ul"},
                                              {"long long", "ll"},
                                              {"unsigned long long", "ull"}};
    for (size_t i = 0; is_exact && *text != '(' && i < G_N_ELEMENTS(suffixes); i++)
        if (g_str_equal(type->spelling, suffixes[i][0]))
            return g_strdup_printf("%.*s%s", (int)strcspn(text, "u"), text, suffixes[i][1]);
    return *type->spelling && (is_enum || (is_exact && !g_str_equal(type->spelling, "int")))
               ? cast_code(code, type->spelling, text)
               : text;
}

char *call_code(const char *name, const char *object, const char *arguments)
{
    if (!object)
        return g_strdup_printf("%s(%s)", name, arguments);
    const char *own = name;
    int depth = 0;
    for (const char *at = name; *at && !g_str_has_prefix(own, "operator"); at++) {
        depth += (*at == '<') - (*at == '>');
        own = !depth && g_str_has_prefix(at, "::") ? at + 2 : own;
    }
    return g_strdup_printf("%s%s%s(%s)", object + (*object == '*'), *object == '*' ? "->" : ".", own, arguments);
}

char *declarator(const char *type, const char *name)
{
    if (strpbrk(type, "(["))
        return g_strdup_printf("__typeof__(%s) %s", type, name);
    return g_strconcat(type, g_str_has_suffix(type, "*") || g_str_has_suffix(type, "&") ? "" : " ", name, NULL);
}
