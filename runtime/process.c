#include "process.h"

#include "environment.h"
#include "folder.h"

#include <errno.h>
#include <fcntl.h>

static SlotOwner process;

/* A program may be given any text as its name. After a space in one that names no file, it is taken for arguments. */
static void cut_title(char *name)
{
    char *space = name;
    while (*space && *space != ' ')
        space++;
    if (*space && SYSTEM(faccessat, AT_FDCWD, name, F_OK))
        *space = '\0';
}

/* Arguments may be secrets, so only the program's name is kept unless they are asked for. */
static void read_command(void)
{
    const long bytes = read_start("/proc/self/cmdline", process.command, sizeof process.command - 1);
    const char *wish = environment_variable(ARGUMENTS_VARIABLE);
    const bool keeps_arguments = wish && wish[0] == '1' && !wish[1];
    cut_title(process.command);
    for (long i = 0; i + 1 < bytes; i++) {
        if (!process.command[i] && keeps_arguments)
            process.command[i] = ' ';
        else if (!process.command[i])
            process.command[i + 1] = '\0';
    }
}

/* A sandbox may have no /proc. A child that can see its parent is then still in the parent's namespace. */
static uint32_t find_namespace(void)
{
    static struct stat status;
    if (!SYSTEM(newfstatat, AT_FDCWD, "/proc/self/ns/pid", &status, 0))
        return (uint32_t)status.st_ino;
    return SYSTEM(getppid, 0) > 0 ? process.pid_namespace : 0;
}

void process_describe_child(void)
{
    process.started_ns = now_ns();
    process.process = (uint32_t)SYSTEM(getpid, 0);
    process.pid_namespace = find_namespace();
}

SlotOwner *process_description(void)
{
    if (!process.process) {
        process_describe_child();
        process.run = folder_run();
        process.origin = folder_origin();
        read_command();
    }
    return &process;
}

bool process_is_own(void)
{
    const long id = SYSTEM(getpid, 0);
    return id < 0 || id == process.process || !process.process;
}

bool process_may_be_alive(const SlotOwner *other)
{
    return !other->pid_namespace || other->pid_namespace != process.pid_namespace || (int32_t)other->process <= 0 ||
           SYSTEM(kill, other->process, 0) != -ESRCH;
}
