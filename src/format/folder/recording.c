#include "format/folder/recording.h"

#include "abi/metrics.h"
#include "base/intern.h"
#include "format/container.h"
#include "format/folder/counters.h"
#include "format/map/layout.h"
#include "model/profile/inference.h"

#include <errno.h>
#include <unistd.h>

static void thread_clear(void *thread)
{
    decoded_frames_clear(&((RecordedThread *)thread)->decoded);
}

static void test_clear(void *test)
{
    run_free(((RecordedTest *)test)->run);
}

void recording_init(Recording *recording, UnitFinder *find_unit, void *context)
{
    *recording = (Recording){
        .source = {0, find_unit, context},
        .counts = counts_new(),
        .threads = g_array_new(false, false, sizeof(RecordedThread)),
        .tests = g_array_new(false, false, sizeof(RecordedTest)),
        .targeted_counts = counts_new(),
        .targeted_units = g_ptr_array_new(),
    };
    g_array_set_clear_func(recording->threads, thread_clear);
    g_array_set_clear_func(recording->tests, test_clear);
}

void recording_clear(Recording *recording)
{
    g_array_unref(recording->counts);
    g_array_unref(recording->threads);
    g_array_unref(recording->tests);
    g_array_unref(recording->targeted_counts);
    g_ptr_array_unref(recording->targeted_units);
}

RecordedThread *recording_add_thread(Recording *recording, const Tenant *tenant, uint32_t id)
{
    const RecordedThread thread = {*tenant, id, false, false, decoded_frames_new(), 0};
    g_array_append_val(recording->threads, thread);
    return &g_array_index(recording->threads, RecordedThread, recording->threads->len - 1);
}

void counts_add_prefix(Counts *counts, const Frame *frame, CountKind kind, uint64_t count)
{
    const Count entry = {
        .function = frame->function, .path = frame->path, .site = frame->site, .kind = kind, .count = count};
    if (frame->has_path)
        g_array_append_val(counts, entry);
}

/* Those of targeted units are kept apart until more has been inferred from them. */
static Counts *counts_for(const Recording *recording, const Unit *unit)
{
    return unit_holds(unit, HOLDS_ESTIMATES) ? recording->targeted_counts : recording->counts;
}

static bool read_callee_overflow(const Recording *recording, const Unit *unit, const OverflowEntry *entry)
{
    const NodeId site = (NodeId)(entry->first >> CALLEE_KEY_SITE_SHIFT);
    const Function *function = layout_function_at(unit, entry->first - callee_key(0, site));
    if (!function || site >= function->graph->node_count || !count_is_plausible(entry->count))
        return false;
    g_array_append_vals(recording->counts,
                        &(Count){.function = function->key,
                                 .callee = entry->second,
                                 .site = site,
                                 .kind = COUNT_CALLEE,
                                 .count = entry->count},
                        1);
    return true;
}

/* What a probe costs has been taken out, which can leave a quick path with less than nothing. */
static bool read_path_overflow(const Recording *recording, const Unit *unit, const OverflowEntry *entry)
{
    const uint64_t tag = entry->first % sizeof(uint64_t);
    if (tag == CALLEE_KEY_TAG)
        return read_callee_overflow(recording, unit, entry);
    const Function *function = layout_function_at(unit, entry->first - tag);
    if (!function || !tag)
        return function && counters_add_path(function, entry->second, entry->count, counts_for(recording, unit));
    const Count cost = {.function = function->key,
                        .path = entry->second,
                        .metric = (uint32_t)tag - 1,
                        .kind = COUNT_COST,
                        .count = (uint64_t)MAX((int64_t)entry->count, 1)};
    g_array_append_val(recording->counts, cost);
    return tag <= METRIC_COUNT && cost.path <= function->numbering->last_id;
}

static bool read_overflow_entry(Recording *recording, const OverflowEntry *entry)
{
    const OverflowKind kind = (OverflowKind)(entry->tag & OVERFLOW_KIND_MASK);
    if (!entry->count)
        return true;
    if ((kind != OVERFLOW_PATH && !count_is_plausible(entry->count)) || entry->tag <= OVERFLOW_KIND_MASK)
        return false;
    if (kind == OVERFLOW_START) {
        const Count starts = {.build = entry->tag - kind, .kind = COUNT_STARTS, .count = entry->count};
        g_array_append_val(recording->counts, starts);
        return true;
    }
    const Unit *unit = recording->source.find_unit(entry->tag - kind, recording->source.context);
    if (!unit)
        return true;
    if (kind == OVERFLOW_PATH)
        return read_path_overflow(recording, unit, entry);
    Frame frame;
    if (frames_decode_key(unit, (uint64_t[]){entry->first, entry->second}, &frame))
        counts_add_prefix(recording->counts, &frame, kind == OVERFLOW_UNFINISHED ? COUNT_UNFINISHED : COUNT_INHERITED,
                          entry->count);
    else
        recording->losses |= LOSS_SHARED_FRAMES;
    return true;
}

