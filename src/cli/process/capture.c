#include "cli/process/capture.h"

#include "base/file_names.h"
#include "base/intern.h"
#include "binary/binary.h"
#include "binary/instruction_set.h"
#include "capture/perf/file.h"
#include "capture/perf/live.h"
#include "capture/sources.h"
#include "cli/input/remap.h"
#include "cli/input/warnings.h"
#include "cli/process/child.h"
#include "cli/values.h"
#include "format/live_recorders.h"
#include "render/words.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum { LIVE_SOURCES = SOURCE_FILE, DRAIN_NS = 2000000, USUAL_DEPTH = 16, MOST_DEPTH = 256, MOST_PROBLEMS_NAMED = 5 };

static char *source_name, *period_text, *depth_text, *file_name;
static char **patterns, **binaries;

const GOptionEntry capture_options[] = {
    {"source", 0, 0, G_OPTION_ARG_FILENAME, &source_name, "Where records come from (the best that there is)",
     "traps|lbr|bts|emulate"},
    {"period", 0, 0, G_OPTION_ARG_FILENAME, &period_text, "Sample once in this many branches", "N"},
    {"depth", 0, 0, G_OPTION_ARG_FILENAME, &depth_text, "Branches in an emulated sample or a concrete path (16)", "N"},
    {"from", 0, 0, G_OPTION_ARG_FILENAME, &file_name, "Read what perf record -b wrote; - is standard input", "FILE"},
    {"binary", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &binaries, "A copy of a recorded binary that has moved", "FILE"},
    {"module", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &patterns, "Keep only these binaries (all but the system's)", "GLOB"},
    {0},
};

/* A copy stands in if it has the same name, or the build id that was recorded. */
static MachineCode *read_binary(const char *path, const char *build_id, GError **error)
{
    for (char **copy = binaries; copy && *copy; copy++) {
        g_autofree char *whole = file_resolve(*copy);
        if (files_share_name(*copy, path))
            return binary_read(whole, build_id, error);
        MachineCode *code = *build_id ? binary_read(whole, build_id, NULL) : NULL;
        if (code)
            return code;
    }
    return binary_read(path, build_id, error);
}

static void rename_files(Routine *routine)
{
    routine->at.file = routine->at.line ? input_renamed(routine->at.file) : routine->at.file;
    const char *built = NULL, *renamed = NULL;
    for (guint i = 0; i < routine->instructions->len; i++) {
        Instruction *instruction = &g_array_index(routine->instructions, Instruction, i);
        if (instruction->file != built) {
            built = instruction->file;
            renamed = built ? input_renamed(built) : NULL;
        }
        instruction->file = renamed;
    }
}

static MachineCode *read_code(const char *path, const char *build_id, GError **error)
{
    MachineCode *code = read_binary(path, build_id, error);
    for (guint i = 0; code && i < code->routines->len; i++)
        rename_files(code->routines->pdata[i]);
    return code;
}

static bool find_program(CodeModules *modules, const char *name, GError **error)
{
    g_autofree char *found = g_find_program_in_path(name);
    if (!found)
        return fail(error, "cannot run %s: %s", name,
                    g_strerror(strchr(name, '/') && !access(name, F_OK) ? EACCES : ENOENT));
    g_autofree char *path = file_resolve(found);
    modules->program = intern(path);
    return true;
}

bool capture_prepare(Capture *capture, const Invocation *invocation, GError **error)
{
    *capture = (Capture){.modules = code_modules_new(read_code), .depth = USUAL_DEPTH};
    capture->modules->patterns = patterns;
    if (!instruction_set.is_decoded)
        return fail(error,
                    "footpath decodes machine code only on x86-64, so this build for %s leaves that out\n"
                    "Build the program with footpath-cc or footpath-gcc.",
                    instruction_set.title);
    if (!file_name == !invocation->operand_count)
        return fail(error, "give a command to run, after --, or else a recording, with --from");
    if (file_name && (source_name || period_text))
        return fail(error, "--source and --period are for a command, and not for --from");
    if (binaries && !file_name)
        return fail(error, "--binary is for a recording that is read with --from");
    for (char **copy = binaries; copy && *copy; copy++)
        if (access(*copy, R_OK))
            return fail(error, "cannot read %s: %s", *copy, g_strerror(errno));
    return size_option("--depth", depth_text, 1, MOST_DEPTH, &capture->depth, error) &&
           (file_name || find_program(capture->modules, invocation->operands[0], error));
}

