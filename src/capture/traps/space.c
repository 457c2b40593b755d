#include "capture/traps/space.h"

#include "base/file_names.h"
#include "base/intern.h"
#include "capture/traps/patches.h"
#include "capture/traps/plan.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PATCHED_PAGE = 4096, MOST_AREAS = 12 };

static int open_of(const Tracee *tracee, const char *name, int flags)
{
    char path[64];
    g_snprintf(path, sizeof path, "/proc/%d/%s", tracee->id, name);
    return open(path, flags | O_CLOEXEC);
}

/* A process that guards its secrets is not dumpable, and nor is its child. */
static int open_guarded(Tracee *tracee, const char *name, int flags)
{
    int descriptor = open_of(tracee, name, flags);
    if (descriptor < 0 && !tracee_call(tracee, SYS_prctl, (const uint64_t[6]){PR_SET_DUMPABLE, 1}, NULL, 0)) {
        descriptor = open_of(tracee, name, flags);
        tracee_call(tracee, SYS_prctl, (const uint64_t[6]){PR_SET_DUMPABLE, 0}, NULL, 0);
    }
    return descriptor;
}

TracedSpace *space_new(TracedSpace *parent)
{
    TracedSpace *space = g_rc_box_new(TracedSpace);
    *space =
        (TracedSpace){-1, parent ? g_array_copy(parent->modules) : g_array_new(false, false, sizeof(PatchedModule)), 0,
                      parent ? g_rc_box_acquire(parent) : NULL, parent ? parent->call_instruction : 0};
    return space;
}

void space_open(TracedSpace *space, Tracee *tracee)
{
    if (space->memory < 0)
        space->memory = open_guarded(tracee, "mem", O_RDWR);
    tracee->memory = space->memory;
}

static void space_clear(void *data)
{
    TracedSpace *space = data;
    if (space->memory >= 0)
        close(space->memory);
    g_array_unref(space->modules);
    g_clear_pointer(&space->parent, space_release);
}

void space_release(TracedSpace *space)
{
    g_rc_box_release_full(space, space_clear);
}

bool space_read(const TracedSpace *space, uint64_t address, void *bytes, size_t count)
{
    return pread(space->memory, bytes, count, (off_t)address) == (ssize_t)count;
}

static bool write_bytes(const TracedSpace *space, uint64_t address, const void *bytes, size_t count)
{
    return pwrite(space->memory, bytes, count, (off_t)address) == (ssize_t)count;
}

/* Each page that is written gets copied, so those are left out that are as they were; or with no `before`, blank. */
static void write_changed(const TracedSpace *space, uint64_t address, const uint8_t *bytes, const uint8_t *before,
                          uint64_t count)
{
    static const uint8_t blank[PATCHED_PAGE];
    uint64_t first = 0;
    for (uint64_t at = 0, length = 0; at < count; at += length) {
        length = MIN(PATCHED_PAGE - (address + at) % PATCHED_PAGE, count - at);
        const bool is_same = !memcmp(bytes + at, before ? before + at : blank, length);
        if (is_same ? at > first : at + length == count)
            write_bytes(space, address + first, bytes + first, (is_same ? at : count) - first);
        first = is_same ? at + length : first;
    }
}

static uint64_t text_changes;

uint64_t space_text_changes(void)
{
    return text_changes;
}

/* A thread must never run half of each version. While the rest changes, the first byte is a trap. */
static void write_text(const TracedSpace *space, const PatchedModule *module, AddressSpan span, bool is_alone)
{
    const uint8_t *bytes = module->layout->text + (span.start - module->plan->start);
    const uint64_t address = module->bias + span.start, count = span.end - span.start;
    uint8_t found[LONGEST_STUB];
    const bool is_shared = !is_alone && space_read(space, address, found, count);
    text_changes += is_shared && memcmp(found, bytes, count) != 0;
    if (is_shared && memcmp(found + 1, bytes + 1, count - 1) != 0) {
        write_bytes(space, address, &(uint8_t){TRAP_BYTE}, 1);
        write_bytes(space, address + 1, bytes + 1, count - 1);
    }
    write_bytes(space, address, bytes, is_alone ? count : 1);
}

