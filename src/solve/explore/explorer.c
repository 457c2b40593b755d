#include "solve/explore/explorer.h"

#include "base/cxx_names.h"
#include "solve/explore/mutator.h"
#include "solve/explore/reducer.h"
#include "solve/explore/script.h"

enum { FEWEST_IDLE_RUNS = 3000, IDLE_RUNS_PER_GOAL = 100, MOST_CRASHES = 8, MOST_MENTIONS = 8 };

typedef struct {
    CallSequence *sequence;
    GArray *hits; /* The wanted goals that it meets. */
} Find;

typedef struct {
    const Exploration *exploration;
    Session session;
    GPtrArray *corpus;
    GArray *finds;
    bool *is_met;
    guint wanted_left;
    GHashTable *crashes; /* A CallSequence by the last goal before its crash. */
} Explorer;

static CallSequence *sequence_dup(const CallSequence *sequence)
{
    CallSequence *copy = g_new(CallSequence, 1);
    sequence_copy(copy, sequence);
    return copy;
}

static ExplorerGoal *goal_at(const Explorer *explorer, uint32_t number)
{
    return explorer_goal(explorer->exploration->goals, MIN(number, explorer->exploration->goals->all->len - 1));
}

static GArray *wanted_hits(const Explorer *explorer)
{
    GArray *hits = g_array_new(false, false, sizeof(uint32_t));
    const SharedPlan *plan = explorer->session.plan;
    for (uint32_t i = 0; i < plan->hit_count; i++)
        g_array_append_vals(hits, &plan->hits[i], goal_at(explorer, plan->hits[i])->is_wanted);
    return hits;
}

static void note_crash(Explorer *explorer, const CallSequence *sequence)
{
    const SharedPlan *plan = explorer->session.plan;
    const Function *function = plan->hit_count ? goal_at(explorer, plan->last_goal)->function : NULL;
    if (function && g_hash_table_size(explorer->crashes) < MOST_CRASHES &&
        g_hash_table_contains(explorer->exploration->homes, &function->fingerprint) &&
        !g_hash_table_contains(explorer->crashes, function) && sequence_is_fair(sequence))
        g_hash_table_insert(explorer->crashes, (void *)function, sequence_dup(sequence));
}

/* Returns whether it has met a goal that no run had. A short one is a better start for others, so it is reduced. */
static bool try_sequence(Explorer *explorer, CallSequence *sequence)
{
    const PlanEnding ending = session_run(&explorer->session, sequence);
    if (ending == PLAN_CRASHED)
        note_crash(explorer, sequence);
    const SharedPlan *plan = explorer->session.plan;
    g_autoptr(GArray) fresh = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0; ending <= PLAN_THREW && i < plan->hit_count; i++) {
        const uint32_t goal = MIN(plan->hits[i], plan->goal_count - 1);
        g_array_append_vals(fresh, &goal, !explorer->is_met[goal]);
        explorer->wanted_left -= !explorer->is_met[goal] && goal_at(explorer, goal)->is_wanted;
        explorer->is_met[goal] = true;
    }
    if (!fresh->len)
        return false;
    g_ptr_array_add(explorer->corpus, sequence_dup(sequence));
    sequence_reduce(&explorer->session, sequence, fresh);
    g_ptr_array_add(explorer->corpus, sequence_dup(sequence));
    session_run(&explorer->session, sequence);
    g_array_append_vals(explorer->finds, &(Find){sequence_dup(sequence), wanted_hits(explorer)}, 1);
    return true;
}

static void search(Explorer *explorer, const Catalogue *catalogue)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const Mutator mutator = {catalogue, explorer->exploration->dictionary, random, explorer->corpus};
    const gint64 end = g_get_monotonic_time() + (gint64)(explorer->exploration->seconds * G_USEC_PER_SEC);
    g_autofree CallSequence *sequence = g_new(CallSequence, 1);
    const guint callables = catalogue->callables->len,
                patience = FEWEST_IDLE_RUNS + IDLE_RUNS_PER_GOAL * explorer->wanted_left;
    for (guint run = 0, idle = 0;
         explorer->wanted_left && idle < patience && g_get_monotonic_time() < end && !explorer->session.is_lost;
         run++) {
        const guint known = explorer->corpus->len;
        sequence->count = sequence->next_id = 0;
        if (!known || run < 4 * callables || run % 16 == 0) {
            mutator_insert(&mutator, sequence, 0,
                           catalogue->callables->pdata[(run < 4 * callables ? run : g_rand_int(random)) % callables]);
        } else {
            /* The later a sequence was found, the less it has been tried. */
            sequence_copy(sequence,
                          explorer->corpus->pdata[MAX(g_rand_int(random) % known, g_rand_int(random) % known)]);
            for (guint changes = 1U << g_rand_int(random) % 3; changes--;)
                mutator_change(&mutator, sequence);
        }
        idle = try_sequence(explorer, sequence) ? 0 : idle + 1;
    }
}

