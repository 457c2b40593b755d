#include "render/text/table.h"

#include <libsmartcols.h>
#include <locale.h>

Table *table_new(const char *const *headings)
{
    Table *table = scols_new_table();
    scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
    scols_table_set_column_separator(table, "  ");
    for (; *headings; headings++)
        scols_table_new_column(table, *headings + (**headings == '>'), 0, **headings == '>' ? SCOLS_FL_RIGHT : 0);
    return table;
}

void table_add(Table *table, char **cells)
{
    struct libscols_line *line = scols_table_new_line(table, NULL);
    for (size_t i = 0; i < scols_table_get_ncols(table); i++)
        scols_line_refer_data(line, i, cells[i]);
}

/* Cells are UTF-8 in any locale. libsmartcols never returns from one that it may not escape and cannot decode. */
static void print_as_utf8(Table *table)
{
    static locale_t utf8;
    utf8 = utf8 ? utf8 : newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    scols_table_enable_noencoding(table, utf8 != NULL);
    const locale_t before = uselocale(utf8);
    scols_print_table(table);
    uselocale(before);
}

void table_finish(const Console *console, Table *table, const char *title)
{
    if (!scols_table_is_empty(table)) {
        fputc('\n', console->stream);
        if (title)
            fprintf(console->stream, "%s%s%s\n", console->strong, title, console->plain);
        scols_table_set_stream(table, console->stream);
        print_as_utf8(table);
    }
    scols_unref_table(table);
}
