#include "render/json/check.h"
#include "cli/input/chosen_runs.h"
#include "cli/input/remap.h"
#include "cli/input/selection.h"
#include "cli/process/child.h"
#include "cli/process/watch.h"
#include "format/folder/folder.h"
#include "format/run_records.h"
#include "render/text/check.h"
#include "render/words.h"

enum { USUAL_LENGTH = 5 };

static char *per_call;
static gboolean watching;

typedef struct {
    Expression *expression;
    Automaton *automaton;
    Traces *traces;
    Alphabet *alphabet;
    Checker *checker;
    bool has_function;      /* The checker knows which one --per-call means. */
    GError *function_error; /* Why it does not. */
} ProtocolCheck;

static void check_clear(ProtocolCheck *check)
{
    g_clear_pointer(&check->traces, traces_free);
    g_clear_pointer(&check->checker, checker_free);
    g_clear_pointer(&check->alphabet, alphabet_free);
    g_clear_pointer(&check->automaton, automaton_free);
    g_clear_pointer(&check->expression, expression_free);
    g_clear_error(&check->function_error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProtocolCheck, check_clear)

/* The caret goes between what is wrong and what to do. */
static bool fail_at(const char *expression, size_t fault, const GError *problem, GError **error)
{
    g_autofree char *caret = caret_under(expression, fault);
    const int first_line = (int)strcspn(problem->message, "\n");
    return fail(error, "%.*s\n%s%s", first_line, problem->message, caret, problem->message + first_line);
}

static bool compile(ProtocolCheck *check, const char *text, GError **error)
{
    g_autoptr(GError) problem = NULL;
    size_t fault = 0;
    check->expression = expression_parse(text, &fault, &problem);
    if (!check->expression)
        return fail_at(text, fault, problem, error);
    check->automaton = automaton_new(check->expression, error);
    return check->automaton;
}

static void start_checker(ProtocolCheck *check)
{
    check->alphabet = alphabet_new(check->expression, check->traces->profile);
    check->checker = checker_new(check->expression, check->automaton, check->alphabet, per_call);
    traces_begin(check->traces, checker_sink(check->checker));
}

static void find_function(ProtocolCheck *check, const Profile *profile)
{
    g_autoptr(Project) project = project_new(profile);
    g_clear_error(&check->function_error);
    const FunctionProfile *profiled = select_one(project, per_call, &check->function_error);
    if (profiled)
        checker_set_function(check->checker, profiled);
    check->has_function = profiled;
}

static bool verify_names(const ProtocolCheck *check, GError **error)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) problem = NULL;
    size_t fault = 0;
    if (!alphabet_verify(check->alphabet, notes, &fault, &problem))
        return fail_at(check->expression->text, fault, problem, error);
    if (check->function_error)
        return fail(error, "%s", check->function_error->message);
    for (guint i = 0; i < notes->len; i++)
        say("%s", (char *)notes->pdata[i]);
    return true;
}

static bool open_data(ProtocolCheck *check, Invocation *invocation, GError **error)
{
    if (invocation->operand_count > 2 || child_has_folder())
        return fail(error, "%s\nSee footpath check --help.",
                    child_has_folder()
                        ? "--output is for --watch"
                        : "check takes one EXPRESSION, in quotes, and one DATA; a COMMAND needs --watch");
    check->traces = traces_open(invocation, 1, error);
    if (!check->traces)
        return false;
    start_checker(check);
    if (per_call)
        find_function(check, check->traces->profile);
    return true;
}

/* The traces' own profile learns of units, but not of the builds that say which of them are the newest. */
static void on_new_code(void *context)
{
    ProtocolCheck *check = context;
    g_autoptr(Profile) profile =
        per_call && !check->has_function ? data_read_without_traces(check->traces->folder->folder, NULL) : NULL;
    if (profile)
        find_function(check, profile);
}

static void on_stop(void *context, uint32_t pid, CheckProgress news)
{
    const ProtocolCheck *check = context;
    const Console console = console_for(stderr);
    check_print_violation(&console, checker_result(check->checker), news.violation, length_is_all());
    g_autoptr(GError) problem = NULL;
    if (!verify_names(check, &problem))
        say("so far, %s", problem->message);
    g_autofree char *steps = counted(news.steps_since, "step"), *late = g_strconcat(steps, " after this", NULL);
    const EventKind kind = news.violation->offender.event->kind;
    const bool is_before = news.violation->cause == CAUSE_CALL && kind == EVENT_LIBRARY_CALL;
    say("process %u is stopped %s\nTo look:  gdb -p %u\nTo go on: kill -CONT %u\nTo end it: kill -KILL %u", pid,
        news.steps_since ? late
        : is_before      ? "just before this call"
                         : "here",
        pid, pid, pid);
}

