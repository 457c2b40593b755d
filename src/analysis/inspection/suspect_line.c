#include "analysis/inspection/suspect_line.h"

#include "base/error.h"
#include "base/file_names.h"
#include "model/machine/blocks.h"

/* Says whether the file is the suspect's. `verdicts` remembers that by file. */
static bool note_file(SuspectLine *suspect, const char *file, GHashTable *verdicts)
{
    void *verdict = NULL;
    if (!file || g_hash_table_lookup_extended(verdicts, file, NULL, &verdict))
        return verdict;
    const bool matches = file_matches(suspect->pattern, file);
    g_hash_table_insert(verdicts, (void *)file, matches ? suspect : NULL);
    if (matches && file != suspect->file)
        *(suspect->file ? &suspect->other_file : &suspect->file) = file;
    return matches;
}

static bool has_line(SuspectLine *suspect, const Routine *routine, GHashTable *verdicts)
{
    bool found = false;
    for (uint32_t i = 0; i < routine->instructions->len; i++) {
        const Instruction *instruction = routine_instruction(routine, i);
        if (!note_file(suspect, instruction->file, verdicts))
            continue;
        found |= instruction->line == suspect->line;
        if (instruction->line < suspect->line)
            suspect->before = MAX(suspect->before, instruction->line);
        else if (instruction->line > suspect->line && (!suspect->after || instruction->line < suspect->after))
            suspect->after = instruction->line;
    }
    return found;
}

static bool is_on_line(const SuspectLine *suspect, const Routine *routine, uint32_t index)
{
    const Instruction *instruction = routine_instruction(routine, index);
    return instruction->line == suspect->line && instruction->file == suspect->file;
}

static void add_entries(const SuspectLine *suspect, const Routine *routine, GArray *addresses)
{
    g_autoptr(Blocks) blocks = blocks_new(routine);
    g_autofree bool *is_entered = g_new0(bool, blocks->graph->node_count);
    for (EdgeId id = 0; id < blocks->graph->edge_count; id++) {
        const Edge edge = blocks->graph->edges[id];
        is_entered[edge.to] |=
            edge.from == blocks->root || !is_on_line(suspect, routine, blocks_last(blocks, edge.from));
    }
    /* The scheduler weaves lines together, so straight code has one entry, however many calls it makes. */
    bool has_entry = false;
    for (uint32_t i = 0; i < routine->instructions->len; i++) {
        const NodeId block = blocks->of[i];
        const bool starts = blocks->first[block] == i;
        if (starts && (!i || blocks->graph->in_degree[block] != 1 ||
                       routine_instruction(routine, i - 1)->transfer != TRANSFER_CALL))
            has_entry = false;
        if (!has_entry && is_on_line(suspect, routine, i) && (!starts || is_entered[block]))
            g_array_append_vals(addresses, &routine_instruction(routine, i)->address, 1);
        has_entry |= is_on_line(suspect, routine, i);
    }
}

void suspect_line_find(SuspectLine *suspect, const MachineCode *code, GArray *addresses)
{
    g_autoptr(GHashTable) verdicts = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < code->routines->len; i++)
        if (has_line(suspect, code->routines->pdata[i], verdicts))
            add_entries(suspect, code->routines->pdata[i], addresses);
    suspect->has_code |= addresses->len != 0;
}

bool suspect_line_check(const SuspectLine *suspect, GError **error)
{
    if (!suspect->file)
        return fail(error, "no code that was loaded comes from %s\nBuild with -g, or install the debug files.",
                    suspect->pattern);
    if (suspect->other_file)
        return fail(error, "%s may be %s or %s\nGive more of its path.", suspect->pattern,
                    file_for_display(suspect->file), file_for_display(suspect->other_file));
    if (suspect->has_code)
        return true;
    g_autofree char *nearest = suspect->before && suspect->after
                                   ? g_strdup_printf("lines with code are %u and %u", suspect->before, suspect->after)
                                   : g_strdup_printf("line with code is %u", suspect->before + suspect->after);
    return fail(error, "%s:%u has no code\nThe nearest %s.", file_for_display(suspect->file), suspect->line, nearest);
}
