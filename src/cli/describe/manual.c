#include "cli/describe/describe.h"
#include "cli/wrapper/options.h"

static void append_text(GString *page, const char *text)
{
    g_string_append(page, "\\&");
    for (; *text; text++) {
        const char *special = *text == '-' ? "\\-" : *text == '\\' ? "\\e" : *text == '\'' ? "\\(aq" : NULL;
        if (special)
            g_string_append(page, special);
        else
            g_string_append_c(page, *text);
    }
}

static void append_line(GString *page, const char *request, const char *text)
{
    append_text(g_string_append(page, request), text);
    g_string_append_c(page, '\n');
}

static GString *begin_page(const char *name, const char *summary, const char *usage)
{
    g_autofree char *title = g_ascii_strup(name, -1);
    GString *page = g_string_new("");
    g_string_printf(page, ".TH %s 1 \"\" \"footpath " FOOTPATH_VERSION "\"\n.ad l\n.SH NAME\n%s \\- ", title, name);
    append_line(page, "", summary);
    append_line(page, ".SH SYNOPSIS\n", usage);
    return g_string_append(page, ".SH DESCRIPTION\n");
}

/* In `details`, an empty line ends a paragraph, and an indented one is an example. */
static void append_details(GString *page, const char *details)
{
    g_auto(GStrv) lines = g_strsplit(details, "\n", -1);
    for (char **line = lines; *line; line++) {
        const bool is_example = **line == ' ';
        if (**line)
            append_line(page, is_example ? ".EX\n" : "", *line);
        g_string_append(page, is_example ? ".EE\n" : !**line && line[1] ? ".PP\n" : "");
    }
}

static void append_option(GString *page, const GOptionEntry *option)
{
    g_autofree char *letter = option->short_name ? g_strdup_printf("-%c, ", option->short_name) : g_strdup("");
    g_autofree char *flag = g_strconcat(letter, "--", option->long_name, option->arg_description ? "=" : NULL, NULL);
    append_text(g_string_append(page, ".TP\n\\fB"), flag);
    append_text(g_string_append(page, "\\fI"), option->arg_description ? option->arg_description : "");
    append_line(page, "\\fR\n", option->description);
}

static char *end_page(GString *page, const char *other)
{
    g_string_append_printf(
        page, ".SH SEE ALSO\n.BR %s (1)\n.PP\nThe manual is in share/doc/footpath, where footpath is installed.\n",
        other);
    return g_string_free(page, false);
}

static char *manual_of_footpath(void)
{
    GString *page = begin_page("footpath", "show which paths a C or C++ program takes",
                               "footpath COMMAND [OPTION...] [OPERAND...]");
    append_details(page, "Build a program with footpath-cc, run it, and ask about the run.\n\n" FIRST_STEPS);
    g_string_append(page, ".SH COMMANDS\n");
    for (const Command *const *command = commands; *command; command++) {
        g_string_append_printf(page, ".TP\n.BR footpath\\-%s (1)\n", (*command)->name);
        append_line(page, "", (*command)->summary);
    }
    append_line(
        page, ".SH ENVIRONMENT\n.TP\n.B FOOTPATH_DATA\n",
        "The folder that programs add to, in place of ./footpath.data. In it %p is the process id and %h the host.");
    append_line(page, ".SH EXIT STATUS\n",
                "0 when done, 1 when a check that was asked for fails, and 2 for bad usage or bad input.");
    return end_page(page, "footpath\\-cc");
}

char *manual_of_command(const Command *command)
{
    if (!command)
        return manual_of_footpath();
    g_autofree char *name = g_strconcat("footpath-", command->name, NULL);
    g_autofree char *usage = g_strconcat("footpath ", command->name, " [OPTION...] ", command->operands, NULL);
    GString *page = begin_page(name, command->summary, usage);
    append_details(page, command->details);
    g_string_append(page, ".SH OPTIONS\n");
    g_autoptr(GArray) options = command_options(command, NULL);
    for (guint i = 0; i < options->len; i++)
        append_option(page, &g_array_index(options, GOptionEntry, i));
    return end_page(page, "footpath");
}

char *manual_of_wrappers(void)
{
    GString *page =
        begin_page("footpath-cc", wrapper_summary, "footpath-cc|footpath-c++ [OPTION...] [CLANG'S ARGUMENT...]");
    append_details(page, wrapper_details);
    g_string_append(page, ".SH OPTIONS\n");
    for (const GOptionEntry *option = wrapper_options; option->long_name; option++)
        append_option(page, option);
    return end_page(page, "footpath");
}
