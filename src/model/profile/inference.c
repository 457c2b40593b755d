#include "model/profile/inference.h"

#include "model/map/call_table.h"
#include "model/map/path.h"

typedef struct {
    const Function *function;
    uint64_t calls;   /* That its callers' paths make. */
    uint64_t counted; /* Its other paths from the entry. */
    guint waiting;    /* For how many calls on inferred paths. */
} CallBalance;

typedef struct {
    const CallTable *table;
    GHashTable *accounts; /* By a pointer to a function's key. */
} CallBalances;

static CallBalance *account_of(const CallBalances *ledger, const Function *function)
{
    return g_hash_table_lookup(ledger->accounts, &function->key);
}

/* The CallBalance of each call on a path that has one. Sets whether the path starts at the entry. */
static GPtrArray *accounts_on(const CallBalances *ledger, const Function *function, PathId id, bool *enters)
{
    GPtrArray *accounts = g_ptr_array_new();
    g_auto(Path) path;
    *enters = path_init(&path, function, id, NO_NODE) && !path.first;
    g_autoptr(GPtrArray) callees = call_table_callees(ledger->table, function, path.edges);
    for (guint i = 0; i < callees->len; i++)
        if (account_of(ledger, callees->pdata[i]))
            g_ptr_array_add(accounts, account_of(ledger, callees->pdata[i]));
    return accounts;
}

static void enter_count(const CallBalances *ledger, const Count *count)
{
    const Function *function = call_table_function(ledger->table, count->function);
    if (!function || count->kind != COUNT_FINISHED)
        return;
    bool enters = false;
    g_autoptr(GPtrArray) called = accounts_on(ledger, function, count->path, &enters);
    for (guint i = 0; i < called->len; i++)
        ((CallBalance *)called->pdata[i])->calls += count->count;
    if (enters && account_of(ledger, function))
        account_of(ledger, function)->counted += count->count;
}

static GPtrArray *accounts_after(const CallBalances *ledger, const CallBalance *account)
{
    bool enters = false;
    return accounts_on(ledger, account->function, account->function->scheme.inferred, &enters);
}

/* Callers first, since an inferred path may make calls too. The guide lets no cycle of them be inferred. */
static void settle_all(const CallBalances *ledger, Counts *counts)
{
    g_autoptr(GList) all = g_hash_table_get_values(ledger->accounts);
    for (const GList *link = all; link; link = link->next) {
        g_autoptr(GPtrArray) called = accounts_after(ledger, link->data);
        for (guint i = 0; i < called->len; i++)
            ((CallBalance *)called->pdata[i])->waiting++;
    }
    g_autoptr(GPtrArray) ready = g_ptr_array_new();
    for (const GList *link = all; link; link = link->next)
        if (!((CallBalance *)link->data)->waiting)
            g_ptr_array_add(ready, link->data);
    while (ready->len) {
        const CallBalance *account = g_ptr_array_steal_index(ready, ready->len - 1);
        const Count estimate = {.function = account->function->key,
                                .path = account->function->scheme.inferred,
                                .kind = COUNT_ESTIMATED,
                                .count = account->calls - MIN(account->calls, account->counted)};
        g_array_append_val(counts, estimate);
        g_autoptr(GPtrArray) called = accounts_after(ledger, account);
        for (guint i = 0; i < called->len; i++) {
            CallBalance *callee = called->pdata[i];
            callee->calls += estimate.count;
            if (!--callee->waiting)
                g_ptr_array_add(ready, callee);
        }
    }
}

void infer_obvious_paths(const GPtrArray *units, Counts *counts)
{
    g_autoptr(CallTable) table = call_table_new();
    g_autoptr(GHashTable) accounts = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    for (guint i = 0; i < units->len; i++) {
        const Unit *unit = units->pdata[i];
        for (guint j = 0; j < unit->functions->len; j++) {
            Function *function = unit->functions->pdata[j];
            if (function->scheme.infers)
                g_hash_table_insert(accounts, &function->key,
                                    g_memdup2(&(CallBalance){.function = function}, sizeof(CallBalance)));
        }
    }
    const CallBalances ledger = {table, accounts};
    for (guint i = 0; g_hash_table_size(accounts) && i < units->len; i++)
        call_table_add(table, units->pdata[i]);
    for (guint i = 0; g_hash_table_size(accounts) && i < counts->len; i++)
        enter_count(&ledger, &g_array_index(counts, Count, i));
    settle_all(&ledger, counts);
}
