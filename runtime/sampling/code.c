#include "sampling/code.h"

#include "memory.h"
#include "objects.h"
#include "system.h"

typedef struct CodeIndex {
    uintptr_t bias;
    size_t count;
    const CodeRecord *records[]; /* By address. */
} CodeIndex;

static const CodeRun *runs_of(const CodeRecord *record)
{
    return (const CodeRun *)(record + 1);
}

const CodeScope *code_scope(const CodeRecord *record, unsigned index)
{
    return index < record->scope_count ? (const CodeScope *)(runs_of(record) + record->run_count) + index : NULL;
}

/* Returns how many there are, and lists them if `records` is not null. */
static size_t list_records(SectionBytes table, const CodeRecord **records)
{
    size_t count = 0;
    for (const uint8_t *at = table.start; (size_t)(table.end - at) >= sizeof(CodeRecord); count++) {
        const CodeRecord *record = (const CodeRecord *)at;
        const size_t bytes =
            sizeof *record + record->run_count * sizeof(CodeRun) + record->scope_count * sizeof(CodeScope);
        if (!record->run_count || bytes > (size_t)(table.end - at))
            break;
        if (records)
            records[count] = record;
        at += bytes;
    }
    return count;
}

/* Shell's sort. Linkers leave them nearly in order. */
static void sort_by_address(const CodeRecord **records, size_t count)
{
    for (size_t gap = count; gap > 1;) {
        gap = gap < 5 ? 1 : gap * 4 / 9;
        for (size_t i = gap; i < count; i++) {
            const CodeRecord *record = records[i];
            size_t at = i;
            for (; at >= gap && records[at - gap]->address > record->address; at -= gap)
                records[at] = records[at - gap];
            records[at] = record;
        }
    }
}

void code_load_tables(void)
{
    static Text path;
    for (LoadedModule *module = loaded_modules; module; module = module->next) {
        if (module->code || module_at((uintptr_t)module->units) != module)
            continue;
        module_path_at(&path, module->units);
        const ModuleTables tables = module_tables_in(path.bytes, module->units, true);
        const size_t count = list_records(tables.code, NULL);
        CodeIndex *index = memory_take(sizeof *index + count * sizeof(void *), _Alignof(CodeIndex));
        if (!index)
            return;
        index->bias = tables.bias;
        index->count = list_records(tables.code, index->records);
        sort_by_address(index->records, index->count);
        __atomic_store_n(&module->code, index, __ATOMIC_RELEASE);
    }
}

CodePlace code_place_at(uintptr_t address)
{
    const LoadedModule *module = module_at(address);
    const CodeIndex *index = module ? module->code : NULL;
    struct dl_find_object object;
    if (!index || !find_object((void *)address, &object))
        return (CodePlace){NULL, false, 0, 0, NULL};
    if (!index->count)
        return (CodePlace){module, false, (uintptr_t)object.dlfo_map_start, (uintptr_t)object.dlfo_map_end, NULL};
    size_t low = 0;
    for (size_t high = index->count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(index->records[middle]->address + index->bias <= address ? &low : &high) = middle;
    }
    const CodeRecord *record = index->records[low];
    const uintptr_t start = record->address + index->bias;
    return address - start < record->bytes ? (CodePlace){module, true, start, start + record->bytes, record}
                                           : (CodePlace){module, true, 0, 0, NULL};
}

const CodeRun *code_run_at(const CodePlace *place, uintptr_t address)
{
    const CodeRun *runs = runs_of(place->record);
    size_t low = 0;
    for (size_t high = place->record->run_count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(runs[middle].start <= address - place->start ? &low : &high) = middle;
    }
    return &runs[low];
}
