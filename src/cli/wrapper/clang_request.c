#include "cli/wrapper/clang_request.h"

#include "base/intern.h"
#include "base/keywords.h"
#include "cli/wrapper/gcc_flags.h"
#include "cli/wrapper/request.h"
#include "target/target.h"

#include <sys/stat.h>

/* What is settled only by the end of the line: the last of several wins, as it does for clang. */
typedef struct {
    const char *width, *triple, *language;
    bool tracks_data_flow, needs_lines;
} LateOptions;

static const char *value_of(const Argument *argument)
{
    return argument->value_count ? argument->values[0] : "";
}

static bool has_value(const Argument *argument, const char *value)
{
    for (size_t i = 0; i < argument->value_count; i++)
        if (g_str_equal(argument->values[i], value))
            return true;
    return false;
}

static void read_action(Request *request, const Argument *argument)
{
    const char *option = argument->option;
    if (IS_ONE_OF(option, "-c", "-S", "-r", "--emit-static-lib"))
        request->links = false;
    else if (argument->chooses_action || argument->kind == ARGUMENT_UNFINISHED ||
             IS_ONE_OF(option, "-M", "-MM", "--analyze", "-emit-ast", "-fmodule-header", "-fmodule-header="))
        request->makes_code = request->links = false;
    request->is_unfinished |= argument->kind == ARGUMENT_UNFINISHED;
    request->only_preprocesses |= g_str_equal(option, "-E");
    request->links_statically |= IS_ONE_OF(option, "-static", "-static-pie");
    request->links_partly |= g_str_equal(option, "-r");
    if (IS_ONE_OF(option, "-nostdlib", "-nodefaultlibs", "-nolibc"))
        request->drops_libc = option;
    request->names_libc |= (g_str_equal(option, "-l") && has_value(argument, "c")) || has_value(argument, "-lc");
}

static void read_linker_words(Request *request, const Argument *argument)
{
    request->has_inputs = true;
    for (size_t i = 0; IS_ONE_OF(argument->option, "-Wl,", "-Xlinker") && i < argument->value_count; i++) {
        g_ptr_array_add(request->inputs, (void *)argument->values[i]);
        if (IS_ONE_OF(argument->values[i], "-r", "-i", "-Ur", "-relocatable", "--relocatable")) {
            request->links = false;
            request->links_partly = true;
        }
    }
}

static void read_path_option(Request *request, const Argument *argument)
{
    const bool maps = IS_ONE_OF(argument->option, "-ffile-prefix-map=", "-fcoverage-prefix-map=");
    if (!maps && !IS_ONE_OF(argument->option, "-ffile-compilation-dir=", "-fcoverage-compilation-dir="))
        return;
    g_autofree char *option = g_strconcat(maps ? "prefix-map=" : "compilation-dir=", value_of(argument), NULL);
    g_ptr_array_add(request->for_plugin, (void *)intern(option));
    request->moves_paths = true;
}

static void read_target_option(LateOptions *late, const Argument *argument)
{
    const char *option = argument->option;
    if (IS_ONE_OF(option, "-m16", "-m32", "-mx32", "-m64"))
        late->width = option;
    else if (g_str_equal(option, "--target="))
        late->triple = value_of(argument);
    else if (g_str_equal(option, "-x"))
        late->language = value_of(argument);
    else if (g_str_equal(option, "-fsanitize=") && has_value(argument, "dataflow"))
        late->tracks_data_flow = true;
    else if (g_str_equal(option, "-fno-sanitize=") && (has_value(argument, "dataflow") || has_value(argument, "all")))
        late->tracks_data_flow = false;
}

static void read_lto_option(Request *request, const Argument *argument)
{
    const char *option = argument->option;
    if (IS_ONE_OF(option, "-flto=", "-fno-lto"))
        request->has_full_lto = argument->value_count && !has_value(argument, "thin");
    request->needs_early_code |= g_str_equal(option, "-ffat-lto-objects") || g_str_has_prefix(option, "-fsanitize");
    request->may_link_bitcode |= g_str_equal(option, "-flto=") ||
                                 (IS_ONE_OF(option, "-fuse-ld=", "--ld-path=") && strstr(value_of(argument), "lld"));
}

/* These need lines in the IR without asking for debug info, and clang's own setting for them serves us too. */
static bool tracks_lines(const char *option)
{
    return g_str_has_prefix(option, "-Rpass") || g_str_has_prefix(option, "-fsave-optimization-record") ||
           g_str_has_prefix(option, "-fprofile-sample-use") ||
           IS_ONE_OF(option, "-coverage", "-ftest-coverage", "-fprofile-arcs");
}

