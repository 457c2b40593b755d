#include "cli/describe/describe.h"
#include "cli/wrapper/options.h"

/* Bash makes a word of the = in an option. Where nothing is offered, it offers files. */
static const char head[] = "# shellcheck shell=bash\n"
                           "_footpath() {\n"
                           "    local word=${2#=} option=$3 command=${COMP_WORDS[1]} words=\n"
                           "    [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}\n"
                           "    [[ ${1##*/} == footpath-c* ]] && command=cc\n"
                           "    case $COMP_CWORD:$command:$option:$word in\n";
static const char tail[] = "    esac\n"
                           "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
                           "    if [[ ${COMPREPLY[0]-} == *= ]]; then compopt -o nospace 2>/dev/null; fi\n"
                           "    return 0\n"
                           "}\n";

/* A placeholder such as "file|function" lists its own values. */
static void append_choices(GString *script, const char *pattern, const char *placeholder)
{
    g_autofree char *words = placeholder ? g_strndup(placeholder, strcspn(placeholder, " ")) : NULL;
    if (words && strchr(words, '|'))
        g_string_append_printf(script, "    %s) words='%s' ;;\n", pattern, g_strdelimit(words, "|", ' '));
}

static void append_options(GString *script, const char *command, const GOptionEntry *options, const char *joiner)
{
    g_autoptr(GString) names = g_string_new("--help");
    for (const GOptionEntry *option = options; option->long_name; option++) {
        g_autofree char *pattern = g_strdup_printf("*:%s:--%s:*", command, option->long_name);
        append_choices(script, pattern, option->arg_description);
        g_string_append_printf(names, " --%s%s", option->long_name, option->arg_description ? joiner : "");
    }
    g_string_append_printf(script, "    *:%s:*:-*) words='%s' ;;\n", command, names->str);
}

char *bash_completion(const char *program)
{
    GString *script = g_string_new(head);
    append_options(script, "cc", wrapper_options, "=");
    g_string_append(script, "    *:cc:*) ;;\n    1:*) words='--help --version");
    for (const Command *const *command = commands; *command; command++)
        g_string_append_printf(script, " %s", (*command)->name);
    g_string_append(script, "' ;;\n");
    for (const Command *const *command = commands; *command; command++) {
        g_autoptr(GArray) options = command_options(*command, NULL);
        g_autofree char *first_operand = g_strdup_printf("2:%s:*", (*command)->name);
        append_options(script, (*command)->name, (const GOptionEntry *)options->data, "");
        append_choices(script, first_operand, (*command)->operands);
    }
    g_string_append_printf(script, "%scomplete -o default -F _footpath %s\n", tail, program);
    return g_string_free(script, false);
}
