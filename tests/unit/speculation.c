/* The simulator, against one that starts again at every squash; and the learners, on tables with known answers. */
#include "analysis/learning/learning.h"
#include "analysis/speculation/simulator.h"

enum { TRIALS = 300, EVENTS = 300, BYTES = 24, DEEPEST = 6, NONE = -1 };

static const Function function = {.key = 2, .graph = &(Graph){0}};
static const MemorySite sites[] = {{SITE_READ, 0, &function, 1, "", {0}},  {SITE_WRITE, 0, &function, 2, "", {0}},
                                   {SITE_FRESH, 0, &function, 3, "", {0}}, {SITE_CALL, 0, &function, 4, "", {0}},
                                   {SITE_ENTER, 0, &function, 5, "", {0}}, {SITE_RETURN, 0, &function, 6, "", {0}}};
enum { READ, WRITE, FRESH, CALL, ENTER, RETURN };

static GArray *random_trace(GRand *random)
{
    GArray *trace = g_array_new(false, false, sizeof(MemoryEvent));
    uint64_t depth = 1;
    g_array_append_vals(trace, &(MemoryEvent){&sites[ENTER], depth, 0, 0}, 1);
    const int reads = g_rand_int_range(random, 1, 6);
    while (trace->len < EVENTS) {
        const int choice = g_rand_int_range(random, 0, 9 + reads);
        const uint64_t cost = g_rand_int(random) % (g_rand_boolean(random) ? 8 : 300);
        const uint64_t size = 1 + g_rand_int(random) % 4, address = 8 + g_rand_int(random) % (BYTES - 12);
        if (choice < 3 && depth < DEEPEST)
            g_array_append_vals(trace, (MemoryEvent[]){{&sites[CALL], 0, 0, cost}, {&sites[ENTER], ++depth, 0, 0}}, 2);
        else if (choice < 6 && depth > 1)
            g_array_append_vals(trace, &(MemoryEvent){&sites[RETURN], depth--, 0, cost}, 1);
        else
            g_array_append_vals(trace,
                                &(MemoryEvent){&sites[choice < 8   ? WRITE
                                                      : choice < 9 ? FRESH
                                                                   : READ],
                                               address, size, cost},
                                1);
    }
    return trace;
}

/* Calls go by the index of their return. */
typedef struct {
    const MemoryEvent *events;
    int count;
    SpeculativeMachine machine;
    int entry[EVENTS + 1];
    bool spawns[EVENTS + 1], is_squashed[EVENTS + 1];
    int64_t time[EVENTS + 1], start[EVENTS + 1], finish[EVENTS + 1];
} Reference;

static int last_write(const Reference *reference, int before, uint64_t byte)
{
    while (before--) {
        const MemoryEvent *event = &reference->events[before];
        if ((event->site == &sites[WRITE] || event->site == &sites[FRESH]) && byte - event->operand < event->size)
            return event->site == &sites[WRITE] ? before : NONE;
    }
    return NONE;
}

/* The outermost spawned call that made the write decides. */
static int conflict_at(const Reference *reference, int read)
{
    const MemoryEvent *event = &reference->events[read];
    for (uint64_t byte = event->operand; byte < event->operand + event->size; byte++) {
        const int write = last_write(reference, read, byte);
        int call = read;
        while (call > write && !(reference->spawns[call] && reference->entry[call] < write))
            call--;
        if (call > write && !reference->is_squashed[call] &&
            reference->time[read] < MAX(reference->finish[call], reference->start[call] + 100))
            return call;
    }
    return NONE;
}

/* Of the spawned calls that returned in a stretch of the trace. */
static int64_t last_finish(const Reference *reference, int first, int end, int64_t time)
{
    for (int call = first; call < end; call++)
        time = reference->spawns[call] ? MAX(time, reference->finish[call]) : time;
    return time;
}

/* Returns the first call to conflict; or NONE, and then sets the time that the trace takes. */
static int attempt(Reference *reference, int64_t *total)
{
    const SpeculativeMachine *machine = &reference->machine;
    int64_t time = 0;
    for (int i = 0; i < reference->count; i++) {
        reference->time[i] = time += (int64_t)reference->events[i].cost;
        if (reference->events[i].site == &sites[READ] && conflict_at(reference, i) != NONE)
            return conflict_at(reference, i);
        if (!reference->spawns[i])
            continue;
        reference->finish[i] = last_finish(reference, reference->entry[i], i, time);
        time = reference->start[i] = reference->time[reference->entry[i]] + machine->spawn + machine->commit;
        if (reference->is_squashed[i])
            time = MAX(reference->finish[i], time + 100) + machine->squash;
    }
    *total = last_finish(reference, 0, reference->count, time);
    return NONE;
}