static bool has_threads_of(const Traces *traces, const Run *run)
{
    const GPtrArray *threads = traces->folder->threads;
    for (guint i = 0; i < threads->len; i++)
        if (((const ThreadFiles *)threads->pdata[i])->info.run == run->id)
            return true;
    return false;
}

static bool record_end(const ProtocolCheck *check, const Run *run, const char *program, GError **error)
{
    g_autoptr(GError) problem = NULL;
    if (!run_record_end(check->traces->folder->folder, run, program, &problem))
        say("%s", problem->message);
    g_autofree char *ending = ending_text(run->ending == ENDED_BY_SIGNAL, run->status);
    if (run->status)
        say("%s %s", program, ending);
    return has_threads_of(check->traces, run) ||
           fail(error, "%s ran no traced code\nBuild with CC=footpath-cc and --footpath-mode=trace.", program);
}

static bool run_watched(ProtocolCheck *check, const Invocation *invocation, GError **error)
{
    char **command = invocation->operands + 1;
    command += *command && g_str_equal(*command, "--");
    if (!*command)
        return fail(error, "--watch needs a command\nfootpath check EXPRESSION --watch -- COMMAND...");
    if (runs_wanted())
        return fail(error, "--watch checks the run that it starts, and so takes no --run");
    g_autofree char *folder = child_choose_folder();
    g_autoptr(Run) run = child_describe(command, "");
    if (!run_record_begin(folder, run, error))
        return false;
    check->traces = traces_open_folder(folder, error);
    if (!check->traces)
        return false;
    start_checker(check);
    checker_set_run(check->checker, run->id);
    child_set_environment(folder, run);
    const Watch watch = {check->traces, check->checker, check, on_new_code, on_stop};
    return watch_command(&watch, command, invocation->json, run, error) && record_end(check, run, *command, error);
}

static void tell_what_is_unchecked(const CheckResult *result)
{
    const char *scope = per_call ? "call" : "thread";
    say_count(result->threads_with_gaps, "steps are missing from ", "thread",
              ", as before a flight recorder's window; those were not checked");
    say_count(result->threads_cut, "the trace stops early for ", "thread", "; the rest was not checked");
    say_count(result->threads_running, "the program is still running, so the end of ", "thread", " was not checked");
    say_count(result->taken_up, "the start of ", scope, " is out of sight, so the protocol may be in any state there");
    say_count(result->left_open, "the protocol is unfinished where the trace loses sight of ", scope,
              ", which is no violation");
}

static void conclude(const CheckResult *result, Invocation *invocation)
{
    if (invocation->json)
        check_write_json(stdout, result, length_asked(G_MAXUINT));
    else
        check_print(&invocation->console, result, length_asked(USUAL_LENGTH), length_is_all());
    fflush(stdout);
    tell_what_is_unchecked(result);
    if (!result->matched)
        check_failed(invocation, per_call && !result->scopes
                                     ? "nothing was checked: the trace has no call of that function"
                                     : "nothing was checked: no call or point that the expression names was reached");
    if (result->violation_count)
        invocation->status = MAX(invocation->status, EXIT_CHECK_FAILED);
}

static bool check_protocol(Invocation *invocation, GError **error)
{
    g_auto(ProtocolCheck) check = {0};
    if (!compile(&check, invocation->operands[0], error) ||
        !(watching ? run_watched(&check, invocation, error) : open_data(&check, invocation, error)) ||
        !verify_names(&check, error))
        return false;
    progress_begin("checking");
    traces_finish(check.traces, invocation);
    conclude(checker_result(check.checker), invocation);
    return true;
}

const Command check_command = {
    .name = "check",
    .operands = "EXPRESSION [DATA | --watch -- COMMAND...]",
    .summary = "Did the calls follow this protocol?",
    .details =
        "EXPRESSION has names of functions, the program's or a library's, and FILE:LINE points, side by side or\n"
        "with | * + ? ( ). Other calls are ignored. Each thread's whole sequence must match. It exits with 1 after\n"
        "a violation, or if nothing matched. The program must be built with --footpath-mode=trace.\n\n"
        "Examples:\n  footpath check '(fopen (fread|fwrite)* fclose)*'\n"
        "  footpath check 'lock queue.c:88* unlock' --per-call enqueue\n"
        "  footpath check '(lock unlock)*' --watch -- ./server\n",
    .fewest_operands = 1,
    .most_operands = G_MAXUINT,
    .options =
        (const GOptionEntry[]){
            {"per-call", 0, 0, G_OPTION_ARG_FILENAME, &per_call, "Check each call of this function, not each thread",
             "FUNCTION"},
            {"watch", 0, 0, G_OPTION_ARG_NONE, &watching,
             "Run COMMAND, and at the first violation suspend it for a debugger and wait", NULL},
            {0},
        },
    .shared_options = {folder_options, length_options, trace_options, run_options, remap_options},
    .needs = HOLDS_ORDER,
    .run = check_protocol,
};
