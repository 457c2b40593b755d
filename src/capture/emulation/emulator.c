#include "capture/emulation/emulator.h"

#include "base/error.h"
#include "binary/instruction_set.h"
#include "capture/emulation/collector.h"
#include "capture/emulation/launch.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    Recorder recorder;
    int descriptor;
    Collector collector;
} Emulator;

static void drain(Recorder *recorder)
{
    collect(&((Emulator *)recorder)->collector, false);
}

static void finish(Recorder *recorder, uint32_t killed G_GNUC_UNUSED)
{
    collect(&((Emulator *)recorder)->collector, true);
}

static void clear(Recorder *recorder)
{
    Emulator *emulator = (Emulator *)recorder;
    pthread_mutex_unlock(&emulator->collector.memory->life);
    munmap(emulator->collector.memory, sizeof(SharedMemory));
    close(emulator->descriptor);
}

/* The program may close any descriptor that it inherits, so the plugin opens this process's by its path. */
static void describe(SharedMemory *memory, int descriptor, const char *emulator, const RecordRequest *request)
{
    life_begin(&memory->life);
    memory->secret = (uint64_t)g_random_int() << 32 | g_random_int();
    memory->task = request->period ? TASK_SAMPLE : request->sink.range ? TASK_COUNT : TASK_WATCH;
    memory->history = request->period ? request->depth : request->sink.history;
    memory->period = request->period;
    memory->unfollowed = 1;
    g_autoptr(GString) plugin = g_string_new(request->plugin);
    g_string_replace(plugin, ",", ",,", 0);
    g_strlcpy(memory->emulator, emulator, sizeof memory->emulator);
    g_snprintf(memory->plugin_option, sizeof memory->plugin_option, "file=%s,memory=/proc/%d/fd/%d,secret=%" PRIu64,
               plugin->str, getpid(), descriptor, memory->secret);
}

static char *answer_of(const char *emulator, const char *option)
{
    char *text = NULL;
    g_spawn_sync(NULL, (char *[]){(char *)emulator, (char *)option, NULL}, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                 &text, NULL, NULL, NULL);
    return text ? text : g_strdup("");
}

/* QEMU 9 refuses this version of its plugin interface, and Debian 13 builds its qemu-user with none. */
static bool can_load_plugin(const char *emulator, GError **error)
{
    enum { FIRST_MAJOR = 7, LAST_MAJOR = 8 };
    g_autofree char *about = answer_of(emulator, "-version"), *help = answer_of(emulator, "-h");
    const char *version = strstr(about, "version "), *digits = version ? version + strlen("version ") : "unknown";
    const guint64 major = g_ascii_strtoull(digits, NULL, 10);
    return (major >= FIRST_MAJOR && major <= LAST_MAJOR && strstr(help, "-plugin")) ||
           fail(error,
                "emulation needs QEMU 7.0 to 8.2, built with plugins, and %s is version %.*s%s\n"
                "For coverage, use --source traps.",
                emulator, (int)strcspn(digits, " \n"), digits, strstr(help, "-plugin") ? "" : ", without them");
}

Recorder *emulator_open(const RecordRequest *request, GError **error)
{
    g_autofree char *path = g_find_program_in_path(instruction_set.emulator);
    if (!path) {
        fail(error, "emulation needs %s, which is not on the PATH\nInstall the package qemu-user.",
             instruction_set.emulator);
        return NULL;
    }
    if (!can_load_plugin(path, error))
        return NULL;
    const int descriptor = memfd_create("footpath", MFD_CLOEXEC);
    SharedMemory *memory = ftruncate(descriptor, sizeof *memory) ? MAP_FAILED
                                                                 : mmap(NULL, sizeof *memory, PROT_READ | PROT_WRITE,
                                                                        MAP_SHARED | MAP_NORESERVE, descriptor, 0);
    if (memory == MAP_FAILED) {
        fail(error, "cannot share memory with the emulator: %s\nIt needs 1 GiB of address space; see ulimit -v.",
             g_strerror(errno));
        close(descriptor);
        return NULL;
    }
    describe(memory, descriptor, path, request);
    Emulator *emulator = g_new(Emulator, 1);
    g_autoptr(Recorder) recorder = &emulator->recorder;
    const RecordTotals totals = {.source = SOURCE_EMULATE, .period = request->period, .is_sampled = request->period};
    *emulator = (Emulator){{NULL, NULL, totals, drain, finish, clear, NULL, NULL},
                           descriptor,
                           {memory, request->modules, request->sink, &recorder->totals}};
    const char *name = request->command[0];
    g_autofree char *program = strchr(name, '/') ? NULL : g_find_program_in_path(name);
    if (!launch_plan(memory, program ? program : name, request->command, environ, &recorder->command,
                     &recorder->environment, error)) {
        g_prefix_error(error, "cannot emulate %s: ", name);
        return NULL;
    }
    return g_steal_pointer(&recorder);
}
