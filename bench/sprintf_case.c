/* One random test of stb_sprintf: it formats a value in one of many ways, into a buffer that may be too small. */
#include "case.h"

#include <stb_sprintf.h>

static void test(void)
{
    static const char *const flags[] = {"", "", "", "-", "+", " ", "0", "#", "'", "$"}, *const widths[] = {"", "", "3",
                                                                                                           "12", "20"};
    static const char *const precisions[] = {"", "", ".0", ".2", ".9"}, *const words[] = {"", "a", "word",
                                                                                          "several more words"};
    static const char *const integers[] = {"d", "i", "u", "x", "X", "o", "b", "c", "hd"}, *const longs[] = {
                                                                                              "lld", "llu", "llx",
                                                                                              "zu"};
    static const char *const reals[] = {"f", "e", "E", "g", "G", "a"};
    static const double sizes[] = {0, 1, -1, 1e-7, 0.001, 1e5, -1e12, 1e100, 1e-300};
    const int kind = below(6), room = below(6) ? 200 : below(12);
    const char *flag = ONE_OF(flags), *width = ONE_OF(widths), *precision = ONE_OF(precisions), *before = ONE_OF(words);
    char format[64], text[256] = "";
    snprintf(format, sizeof format, "%s%%%s%s%s%s.", before, flag, width, precision,
             kind < 2    ? ONE_OF(integers)
             : kind == 2 ? ONE_OF(longs)
             : kind == 3 ? "s"
                         : ONE_OF(reals));
    const int number = below(1 << below(31)) - below(3) * 40;
    if (kind < 2)
        observe(stbsp_snprintf(text, room, format, number));
    else if (kind == 2)
        observe(stbsp_snprintf(text, room, format, (long long)number * below(1 << 30)));
    else if (kind == 3)
        observe(stbsp_snprintf(text, room, format, ONE_OF(words)));
    else
        observe(stbsp_snprintf(text, room, format, ONE_OF(sizes) * (number % 10000 + 1) / 7));
    observe_bytes(text, sizeof text);
}

int main(int argc, char **argv)
{
    return run_case(argc, argv, test);
}