static StrategyTotals reference_totals(const GArray *trace, SpeculativeMachine machine, Strategy strategy)
{
    g_autofree Reference *reference = g_new0(Reference, 1);
    g_autoptr(GRand) coin = g_rand_new_with_seed(1);
    *reference = (Reference){(const MemoryEvent *)trace->data, (int)trace->len, .machine = machine};
    int entries[DEEPEST + 1] = {0};
    uint64_t clock = 0, clocks[DEEPEST + 1] = {0};
    for (int i = 0; i < reference->count; i++) {
        const MemoryEvent *event = &reference->events[i];
        clock += event->cost;
        if (event->site == &sites[ENTER]) {
            entries[event->operand] = i;
            clocks[event->operand] = clock;
        } else if (event->site == &sites[RETURN] && clock - clocks[event->operand] >= machine.threshold) {
            reference->entry[i] = entries[event->operand];
            reference->spawns[i] =
                strategy == STRATEGY_RANDOM ? g_rand_boolean(coin) : strategy != STRATEGY_SQUASH_ALWAYS;
        }
    }
    int64_t total = 0;
    for (int call = 0; (call = attempt(reference, &total)) != NONE;) {
        reference->is_squashed[call] = strategy != STRATEGY_ORACLE;
        reference->spawns[call] = strategy != STRATEGY_ORACLE;
    }
    StrategyTotals totals = {.cycles = (uint64_t)total};
    for (int i = 0; i < reference->count; i++) {
        totals.spawns += reference->spawns[i];
        totals.squashes += reference->is_squashed[i];
    }
    return totals;
}

static Speculation *simulate(const GArray *trace, SpeculativeMachine machine, const Rules *rules)
{
    Speculation *speculation = speculation_new(machine, rules, call_table_new());
    Simulator *simulator = simulator_new(speculation);
    simulator_take(simulator, (const MemoryEvent *)trace->data, trace->len);
    simulator_finish(simulator);
    return speculation;
}

static void the_simulator_equals_the_reference(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(12);
    g_autoptr(GArray) rules = rules_new();
    uint64_t squashes = 0, spawns = 0;
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        g_autoptr(GArray) trace = random_trace(random);
        const SpeculativeMachine machine = {trial % 3 * 150, 0, 0, trial % 5 * 125, 0, 1000};
        g_autoptr(Speculation) speculation = simulate(trace, machine, rules);
        for (Strategy strategy = 0; strategy < STRATEGY_COUNT; strategy++) {
            const StrategyTotals expected = reference_totals(trace, machine, strategy),
                                 found = speculation->totals[strategy];
            g_assert_cmpuint(found.cycles, ==, expected.cycles);
            g_assert_cmpuint(found.squashes, ==, expected.squashes);
            if (strategy != STRATEGY_ORACLE) /* It leaves out spawns that would gain nothing. */
                g_assert_cmpuint(found.spawns, ==, expected.spawns);
        }
        const SpawnSite *site = speculation->sites->pdata[0];
        g_assert_cmpint(site->gain, ==,
                        (int64_t)(speculation->totals[0].cycles - speculation->totals[STRATEGY_ORACLE].cycles));
        spawns += site->spawns;
        squashes += site->squashes;

        const SpeculativeMachine dear = {machine.threshold, 30, 20, 500, 0, 1000};
        g_autoptr(Speculation) costly = simulate(trace, dear, rules);
        g_assert_cmpuint(costly->totals[STRATEGY_COMMIT_ALWAYS].cycles, ==,
                         reference_totals(trace, dear, STRATEGY_COMMIT_ALWAYS).cycles);
    }
    g_assert_cmpuint(squashes, >, spawns / 10);
    g_assert_cmpuint(squashes, <, spawns * 9 / 10);
}

static void no_speed_up_is_above_the_number_of_cores(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(13);
    g_autoptr(GArray) rules = rules_new();
    double best = 0;
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        g_autoptr(GArray) trace = random_trace(random);
        for (guint i = 0; i < trace->len; i++)
            if (trial % 2 && g_array_index(trace, MemoryEvent, i).site == &sites[READ])
                g_array_index(trace, MemoryEvent, i).site = &sites[WRITE];
        const SpeculativeMachine machine = {.cores = 1 + trial % 3, .megabytes = 1000};
        g_autoptr(Speculation) speculation = simulate(trace, machine, rules);
        for (Strategy strategy = 0; strategy < STRATEGY_COUNT; strategy++)
            g_assert_cmpfloat(speculation_speedup(speculation, strategy), <=, machine.cores);
        best = MAX(best, speculation_speedup(speculation, STRATEGY_ORACLE));
    }
    g_assert_cmpfloat(best, >, 1.5);
}

