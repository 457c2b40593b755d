#include "mapping/marks.h"

#include "base/intern.h"
#include "mapping/source_files.h"

#include <stdlib.h>

static const char *intern_part(const char *start, const char *end)
{
    g_autofree char *part = g_strndup(start, (gsize)(end - start));
    return intern(part);
}

bool mark_parse(Mark *mark, const char *note, const char *file)
{
    const char *first = strstr(note, NOTE_SEPARATOR), *second = first ? strstr(first + 1, NOTE_SEPARATOR) : NULL;
    if (!g_str_has_prefix(note, NOTE_PREFIX) || !second)
        return false;
    note += strlen(NOTE_PREFIX);
    char *colon = NULL;
    const uint32_t line = (uint32_t)strtoul(note + 1, &colon, 10);
    const uint32_t column = (uint32_t)strtoul(colon + 1, &colon, 10);
    *mark = (Mark){
        .kind = (NoteKind)note[0],
        .at = {source_path(file), line, column},
        .last_line = (uint32_t)strtoul(colon + 1, NULL, 10),
        .first = intern_part(first + 1, second),
        .second = intern(second + 1),
    };
    return true;
}

Operand mark_operand(const Mark *mark)
{
    uint32_t fields[4] = {0};
    char *rest = strchrnul(mark->first, ',');
    for (size_t i = 0; i < G_N_ELEMENTS(fields) && *rest; i++)
        fields[i] = (uint32_t)strtoul(rest + 1, &rest, 10);
    return (Operand){fields[0], fields[1], {fields[2], fields[3]}};
}
