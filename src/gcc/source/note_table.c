#include "gcc/source/note_table.h"

#include "base/intern.h"
#include "mapping/outline.h"

static GPtrArray *marks;
static GArray
    *outlined; /* By node of the current outline. An operand's note is complete only after its node is made. */

NoteId note_table_add(Mark mark)
{
    marks = marks ? marks : g_ptr_array_new();
    g_ptr_array_add(marks, g_memdup2(&mark, sizeof mark));
    return marks->len;
}

Mark *note_table_mark(NoteId note)
{
    return marks->pdata[note - 1];
}

void note_place_operand(NoteId note, uint32_t expression, uint32_t number, uint32_t if_true, uint32_t if_false)
{
    Mark *mark = note_table_mark(note);
    mark->first = intern_taken(
        g_strdup_printf("%s,%u,%u,%u,%u", *mark->first == '1' ? "1" : "", expression, number, if_true, if_false));
}

uint32_t note_outline_node(NoteId note)
{
    outlined = outlined ? outlined : g_array_new(false, false, sizeof(NoteId));
    return g_array_append_val(outlined, note)->len - 1;
}

void note_outline_end(const char *name, const char *short_name, bool is_template)
{
    for (guint i = 0; i < outlined->len; i++)
        outline_add_node(g_array_index(outlined, NoteId, i) ? note_table_mark(g_array_index(outlined, NoteId, i))
                                                            : NULL);
    g_array_set_size(outlined, 0);
    hook_outline_end(name, short_name, is_template);
}
