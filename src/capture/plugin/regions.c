#include "capture/plugin/regions.h"

#include "capture/plugin/pages.h"

#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GArray *known; /* Of GuestMapping: those in which code has run. */

static void lock_regions(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_regions(void)
{
    pthread_mutex_unlock(&lock);
}

void regions_start(void)
{
    known = g_array_new(false, false, sizeof(GuestMapping));
    pthread_atfork(lock_regions, unlock_regions, unlock_regions);
}

static void ask(GuestMapping *region, const char *path, const SharedPage *thread)
{
    SharedPage *page = page_claim(PAGE_QUESTION, thread);
    g_strlcpy(page->question.path, path, sizeof page->question.path);
    if (page_ask(page)) {
        region->module = page->question.module;
        if (page->question.trigger_count)
            region->triggers = g_array_append_vals(g_array_new(false, false, sizeof(uint32_t)), page->question.triggers,
                                                   page->question.trigger_count);
    }
    page_release(page);
}

/* A line is "start-end rights offset device inode path". */
static GuestMapping read_region(uint64_t address, const SharedPage *thread)
{
    g_autofree char *maps = NULL;
    shared->lost += !g_file_get_contents("/proc/self/maps", &maps, NULL, NULL);
    char *rest = maps;
    for (char *line = NULL; (line = strsep(&rest, "\n")) && *line;) {
        GuestMapping region = {.start = strtoull(line, &line, 16)};
        region.end = strtoull(line + 1, &line, 16);
        if (address < region.start || address >= region.end)
            continue;
        region.offset = strtoull(line + strlen(" rwxp"), &line, 16);
        if (strchr(line, '/'))
            ask(&region, strchr(line, '/'), thread);
        return region;
    }
    const uint64_t page = (uint64_t)getpagesize();
    return (GuestMapping){.start = address & -page, .end = (address & -page) + page};
}

GuestMapping region_at(uint64_t address, const SharedPage *thread)
{
    lock_regions();
    guint index = 0;
    while (index < known->len && (address < g_array_index(known, GuestMapping, index).start ||
                                  address >= g_array_index(known, GuestMapping, index).end))
        index++;
    const GuestMapping region =
        index < known->len ? g_array_index(known, GuestMapping, index) : read_region(address, thread);
    if (index == known->len)
        g_array_append_val(known, region);
    unlock_regions();
    return region;
}

void regions_forget(uint64_t start, uint64_t size)
{
    lock_regions();
    for (guint i = known->len; i--;)
        if (g_array_index(known, GuestMapping, i).start < start + size &&
            start < g_array_index(known, GuestMapping, i).end)
            g_array_remove_index_fast(known, i);
    unlock_regions();
}

bool region_has_trigger(const GuestMapping *region, CodeAddress address)
{
    return region->triggers &&
           g_array_binary_search(region->triggers, &(uint32_t){address_offset(address)}, compare_offsets, NULL);
}
