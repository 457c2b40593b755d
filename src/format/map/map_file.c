#include "format/map/map_file.h"

#include "abi/probe.h"
#include "base/intern.h"
#include "format/container.h"
#include "format/map/layout.h"
#include "format/map/planes.h"
#include "format/map/scheme_records.h"

#include <xxhash.h>

/* Records name strings by their index in the map's one table of them. */
typedef struct {
    uint32_t file, line, column;
} StoredPosition;

typedef struct {
    uint64_t hash;
    uint64_t path;
} StoredFile;

typedef struct {
    uint64_t key, fingerprint, context, counter_offset, first_place, first_site;
    StoredPosition at;
    uint32_t bucket_bits, name, short_name, symbol, end_line, step_count, decision_count, variable_count, is_local;
} StoredFunction;

/* Nodes are stored as distances, which repeat and so compress. */
typedef struct {
    StoredPosition at;
    uint32_t more_lines, kind, back_to_site, next, decision, outcome, label, callee, edge_count;
} StoredStep;

typedef struct {
    uint32_t distance, cost, access_count;
} StoredEdge;

/* Above the kind's bits is its file's index plus 1; or 0 for the file of the step before it. */
enum { ACCESS_KIND_BITS = 2 };

typedef struct {
    uint32_t variable, kind_and_file, lines_after_step, column;
} StoredAccess;

typedef struct {
    uint32_t file, line, kind, extent;
} StoredExclusion;

typedef struct {
    StoredPosition at;
    uint32_t text, in_macro, outcome_count;
} StoredDecision;

typedef struct {
    uint32_t value, label;
} StoredOutcome;

typedef enum {
    FILES,
    FUNCTIONS,
    STEPS,
    EDGES,
    DECISIONS,
    OUTCOMES,
    VARIABLES,
    ACCESSES,
    EXCLUSIONS,
    TABLE_COUNT
} TableId;

#define RISING(type, field) (1U << offsetof(type, field) / sizeof(uint32_t))

/* From format 2 on, the larger ones are stored as planes. */
static const struct {
    const char *type;
    guint size;
    bool has_planes;
    uint32_t rising;
} tables[TABLE_COUNT] = {
    [FILES] = {"(tt)", sizeof(StoredFile), false, 0},
    [FUNCTIONS] = {"(ttttttuuuuuuuuuuuu)", sizeof(StoredFunction), true,
                   RISING(StoredFunction, counter_offset) | RISING(StoredFunction, first_place) |
                       RISING(StoredFunction, first_site) | RISING(StoredFunction, name) |
                       RISING(StoredFunction, short_name) | RISING(StoredFunction, symbol)},
    [STEPS] = {"(uuuuuuuuuuuu)", sizeof(StoredStep), true, RISING(StoredStep, at.line)},
    [EDGES] = {"(uuu)", sizeof(StoredEdge), true, 0},
    [DECISIONS] = {"(uuuuuu)", sizeof(StoredDecision), true,
                   RISING(StoredDecision, at.line) | RISING(StoredDecision, text)},
    [OUTCOMES] = {"(uu)", sizeof(StoredOutcome), false, 0},
    [VARIABLES] = {"u", sizeof(uint32_t), true, 0},
    [ACCESSES] = {"(uuuu)", sizeof(StoredAccess), true, 0},
    [EXCLUSIONS] = {"(uuuu)", sizeof(StoredExclusion), false, 0},
};

/* The tables, then the strings, then named parts. */
#define MAP_TYPE "(a(tt)a(ttttttuuuuuuuuuuuu)a(uuuuuuuuuuuu)a(uuu)a(uuuuuu)a(uu)aua(uuuu)a(uuuu)aya{sv})"

uint64_t map_file_id(GBytes *file)
{
    return XXH3_64bits(g_bytes_get_data(file, NULL), g_bytes_get_size(file)) << UNIT_ID_CLEAR_BITS;
}

typedef struct {
    GArray *tables[TABLE_COUNT];
    GByteArray *strings;
    GHashTable *string_indexes;
} MapWriter;

