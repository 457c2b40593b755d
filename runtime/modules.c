#include "modules.h"
#include "objects.h"

#include "abi/slots.h"
#include "folder.h"
#include "memory.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>

LoadedModule *loaded_modules;
KnownUnit *known_units;
uint32_t known_unit_count = FIRST_UNIT;
uint64_t modules_counter_bytes;
bool modules_are_new;

bool modules_have_unit(uint64_t id)
{
    for (uint32_t i = FIRST_UNIT; i < known_unit_count; i++)
        if (known_units[i].id == id)
            return true;
    return false;
}

static bool is_known_at(uint32_t first, const ProbeUnit *units, uint32_t count)
{
    if (known_units[first].module_end - first != count)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (known_units[first + i].id != units[i].id)
            return false;
    return true;
}

/* A fork may come at any point of this, so the old array stays. */
static bool make_room(uint32_t count)
{
    static size_t capacity;
    if (count <= capacity)
        return true;
    const size_t wanted = 2 * (size_t)count + PAGE_BYTES / sizeof(KnownUnit);
    KnownUnit *larger = map_private(NULL, wanted * sizeof *larger);
    if (!larger)
        return false;
    copy_bytes(larger, known_units, capacity * sizeof *larger);
    __atomic_store_n(&known_units, larger, __ATOMIC_RELEASE);
    capacity = wanted;
    return true;
}

/* A library that is opened again, or a copy of it, gets the entries that it had. */
static uint32_t find_or_add(const ProbeUnit *units, uint32_t count)
{
    uint32_t first = FIRST_UNIT;
    for (; first < known_unit_count; first = known_units[first].module_end)
        if (is_known_at(first, units, count))
            return first;
    if (count > MAX_UNITS - first || !make_room(first + count))
        return SURPLUS_UNIT;
    for (uint32_t i = 0; i < count; i++) {
        KnownUnit *known = &known_units[first + i];
        known->id = units[i].id;
        known->module_first = first;
        known->module_end = first + count;
        modules_counter_bytes += units[i].counter_bytes ? units[i].counter_bytes + UINT64_C(2) * BLOCK_ALIGNMENT : 0;
    }
    known_unit_count += count;
    return first;
}

static long save_maps(const ProbeUnit *units, uint32_t count)
{
    static struct stat status;
    long result = 0;
    for (const ProbeUnit *unit = units; unit < units + count && !result; unit++) {
        if (folder_stat(MAPS_FOLDER, unit->id, &status) || (uint64_t)status.st_size != unit->map_bytes) {
            result = folder_write(MAPS_FOLDER, unit->id, 0, &(Piece){unit->map, unit->map_bytes}, 1);
            modules_are_new = true;
        }
    }
    return result;
}

/* A library that has been closed may have left its addresses to another. */
const LoadedModule *module_at(uintptr_t address)
{
    struct dl_find_object object, other;
    if (!find_object((void *)address, &object))
        return NULL;
    for (const LoadedModule *module = loaded_modules; module; module = module->next)
        if (find_object((void *)module->units, &other) && other.dlfo_link_map == object.dlfo_link_map &&
            can_be_read(module->units, sizeof *module->units) && module->units->id == known_units[module->first].id)
            return module;
    return NULL;
}

void module_path_at(Text *path, const void *address)
{
    static struct dl_find_object object;
    if (find_object((void *)address, &object) && object.dlfo_link_map->l_name[0]) {
        make_absolute(path, object.dlfo_link_map->l_name);
        return;
    }
    const long length = SYSTEM(readlinkat, AT_FDCWD, "/proc/self/exe", path->bytes, PATH_MAX);
    path->length = length > 0 ? (size_t)length : 0;
    path->bytes[path->length] = '\0';
}

static void date_build(BuildRecord *build, const Text *path)
{
    static struct stat status;
    const bool is_there = !SYSTEM(newfstatat, AT_FDCWD, path->bytes, &status, 0);
    build->linked_ns = is_there ? nanoseconds(status.st_mtim) : now_ns();
    build->changed_ns = is_there ? nanoseconds(status.st_ctim) : build->linked_ns;
}

/* Notes the start in the time of the build's file. Returns false if there is none that says the same. */
static bool touch_build(uint64_t id, const BuildRecord *build)
{
    static BuildRecord saved;
    const long file = folder_open(BUILDS_FOLDER, id, O_RDONLY);
    if (file < 0)
        return false;
    const bool is_same = SYSTEM(pread64, file, &saved, sizeof saved, sizeof(FileHeader)) == sizeof saved &&
                         saved.unit_count == build->unit_count && saved.linked_ns == build->linked_ns &&
                         saved.changed_ns == build->changed_ns;
    SYSTEM(utimensat, file, NULL, NULL, 0);
    SYSTEM(close, file);
    return is_same;
}

static Text module_path;

static uint64_t save_build(ProbeUnit *units, uint32_t count)
{
    uint64_t *ids = map_private(NULL, count * sizeof *ids);
    if (!ids) {
        folder_report(-ENOMEM);
        return 0;
    }
    for (uint32_t i = 0; i < count; i++)
        ids[i] = units[i].id;

    BuildRecord build = {.unit_count = count};
    date_build(&build, &module_path);
    const Piece pieces[] = {
        {&build, sizeof build}, {ids, count * sizeof *ids}, {module_path.bytes, module_path.length}};
    const uint64_t id =
        file_check(file_check(FILE_CHECK_SEED, ids, pieces[1].bytes), module_path.bytes, module_path.length) << 2;

    long result = save_maps(units, count);
    if (!result && !touch_build(id, &build))
        result = folder_write(BUILDS_FOLDER, id, FILE_BUILD, pieces, 3);
    SYSTEM(munmap, ids, count * sizeof *ids);
    if (result)
        folder_report(result);
    return result ? 0 : id;
}

static void note_load(const ProbeUnit *units, uint32_t first)
{
    LoadedModule *module = loaded_modules;
    while (module && module->units != units)
        module = module->next;
    const bool is_new = !module;
    module = is_new ? MEMORY_NEW(LoadedModule) : module;
    if (!module)
        return;
    module->code = module->first == first ? module->code : NULL;
    module->units = units;
    module->first = first;
    module->faults = module_tables_in(module_path.bytes, units, false).faults;
    if (is_new) {
        module->next = loaded_modules;
        __atomic_store_n(&loaded_modules, module, __ATOMIC_RELEASE);
    }
}

uint64_t module_register(ProbeUnit *unit, bool has_room)
{
    ProbeUnit *units = unit->first;
    const uint32_t count = (uint32_t)(unit->end - units);
    const bool usable = folder_prepare();
    const uint32_t first = has_room ? find_or_add(units, count) : SURPLUS_UNIT;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t index = first == SURPLUS_UNIT ? first : first + i;
        units[i].entry_offset = offsetof(ProbeThread, counters) + index * sizeof(uint8_t *);
    }
    if (first == SURPLUS_UNIT) {
        folder_report(count > MAX_UNITS - known_unit_count ? -E2BIG : -ENOMEM);
        return 0;
    }
    module_path_at(&module_path, units);
    note_load(units, first);
    return usable ? save_build(units, count) : 0;
}