static bool read_file(Capture *capture, RecordSink sink, GError **error)
{
    const bool is_piped = g_str_equal(file_name, "-");
    FILE *file = fopen(is_piped ? "/dev/stdin" : file_name, "rbe");
    if (!file)
        return fail(error, "cannot read %s: %s", file_name, g_strerror(errno));
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    progress_begin("reading %s", file_name);
    const bool is_read = perf_file_read(file, is_piped ? "standard input" : file_name, capture->modules, sink,
                                        &capture->totals, warnings, error);
    fclose(file);
    progress_end();
    for (guint i = 0; i < warnings->len; i++)
        say("%s", (const char *)warnings->pdata[i]);
    return is_read;
}

static bool suits_options(RecordSource source, const RecordRequest *request, GError **error)
{
    if (source == SOURCE_TRAPS && !request->sink.range)
        return fail(error, "traps say what ran, and not in which order\nUse --source emulate.");
    if (source == SOURCE_TRAPS && request->period)
        return fail(error, "traps see every branch, and so take no --period");
    if (source == SOURCE_BTS && request->period)
        return fail(error, "bts records every branch, and so takes no --period");
    if (source == SOURCE_LBR && request->period && request->period < SHORTEST_LBR_PERIOD)
        return fail(error, "--period must be at least %d for lbr", SHORTEST_LBR_PERIOD);
    if (depth_text && request->sink.range && (source != SOURCE_EMULATE || !request->period))
        return fail(error, "--depth is that of an emulated sample: give --source emulate and --period too");
    return true;
}

static Recorder *open_recorder(const RecordRequest *request, const RecordSource *best_first, GError **error)
{
    unsigned named = 0;
    if (!choice_option("--source", source_name, record_source_names, LIVE_SOURCES, &named, error))
        return NULL;
    if (source_name)
        return suits_options(named, request, error) ? recorder_open(named, request, error) : NULL;
    g_autoptr(GError) first_problem = NULL;
    for (unsigned i = 0; best_first[i] != SOURCE_FILE; i++) {
        const bool is_usual =
            best_first[i] == SOURCE_EMULATE || (best_first[i] == SOURCE_TRAPS && !period_text && !depth_text);
        GError **problem = is_usual && !first_problem ? &first_problem : NULL;
        Recorder *recorder =
            suits_options(best_first[i], request, problem) ? recorder_open(best_first[i], request, problem) : NULL;
        if (recorder) {
            say("using --source %s, the best that this machine has", record_source_names[best_first[i]]);
            return recorder;
        }
    }
    g_propagate_error(error, g_steal_pointer(&first_problem));
    return NULL;
}

typedef struct {
    Capture *capture;
    Recorder *recorder;
    RecordSink sink;
    int descriptor; /* A timer; or for a recorder that traces, where readers ask. */
} Draining;

static void drain(void *context)
{
    const Draining *draining = context;
    uint64_t ticks = 0;
    if (!draining->recorder->reap && read(draining->descriptor, &ticks, sizeof ticks) > 0)
        draining->recorder->drain(draining->recorder);
}

static void answer_reader(void *context)
{
    const Draining *draining = context;
    const int line = accept4(draining->descriptor, NULL, NULL, SOCK_CLOEXEC);
    if (line < 0)
        return;
    draining->recorder->drain(draining->recorder);
    draining->capture->totals = draining->recorder->totals;
    draining->capture->save(draining->capture, draining->sink.context);
    close(line);
}

static void start_tracing(void *context, pid_t child)
{
    ((const Draining *)context)->recorder->start(((const Draining *)context)->recorder, child);
}

static bool reap(void *context, int *status)
{
    return ((const Draining *)context)->recorder->reap(((const Draining *)context)->recorder, status);
}

static void run_recorded(Capture *capture, Recorder *recorder, RecordSink sink, bool output_to_stderr)
{
    const bool traces = recorder->reap;
    Draining draining = {capture, recorder, sink,
                         traces ? live_recorder_open(capture->folder)
                                : timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)};
    if (!traces)
        timerfd_settime(draining.descriptor, 0, &(struct itimerspec){{0, DRAIN_NS}, {0, DRAIN_NS}}, NULL);
    sigset_t signals;
    sigprocmask(SIG_BLOCK, NULL, &signals);
    Run *run = capture->run;
    const ChildMonitor monitor = {
        draining.descriptor,           &draining,           traces ? answer_reader : drain, drain,
        traces ? start_tracing : NULL, traces ? reap : NULL};
    child_run_in(recorder->environment, recorder->command, output_to_stderr, &monitor, run);
    if (traces)
        live_recorder_close(capture->folder, draining.descriptor);
    else
        close(draining.descriptor);
    recorder->finish(recorder, run->ending == ENDED_BY_SIGNAL ? run->process : 0);
    sigprocmask(SIG_SETMASK, &signals, NULL);
}

