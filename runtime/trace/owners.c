#include "trace/owners.h"

#include "system.h"
#include "trace/manifest.h"

#include <errno.h>

typedef struct Owner {
    TraceFiles files; /* First, so that the two have one address. */
    uint32_t thread_id;
    bool is_exiting;
    struct Owner *next;
} Owner;

/* Those that are exiting. */
static Owner *leavers;

void owners_note_exit(TraceFiles *files)
{
    Owner *owner = (Owner *)files;
    trace_files_release(files);
    runtime_lock();
    if (!owner->is_exiting) {
        owner->is_exiting = true;
        owner->next = leavers;
        leavers = owner;
    }
    runtime_unlock();
}

/* Returns one whose thread has gone, with its files sealed; or null. */
static Owner *take_orphan(void)
{
    runtime_lock();
    Owner **link = &leavers;
    while (*link && SYSTEM(tgkill, SYSTEM(getpid, 0), (*link)->thread_id, 0) != -ESRCH)
        link = &(*link)->next;
    Owner *orphan = *link;
    if (orphan)
        *link = orphan->next;
    runtime_unlock();
    if (orphan) {
        trace_files_seal(&orphan->files, false);
        trace_files_release(&orphan->files);
    }
    return orphan;
}

TraceFiles *owners_take_files(void)
{
    Owner *owner = take_orphan();
    owner = owner ? owner : map_private(NULL, sizeof *owner);
    if (!owner) {
        runtime_lock();
        manifest_give_up(-ENOMEM);
        runtime_unlock();
        return NULL;
    }
    zero_bytes(owner, sizeof *owner);
    owner->thread_id = (uint32_t)SYSTEM(gettid, 0);
    return &owner->files;
}

void owners_seal_orphans(void)
{
    if (!leavers)
        return;
    const SignalSet signals = signals_block();
    for (Owner *orphan = NULL; (orphan = take_orphan());)
        SYSTEM(munmap, orphan, sizeof *orphan);
    signals_restore(signals);
}

void owners_after_fork_in_child(void)
{
    leavers = NULL;
}
