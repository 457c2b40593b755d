/* A profile for pprof and the viewers that read its format. Each path is a frame below its function's. Only samples
 * have callers. */
#include "analysis/hot/hot_paths.h"
#include "base/pair_table.h"
#include "pprof.pb-c.h"
#include "render/call_words.h"
#include "render/export/formats.h"
#include "render/gzip.h"
#include "render/words.h"

enum { MOST_VALUES = 2 + METRIC_COUNT, MAPPING_ID = 1 };

typedef struct {
    uint32_t line;
    uint64_t cost;
} LineCost;

/* Each array owns what it points at. */
typedef struct {
    const Project *project;
    GPtrArray *measures, *samples, *locations, *functions, *strings;
    GHashTable *string_indexes, *function_ids;
    PairTable *location_ids;
} PprofWriter;

static int64_t put_string(PprofWriter *writer, const char *text)
{
    if (!g_hash_table_contains(writer->string_indexes, text)) {
        g_hash_table_insert(writer->string_indexes, g_strdup(text), GUINT_TO_POINTER(writer->strings->len));
        g_ptr_array_add(writer->strings, g_utf8_make_valid(text, -1));
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(writer->string_indexes, text));
}

static int64_t put_measure(PprofWriter *writer, const char *name, const char *unit)
{
    Pprof__Measure measure = PPROF__MEASURE__INIT;
    measure.name = put_string(writer, name);
    measure.unit = put_string(writer, unit);
    g_ptr_array_add(writer->measures, g_memdup2(&measure, sizeof measure));
    return measure.name;
}

static uint64_t put_function(PprofWriter *writer, const char *name, Position at)
{
    Pprof__Function function = PPROF__FUNCTION__INIT;
    function.id = writer->functions->len + 1;
    function.name = put_string(writer, name);
    function.file = put_string(writer, at.file);
    function.first_line = at.line;
    g_ptr_array_add(writer->functions, g_memdup2(&function, sizeof function));
    return function.id;
}

static uint64_t put_location(PprofWriter *writer, uint64_t function, uint32_t line)
{
    uint64_t *id = pair_table_at(writer->location_ids, function, line);
    if (*id)
        return *id;
    struct {
        Pprof__Location location;
        Pprof__Line line, *lines[1];
    } *whole = g_malloc(sizeof *whole);
    pprof__location__init(&whole->location);
    pprof__line__init(&whole->line);
    whole->location.id = writer->locations->len + 1;
    whole->location.mapping = MAPPING_ID;
    whole->line.function = function;
    whole->line.line = line;
    whole->lines[0] = &whole->line;
    whole->location.lines = whole->lines;
    whole->location.n_lines = 1;
    g_ptr_array_add(writer->locations, whole);
    return *id = whole->location.id;
}

static int64_t within_int64(long double value)
{
    return value < (long double)INT64_MAX ? (int64_t)(value + 0.5L) : INT64_MAX;
}

/* The function ids of a sample's two frames. */
typedef struct {
    uint64_t path, profiled;
} Stack;

/* Only work is known line by line. The other values are the whole path's, and go with its first sample. */
static void put_sample(PprofWriter *writer, const CountedPath *counted, Stack stack, LineCost part, bool is_first)
{
    struct {
        Pprof__Sample sample;
        uint64_t locations[2];
        int64_t values[MOST_VALUES];
    } *whole = g_malloc(sizeof *whole);
    Pprof__Sample *sample = &whole->sample;
    pprof__sample__init(sample);
    sample->locations = whole->locations;
    sample->locations[sample->n_locations++] = put_location(writer, stack.path, part.line);
    sample->locations[sample->n_locations++] = put_location(writer, stack.profiled, part.line);
    sample->values = whole->values;
    sample->values[sample->n_values++] = is_first ? within_int64(counted->count) : 0;
    sample->values[sample->n_values++] = within_int64((long double)counted->count * (long double)part.cost);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (writer->project->has_metric[metric])
            sample->values[sample->n_values++] = is_first && !writer->project->sampling[metric].was_sampled
                                                     ? within_int64(path_weight(counted, metric))
                                                     : 0;
    g_ptr_array_add(writer->samples, whole);
}

