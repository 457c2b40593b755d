/* Makes a profile that misleads: random counts of random paths, possible or not. Usage: scramble SEED DATA OUTPUT */
#include "format/archive.h"
#include "format/container.h"
#include "format/data.h"
#include "model/profile/merging.h"

#include <stdio.h>
#include <stdlib.h>

enum { PATHS_OF_A_FUNCTION = 6 };

static PathId random_path(const Function *function, GRand *random)
{
    const GArray *sources = function->numbering->sources;
    NodeId node = g_array_index(sources, NodeId, g_rand_boolean(random) ? 0 : g_rand_int(random) % sources->len);
    PathId path = function->numbering->source_value[node];
    while (graph_out_degree(function->graph, node)) {
        const EdgeId edge =
            function->graph->first_edge[node] + g_rand_int(random) % graph_out_degree(function->graph, node);
        path += function->numbering->edge_value[edge];
        node = function->graph->edges[edge].to;
    }
    return path;
}

static void add_counts(Counts *counts, const Function *function, GRand *random)
{
    for (guint i = 0; i < PATHS_OF_A_FUNCTION * function->numbering->sources->len; i++) {
        const uint64_t times = UINT64_C(1) << g_rand_int_range(random, 0, 20);
        g_array_append_vals(counts,
                            &(Count){.function = function->key,
                                     .path = random_path(function, random),
                                     .kind = COUNT_FINISHED,
                                     .count = times},
                            1);
    }
}

int main(int argc, char **argv)
{
    g_autoptr(Profile) profile = argc == 4 ? data_read(argv[2], NULL) : NULL;
    if (!profile)
        return 2;
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)strtoul(argv[1], NULL, 10));
    g_autoptr(GPtrArray) units = values_by_id(profile->units);
    g_hash_table_remove_all(profile->snapshots);
    Counts *counts = profile_counts_of(profile, UNKNOWN_ORIGIN, 0);
    for (guint i = 0; i < units->len; i++)
        for (guint j = 0; j < ((const Unit *)units->pdata[i])->functions->len; j++)
            add_counts(counts, ((const Unit *)units->pdata[i])->functions->pdata[j], random);
    g_autoptr(GBytes) archive = archive_encode(profile, NULL);
    return !file_write(argv[3], archive, NULL);
}
