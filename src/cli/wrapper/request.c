#include "cli/wrapper/request.h"

#include "cli/wrapper/gcc_flags.h"
#include "model/error.h"
#include "model/map.h"

#include <fnmatch.h>
#include <sys/stat.h>

#define OWN_PREFIX "--footpath-"

static bool takes_next_argument(const char *flag)
{
    return IS_ONE_OF(flag, "-o", "-x", "-D", "-U", "-I", "-L", "-l", "-B", "-F", "-T", "-u", "-e", "-z", "-A", "-MF",
                     "-MT", "-MQ", "-MJ", "-include", "-include-pch", "-imacros", "-isystem", "-iquote", "-idirafter",
                     "-iprefix", "-iwithprefix", "-iwithprefixbefore", "-isysroot", "-imultilib", "-ivfsoverlay",
                     "--sysroot", "-Xlinker", "-Xclang", "-Xassembler", "-Xpreprocessor", "-Xanalyzer", "-mllvm",
                     "-target", "--param", "--config", "--output", "-resource-dir", "-dumpdir", "-rpath",
                     "--serialize-diagnostics", "-working-directory");
}

static bool names_feature_test(const char *path)
{
    static const char *const patterns[] = {
        "*/conftest.[cC]*",    "*/CMakeFiles/CMakeTmp/*",    "*/CMakeFiles/CMakeScratch/*",
        "*/CMakeFiles/cmTC_*", "*/CMakeFiles/*/CompilerId*", "*/meson-private/*",
    };
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (!fnmatch(patterns[i], absolute, 0))
            return true;
    return false;
}

static bool read_own_flag(Request *request, const char *flag, GError **error)
{
    const char *option = flag + strlen(OWN_PREFIX), *equals = strchr(option, '=');
    const bool is_filter = (g_str_has_prefix(option, "include=") || g_str_has_prefix(option, "exclude=")) && equals[1];
    if (g_str_equal(option, "help")) {
        request->wants_help = true;
    } else if (g_str_equal(option, "version")) {
        request->wants_version = true;
    } else if (is_filter || g_str_equal(option, "no-bitcode") || settings_read(&request->settings, option, error)) {
        g_ptr_array_add(request->for_plugin, (void *)option);
    } else {
        g_prefix_error(error, "%s: ", flag);
        return false;
    }
    return true;
}

static bool check_settings(const Request *request, GError **error)
{
    const char *profile = request->settings.profile;
    if (!settings_check(&request->settings, error))
        return false;
    if (!profile || !request->has_inputs || !request->makes_code || g_file_test(profile, G_FILE_TEST_EXISTS))
        return true;
    g_autofree char *absolute = g_canonicalize_filename(profile, NULL);
    return fail(error, "--footpath-profile: %s does not exist%s", absolute,
                g_path_is_absolute(profile) ? "" : "\nA build that changes directory needs an absolute path.");
}

static bool is_supported_target(const char *triple)
{
    return g_str_has_prefix(triple, "x86_64-") &&
           (g_str_has_suffix(triple, "-linux") || g_str_has_suffix(triple, "-linux-gnu"));
}

/* The last of several wins, as it does for clang. */
typedef struct {
    const char *width, *triple;
    bool tracks_data_flow;
} Target;

static void read_flag(Request *request, Target *target, const char *flag, const char *value)
{
    if (IS_ONE_OF(flag, "-E", "-M", "-MM", "-fsyntax-only", "--preprocess", "--precompile", "--analyze"))
        request->makes_code = request->links = false;
    else if (IS_ONE_OF(flag, "-c", "-S", "-r", "--compile", "--assemble", "--emit-static-lib"))
        request->links = false;
    else if (IS_ONE_OF(flag, "-static", "--static", "-static-pie"))
        request->links_statically = true;
    else if (IS_ONE_OF(flag, "-g0", "-ggdb0"))
        request->has_debug_info = false;
    else if (IS_ONE_OF(flag, "-g", "-g1", "-g2", "-g3", "-gfull", "-gused", "-gmlt", "-glldb", "-gsce", "-gdbx",
                       "-gmodules", "--debug") ||
             g_str_has_prefix(flag, "-ggdb") || g_str_has_prefix(flag, "-gline-") || g_str_equal(flag, "-gdwarf") ||
             g_str_has_prefix(flag, "-gdwarf-"))
        request->has_debug_info = true;
    else if (IS_ONE_OF(flag, "-m16", "-m32", "-mx32", "-m64"))
        target->width = flag;
    else if (g_str_equal(flag, "-target") || g_str_has_prefix(flag, "--target="))
        target->triple = value ? value : flag + strlen("--target=");
    else if (g_str_equal(flag, "-fsanitize=dataflow"))
        target->tracks_data_flow = true;
    else if (g_str_has_prefix(flag, "-ffile-prefix-map=") || g_str_has_prefix(flag, "-fcoverage-prefix-map="))
        g_ptr_array_add(request->for_plugin, strstr(flag, "prefix-map="));
    else if (g_str_has_prefix(flag, "-l"))
        request->has_inputs = true;
    else if (g_str_equal(flag, "-o") && value)
        request->is_feature_test |= names_feature_test(value);
}

