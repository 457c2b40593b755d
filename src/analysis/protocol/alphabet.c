#include "analysis/protocol/alphabet.h"

#include "analysis/protocol/c_library.h"
#include "analysis/protocol/points.h"
#include "base/suggestion.h"
#include "model/project/select.h"

/* How well a name fits a callee. A name stands only for those that it fits best: `open` is not also File::open. */
typedef enum { FIT_NONE, FIT_LOOSE, FIT_EXACT } Fit;

/* One of the program's functions, or else a library's. */
typedef struct {
    const Function *function;
    const char *name, *written_name;
} Callee;

struct Alphabet {
    const Expression *expression;
    const Profile *profile;
    GHashTable *seen;     /* Units, and the names of library calls. */
    GPtrArray *functions; /* Those that are traced. */
    GArray *callees;
    Fit *best; /* By symbol. */
    guint unit_count;
};

Alphabet *alphabet_new(const Expression *expression, const Profile *profile)
{
    const Alphabet alphabet = {expression,
                               profile,
                               g_hash_table_new(NULL, NULL),
                               g_ptr_array_new(),
                               g_array_new(false, false, sizeof(Callee)),
                               g_new0(Fit, expression->terms->len),
                               0};
    return g_memdup2(&alphabet, sizeof alphabet);
}

void alphabet_free(Alphabet *alphabet)
{
    g_hash_table_unref(alphabet->seen);
    g_ptr_array_unref(alphabet->functions);
    g_array_unref(alphabet->callees);
    g_free(alphabet->best);
    g_free(alphabet);
}

static Callee own_callee(const Function *function)
{
    return (Callee){function, function->short_name, function->short_name};
}

static Callee library_callee(const char *name)
{
    return (Callee){NULL, name, c_library_written_name(name)};
}

static Fit fit_of(const ExpressionTerm *term, const Callee *callee)
{
    const Function library = {.name = callee->name, .short_name = callee->name, .symbol = "", .at.file = ""};
    const Function *function = callee->function ? callee->function : &library;
    if (term->file)
        return FIT_NONE;
    if (IS_ONE_OF(term->text, callee->name, callee->written_name, function->name, function->symbol))
        return FIT_EXACT;
    return function_has_name(function, term->text) ? FIT_LOOSE : FIT_NONE;
}

static void add_callee(Alphabet *alphabet, Callee callee)
{
    g_array_append_val(alphabet->callees, callee);
    for (guint i = 0; i < alphabet->expression->terms->len; i++) {
        const Fit fit = fit_of(expression_term(alphabet->expression, i), &callee);
        alphabet->best[i] = MAX(alphabet->best[i], fit);
    }
}

static void add_unit(void *id G_GNUC_UNUSED, void *value, void *context)
{
    const Unit *unit = value;
    Alphabet *alphabet = context;
    if (!unit->trace || !g_hash_table_add(alphabet->seen, value))
        return;
    g_ptr_array_extend(alphabet->functions, unit->functions, NULL, NULL);
    for (guint i = 0; i < unit->functions->len; i++)
        add_callee(alphabet, own_callee(unit->functions->pdata[i]));
    for (guint i = 0; i < unit->trace->calls->len; i++) {
        const char *name = g_array_index(unit->trace->calls, TracedCall, i).name;
        if (*name && g_hash_table_add(alphabet->seen, (void *)name))
            add_callee(alphabet, library_callee(name));
    }
}

/* A profile only gains units, so their number says whether to look. */
static void add_new_units(Alphabet *alphabet)
{
    if (alphabet->unit_count != g_hash_table_size(alphabet->profile->units))
        g_hash_table_foreach(alphabet->profile->units, add_unit, alphabet);
    alphabet->unit_count = g_hash_table_size(alphabet->profile->units);
}

static bool stands_for(const Alphabet *alphabet, guint symbol, const Callee *callee)
{
    const Fit fit = fit_of(expression_term(alphabet->expression, symbol), callee);
    return fit != FIT_NONE && fit == alphabet->best[symbol];
}

ProtocolSymbol alphabet_symbol_of(Alphabet *alphabet, const Event *event)
{
    const bool is_call = event->kind == EVENT_CALL || event->kind == EVENT_LIBRARY_CALL;
    if (!is_call && event->kind != EVENT_STATEMENT)
        return NO_SYMBOL;
    add_new_units(alphabet);
    const Callee callee = event->callee ? library_callee(event->callee) : own_callee(event->function);
    for (guint i = 0; i < alphabet->expression->terms->len; i++)
        if (is_call ? stands_for(alphabet, i, &callee)
                    : point_is_at(expression_term(alphabet->expression, i), event->function, event->node))
            return (ProtocolSymbol)i;
    return NO_SYMBOL;
}

static char *suggest_name(const Alphabet *alphabet, const char *name)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < alphabet->callees->len; i++)
        g_ptr_array_add(names, (void *)g_array_index(alphabet->callees, Callee, i).written_name);
    return suggestion_for(name, names);
}

static bool explain_absence(const Alphabet *alphabet, const char *name, GPtrArray *notes, GError **error)
{
    if (c_library_is_built_in(name))
        return fail(error,
                    "clang turns %s into instructions, so a trace has no call of it\n"
                    "Name its line as FILE:LINE.",
                    name);
    if (c_library_has(name)) {
        g_ptr_array_add(notes, g_strdup_printf("the traced code has no call of %s", name));
        return true;
    }
    g_autofree char *suggestion = suggest_name(alphabet, name);
    return fail(error, "the traced code neither has nor calls a function named %s\n%s", name,
                suggestion ? suggestion : "A macro has no call: name what it expands to, or its line as FILE:LINE.");
}

/* An event has one symbol, so no two terms may stand for it. */
static bool verify_name(const Alphabet *alphabet, guint symbol, GPtrArray *notes, GError **error)
{
    const char *name = expression_term(alphabet->expression, symbol)->text;
    if (alphabet->best[symbol] == FIT_NONE)
        return explain_absence(alphabet, name, notes, error);
    for (guint i = 0; i < alphabet->callees->len; i++) {
        const Callee *callee = &g_array_index(alphabet->callees, Callee, i);
        const guint rivals = stands_for(alphabet, symbol, callee) ? symbol : 0;
        for (guint other = 0; other < rivals; other++)
            if (stands_for(alphabet, other, callee))
                return fail(error, "%s and %s both stand for %s\nWrite it the same way each time.",
                            expression_term(alphabet->expression, other)->text, name,
                            callee->function ? callee->function->name : callee->name);
    }
    return true;
}

bool alphabet_verify(Alphabet *alphabet, GPtrArray *notes, size_t *fault, GError **error)
{
    add_new_units(alphabet);
    for (guint i = 0; i < alphabet->expression->terms->len; i++) {
        const ExpressionTerm *term = expression_term(alphabet->expression, i);
        *fault = term->offset;
        if (term->file ? !point_verify(alphabet->expression, i, alphabet->functions, error)
                       : !verify_name(alphabet, i, notes, error))
            return false;
    }
    return true;
}
