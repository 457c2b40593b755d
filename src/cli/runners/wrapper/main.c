/* footpath-test STARTS COMMAND...: appends a TestStart to a file, and becomes the test. */
#include "abi/tests.h"
#include "cli/runners/starts.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { EXIT_BAD_USAGE = 2, EXIT_CANNOT_RUN = 127 };

int main(int argc, char **argv)
{
    if (argc < 3)
        return EXIT_BAD_USAGE;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    TestStart start = {.time_ns = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec};
    for (int i = 2; i < argc; i++)
        start.command = hash_with_word(start.command, argv[i]);
    for (char **entry = environ; *entry; entry++)
        start.environment = hash_with_entry(start.environment, *entry);
    snprintf(start.key, sizeof start.key, "%" PRIx64 "%x", start.time_ns, (unsigned)getpid());
    const int file = open(argv[1], O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (write(file, &start, sizeof start) == sizeof start)
        setenv(TEST_VARIABLE, start.key, true);
    execvp(argv[2], argv + 2);
    fprintf(stderr, "footpath: cannot run %s: %s\n", argv[2], strerror(errno));
    return EXIT_CANNOT_RUN;
}
