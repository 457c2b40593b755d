#include "render/text/tests.h"

#include "analysis/spectra/outcomes.h"
#include "base/file_names.h"
#include "render/test_words.h"
#include "render/text/table.h"
#include "render/words.h"

enum { LONGEST_FILTER = 400 };

static void print_reasons(const Console *console, const GArray *reasons, guint most)
{
    Table *table = table_new((const char *const[]){">tests", "change", "why", NULL});
    for (guint i = 0; i < MIN(reasons->len, most); i++) {
        const Reason *reason = &g_array_index(reasons, Reason, i);
        char *place = reason->line ? place_text((Position){reason->file, reason->line, 0})
                                   : printable(reason->file ? file_for_display(reason->file) : "");
        table_add(table, (char *[]){grouped(reason->tests), place, reason_text(reason)});
    }
    table_finish(console, table, NULL);
    print_rest(console, reasons->len, most, "--all");
}

static void print_test(const Console *console, const Test *test)
{
    const Run *run = test_run(test);
    g_autofree char *label = printable(run->label),
                    *parent = printable(test->parent ? test_run(test->parent)->label : "");
    fprintf(console->stream, "  %s%s%s%s%s%s%s\n", label, *parent ? console->faint : "", *parent ? "   in " : "",
            parent, run_has_failed(run) ? console->bad : "", run_has_failed(run) ? "   failed" : "", console->plain);
}

static void print_filters(const Console *console, const TestChoice *choice)
{
    static const char *const starts[RUNNER_COUNT] = {[RUNNER_GOOGLETEST] = "PROGRAM",
                                                     [RUNNER_CATCH2] = "PROGRAM",
                                                     [RUNNER_CTEST] = "ctest",
                                                     [RUNNER_MESON] = "meson test",
                                                     [RUNNER_AUTOMAKE] = "make"};
    const char *heading = "\nTo run them:\n";
    for (Runner runner = RUNNER_COUNT; runner--;) {
        g_autoptr(GPtrArray) filters =
            runner_has_filter(choice->set, runner) ? filter_arguments(choice, runner) : g_ptr_array_new();
        for (guint i = 0; i < filters->len; i++, heading = "") {
            g_autofree char *filter = printable(filters->pdata[i]);
            if (strlen(filter) <= LONGEST_FILTER) {
                fprintf(console->stream, "%s  %s %s\n", heading, starts[runner], filter);
                continue;
            }
            fprintf(console->stream, "%s  footpath tests … --filter %s | xargs -r -L1 %s\n", heading,
                    runner_names[runner], starts[runner]);
            heading = "";
            break;
        }
    }
}

void tests_print(const Console *console, const TestChoice *choice, const char *claim, const GArray *reasons, guint most)
{
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    guint leaves = 0;
    bool has_host = false;
    for (guint i = 0; i < choice->set->tests->len; i++) {
        Test *test = choice->set->tests->pdata[i];
        leaves += choice->is_chosen[i] && test_is_leaf(test);
        has_host |= choice->is_chosen[i] && !test_is_leaf(test);
        if (choice->is_chosen[i] && *test_run(test)->label)
            g_ptr_array_add(listed, test);
    }
    g_autofree char *chosen = grouped(leaves), *all = counted(test_set_leaf_count(choice->set), "test");
    fprintf(console->stream, "%s%s of %s%s %s.%s\n", console->strong, chosen, all, console->plain, claim,
            has_host && !reasons ? " It also runs before or between tests." : "");
    if (reasons)
        print_reasons(console, reasons, most);
    if (listed->len)
        fputc('\n', console->stream);
    for (guint i = 0; i < MIN(listed->len, most); i++)
        print_test(console, listed->pdata[i]);
    print_rest(console, listed->len, most, "--all");
    print_filters(console, choice);
}
