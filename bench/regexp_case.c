/* One random test of MuJS's regular expressions: it compiles one, which may be damaged, and matches it against some
 * texts. */
#include "case.h"

#include <string.h>

/* As in its header, which Debian does not ship. */
enum { MOST_GROUPS = 10 };
typedef struct Reprog Reprog;
typedef struct {
    int count;
    struct {
        const char *start, *end;
    } groups[MOST_GROUPS];
} Match;
Reprog *js_regcomp(const char *pattern, int flags, const char **error);
int js_regexec(Reprog *program, const char *text, Match *match, int flags);
void js_regfree(Reprog *program);

static char pattern[1 << 12];
static size_t length;

static void put(const char *piece)
{
    length += (size_t)snprintf(pattern + length, sizeof pattern - length, "%s", piece);
}

static void put_expression(int depth)
{
    static const char *const atoms[] = {"a",   "b",     "B",     "1",      " ",     ".",       "\\d", "\\w", "\\s",
                                        "\\W", "[a-c]", "[^a1]", "[\\d-]", "\\x61", "\\u0062", "\\n", "\\cJ"};
    static const char *const anchors[] = {"^", "$", "\\b", "\\B", "\\1"}, *const openings[] = {"(", "(",
                                                                                               "(?:", "(?=", "(?!"};
    static const char *const repeats[] = {"", "", "", "", "*", "+", "?", "*?", "+?", "{2}", "{1,2}", "{2,}"};
    for (int left = below(3) + 1; left > 0; left--) {
        const int kind = below(depth ? 8 : 6);
        put(kind == 5 ? ONE_OF(anchors) : kind < 5 ? ONE_OF(atoms) : ONE_OF(openings));
        if (kind > 5) {
            put_expression(depth - 1);
            put(")");
        }
        put(kind == 5 ? "" : ONE_OF(repeats));
        put(left > 1 && !below(5) ? "|" : "");
    }
}

static void test(void)
{
    put_expression(below(3));
    if (!below(12))
        pattern[below((int)length)] = "()[{*\\"[below(6)];
    const char *error = "";
    Reprog *program = js_regcomp(pattern, below(4), &error);
    if (!program) {
        observe_bytes(error, (long)strlen(error));
        return;
    }
    for (int i = 0; i < 3; i++) {
        char text[12] = "";
        for (int at = below(10); at--;)
            text[at] = "aabbAB1 -\n"[below(10)];
        Match match = {0};
        observe(js_regexec(program, text, &match, 0));
        for (int group = 0; group < match.count; group++)
            observe(match.groups[group].start
                        ? (match.groups[group].start - text) * 100 + (match.groups[group].end - text)
                        : -1);
    }
    js_regfree(program);
}

int main(int argc, char **argv)
{
    return run_case(argc, argv, test);
}
