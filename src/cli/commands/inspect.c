#include "render/json/inspect.h"
#include "cli/input/remap.h"
#include "cli/input/selection.h"
#include "cli/input/source_lines.h"
#include "cli/process/capture.h"
#include "cli/values.h"

enum { USUAL_LEVELS = 16, USUAL_PATHS = 4 };

static char *place, *levels_text;

/* A mistake in the program's own file is found without running it. Another file may be in a library. */
static bool check_before_running(const CodeModules *modules, SuspectLine suspect, GError **error)
{
    g_autoptr(MachineCode) code = modules->program ? modules->read(modules->program, "", NULL) : NULL;
    g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(uint64_t));
    if (code)
        suspect_line_find(&suspect, code, addresses);
    return !suspect.file || suspect_line_check(&suspect, error);
}

static bool inspect(Invocation *invocation, GError **error)
{
    /* Samples miss a line that seldom runs. */
    static const RecordSource best_first[] = {SOURCE_EMULATE, SOURCE_BTS, SOURCE_LBR, SOURCE_FILE};
    g_auto(Capture) capture = {0};
    if (!capture_prepare(&capture, invocation, error))
        return false;
    unsigned levels = MIN(USUAL_LEVELS, MOST_HISTORY / capture.depth);
    if (!size_option("--pieces", levels_text, 1, MOST_HISTORY / capture.depth, &levels, error))
        return false;
    SuspectLine suspect = {0};
    g_autofree char *pattern = place ? file_and_line(place, &suspect.line) : NULL;
    suspect.pattern = pattern;
    if (place && !pattern)
        return fail(error, "--at %s: give FILE:LINE", place);
    if (place && !check_before_running(capture.modules, suspect, error))
        return false;

    g_autoptr(Inspection) inspection = inspection_new(capture.modules, place ? &suspect : NULL, capture.depth, levels);
    if (!capture_take(&capture, invocation, inspection_sink(inspection), best_first, error))
        return false;
    for (guint i = 0; i < capture.modules->all->len; i++)
        if (((const CodeModule *)capture.modules->all->pdata[i])->records)
            inspection_search(inspection, capture.modules->all->pdata[i]);
    capture_tell_gaps(&capture);
    if (capture_has_failed(&capture))
        return fail(error, "nothing was recorded");
    if (place && !suspect_line_check(&suspect, error))
        return false;

    g_auto(Approaches) approaches = approaches_of(inspection, length_asked(USUAL_PATHS));
    const InspectReport report = {&approaches, &capture.totals, capture.run, length_is_all()};
    if (invocation->json)
        json_write_line(stdout, json_inspection(&report));
    else
        inspection_print(&invocation->console, &report, source_line_text);
    return true;
}

const Command inspect_command = {
    .name = "inspect",
    .operands = "[-- COMMAND...]",
    .summary = "Which path leads to this suspicious line?",
    .details =
        "Runs an unmodified binary that was built with -g. The concrete path is the last branches before the line's\n"
        "last pass, or before the crash. Fuzzy paths are longer: each is joined from pieces of that length, and has\n"
        "the likelihood that a pass came that way.\n\n"
        "Examples:\n  footpath inspect --at parser.c:88 -- ./program input.txt\n"
        "  footpath inspect --pieces 40 -- ./crashes\n",
    .most_operands = G_MAXUINT,
    .takes_command = true,
    .options =
        (const GOptionEntry[]){
            {"at", 0, 0, G_OPTION_ARG_FILENAME, &place, "The line (wherever the program crashes)", "FILE:LINE"},
            {"pieces", 0, 0, G_OPTION_ARG_FILENAME, &levels_text, "Pieces in a fuzzy path (16)", "N"},
            {0},
        },
    .shared_options = {capture_options, length_options, remap_options},
    .run = inspect,
};