static uint32_t put_string(MapWriter *writer, const char *string)
{
    void *index = NULL;
    if (!g_hash_table_lookup_extended(writer->string_indexes, string, NULL, &index)) {
        index = GUINT_TO_POINTER(g_hash_table_size(writer->string_indexes));
        g_hash_table_insert(writer->string_indexes, (void *)string, index);
        g_byte_array_append(writer->strings, (const guint8 *)string, (guint)strlen(string) + 1);
    }
    return GPOINTER_TO_UINT(index);
}

static StoredPosition put_position(MapWriter *writer, Position at)
{
    return (StoredPosition){put_string(writer, at.file), at.line, at.column};
}

static void put_edge(MapWriter *writer, const Function *function, EdgeId id)
{
    const Edge edge = function->graph->edges[id];
    const uint32_t first = function->first_access[id], end = function->first_access[id + 1];
    const StoredEdge stored = {edge.to - edge.from, function->costs[id], end - first};
    g_array_append_val(writer->tables[EDGES], stored);
    for (const Access *access = &function->accesses[first]; access < &function->accesses[end]; access++) {
        const Position after = function->steps[edge.from].at, at = access->at;
        const uint32_t file = at.file == after.file ? 0 : put_string(writer, at.file) + 1;
        const StoredAccess record = {access->variable, access->kind | file << ACCESS_KIND_BITS, at.line - after.line,
                                     at.column};
        g_array_append_val(writer->tables[ACCESSES], record);
    }
}

static void put_step(MapWriter *writer, const Function *function, NodeId node)
{
    const Graph *graph = function->graph;
    const Step *step = &function->steps[node];
    StoredStep stored = {.kind = step->kind, .back_to_site = node - step->site, .next = step->next};
    stored.at = put_position(writer, step->at);
    stored.decision = step->decision;
    stored.outcome = step->outcome;
    stored.label = step->label;
    stored.more_lines = step->more_lines;
    stored.callee = put_string(writer, step->callee);
    stored.edge_count = graph_out_degree(graph, node);
    g_array_append_val(writer->tables[STEPS], stored);
    for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
        put_edge(writer, function, edge);
}

static void put_decision(MapWriter *writer, const Decision *decision)
{
    StoredDecision stored = {put_position(writer, decision->at), 0, decision->in_macro, decision->outcome_count};
    stored.text = put_string(writer, decision->text);
    g_array_append_val(writer->tables[DECISIONS], stored);
    for (uint32_t i = 0; i < decision->outcome_count; i++) {
        StoredOutcome outcome = {put_string(writer, decision->outcomes[i].value), 0};
        outcome.label = put_string(writer, decision->outcomes[i].label);
        g_array_append_val(writer->tables[OUTCOMES], outcome);
    }
}

static void put_function(MapWriter *writer, const Function *function)
{
    StoredFunction stored = {
        .key = function->key,
        .fingerprint = function->fingerprint,
        .context = function->context,
        .counter_offset = function->layout.counter_offset,
        .first_place = function->layout.first_place,
        .first_site = function->layout.first_site,
        .bucket_bits = function->layout.bucket_bits,
        .end_line = function->end_line,
        .is_local = function->is_local,
        .step_count = function->graph->node_count,
        .decision_count = function->decision_count,
        .variable_count = function->variable_count,
    };
    stored.at = put_position(writer, function->at);
    stored.name = put_string(writer, function->name);
    stored.short_name = put_string(writer, function->short_name);
    stored.symbol = put_string(writer, function->symbol);
    g_array_append_val(writer->tables[FUNCTIONS], stored);
    for (NodeId node = 0; node < function->graph->node_count; node++)
        put_step(writer, function, node);
    for (uint32_t i = 0; i < function->decision_count; i++)
        put_decision(writer, &function->decisions[i]);
    for (uint32_t i = 0; i < function->variable_count; i++)
        g_array_append_vals(writer->tables[VARIABLES], &(uint32_t){put_string(writer, function->variables[i])}, 1);
}

