/* Parses an XML document with Expat, whose loops over bytes are short. Arguments: records, and times to parse them. */
#include <expat.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void on_element(void *total, const char *name, const char **attributes)
{
    *(size_t *)total += strlen(name) + (attributes[0] ? 1 : 0);
}

static void on_text(void *total, const char *text, int length)
{
    *(size_t *)total += (size_t)length + (size_t)(length && *text == ' ');
}

static void write_document(FILE *stream, long records)
{
    static const char *const words[] = {"path", "a", "counter", "of", "frame", "caf\xc3\xa9", "&amp;", "&#65;", "loop"};
    unsigned state = 1;
    fputs("<?xml version=\"1.0\"?>\n<library>\n", stream);
    for (long record = 0; record < records; record++) {
        state = state * 1103515245 + 12345;
        fprintf(stream, "  <book id=\"b%ld\" shelf='%u'>%s\n    <title>", record, state >> 20,
                state & 1 << 16 ? "<!-- lent -->" : "<new/>");
        for (unsigned word = state >> 28; word--;) {
            state = state * 1103515245 + 12345;
            fprintf(stream, "%s ", words[(state >> 16) % (sizeof words / sizeof *words)]);
        }
        fputs("</title>\n  </book>\n", stream);
    }
    fputs("</library>\n", stream);
}

int main(int count, char **arguments)
{
    char *document = NULL;
    size_t bytes = 0, total = 0;
    FILE *stream = count == 3 ? open_memstream(&document, &bytes) : NULL;
    if (!stream)
        return 2;
    write_document(stream, strtol(arguments[1], NULL, 10));
    fclose(stream);
    bool is_sound = true;
    for (long times = strtol(arguments[2], NULL, 10); is_sound && times--;) {
        XML_Parser parser = XML_ParserCreate(NULL);
        XML_SetHashSalt(parser, 1);
        XML_SetUserData(parser, &total);
        XML_SetStartElementHandler(parser, on_element);
        XML_SetCharacterDataHandler(parser, on_text);
        is_sound = XML_Parse(parser, document, (int)bytes, true) == XML_STATUS_OK;
        XML_ParserFree(parser);
    }
    free(document);
    printf("%zu\n", total);
    return !is_sound;
}
