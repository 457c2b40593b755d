#include "sampling/sample.h"

#include "frames/walk.h"
#include "memory.h"
#include "objects.h"
#include "overflow.h"
#include "slot/blocks.h"
#include "system.h"

#include <fcntl.h>
#include <link.h>

enum { INNER_FRAMES = 192, OUTER_FRAMES = 64, LONGEST_WALK = 1 << 16, DEEPEST_INLINING = 64 };

/* Nothing records where a fibre's stack ends. A caller is seldom far above its callee, but a library may lie between.
 */
enum { LARGEST_FRAME = 12 << 10, LARGEST_LIBRARY_FRAMES = 48 << 10 };

static uint64_t *count_of(const Sample *sample, SampleWord kind, uint64_t value)
{
    return table_find(sample->table, BLOCK_SAMPLES, kind, sample->node, value, false);
}

void sample_add(Sample *sample, SampleWord kind, uint64_t value)
{
    count_of(sample, kind, value);
    sample->node = sample_node(sample->node, kind, value);
}

void sample_add_unit(Sample *sample, uint64_t unit)
{
    if (unit != sample->unit)
        sample_add(sample, SAMPLE_UNIT, unit);
    sample->unit = unit;
}

typedef struct {
    const Cell *start, *end;
} MachineFrame;

static void add_frame(Sample *sample, MachineFrame frame)
{
    /* A wide site's sum lies past the last site. */
    for (CellCursor cursor = {.cells = frame.start + UNIT_CELL, .count = (size_t)(frame.end - frame.start)};
         cell_cursor_next(&cursor) && cursor.cells + cursor.next <= frame.end;) {
        if (cursor.site == IDLE_CELL)
            continue;
        sample_add_unit(sample, cursor.unit);
        sample_add(sample, SAMPLE_CALLER, cursor.site);
        if (cursor.sum)
            sample_add(sample, SAMPLE_SUM, cursor.sum);
    }
}

/* Frames that longjmp has abandoned, and those of other fibres, are told by their stack pointers. */
void sample_add_callers(Sample *sample, const ThreadRecorder *recorder, uintptr_t stack, bool may_share)
{
    MachineFrame frames[INNER_FRAMES + OUTER_FRAMES];
    size_t count = 0, walked = 0;
    Cell *top = *(Cell *const volatile *)&recorder->probes.top, *end = NULL;
    for (FrameWalk walk = walk_from(top ? top - LEAF_CELLS : NULL, NULL);
         walked < LONGEST_WALK && (walked ? walk_down : walk_from_leaf)(&walk, &end); walked++) {
        const uintptr_t own = walk.at[STACK_CELL];
        const bool shares = own == stack && may_share && !count && walk.at != top - LEAF_CELLS;
        if ((own <= stack && !shares) ||
            (recorder->has_switched && own - stack > (count ? LARGEST_FRAME : LARGEST_LIBRARY_FRAMES)))
            continue;
        stack = own;
        frames[count < INNER_FRAMES ? count : INNER_FRAMES + (count - INNER_FRAMES) % OUTER_FRAMES] =
            (MachineFrame){walk.at, end};
        count++;
    }
    for (size_t i = count; i > INNER_FRAMES && i + OUTER_FRAMES > count && walked < LONGEST_WALK; i--)
        add_frame(sample, frames[INNER_FRAMES + (i - 1 - INNER_FRAMES) % OUTER_FRAMES]);
    if (count > INNER_FRAMES + OUTER_FRAMES)
        sample_add(sample, SAMPLE_GAP, 0);
    for (size_t i = count < INNER_FRAMES ? count : INNER_FRAMES; i; i--)
        add_frame(sample, frames[i - 1]);
}

unsigned sample_add_scopes(Sample *sample, const CodeRecord *record, const CodeScope *scope)
{
    uint32_t functions[DEEPEST_INLINING];
    unsigned count = 0;
    for (; scope && count < DEEPEST_INLINING; scope = code_scope(record, scope->parent))
        functions[count++] = scope->function;
    sample_add_unit(sample, record->unit);
    for (unsigned i = count; i; i--)
        sample_add(sample, SAMPLE_FUNCTION, functions[i - 1]);
    return count - 1;
}

typedef struct NotedModule {
    struct NotedModule *next;
    uint64_t name; /* A hash of what the loader calls it, and where it is. */
    uint64_t key;
} NotedModule;

static NotedModule *noted_modules;

typedef struct {
    const void *address;
    uint64_t name, key;
} ModuleQuestion;

static void note_module(void *argument)
{
    static Text path;
    static struct stat status;
    ModuleQuestion *question = argument;
    module_path_at(&path, question->address);
    const bool is_there = !SYSTEM(newfstatat, AT_FDCWD, path.bytes, &status, 0);
    const ModuleRecord record = {is_there ? (uint64_t)status.st_size : 0, is_there ? nanoseconds(status.st_mtim) : 0};
    question->key = file_check(file_check(FILE_CHECK_SEED, &record, sizeof record), path.bytes, path.length);
    const Block block = blocks_take(BLOCK_MODULE, question->key, sizeof record + path.length + 1);
    NotedModule *noted = block.header ? MEMORY_NEW(NotedModule) : NULL;
    if (!noted)
        return;
    copy_bytes(block.header + 1, &record, sizeof record);
    copy_bytes((char *)(block.header + 1) + sizeof record, path.bytes, path.length);
    *noted = (NotedModule){noted_modules, question->name, question->key};
    __atomic_store_n(&noted_modules, noted, __ATOMIC_RELEASE);
}

static uint64_t module_key(const struct link_map *map, const void *address)
{
    ModuleQuestion question = {address, file_check(FILE_CHECK_SEED, &map->l_ld, sizeof(void *)), 0};
    for (const char *letter = map->l_name; *letter; letter++)
        question.name = file_check(question.name, letter, 1);
    for (const NotedModule *noted = __atomic_load_n(&noted_modules, __ATOMIC_ACQUIRE); noted; noted = noted->next)
        if (noted->name == question.name)
            return noted->key;
    runtime_call_locked(note_module, &question);
    return question.key;
}

void sample_add_address(Sample *sample, uintptr_t address)
{
    struct dl_find_object object;
    const bool is_known = find_object((void *)address, &object);
    sample_add(sample, SAMPLE_MODULE, is_known ? module_key(object.dlfo_link_map, (void *)address) : 0);
    sample_add(sample, SAMPLE_ADDRESS, is_known ? address - object.dlfo_link_map->l_addr : 0);
}

void sample_end(const Sample *sample, Metric metric, uint64_t amount)
{
    uint64_t *total = count_of(sample, SAMPLE_AMOUNT, metric);
    if (total)
        arch_add(total, (int64_t)amount);
    count_once(count_of(sample, SAMPLE_NUMBER, metric));
}

void sample_forget_modules(void)
{
    noted_modules = NULL;
}