static void update(const TracedSpace *space, const PatchedModule *module, const TrapSite *site, bool is_alone)
{
    const TrapPlan *plan = module->plan;
    const TrapSite *jump = site->kind == SITE_BLOCK ? trap_plan_jump_over(plan, site->address) : site;
    const uint64_t area = module->bias + module->layout->area;
    write_text(space, module, site_span(jump ? jump : site), is_alone);
    if (jump != site)
        return;
    /* Another thread may be on its way through the evicted code's place. */
    if (site->evicted.end && (is_alone || site->has_faulted))
        write_text(space, module, site->evicted, is_alone);
    write_bytes(space, area + site->stub, module->layout->stubs + site->stub, site->stub_bytes);
}

void space_update(const TracedSpace *space, const PatchedModule *module, const TrapSite *site)
{
    update(space, module, site, space->threads == 1);
    /* A server that forks for each request would otherwise give each child the same traps again. */
    for (space = space->parent; space && space->threads; space = space->parent) {
        const PatchedModule *same = space_module_at(space, module->bias + site->address);
        if (same && same->layout == module->layout && same->bias == module->bias)
            update(space, same, site, false);
    }
}

void space_mark(const TracedSpace *space, const PatchedModule *module, const TrapSite *site, uint64_t target)
{
    write_bytes(space, module->bias + module->layout->area + site->marks + target - module->plan->start, &(uint8_t){1},
                1);
}

void space_close(const TracedSpace *space)
{
    for (guint i = 0; i < space->modules->len; i++) {
        const PatchedModule *module = &g_array_index(space->modules, PatchedModule, i);
        const TrapPlan *plan = module->plan;
        g_autofree uint8_t *found = g_malloc0(plan->size);
        for (guint j = 0; j < plan->segments->len; j++) {
            const Segment *segment = &g_array_index(plan->segments, Segment, j);
            space_read(space, module->bias + segment->address, found + (segment->address - plan->start), segment->size);
        }
        for (guint j = 0; j < plan->jumps->len; j++)
            update(space, module, &g_array_index(plan->jumps, TrapSite, j), false);
        for (guint j = 0; j < plan->blocks->len; j++)
            if (found[g_array_index(plan->blocks, TrapSite, j).address - plan->start] == TRAP_BYTE)
                update(space, module, &g_array_index(plan->blocks, TrapSite, j), false);
    }
}

const PatchedModule *space_module_at(const TracedSpace *space, uint64_t address)
{
    for (guint i = 0; i < space->modules->len; i++) {
        const PatchedModule *module = &g_array_index(space->modules, PatchedModule, i);
        if (address - module->bias - module->plan->start < module->plan->size ||
            address - module->bias - module->layout->area < module->plan->area_bytes)
            return module;
    }
    return NULL;
}

/* Just below a program there is always room. Below a library lie those that are loaded later, and then the threads. */
static uint64_t area_to_try(const TrapPlan *plan, unsigned attempt, bool is_program)
{
    const uint64_t far = (UINT64_C(1) << 30) + attempt * (UINT64_C(32) << 20);
    return plan->image_start - plan->area_bytes + (is_program && !attempt ? 0 : is_program ? far : -far);
}

