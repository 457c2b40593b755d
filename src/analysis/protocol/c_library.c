#include "analysis/protocol/c_library.h"

#include "base/intern.h"
#include "model/map/map.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

/* `words` has a space on each side of each word. */
static bool is_listed(const char *words, const char *name)
{
    g_autofree char *word = g_strconcat(" ", name, " ", NULL);
    return !strchr(name, ' ') && strstr(words, word);
}

static bool drop_ends(GString *name, const char *prefix, const char *suffix)
{
    if (name->len <= strlen(prefix) + strlen(suffix) || !g_str_has_prefix(name->str, prefix) ||
        !g_str_has_suffix(name->str, suffix))
        return false;
    g_string_truncate(name, name->len - strlen(suffix));
    g_string_erase(name, 0, (gssize)strlen(prefix));
    return true;
}

/* A list, since other libraries' names end in 64 too, and mean other functions by it. */
static bool has_large_file_form(const char *name)
{
    return is_listed(" aio_cancel aio_error aio_fsync aio_read aio_return aio_suspend aio_write alphasort creat"
                     " fallocate fcntl fgetpos fopen freopen fseeko fsetpos fstat fstatat fstatfs fstatvfs ftello"
                     " ftruncate fts_children fts_close fts_open fts_read fts_set ftw getdirentries getrlimit glob"
                     " globfree lio_listio lockf lseek lstat mkostemp mkostemps mkstemp mkstemps mmap nftw open openat"
                     " posix_fadvise posix_fallocate pread preadv prlimit pwrite pwritev readdir readdir_r scandir"
                     " scandirat sendfile setrlimit stat statfs statvfs tmpfile truncate versionsort ",
                     name);
}

const char *c_library_written_name(const char *symbol)
{
    /* ".inline" is clang's name for a header's fortified definition of a builtin. */
    static const char *const ends[][2] = {{"", ".inline"},   {"__", "_chk"}, {"__", "_2"},     {"__isoc99_", ""},
                                          {"__isoc23_", ""}, {"__xpg_", ""}, {"__posix_", ""}, {"__sysv_", ""}};
    g_autoptr(GString) name = g_string_new(symbol);
    for (size_t i = 0; i < G_N_ELEMENTS(ends) && !drop_ends(name, ends[i][0], ends[i][1]); i++)
        continue;
    if (IS_ONE_OF(symbol, "_setjmp", "__sigsetjmp"))
        return intern(symbol + strspn(symbol, "_"));
    g_autoptr(GString) narrow = g_string_new(name->str);
    g_string_replace(narrow, "64", "", 1);
    return intern(has_large_file_form(narrow->str) ? narrow->str : name->str);
}

bool c_library_has(const char *name)
{
    /* A search of libm goes on to libc, which it needs. */
    void *library = dlopen(LIBM_SO, RTLD_LAZY);
    const bool has = library && dlsym(library, name);
    if (library)
        dlclose(library);
    return has;
}

bool c_library_is_built_in(const char *name)
{
    static const char *const maths = " ceil copysign fabs floor fmax fmin nearbyint rint round trunc ";
    g_autofree char *stem =
        g_strndup(name, strlen(name) - (g_str_has_suffix(name, "f") || g_str_has_suffix(name, "l")));
    return is_listed(maths, name) || is_listed(maths, stem) ||
           is_listed(" abs alloca bcopy bzero labs llabs memcpy memmove mempcpy memset va_arg va_copy va_end va_start ",
                     name);
}
