#include "analysis/speculation/speculation.h"

enum { MOST_NUMBERED = (1 << 24) - 1 };

const char *const strategy_names[STRATEGY_COUNT] = {"squash-always", "commit-always", "random", "intelligent",
                                                    "oracle"};

const SpeculativeMachine papers_machine = {.threshold = 1000, .squash = 500, .megabytes = 8192};

const char *conflict_variable(const MemoryConflict *conflict)
{
    const char *read = conflict->read->kind == SITE_CALL_OUT ? "" : conflict->read->name;
    return *read || conflict->write->kind == SITE_CALL_OUT ? read : conflict->write->name;
}

Speculation *speculation_new(SpeculativeMachine machine, const Rules *rules, CallTable *calls)
{
    Speculation *speculation = g_new(Speculation, 1);
    *speculation = (Speculation){machine,
                                 rules,
                                 calls,
                                 site_reader_new(calls),
                                 g_rand_new_with_seed(1),
                                 .sites = g_ptr_array_new_with_free_func(g_free),
                                 .numbered = g_ptr_array_new()};
    return speculation;
}

void speculation_free(Speculation *speculation)
{
    site_reader_free(speculation->reader);
    call_table_free(speculation->calls);
    g_rand_free(speculation->coin);
    g_ptr_array_unref(speculation->sites);
    g_ptr_array_unref(speculation->numbered);
    pair_table_clear(&speculation->by_place);
    pair_table_clear(&speculation->conflicts);
    pair_table_clear(&speculation->numbers);
    g_free(speculation);
}

/* An inline function has sites in each unit that uses it. */
SpawnSite *speculation_site(Speculation *speculation, const MemorySite *call, const Function *callee)
{
    uint64_t *number = pair_table_at(&speculation->by_place, call->function->key | 1, callee->key + call->line);
    if (!*number) {
        SpawnSite *site = g_memdup2(&(SpawnSite){.call = call, callee}, sizeof *site);
        site->features = site_features(speculation->reader, call->function,
                                       call_on_line(call->function, call->line, callee), callee);
        site->prediction = rules_predict(speculation->rules, site->features);
        g_ptr_array_add(speculation->sites, site);
        *number = speculation->sites->len;
    }
    return speculation->sites->pdata[*number - 1];
}

uint32_t speculation_number(Speculation *speculation, const MemorySite *site)
{
    uint64_t *number = pair_table_at(&speculation->numbers, (uintptr_t)site, 0);
    if (!*number && speculation->numbered->len < MOST_NUMBERED) {
        g_ptr_array_add(speculation->numbered, (void *)site);
        *number = speculation->numbered->len;
    }
    return (uint32_t)*number;
}

void speculation_add_conflict(Speculation *speculation, SpawnSite *site, uint32_t write, const MemorySite *read)
{
    const uint64_t pair = (uint64_t)write << 32 | speculation_number(speculation, read);
    const uint64_t times = ++*pair_table_at(&speculation->conflicts, (uintptr_t)site, pair);
    site->squashes++;
    if (write && times > site->conflict.times)
        site->conflict = (MemoryConflict){speculation->numbered->pdata[write - 1], read, times};
}

static int most_gain_first(const void *left, const void *right)
{
    const SpawnSite *first = *(SpawnSite *const *)left, *second = *(SpawnSite *const *)right;
    return first->gain == second->gain ? COMPARE(second->cycles, first->cycles) : COMPARE(second->gain, first->gain);
}

/* A fate that no spawn has is left out of the mean. */
static void judge_rules(Speculation *speculation)
{
    double right[SPAWN_FATES] = {0}, all[SPAWN_FATES] = {0}, shares = 0;
    for (guint i = 0; i < speculation->sites->len; i++) {
        const SpawnSite *site = speculation->sites->pdata[i];
        for (SpawnFate fate = 0; fate < SPAWN_FATES; fate++)
            all[fate] += (double)spawn_site_count(site, fate);
        right[site->prediction.fate] += (double)spawn_site_count(site, site->prediction.fate);
    }
    unsigned fates = 0;
    for (SpawnFate fate = 0; fate < SPAWN_FATES; fate++) {
        shares += all[fate] > 0 ? right[fate] / all[fate] : 0;
        fates += all[fate] > 0;
    }
    speculation->accuracy =
        fates ? (right[FATE_COMMIT] + right[FATE_SQUASH]) / (all[FATE_COMMIT] + all[FATE_SQUASH]) : 1;
    speculation->balanced_accuracy = fates ? shares / fates : 1;
}

void speculation_rank(Speculation *speculation)
{
    g_ptr_array_sort(speculation->sites, most_gain_first);
    pair_table_clear(&speculation->by_place);
    judge_rules(speculation);
}

void speculation_keep(Speculation *speculation, const FunctionSet *chosen)
{
    g_autoptr(GPtrArray) all = speculation->sites;
    speculation->sites = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < all->len; i++) {
        const SpawnSite *site = all->pdata[i];
        if (function_set_has(chosen, site->call->function) || function_set_has(chosen, site->callee))
            g_ptr_array_add(speculation->sites, g_steal_pointer(&all->pdata[i]));
    }
}

double speculation_speedup(const Speculation *speculation, Strategy strategy)
{
    const uint64_t cycles = speculation->totals[strategy].cycles;
    return cycles ? (double)speculation->totals[STRATEGY_SQUASH_ALWAYS].cycles / (double)cycles : 1;
}