/* Never empty. Code from another file goes to the line before it, since a frame has only one file. */
static GArray *line_costs(const Path *path)
{
    const Function *function = path->function;
    const Position start = function->steps[path->first].at;
    GArray *parts = g_array_new(false, false, sizeof(LineCost));
    LineCost part = {start.file == function->at.file ? start.line : function->at.line, 0};
    for (guint i = 0; i < path->edges->len; i++) {
        const EdgeId edge = g_array_index(path->edges, EdgeId, i);
        const Step *step = &function->steps[function->graph->edges[edge].from];
        if (step_is_code(step->kind) && step->at.file == function->at.file && step->at.line != part.line) {
            g_array_append_val(parts, part);
            part = (LineCost){step->at.line, 0};
        }
        part.cost += function->costs[edge];
    }
    return g_array_append_val(parts, part);
}

/* pprof adds up frames of one name, so functions that share theirs get their place as well. */
static GHashTable *titles_by_profiled(const HotPaths *hot)
{
    GHashTable *titles = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < hot->ranked->len; i++) {
        const FunctionProfile *profiled = g_array_index(hot->ranked, HotPath, i).profiled;
        if (g_hash_table_contains(titles, profiled))
            continue;
        char *title = profiled_title(profiled);
        const FunctionProfile *namesakes[] = {g_hash_table_lookup(owners, title), profiled};
        g_hash_table_insert(titles, (void *)profiled, g_strdup(title));
        for (size_t n = 0; namesakes[0] && n < G_N_ELEMENTS(namesakes); n++) {
            g_autofree char *place = place_text(namesakes[n]->function->at);
            g_hash_table_insert(titles, (void *)namesakes[n], g_strdup_printf("%s at %s", title, place));
        }
        g_hash_table_insert(owners, title, (void *)profiled);
    }
    return titles;
}

/* Of a FunctionProfile, a CountedPath or a library function's name. */
static uint64_t function_id(PprofWriter *writer, const void *subject, const char *name, Position at)
{
    if (!g_hash_table_contains(writer->function_ids, subject))
        g_hash_table_insert(writer->function_ids, (void *)subject, GSIZE_TO_POINTER(put_function(writer, name, at)));
    return GPOINTER_TO_SIZE(g_hash_table_lookup(writer->function_ids, subject));
}

static void put_path(PprofWriter *writer, const HotPath *hot, const char *title)
{
    const Position at = hot->profiled->function->at;
    const uint64_t profiled = function_id(writer, hot->profiled, title, at);
    g_autofree char *name = path_frame_title(hot->counted, title);
    g_autoptr(GArray) parts = line_costs(&hot->counted->path);
    const Stack stack = {
        function_id(writer, hot->counted, name, (Position){at.file, g_array_index(parts, LineCost, 0).line, 0}),
        profiled};
    for (guint i = 0; i < parts->len; i++)
        put_sample(writer, hot->counted, stack, g_array_index(parts, LineCost, i), i == 0);
}

static uint64_t location_of(PprofWriter *writer, const CallTreeNode *node)
{
    const SampledFrame frame = node->frame;
    const void *subject = node->counted ? node->counted : frame_subject(frame);
    g_autofree char *title = g_hash_table_contains(writer->function_ids, subject) ? NULL : call_node_title(node);
    const Position at =
        frame.profiled ? frame.profiled->function->at : (Position){frame.module ? frame.module : "", 0, 0};
    const uint64_t id = function_id(writer, subject, title, at);
    return put_location(writer, id, (uint32_t)((const Pprof__Function *)writer->functions->pdata[id - 1])->first_line);
}

