#include "analysis/coverage/mcdc/vectors.h"

/* As much of a vector as one path has: from the condition `first` until control goes to `next`. */
typedef struct {
    char *values;
    uint32_t first, next;
    uint64_t count;
} VectorPiece;

typedef struct {
    BooleanExpression *expression;
    GHashTable *pieces; /* By their values. */
    VectorPiece open;   /* On the current path. Its values are null if there is none. */
    bool is_cut;
} VectorReader;

static void piece_free(VectorPiece *piece)
{
    g_free(piece->values);
    g_free(piece);
}

static void vector_reader_free(VectorReader *reader)
{
    g_hash_table_unref(reader->pieces);
    g_free(reader);
}

/* Takes its values. */
static void add_piece(VectorReader *reader, VectorPiece piece)
{
    VectorPiece *known = g_hash_table_lookup(reader->pieces, piece.values);
    reader->is_cut |= piece.first != 0;
    if (known) {
        known->count += piece.count;
        g_free(piece.values);
    } else {
        g_hash_table_insert(reader->pieces, piece.values, g_memdup2(&piece, sizeof piece));
    }
}

static void close_piece(VectorReader *reader)
{
    add_piece(reader, reader->open);
    reader->open.values = NULL;
}

static void add_outcome(VectorReader *reader, uint32_t index, uint32_t outcome, uint64_t count)
{
    const BooleanExpression *expression = reader->expression;
    VectorPiece *open = &reader->open;
    if (!open->values || open->next != index) {
        g_free(open->values);
        *open = (VectorPiece){g_strnfill(expression->count, WAS_SKIPPED), index, index, count};
    }
    open->values[index] = vector_value(outcome);
    open->next = expression->conditions[index].next[outcome];
    if (open->next >= expression->count)
        close_piece(reader);
}

/* A path that stops for good inside an expression gives it no result. */
static void read_path(const BooleanExpressions *expressions, GHashTable *readers, const CountedPath *counted,
                      GPtrArray *passed)
{
    const Path *path = &counted->path;
    const Function *function = path->function;
    g_ptr_array_set_size(passed, 0);
    for (guint i = 0; i < path->edges->len; i++) {
        const EdgeId edge = g_array_index(path->edges, EdgeId, i);
        const Step *step = &function->steps[function->graph->edges[edge].from];
        const ConditionPlace *place = step_has_decision(step->kind) ? &expressions->places[step->decision] : NULL;
        if (!place || !place->expression)
            continue;
        g_ptr_array_add(passed, g_hash_table_lookup(readers, place->expression));
        add_outcome(passed->pdata[passed->len - 1], place->index, function_outcome(function, edge), counted->count);
    }
    const StepKind end = function->steps[path->last].kind;
    for (guint i = 0; i < passed->len; i++) {
        VectorReader *reader = passed->pdata[i];
        if (reader->open.values && (end == STEP_LOOP_END || end == STEP_CUT_END))
            close_piece(reader);
        g_clear_pointer(&reader->open.values, g_free);
    }
}

/* The pieces that meet at one condition. */
typedef struct {
    GPtrArray *heads; /* Those that start the expression, and get this far. */
    GPtrArray *tails;
    uint64_t arrivals, departures;
} Junction;

/*
 * Each run of a tail went on from one arrival. So a head and a tail surely ran together if no other head ran, or if the
 * others are too few to account for all of the tail's runs. Returns how often they did, at least.
 */
static uint64_t sure_count(const Junction *junction, const VectorPiece *head, const VectorPiece *tail)
{
    const uint64_t others = junction->arrivals - MIN(junction->arrivals, head->count);
    /* There are more departures than arrivals when setjmp or fork returns twice. */
    return others && junction->departures > junction->arrivals ? 0 : tail->count - MIN(tail->count, others);
}

static void join_at(VectorReader *reader, Junction *junctions, uint32_t index)
{
    const Junction *junction = &junctions[index];
    uint64_t known = 0;
    for (guint i = 0; i < junction->heads->len; i++) {
        const VectorPiece *head = junction->heads->pdata[i];
        known += head->count;
        for (guint j = 0; j < junction->tails->len; j++) {
            const VectorPiece *tail = junction->tails->pdata[j];
            const uint64_t count = sure_count(junction, head, tail);
            reader->expression->is_lower_bound |= !count;
            if (!count)
                continue;
            char *values = memcpy(g_strdup(tail->values), head->values, index);
            const bool is_new = !g_hash_table_contains(reader->pieces, values);
            add_piece(reader, (VectorPiece){values, 0, tail->next, count});
            if (is_new && tail->next < reader->expression->count)
                g_ptr_array_add(junctions[tail->next].heads, g_hash_table_lookup(reader->pieces, values));
        }
    }
    reader->expression->is_lower_bound |= junction->tails->len && (!known || known < junction->arrivals);
}

static void join_pieces(VectorReader *reader)
{
    const uint32_t count = reader->expression->count;
    g_autofree Junction *junctions = g_new(Junction, count);
    for (uint32_t i = 0; i < count; i++)
        junctions[i] = (Junction){g_ptr_array_new(), g_ptr_array_new(), 0, 0};
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, reader->pieces);
    for (void *value = NULL; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const VectorPiece *piece = value;
        if (piece->next < count)
            junctions[piece->next].arrivals += piece->count;
        if (piece->next < count && !piece->first)
            g_ptr_array_add(junctions[piece->next].heads, value);
        if (piece->first) {
            junctions[piece->first].departures += piece->count;
            g_ptr_array_add(junctions[piece->first].tails, value);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        join_at(reader, junctions, i);
        g_ptr_array_unref(junctions[i].heads);
        g_ptr_array_unref(junctions[i].tails);
    }
}

static int compare_vectors(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void take_vectors(VectorReader *reader)
{
    const BooleanExpression *expression = reader->expression;
    if (reader->is_cut)
        join_pieces(reader);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, reader->pieces);
    for (void *value = NULL; g_hash_table_iter_next(&iterator, NULL, &value);) {
        VectorPiece *piece = value;
        const bool has_result =
            piece->next == expression->count + TO_TRUE || piece->next == expression->count + TO_FALSE;
        if (has_result && (!piece->first || expression->form == MCDC_MASKING))
            g_ptr_array_add(expression->vectors, g_steal_pointer(&piece->values));
    }
    g_ptr_array_sort(expression->vectors, compare_vectors);
}

void vectors_read(const BooleanExpressions *expressions, const FunctionProfile *profiled)
{
    if (!expressions->all->len || !profiled->paths->len)
        return;
    g_autoptr(GHashTable) readers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)vector_reader_free);
    for (guint i = 0; i < expressions->all->len; i++) {
        const VectorReader reader = {
            .expression = expressions->all->pdata[i],
            .pieces = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)piece_free),
        };
        g_hash_table_insert(readers, reader.expression, g_memdup2(&reader, sizeof reader));
    }
    g_autoptr(GPtrArray) passed = g_ptr_array_new();
    for (guint i = 0; i < profiled->paths->len; i++)
        read_path(expressions, readers, &g_array_index(profiled->paths, CountedPath, i), passed);
    for (guint i = 0; i < expressions->all->len; i++)
        take_vectors(g_hash_table_lookup(readers, expressions->all->pdata[i]));
}
