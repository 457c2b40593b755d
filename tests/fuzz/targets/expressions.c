/* Path expressions, and the names by which commands are given functions and paths. */
#include "../harness.h"

void make_seeds(void)
{
    add_seed_text("main (pthread_create pthread_join)+ leave* fork? (malloc | free | sample.c:46)*");
    add_seed_text("(\"weigh\" sample.c:clamp?)* | (twice|fill)* twice (twice|fill) (twice|fill)");
    add_seed_text("sample.c:weigh #3");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    /* That would be an option. */
    if (!text || *text == '-')
        return -1;
    ask("check % " FORMAT_1 "modes/trace", text);
    ask("show % " FORMAT_1 "modes/paths", text);
    return 0;
}
