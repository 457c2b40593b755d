#include "mapping/constraints/reader.h"

enum { MOST_CASES_EXCLUDED = 32, INPUT_COUNT = 32 };

typedef struct {
    AbstractValue value;
    guint made_at;
} TimedValue;

struct BlockValues {
    ConstraintList list;
    GHashTable *by_key; /* Of TimedValue. */
    guint now, written_at[INPUT_COUNT];
};

void block_values_set(BlockValues *values, CompilerValue key, AbstractValue value)
{
    g_hash_table_insert(values->by_key, key, g_memdup2(&(TimedValue){value, values->now}, sizeof(TimedValue)));
}

bool block_values_get(const BlockValues *values, CompilerValue key, AbstractValue *value)
{
    const TimedValue *timed = g_hash_table_lookup(values->by_key, key);
    if (!timed)
        return false;
    *value = timed->value;
    for (uint32_t rest = value->subject.inputs | value->predicate.subject.inputs; rest; rest &= rest - 1)
        if (values->written_at[g_bit_nth_lsf(rest, -1)] > timed->made_at)
            *value = (AbstractValue){0};
    return true;
}

const ConstraintList *block_values_list(const BlockValues *values)
{
    return &values->list;
}

typedef struct {
    const ValueReader *source;
    BlockValues values;
    GHashTable *blocks;  /* The set of those that have been read. */
    GHashTable *effects; /* By instruction, where it has any. */
    GArray *cases;       /* Of the current switch. */
    GHashTable *indices; /* By the block of each of those: its index, or 0 if several lead there. */
} ConstraintReader;

static void read_block(ConstraintReader *reader, CompilerBlock block)
{
    const CodeReader *code = reader->source->code;
    BlockValues *values = &reader->values;
    g_hash_table_remove_all(values->by_key);
    for (CompilerValue at = code->first(block); at; at = code->next(at)) {
        const Effect effect = reader->source->effect_of(code, values, at);
        values->now++;
        for (uint32_t rest = effect.written; rest; rest &= rest - 1)
            values->written_at[g_bit_nth_lsf(rest, -1)] = values->now;
        if (effect.alias)
            block_values_set(values, effect.alias, effect.target);
        if (effect.written || effect.target.subject.hash || !code->next(at))
            g_hash_table_insert(reader->effects, at, g_memdup2(&effect, sizeof effect));
    }
}

static const Effect *effect_of(ConstraintReader *reader, CompilerValue instruction)
{
    static const Effect none;
    CompilerBlock block = reader->source->code->block_of(instruction);
    if (g_hash_table_add(reader->blocks, block))
        read_block(reader, block);
    const Effect *effect = g_hash_table_lookup(reader->effects, instruction);
    return effect ? effect : &none;
}

static void add_predicate(const ConstraintList *list, EdgeId edge, Predicate predicate, bool is_first)
{
    if (predicate.truth == HOLDS_NEVER)
        constraint_list_add(list, edge, CONSTRAINT_NEVER, (Subject){0}, (ValueRange){0});
    if (predicate.truth != HOLDS_SOMETIMES || !predicate.subject.hash)
        return;
    if (is_first)
        constraint_list_note_test(list, predicate.subject);
    constraint_list_add(list, edge, CONSTRAINT_RANGE, predicate.subject, predicate.range);
}

static void read_cases(const ConstraintReader *reader, CompilerValue branch)
{
    reader->source->find_cases(branch, g_array_set_size(reader->cases, 0));
    g_hash_table_remove_all(reader->indices);
    for (guint i = 0; i < reader->cases->len; i++) {
        CompilerBlock block = g_array_index(reader->cases, SwitchCase, i).block;
        g_hash_table_insert(reader->indices, block,
                            GUINT_TO_POINTER(g_hash_table_contains(reader->indices, block) ? 0 : i));
    }
}

static void add_case(const ConstraintReader *reader, EdgeId edge, const AbstractValue *value, CompilerBlock block,
                     bool is_first)
{
    const SwitchCase *cases = (const SwitchCase *)reader->cases->data;
    const guint index = GPOINTER_TO_UINT(g_hash_table_lookup(reader->indices, block));
    if (index)
        add_predicate(&reader->values.list, edge, abstract_is_in(value, cases[index].values), is_first);
    for (guint i = 1; block == cases[0].block && i < MIN(reader->cases->len, MOST_CASES_EXCLUDED); i++)
        if (cases[i].block != block)
            add_predicate(&reader->values.list, edge, predicate_negated(abstract_is_in(value, cases[i].values)), false);
}

