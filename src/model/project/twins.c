#include "model/project/twins.h"

struct Twins {
    GHashTable *by_key;
    GHashTable *by_symbol; /* Arrays of FunctionProfile. */
};

Twins *twins_new(const GPtrArray *functions)
{
    Twins *twins = g_new(Twins, 1);
    *twins = (Twins){g_hash_table_new(g_int64_hash, g_int64_equal),
                     g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref)};
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = ((const FunctionProfile *)functions->pdata[i])->function;
        g_hash_table_insert(twins->by_key, (void *)&function->key, functions->pdata[i]);
        if (!g_hash_table_contains(twins->by_symbol, function->symbol))
            g_hash_table_insert(twins->by_symbol, (void *)function->symbol, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(twins->by_symbol, function->symbol), functions->pdata[i]);
    }
    return twins;
}

void twins_free(Twins *twins)
{
    g_hash_table_unref(twins->by_key);
    g_hash_table_unref(twins->by_symbol);
    g_free(twins);
}

/* How many whole names the two paths end with. */
static unsigned likeness(const char *left, const char *right)
{
    unsigned names = 0;
    size_t i = strlen(left), j = strlen(right);
    for (; i && j && left[i - 1] == right[j - 1]; i--, j--)
        names += left[i - 1] == '/';
    return names + ((!i || left[i - 1] == '/') && (!j || right[j - 1] == '/'));
}

static bool is_same_code(const Function *left, const Function *right)
{
    return left->fingerprint == right->fingerprint && left->graph->node_count == right->graph->node_count &&
           left->graph->edge_count == right->graph->edge_count &&
           !memcmp(left->graph->edges, right->graph->edges, left->graph->edge_count * sizeof(Edge));
}

static const FunctionProfile *find_likest(const Twins *twins, const Function *function, bool needs_same_code)
{
    const GPtrArray *namesakes = g_hash_table_lookup(twins->by_symbol, function->symbol);
    const FunctionProfile *best = NULL;
    unsigned most = 0;
    for (guint i = 0; namesakes && i < namesakes->len; i++) {
        const FunctionProfile *profiled = namesakes->pdata[i];
        const unsigned alike = likeness(profiled->function->at.file, function->at.file) + needs_same_code;
        if (alike > most && (!needs_same_code || is_same_code(profiled->function, function))) {
            best = profiled;
            most = alike;
        }
    }
    return best;
}

const FunctionProfile *twins_find(const Twins *twins, const Function *function)
{
    const FunctionProfile *same = g_hash_table_lookup(twins->by_key, &function->key);
    return same && is_same_code(same->function, function) ? same : find_likest(twins, function, true);
}

const FunctionProfile *twins_find_namesake(const Twins *twins, const Function *function)
{
    const GPtrArray *namesakes = g_hash_table_lookup(twins->by_symbol, function->symbol);
    return namesakes && namesakes->len == 1 ? namesakes->pdata[0] : find_likest(twins, function, false);
}
