#include "format/folder/samples.h"

#include "abi/samples.h"
#include "base/file_names.h"
#include "base/intern.h"
#include "format/map/layout.h"

/* How far the words up to one have got. */
typedef struct {
    OverflowEntry word;
    bool is_read, is_lost; /* The second if a word before it is missing, or a map. */
    const Unit *unit;
    const Function *function; /* Of `last`, if that still lacks its path. */
    uint64_t module, site_cell;
    bool has_last;
    StackNode last; /* Later words may still change it, so it has not been added. */
} WordState;

struct SampleReader {
    Recording *recording;
    GHashTable *words;   /* WordState by sample_node. */
    GHashTable *modules; /* SampledAddress by key. */
    GArray *counted;     /* The OverflowEntries that have a count. */
};

SampleReader *sample_reader_new(Recording *recording)
{
    const SampleReader reader = {recording, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                 g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                 g_array_new(false, false, sizeof(OverflowEntry))};
    return g_memdup2(&reader, sizeof reader);
}

void sample_reader_free(SampleReader *reader)
{
    g_hash_table_unref(reader->words);
    g_hash_table_unref(reader->modules);
    g_array_unref(reader->counted);
    g_free(reader);
}

static void add_module(SampleReader *reader, uint64_t key, const ModuleRecord *record, uint64_t bytes)
{
    g_autofree char *path = g_strndup((const char *)(record + 1), bytes - sizeof *record);
    const SampledAddress module = {*path ? intern_taken(g_canonicalize_filename(path, "/")) : intern(""),
                                   record->bytes,
                                   record->modified_ns,
                                   0,
                                   NULL,
                                   0};
    g_hash_table_insert(reader->modules, GSIZE_TO_POINTER(key), g_memdup2(&module, sizeof module));
}

void sample_reader_add(SampleReader *reader, const BlockHeader *block, const void *body, uint64_t bytes)
{
    if (block->kind == BLOCK_MODULE) {
        add_module(reader, block->key, body, bytes);
        return;
    }
    const OverflowEntry *entries = body;
    for (size_t i = 0; i < bytes / sizeof *entries; i++) {
        const OverflowEntry *entry = &entries[i];
        if (entry->tag >= SAMPLE_AMOUNT)
            g_array_append_vals(reader->counted, entry, 1);
        else if (entry->tag >= SAMPLE_UNIT)
            g_hash_table_insert(reader->words, GSIZE_TO_POINTER(sample_node(entry->first, entry->tag, entry->second)),
                                g_memdup2(&(WordState){.word = *entry}, sizeof(WordState)));
    }
}

static uint64_t stack_of(const SampleReader *reader, const WordState *state)
{
    return state->has_last ? stacks_add_node(reader->recording->profile->stacks, &state->last) : 0;
}

static void push(const SampleReader *reader, WordState *state, StackNodeKind kind, uint64_t subject)
{
    state->last = (StackNode){stack_of(reader, state), subject, 0, 0, kind};
    state->has_last = true;
    state->function = NULL;
    state->site_cell = 0;
}

/* A wide site is read again once its sum is there. */
static void read_site(WordState *state, uint64_t site, uint64_t sum)
{
    Frame frame;
    state->site_cell = site;
    if (!state->unit || !frames_decode_key(state->unit, (uint64_t[]){site, sum}, &frame)) {
        state->is_lost |= !state->last.subject;
    } else if (!state->last.subject || state->last.subject == frame.function) {
        state->last = (StackNode){state->last.caller, frame.function, frame.path, frame.site,
                                  frame.has_path ? STACK_PREFIX : STACK_SITE};
    }
}

static void set_path(WordState *state, PathId path)
{
    if (state->function && path <= state->function->numbering->last_id) {
        state->last = (StackNode){state->last.caller, state->function->key, path, 0, STACK_PATH};
        state->function = NULL;
        state->site_cell = 0;
    }
}

/* Returns whether the counter is the function's. Without a table of code, it also tells which function was running. */
static bool read_own_counter(const SampleReader *reader, WordState *state, uint64_t index)
{
    const Function *function = layout_find(state->unit, offsetof(Layout, counter_offset), index * sizeof index);
    const uint64_t path = function ? index - function->layout.counter_offset / sizeof index : 0;
    if (!function || path >= layout_counter_bytes(function) / sizeof index)
        return false;
    if (state->last.kind == STACK_ADDRESS) {
        push(reader, state, STACK_FUNCTION, function->key);
        state->function = function;
    }
    if (function != state->function)
        return false;
    if (function_mode(function)->counters == COUNTERS_BY_PATH && !function->scheme.warm &&
        !function->layout.bucket_bits)
        set_path(state, path);
    return true;
}

