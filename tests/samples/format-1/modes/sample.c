/* The program whose data lies beside this file. */
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static jmp_buf escape;
static int table[64];

static int clamp(int value, int most)
{
    return value > most ? most : value;
}

static int twice(int value)
{
    return 2 * value;
}

static int weigh(int value)
{
    switch (value % 5) {
    case 0:
        return clamp(value, 40);
    case 1:
    case 2:
        return value > 10 && value < 50;
    default:
        if (value < 0)
            abort(); /* LCOV_EXCL_LINE */
        return 3;
    }
}

static void leave(int depth)
{
    if (!depth)
        longjmp(escape, 1);
    leave(depth - 1);
}

static void *fill(void *turns)
{
    static int (*volatile const rules[])(int) = {twice, weigh};
    for (int i = 0; i < *(int *)turns; i++)
        table[i % 64] += rules[i % 8 == 0](i);
    return NULL;
}

int main(int argc, char **argv)
{
    int turns = argc > 1 ? atoi(argv[1]) : 100;
    pthread_t thread;
    pthread_create(&thread, NULL, fill, &turns);
    pthread_join(thread, NULL);
    if (!setjmp(escape))
        leave(3);
    if (!fork())
        _exit(weigh(7));
    wait(NULL);
    int *copy = malloc(sizeof table);
    memcpy(copy, table, sizeof table);
    fill(&turns);
    const int status = copy[1] == table[1];
    free(copy);
    return status;
}
