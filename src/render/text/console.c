#include "render/text/console.h"

#include "model/project/select.h"
#include "render/words.h"

Console console_on(FILE *stream, bool colour)
{
    if (!colour)
        return (Console){stream, "", "", "", "", "", ""};
    return (Console){stream, "\033[1m", "\033[2m", "\033[32m", "\033[31m", "\033[36m", "\033[0m"};
}

enum { WIDEST_CONDITION = 64 };

const char *outcome_colour(const Console *console, const char *outcome)
{
    return g_str_equal(outcome, "true")    ? console->good
           : g_str_equal(outcome, "false") ? console->bad
                                           : console->accent;
}

static void print_decision(const Console *console, const Function *function, Choice choice, int indent, glong width)
{
    const Position at = choice.decision->at;
    g_autofree char *text = printable_within(choice.decision->text, WIDEST_CONDITION),
                    *outcome = outcome_text(choice.outcome), *file = other_file_text(function, at);
    fprintf(console->stream, "%*s%s%6u%s  %s%*s  %s%s%s%s\n", indent, "", console->faint, at.line, console->plain, text,
            (int)(width - g_utf8_strlen(text, -1)), "", outcome_colour(console, outcome), outcome, console->plain,
            file);
}

void print_decisions(const Console *console, const Path *path, int indent, guint most)
{
    g_autoptr(GArray) choices = path_choices(path);
    const guint gap = choices->len > most ? most / 2 : choices->len;
    const guint left_out = choices->len > most ? choices->len - most + 1 : 0;
    g_array_remove_range(choices, gap, left_out);
    glong width = 0;
    for (guint i = 0; i < choices->len; i++) {
        g_autofree char *text = printable_within(g_array_index(choices, Choice, i).decision->text, WIDEST_CONDITION);
        width = MAX(width, g_utf8_strlen(text, -1));
    }
    for (guint i = 0; i < choices->len; i++) {
        if (i == gap)
            fprintf(console->stream, "%*s%s        … %u more%s\n", indent, "", console->faint, left_out,
                    console->plain);
        print_decision(console, path->function, g_array_index(choices, Choice, i), indent, width);
    }
}

void print_rest(const Console *console, guint count, guint shown, const char *option)
{
    if (count > shown)
        fprintf(console->stream, "%s  … %u more; %s lists them%s\n", console->faint, count - shown, option,
                console->plain);
}

char *query_argument(const Project *project, const FunctionProfile *profiled)
{
    g_autofree char *query = select_query_for(project, profiled);
    const bool is_plain = !query[strspn(query, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_:./@-")];
    g_autofree char *word = is_plain ? g_strdup(query) : g_shell_quote(query);
    return printable(word);
}

void print_how_to_show(const Console *console, const Project *project, const FunctionProfile *profiled,
                       const Path *path)
{
    g_autofree char *shown = query_argument(project, profiled), *id = path_id(path);
    fprintf(console->stream, "\nSee it on the source: footpath show %s --path %s\n", shown, id);
}
