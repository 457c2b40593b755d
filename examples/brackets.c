/* Says whether the brackets in some C code are balanced. The code is the argument, or else standard input. */
#include <stdio.h>
#include <string.h>

#define STB_C_LEXER_IMPLEMENTATION
#include "stb_c_lexer.h"

static int count_unclosed(const char *code)
{
    static char strings[4096];
    stb_lexer lexer;
    stb_c_lexer_init(&lexer, code, code + strlen(code), strings, sizeof strings);
    int open = 0;
    while (stb_c_lexer_get_token(&lexer)) {
        if (lexer.token == '(' || lexer.token == '[' || lexer.token == '{')
            open++;
        if (lexer.token == ')' || lexer.token == ']' || lexer.token == '}')
            open--;
    }
    return open;
}

int main(int argc, char **argv)
{
    static char input[1 << 20];
    if (argc < 2 && !fread(input, 1, sizeof input - 1, stdin))
        return 2;
    const int open = count_unclosed(argc < 2 ? input : argv[1]);
    printf("%d unclosed\n", open);
    return open != 0;
}
