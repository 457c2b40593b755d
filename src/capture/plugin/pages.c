#include "capture/plugin/pages.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_BACKLOG = 256, PAUSE_MICROSECONDS = 200 };

SharedMemory *shared;

bool pages_open(const char *path, uint64_t secret)
{
    struct stat status;
    if (stat(path, &status) || status.st_size != sizeof *shared)
        return false;
    const int descriptor = open(path, O_RDWR | O_CLOEXEC);
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, descriptor, 0);
    close(descriptor);
    return shared != MAP_FAILED && shared->secret == secret;
}

static bool is_shared(const SharedPage *page)
{
    return (uintptr_t)page - (uintptr_t)shared->pages < sizeof shared->pages;
}

static SharedPage *find_free_page(void)
{
    for (uint32_t i = 0; i < PAGE_COUNT; i++) {
        PageState expected = PAGE_FREE;
        if (shared->pages[i].state != PAGE_FREE ||
            !atomic_compare_exchange_strong(&shared->pages[i].state, &expected, PAGE_CLAIMED))
            continue;
        for (uint32_t count = shared->page_count; count <= i;)
            atomic_compare_exchange_strong(&shared->page_count, &count, i + 1);
        return &shared->pages[i];
    }
    return NULL;
}

SharedPage *page_claim(PageKind kind, const SharedPage *owner)
{
    SharedPage *page = (!owner || is_shared(owner)) && life_goes_on(&shared->life) ? find_free_page() : NULL;
    shared->lost += !page;
    page = page ? page : g_malloc(sizeof *page);
    page->kind = kind;
    page->used = 0;
    page->owner = is_shared(page) ? (uint32_t)((owner ? owner : page) - shared->pages) : 0;
    if (!owner)
        memset(&page->thread, 0, offsetof(ThreadPage, ring));
    if (!owner && is_shared(page))
        life_begin(&page->thread.life);
    page->state = PAGE_OWNED;
    return page;
}

static bool pause_for_footpath(void)
{
    g_usleep(PAUSE_MICROSECONDS);
    return life_goes_on(&shared->life);
}

void page_release(SharedPage *page)
{
    if (is_shared(page))
        page->state = PAGE_FREE;
    else
        g_free(page);
}

void page_give(SharedPage *page)
{
    if (!is_shared(page)) {
        g_free(page);
        return;
    }
    shared->backlog++;
    page->state = PAGE_GIVEN;
    while (shared->backlog > MOST_BACKLOG && pause_for_footpath())
        continue;
}

bool page_ask(SharedPage *page)
{
    if (!is_shared(page))
        return false;
    page_give(page);
    while (page->state == PAGE_GIVEN && pause_for_footpath())
        continue;
    return page->state == PAGE_ANSWERED;
}

void pages_set_ending(uint64_t image, bool is_on_purpose)
{
    for (uint32_t i = 0; i < shared->page_count; i++) {
        SharedPage *page = &shared->pages[i];
        if (page->state == PAGE_OWNED && page->kind == PAGE_THREAD && page->thread.image == image)
            page->thread.ends_on_purpose = is_on_purpose;
    }
}
