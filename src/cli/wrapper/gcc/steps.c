#include "cli/wrapper/gcc/steps.h"

#include "base/file_names.h"
#include "base/keywords.h"
#include "cli/wrapper/file_search.h"
#include "cli/wrapper/runtime_folder.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define ADD(arguments, ...) g_ptr_array_add(arguments, g_strconcat(__VA_ARGS__, NULL))

void become(char **command)
{
    execvp(*command, command);
    fprintf(stderr, WRAPPER_NAME ": error: cannot run %s: %s\n", *command, g_strerror(errno));
    exit(EXIT_CANNOT_RUN);
}

static bool has(char **command, const char *word)
{
    return g_strv_contains((const char *const *)command, word);
}

static GPtrArray *copy_of(char **command)
{
    GPtrArray *arguments = g_ptr_array_new_null_terminated(0, NULL, true);
    for (; *command; command++)
        g_ptr_array_add(arguments, *command);
    return arguments;
}

/* Each descriptor is -1 to leave it as it is. */
static int run(const GPtrArray *command, int output, int errors)
{
    GPid child = 0;
    int status = 1;
    if (g_spawn_async_with_fds(NULL, (char **)command->pdata, NULL,
                               G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
                                   G_SPAWN_CHILD_INHERITS_STDIN,
                               NULL, NULL, &child, -1, output, errors, NULL))
        waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}

static GBytes *contents_of(int descriptor)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(descriptor, false, NULL);
    return file ? g_mapped_file_get_bytes(file) : g_bytes_new("", 0);
}

static void forward(int descriptor, FILE *stream)
{
    g_autoptr(GBytes) text = contents_of(descriptor);
    if (g_bytes_get_size(text))
        fwrite(g_bytes_get_data(text, NULL), 1, g_bytes_get_size(text), stream);
}

static bool has_only_own_notes(int descriptor)
{
    g_autoptr(GBytes) bytes = contents_of(descriptor);
    g_autofree char *text = g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    return !text || g_regex_match_simple("^(footpath: note: .*\n)*$", text, G_REGEX_RAW, 0);
}

/* These compare conditions with each other, which marks keep GCC from doing. */
static bool hides_warnings(char **command)
{
    return has(command, "-Wlogical-op") || has(command, "-Wduplicated-cond") || has(command, "-Wduplicated-branches");
}

/* Probes can change what GCC warns of. So if it has anything to say, a run without them says it. */
static int compile(char **command, GPtrArray *with_plugin)
{
    const int output = memfd_create("output", 0), errors = memfd_create("errors", 0);
    const int status = run(with_plugin, output, errors);
    if (!status && has_only_own_notes(errors) && !hides_warnings(command)) {
        forward(errors, stderr);
    } else {
        g_autoptr(GPtrArray) plain = copy_of(command);
        guint index = 0;
        if (g_ptr_array_find_with_equal_func(plain, "-o", g_str_equal, &index) && index + 1 < plain->len)
            plain->pdata[index + 1] = "/dev/null";
        const int plain_status = run(plain, -1, -1);
        if (plain_status)
            return plain_status;
        ADD(with_plugin, "-w");
        if (status)
            become((char **)with_plugin->pdata);
    }
    forward(output, stdout);
    return 0;
}

static const char *value_after(const char *word, const char *prefix)
{
    return g_str_has_prefix(word, prefix) ? word + strlen(prefix) : NULL;
}

/* GCC drops a character from a value for each = in it. */
static char *escaped(const char *value)
{
    return g_uri_escape_string(value, "/", true);
}

static void add_options(GPtrArray *arguments, const Request *request, char **command, const char *plugin)
{
    for (guint i = 0; i < request->for_plugin->len; i++)
        ADD(arguments, "-fplugin-arg-", plugin, "-option=", escaped(request->for_plugin->pdata[i]));
    for (; *command; command++) {
        const char *map = value_after(*command, "-ffile-prefix-map=");
        map = map ? map : value_after(*command, "-fprofile-prefix-map=");
        if (map)
            ADD(arguments, "-fplugin-arg-", plugin, "-option=", escaped("prefix-map="), escaped(map));
    }
}

static bool reads_stream(char **command)
{
    bool reads = false;
    for (guint i = 1; command[i]; i++)
        reads |= (g_str_equal(command[i], "-") && !g_str_equal(command[i - 1], "-o") &&
                  !g_str_has_prefix(command[i - 1], "-dump")) ||
                 g_str_has_prefix(command[i], "/dev/fd/") || g_str_equal(command[i], "/dev/stdin");
    return reads;
}

