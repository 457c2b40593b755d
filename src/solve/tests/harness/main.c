/*
 * Linked with a file of tests that report values and assert none. It runs them, and prints a line for each thing
 * learnt: the test's index, and then "LINE=VALUE", "release LINE", "leak" or "crash".
 */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_LINES = 1 << 12, LONGEST_TEXT = 200, MOST_SECONDS = 2, NO_LINE = -1U, MOST_RETRIES = 16 };

__attribute__((weak)) void *__asan_region_is_poisoned(const volatile void *start, size_t size); /* NOLINT */
__attribute__((weak)) size_t __sanitizer_get_current_allocated_bytes(void);                     /* NOLINT */

int footpath_looks(unsigned line), footpath_releases(unsigned line),
    footpath_can_read(const volatile void *start, size_t size);
void footpath_number(unsigned line, long value), footpath_real(unsigned line, double value),
    footpath_text(unsigned line, const char *text);
int footpath_observe(void (*const *tests)(void), unsigned count, const char *mode);

/* What a child leaves for its parent. */
typedef struct {
    unsigned test, looking_at, next_release;
    bool leaks;
} HarnessProgress;

static volatile HarnessProgress *progress;
static unsigned char (*is_skipped)[MOST_LINES / 8]; /* By test and line: reading it has crashed. */
static unsigned release;
static int report = -1;

int footpath_looks(unsigned line)
{
    progress->looking_at = line;
    return report >= 0 && line < MOST_LINES && !(is_skipped[progress->test][line / 8] >> line % 8 & 1);
}

int footpath_releases(unsigned line)
{
    if (line > release && !progress->next_release)
        progress->next_release = line;
    return line == release;
}

int footpath_can_read(const volatile void *start, size_t size)
{
    return (size_t)start >= (size_t)getpagesize() &&
           (!__asan_region_is_poisoned || !__asan_region_is_poisoned(start, size));
}

static void tell(unsigned line, const char *value)
{
    char text[3 * LONGEST_TEXT + 64];
    const int length = snprintf(text, sizeof text, "%u %u=%s\n", progress->test, line, value);
    if (write(report, text, (size_t)length) < 0)
        _exit(EXIT_FAILURE);
}

void footpath_number(unsigned line, long value)
{
    char text[32];
    snprintf(text, sizeof text, "%ld", value);
    tell(line, text);
}

void footpath_real(unsigned line, double value)
{
    char text[32];
    snprintf(text, sizeof text, "%a", value);
    tell(line, text);
}

/* A quote, and then each byte as in a URI. */
void footpath_text(unsigned line, const char *text)
{
    char shown[3 * LONGEST_TEXT + 2] = "\"";
    size_t length = 0;
    for (; length < LONGEST_TEXT && footpath_can_read(text + length, 1) && text[length]; length++)
        snprintf(shown + 1 + 3 * length, 4, "%%%02x", (unsigned char)text[length]);
    tell(line, !text ? "0" : length < LONGEST_TEXT && footpath_can_read(text + length, 1) ? shown : "1");
}

static size_t bytes_in_use(void)
{
    return __sanitizer_get_current_allocated_bytes ? __sanitizer_get_current_allocated_bytes() : 0;
}

/* Returns the status of a child that runs these tests in turn. */
static int run(void (*const *tests)(void), unsigned first, unsigned end, const bool *is_bad)
{
    *progress = (HarnessProgress){first, NO_LINE, 0, false};
    const pid_t child = fork();
    for (unsigned i = first; !child && i < end; i++) {
        progress->test = i;
        setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {MOST_SECONDS, 0}}, NULL);
        alarm(10 * MOST_SECONDS);
        const size_t before = bytes_in_use();
        if (tests[i] && !is_bad[i])
            tests[i]();
        progress->leaks = bytes_in_use() > before;
    }
    if (!child) {
        progress->test = end;
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return progress->test == end ? 0 : status | 1 << 16;
}

/* Returns 0 if they all ran. A value that cannot be read is passed by. */
static int run_and_retry(void (*const *tests)(void), unsigned first, unsigned end, const bool *is_bad)
{
    for (unsigned retries = 0;; retries++) {
        const int status = run(tests, first, end, is_bad);
        if (!status || progress->looking_at >= MOST_LINES || retries == MOST_RETRIES)
            return status;
        is_skipped[progress->test][progress->looking_at / 8] |= (unsigned char)(1 << progress->looking_at % 8);
    }
}

static void find_release(void (*const *tests)(void), unsigned test, const bool *is_bad, int out)
{
    report = -1;
    bool leaks = progress->leaks;
    while (leaks && (release = progress->next_release))
        leaks = run(tests, test, test + 1, is_bad) || progress->leaks;
    if (leaks)
        dprintf(out, "%u leak\n", test);
    else if (release)
        dprintf(out, "%u release %u\n", test, release);
    release = 0;
}

/* `mode` is "alone", for a process each, or "together". */
int footpath_observe(void (*const *tests)(void), unsigned count, const char *mode)
{
    const int out = dup(STDOUT_FILENO);
    static char output[BUFSIZ];
    const int nowhere = open("/dev/null", O_WRONLY);
    if (nowhere >= 0)
        dup2(nowhere, STDOUT_FILENO);
    setvbuf(stdout, output, _IOFBF, sizeof output);
    progress = mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    is_skipped = calloc(count + 1, sizeof *is_skipped);
    bool *is_bad = calloc(count + 1, sizeof *is_bad);
    const bool is_alone = !strcmp(mode, "alone");
    for (unsigned first = 0; first < count; first = progress->test + (is_alone && progress->test == first)) {
        report = out;
        const unsigned test = first;
        dprintf(STDERR_FILENO, "\nfootpath: test %u\n", test);
        const int status =
            tests[test] || !is_alone ? run_and_retry(tests, first, is_alone ? first + 1 : count, is_bad) : 0;
        if (status) {
            dprintf(out, "%u crash %d\n", progress->test, WIFSIGNALED(status & 0xffff) ? WTERMSIG(status) : 0);
            is_bad[progress->test] = true;
        } else if (is_alone && tests[test]) {
            find_release(tests, test, is_bad, out);
        }
        progress->test = is_alone ? test : progress->test;
    }
    _exit(EXIT_SUCCESS);
}
