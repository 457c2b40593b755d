#include "format/diff_file.h"

#include "format/source.h"

typedef struct {
    Changes *changes;
    GHashTable *names;
    ChangedFile *file;
    const char *git_names, *old_name, *new_name; /* From the lines "diff --git", "---" and "rename to", or null. */
    uint32_t next_line, next_old_line;
    bool keeps_textless;         /* Files that are only renamed, deleted or the like. */
    uint32_t old_left, new_left; /* Of the hunk in progress. */
    bool after_hunk, needs_hunk;
    bool is_diff;
} DiffReader;

/* git quotes a name that has unusual bytes as C would. A tab ends any other. */
static char *file_name_in(const char *text)
{
    const char *close = *text == '"' ? strrchr(text + 1, '"') : NULL;
    if (!close || close[-1] == '\\')
        return g_strchomp(g_strndup(text, strcspn(text, "\t")));
    g_autofree char *quoted = g_strndup(text + 1, (gsize)(close - text - 1));
    return g_strcompress(quoted);
}

/* Of the whole folders and the file's name that end both. */
static const char *common_ending(const char *name, const char *other)
{
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/'))
        if (g_str_has_suffix(other, slash) || g_str_equal(other, slash + 1))
            return slash + 1;
    return NULL;
}

/* A new file has its other name only in git's line, which ends with a space and `text`, the one that it has now. */
static const char *without_prefix(const DiffReader *reader, const char *name, const char *text)
{
    g_autofree char *last = g_strndup(text, strcspn(text, "\t")), *first = NULL;
    if (reader->git_names && g_str_has_suffix(reader->git_names, last))
        first = g_strndup(reader->git_names, strlen(reader->git_names) - strlen(last));
    const char *given = reader->new_name ? reader->new_name : first ? first : reader->old_name;
    g_autofree char *other = given ? file_name_in(given) : NULL;
    return other && !g_str_equal(other, name) ? common_ending(name, other) : NULL;
}

static bool read_file_header(DiffReader *reader, const char *text, GError **error)
{
    g_autofree char *name = file_name_in(text), *old_name = reader->old_name ? file_name_in(reader->old_name) : NULL;
    const bool is_deleted = g_str_equal(name, "/dev/null");
    reader->file =
        changes_add_file(reader->changes, is_deleted && old_name && reader->keeps_textless ? old_name : name);
    reader->file->is_edit = !is_deleted && !reader->new_name && old_name && !g_str_equal(old_name, "/dev/null");
    reader->file->bare = without_prefix(reader, reader->file->name, text);
    reader->git_names = reader->old_name = reader->new_name = NULL;
    reader->next_line = 0;
    reader->is_diff = true;
    return is_deleted || g_hash_table_add(reader->names, reader->file->name) ||
           fail(error, "%s is changed a second time\nGive one diff, and not a series of patches.", name);
}