static int run_compiler(const Request *request, char **command, const char *plugin, const char *folder)
{
    g_autoptr(GPtrArray) arguments = copy_of(command);
    ADD(arguments, "-idirafter");
    ADD(arguments, folder, "/include");
    bool precompiles = false;
    for (char **word = command; *word; word++)
        precompiles |= g_str_has_prefix(*word, "--output-pch");
    if (request->is_feature_test || precompiles || has(command, "-E") || has(command, "-fsyntax-only") ||
        has(command, "-fhelp") || has(command, "--help"))
        become((char **)arguments->pdata);
    g_autofree char *own = g_path_get_dirname(*command), *above = g_path_get_dirname(own),
                    *version = g_path_get_basename(own), *target = g_path_get_basename(above),
                    *file = g_strdup_printf("%s/gcc-%s-%s/%s.so", folder, target, version, plugin);
    if (!g_file_test(file, G_FILE_TEST_EXISTS)) {
        fprintf(stderr,
                WRAPPER_NAME
                ": error: footpath was not built for GCC %s for %s\n"
                "  With that GCC and its plugin headers installed, run footpath's scripts/build gcc=PATH_OF_GCC.\n",
                version, target);
        return EXIT_CANNOT_RUN;
    }
    const char *refused = has(command, "-masm=intel")    ? "-masm=intel"
                          : has(command, "-mabi=ilp32")  ? "-mabi=ilp32"
                          : has(command, "-mbig-endian") ? "-mbig-endian"
                          : has(command, "-m32")         ? "-m32"
                          : has(command, "-mx32")        ? "-mx32"
                                                         : NULL;
    if (refused) {
        fprintf(stderr, WRAPPER_NAME ": error: %s is not supported\n", refused);
        return EXIT_BAD_USAGE;
    }
    g_autofree char **plain = g_memdup2(arguments->pdata, (arguments->len + 1) * sizeof(char *));
    ADD(arguments, "-fplugin=", file);
    ADD(arguments, "-ftrack-macro-expansion=2");
    add_options(arguments, request, command, plugin);
    if (reads_stream(command))
        become((char **)arguments->pdata);
    return compile(plain, arguments);
}

static const char *input_with_probes(char **command)
{
    for (command++; *command; command++)
        if (**command != '-' && file_has_text(*command, "footpath2_register", SIZE_MAX))
            return *command;
    return NULL;
}

/* The runtime goes before the C library, some of whose functions it stands in for. */
static int run_linker(char **command)
{
    g_autoptr(GPtrArray) arguments = copy_of(command);
    if (has(command, "-r") || has(command, "-i") || has(command, "-Ur") || has(command, "--relocatable") ||
        has(command, "-relocatable"))
        become(command);
    gint at = (gint)arguments->len;
    while (at && !g_str_equal(command[at - 1], "-lc"))
        at--;
    const bool is_static = has(command, "-static") ||
                           (has(command, "-Bstatic") && !has(command, "-dynamic-linker") && !has(command, "-shared"));
    if (!at && is_static && input_with_probes(command)) {
        fprintf(stderr,
                WRAPPER_NAME
                ": error: -nostdlib is not supported in a static link: the probes in %s need the C library\n"
                "  Build this program with plain GCC, or leave its files out with --footpath-exclude.\n",
                input_with_probes(command));
        return EXIT_BAD_USAGE;
    }
    /* GCC's own programs are in TARGET/VERSION. */
    g_autoptr(GError) error = NULL;
    const char *folder =
        runtime_folder(target_named(g_path_get_basename(g_path_get_dirname(g_path_get_dirname(*command)))), &error);
    if (!folder) {
        fprintf(stderr, WRAPPER_NAME ": error: %s\n", error->message);
        return EXIT_BAD_USAGE;
    }
    at = at ? at - 1 : (gint)arguments->len;
    char *library = g_build_filename(folder, is_static ? ARCHIVE_FILE : RUNTIME_FILE, NULL);
    char *const shared[] = {"--push-state", "-Bdynamic", "--as-needed",  library,
                            "--pop-state",  "-rpath",    (char *)folder, NULL},
                *const alone[] = {library, NULL};
    for (char *const *word = is_static ? alone : shared; *word; word++)
        g_ptr_array_insert(arguments, at++, *word);
    become((char **)arguments->pdata);
}

int step_run(const Request *request, char **command)
{
    g_autofree char *program = g_path_get_basename(*command), *folder = file_beside_program(LIBRARY_FROM_BINARY);
    if (IS_ONE_OF(program, "cc1", "cc1plus"))
        return run_compiler(request, command, g_str_equal(program, "cc1") ? "footpath_c" : "footpath_cxx", folder);
    if (IS_ONE_OF(program, "collect2", "ld"))
        return run_linker(command);
    become(command);
}