static void put_files(MapWriter *writer, const Unit *unit)
{
    for (guint i = 0; i < unit->files->len; i++) {
        const SourceFile *file = &g_array_index(unit->files, SourceFile, i);
        const StoredFile stored = {file->hash, put_string(writer, file->path)};
        g_array_append_val(writer->tables[FILES], stored);
    }
    for (guint i = 0; i < unit->exclusions->len; i++) {
        const Exclusion *marker = &g_array_index(unit->exclusions, Exclusion, i);
        const StoredExclusion stored = {put_string(writer, marker->file), marker->line, marker->kind, marker->extent};
        g_array_append_val(writer->tables[EXCLUSIONS], stored);
    }
}

void map_file_encode(Unit *unit)
{
    g_autoptr(GByteArray) strings = g_byte_array_new();
    g_autoptr(GHashTable) string_indexes = g_hash_table_new(NULL, NULL);
    MapWriter writer = {.strings = strings, .string_indexes = string_indexes};
    for (TableId id = 0; id < TABLE_COUNT; id++)
        writer.tables[id] = g_array_new(false, false, tables[id].size);
    put_files(&writer, unit);
    for (guint i = 0; i < unit->functions->len; i++)
        put_function(&writer, unit->functions->pdata[i]);

    GVariant *parts[TABLE_COUNT + 2];
    for (TableId id = 0; id < TABLE_COUNT; id++) {
        g_autoptr(GArray) table = writer.tables[id];
        g_autofree void *planes = tables[id].has_planes
                                      ? planes_of_records(table->data, table->len, tables[id].size, tables[id].rising)
                                      : NULL;
        parts[id] = variant_of_records(tables[id].type, planes ? planes : table->data, table->len, tables[id].size);
    }
    parts[TABLE_COUNT] = variant_of_records("y", strings->data, strings->len, 1);
    parts[TABLE_COUNT + 1] = schemes_encode(unit);
    unit->encoded = container_pack(FILE_MAP, g_variant_new_tuple(parts, G_N_ELEMENTS(parts)));
    unit->id = map_file_id(unit->encoded);
}

/* Once anything is out of range, `damaged` is set and harmless values stand in. */
typedef struct {
    struct {
        const uint8_t *next;
        gsize left;
    } tables[TABLE_COUNT];
    GPtrArray *strings;
    uint32_t file_count; /* Paths of files are the first strings. */
    bool damaged;
} MapReader;

static const void *take(MapReader *reader, TableId id, gsize count)
{
    reader->damaged |= count > reader->tables[id].left;
    if (reader->damaged || !count)
        return NULL;
    const void *records = reader->tables[id].next;
    reader->tables[id].next += count * tables[id].size;
    reader->tables[id].left -= count;
    return records;
}

static const char *get_string(MapReader *reader, uint64_t index)
{
    reader->damaged |= index >= reader->strings->len;
    return reader->damaged ? "" : reader->strings->pdata[index];
}

static Position get_position(MapReader *reader, StoredPosition at)
{
    reader->damaged |= at.file >= reader->file_count;
    return (Position){get_string(reader, at.file), at.line, at.column};
}

static void get_decisions(MapReader *reader, Function *function, uint32_t count)
{
    const StoredDecision *stored = take(reader, DECISIONS, count);
    function->decision_count = stored ? count : 0;
    function->decisions = g_new0(Decision, function->decision_count);
    for (uint32_t i = 0; i < function->decision_count; i++) {
        const StoredOutcome *outcomes = take(reader, OUTCOMES, stored[i].outcome_count);
        Decision *decision = &function->decisions[i];
        *decision = (Decision){get_position(reader, stored[i].at),
                               get_string(reader, stored[i].text),
                               stored[i].in_macro,
                               outcomes ? stored[i].outcome_count : 0,
                               NULL,
                               {0}};
        decision->outcomes = g_new(Outcome, decision->outcome_count);
        for (uint32_t j = 0; j < decision->outcome_count; j++)
            decision->outcomes[j] =
                (Outcome){get_string(reader, outcomes[j].value), get_string(reader, outcomes[j].label)};
    }
}

