/* An ifunc resolver may run probes before there is thread-local storage. */
#include "arch/arch.h"
#include "spare.h"
#include "trace/stream.h"

static bool has_borrowed_storage;

/* A static program has no thread pointer yet. A dynamic one has, but its storage is still blank. */
void footpath_resolver_begin(void)
{
    has_borrowed_storage |= arch_borrow_storage();
    ProbeThread *before = arch_swap_thread(&spare_thread);
    if (!before)
        stream_reset_for_resolver();
    if (!before || spare_is_resolving())
        spare_begin_resolving();
    else
        arch_swap_thread(before);
}

void footpath_resolver_end(void)
{
    if (!spare_is_resolving())
        return;
    spare_end_resolving();
    if (spare_is_resolving())
        return;
    arch_swap_thread(NULL);
    if (has_borrowed_storage)
        arch_return_storage();
    has_borrowed_storage = false;
}
