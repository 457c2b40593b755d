#include "render/test_words.h"

#include "render/words.h"

const char *const runner_names[RUNNER_COUNT] = {"",      "harness", "gtest",    "catch2",
                                                "ctest", "meson",   "automake", "suite"};

const char *const cause_names[CAUSE_COUNT] = {"statement", "block",      "function",    "directive",    "declaration",
                                              "constexpr", "whole-file", "unmentioned", "unknown-file", "outside-tests",
                                              "first-use", "stale",      "unprobed",    "no-code",      "prose"};

#define OF_PROGRAMS ", so any test of a program with this file may be affected"

char *reason_text(const Reason *reason)
{
    static const char *const texts[CAUSE_COUNT] = {
        [CAUSE_STATEMENT] = "they ran this statement",
        [CAUSE_BLOCK] = "they ran the block around it",
        [CAUSE_FUNCTION] = "they ran the function",
        [CAUSE_DIRECTIVE] = "a macro or another directive changes" OF_PROGRAMS,
        [CAUSE_DECLARATION] = "a type, a global or a declaration changes" OF_PROGRAMS,
        [CAUSE_CONSTEXPR] = "the compiler may evaluate this function" OF_PROGRAMS,
        [CAUSE_WHOLE_FILE] = "it is deleted or replaced" OF_PROGRAMS,
        [CAUSE_UNMENTIONED] = "it is not as it was recorded, and the diff leaves it out" OF_PROGRAMS,
        [CAUSE_UNKNOWN_FILE] = "no recorded source has this name, so any test may be affected",
        [CAUSE_OUTSIDE_TESTS] = "it also runs before or between tests",
        [CAUSE_FIRST_USE] = "they may use what an earlier test set up here",
        [CAUSE_STALE] = "they were recorded from an older build",
        [CAUSE_UNPROBED] = "they started no program with probes, so nothing is known of them",
        [CAUSE_NO_CODE] = "only comments and spacing change",
        [CAUSE_PROSE] = "it is taken to be no test's input",
    };
    g_autofree char *name = reason->function ? function_title(reason->function) : NULL;
    const char *text = cause_is_placed(reason->cause) && !reason->tests ? "no test runs this" : texts[reason->cause];
    return name ? g_strdup_printf("in %s: %s", name, text) : g_strdup(text);
}

bool runner_has_filter(const TestSet *set, Runner runner)
{
    for (guint i = 0; runner > RUNNER_HARNESS && runner < RUNNER_SUITE && i < set->tests->len; i++)
        if (test_run(set->tests->pdata[i])->runner == runner)
            return true;
    return false;
}

static bool must_run(const TestChoice *choice, const Test *test)
{
    bool must = choice->is_chosen[test->index];
    for (guint i = 0; i < test->children->len && !must; i++)
        must = must_run(choice, test->children->pdata[i]);
    return must;
}

/* The Runs of a runner's tests, by label. A name that two tests have is wanted if either is. */
typedef struct {
    GPtrArray *wanted, *unwanted;
    bool is_open;
} Names;

static Names names_for(const TestChoice *choice, Runner runner)
{
    const Names names = {g_ptr_array_new(), g_ptr_array_new(), choice->is_open};
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (int is_wanted = true; is_wanted >= false; is_wanted--) {
        for (guint i = 0; i < choice->set->tests->len; i++) {
            const Run *run = test_run(choice->set->tests->pdata[i]);
            if (run->runner == runner && must_run(choice, choice->set->tests->pdata[i]) == is_wanted &&
                (g_hash_table_add(seen, run->label) || runner == RUNNER_AUTOMAKE))
                g_ptr_array_add(is_wanted ? names.wanted : names.unwanted, (void *)run);
        }
    }
    return names;
}

static const char *label_at(const GPtrArray *runs, guint index)
{
    return ((const Run *)runs->pdata[index])->label;
}

static void append_escaped(GString *text, const char *label, const char *specials)
{
    for (; *label; label++)
        g_string_append_printf(text, "%s%c", strchr(specials, *label) ? "\\" : "", *label);
}

static char *with_quoted(const char *option, const GString *value)
{
    g_autofree char *quoted = g_shell_quote(value->str);
    return g_strconcat(option, quoted, NULL);
}