static bool read_binary_file(DiffReader *reader, const char *line, GError **error)
{
    g_autoptr(GRegex) pattern =
        g_regex_new(*line == 'B' ? "^Binary files .* and (.*) differ$" : " (\".*\"|\\S*)$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, *line == 'B' || !reader->git_names ? line : reader->git_names, 0, &match))
        return true;
    g_autofree char *name = g_match_info_fetch(match, 1);
    if (!read_file_header(reader, name, error))
        return false;
    ((ChangedFile *)g_steal_pointer(&reader->file))->is_binary = true;
    return true;
}

/* Git writes no +++ line for a file that is empty, or of which only the name or the mode changes. */
static void end_git_entry(DiffReader *reader)
{
    if (!reader->git_names || !reader->keeps_textless)
        return;
    const char *second = reader->git_names + MIN(strlen(reader->git_names) / 2 + 1, strlen(reader->git_names));
    g_autofree char *name = file_name_in(reader->new_name ? reader->new_name : second);
    changes_add_file(reader->changes, name);
}

static bool read_number(const char **text, uint32_t *number)
{
    char *end = NULL;
    const bool has_digit = g_ascii_isdigit(**text);
    const guint64 value = g_ascii_strtoull(*text, &end, 10);
    *text = end;
    *number = (uint32_t)value;
    return has_digit && value <= G_MAXINT32;
}

static bool skip(const char **text, const char *expected)
{
    const bool found = g_str_has_prefix(*text, expected);
    *text += found ? strlen(expected) : 0;
    return found;
}

static bool read_range(const char **text, uint32_t *first, uint32_t *count)
{
    *count = 1;
    return read_number(text, first) && (!skip(text, ",") || read_number(text, count));
}

static bool read_hunk_header(DiffReader *reader, const char *text, GError **error)
{
    uint32_t old_first = 0, first = 0;
    if (g_str_has_prefix(text, "@@@"))
        return fail(error, "this is a combined diff of a merge\nGive the diff against one parent.");
    if (!skip(&text, "@@ -") || !read_range(&text, &old_first, &reader->old_left) || !skip(&text, " +") ||
        !read_range(&text, &first, &reader->new_left) || !skip(&text, " @@") || (!first && reader->new_left))
        return fail(error, "a hunk's header should look like @@ -1,5 +1,6 @@");
    if (!reader->file)
        return fail(error, "a hunk comes before any +++ line has named its file");
    if (reader->new_left && first < reader->next_line)
        return fail(error, "this hunk starts before the last one has ended");
    /* A side with no lines has the number of the line before. */
    reader->next_line = first + !reader->new_left;
    reader->next_old_line = old_first + !reader->old_left;
    return true;
}

/* Editors and mailers strip the one space of an empty line of context. */
static bool read_hunk_line(DiffReader *reader, const char *text, GError **error)
{
    const bool in_old = *text != '+', in_new = *text != '-';
    if (*text == '\\')
        return true;
    if (!strchr(" +-", *text) || (in_old && !reader->old_left) || (in_new && !reader->new_left))
        return fail(error, "the hunk does not have the lines that its header counts");
    if (!in_old)
        g_array_append_vals(reader->file->lines, &(ChangedLine){reader->next_line, g_strdup(text + 1)}, 1);
    const DiffLine line = {(char)(*text ? *text : ' '), reader->next_old_line, reader->next_line,
                           g_strdup(text + (*text != 0))};
    g_array_append_val(reader->file->hunks, line);
    reader->next_old_line += in_old;
    reader->old_left -= in_old;
    reader->new_left -= in_new;
    reader->next_line += in_new;
    reader->after_hunk = true;
    return true;
}

static bool read_line(DiffReader *reader, const char *text, GError **error)
{
    if (reader->old_left || reader->new_left)
        return read_hunk_line(reader, text, error);
    if (reader->after_hunk && *text == '+' && !g_str_has_prefix(text, "+++ "))
        return fail(error, "the hunk has more lines than its header counts");
    reader->after_hunk = false;
    if (*text == '\033')
        return fail(error, "the diff has colours in it\nUse git diff --no-color.");
    if (strchr(text, '\r') && (g_str_has_prefix(text, "diff ") || g_str_has_prefix(text, "--- ")))
        return fail(error, "the diff's lines end in carriage returns alone");
    if (reader->needs_hunk && !g_str_has_prefix(text, "@@"))
        return fail(error, "a hunk should follow the +++ line");
    reader->needs_hunk = skip(&text, "+++ ");
    if (reader->needs_hunk)
        return read_file_header(reader, text, error);
    const char *rest = text;
    if (skip(&rest, "diff --git ")) {
        end_git_entry(reader);
        reader->file = NULL;
        reader->is_diff = true;
        reader->git_names = rest;
        reader->new_name = NULL;
    } else if (skip(&rest, "--- ")) {
        reader->old_name = rest;
    } else if (skip(&rest, "rename to ") || skip(&rest, "copy to ")) {
        reader->new_name = rest;
    } else if (skip(&rest, "Binary files ") || g_str_equal(rest, "GIT binary patch")) {
        return read_binary_file(reader, text, error);
    }
    return !g_str_has_prefix(text, "@@") || read_hunk_header(reader, text, error);
}

Changes *diff_file_decode(GBytes *text, const char *name, bool keeps_textless, GError **error)
{
    g_autoptr(GPtrArray) changes = changes_new();
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) lines = text_lines(text, false);
    DiffReader reader = {.changes = changes, .names = names, .keeps_textless = keeps_textless, .is_diff = true};
    for (guint i = 0; i < lines->len; i++)
        reader.is_diff &= !*(const char *)lines->pdata[i];
    for (guint i = 0; i < lines->len; i++) {
        if (!read_line(&reader, lines->pdata[i], error)) {
            g_prefix_error(error, "%s:%u: ", name, i + 1);
            return NULL;
        }
    }
    end_git_entry(&reader);
    if (reader.old_left || reader.new_left || reader.needs_hunk)
        fail(error, "%s:%u: the diff ends in the middle of a hunk", name, lines->len);
    else if (!reader.is_diff)
        fail(error, "%s:1: not a unified diff in ASCII or UTF-8\nMake one with git diff, or diff -u.", name);
    else
        return g_steal_pointer(&changes);
    return NULL;
}
