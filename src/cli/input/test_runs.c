#include "cli/input/test_runs.h"

#include "analysis/spectra/outcomes.h"
#include "cli/command.h"
#include "render/words.h"

static void tell_omissions(const Outcomes *outcomes)
{
    static const char *const reasons[OMISSION_COUNT] = {
        [OMITTED_UNENDED] = " whose end has not been seen",
        [OMITTED_UNPROBED] = " that started no program with probes",
        [OMITTED_OUTDATED] = " of code that has been edited or rebuilt since",
    };
    for (Omission omission = 0; omission < OMISSION_COUNT; omission++)
        say_count(outcomes->omitted[omission], "leaving out ", "run", reasons[omission]);
}

Spectra *spectra_of_tests(const Project *project, const GPtrArray *functions, GError **error)
{
    g_auto(Outcomes) outcomes = outcomes_of(project);
    tell_omissions(&outcomes);
    g_autofree char *all = counted(outcomes.runs->len, "labelled run");
    if (!outcomes.runs->len)
        fail(error, "the data has no labelled run\nRecord the tests with footpath run --each-test, or each with "
                    "footpath run --label NAME.");
    else if (!outcomes.failed || outcomes.failed == outcomes.runs->len)
        fail(error, "no run %s, of %s\nlocate needs runs that exit with 0, and runs that do not.",
             outcomes.failed ? "passed" : "failed", all);
    else if (!outcomes_share_code(&outcomes))
        fail(error, "the runs that failed and those that passed are of unrelated programs: no function ran in both");
    else
        return spectra_new(project, functions, outcomes.runs, BY_WORK);
    return NULL;
}