/* Linux takes no argument over 128 KiB, so a suite that is all wanted is named once. */
static char *googletest_filter(const Names *names)
{
    g_autoptr(GString) filter = g_string_new(!names->is_open ? "" : names->unwanted->len ? "-" : "*");
    g_autoptr(GHashTable) split = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < names->unwanted->len; i++)
        g_hash_table_add(split, g_strndup(label_at(names->unwanted, i), strcspn(label_at(names->unwanted, i), ".")));
    const GPtrArray *listed = names->is_open ? names->unwanted : names->wanted;
    for (guint i = 0; i < listed->len; i++) {
        g_autofree char *suite = g_strndup(label_at(listed, i), strcspn(label_at(listed, i), "."));
        if (g_hash_table_contains(split, suite))
            g_string_append_printf(filter, "%s%s", i ? ":" : "", label_at(listed, i));
        else if (g_hash_table_add(named, g_strdup(suite)))
            g_string_append_printf(filter, "%s%s.*", i ? ":" : "", suite);
    }
    return with_quoted("--gtest_filter=", filter);
}

/* Commas mean "or". Exclusions must all hold, and quotes tell where each ends. */
static char *catch2_filter(const Names *names)
{
    g_autoptr(GString) filter = g_string_new(names->is_open ? "~[.]" : "");
    const GPtrArray *listed = names->is_open ? names->unwanted : names->wanted;
    for (guint i = 0; i < listed->len; i++) {
        g_string_append(filter, names->is_open ? "~\"" : i ? ",\"" : "\"");
        append_escaped(filter, label_at(listed, i), "\\,[]\"~");
        g_string_append_c(filter, '"');
    }
    return with_quoted("", filter);
}

static char *ctest_filter(const Names *names)
{
    if (!names->unwanted->len)
        return g_strdup("-R .");
    g_autoptr(GString) filter = g_string_new("^(");
    const GPtrArray *listed = names->is_open ? names->unwanted : names->wanted;
    for (guint i = 0; i < listed->len; i++)
        append_escaped(g_string_append(filter, i ? "|" : ""), label_at(listed, i), "\\^$.[]|()?*+");
    return with_quoted(names->is_open ? "-E " : "-R ", g_string_append(filter, ")$"));
}

/* Meson and Automake cannot leave tests out by name. So they run all, if there may be new ones. */
static char *meson_filter(const Names *names)
{
    GString *filter = g_string_new("--");
    /* Only some versions take a name for a glob, so no spelling of one with these suits all. */
    bool runs_all = names->is_open;
    for (guint i = 0; i < names->wanted->len; i++)
        runs_all |= strpbrk(label_at(names->wanted, i), "[*?") != NULL;
    for (guint i = 0; !runs_all && i < names->wanted->len; i++) {
        /* Before a colon comes a project's name. */
        g_autofree char *name = g_strconcat(strchr(label_at(names->wanted, i), ':') ? ":" : "",
                                            label_at(names->wanted, i), NULL),
                        *quoted = g_shell_quote(name);
        g_string_append_printf(filter, " %s", quoted);
    }
    return g_string_free(filter, false);
}

static int by_folder(const void *left, const void *right)
{
    return strcmp((*(Run *const *)left)->command, (*(Run *const *)right)->command);
}

/* check-am does not go into subfolders, whose tests have other names. */
static void add_automake_filters(const Names *names, GPtrArray *filters)
{
    g_ptr_array_sort(names->wanted, by_folder);
    g_autoptr(GString) tests = g_string_new("");
    for (guint i = 0; !names->is_open && i < names->wanted->len; i++) {
        const Run *const *run = (const Run *const *)&names->wanted->pdata[i];
        g_string_append_printf(tests, "%s%s", tests->len ? " " : "", (*run)->label);
        if (i + 1 < names->wanted->len && !by_folder((const void *)run, (const void *)(run + 1)))
            continue;
        g_autofree char *folder = g_shell_quote((*run)->command),
                        *start = g_strdup_printf("-C %s check-am TESTS=", folder);
        g_ptr_array_add(filters, with_quoted(start, tests));
        g_string_truncate(tests, 0);
    }
    if (names->is_open)
        g_ptr_array_add(filters, g_strdup("check"));
}

GPtrArray *filter_arguments(const TestChoice *choice, Runner runner)
{
    static char *(*const writers[RUNNER_COUNT])(const Names *) = {[RUNNER_GOOGLETEST] = googletest_filter,
                                                                  [RUNNER_CATCH2] = catch2_filter,
                                                                  [RUNNER_CTEST] = ctest_filter,
                                                                  [RUNNER_MESON] = meson_filter};
    GPtrArray *filters = g_ptr_array_new_with_free_func(g_free);
    const Names names = names_for(choice, runner);
    if (runner == RUNNER_AUTOMAKE)
        add_automake_filters(&names, filters);
    else if (names.wanted->len || names.is_open)
        g_ptr_array_add(filters, writers[runner](&names));
    g_ptr_array_unref(names.wanted);
    g_ptr_array_unref(names.unwanted);
    return filters;
}
