#include "folder.h"

#include "abi/tests.h"
#include "environment.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

static struct {
    bool prepared;
    bool usable;
    bool reported;
    uint64_t run, origin;
    struct stat root, standard_error; /* As they were at the start. */
    Text path;
    Text slots;
} folder;

/* A set-user-id program touches files with the rights of the user who ran it, who chose the directory. */
static long path_call(long number, const Text *path, long second, long third)
{
    if (!environment_is_privileged())
        return system_call_if_allowed(number, AT_FDCWD, (long)path->bytes, second, third, 0, 0);
    const long group = SYSTEM(setfsgid, SYSTEM(getgid, 0));
    const long user = SYSTEM(setfsuid, SYSTEM(getuid, 0));
    const long result = system_call_if_allowed(number, AT_FDCWD, (long)path->bytes, second, third, 0, 0);
    SYSTEM(setfsuid, user);
    SYSTEM(setfsgid, group);
    return result;
}

void make_absolute(Text *result, const char *path)
{
    text_set(result, "");
    while (path[0] == '.' && path[1] == '/')
        path += 2;
    const long length = path[0] == '/' ? 0 : SYSTEM(getcwd, result->bytes, PATH_MAX);
    if (length > 0) {
        result->length = (size_t)length - 1;
        text_add_char(result, '/');
    }
    text_add(result, path);
}

static void expand_pattern(Text *result, const char *pattern)
{
    static struct utsname machine;
    for (text_set(result, ""); *pattern; pattern++) {
        if (pattern[0] == '%' && pattern[1] == 'p') {
            text_add_decimal(result, (uint64_t)SYSTEM(getpid, 0));
            pattern++;
        } else if (pattern[0] == '%' && pattern[1] == 'h') {
            SYSTEM(uname, &machine);
            text_add(result, machine.nodename);
            pattern++;
        } else {
            text_add_char(result, *pattern);
            pattern += pattern[0] == '%' && pattern[1] == '%';
        }
    }
}

static Text *path_of(Text *path, const char *subfolder, uint64_t id)
{
    text_set(path, folder.path.bytes);
    text_add_char(path, '/');
    text_add(path, subfolder);
    if (id) {
        text_add_char(path, '/');
        text_add_id(path, id);
    }
    return path;
}

static long make_directories(Text *path)
{
    long result = path_call(SYS_mkdirat, path, 0777, 0);
    for (size_t end = 1; result == -ENOENT && end < path->length; end++) {
        if (path->bytes[end] != '/')
            continue;
        path->bytes[end] = '\0';
        const long parent = path_call(SYS_mkdirat, path, 0777, 0);
        path->bytes[end] = '/';
        result = parent && parent != -EEXIST ? parent : path_call(SYS_mkdirat, path, 0777, 0);
    }
    return result == -EEXIST ? 0 : result;
}

static void read_seed(long file, uint64_t *seed)
{
    if (SYSTEM(pread64, file, seed, sizeof *seed, 0) == sizeof *seed)
        return;
    SYSTEM(flock, file, LOCK_EX);
    if (SYSTEM(pread64, file, seed, sizeof *seed, 0) == sizeof *seed)
        return;
    *seed = random_id();
    write_all(file, seed, sizeof *seed, 0);
}