static void get_variables(MapReader *reader, Function *function, uint32_t count)
{
    const uint32_t *names = take(reader, VARIABLES, count);
    function->variable_count = names ? count : 0;
    function->variables = g_new(const char *, function->variable_count);
    for (uint32_t i = 0; i < function->variable_count; i++)
        function->variables[i] = get_string(reader, names[i]);
}

static void get_accesses(MapReader *reader, const Function *function, Position after, uint32_t count, GArray *accesses)
{
    const StoredAccess *stored = take(reader, ACCESSES, count);
    for (uint32_t i = 0; stored && i < count; i++) {
        const uint32_t file = stored[i].kind_and_file >> ACCESS_KIND_BITS,
                       kind = stored[i].kind_and_file - (file << ACCESS_KIND_BITS);
        reader->damaged |= stored[i].variable >= function->variable_count || kind >= ACCESS_KIND_COUNT;
        const Position at = {file ? get_position(reader, (StoredPosition){.file = file - 1}).file : after.file,
                             after.line + stored[i].lines_after_step, stored[i].column};
        g_array_append_vals(accesses,
                            &(Access){stored[i].variable, reader->damaged ? ACCESS_USE : (AccessKind)kind, at}, 1);
    }
}

static Step get_step(MapReader *reader, const StoredStep *stored, NodeId node)
{
    reader->damaged |= stored->kind >= STEP_KIND_COUNT || stored->back_to_site > node;
    return (Step){
        .kind = reader->damaged ? STEP_ENTRY : (StepKind)stored->kind,
        .at = get_position(reader, stored->at),
        .site = node - stored->back_to_site,
        .next = stored->next,
        .decision = stored->decision,
        .outcome = stored->outcome,
        .label = stored->label,
        .more_lines = stored->more_lines,
        .callee = get_string(reader, stored->callee),
    };
}

static void get_graph(MapReader *reader, Function *function, uint32_t count)
{
    const StoredStep *stored = take(reader, STEPS, count);
    reader->damaged |= !stored;
    if (!stored)
        return;
    EdgeList list = edge_list_new();
    function->steps = g_new(Step, count);
    for (NodeId node = 0; node < count; node++) {
        function->steps[node] = get_step(reader, &stored[node], node);
        const StoredEdge *out = take(reader, EDGES, stored[node].edge_count);
        for (uint32_t i = 0; out && i < stored[node].edge_count; i++) {
            reader->damaged |= !out[i].distance || out[i].distance >= count - node;
            get_accesses(reader, function, function->steps[node].at, out[i].access_count, list.accesses);
            edge_list_add(&list, (Edge){node, reader->damaged ? node : node + out[i].distance}, out[i].cost);
        }
    }
    function_take_edges(function, count, &list);
}

static bool leads_to(const Function *function, const Step *end, StepKind kind)
{
    return end->next < function->graph->node_count && function->steps[end->next].kind == kind;
}

static bool is_sound_step(const Function *function, NodeId node)
{
    const Step *step = &function->steps[node];
    const uint32_t degree = graph_out_degree(function->graph, node);
    if (step_is_start(step->kind) != !function->graph->in_degree[node] || step_is_end(step->kind) != !degree ||
        (step->kind == STEP_ENTRY) != !node)
        return false;
    if (step_has_decision(step->kind) && step->decision >= function->decision_count)
        return false;
    switch (step->kind) {
    case STEP_DECISION:
        return degree == function->decisions[step->decision].outcome_count;
    case STEP_IMPLIED:
        return step->outcome < function->decisions[step->decision].outcome_count;
    case STEP_CUT_END:
        return step->next > node && leads_to(function, step, STEP_CUT_START);
    case STEP_LOOP_END:
        return leads_to(function, step, STEP_LOOP_START);
    default:
        return true;
    }
}

