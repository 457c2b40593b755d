/* Takes paths of libyaml that `cover` suggests after its own tests. Like those, it sets a parser's state itself. */
#include <yaml.h>

#include <stdint.h>

int yaml_parser_update_buffer(yaml_parser_t *parser, size_t length);

static void start(yaml_parser_t *parser, const char *text)
{
    yaml_parser_initialize(parser);
    yaml_parser_set_input_string(parser, (const unsigned char *)text, strlen(text));
}

static void read_after(const char *first_bytes)
{
    yaml_parser_t parser;
    start(&parser, "a");
    for (; *first_bytes; first_bytes++)
        *parser.raw_buffer.last++ = (unsigned char)*first_bytes;
    yaml_parser_update_buffer(&parser, 1);
    yaml_parser_delete(&parser);
}

static void stop_inside_document(void)
{
    yaml_parser_t parser;
    start(&parser, "a");
    for (int i = 0; i < 2; i++) {
        yaml_event_t event;
        yaml_parser_parse(&parser, &event);
        yaml_event_delete(&event);
    }
    parser.tokens.head = parser.tokens.tail;
    yaml_parser_delete(&parser);
}

static void read_past_limit(void)
{
    yaml_parser_t parser;
    start(&parser, "abc");
    parser.offset = SIZE_MAX / 2;
    yaml_parser_update_buffer(&parser, 1);
    yaml_parser_delete(&parser);
}

/* Part of the buffer has been used, and the next bytes are only the start of more. */
static void read_nothing_more(void)
{
    yaml_parser_t parser;
    start(&parser, "abc");
    yaml_parser_update_buffer(&parser, 1);
    parser.buffer.pointer++;
    parser.unread--;
    yaml_parser_update_buffer(&parser, 3);
    yaml_parser_delete(&parser);
}

int main(void)
{
    read_after("\xff\xfe"
               "ab");
    read_after("\xfe\xff"
               "ab");
    read_after("\xef\xbb\xbf");
    read_after("abc");
    stop_inside_document();
    read_past_limit();
    read_nothing_more();
}
