#include "analysis/coverage/mcdc/independence.h"

/*
 * A condition *decides* in a vector if its other outcome could give the other result, with the later conditions that
 * were evaluated left as they are. That is masking MC/DC. Each condition occurs once, so two vectors are an
 * independence pair exactly if they agree up to the condition, and it decides in both. So no two vectors need to be
 * compared.
 */

static uint32_t result_of(const BooleanExpression *expression, const char *vector)
{
    uint32_t last = expression->count - 1;
    while (vector[last] == WAS_SKIPPED)
        last--;
    return expression->conditions[last].next[vector_outcome(vector[last])];
}

/* Sets, by condition and exit, whether the other result can be reached from there. */
static void find_ways_out(const BooleanExpression *expression, const char *vector, bool *can_differ)
{
    const uint32_t count = expression->count, result = result_of(expression, vector);
    for (uint32_t exit = count; exit < count + EXIT_COUNT; exit++)
        can_differ[exit] = exit != result && exit != count + TO_NOWHERE;
    for (uint32_t i = count; i--;) {
        const uint32_t *next = expression->conditions[i].next;
        can_differ[i] = vector[i] == WAS_SKIPPED && (can_differ[next[0]] || can_differ[next[1]]);
    }
}

static bool decides(const BooleanExpression *expression, const char *vector, const bool *can_differ, uint32_t index)
{
    return vector[index] != WAS_SKIPPED &&
           can_differ[expression->conditions[index].next[!vector_outcome(vector[index])]];
}

void independence_find(BooleanExpression *expression)
{
    const uint32_t count = expression->count;
    g_autofree bool *can_differ = g_new(bool, count + EXIT_COUNT);
    g_autofree uint8_t *outcomes = g_new0(uint8_t, count); /* That have decided since the start last changed. */
    for (guint i = 0; i < expression->vectors->len; i++) {
        const char *vector = expression->vectors->pdata[i], *previous = expression->vectors->pdata[i ? i - 1 : i];
        find_ways_out(expression, vector, can_differ);
        bool starts_alike = true;
        for (uint32_t j = 0; j < count; j++) {
            outcomes[j] = starts_alike || expression->form == MCDC_MASKING ? outcomes[j] : 0;
            starts_alike &= vector[j] == previous[j];
            if (!decides(expression, vector, can_differ, j))
                continue;
            outcomes[j] |= (uint8_t)(1 << vector_outcome(vector[j]));
            bool *is_shown = expression->conditions[j].is_shown;
            if (expression->form == MCDC_MASKING)
                is_shown[vector_outcome(vector[j])] = true;
            else if (outcomes[j] == 3)
                is_shown[0] = is_shown[1] = true;
        }
    }
}

/* By condition and exit: the first one from there on at which the two outcomes lead apart. */
static uint32_t *find_forks(const BooleanExpression *expression)
{
    uint32_t *forks = g_new(uint32_t, expression->count + EXIT_COUNT);
    const uint32_t nowhere = expression->count + TO_NOWHERE;
    for (uint32_t i = expression->count + EXIT_COUNT; i-- > expression->count;)
        forks[i] = i;
    for (uint32_t i = expression->count; i--;) {
        const uint32_t yes = forks[expression->conditions[i].next[0]], no = forks[expression->conditions[i].next[1]];
        forks[i] = yes == no || no == nowhere ? yes : yes == nowhere ? no : i;
    }
    return forks;
}

bool *independence_is_possible(const BooleanExpression *expression)
{
    g_autofree uint32_t *forks = find_forks(expression);
    bool *is_possible = g_new(bool, expression->count);
    for (uint32_t i = 0; i < expression->count; i++)
        is_possible[i] = forks[i] == i;
    return is_possible;
}

/* Sets a condition's value, and returns where that leads. */
static uint32_t take(const BooleanExpression *expression, char *vector, uint32_t index, uint32_t outcome)
{
    vector[index] = vector_value(outcome);
    return expression->conditions[index].next[outcome];
}

static char *start_that_reaches(const BooleanExpression *expression, uint32_t index)
{
    g_autofree bool *reaches = g_new0(bool, expression->count + EXIT_COUNT);
    reaches[index] = true;
    for (uint32_t i = index; i--;)
        reaches[i] = reaches[expression->conditions[i].next[0]] || reaches[expression->conditions[i].next[1]];
    char *vector = g_strnfill(expression->count, WAS_SKIPPED);
    for (uint32_t at = 0; at < index;)
        at = take(expression, vector, at, !reaches[expression->conditions[at].next[0]]);
    return vector;
}

/* Two routes set out from the condition. Whichever is behind takes a step, and keeps out of the other's way. */
static void make_pair(const BooleanExpression *expression, const uint32_t *forks, uint32_t index, char *pair[2])
{
    pair[0] = start_that_reaches(expression, index);
    pair[1] = g_strdup(pair[0]);
    uint32_t at[] = {take(expression, pair[0], index, 0), take(expression, pair[1], index, 1)};
    while (MIN(at[0], at[1]) < expression->count) {
        const bool behind = at[1] < at[0];
        const uint32_t if_true = forks[expression->conditions[at[behind]].next[0]];
        const bool is_barred = if_true == forks[at[!behind]] || if_true == expression->count + TO_NOWHERE;
        at[behind] = take(expression, pair[behind], at[behind], is_barred);
    }
}

/* The vector that makes a pair with one that ran, in which the condition has decided; or null. */
static char *find_partner(const BooleanExpression *expression, uint32_t index)
{
    g_autofree bool *can_differ = g_new(bool, expression->count + EXIT_COUNT);
    for (guint i = 0; i < expression->vectors->len; i++) {
        const char *vector = expression->vectors->pdata[i];
        if (vector[index] == WAS_SKIPPED || vector[0] == WAS_SKIPPED)
            continue;
        find_ways_out(expression, vector, can_differ);
        if (!decides(expression, vector, can_differ, index))
            continue;
        char *partner = memcpy(g_strnfill(expression->count, WAS_SKIPPED), vector, index);
        for (uint32_t at = take(expression, partner, index, !vector_outcome(vector[index])); at < expression->count;)
            at = take(expression, partner, at, !can_differ[expression->conditions[at].next[0]]);
        return partner;
    }
    return NULL;
}

GStrv independence_advice(const BooleanExpression *expression, uint32_t index, const bool is_shown[2])
{
    g_autofree uint32_t *forks = find_forks(expression);
    GStrv advice = g_new0(char *, 3);
    if (forks[index] != index)
        return advice;
    advice[0] = expression->form == MCDC_UNIQUE_CAUSE ? find_partner(expression, index) : NULL;
    if (advice[0])
        return advice;
    char *pair[2];
    make_pair(expression, forks, index, pair);
    for (guint outcome = 0, count = 0; outcome < 2; outcome++) {
        if (is_shown[outcome])
            g_free(pair[outcome]);
        else
            advice[count++] = pair[outcome];
    }
    return advice;
}