bool read_at(int descriptor, void *data, uint64_t bytes, uint64_t offset, GError **error)
{
    for (uint64_t done = 0; done < bytes;) {
        const ssize_t got = pread(descriptor, (uint8_t *)data + done, bytes - done, (off_t)(offset + done));
        if (got <= 0)
            return fail(error, "%s", got ? g_strerror(errno) : "truncated");
        done += (uint64_t)got;
    }
    return true;
}

static void note_unit(Recording *recording, const Unit *unit)
{
    if (unit && unit_holds(unit, HOLDS_ESTIMATES) && !g_ptr_array_find(recording->targeted_units, unit, NULL))
        g_ptr_array_add(recording->targeted_units, (void *)unit);
}

/* A library that one test loads is there for the later ones too, so its start is no test's. */
bool recording_add_gains(Recording *recording, const Unit *unit, const uint64_t *words, uint64_t length, GArray *gains)
{
    enum { ENTRY_WORDS = sizeof(OverflowEntry) / sizeof *words };
    note_unit(recording, unit);
    if (unit)
        return counters_read_gains(unit, words, length, gains, counts_for(recording, unit));
    bool sound = true;
    for (guint i = 0; i < gains->len; i++) {
        const Gain *gain = &g_array_index(gains, Gain, i);
        if (gain->index % ENTRY_WORDS != ENTRY_WORDS - 1)
            continue;
        OverflowEntry entry = ((const OverflowEntry *)words)[gain->index / ENTRY_WORDS];
        entry.count = (entry.tag & OVERFLOW_KIND_MASK) == OVERFLOW_START ? 0 : MIN(gain->amount, entry.count);
        sound &= read_overflow_entry(recording, &entry);
    }
    return sound;
}

bool recording_add_table(Recording *recording, const Unit *unit, uint64_t *words, uint64_t bytes, GError **error)
{
    note_unit(recording, unit);
    bool sound = !unit || counters_read(unit, words, bytes, counts_for(recording, unit));
    for (size_t i = 0; !unit && sound && i < bytes / sizeof(OverflowEntry); i++)
        sound = read_overflow_entry(recording, (const OverflowEntry *)words + i);
    return sound || fail(error, "corrupt: it holds counts that no program could have made");
}

void recording_infer(Recording *recording)
{
    infer_obvious_paths(recording->targeted_units, recording->targeted_counts);
    g_array_append_vals(recording->counts, recording->targeted_counts->data, recording->targeted_counts->len);
}

Build *build_file_decode(GBytes *file, uint64_t id, GError **error)
{
    g_autoptr(GBytes) body = file_body(file, FILE_BUILD, error);
    if (!body)
        return NULL;
    size_t size = 0;
    const BuildRecord *record = g_bytes_get_data(body, &size);
    const size_t record_bytes = file_version(file) == 1 ? offsetof(BuildRecord, changed_ns) : sizeof *record;
    if (size < record_bytes || record->unit_count > (size - record_bytes) / sizeof(uint64_t)) {
        fail(error, "corrupt: its list of units does not fit in it");
        return NULL;
    }
    const uint64_t *units = (const uint64_t *)((const char *)record + record_bytes);
    const size_t path_bytes = size - record_bytes - record->unit_count * sizeof *units;
    g_autofree char *recorded = g_strndup((const char *)(units + record->unit_count), path_bytes);
    g_autofree char *path = g_canonicalize_filename(recorded, "/");

    Build *build = build_new(id);
    build->path = intern(path);
    build->linked_ns = record->linked_ns;
    build->changed_ns = record_bytes == sizeof *record ? record->changed_ns : 0;
    g_array_append_vals(build->units, units, (guint)record->unit_count);
    return build;
}

char *owner_command(const SlotOwner *owner)
{
    return g_strndup((const char *)owner + offsetof(SlotOwner, command), sizeof *owner - offsetof(SlotOwner, command));
}

uint64_t owner_origin(const SlotOwner *owner, uint32_t version, uint64_t file)
{
    return version == 1 ? file : owner->origin;
}

Process *profile_process_of(Profile *profile, const SlotOwner *owner, Fate fate)
{
    g_autofree char *command = owner_command(owner);
    const uint64_t id = process_id(owner->process, owner->started_ns);
    if (!g_hash_table_contains(profile->processes, &id))
        profile_add_process(profile, process_new(owner->process, owner->started_ns, command));
    Process *process = g_hash_table_lookup(profile->processes, &id);
    process->run = owner->run;
    process->fate = MAX(process->fate, fate);
    return process;
}
