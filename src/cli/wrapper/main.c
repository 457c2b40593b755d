/* footpath-cc and footpath-c++: clang, with the plugin when it compiles and the runtime when it links. */
#include "base/file_names.h"
#include "cli/wrapper/clang_request.h"
#include "cli/wrapper/clang_version.h"
#include "cli/wrapper/compiler_cache.h"
#include "cli/wrapper/freestanding.h"
#include "cli/wrapper/response_files.h"
#include "cli/wrapper/runtime_folder.h"
#include "cli/wrapper/whole_program.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum { EXIT_BAD_USAGE = 2, EXIT_CANNOT_RUN = 127 };

#define ADD(arguments, ...) g_ptr_array_add(arguments, g_strconcat(__VA_ARGS__, NULL))

/* It goes first, so that the user's own choice wins. LLVM aligns only the loops that the weights make hot. */
static void align_hot_loops(GPtrArray *arguments)
{
    g_ptr_array_insert(arguments, 0, g_strdup("--start-no-unused-arguments"));
    g_ptr_array_insert(arguments, 1, g_strdup_printf("-falign-loops=%d", HOT_CODE_ALIGNMENT));
    g_ptr_array_insert(arguments, 2, g_strdup("--end-no-unused-arguments"));
}

static void add_plugin(GPtrArray *arguments, const Request *request, const char *folder)
{
    ADD(arguments, "-fplugin=", folder, "/" PLUGIN_FILE);
    ADD(arguments, "-fpass-plugin=", folder, "/" PLUGIN_FILE);
    ADD(arguments, "-fno-discard-value-names");
    for (guint i = 0; i < request->for_plugin->len; i++)
        ADD(arguments, "-fplugin-arg-footpath-", request->for_plugin->pdata[i]);
    if (settings_align_loops(&request->settings))
        align_hot_loops(arguments);
    if (whole_program_is_wanted(request))
        ADD(arguments, "-fplugin-arg-footpath-whole-program");
    if (!request->has_debug_info) {
        /* Straight to the compiler proper, so that the assembler does not hear of it. */
        ADD(arguments, "-Xclang");
        ADD(arguments, "-debug-info-kind=line-tables-only");
        ADD(arguments, "-fplugin-arg-footpath-strip");
    }
}

static void add_for_linker(GPtrArray *arguments, const char *const *words)
{
    for (; *words; words++) {
        ADD(arguments, "-Xlinker");
        ADD(arguments, *words);
    }
}

static void add_runtime(GPtrArray *arguments, const Request *request, const char *folder)
{
    g_autofree char *library = g_build_filename(folder, request->links_statically ? ARCHIVE_FILE : RUNTIME_FILE, NULL);
    if (request->links_statically)
        add_for_linker(arguments, (const char *const[]){library, NULL});
    else
        add_for_linker(arguments, (const char *const[]){"--push-state", "-Bdynamic", "--as-needed", library,
                                                        "--pop-state", "-rpath", folder, NULL});
    /* The user's own -lc has come too early to serve the runtime. */
    if (request->links_statically && request->drops_libc && request->names_libc)
        add_for_linker(arguments,
                       (const char *const[]){"--start-group", "-lc", "-lgcc", "-lgcc_eh", "--end-group", NULL});
}

static GPtrArray *users_arguments(const Request *request)
{
    GPtrArray *arguments = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < request->for_clang->len; i++)
        ADD(arguments, request->for_clang->pdata[i]);
    return arguments;
}

static bool needs_runtime(const Request *request)
{
    return request->has_inputs && request->links && settings_build_flags(&request->settings) & BUILDS_PROBES;
}

/* clang would go on with this machine's headers and linker, and its message would not say what to install. */
static bool check_cross_tools(const Request *request, GError **error)
{
    if (!request->target || target_is_native(request->target) || !request->has_inputs)
        return true;
    const char *architecture = request->target->architecture;
    g_autofree char *cross = g_strdup_printf("/usr/%s-linux-gnu/lib/crt1.o", architecture),
                    *multiarch = g_strdup_printf("/usr/lib/%s-linux-gnu/crt1.o", architecture),
                    *package = g_strdelimit(g_strdup_printf("g++-%s-linux-gnu", architecture), "_", '-');
    if (!request->names_system && access(cross, F_OK) && access(multiarch, F_OK))
        return fail(error, "the C library for %s is missing\n  Install the package %s, or give --sysroot.",
                    architecture, package);
    g_autofree char *folder = needs_runtime(request) ? runtime_folder(request->target, error) : NULL;
    return folder || !needs_runtime(request);
}

