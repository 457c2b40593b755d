/* Starts idle threads or workers, and prints the seconds that took and its KiB of addresses. Usage: threads|forks N */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static int started[2], released[2];

static void *idle(void *unused)
{
    char byte = 0;
    return write(started[1], &byte, 1) + read(released[0], &byte, 1) ? unused : NULL;
}

static int start(int is_thread)
{
    pthread_attr_t small;
    pthread_t thread = 0;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 64 << 10);
    if (is_thread)
        return pthread_create(&thread, &small, idle, NULL);
    const pid_t child = fork();
    if (!child) {
        close(released[1]);
        _exit(idle(NULL) != NULL);
    }
    return child < 0;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int count, char **arguments)
{
    if (count != 3 || pipe(started) || pipe(released))
        return 2;
    const double before = now();
    char line[128];
    for (long left = strtol(arguments[2], NULL, 10); left--;)
        if (start(!strcmp(arguments[1], "threads")) || read(started[0], line, 1) != 1)
            return 1;
    const double seconds = now() - before;
    FILE *sizes = fopen("/proc/self/statm", "r");
    if (!sizes)
        return 1;
    printf("%f %ld\n", seconds, fgets(line, sizeof line, sizes) ? strtol(line, NULL, 10) * getpagesize() / 1024 : 0);
    fclose(sizes);
    close(released[1]);
    while (wait(NULL) > 0) {
    }
    return 0;
}