static void read_option(Request *request, LateOptions *late, const Argument *argument)
{
    const char *option = argument->option;
    read_action(request, argument);
    read_path_option(request, argument);
    read_target_option(late, argument);
    read_lto_option(request, argument);
    if (argument->is_for_linker)
        read_linker_words(request, argument);
    if (argument->sets_debug_level || g_str_equal(option, "-gmodules"))
        request->has_debug_info = !IS_ONE_OF(option, "-g0", "-ggdb0");
    late->needs_lines |= tracks_lines(option);
    request->names_system |=
        IS_ONE_OF(option, "--sysroot=", "--gcc-toolchain=", "--gcc-install-dir=", "--config=", "-B", "-nostdlib",
                  "-nostdinc", "-ffreestanding");
    if (g_str_equal(option, "-o")) {
        request->output = has_value(argument, "-") ? NULL : value_of(argument);
        request->is_feature_test |= names_feature_test(value_of(argument));
    }
}

static bool is_header(const char *path, const char *language)
{
    const char *dot = strrchr(path, '.');
    if (language && !g_str_equal(language, "none"))
        return g_str_has_suffix(language, "-header");
    return dot && IS_ONE_OF(dot, ".h", ".hh", ".hpp", ".hxx", ".H");
}

static bool check_target(const Request *request, LateOptions late, GError **error)
{
    if (!request->has_inputs || !request->makes_code)
        return true;
    if (late.width && !g_str_equal(late.width, "-m64"))
        return fail(error, "%s is not supported: footpath builds only for x86-64 and AArch64 Linux", late.width);
    if (late.triple && !target_named(late.triple))
        return fail(error,
                    "the target %s is not supported: footpath builds only for x86-64 and AArch64 Linux with glibc",
                    late.triple);
    return !late.tracks_data_flow ||
           fail(error, "-fsanitize=dataflow is not supported: it changes how probes would call their runtime");
}

/* GCC takes a number of jobs here. */
static const char *for_clang(const char *flag)
{
    return g_str_has_prefix(flag, "-flto=") && g_ascii_isdigit(flag[strlen("-flto=")]) ? "-flto" : flag;
}

static bool is_stream(const char *input)
{
    struct stat status;
    return g_str_equal(input, "-") || (!stat(input, &status) && !S_ISREG(status.st_mode));
}

static void read_input(Request *request, const LateOptions *late, const char *input)
{
    g_ptr_array_add(request->inputs, (void *)input);
    *(is_header(input, late->language) ? &request->precompiles : &request->has_inputs) = true;
    request->is_feature_test |= names_feature_test(input);
    request->reads_stream |= is_stream(input);
    request->names_libc |= g_str_has_suffix(input, "/libc.a");
}

/* clang's table takes any warning, and any value, and refuses them only later. */
static bool is_dropped(const Argument *argument)
{
    if (g_str_equal(argument->option, "--param"))
        return !g_str_has_prefix(value_of(argument), "ssp-buffer-size=");
    const char *word = argument->words[0];
    return is_gcc_only(word) &&
           (argument->kind == ARGUMENT_REFUSED || word[1] == 'W' || g_str_equal(argument->option, "-mfpmath="));
}

static void route(Request *request, const Argument *argument)
{
    /* These split a compilation into processes, and the plugin needs one that sees both the macros and the IR. */
    if (g_str_equal(argument->option, "-save-temps="))
        request->save_temps = argument->words[0];
    if (IS_ONE_OF(argument->option, "-save-temps=", "-no-integrated-cpp"))
        return;
    GPtrArray *list = is_dropped(argument) ? request->dropped : request->for_clang;
    /* Our own flags must follow the user's, and clang could not open a file whose name starts with a dash anyway. */
    for (size_t i = g_str_equal(argument->option, "--"); i < argument->word_count; i++)
        g_ptr_array_add(list, (void *)(i ? argument->words[i] : for_clang(argument->words[i])));
}

bool request_read(Request *request, const Argument *arguments, size_t count, GError **error)
{
    *request = request_new();
    LateOptions late = {0};
    for (const Argument *argument = arguments; argument < arguments + count; argument++) {
        if (g_str_has_prefix(argument->words[0], OWN_PREFIX)) {
            if (!request_read_own_flag(request, argument->words[0], error))
                return false;
            continue;
        }
        route(request, argument);
        if (argument->kind == ARGUMENT_INPUT || g_str_equal(argument->option, "--"))
            for (size_t i = 0; i < argument->value_count; i++)
                read_input(request, &late, argument->values[i]);
        else
            read_option(request, &late, argument);
    }
    request->has_debug_info |= late.needs_lines;
    request->target = late.triple ? target_named(late.triple) : NULL;
    return check_target(request, late, error) && request_check_settings(request, error);
}
