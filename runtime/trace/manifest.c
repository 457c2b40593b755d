#include "trace/manifest.h"

#include "environment.h"
#include "folder.h"
#include "mappings.h"
#include "modules.h"
#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>

#define DEFAULT_LIMIT (UINT64_C(1) << 30)
#define DEFAULT_KEPT (UINT64_C(1) << 20)

static struct {
    uint64_t id;
    ManifestHeader *header; /* Mapped, which holds the lock as it does for a slot. */
    TraceStop stop;
    bool keeps_last;
    bool needs_all; /* Some unit has no counters, and is counted by its trace. */
    uint64_t limit, spent;
    uint32_t unit_count, entry_count, written_count;
    ManifestEntry *entries; /* Mapped on first use, since most programs have no trace. */
} manifest;

static void stop(TraceStop cause)
{
    manifest.stop = manifest.stop ? manifest.stop : cause;
    if (manifest.header)
        manifest.header->stop = manifest.stop;
}

void manifest_give_up(long error)
{
    folder_report(error);
    stop(STOP_NO_ROOM);
}

/* Digits, and then perhaps K, M or G. Returns 0 for anything else. */
static uint64_t parse_size(const char *text)
{
    uint64_t bytes = 0;
    for (; *text >= '0' && *text <= '9' && bytes < UINT64_C(1) << 56; text++)
        bytes = bytes * 10 + (uint64_t)(*text - '0');
    const int unit = *text | ' ';
    const unsigned shift = unit == 'k' ? 10 : unit == 'm' ? 20 : unit == 'g' ? 30 : 0;
    return text[shift != 0] || bytes > UINT64_MAX >> shift ? 0 : bytes << shift;
}

static void read_limit(void)
{
    static Text message;
    const char *text = environment_variable(TRACE_LIMIT_VARIABLE);
    manifest.limit = text ? parse_size(text) : 0;
    if (!text || manifest.limit)
        return;
    text_set(&message, "footpath: ignoring " TRACE_LIMIT_VARIABLE ", which must be a size such as 500K, 64M or 2G\n");
    folder_say(&message);
}

static void add_entry(uint64_t unit, uint32_t page)
{
    if (!manifest.entries)
        manifest.entries = map_private(NULL, (MAX_UNITS + MOST_PAGES) * sizeof(ManifestEntry));
    if (!manifest.entries) {
        manifest_give_up(-ENOMEM);
        return;
    }
    ManifestEntry *entry = &manifest.entries[manifest.entry_count++];
    entry->unit = unit;
    entry->page = page;
    entry->check = manifest_entry_check(entry);
}

static long write_entries(long file)
{
    const size_t done = manifest.written_count * sizeof(ManifestEntry),
                 bytes = manifest.entry_count * sizeof(ManifestEntry);
    manifest.written_count = manifest.entry_count;
    return write_all(file, (const char *)manifest.entries + done, bytes - done, sizeof(ManifestHeader) + done);
}

static long create_file(void)
{
    static ManifestHeader header = {.file = {FILE_MAGIC, FORMAT_VERSION, FILE_MANIFEST, 0, 0}};
    const long file = folder_prepare() ? folder_begin_file(TRACES_FOLDER) : -ENOENT;
    if (file < 0)
        return file;
    read_limit();
    copy_bytes(&header.owner, process_description(), sizeof header.owner);
    header.keeps_last = manifest.keeps_last;
    manifest.id = random_id();
    long result = SYSTEM(flock, file, LOCK_EX | LOCK_NB);
    result = result ? result : write_all(file, &header, sizeof header, 0);
    result = result ? result : write_entries(file);
    manifest.header = result ? NULL : map_shared(NULL, PAGE_BYTES, file, 0);
    if (manifest.header) {
        mappings_note(manifest.header, PAGE_BYTES, 0);
        SYSTEM(madvise, manifest.header, PAGE_BYTES, MADV_DONTFORK);
    }
    SYSTEM(close, file);
    return folder_finish_file(TRACES_FOLDER, manifest.id, result || manifest.header ? result : map_error());
}

static long extend_file(void)
{
    const long file = folder_open(TRACES_FOLDER, manifest.id, O_WRONLY);
    if (file < 0)
        return file;
    const long result = write_entries(file);
    SYSTEM(close, file);
    return result;
}

uint64_t manifest_open(void)
{
    while (FIRST_UNIT + manifest.unit_count < known_unit_count)
        add_entry(known_units[FIRST_UNIT + manifest.unit_count++].id, NO_PAGE);
    const bool is_current = manifest.id && manifest.written_count == manifest.entry_count;
    const long result = manifest.stop || is_current ? 0 : manifest.id ? extend_file() : create_file();
    if (result)
        manifest_give_up(result);
    return manifest.stop ? 0 : manifest.id;
}

/* A library that is opened again gets the numbers that it had. */
static uint32_t number_of(const TracePage *page)
{
    uint32_t number = 0;
    for (const ManifestEntry *entry = manifest.entries; entry < manifest.entries + manifest.entry_count; entry++) {
        if (entry->unit == page->unit->id && entry->page == page->index)
            return number;
        number += entry->page != NO_PAGE;
    }
    if (number == MOST_PAGES)
        stop(STOP_TOO_MANY_FUNCTIONS);
    else
        add_entry(page->unit->id, page->index);
    return number;
}

void manifest_add_page(TracePage *page)
{
    const uint32_t number = number_of(page);
    manifest.needs_all |= !page->keeps_last;
    manifest.keeps_last = !manifest.needs_all;
    if (manifest_open())
        manifest.header->keeps_last = manifest.keeps_last;
    page->token = short_token(TOKEN_ENTER, number * FUNCTIONS_IN_PAGE);
}

uint64_t manifest_bytes_kept(void)
{
    return !manifest.keeps_last ? 0 : manifest.limit ? manifest.limit : DEFAULT_KEPT;
}

bool manifest_spend(uint64_t bytes)
{
    manifest.spent += bytes;
    if (!manifest.keeps_last && manifest.spent > (manifest.limit ? manifest.limit : DEFAULT_LIMIT))
        stop(STOP_AT_LIMIT);
    return !manifest.stop;
}

void manifest_set_ending(bool on_purpose)
{
    if (manifest.header)
        manifest.header->owner.ending_on_purpose = on_purpose;
}

void manifest_after_fork_in_child(void)
{
    mappings_forget(manifest.header, PAGE_BYTES);
    manifest.id = manifest.spent = manifest.written_count = 0;
    manifest.header = NULL;
}
