#include "analysis/selection/edits.h"

/* For each token: its line in the earlier text, or 0 if the diff changes that line. */
static uint32_t *anchors_of(const GArray *lexemes, const ChangedFile *file, bool is_after)
{
    uint32_t *anchors = g_new(uint32_t, lexemes->len);
    const DiffLine *line = (const DiffLine *)file->hunks->data, *end = line + file->hunks->len;
    uint32_t shift = 0;
    for (guint i = 0; i < lexemes->len; i++) {
        const uint32_t number = g_array_index(lexemes, Lexeme, i).diff_line;
        for (; line < end &&
               (line->mark != (is_after ? '+' : '-') || (is_after ? line->new_number : line->old_number) < number) &&
               (is_after ? line->new_number : line->old_number) <= number;
             line++)
            shift += !is_after ? 0 : (uint32_t)((line->mark == '-') - (line->mark == '+'));
        const bool is_changed = line < end && (is_after ? line->new_number : line->old_number) == number;
        anchors[i] = is_changed ? 0 : number + shift;
    }
    return anchors;
}

static void add_edit(GArray *edits, Edit edit, const Lexeme *before, const Lexeme *after)
{
    LexemeSpan *old = &edit.before, *new = &edit.after;
    for (; old->first < old->end && new->first < new->end &&lexemes_are_equal(&before[old->first], &after[new->first]);
         old->first++)
        new->first++;
    for (; old->first < old->end &&
           new->first < new->end &&lexemes_are_equal(&before[old->end - 1], &after[new->end - 1]);
         old->end--)
        new->end--;
    if (old->first < old->end || new->first < new->end)
        g_array_append_val(edits, edit);
}

/* A line that the diff keeps may still lose its tokens, as when a comment is opened above it. */
GArray *edits_between(const GArray *before, const GArray *after, const ChangedFile *file)
{
    GArray *edits = g_array_new(false, false, sizeof(Edit));
    g_autofree uint32_t *old_anchors = anchors_of(before, file, false), *new_anchors = anchors_of(after, file, true);
    const Lexeme *old = (const Lexeme *)before->data, *new = (const Lexeme *)after->data;
    Edit edit = {{0, 0}, {0, 0}};
    for (guint i = 0, j = 0; i < before->len && j < after->len;) {
        const uint64_t old_place = old_anchors[i] ? (uint64_t)old_anchors[i] << 32 | old[i].column : 0,
                       new_place = new_anchors[j] ? (uint64_t)new_anchors[j] << 32 | new[j].column : 0;
        if (old_place && old_place == new_place && lexemes_are_equal(&old[i], &new[j])) {
            add_edit(edits, (Edit){{edit.before.first, i}, {edit.after.first, j}}, old, new);
            edit.before.first = ++i;
            edit.after.first = ++j;
        } else if (old_place <= new_place) {
            i++;
        } else {
            j++;
        }
    }
    add_edit(edits, (Edit){{edit.before.first, before->len}, {edit.after.first, after->len}}, old, new);
    return edits;
}
