#include "analysis/protocol/checker.h"

#include "analysis/protocol/thread_history.h"
#include "base/pair_table.h"

/* What an event is to the protocol. */
typedef struct {
    ProtocolSymbol symbol;
    bool is_known;
    bool opens_scope;
} EventSymbols;

/* One sequence that must match: a thread's, or that of one call. */
typedef struct {
    size_t depth; /* Of the thread's stack while the call is on top. 0 for a thread. */
    AutomatonState state;
    bool has_matches;   /* Its own: those before a fork are the parent's. */
    bool is_recovering; /* It has not accepted since a violation, so to be unfinished is no news. */
    bool has_violated;
    Recent matches;
} CheckedScope;

typedef struct {
    Checker *checker;
    TracedThread thread;
    ThreadHistory history;
    GArray *scopes; /* Outermost first. Only the last takes symbols. */
    bool has_gap;
    bool is_relevant;
    const Violation *violation; /* The first that is still news. */
    uint64_t violation_time;
} CheckedThread;

struct Checker {
    CheckResult result;
    Alphabet *alphabet;
    TraceSink sink;
    uint64_t run;
    Function function;    /* Only its symbol and file, and its key if it is a variant. */
    GArray *meanings;     /* By Event.id. */
    PairTable groups;     /* By event, state and cause: an index into the violations, plus 1. */
    GHashTable *tracks;   /* By thread number. */
    GHashTable *bequests; /* CheckedThreads for children that have yet to begin. */
};

static EventSymbols find_meaning(Checker *checker, const Event *event)
{
    const Function *wanted = &checker->function;
    const bool opens_scope = wanted->symbol && event_is_in(event, EVENTS_PUSHING) &&
                             functions_share_name(wanted, event->function) &&
                             (!wanted->key || wanted->key == event->function->key);
    g_array_set_size(checker->meanings, MAX(checker->meanings->len, event->id + 1));
    return g_array_index(checker->meanings, EventSymbols, event->id) =
               (EventSymbols){alphabet_symbol_of(checker->alphabet, event), true, opens_scope};
}

static inline EventSymbols meaning_of(Checker *checker, const Event *event)
{
    const GArray *meanings = checker->meanings;
    return G_LIKELY(event->id < meanings->len && g_array_index(meanings, EventSymbols, event->id).is_known)
               ? g_array_index(meanings, EventSymbols, event->id)
               : find_meaning(checker, event);
}

static inline CheckedScope *innermost(const CheckedThread *track)
{
    return track->scopes->len ? &g_array_index(track->scopes, CheckedScope, track->scopes->len - 1) : NULL;
}

static bool are_alike(const CheckResult *result, const Violation *known, Cause cause, EventAt offender,
                      AutomatonState state)
{
    const Position at = event_position(offender.event), known_at = event_position(known->offender.event);
    return known->cause == cause && known->offender.symbol == offender.symbol && known_at.line == at.line &&
           known_at.file == at.file && automaton_expects_alike(result->automaton, known->state, state);
}

/* The index of its group, which is the array's length if it has none. */
static guint find_group(const CheckResult *result, Cause cause, EventAt offender, AutomatonState state)
{
    guint index = 0;
    while (index < result->violations->len &&
           !are_alike(result, result->violations->pdata[index], cause, offender, state))
        index++;
    return index;
}

static bool starts_again(const Automaton *automaton, const CheckedScope *scope, ProtocolSymbol symbol)
{
    return !scope->has_violated && automaton_accepts(automaton, scope->state) &&
           automaton_next(automaton, STATE_START, symbol) != STATE_DEAD;
}

static void violate(CheckedThread *track, const CheckedScope *scope, Cause cause, EventAt offender, const Event *now)
{
    CheckResult *result = &track->checker->result;
    result->violation_count++;
    uint64_t *group =
        pair_table_at(&track->checker->groups, (uintptr_t)offender.event, (uint64_t)scope->state * CAUSE_COUNT + cause);
    *group = *group ? *group : find_group(result, cause, offender, scope->state) + 1;
    if (*group > MOST_VIOLATIONS)
        return;
    if (*group > result->violations->len) {
        Violation added = {cause, offender, scope->state, .thread = track->thread};
        added.starts_again = starts_again(result->automaton, scope, offender.symbol);
        thread_history_explain(&track->history, &scope->matches, now, &added);
        g_ptr_array_add(result->violations, g_memdup2(&added, sizeof added));
    }
    Violation *violation = result->violations->pdata[*group - 1];
    violation->count++;
    if (!track->violation) {
        track->violation = violation;
        track->violation_time = track->history.time;
    }
}