static Function *get_function(MapReader *reader, const StoredFunction *stored)
{
    Function *function = g_new(Function, 1);
    *function = (Function){
        .name = get_string(reader, stored->name),
        .short_name = get_string(reader, stored->short_name),
        .symbol = get_string(reader, stored->symbol),
        .at = get_position(reader, stored->at),
        .end_line = stored->end_line,
        .is_local = stored->is_local,
        .key = stored->key,
        .fingerprint = stored->fingerprint,
        .context = stored->context,
        .layout = {stored->counter_offset, stored->first_place, stored->first_site, stored->bucket_bits},
    };
    get_variables(reader, function, stored->variable_count);
    get_graph(reader, function, stored->step_count);
    get_decisions(reader, function, stored->decision_count);
    for (NodeId node = 0; !reader->damaged && node < stored->step_count; node++)
        reader->damaged = !is_sound_step(function, node);
    function->numbering = reader->damaged ? NULL : numbering_new(function->graph);
    reader->damaged = !function->numbering;
    return function;
}

static void get_files(MapReader *reader, Unit *unit)
{
    for (; reader->tables[FILES].left && !reader->damaged; reader->file_count++) {
        const StoredFile *stored = take(reader, FILES, 1);
        reader->damaged |= stored->path != reader->file_count;
        const SourceFile source = {get_string(reader, stored->path), stored->hash};
        g_array_append_val(unit->files, source);
    }
    while (reader->tables[EXCLUSIONS].left && !reader->damaged) {
        const StoredExclusion *stored = take(reader, EXCLUSIONS, 1);
        const Position at = get_position(reader, (StoredPosition){stored->file, stored->line, 0});
        reader->damaged |= stored->kind >= EXCLUDED_KIND_COUNT || stored->extent >= EXCLUDED_EXTENT_COUNT;
        if (!reader->damaged)
            g_array_append_vals(
                unit->exclusions,
                &(Exclusion){at.file, at.line, (ExcludedKind)stored->kind, (ExcludedExtent)stored->extent}, 1);
    }
}

static const void *records_in(GVariant *map, gsize part, gsize size, gsize *count)
{
    g_autoptr(GVariant) array = g_variant_get_child_value(map, part);
    return g_variant_get_fixed_array(array, count, size); /* The map keeps the bytes. */
}

Unit *map_file_decode(GBytes *file, GError **error)
{
    g_autoptr(GVariant) map = container_unpack(file, FILE_MAP, MAP_TYPE, error);
    if (!map)
        return NULL;
    g_autoptr(GPtrArray) strings = g_ptr_array_new();
    MapReader reader = {.strings = strings};
    g_autoptr(GPtrArray) rearranged = g_ptr_array_new_with_free_func(g_free);
    for (TableId id = 0; id < TABLE_COUNT; id++) {
        reader.tables[id].next = records_in(map, id, tables[id].size, &reader.tables[id].left);
        if (!tables[id].has_planes || file_version(file) == 1)
            continue;
        g_ptr_array_add(rearranged, records_of_planes(reader.tables[id].next, reader.tables[id].left, tables[id].size,
                                                      tables[id].rising));
        reader.tables[id].next = rearranged->pdata[rearranged->len - 1];
    }
    gsize size = 0;
    const char *text = records_in(map, TABLE_COUNT, 1, &size);
    reader.damaged = !size || text[size - 1];
    for (gsize at = 0; !reader.damaged && at < size; at += strlen(text + at) + 1)
        g_ptr_array_add(strings, (void *)intern(text + at));

    g_autoptr(Unit) unit = unit_new();
    get_files(&reader, unit);
    while (reader.tables[FUNCTIONS].left && !reader.damaged)
        g_ptr_array_add(unit->functions, get_function(&reader, take(&reader, FUNCTIONS, 1)));
    g_autoptr(GVariant) parts = g_variant_get_child_value(map, TABLE_COUNT + 1);
    if (reader.damaged || !schemes_decode(parts, unit) || !layout_is_sound(unit)) {
        fail(error, "corrupt: the map contradicts itself");
        return NULL;
    }
    unit->encoded = g_bytes_new(g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    unit->id = map_file_id(file);
    return g_steal_pointer(&unit);
}