static FoundTest test_of(Explorer *explorer, CallSequence *sequence, const Function *function, bool crashes)
{
    const ProgramUnit *home = g_hash_table_lookup(explorer->exploration->homes, &function->fingerprint);
    const guint body_count = sequence->count;
    const bool throws = session_run(&explorer->session, sequence) == PLAN_THREW,
               comes_last = explorer->session.plan->changes_globals;
    if (!crashes)
        sequence_add_releases(&explorer->session, sequence);
    GeneratedTest *test = generated_test_new(function, sequence_draft(sequence, body_count, throws, home->code));
    for (guint i = 0; i < sequence->count; i++)
        g_ptr_array_add(test->called, (void *)sequence->calls[i].callable->unit);
    return (FoundTest){home, test, g_array_new(false, false, sizeof(Choice)), comes_last};
}

/* It is named after the last of the goals that it is the first to meet. */
static FoundTest test_for_goals(Explorer *explorer, CallSequence *sequence, const GArray *own)
{
    const Function *function = goal_at(explorer, g_array_index(own, uint32_t, own->len - 1))->function;
    const FoundTest found = test_of(explorer, sequence, function, false);
    g_string_append_printf(found.test->comment, "%s\n", name_abridged(function->name));
    for (guint i = 0; i < own->len; i++) {
        const ExplorerGoal *goal = goal_at(explorer, g_array_index(own, uint32_t, i));
        if (goal->edge == NO_EDGE ||
            !step_has_decision(goal->function->steps[goal->function->graph->edges[goal->edge].from].kind))
            continue;
        const Choice choice = function_choice(goal->function, goal->edge);
        g_array_append_vals(found.choices, &choice, goal->function == function);
        if (own->len - i <= MOST_MENTIONS)
            generated_test_mention(found.test, goal->function, choice);
    }
    return found;
}

static GArray *still_wanted(const Explorer *explorer, const GArray *hits)
{
    GArray *own = g_array_new(false, false, sizeof(uint32_t));
    for (guint i = 0; i < hits->len; i++)
        g_array_append_vals(own, &g_array_index(hits, uint32_t, i),
                            goal_at(explorer, g_array_index(hits, uint32_t, i))->is_wanted);
    return own;
}

/* The later ones are deeper, and take in many of the earlier. */
static void add_tests(Explorer *explorer, GArray *tests)
{
    for (guint i = explorer->finds->len; i--;) {
        const Find *find = &g_array_index(explorer->finds, Find, i);
        g_autoptr(GArray) own = still_wanted(explorer, find->hits);
        if (!own->len)
            continue;
        sequence_reduce(&explorer->session, find->sequence, own);
        const FoundTest found = test_for_goals(explorer, find->sequence, own);
        g_array_append_val(tests, found);
        for (guint j = 0; j < own->len; j++)
            goal_at(explorer, g_array_index(own, uint32_t, j))->is_wanted = false;
    }
}

static void add_crashes(Explorer *explorer, GArray *tests)
{
    g_autoptr(GList) functions = g_list_sort(g_hash_table_get_keys(explorer->crashes), (GCompareFunc)function_compare);
    for (const GList *link = functions; link; link = link->next) {
        CallSequence *sequence = g_hash_table_lookup(explorer->crashes, link->data);
        g_autoptr(GArray) needed = g_array_new(false, false, sizeof(uint32_t));
        g_array_append_vals(needed, &(uint32_t){explorer_goals_of(explorer->exploration->goals, link->data)}, 1);
        sequence_reduce(&explorer->session, sequence, needed);
        const FoundTest found = test_of(explorer, sequence, link->data, true);
        found.test->is_expected_to_crash = true;
        g_array_append_val(tests, found);
    }
}

GArray *explore(const Exploration *exploration, GError **error)
{
    const Catalogue catalogue = catalogue_of(exploration->units);
    Explorer explorer = {exploration, .corpus = g_ptr_array_new_with_free_func(g_free),
                         .finds = g_array_new(false, false, sizeof(Find)), .crashes = g_hash_table_new(NULL, NULL)};
    g_autoptr(GArray) tests = g_array_new(false, false, sizeof(FoundTest));
    if (!catalogue.callables->len)
        return g_steal_pointer(&tests);
    if (!session_open(&explorer.session, exploration->workshop, exploration->units, &catalogue, exploration->goals,
                      error))
        return NULL;
    explorer.is_met = g_new0(bool, exploration->goals->all->len);
    for (guint i = 0; i < exploration->goals->all->len; i++)
        explorer.wanted_left += goal_at(&explorer, i)->is_wanted;
    search(&explorer, &catalogue);
    add_tests(&explorer, tests);
    add_crashes(&explorer, tests);
    session_close(&explorer.session);
    g_ptr_array_unref(explorer.corpus);
    return g_steal_pointer(&tests);
}