static void read_lto_flag(Request *request, const char *flag)
{
    if (g_str_has_prefix(flag, "-flto=") || IS_ONE_OF(flag, "-flto", "-fno-lto"))
        request->has_full_lto = !IS_ONE_OF(flag, "-flto=thin", "-fno-lto");
    request->needs_early_code |= g_str_equal(flag, "-ffat-lto-objects") || g_str_has_prefix(flag, "-fsanitize");
    request->links_partly |= g_str_equal(flag, "-r");
    request->may_link_bitcode |= g_str_has_prefix(flag, "-flto") || strstr(flag, "lld");
}

/* These need lines in the IR without asking for debug info, and clang's own setting for them serves us too. */
static bool tracks_lines(const char *flag)
{
    return g_str_has_prefix(flag, "-Rpass") || g_str_has_prefix(flag, "-fsave-optimization-record") ||
           g_str_has_prefix(flag, "-fprofile-sample-use") ||
           IS_ONE_OF(flag, "--coverage", "-coverage", "-ftest-coverage", "-fprofile-arcs");
}

static bool is_header(const char *path, const char *language)
{
    const char *dot = strrchr(path, '.');
    if (language && !g_str_equal(language, "none"))
        return g_str_has_suffix(language, "-header");
    return dot && IS_ONE_OF(dot, ".h", ".hh", ".hpp", ".hxx", ".H");
}

static bool check_target(const Request *request, Target target, GError **error)
{
    if (!request->has_inputs || !request->makes_code)
        return true;
    if (target.width && !g_str_equal(target.width, "-m64"))
        return fail(error, "%s is not supported: footpath builds only for x86-64 Linux", target.width);
    if (target.triple && !is_supported_target(target.triple))
        return fail(error, "the target %s is not supported: footpath builds only for x86-64 Linux with glibc",
                    target.triple);
    return !target.tracks_data_flow ||
           fail(error, "-fsanitize=dataflow is not supported: it changes how probes would call their runtime");
}

/* GCC takes a number of jobs here. */
static const char *for_clang(const char *flag)
{
    return g_str_has_prefix(flag, "-flto=") && g_ascii_isdigit(flag[strlen("-flto=")]) ? "-flto" : flag;
}

static bool saves_temps(const char *flag)
{
    return IS_ONE_OF(flag, "-save-temps", "--save-temps") || g_str_has_prefix(flag, "-save-temps=") ||
           g_str_has_prefix(flag, "--save-temps=");
}

static bool is_stream(const char *input)
{
    struct stat status;
    return g_str_equal(input, "-") || (!stat(input, &status) && !S_ISREG(status.st_mode));
}

static bool route(Request *request, const char *word, const char *value, GError **error)
{
    if (g_str_has_prefix(word, OWN_PREFIX))
        return read_own_flag(request, word, error);
    /* Our own flags must follow the user's, and clang could not open a file whose name starts with a dash anyway. */
    if (g_str_equal(word, "--"))
        return true;
    /* These split a compilation into processes, and the plugin needs one that sees both the macros and the IR. */
    if (saves_temps(word))
        request->save_temps = word;
    if (saves_temps(word) || IS_ONE_OF(word, "-no-integrated-cpp", "--no-integrated-cpp"))
        return true;
    GPtrArray *list = is_gcc_only(word) || g_str_equal(word, "--param") ? request->dropped : request->for_clang;
    g_ptr_array_add(list, (void *)for_clang(word));
    if (value)
        g_ptr_array_add(list, (void *)value);
    return true;
}

bool request_read(Request *request, const GPtrArray *arguments, GError **error)
{
    *request = (Request){g_ptr_array_new(), g_ptr_array_new(),  g_ptr_array_new(), g_ptr_array_new(),
                         default_settings,  .makes_code = true, .links = true};
    Target target = {0};
    const char *language = NULL;
    bool needs_lines = false;
    for (guint i = 0; i < arguments->len; i++) {
        const char *word = arguments->pdata[i];
        const char *value = takes_next_argument(word) && i + 1 < arguments->len ? arguments->pdata[++i] : NULL;
        if (!route(request, word, value, error))
            return false;
        if (word[0] == '-' && word[1]) {
            read_flag(request, &target, word, value);
            read_lto_flag(request, for_clang(word));
            needs_lines |= tracks_lines(word);
            language = g_str_has_prefix(word, "-x") ? (value ? value : word + 2) : language;
        } else {
            g_ptr_array_add(request->inputs, (void *)word);
            request->has_inputs |= !is_header(word, language);
            request->is_feature_test |= names_feature_test(word);
            request->reads_stream |= is_stream(word);
        }
    }
    request->has_debug_info |= needs_lines;
    return check_target(request, target, error) && check_settings(request, error);
}

void request_clear(Request *request)
{
    g_ptr_array_unref(request->for_clang);
    g_ptr_array_unref(request->for_plugin);
    g_ptr_array_unref(request->dropped);
    g_ptr_array_unref(request->inputs);
}