static GArray *table_of(const Example *examples, guint count)
{
    return g_array_append_vals(g_array_new(false, false, sizeof(Example)), examples, count);
}

/* The fate is A or C, and B is a copy of A. A and C each say H(1/4) - 1/2 = 0.3113 bits, and nothing of each other. */
static void mrmr_passes_over_a_copy(void)
{
    g_autoptr(GArray) table = table_of((Example[]){{0, {1, 0}}, {3, {0, 1}}, {4, {0, 1}}, {7, {0, 1}}}, 4);
    g_autoptr(GArray) ranking = mrmr_rank(table);
    g_assert_cmpuint(ranking->len, ==, 2);
    for (guint i = 0; i < 2; i++) {
        g_assert_cmpuint(g_array_index(ranking, Relevance, i).feature, ==, 2 * (uint64_t)i);
        g_assert_cmpfloat_with_epsilon(g_array_index(ranking, Relevance, i).score, 0.311278, 1e-6);
    }
}

/* Ten of each, and only A with B squashes. A gains 10 ln 2, and then so does B. A commit needs only !A, or !B. */
static void cpar_finds_a_conjunction(void)
{
    g_autoptr(GArray) table = table_of((Example[]){{0, {10, 0}}, {1, {10, 0}}, {2, {10, 0}}, {3, {0, 10}}}, 4);
    g_autoptr(GArray) rules = cpar_learn(table);
    const Prediction both = rules_predict(rules, 3);
    g_assert_true(both.fate == FATE_SQUASH && both.rule->present == 3 && !both.rule->absent);
    g_assert_cmpfloat_with_epsilon(both.rule->accuracy, 11.0 / 12, 1e-9);
    g_assert_cmpfloat_with_epsilon(both.rule->support, 0.25, 1e-9);
    g_assert_cmpuint(rules->len, ==, 3);
    for (Features features = 1; features < 3; features++) {
        const Prediction one = rules_predict(rules, features);
        g_assert_true(one.fate == FATE_COMMIT && one.rule->absent == (3 ^ features) && !one.rule->present);
        g_assert_cmpfloat_with_epsilon(one.rule->accuracy, 21.0 / 22, 1e-9);
    }
}

static Features random_features(GRand *random)
{
    return features_of(g_rand_int(random) % (1 << PATTERN_COUNT), g_rand_int(random) % (1 << PATTERN_COUNT));
}

static void a_planted_rule_comes_out_of_noise(void)
{
    const Rule planted = {.present = features_of(1 << PATTERN_NO_RETURN, 1 << PATTERN_ARRAY_WRITER),
                          .absent = features_of(0, 1 << PATTERN_LEAF)};
    g_autoptr(GRand) random = g_rand_new_with_seed(14);
    g_autoptr(GArray) table = table_of(NULL, 0);
    while (table->len < 2000) {
        Example example = {.features = random_features(random)};
        example.weights[rule_covers(&planted, example.features) != (g_rand_double(random) < 0.05)] = 1;
        g_array_append_val(table, example);
    }
    g_autoptr(GArray) ranking = mrmr_rank(table), rules = cpar_learn(table);
    for (guint i = 0; i < 3; i++)
        g_assert_true((planted.present | planted.absent) >> g_array_index(ranking, Relevance, i).feature & 1);
    unsigned right = 0;
    for (unsigned i = 0; i < 1000; i++) {
        const Features features = random_features(random);
        right += (rules_predict(rules, features).fate == FATE_SQUASH) == rule_covers(&planted, features);
    }
    g_assert_cmpuint(right, >=, 950);
    const Rule *widest = &planted;
    for (const Rule *rule = (Rule *)rules->data; rule < (Rule *)rules->data + rules->len; rule++)
        widest = rule->fate == FATE_SQUASH && rule->support > widest->support ? rule : widest;
    g_assert_true(widest != &planted && (widest->present & planted.present) == planted.present &&
                  widest->absent & planted.absent);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/simulator/equals-the-reference", the_simulator_equals_the_reference);
    g_test_add_func("/simulator/no-speed-up-is-above-the-number-of-cores", no_speed_up_is_above_the_number_of_cores);
    g_test_add_func("/learning/mrmr-passes-over-a-copy", mrmr_passes_over_a_copy);
    g_test_add_func("/learning/cpar-finds-a-conjunction", cpar_finds_a_conjunction);
    g_test_add_func("/learning/a-planted-rule-comes-out-of-noise", a_planted_rule_comes_out_of_noise);
    return g_test_run();
}
