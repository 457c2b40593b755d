#include "format/folder/holders.h"

#include "abi/trace.h"
#include "format/folder/slots.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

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

bool owner_is_running(const SlotOwner *owner, int descriptor, const char *path)
{
    if (!owner->process || owner->process > G_MAXINT)
        return false;
    g_autofree char *name = g_path_get_basename(path);
    if (is_in_namespace("/proc/self", owner->pid_namespace)) {
        g_autofree char *process = g_strdup_printf("/proc/%u", owner->process);
        if (!kill((pid_t)owner->process, 0))
            return may_map_file(process, name);
        /* Another user's mappings cannot be read, so it is enough that the file is theirs too. */
        struct stat theirs, file;
        return errno == EPERM && !stat(process, &theirs) && !fstat(descriptor, &file) && theirs.st_uid == file.st_uid;
    }
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *id = NULL; processes && (id = g_dir_read_name(processes));) {
        g_autofree char *process = g_build_filename("/proc", id, NULL);
        if (g_ascii_isdigit(*id) && is_in_namespace(process, owner->pid_namespace) &&
            knows_itself_as(process, owner->process))
            return may_map_file(process, name);
    }
    return false;
}

bool descriptor_is_held(int descriptor, const char *path, int lock)
{
    if (flock(descriptor, lock | LOCK_NB) && errno == EWOULDBLOCK)
        return true;
    ManifestHeader manifest;
    if (pread(descriptor, &manifest, sizeof manifest, 0) == sizeof manifest && manifest.file.kind == FILE_MANIFEST)
        return manifest.file.version > 1 && owner_is_running(&manifest.owner, descriptor, path);
    g_autoptr(GArray) tenants = slot_unlocked_tenants(descriptor);
    for (guint i = 0; i < tenants->len; i++)
        if (owner_is_running(&g_array_index(tenants, Tenant, i).owner, descriptor, path))
            return true;
    return false;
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
