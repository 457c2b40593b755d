"""Generated programs that are large in one way each. Without an argument they exit with 0, and with one with 1."""

from collections.abc import Callable

WORKLOAD = r"""#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
static volatile unsigned state = 1;
static long *cells;
static void step(void) {
    state = state * 1103515245 + 12345;
    if (state >> 30)
        state += 1;
    if (state >> 20 & 1)
        state += 2;
}
static void *steps(void *count) {
    for (long i = 0; i < (long)count; i++)
        step();
    return NULL;
}
static void descend(long depth) {
    if (!depth)
        abort();
    step();
    descend(depth - 1);
    step();
}
static void fill(long index) {
    for (int i = 0; i < 8; i++)
        cells[index] += i;
}
int main(int argc, char **argv) {
    const long size = atol(argv[2]);
    pthread_t thread;
    if (!strcmp(argv[1], "steps"))
        steps((void *)size);
    for (long i = 0; !strcmp(argv[1], "threads") && i < size; i++)
        pthread_create(&thread, NULL, steps, (void *)100), pthread_join(thread, NULL);
    for (long i = 0; !strcmp(argv[1], "forks") && i < size; i++)
        steps((void *)100), fork() ? wait(NULL) : (_exit(!!steps((void *)100)), 0);
    if (!strcmp(argv[1], "frames"))
        descend(size);
    if (!strcmp(argv[1], "cells")) {
        cells = calloc(size, sizeof *cells);
        for (long i = 0; i < size; i++)
            fill(i);
        for (long i = 0; i < size; i++)
            state += cells[i];
    }
    if (!strcmp(argv[1], "test"))
        state = size, steps((void *)3), size % 7 || (descend(2), 0);
    return 0;
}
"""


def _program(body: str, before: str = "") -> str:
    return f"""static volatile int sink;\n__attribute__((noinline)) static void note(int n) {{ sink = n; }}\n{before}
int subject(int n) {{\n{body}return n;\n}}
int main(int argc, char **argv) {{\nfor (int i = 0; i < 50; i++)\nsubject(i * argc);\nreturn argc > 1;\n}}\n"""


def _repeated(line: str, start: str = "", end: str = "") -> Callable[[int], str]:
    return lambda size: _program(start + "".join(line.replace("#", str(n)) + "\n" for n in range(size)) + end)


def functions(size: int) -> str:
    each = "void f#(int n) {\nif (n > #)\nnote(1);\nfor (int i = 0; i < n % 3; i++)\nif (n & 4 && i)\nnote(2);\n}\n"
    table = f"void (*all[])(int) = {{{', '.join(f'f{n}' for n in range(size))}}};\n"
    return _program(f"for (int i = 0; i < {size}; i++)\nall[i](n);\n",
                    "".join(each.replace("#", str(n)) for n in range(size)) + table)


# A usual size, and the program of a given size.
OF_ONE_FUNCTION: dict[str, tuple[int, Callable[[int], str]]] = {
    "ifs in a row": (300, _repeated("if (n > # % 97) note(#);")),
    "ifs that settle the rest": (300, _repeated("if (n > #) n += sink;")),
    "ifs on one sum": (300, _repeated("if (n & 1 << # % 13) n = n * 3 + #; else n ^= #;")),
    "else-ifs": (200, _repeated("if (n == #) note(#); else", end="note(-1);\n")),
    "cases": (500, _repeated("case #: note(n * #); break;", "switch (n) {\n", "}\n")),
    "operands": (200, _repeated("sink != # + n &&", "if (", "n) note(1);\n")),
    "loops in a row": (100, _repeated("for (int i = 0; i < n % 3; i++) note(# + i);")),
    "calls in a row": (1000, _repeated("note(#);")),
    "variables": (200, _repeated("int v# = sink; if (n & 1) v# += n; note(v#);")),
}
