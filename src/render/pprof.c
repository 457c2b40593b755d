#include "render/pprof.h"

#include "pprof.pb-c.h"
#include "render/gzip.h"
#include "render/text.h"

enum { MOST_VALUES = 2 + METRIC_COUNT };

/* Each array owns what it points at. */
typedef struct {
    GPtrArray *measures, *samples, *locations, *functions, *strings;
    GHashTable *string_indexes;
    GHashTable *subject_frames;
} Writer;

static int64_t put_string(Writer *writer, const char *text)
{
    if (!g_hash_table_contains(writer->string_indexes, text)) {
        g_hash_table_insert(writer->string_indexes, g_strdup(text), GUINT_TO_POINTER(writer->strings->len));
        g_ptr_array_add(writer->strings, g_utf8_make_valid(text, -1));
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(writer->string_indexes, text));
}

static int64_t put_measure(Writer *writer, const char *name, const char *unit)
{
    Pprof__Measure measure = PPROF__MEASURE__INIT;
    measure.name = put_string(writer, name);
    measure.unit = put_string(writer, unit);
    g_ptr_array_add(writer->measures, g_memdup2(&measure, sizeof measure));
    return measure.name;
}

/* Returns the id of the frame's location, which is also that of its function. */
static uint64_t put_frame(Writer *writer, const char *name, Position at)
{
    Pprof__Function function = PPROF__FUNCTION__INIT;
    function.id = writer->functions->len + 1;
    function.name = put_string(writer, name);
    function.file = put_string(writer, at.file);
    function.first_line = at.line;
    g_ptr_array_add(writer->functions, g_memdup2(&function, sizeof function));

    struct {
        Pprof__Location location;
        Pprof__Line line, *lines[1];
    } *whole = g_malloc(sizeof *whole);
    pprof__location__init(&whole->location);
    pprof__line__init(&whole->line);
    whole->location.id = whole->line.function = function.id;
    whole->line.line = at.line;
    whole->lines[0] = &whole->line;
    whole->location.lines = whole->lines;
    whole->location.n_lines = 1;
    g_ptr_array_add(writer->locations, whole);
    return function.id;
}

static uint64_t frame_of_subject(Writer *writer, const Subject *subject)
{
    g_autofree char *title = subject_title(subject);
    if (!g_hash_table_contains(writer->subject_frames, subject))
        g_hash_table_insert(writer->subject_frames, (void *)subject,
                            GSIZE_TO_POINTER(put_frame(writer, title, subject->function->at)));
    return GPOINTER_TO_SIZE(g_hash_table_lookup(writer->subject_frames, subject));
}

static int64_t within_int64(long double value)
{
    return value < (long double)INT64_MAX ? (int64_t)(value + 0.5L) : INT64_MAX;
}

static void put_sample(Writer *writer, const Project *project, const HotPath *hot)
{
    const CountedPath *counted = hot->counted;
    struct {
        Pprof__Sample sample;
        uint64_t locations[2];
        int64_t values[MOST_VALUES];
    } *whole = g_malloc(sizeof *whole);
    g_autofree char *title = subject_title(hot->subject), *id = path_id(&counted->path);
    g_autofree char *summary = path_summary(&counted->path);
    g_autofree char *name =
        g_strdup_printf("%s #%s: %s%s", title, id, summary, counted->is_estimate ? ", estimated" : "");
    Pprof__Sample *sample = &whole->sample;
    pprof__sample__init(sample);
    sample->locations = whole->locations;
    sample->locations[sample->n_locations++] =
        put_frame(writer, name, counted->path.function->steps[counted->path.first].at);
    sample->locations[sample->n_locations++] = frame_of_subject(writer, hot->subject);
    sample->values = whole->values;
    sample->values[sample->n_values++] = within_int64(counted->count);
    sample->values[sample->n_values++] = within_int64(path_weight(counted, BY_WORK));
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (project->has_metric[metric])
            sample->values[sample->n_values++] = within_int64(path_weight(counted, metric));
    g_ptr_array_add(writer->samples, whole);
}

#define SET_LIST(message, field, array) ((message).field = (void *)(array)->pdata, (message).n_##field = (array)->len)

GBytes *pprof_of(const Project *project, const HotPaths *hot)
{
    g_autoptr(GPtrArray)
        measures = g_ptr_array_new_with_free_func(g_free),
        samples = g_ptr_array_new_with_free_func(g_free), locations = g_ptr_array_new_with_free_func(g_free),
        functions = g_ptr_array_new_with_free_func(g_free), strings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) string_indexes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          subject_frames = g_hash_table_new(NULL, NULL);
    Writer writer = {measures, samples, locations, functions, strings, string_indexes, subject_frames};
    Pprof__Profile profile = PPROF__PROFILE__INIT;
    put_string(&writer, "");
    put_measure(&writer, "runs", "count");
    profile.default_measure = put_measure(&writer, "work", "instructions");
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (project->has_metric[metric])
            profile.default_measure =
                put_measure(&writer, metric_names[metric], metric == METRIC_TIME ? "nanoseconds" : "count");
    for (guint i = 0; i < hot->ranked->len; i++)
        put_sample(&writer, project, &g_array_index(hot->ranked, HotPath, i));

    SET_LIST(profile, measures, measures);
    SET_LIST(profile, samples, samples);
    SET_LIST(profile, locations, locations);
    SET_LIST(profile, functions, functions);
    SET_LIST(profile, strings, strings);
    g_autofree uint8_t *data = g_malloc(pprof__profile__get_packed_size(&profile));
    return gzipped(data, pprof__profile__pack(&profile, data));
}