/* Opening it for writing makes overlayfs copy it up, so that containers from one image get origins of their own. */
static uint64_t find_origin(void)
{
    static Text path;
    static struct stat status;
    static OriginRecord record;
    long file = path_call(SYS_openat, path_of(&path, ORIGIN_FILE, 0), O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
    file = file < 0 ? folder_open(ORIGIN_FILE, 0, O_RDONLY) : file;
    if (file < 0)
        return random_id();
    read_seed(file, &record.seed);
    SYSTEM(fstat, file, &status);
    SYSTEM(close, file);
    record.device = status.st_dev;
    record.inode = status.st_ino;
    record.changed_ns = nanoseconds(status.st_ctim);
    read_start(BOOT_ID_FILE, record.boot_id, sizeof record.boot_id);
    return file_check(FILE_CHECK_SEED, &record, sizeof record);
}

static void report_lost_run(void)
{
    static Text message;
    text_set(&message,
             "footpath: " DATA_VARIABLE " has been cleared and footpath run is out of reach, so counts go to ");
    text_add(&message, folder.path.bytes);
    text_add_char(&message, '\n');
    folder_say(&message);
}

void folder_enter_run(uint64_t run)
{
    folder.run = run;
    text_set(&folder.slots, SLOTS_FOLDER "/");
    text_add_id(&folder.slots, run);
}

/* A test inside a process is part of any that its runner has started. */
static void find_run(void)
{
    const char *run = environment_variable(RUN_VARIABLE), *test = environment_variable(TEST_VARIABLE);
    struct rlimit limit = {0, 0};
    SYSTEM(prlimit64, 0, RLIMIT_RSS, NULL, &limit);
    folder.run = run ? parse_id(run) : 0;
    text_set(&folder.slots, SLOTS_FOLDER);
    if (limit_is_ticket(limit.rlim_cur))
        folder_enter_run(run_of_ticket(limit.rlim_cur));
    else if (run && folder.run && run[ID_DIGITS] == RUN_APART)
        folder_enter_run(test ? run_of_test(folder.run, test) : folder.run);
}

bool folder_prepare(void)
{
    static Text expanded;
    if (folder.prepared)
        return folder.usable;
    folder.prepared = true;
    SYSTEM(newfstatat, AT_FDCWD, "/", &folder.root, 0);
    SYSTEM(fstat, STDERR_FILENO, &folder.standard_error);

    const bool has_lost_run = !environment_variable(DATA_VARIABLE) && !environment_recover();
    const char *pattern = environment_variable(DATA_VARIABLE);
    expand_pattern(&expanded, pattern ? pattern : DATA_DEFAULT);
    make_absolute(&folder.path, expanded.bytes);
    if (has_lost_run)
        report_lost_run();

    find_run();
    const long result = make_directories(&folder.path);
    if (result)
        folder_report(result);
    else
        folder.origin = find_origin();
    return folder.usable = !result;
}

uint64_t folder_origin(void)
{
    return folder.origin;
}

uint64_t folder_run(void)
{
    return folder.run;
}

const char *folder_slots(void)
{
    return folder.slots.bytes;
}

long folder_open(const char *subfolder, uint64_t id, int flags)
{
    static Text path;
    return path_call(SYS_openat, path_of(&path, subfolder, id), flags | O_CLOEXEC | O_NONBLOCK, 0);
}

long folder_stat(const char *subfolder, uint64_t id, struct stat *status)
{
    static Text path;
    return path_call(SYS_newfstatat, path_of(&path, subfolder, id), (long)status, 0);
}

void folder_remove(const char *subfolder, uint64_t id)
{
    static Text path;
    path_call(SYS_unlinkat, path_of(&path, subfolder, id), 0, 0);
}

static Text unfinished_file;

/* In a folder that several users may write to, each needs the others' subfolders too. */
static long make_subfolder(const char *subfolder)
{
    static struct stat status;
    long result = path_call(SYS_mkdirat, path_of(&unfinished_file, subfolder, 0), 0777, 0);
    if (result == -ENOENT && subfolder == folder.slots.bytes && !make_subfolder(SLOTS_FOLDER))
        result = path_call(SYS_mkdirat, path_of(&unfinished_file, subfolder, 0), 0777, 0);
    if (!result && !path_call(SYS_newfstatat, &folder.path, (long)&status, 0) && shared_subfolder_mode(status.st_mode))
        path_call(SYS_fchmodat, &unfinished_file, shared_subfolder_mode(status.st_mode), 0);
    return result == -EEXIST ? 0 : result;
}

long folder_begin_file(const char *subfolder)
{
    /* The folder itself is not made again: if it was deleted, so were the maps that new counts would need. */
    const long result = make_subfolder(subfolder);
    if (result)
        return result;
    text_add(&unfinished_file, "/.");
    text_add_id(&unfinished_file, now_ns());
    text_add_decimal(&unfinished_file, (uint64_t)SYSTEM(gettid, 0));
    return path_call(SYS_openat, &unfinished_file, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

long folder_reopen_file(void)
{
    return path_call(SYS_openat, &unfinished_file, O_RDWR | O_CLOEXEC, 0);
}

long folder_finish_file(const char *subfolder, uint64_t id, long result)
{
    static Text path;
    if (!result)
        result = path_call(SYS_renameat, &unfinished_file, AT_FDCWD, (long)path_of(&path, subfolder, id)->bytes);
    if (result)
        path_call(SYS_unlinkat, &unfinished_file, 0, 0);
    return result;
}

static long write_header(long file, FileKind kind, const Piece *pieces, size_t count)
{
    FileHeader header = {FILE_MAGIC, FORMAT_VERSION, kind, 0, FILE_CHECK_SEED};
    for (size_t i = 0; i < count; i++) {
        header.body_bytes += pieces[i].bytes;
        header.body_check = file_check(header.body_check, pieces[i].data, pieces[i].bytes);
    }
    return write_all(file, &header, sizeof header, 0);
}

long folder_write(const char *subfolder, uint64_t id, FileKind kind, const Piece *pieces, size_t count)
{
    const long file = folder_begin_file(subfolder);
    if (file < 0)
        return file;
    long result = kind ? write_header(file, kind, pieces, count) : 0;
    uint64_t offset = kind ? sizeof(FileHeader) : 0;
    for (size_t i = 0; i < count && !result; offset += pieces[i++].bytes)
        result = write_all(file, pieces[i].data, pieces[i].bytes, offset);
    SYSTEM(close, file);
    return folder_finish_file(subfolder, id, result);
}

static bool is_same_file(const struct stat *left, const struct stat *right)
{
    return left->st_ino == right->st_ino && left->st_dev == right->st_dev;
}

bool folder_say(const Text *message)
{
    static struct stat status;
    /* A program that has closed descriptor 2 may have opened its own data there. */
    if (SYSTEM(fstat, STDERR_FILENO, &status) || !is_same_file(&status, &folder.standard_error))
        return false;
    write_to_stderr(message->bytes, message->length);
    return true;
}

void folder_report(long error)
{
    static Text message;
    if (folder.reported)
        return;
    const char *cause = error == -E2BIG    ? "the process has too many source files"
                        : error == -ESTALE ? "a file in it has been written over, or its disk has failed a write"
                        : error == -ENODEV ? "its file system cannot map files into memory; set " DATA_VARIABLE
                                             " to a local folder"
                                           : strerrordesc_np((int)-error);
    text_set(&message, "footpath: the profile is not being kept in ");
    text_add(&message, folder.path.bytes);
    text_add(&message, ": ");
    text_add(&message, cause ? cause : "Unknown error");
    text_add_char(&message, '\n');
    folder.reported = folder_say(&message);
}

void folder_check_kept(uint64_t id)
{
    static struct stat status;
    if (folder_stat(folder_slots(), id, &status) != -ENOENT)
        return;
    /* After chroot the file is out of sight, but still there. */
    if (!SYSTEM(newfstatat, AT_FDCWD, "/", &status, 0) && is_same_file(&status, &folder.root))
        folder_report(-ENOENT);
}
