#include "format/folder/holders.h"

#include "abi/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static Holder holder_of(int descriptor)
{
    union {
        FileHeader file;
        SlotHeader slot;
        ManifestHeader manifest;
    } header = {.slot = {.holder = {0}}};
    if (pread(descriptor, &header, sizeof header, 0) < (ssize_t)sizeof header.manifest || header.file.version < 2)
        return (Holder){0};
    const SlotOwner *owner = &header.manifest.owner;
    return header.file.kind == FILE_SLOT       ? header.slot.holder
           : header.file.kind == FILE_MANIFEST ? (Holder){owner->process, owner->pid_namespace}
                                               : (Holder){0};
}

static bool is_in_namespace(const char *process, uint32_t namespace)
{
    g_autofree char *link = g_build_filename(process, "ns/pid", NULL);
    struct stat status;
    return !stat(link, &status) && (uint32_t)status.st_ino == namespace;
}

/* The last id on its NSpid line is the one that a process knows itself by. */
static bool knows_itself_as(const char *process, uint32_t id)
{
    g_autofree char *path = g_build_filename(process, "status", NULL), *text = NULL;
    g_autofree char *pattern = g_strdup_printf("^NSpid:.*\t%u$", id);
    return g_file_get_contents(path, &text, NULL, NULL) &&
           g_regex_match_simple(pattern, text, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

/*
 * This is false after exec, and of a zombie. A main thread that has exited shows no mappings, so all are asked. A
 * process that hides its mappings may have the file.
 */
static bool may_map_file(const char *process, const char *name)
{
    g_autofree char *tasks = g_build_filename(process, "task", NULL);
    g_autoptr(GDir) threads = g_dir_open(tasks, 0, NULL);
    for (const char *thread = NULL; threads && (thread = g_dir_read_name(threads));) {
        g_autofree char *path = g_build_filename(tasks, thread, "maps", NULL), *text = NULL;
        g_autoptr(GError) error = NULL;
        if (g_file_get_contents(path, &text, NULL, &error) && *text)
            return strstr(text, name);
        if (g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_ACCES))
            return true;
    }
    return false;
}

static bool is_running(Holder holder, int descriptor, const char *path)
{
    const bool is_beside_us = is_in_namespace("/proc/self", holder.pid_namespace);
    if (is_beside_us && kill((pid_t)holder.process, 0)) {
        /* Another user's mappings cannot be read, so it is enough that the file is theirs too. */
        const bool is_others = errno == EPERM;
        g_autofree char *process = g_strdup_printf("/proc/%u", holder.process);
        struct stat theirs, file;
        return is_others && !stat(process, &theirs) && !fstat(descriptor, &file) && theirs.st_uid == file.st_uid;
    }
    g_autofree char *name = g_path_get_basename(path);
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *id = NULL; processes && (id = g_dir_read_name(processes));) {
        g_autofree char *process = g_build_filename("/proc", id, NULL);
        if (g_ascii_isdigit(*id) && is_in_namespace(process, holder.pid_namespace) &&
            knows_itself_as(process, holder.process))
            return may_map_file(process, name);
    }
    /* It takes signals, so it is there, but it may hide its namespace. */
    g_autofree char *process = g_strdup_printf("/proc/%u", holder.process);
    return is_beside_us && may_map_file(process, name);
}

bool descriptor_is_held(int descriptor, const char *path, int lock)
{
    if (flock(descriptor, lock | LOCK_NB) && errno == EWOULDBLOCK)
        return true;
    const Holder holder = holder_of(descriptor);
    return holder.process && holder.process <= G_MAXINT && is_running(holder, descriptor, path);
}

bool file_is_held(const char *path)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    const bool held = descriptor_is_held(descriptor, path, LOCK_SH);
    close(descriptor);
    return held;
}