static bool patch(TracedSpace *space, Tracee *tracee, PatchedModule *module, bool is_program)
{
    TrapPlan *plan = module->plan;
    for (unsigned attempt = 0; attempt < MOST_AREAS && !module->layout; attempt++) {
        const uint64_t area = area_to_try(plan, attempt, is_program), address = module->bias + area;
        const uint64_t wanted[6] = {address, plan->area_bytes, PROT_READ | PROT_EXEC,
                                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, UINT64_MAX};
        if (!plan->area_bytes || tracee_call(tracee, SYS_mmap, wanted, NULL, 0) == (long)address)
            module->layout = trap_layout_at(plan, area);
    }
    if (!module->layout)
        return false;
    write_changed(space, module->bias + module->layout->area, module->layout->stubs, NULL, plan->area_bytes);
    if (plan->module)
        write_changed(space, module->bias + plan->start, module->layout->text, plan->original, plan->size);
    for (guint i = 0; !plan->module && i < plan->jumps->len; i++)
        write_text(space, module, site_span(&g_array_index(plan->jumps, TrapSite, i)), space->threads == 1);
    g_array_append_vals(space->modules, module, 1);
    return true;
}

typedef struct {
    uint64_t start, end, offset;
    const char *identity; /* Its device, inode and path. */
    const char *path;
} CodeMapping;

/* A line is "start-end rights offset device inode path". */
static GArray *code_mappings_in(char *maps)
{
    GArray *mappings = g_array_new(false, false, sizeof(CodeMapping));
    for (char *line = NULL; (line = strsep(&maps, "\n")) && *line;) {
        CodeMapping mapping = {.start = strtoull(line, &line, 16)};
        mapping.end = strtoull(line + 1, &line, 16);
        const bool is_code = g_str_has_prefix(line, " r-xp");
        mapping.offset = strtoull(line + strlen(" r-xp"), &line, 16);
        mapping.identity = line;
        mapping.path = strpbrk(line, "/[");
        g_array_append_vals(mappings, &mapping, is_code && mapping.path);
    }
    return mappings;
}

static bool find_bias(const TrapPlan *plan, const CodeMapping *mapping, uint64_t *bias)
{
    const Segment *first = &g_array_index(plan->segments, Segment, 0);
    *bias = mapping->start - mapping->offset + first->offset - first->address;
    return first->offset - mapping->offset < mapping->end - mapping->start;
}

/* In another root, or after a rebuild, the path may name another file. */
static bool is_mapped_as_read(const TracedSpace *space, const TrapPlan *plan, const CodeMapping *mapping)
{
    const Segment *first = &g_array_index(plan->segments, Segment, 0);
    g_autofree uint8_t *found = g_malloc(first->size);
    uint64_t bias = 0;
    return find_bias(plan, mapping, &bias) && space_read(space, bias + first->address, found, first->size) &&
           !memcmp(found, trap_plan_bytes(plan, first->address), first->size);
}

static bool is_named(const char *path, const char *prefix)
{
    return g_str_has_prefix(strrchr(path, '/') + 1, prefix);
}

static TrapPlan *plan_of(const TracedSpace *space, TrapCatalogue *catalogue, const CodeMapping *mapping)
{
    const bool is_kept = code_modules_keep(catalogue->modules, mapping->path);
    if (!is_kept && !is_named(mapping->path, "ld-") && !is_named(mapping->path, "libc.so"))
        return NULL;
    const uint64_t stamp = is_kept ? file_modified_ns(mapping->path) : 0;
    g_autofree char *key = g_strdup_printf("%" G_GUINT64_FORMAT "%s", stamp, mapping->identity);
    TrapPlan *plan = NULL;
    if (g_hash_table_lookup_extended(catalogue->plans, key, NULL, (void **)&plan))
        return plan;
    CodeModule *module = is_kept ? code_modules_find(catalogue->modules, mapping->path, "", stamp) : NULL;
    g_autoptr(GError) error = NULL;
    if (!module || code_of_module(catalogue->modules, module))
        plan = trap_plan_new(mapping->path, module, &error);
    if (plan && !is_mapped_as_read(space, plan, mapping))
        g_clear_pointer(&plan, trap_plan_free);
    if (module && !plan)
        code_modules_note_unfollowed(catalogue->modules, mapping->path,
                                     module->problem ? module->problem
                                     : error         ? error->message
                                                     : "it is not the file that is mapped");
    g_hash_table_insert(catalogue->plans, g_steal_pointer(&key), plan);
    return plan;
}