bool capture_take(Capture *capture, const Invocation *invocation, RecordSink sink, const RecordSource *best_first,
                  GError **error)
{
    if (file_name && depth_text && sink.range)
        return fail(error, "--depth is that of an emulated sample, and not for --from");
    if (file_name)
        return read_file(capture, sink, error);
    unsigned period = 0;
    if (!size_option("--period", period_text, 1, G_MAXINT, &period, error))
        return false;
    g_autofree char *plugin = file_beside_program(EMULATOR_PLUGIN_FROM_BINARY);
    const RecordRequest request = {invocation->operands, plugin, period, capture->depth, capture->modules, sink};
    g_autoptr(Recorder) recorder = open_recorder(&request, best_first, error);
    if (!recorder)
        return false;
    capture->run = child_describe(invocation->operands, "");
    run_recorded(capture, recorder, sink, invocation->json);
    capture->totals = recorder->totals;
    code_modules_drop_launcher(capture->modules);
    return true;
}

static const char *source_newer_than(const MachineCode *code)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < code->routines->len; i++) {
        const Position at = ((const Routine *)code->routines->pdata[i])->at;
        if (at.line && g_hash_table_add(seen, (void *)at.file) && file_modified_ns(at.file) > code->modified_ns)
            return at.file;
    }
    return NULL;
}

static void tell_of_lines(const MachineCode *code)
{
    const char *binary = file_for_display(code->path), *newer = source_newer_than(code);
    g_autofree char *functions = counted(code->shadowed, "function");
    if (code->shadowed)
        say("%s has no usable lines for %s: those of code that the linker dropped lie over them\n"
            "Link with -no-pie, or without --gc-sections.",
            binary, functions);
    else if (!code->has_lines)
        say("%s has no source lines, so its code goes by symbol or address\nBuild with -g, or install its debug file.",
            binary);
    if (code->is_optimised)
        say("%s is optimised, so its lines are " OF_OPTIMISED_LINES, binary);
    if (newer)
        say("%s is newer than %s, so its lines may have moved", file_for_display(newer), binary);
}

static void tell_of_modules(const CodeModules *modules)
{
    guint problems = 0, kept = 0;
    for (guint i = 0; i < modules->all->len; i++) {
        CodeModule *module = modules->all->pdata[i];
        const MachineCode *code = module->records ? code_of_module(modules, module) : NULL;
        g_autofree char *records = counted(module->records, "record");
        kept += module->is_kept;
        if (module->is_kept && module->records && !code && ++problems <= MOST_PROBLEMS_NAMED)
            say("%s\nIts %s cannot be decoded.%s", module->problem, records,
                file_name ? " --binary names a copy of the right one." : "");
        if (code)
            tell_of_lines(code);
    }
    if (problems > MOST_PROBLEMS_NAMED)
        say("nor can those of %u more binaries; --json lists them", problems - MOST_PROBLEMS_NAMED);
    if (patterns && !kept)
        say("--module matches no binary that was loaded");
}

bool capture_has_failed(const Capture *capture)
{
    bool has_records = false;
    for (guint i = 0; i < capture->modules->all->len; i++) {
        const CodeModule *module = capture->modules->all->pdata[i];
        has_records |= module->is_kept && module->records;
    }
    return capture->totals.unfollowed && !has_records;
}

void capture_tell_gaps(const Capture *capture)
{
    const RecordTotals *totals = &capture->totals;
    tell_of_modules(capture->modules);
    say_count(totals->lost_samples, "the kernel lost ", "sample", "\nUse a longer period.");
    say_count(totals->source == SOURCE_EMULATE ? totals->lost : 0, "the emulator lost records ", "time",
              ", for lack of room or of /proc");
    say_count(totals->throttles, "the kernel throttled the sampling ", "time", "\nUse a longer period.");
    say_count(totals->malformed, "left out ", "malformed record", "");
    say_count(totals->unmapped, "no mapping is known for ", "record", "");
    for (guint i = 0; i < capture->modules->unfollowed->len; i++)
        say("%s", (const char *)capture->modules->unfollowed->pdata[i]);
    say_count(totals->source == SOURCE_EMULATE ? totals->unfollowed : 0, "the emulator could not follow ", "program",
              ", which ran unrecorded");
    say_count(totals->still_running, "the command left ", "thread",
              " running, and the rest of what that does is not recorded");
    if (totals->is_filtered)
        say("it was recorded with a branch filter, so no fall-through can be inferred\nRecord with perf record -b.");
    const Run *run = capture->run;
    if (run && totals->source == SOURCE_EMULATE && run->ending == ENDED_BY_SIGNAL && run->status == SIGILL)
        say("SIGILL may be the emulator's: it lacks some instructions, such as AVX-512\nBuild without -march=native.");
}

void capture_clear(Capture *capture)
{
    g_clear_pointer(&capture->modules, code_modules_free);
    g_clear_pointer(&capture->run, run_free);
}
