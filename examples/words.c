/* Counts the words, numbers and strings in a file. */
#include <stdio.h>

typedef struct {
    int words, numbers, strings;
} Totals;

static int is_letter(int c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static Totals scan(FILE *file)
{
    Totals totals = {0, 0, 0};
    int in_word = 0, in_string = 0;
    for (int c = getc(file); c != EOF; c = getc(file)) {
        if (c == '"') {
            totals.strings += in_string;
            in_string = !in_string;
        } else if (!in_string && is_letter(c)) {
            totals.words += !in_word;
            in_word = 1;
        } else if (!in_word && c >= '0' && c <= '9') {
            totals.numbers++;
        } else {
            in_word = 0;
        }
    }
    return totals;
}

int main(int argc, char **argv)
{
    FILE *file = argc > 1 ? fopen(argv[1], "r") : stdin;
    if (!file) {
        perror(argv[1]);
        return 1;
    }
    const Totals totals = scan(file);
    printf("%d words, %d digits, %d strings\n", totals.words, totals.numbers, totals.strings);
    return fclose(file) != 0;
}
