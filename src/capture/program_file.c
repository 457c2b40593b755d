#include "capture/program_file.h"

#include "base/error.h"
#include "base/pair_table.h"
#include "binary/instruction_set.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Both are the kernel's. */
enum { HEAD_BYTES = 256, MOST_INTERPRETERS = 5 };

typedef union {
    Elf64_Ehdr elf;
    char text[HEAD_BYTES + 1];
} Head;

static bool sets_id(const struct stat *status)
{
    return (status->st_mode & S_ISUID && status->st_uid != geteuid()) ||
           (status->st_mode & S_ISGID && status->st_gid != getegid());
}

static bool is_decoded(const Head *head)
{
    return !memcmp(head->text, ELFMAG, SELFMAG) && head->elf.e_machine == instruction_set.elf_machine &&
           head->elf.e_ident[EI_CLASS] == ELFCLASS64 && (head->elf.e_type == ET_EXEC || head->elf.e_type == ET_DYN);
}

static bool read_head(const char *path, Head *head, GError **error)
{
    struct stat status;
    if (stat(path, &status) || access(path, X_OK | R_OK))
        return fail(error, "%s: %s", path, g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(error, "%s is not a program", path);
    if (sets_id(&status))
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
        if (is_decoded(&head))
            return true;
        if (!g_str_has_prefix(head.text, "#!"))
            break;
        put_interpreter_first(words, head.text + 2);
    }
    return fail(error, "%s is neither an %s program nor a script that starts with #!", (const char *)words->pdata[0],
                instruction_set.title);
}

GPtrArray *program_words(const char *path, char *const *arguments, GError **error)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words, g_strdup(path));
    for (size_t i = 0; arguments && arguments[i]; i++)
        g_ptr_array_add(words, g_strdup(arguments[i]));
    if (words->len == 1)
        g_ptr_array_add(words, g_strdup(""));
    return find_machine_code(words, error) ? g_steal_pointer(&words) : NULL;
}

/* A process has only one tracer. LeakSanitizer traces its own process, to stop its threads. */
static bool traces_by_itself(const char *path, const char *name)
{
    enum { NAMES_END = 256 << 10 };
    static const char *const tracers[] = {"gdb", "lldb-server", "strace", "ltrace", "rr", "kcov", NULL},
                             *const marks[] = {"__asan_init", "__lsan_init", "liblsan.so"};
    g_autofree char *base = g_path_get_basename(name);
    g_autoptr(GMappedFile) file = g_str_has_prefix(name, "/usr/") ? NULL : g_mapped_file_new(path, false, NULL);
    bool traces = !file && g_strv_contains(tracers, base);
    for (size_t i = 0; file && i < G_N_ELEMENTS(marks); i++)
        traces |= memmem(g_mapped_file_get_contents(file), MIN(g_mapped_file_get_length(file), NAMES_END), marks[i],
                         strlen(marks[i])) != NULL;
    return traces;
}

bool program_can_be_traced(const char *path, const char *name, bool *changes_rights, GError **error)
{
    /* A suite starts the same few programs again and again. */
    static PairTable traceable;
    struct stat status = {0};
    const bool is_there = !stat(path, &status);
    uint64_t *is_known =
        pair_table_at(&traceable, status.st_ino + 1,
                      (uint64_t)(status.st_ctim.tv_sec << 32 ^ status.st_ctim.tv_nsec) ^ status.st_dev << 48);
    if (*is_known)
        return true;
    Head head = {.text = ""};
    *changes_rights =
        (is_there && sets_id(&status)) || (geteuid() && getxattr(path, "security.capability", NULL, 0) > 0);
    if (*changes_rights)
        return fail(error, "it would lose its set-user-ID, set-group-ID or other rights");
    if (!read_head(path, &head, NULL) || !is_decoded(&head))
        return fail(error, "it is no %s program that can be read", instruction_set.title);
    *is_known = !traces_by_itself(path, name);
    return *is_known || fail(error, "it uses ptrace itself, as debuggers and LeakSanitizer do");
}