static void add_for_code(GPtrArray *arguments, const Request *request, const char *folder)
{
    if (!request->is_feature_test)
        add_plugin(arguments, request, folder);
    g_autofree char *runtime = needs_runtime(request) ? runtime_folder(request->target, NULL) : NULL;
    if (runtime)
        add_runtime(arguments, request, runtime);
    if ((request->links || request->links_partly) && whole_program_is_being_linked(request)) {
        g_autofree char *load = g_strconcat("--load-pass-plugin=", folder, "/" LINKER_PLUGIN_FILE, NULL);
        ADD(arguments, "-fuse-ld=lld");
        ADD(arguments, "--ld-path=" LLD_PATH);
        add_for_linker(arguments, (const char *const[]){load, NULL});
    }
}

static GPtrArray *clang_arguments(const Request *request)
{
    GPtrArray *arguments = users_arguments(request);
    if ((!request->has_inputs && !request->precompiles) || request->is_unfinished)
        return arguments;
    g_autofree char *folder = file_beside_program(LIBRARY_FROM_BINARY);
    ADD(arguments, "--start-no-unused-arguments");
    ADD(arguments, "-idirafter", folder, "/include");
    if (request->has_inputs && request->makes_code)
        add_for_code(arguments, request, folder);
    ADD(arguments, "--end-no-unused-arguments");
    return arguments;
}

static char **as_command(GPtrArray *arguments, bool from_files)
{
    if (from_files) {
        /* They may be too long for a command line. */
        char *response = response_create((char **)arguments->pdata, arguments->len);
        g_ptr_array_set_size(arguments, 0);
        g_ptr_array_add(arguments, response);
    }
    g_ptr_array_insert(arguments, 0, g_strdup(CLANG_PATH));
    g_ptr_array_add(arguments, NULL);
    return (char **)arguments->pdata;
}

/* A run of plain clang writes them. It is silent, since the real run that follows meets the same errors. */
static void save_temps(const Request *request, bool from_files)
{
    if (request->reads_stream) {
        fprintf(stderr, WRAPPER_NAME ": note: ignoring %s, as an input can be read only once\n", request->save_temps);
        return;
    }
    g_autoptr(GPtrArray) arguments = users_arguments(request);
    ADD(arguments, request->save_temps);
    /* If the real run fails, no program without probes may be left to pass for its result. */
    ADD(arguments, "--ld-path=/bin/true");
    ADD(arguments, "-Qunused-arguments");
    g_spawn_sync(NULL, as_command(arguments, from_files), NULL,
                 G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                 NULL, NULL, NULL, NULL);
}

static void note_dropped(const GPtrArray *dropped)
{
    g_autoptr(GString) note = g_string_new(WRAPPER_NAME ": note: ignoring what only GCC takes:");
    for (guint i = 0; i < dropped->len; i++)
        g_string_append_printf(note, " %s", (const char *)dropped->pdata[i]);
    fprintf(stderr, "%s\n", note->str);
}

int main(int argc, char **argv)
{
    size_t count = 0;
    bool from_files = false;
    const Argument *given = clang_read_arguments(argv + 1, (size_t)argc - 1, &count, &from_files);
    g_auto(Request) request;
    g_autoptr(GError) error = NULL;
    if (!request_read(&request, given, count, &error) || !freestanding_check(&request, &error) ||
        !check_cross_tools(&request, &error) || (request.wants_runtime && !request_print_runtime(&request, &error))) {
        fprintf(stderr, WRAPPER_NAME ": error: %s\n", error->message);
        return EXIT_BAD_USAGE;
    }
    if (request.wants_runtime || request_answer(&request, WRAPPER_NAME))
        return 0;
    if (argc == 2 && g_str_equal(argv[1], "--help")) {
        request_answer(&(Request){.wants_help = true}, WRAPPER_NAME);
        puts("\nclang's own options follow.\n");
        fflush(stdout);
    }
    if (!clang_check_version(CLANG_PATH, CLANG_VERSION, &error)) {
        fprintf(stderr, WRAPPER_NAME ": error: %s\n", error->message);
        return EXIT_CANNOT_RUN;
    }
    if (request.dropped->len)
        note_dropped(request.dropped);
    if (request.save_temps && request.has_inputs)
        save_temps(&request, from_files);

    g_autoptr(GPtrArray) arguments = clang_arguments(&request);
    if (compiler_cache_is_asking(&request)) {
        g_autofree char *folder = file_beside_program(LIBRARY_FROM_BINARY);
        return compiler_cache_preprocess(&request, as_command(arguments, from_files), folder);
    }
    execv(CLANG_PATH, as_command(arguments, from_files));
    fprintf(stderr, WRAPPER_NAME ": error: cannot run " CLANG_PATH ": %s\n", g_strerror(errno));
    return EXIT_CANNOT_RUN;
}
