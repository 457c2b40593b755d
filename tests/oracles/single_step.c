/*
 * Usage: single_step OUTPUT PROGRAM [ARGUMENT...]
 * Steps a program, its threads and its forks from its entry point. Writes the address that its file is loaded at, and
 * then "THREAD FROM TO" for each step that starts or ends in that file.
 */
#include <elf.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_THREAD_IDS = 1 << 22, BREAKPOINT = 0xcc, MOST_FILE_BYTES = 16 << 20 };

static unsigned long last[MOST_THREAD_IDS];

static unsigned long auxiliary_value(pid_t process, unsigned long type)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/auxv", process);
    FILE *file = fopen(path, "rb");
    if (!file)
        exit(EXIT_FAILURE);
    Elf64_auxv_t entry = {0};
    while (fread(&entry, sizeof entry, 1, file) && entry.a_type != type)
        continue;
    fclose(file);
    return entry.a_un.a_val;
}

static void run_to(pid_t process, unsigned long address)
{
    const long word = ptrace(PTRACE_PEEKTEXT, process, address, 0);
    ptrace(PTRACE_POKETEXT, process, address, (word & ~(long)UINT8_MAX) | BREAKPOINT);
    ptrace(PTRACE_CONT, process, 0, 0);
    waitpid(process, NULL, 0);
    ptrace(PTRACE_POKETEXT, process, address, word);
    ptrace(PTRACE_POKEUSER, process, offsetof(struct user_regs_struct, rip), address);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return EXIT_FAILURE;
    const pid_t child = fork();
    if (!child) {
        ptrace(PTRACE_TRACEME, 0, 0, 0);
        execv(argv[2], argv + 2);
        _exit(EXIT_FAILURE);
    }
    waitpid(child, NULL, 0);
    ptrace(PTRACE_SETOPTIONS, child, 0, PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_EXITKILL);
    const unsigned long base = auxiliary_value(child, AT_PHDR) - sizeof(Elf64_Ehdr);
    last[child] = auxiliary_value(child, AT_ENTRY);
    run_to(child, last[child]);
    FILE *output = fopen(argv[1], "w");
    if (!output)
        return EXIT_FAILURE;
    fprintf(output, "%lu\n", base);

    ptrace(PTRACE_SINGLESTEP, child, 0, 0);
    int status = 0;
    for (pid_t thread = 0; (thread = waitpid(-1, &status, __WALL)) > 0;) {
        if (!WIFSTOPPED(status))
            continue;
        const int signal = WSTOPSIG(status) == SIGTRAP || WSTOPSIG(status) == SIGSTOP ? 0 : WSTOPSIG(status);
        const unsigned long at =
            (unsigned long)ptrace(PTRACE_PEEKUSER, thread, offsetof(struct user_regs_struct, rip), 0);
        const bool is_inside = last[thread] - base < MOST_FILE_BYTES || at - base < MOST_FILE_BYTES;
        if (!signal && last[thread] && is_inside)
            fprintf(output, "%d %lu %lu\n", thread, last[thread], at);
        last[thread] = signal ? 0 : at;
        ptrace(PTRACE_SINGLESTEP, thread, 0, signal);
    }
    return fclose(output);
}