static char *read_maps(Tracee *tracee)
{
    const int descriptor = open_guarded(tracee, "maps", O_RDONLY);
    GString *text = g_string_new("");
    char piece[PATCHED_PAGE];
    for (ssize_t count = 0; descriptor >= 0 && (count = read(descriptor, piece, sizeof piece)) > 0;)
        g_string_append_len(text, piece, count);
    if (descriptor >= 0)
        close(descriptor);
    return g_string_free(text, false);
}

static bool has_module(const GArray *modules, PatchedModule wanted)
{
    for (guint i = 0; i < modules->len; i++)
        if (g_array_index(modules, PatchedModule, i).plan == wanted.plan &&
            g_array_index(modules, PatchedModule, i).bias == wanted.bias)
            return true;
    return false;
}

static bool has_coverage(const GArray *modules)
{
    for (guint i = 0; i < modules->len; i++)
        if (g_array_index(modules, PatchedModule, i).plan->module)
            return true;
    return false;
}

static void forget_unmapped(TracedSpace *space, Tracee *tracee)
{
    for (guint i = space->modules->len; i--;) {
        const PatchedModule module = g_array_index(space->modules, PatchedModule, i);
        if (space_read(space, module.bias + module.plan->start, &(uint8_t){0}, 1))
            continue;
        tracee_call(tracee, SYS_munmap, (const uint64_t[6]){module.bias + module.layout->area, module.plan->area_bytes},
                    NULL, 0);
        g_array_remove_index(space->modules, i);
    }
}

static void find_call(TracedSpace *space, Tracee *tracee, const GArray *mappings)
{
    static uint64_t offset;
    offset = offset ? offset : tracee_call_offset();
    for (guint i = 0; offset && i < mappings->len; i++)
        if (g_str_equal(g_array_index(mappings, CodeMapping, i).path, "[vdso]"))
            tracee->call_instruction = space->call_instruction = g_array_index(mappings, CodeMapping, i).start + offset;
}

bool space_find_call(TracedSpace *space, Tracee *tracee)
{
    g_autofree char *maps = read_maps(tracee);
    g_autoptr(GArray) mappings = code_mappings_in(maps);
    find_call(space, tracee, mappings);
    return space->call_instruction;
}

bool space_load(TracedSpace *space, Tracee *tracee, TrapCatalogue *catalogue)
{
    g_autofree char *maps = read_maps(tracee);
    g_autoptr(GArray) mappings = code_mappings_in(maps), mapped = g_array_new(false, false, sizeof(PatchedModule));
    const bool is_new = !space->call_instruction, had_coverage = has_coverage(space->modules);
    find_call(space, tracee, mappings);
    forget_unmapped(space, tracee);
    for (guint i = 0; i < mappings->len; i++) {
        const CodeMapping *mapping = &g_array_index(mappings, CodeMapping, i);
        PatchedModule module = {
            .plan =
                *mapping->path == '/' && !space_module_at(space, mapping->start + (mapping->end - mapping->start) / 2)
                    ? plan_of(space, catalogue, mapping)
                    : NULL};
        if (module.plan && find_bias(module.plan, mapping, &module.bias) && !has_module(space->modules, module))
            g_array_append_val(mapped, module);
    }
    const bool is_covered = had_coverage || has_coverage(mapped);
    for (guint i = 0; i < mapped->len; i++) {
        PatchedModule *module = &g_array_index(mapped, PatchedModule, i);
        /* The C library's sites matter only beside the traps of another module. */
        const bool is_needed = is_covered || !module->plan->area_bytes;
        if (is_needed && !patch(space, tracee, module, is_new) && module->plan->module && !tracee->has_status)
            code_modules_note_unfollowed(catalogue->modules, module->plan->module->path,
                                         "nothing could be mapped beside it");
    }
    return is_covered && !had_coverage;
}
