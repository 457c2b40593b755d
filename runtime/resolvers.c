/* An ifunc resolver may run probes before there is thread-local storage. */
#include "arch/arch.h"
#include "frames/chunks.h"
#include "spare.h"
#include "trace/stream.h"

static bool has_borrowed_storage;

/* Apart, so that the thread pointer is not read before it is set. */
__attribute__((noinline)) static void begin(void)
{
    if (footpath2_thread && !spare_is_resolving())
        return;
    if (!footpath2_thread) {
        footpath2_thread = SPARE_THREAD;
        thread_set_top(spare_cells());
        stream_reset_for_resolver();
    }
    spare_begin_resolving();
}

/* A static program has no thread pointer yet. A dynamic one has, but its storage is still blank. */
void footpath2_resolver_begin(void)
{
    has_borrowed_storage |= arch_borrow_storage();
    begin();
}

void footpath2_resolver_end(void)
{
    if (!spare_is_resolving())
        return;
    spare_end_resolving();
    if (spare_is_resolving())
        return;
    footpath2_thread = NULL;
    if (has_borrowed_storage)
        arch_return_storage();
    has_borrowed_storage = false;
}
