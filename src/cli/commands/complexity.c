#include "analysis/complexity/complexity.h"
#include "abi/files.h"
#include "cli/input/data.h"
#include "cli/input/load.h"
#include "cli/input/remap.h"
#include "cli/input/selection.h"
#include "render/json/complexity.h"
#include "render/text/complexity.h"
#include "render/words.h"

enum { USUAL_LENGTH = 20, MOST_NAMED = 20 };

static char **limits, *data;

static bool is_limit(const char *text)
{
    return g_regex_match_simple("^(paths|mccabe)=[1-9]\\d*$", text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

static void check_limit(Invocation *invocation, const GArray *complexities, const char *text)
{
    const bool of_paths = g_str_has_prefix(text, "paths");
    mpz_t limit;
    mpz_init_set_str(limit, strchr(text, '=') + 1, 10);
    g_autoptr(GString) names = g_string_new("");
    guint over = 0;
    for (guint i = 0; i < complexities->len; i++) {
        const Complexity *one = &g_array_index(complexities, Complexity, i);
        if ((of_paths ? mpz_cmp(limit, one->paths) : mpz_cmp_ui(limit, one->mccabe)) >= 0 || ++over > MOST_NAMED)
            continue;
        g_autofree char *place = place_text(one->function->at), *title = function_title(one->function);
        g_autofree char *figure = of_paths ? grouped_big(one->paths) : grouped(one->mccabe);
        g_string_append_printf(names, "\n%s: %s has %s", place, title, figure);
    }
    mpz_clear(limit);
    g_autofree char *functions = counted(over, "function");
    g_autofree char *message =
        g_strdup_printf("--fail-over %s fails for %s%s%s", text, functions, names->str, over > MOST_NAMED ? "\n…" : "");
    if (over)
        check_failed(invocation, message);
}

static bool complexity(Invocation *invocation, GError **error)
{
    for (char **limit = limits; limit && *limit; limit++)
        if (!is_limit(*limit))
            return fail(error, "--fail-over %s: give paths=N or mccabe=N, with a whole number from 1", *limit);
    if (data && !g_file_test(data, G_FILE_TEST_EXISTS))
        return fail(error, "%s does not exist", data);
    g_auto(LoadedProfile) loaded = {.profile = profile_new()};
    if (!profile_add_programs(loaded.profile, invocation, invocation->operands, error) ||
        !input_add_knowledge(invocation, loaded.profile, data ? data : DATA_DEFAULT, error) ||
        !profile_resolve(&loaded, invocation, (LoadPlan){.may_be_empty = true}, error))
        return false;
    if (!loaded.functions->len && loaded.project->functions->len)
        return fail(error, "--exclude leaves no function");

    g_autoptr(GArray) complexities = complexities_of(loaded.functions);
    if (invocation->json)
        complexity_write_json(stdout, complexities, length_asked(G_MAXUINT));
    else if (!loaded.functions->len)
        puts("There is no function to measure.");
    else
        complexity_print(&invocation->console, complexities, length_asked(USUAL_LENGTH));
    for (char **limit = limits; limit && *limit; limit++)
        check_limit(invocation, complexities, *limit);
    return true;
}

const Command complexity_command = {
    .name = "complexity",
    .operands = "PROGRAM...",
    .summary = "How many ways are there through each function?",
    .details = "PROGRAM is an executable, a library, an object file or a folder of them. It is not run.\n\n"
               "Examples:\n  footpath complexity ./app\n"
               "  footpath complexity build --exclude third_party --fail-over paths=100000\n",
    .fewest_operands = 1,
    .most_operands = G_MAXUINT,
    .options =
        (const GOptionEntry[]){
            {"fail-over", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &limits, "Exit with 1 if a function has more; may repeat",
             "paths=N|mccabe=N"},
            {"data", 0, 0, G_OPTION_ARG_FILENAME, &data, "Take the verdicts of solve from here (footpath.data)",
             "DATA"},
            {0},
        },
    .shared_options = {length_options, selection_options, remap_options},
    .run = complexity,
};
