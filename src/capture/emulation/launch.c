#include "capture/emulation/launch.h"

#include "base/error.h"
#include "binary/instruction_set.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Both are the kernel's. */
enum { HEAD_BYTES = 256, MOST_INTERPRETERS = 5 };

typedef union {
    Elf64_Ehdr elf;
    char text[HEAD_BYTES + 1];
} Head;

static bool read_head(const char *path, Head *head, GError **error)
{
    struct stat status;
    if (stat(path, &status) || access(path, X_OK | R_OK))
        return fail(error, "%s: %s", path, g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(error, "%s is not a program", path);
    if ((status.st_mode & S_ISUID && status.st_uid != geteuid()) ||
        (status.st_mode & S_ISGID && status.st_gid != getegid()))
        return fail(error, "%s would lose its set-user-ID or set-group-ID rights", path);
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const bool is_read =
        read(descriptor, head->text, HEAD_BYTES) >= 0 || fail(error, "%s: %s", path, g_strerror(errno));
    close(descriptor);
    return is_read;
}

/* `words` is the file to run, and then its arguments from the zeroth. All after the interpreter's name is one. */
static void put_interpreter_first(GPtrArray *words, char *line)
{
    line[strcspn(line, "\n")] = '\0';
    char *name = line + strspn(line, " \t"), *argument = name + strcspn(name, " \t");
    g_ptr_array_remove_index(words, 1);
    if (*argument) {
        *argument++ = '\0';
        if (*g_strstrip(argument))
            g_ptr_array_insert(words, 0, g_strdup(argument));
    }
    g_ptr_array_insert(words, 0, g_strdup(name));
    g_ptr_array_insert(words, 0, g_strdup(name));
}

static bool find_machine_code(GPtrArray *words, GError **error)
{
    for (unsigned depth = 0; depth <= MOST_INTERPRETERS; depth++) {
        Head head = {.text = ""};
        if (!read_head(words->pdata[0], &head, error))
            return false;
        if (!memcmp(head.text, ELFMAG, SELFMAG) && head.elf.e_machine == instruction_set.elf_machine &&
            head.elf.e_ident[EI_CLASS] == ELFCLASS64 && (head.elf.e_type == ET_EXEC || head.elf.e_type == ET_DYN))
            return true;
        if (!g_str_has_prefix(head.text, "#!"))
            break;
        put_interpreter_first(words, head.text + 2);
    }
    return fail(error, "%s is neither an %s program nor a script that starts with #!", (const char *)words->pdata[0],
                instruction_set.title);
}

/* The loader's variables and QEMU's own would act on QEMU itself. Its option for them cannot hold a comma. */
static bool is_for_the_program_alone(const char *variable)
{
    return (g_str_has_prefix(variable, "LD_") || g_str_has_prefix(variable, "QEMU_")) && strchr(variable, '=') &&
           !strchr(variable, ',');
}

bool launch_plan(const SharedMemory *memory, const char *path, char *const *arguments, char *const *environment,
                 char ***new_arguments, char ***new_environment, GError **error)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words, g_strdup(path));
    for (size_t i = 0; arguments && arguments[i]; i++)
        g_ptr_array_add(words, g_strdup(arguments[i]));
    if (words->len == 1)
        g_ptr_array_add(words, g_strdup(""));
    if (!find_machine_code(words, error))
        return false;

    g_autoptr(GStrvBuilder) line = g_strv_builder_new(), variables = g_strv_builder_new();
    g_strv_builder_add_many(line, memory->emulator, "-cpu", "max", "-plugin", memory->plugin_option, "-0",
                            words->pdata[1], NULL);
    /* QEMU reverses them. */
    for (guint i = environment ? g_strv_length((char **)environment) : 0; i--;) {
        if (is_for_the_program_alone(environment[i]))
            g_strv_builder_add_many(line, "-E", environment[i], NULL);
        else
            g_strv_builder_add(variables, environment[i]);
    }
    g_strv_builder_add_many(line, "--", words->pdata[0], NULL);
    for (guint i = 2; i < words->len; i++)
        g_strv_builder_add(line, words->pdata[i]);
    *new_arguments = g_strv_builder_end(line);
    *new_environment = g_strv_builder_end(variables);
    return true;
}
