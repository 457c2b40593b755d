#include "graph/basis.h"

/* Gaussian elimination modulo a prime, so that numbers stay small. That can only understate a rank. */
static const uint64_t prime = (UINT64_C(1) << 61) - 1;

#define NO_COLUMN UINT32_MAX

typedef struct {
    uint32_t column;
    uint64_t value;
} RowEntry;

struct Basis {
    uint32_t *columns; /* By edge. What enters a node fixes one edge out of it, so that edge needs no column. */
    uint32_t dimension, rank;
    GArray **rows; /* By column: a RowEntry for each column of the row that starts there, with a 1; or null. */
    uint64_t *work;
};

static uint64_t times(uint64_t left, uint64_t right)
{
    __extension__ const unsigned __int128 product = (unsigned __int128)left * right;
    return (((uint64_t)product & prime) + (uint64_t)(product >> 61)) % prime;
}

static uint64_t inverse(uint64_t value)
{
    uint64_t result = 1;
    for (uint64_t power = prime - 2; power; power >>= 1, value = times(value, value))
        result = power & 1 ? times(result, value) : result;
    return result;
}

Basis *basis_new(const Graph *graph, const bool *kept)
{
    Basis *basis = g_new0(Basis, 1);
    basis->columns = g_new(uint32_t, graph->edge_count);
    /* Late edges get the first columns: few paths share a switch's case, so rows stay short. */
    for (NodeId node = graph->node_count; node--;) {
        bool is_fixed = graph->in_degree[node];
        for (EdgeId edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
            basis->columns[edge] = kept[edge] && !is_fixed ? basis->dimension++ : NO_COLUMN;
            is_fixed &= !kept[edge];
        }
    }
    basis->rows = g_new0(GArray *, basis->dimension);
    basis->work = g_new0(uint64_t, basis->dimension);
    return basis;
}

void basis_free(Basis *basis)
{
    for (uint32_t column = 0; column < basis->dimension; column++)
        g_clear_pointer(&basis->rows[column], g_array_unref);
    g_free(basis->columns);
    g_free(basis->rows);
    g_free(basis->work);
    g_free(basis);
}

static void subtract_row(Basis *basis, uint32_t column)
{
    const GArray *row = basis->rows[column];
    const uint64_t factor = prime - basis->work[column];
    for (guint i = 0; i < row->len; i++) {
        const RowEntry term = g_array_index(row, RowEntry, i);
        basis->work[term.column] = (basis->work[term.column] + times(factor, term.value)) % prime;
    }
}

static void keep_as_row(Basis *basis, uint32_t first)
{
    GArray *row = basis->rows[first] = g_array_new(false, false, sizeof(RowEntry));
    const uint64_t scale = inverse(basis->work[first]);
    for (uint32_t column = first; column < basis->dimension; column++) {
        if (basis->work[column])
            g_array_append_vals(row, &(RowEntry){column, times(scale, basis->work[column])}, 1);
        basis->work[column] = 0;
    }
    basis->rank++;
}

void basis_add(Basis *basis, const GArray *edges)
{
    if (basis->rank == basis->dimension)
        return;
    for (guint i = 0; i < edges->len; i++)
        if (basis->columns[g_array_index(edges, EdgeId, i)] != NO_COLUMN)
            basis->work[basis->columns[g_array_index(edges, EdgeId, i)]] = 1;
    for (uint32_t column = 0; column < basis->dimension; column++) {
        if (basis->work[column] && basis->rows[column])
            subtract_row(basis, column);
        else if (basis->work[column])
            keep_as_row(basis, column);
    }
}

uint32_t basis_rank(const Basis *basis)
{
    return basis->rank;
}

uint32_t basis_dimension(const Basis *basis)
{
    return basis->dimension;
}
