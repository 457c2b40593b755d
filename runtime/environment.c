#include "environment.h"

#include "abi/files.h"
#include "system.h"
#include "text.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

extern void *__libc_stack_end;
extern unsigned long __getauxval(unsigned long type);

/* Strings, and then an empty one. */
static char recovered[2 * PATH_MAX + 512];

bool environment_is_privileged(void)
{
    return __getauxval(AT_SECURE);
}

/* Linux has said so since 5.14. A page holds the registers of any processor from before. */
unsigned long environment_signal_frame_bytes(void)
{
    const unsigned long bytes = __getauxval(AT_MINSIGSTKSZ);
    return bytes ? bytes : PAGE_BYTES;
}

/* What follows `prefix`; null if the text does not start with it. */
static const char *after(const char *text, const char *prefix)
{
    for (; *prefix; prefix++, text++)
        if (*prefix != *text)
            return NULL;
    return text;
}

static const char *value_in(const char *entry, const char *name)
{
    const char *rest = after(entry, name);
    return rest && rest[0] == '=' && rest[1] ? rest + 1 : NULL;
}

const char *environment_variable(const char *name)
{
    if (environment_is_privileged())
        return NULL;
    const char *value = NULL;
    for (size_t at = 0; recovered[at] && !value; at++)
        for (value = value_in(recovered + at, name); recovered[at];)
            at++;
    /* A sanitizer's start-up calls the program's hooks before libc has set `environ`. */
    const long *arguments = __libc_stack_end;
    for (char *const *entry = environ ? environ : (char *const *)(arguments + arguments[0] + 2); *entry && !value;)
        value = value_in(*entry++, name);
    return value;
}

bool environment_recover(void)
{
    static Text path;
    static char target[sizeof "/memfd:" RUN_MEMORY_FILE];
    struct rlimit limit = {0, 0};
    SYSTEM(prlimit64, 0, RLIMIT_LOCKS, NULL, &limit);
    if (limit.rlim_cur >> RUN_LIMIT_TAG_SHIFT != RUN_LIMIT_TAG || environment_is_privileged())
        return true;
    const uint64_t mask = (UINT64_C(1) << RUN_LIMIT_FIELD_BITS) - 1;
    text_set(&path, "/proc/");
    text_add_decimal(&path, limit.rlim_cur & mask);
    text_add(&path, "/fd/");
    text_add_decimal(&path, limit.rlim_cur >> RUN_LIMIT_FIELD_BITS & mask);

    /* The id may be another process's by now, and opening that one's device could have an effect. */
    SYSTEM(readlinkat, AT_FDCWD, path.bytes, target, sizeof target - 1);
    return after(target, "/memfd:" RUN_MEMORY_FILE) && read_start(path.bytes, recovered, sizeof recovered - 2) > 0;
}