/* `column` is the metric's among the values. */
static void put_stacks(PprofWriter *writer, const GArray *tree, guint column)
{
    const CallTreeNode *nodes = (const CallTreeNode *)tree->data;
    for (guint i = 1; i < tree->len; i++) {
        guint depth = 0;
        for (guint at = i; at && nodes[i].self >= 1; at = nodes[at].parent)
            depth++;
        if (!depth)
            continue;
        struct {
            Pprof__Sample sample;
            int64_t values[MOST_VALUES];
            uint64_t locations[];
        } *whole = g_malloc0(sizeof *whole + depth * sizeof(uint64_t));
        pprof__sample__init(&whole->sample);
        whole->values[column] = within_int64(nodes[i].self);
        whole->sample.values = whole->values;
        whole->sample.n_values = writer->measures->len;
        whole->sample.locations = whole->locations;
        for (guint at = i; at; at = nodes[at].parent)
            whole->locations[whole->sample.n_locations++] = location_of(writer, &nodes[at]);
        g_ptr_array_add(writer->samples, whole);
    }
}

#define SET_LIST(message, field, array) ((message).field = (void *)(array)->pdata, (message).n_##field = (array)->len)

static GBytes *pprof_of(const Project *project, const GPtrArray *chosen, const HotPaths *hot)
{
    g_autoptr(GPtrArray)
        measures = g_ptr_array_new_with_free_func(g_free),
        samples = g_ptr_array_new_with_free_func(g_free), locations = g_ptr_array_new_with_free_func(g_free),
        functions = g_ptr_array_new_with_free_func(g_free), strings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) string_indexes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          function_ids = g_hash_table_new(NULL, NULL), titles = titles_by_profiled(hot);
    g_auto(PairTable) location_ids = {0};
    PprofWriter writer = {project, measures,       samples,      locations,    functions,
                          strings, string_indexes, function_ids, &location_ids};
    Pprof__Profile profile = PPROF__PROFILE__INIT;
    put_string(&writer, "");
    put_measure(&writer, "runs", "count");
    /* pprof would print any other unit after every number. */
    profile.default_measure = put_measure(&writer, "work", "count");
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (project->has_metric[metric])
            profile.default_measure =
                put_measure(&writer, metric_names[metric], metric == METRIC_TIME ? "nanoseconds" : "count");
    for (guint i = 0; i < hot->ranked->len; i++) {
        const HotPath *path = &g_array_index(hot->ranked, HotPath, i);
        put_path(&writer, path, g_hash_table_lookup(titles, path->profiled));
    }

    for (Metric metric = 0, column = 2; metric < METRIC_COUNT; column += project->has_metric[metric++]) {
        g_autoptr(GArray) tree = project->sampling[metric].samples ? call_tree_of(project, chosen, metric) : NULL;
        if (tree)
            put_stacks(&writer, tree, column);
    }

    /* Without this, pprof looks for a program to take symbols from, and complains that there is none. */
    Pprof__Mapping mapping = PPROF__MAPPING__INIT;
    mapping.id = MAPPING_ID;
    mapping.has_functions = mapping.has_files = mapping.has_lines = true;
    profile.mappings = (Pprof__Mapping *[]){&mapping};
    profile.n_mappings = 1;

    SET_LIST(profile, measures, measures);
    SET_LIST(profile, samples, samples);
    SET_LIST(profile, locations, locations);
    SET_LIST(profile, functions, functions);
    SET_LIST(profile, strings, strings);
    g_autofree uint8_t *data = g_malloc(pprof__profile__get_packed_size(&profile));
    return gzipped(data, pprof__profile__pack(&profile, data));
}

GBytes *pprof_export(const ExportInput *input, GError **error G_GNUC_UNUSED)
{
    g_autoptr(HotPaths) hot = hot_paths_new(input->functions, BY_WORK);
    return pprof_of(input->project, input->functions, hot);
}