/* Returns false if it may be any value of the target's type. */
static bool range_assigned(const AbstractValue *target, const AbstractValue *value, ValueRange *range)
{
    if (value->kind == ABSTRACT_CONSTANT || value->kind == ABSTRACT_ADDRESS) {
        *range = value->kind == ABSTRACT_ADDRESS ? (ValueRange){1, UINT64_MAX}
                                                 : (ValueRange){value->constant, value->constant};
        return true;
    }
    if (value->kind != ABSTRACT_ZERO_EXTENDED || value->width >= target->width)
        return false;
    *range = (ValueRange){0, UINT64_MAX >> (64 - value->width)};
    return true;
}

/* Only a local variable is tied to what it was set from, since any call would undo that for memory. */
static void add_source(const ConstraintList *list, EdgeId edge, const Effect *effect)
{
    const AbstractValue *value = &effect->value;
    const bool is_flag = value->kind == ABSTRACT_FLAG;
    const Subject source = is_flag ? value->predicate.subject : value->subject;
    if (!source.hash || effect->written & (source.inputs | INPUT_MEMORY) || value->kind == ABSTRACT_ZERO_EXTENDED)
        return;
    constraint_list_note_source(list, effect->target.subject, source);
    constraint_list_add(list, edge, is_flag ? CONSTRAINT_FLAG : CONSTRAINT_COPY, source,
                        is_flag ? value->predicate.range : (ValueRange){0});
}

static void add_effect(const ConstraintList *list, EdgeId edge, const Effect *effect)
{
    const Subject target = effect->target.subject;
    const bool steps = target.hash && effect->value.kind == ABSTRACT_SUM && effect->value.base == target.hash;
    constraint_list_add(list, edge, steps ? CONSTRAINT_STEP : CONSTRAINT_KILL, (Subject){target.hash, effect->written},
                        (ValueRange){steps ? effect->value.constant : 0, 0});
    ValueRange range;
    if (!target.hash || steps)
        return;
    if (!range_assigned(&effect->target, &effect->value, &range)) {
        add_source(list, edge, effect);
        return;
    }
    constraint_list_note_value(list, target);
    constraint_list_add(list, edge, CONSTRAINT_RANGE, target, range);
}

static void add_outcome(ConstraintReader *reader, EdgeId edge, const Vertex *decision, guint index)
{
    const BlockEdge way = g_array_index(decision->links, Link, index).edge;
    const AbstractValue *value = &effect_of(reader, decision->anchor)->value;
    if (!index)
        read_cases(reader, decision->anchor);
    if (reader->cases->len) {
        add_case(reader, edge, value, way.to, !index);
        return;
    }
    const Predicate predicate = abstract_is_true(value);
    add_predicate(&reader->values.list, edge, index ? predicate_negated(predicate) : predicate, !index);
    g_autoptr(GArray) effects = g_array_new(false, false, sizeof(Effect));
    if (reader->source->find_effects)
        reader->source->find_effects(way, effects);
    for (guint i = 0; i < effects->len; i++)
        add_effect(&reader->values.list, edge, &g_array_index(effects, Effect, i));
}

static void add_writes(ConstraintReader *reader, EdgeId edge, const GPtrArray *writes)
{
    /* A branch among them stands for whatever its arms do. */
    static const Effect anything = {.written = INPUT_MEMORY};
    for (guint i = 0; writes && i < writes->len; i++) {
        const Effect *effect = effect_of(reader, writes->pdata[i]);
        add_effect(&reader->values.list, edge, effect->written || effect->target.subject.hash ? effect : &anything);
    }
}

void constraints_describe(Function *function, Vertex *const *vertices, const ValueReader *source)
{
    if (!function->decision_count)
        return;
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          blocks = g_hash_table_new(NULL, NULL),
                          effects = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          indices = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) cases = g_array_new(false, false, sizeof(SwitchCase));
    ConstraintReader reader = {source, {.list = constraint_list_new(), .by_key = by_key}, blocks, effects, cases,
                               indices};
    for (NodeId node = 0; node < function->graph->node_count; node++) {
        for (guint i = 0; i < vertices[node]->links->len; i++) {
            const EdgeId edge = function->graph->first_edge[node] + i;
            if (function->steps[node].kind == STEP_DECISION)
                add_outcome(&reader, edge, vertices[node], i);
            add_writes(&reader, edge, g_array_index(vertices[node]->links, Link, i).writes);
        }
    }
    function_take_constraints(function, &reader.values.list);
}