/* After a violation it goes on from every place in the expression at which the symbol could stand. */
static void match(CheckedThread *track, const Event *event, ProtocolSymbol symbol)
{
    CheckResult *result = &track->checker->result;
    CheckedScope *scope = innermost(track);
    track->is_relevant = true;
    if (!scope)
        return;
    const EventAt moment = {event, track->history.time, symbol};
    AutomatonState next = automaton_next(result->automaton, scope->state, symbol);
    if (next == STATE_DEAD) {
        violate(track, scope, CAUSE_CALL, moment, event);
        next = automaton_next(result->automaton, STATE_UNKNOWN, symbol);
        scope->is_recovering = scope->has_violated = true;
    }
    result->matched++;
    result->matches[symbol]++;
    result->scopes_with_matches += !scope->has_matches;
    scope->state = next;
    scope->has_matches = true;
    scope->is_recovering &= !automaton_accepts(result->automaton, next);
    recent_add(&scope->matches, moment);
}

static void open_scope(CheckedThread *track, AutomatonState state)
{
    const CheckedScope scope = {.depth = track->history.depth, .state = state};
    g_array_append_val(track->scopes, scope);
    track->checker->result.scopes++;
    track->checker->result.taken_up += state == STATE_UNKNOWN;
}

/* CAUSE_COUNT means that it goes on out of sight. */
static void close_scope(CheckedThread *track, Cause cause, const Event *now)
{
    CheckResult *result = &track->checker->result;
    const CheckedScope *scope = innermost(track);
    const bool is_unfinished =
        scope->has_matches && !scope->is_recovering && !automaton_accepts(result->automaton, scope->state);
    if (is_unfinished && cause == CAUSE_COUNT)
        result->left_open++;
    else if (is_unfinished)
        violate(track, scope, cause, recent_last(&scope->matches), now);
    track->is_relevant = true;
    g_array_set_size(track->scopes, track->scopes->len - 1);
}

/* A forked child has the scopes of its frames before it has the frames. */
static void push(CheckedThread *track, const Event *event, bool opens_scope)
{
    thread_history_push(&track->history, event);
    if (opens_scope && (!track->scopes->len || innermost(track)->depth < track->history.depth))
        open_scope(track, event->kind == EVENT_CALL ? STATE_START : STATE_UNKNOWN);
}

static void pop(CheckedThread *track, const Event *event)
{
    if (!track->history.depth)
        return;
    if (track->scopes->len && innermost(track)->depth == track->history.depth)
        close_scope(track,
                    event->kind == EVENT_RETURN   ? CAUSE_RETURN
                    : event->kind == EVENT_UNWIND ? CAUSE_UNWIND
                                                  : CAUSE_COUNT,
                    event);
    track->history.depth--;
}

static void skip_gap(CheckedThread *track)
{
    track->checker->result.threads_with_gaps += !track->has_gap;
    track->has_gap = true;
    track->history.decisions.count = 0;
    CheckedScope *scope = innermost(track);
    if (scope) {
        scope->state = STATE_UNKNOWN;
        scope->matches.count = 0;
    }
}

static inline void follow(CheckedThread *track, const Event *event)
{
    ThreadHistory *history = &track->history;
    history->time += event->kind != EVENT_STATEMENT;
    if (event->kind == EVENT_DECISION) {
        recent_add(&history->decisions, (EventAt){event, history->time, NO_SYMBOL});
    } else if (event_is_in(event, EVENTS_POPPING)) {
        pop(track, event);
    } else if (event->kind == EVENT_GAP) {
        skip_gap(track);
    } else {
        const EventSymbols meaning = meaning_of(track->checker, event);
        if (meaning.symbol != NO_SYMBOL)
            match(track, event, meaning.symbol);
        if (event_is_in(event, EVENTS_PUSHING))
            push(track, event, meaning.opens_scope);
    }
}

static bool take(void *state, const Event *const *events, size_t count)
{
    for (size_t i = 0; i < count; i++)
        follow(state, events[i]);
    return true;
}

static CheckedThread *track_new(Checker *checker, GArray *scopes)
{
    return g_memdup2(&(CheckedThread){.checker = checker, .scopes = scopes}, sizeof(CheckedThread));
}