static void read_counter(const SampleReader *reader, WordState *state, uint64_t index)
{
    const GArray *fusions = state->unit->fusions;
    bool is_found = read_own_counter(reader, state, index);
    for (guint i = 0; i < fusions->len && !is_found; i++)
        if (g_array_index(fusions, Fusion, i).counter == index)
            is_found = read_own_counter(reader, state, g_array_index(fusions, Fusion, i).part);
}

static void read_address(const SampleReader *reader, WordState *state, uint64_t address)
{
    const SampledAddress *module = g_hash_table_lookup(reader->modules, GSIZE_TO_POINTER(state->module));
    SampledAddress code = module ? *module : (SampledAddress){.module = intern("")};
    code.address = module ? address : 0;
    push(reader, state, STACK_ADDRESS, stacks_add_address(reader->recording->profile->addresses, &code));
}

static void read_function(const SampleReader *reader, WordState *state, uint64_t index)
{
    const Function *function =
        state->unit && index < state->unit->functions->len ? state->unit->functions->pdata[index] : NULL;
    push(reader, state, STACK_FUNCTION, function ? function->key : 0);
    state->function = function;
    state->is_lost = !function;
}

static void read_word(const SampleReader *reader, WordState *state)
{
    const FrameSource *source = &reader->recording->source;
    const uint64_t value = state->word.second;
    switch ((SampleWord)state->word.tag) {
    case SAMPLE_UNIT:
        state->unit = source->find_unit(value, source->context);
        break;
    case SAMPLE_CALLER:
        push(reader, state, STACK_FUNCTION, 0);
        read_site(state, value, 0);
        break;
    case SAMPLE_FUNCTION:
        read_function(reader, state, value);
        break;
    case SAMPLE_POSITION:
        if (state->function)
            state->last = (StackNode){state->last.caller, state->last.subject, (uint32_t)value,
                                      (uint32_t)(value >> SAMPLE_COLUMN_SHIFT), STACK_POSITION};
        break;
    case SAMPLE_PREFIX:
        if (state->function)
            read_site(state, value, 0);
        break;
    case SAMPLE_SUM:
        if (state->site_cell)
            read_site(state, state->site_cell, value);
        break;
    case SAMPLE_COUNTER:
        if (state->unit)
            read_counter(reader, state, value);
        break;
    case SAMPLE_BUCKET:
        set_path(state, value);
        break;
    case SAMPLE_MODULE:
        state->module = value;
        break;
    case SAMPLE_ADDRESS:
        read_address(reader, state, value);
        break;
    case SAMPLE_GAP:
        push(reader, state, STACK_GAP, 0);
        break;
    case SAMPLE_REPEAT:
        push(reader, state, STACK_REPEAT, 0);
        break;
    default:
        push(reader, state, state->word.tag == SAMPLE_PROBE ? STACK_PROBE : STACK_WAITING, 0);
    }
}

/* A node's id is a hash of the one before it, so there is no cycle. */
static WordState state_after(const SampleReader *reader, uint64_t node, GPtrArray *unread)
{
    WordState *known = NULL;
    for (; node && (known = g_hash_table_lookup(reader->words, GSIZE_TO_POINTER(node))) && !known->is_read;
         node = known->word.first)
        g_ptr_array_add(unread, known);
    WordState state = node && known ? *known : (WordState){.is_read = true, .is_lost = node};
    while (unread->len) {
        WordState *next = g_ptr_array_steal_index(unread, unread->len - 1);
        state.word = next->word;
        if (!state.is_lost)
            read_word(reader, &state);
        *next = state;
    }
    return state;
}

bool sample_reader_finish(SampleReader *reader, GError **error)
{
    static const CountKind kinds[] = {COUNT_SAMPLED, COUNT_SAMPLES, COUNT_SAMPLED_THREADS};
    g_autoptr(GPtrArray) unread = g_ptr_array_new();
    for (guint i = 0; i < reader->counted->len; i++) {
        const OverflowEntry *entry = &g_array_index(reader->counted, OverflowEntry, i);
        if (entry->tag > SAMPLE_THREADS || entry->second >= METRIC_COUNT)
            return fail(error, "corrupt: it holds samples that no program could have taken");
        const WordState state = state_after(reader, entry->first, unread);
        const Count count = {.stack = state.is_lost ? 0 : stack_of(reader, &state),
                             .metric = (uint32_t)entry->second,
                             .kind = kinds[entry->tag - SAMPLE_AMOUNT],
                             .count = entry->count};
        g_array_append_vals(reader->recording->counts, &count, !state.is_lost);
    }
    return true;
}
