/* One random test of libyaml's scanner: it splits a document, which may be damaged, into tokens. */
#include "case.h"

#include <yaml.h>

static char document[1 << 14];
static size_t length;

static void put(int indent, const char *piece)
{
    length += (size_t)snprintf(document + length, sizeof document - length, "%*s%s", indent, "", piece);
}

static void put_node(int depth)
{
    static const char *const prefixes[] = {"", "", "", "", "", "&a ", "!!str ", "!e!x%21 ", "!<tag:b> "};
    static const char *const values[] = {"word",
                                         "two words # note",
                                         "'it''s'",
                                         "\"a\\tb\\x41\\u00e9\"",
                                         "[1, b, [c]]",
                                         "{k: v, ? w}",
                                         "*a",
                                         "a\n       b",
                                         "|\n       a\n\n       b",
                                         ">-\n       a\n       b\n",
                                         "|+2\n        a\n",
                                         "\"a\n\n       b\""};
    put(0, ONE_OF(prefixes));
    if (depth == 3 || below(3) < depth) {
        put(0, ONE_OF(values));
        put(0, "\n");
        return;
    }
    const char *entry = below(2) ? "- " : "key: ";
    put(0, "\n");
    for (int left = below(2) + 1; left > 0; left--) {
        put(2 * depth, entry);
        put_node(depth + 1);
    }
}

static void test(void)
{
    static const char *const starts[] = {"", "", "", "--- ", "%YAML 1.1\n--- ", "%TAG !e! tag:c,\n--- "};
    put(0, ONE_OF(starts));
    put_node(0);
    put(0, below(5) ? "" : "...\n");
    if (!below(8))
        document[below((int)length)] = "\t:\"'[@%"[below(7)];
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)document, length);
    for (yaml_token_t token; yaml_parser_scan(&parser, &token) && token.type; yaml_token_delete(&token)) {
        observe(token.type);
        observe((long)token.start_mark.index);
        if (token.type == YAML_SCALAR_TOKEN)
            observe_bytes((const char *)token.data.scalar.value, (long)token.data.scalar.length);
    }
    observe(parser.error);
    yaml_parser_delete(&parser);
}

int main(int argc, char **argv)
{
    return run_case(argc, argv, test);
}