static void track_free(void *state)
{
    CheckedThread *track = state;
    g_free((void *)track->history.frames);
    g_array_unref(track->scopes);
    g_free(track);
}

static void *begin(void *context, const TracedThread *thread, void *inherited)
{
    Checker *checker = context;
    if (checker->run && thread->run != checker->run)
        return NULL;
    CheckedThread *track = inherited ? inherited : track_new(checker, g_array_new(false, false, sizeof(CheckedScope)));
    g_hash_table_steal(checker->bequests, inherited);
    g_hash_table_insert(checker->tracks, GUINT_TO_POINTER(thread->number), track);
    track->thread = *thread;
    checker->result.scopes += track->scopes->len;
    /* The parent of a child that inherits nothing was not checked, or not as far as the fork. */
    if (!inherited && !checker->result.per_call)
        open_scope(track, thread->parent ? STATE_UNKNOWN : STATE_START);
    return track;
}

static void *save_for_child(void *state)
{
    const CheckedThread *parent = state;
    CheckedThread *child = track_new(parent->checker, g_array_copy(parent->scopes));
    child->history = (ThreadHistory){.time = parent->history.time, .decisions = parent->history.decisions};
    for (guint i = 0; i < child->scopes->len; i++)
        g_array_index(child->scopes, CheckedScope, i).has_matches = false;
    g_hash_table_add(parent->checker->bequests, child);
    return child;
}

static void end(void *state, TraceEnd how)
{
    CheckedThread *track = state;
    Checker *checker = track->checker;
    const Cause cause = how == TRACE_WHOLE ? CAUSE_THREAD_END : how == TRACE_DIED ? CAUSE_DEATH : CAUSE_COUNT;
    checker->result.threads_running += how == TRACE_RUNNING;
    checker->result.threads_cut += cause == CAUSE_COUNT && how != TRACE_RUNNING;
    while (track->scopes->len)
        close_scope(track, cause, NULL);
    g_hash_table_remove(checker->tracks, GUINT_TO_POINTER(track->thread.number));
}

Checker *checker_new(const Expression *expression, const Automaton *automaton, Alphabet *alphabet, const char *per_call)
{
    const unsigned wanted = EVENTS_PUSHING | EVENTS_POPPING | EVENT_BIT(EVENT_DECISION) |
                            EVENT_BIT(EVENT_LIBRARY_CALL) | EVENT_BIT(EVENT_GAP) |
                            (expression->has_points ? EVENT_BIT(EVENT_STATEMENT) : 0);
    Checker *checker = g_new(Checker, 1);
    *checker = (Checker){
        .result = {expression, automaton, per_call, g_ptr_array_new_with_free_func(g_free),
                   .matches = g_new0(uint64_t, expression->terms->len)},
        .alphabet = alphabet,
        .sink = {wanted, checker, begin, take, save_for_child, end},
        .meanings = g_array_new(false, true, sizeof(EventSymbols)),
        .tracks = g_hash_table_new_full(NULL, NULL, NULL, track_free),
        .bequests = g_hash_table_new_full(NULL, NULL, track_free, NULL),
    };
    return checker;
}

void checker_free(Checker *checker)
{
    g_ptr_array_unref(checker->result.violations);
    g_free(checker->result.matches);
    g_array_unref(checker->meanings);
    pair_table_clear(&checker->groups);
    g_hash_table_unref(checker->tracks);
    g_hash_table_unref(checker->bequests);
    g_free(checker);
}

void checker_set_function(Checker *checker, const FunctionProfile *profiled)
{
    const Function *function = profiled->function;
    checker->function =
        (Function){.symbol = function->symbol, .at = function->at, .key = profiled->is_variant ? function->key : 0};
}

void checker_set_run(Checker *checker, uint64_t run)
{
    checker->run = run;
}

const TraceSink *checker_sink(const Checker *checker)
{
    return &checker->sink;
}

const CheckResult *checker_result(const Checker *checker)
{
    return &checker->result;
}

CheckProgress checker_news(Checker *checker, uint32_t thread_number)
{
    CheckedThread *track = g_hash_table_lookup(checker->tracks, GUINT_TO_POINTER(thread_number));
    if (!track)
        return (CheckProgress){0};
    const CheckProgress news = {track->is_relevant, track->violation, track->history.time - track->violation_time};
    track->is_relevant = false;
    track->violation = NULL;
    return news;
}
