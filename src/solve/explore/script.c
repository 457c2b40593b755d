#include "solve/explore/script.h"

#include "solve/tests/draft.h"
#include "solve/tests/literals.h"

enum { MOST_OBSERVED = 96, MOST_OF_RESULT = 10, MOST_GETTERS = 12 };

/* What the test has for an argument, or for a result. */
typedef struct {
    const char *name;
    bool is_pointer;
    const Type *type;
    const Declarations *types;
    const ObjectClass *class;
} Holder;

typedef struct {
    const CallSequence *sequence;
    Draft draft;
    Holder holders[MOST_CALLS][MOST_PARAMETERS + 1];
} Script;

static const Holder *holder_of(const Script *script, ObjectId id)
{
    guint index = 0;
    while (script->sequence->calls[index].id != id.call)
        index++;
    return &script->holders[index][id.parameter];
}

/* A type's own name, without its scope or a library's prefix and suffix. */
static const char *noun_for(const Type *type)
{
    g_autoptr(GRegex) pattern =
        g_regex_new("([A-Z]?[a-z][a-z0-9]+|[A-Z][A-Z0-9]+)(?:_[ts])?(?:<.*)?$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(pattern, type->spelling, 0, &match) ? g_match_info_fetch(match, 1) : "object";
}

static const char *text_code(const CallArgument *argument)
{
    return g_strdup_printf("\"%s\"", escaped(argument->text, argument->length));
}

static const char *declare_buffer(Script *script, const Parameter *parameter, const CallArgument *argument,
                                  Holder *holder)
{
    static const Type array = {.kind = TYPE_ARRAY};
    const bool is_void = g_str_equal(parameter->element->spelling, "void");
    holder->name = draft_name(&script->draft, *parameter->name ? parameter->name : "buffer");
    holder->type = is_void ? NULL : memcpy(g_new(Type, 1), &array, sizeof array);
    if (holder->type)
        ((Type *)holder->type)->element = parameter->type->element;
    draft_add(&script->draft, DRAFT_DECLARATION, "%s %s[%s] = %s;", is_void ? "char" : parameter->element->spelling,
              holder->name, argument->length ? "" : g_strdup_printf("%u", buffer_size(parameter, argument)),
              text_code(argument));
    return holder->name;
}

static const char *declare_numbers(Script *script, const Parameter *parameter, const CallArgument *argument,
                                   Holder *holder)
{
    const Code *code = script->draft.code;
    const char *value = parameter->element->kind == TYPE_POINTER
                            ? null_code(code)
                            : number_code(code, parameter->element, argument->number, false);
    holder->name = draft_name(&script->draft, *parameter->name ? parameter->name : "value");
    holder->type = parameter->has_length ? parameter->type : parameter->element;
    if (parameter->has_length)
        draft_add(&script->draft, DRAFT_DECLARATION, "%s[%d] = {%s};",
                  declarator(parameter->element->spelling, holder->name), ARRAY_LENGTH, value);
    else
        draft_add(&script->draft, DRAFT_DECLARATION, "%s = %s;", declarator(parameter->element->spelling, holder->name),
                  value);
    return parameter->has_length || parameter->type->kind == TYPE_REFERENCE ? holder->name
                                                                            : g_strconcat("&", holder->name, NULL);
}

static const char *object_code(Script *script, const Parameter *parameter, const CallArgument *argument, Holder *own)
{
    if (argument->is_blank) {
        const ObjectClass *class = parameter->class;
        const bool has_name = *parameter->name && !g_str_equal(parameter->name, "this");
        *own = (Holder){draft_name(&script->draft, has_name ? parameter->name : noun_for(class->type)), false,
                        class->type, class->types, class};
        draft_add(&script->draft, DRAFT_DECLARATION, "%s = {};", declarator(class->type->spelling, own->name));
    }
    const Holder *holder = argument->is_blank ? own : holder_of(script, argument->object);
    const bool wants_pointer = parameter->type->kind == TYPE_POINTER;
    return g_strconcat(holder->is_pointer == wants_pointer ? "" : wants_pointer ? "&" : "*", holder->name, NULL);
}

static const char *argument_code(Script *script, guint index, guint which)
{
    const SequenceCall *call = &script->sequence->calls[index];
    const Parameter *parameter = &call->callable->parameters[which];
    const CallArgument *argument = &call->arguments[which];
    const Code *code = script->draft.code;
    const bool is_exact = call->callable->signature->traits & TRAIT_OVERLOADED;
    Holder *holder = &script->holders[index][which];
    holder->types = call->callable->unit->code->bitcode->declarations;
    if (argument->is_null)
        return is_exact ? cast_code(code, parameter->type->spelling, null_code(code)) : null_code(code);
    switch (parameter->role) {
    case ROLE_TEXT:
        return IS_ONE_OF(parameter->element->spelling, "char", "void")
                   ? text_code(argument)
                   : reinterpret_code(code, parameter->type->spelling, text_code(argument));
    case ROLE_STRING:
        if (parameter->type->kind != TYPE_REFERENCE || g_str_has_prefix(parameter->type->spelling, "const "))
            return is_exact ? g_strdup_printf("std::string(%s)", text_code(argument)) : text_code(argument);
        *holder = (Holder){draft_name(&script->draft, parameter->name), false, parameter->element, holder->types, NULL};
        draft_add(&script->draft, DRAFT_DECLARATION, "std::string %s = %s;", holder->name, text_code(argument));
        return holder->name;
    case ROLE_BUFFER:
        return declare_buffer(script, parameter, argument, holder);
    case ROLE_NUMBERS:
        return declare_numbers(script, parameter, argument, holder);
    case ROLE_OBJECT:
        return object_code(script, parameter, argument, holder);
    default:
        return number_code(code, parameter->type,
                           parameter->role == ROLE_LENGTH ? call_length(call, which) : argument->number, is_exact);
    }
}

/* Returns the call; or for a constructor, its arguments. */
static const char *call_text(Script *script, guint index)
{
    const Callable *callable = script->sequence->calls[index].callable;
    GString *arguments = g_string_new("");
    const char *object = callable->is_method ? argument_code(script, index, 0) : NULL;
    for (guint i = callable->is_method; i < callable->parameter_count; i++)
        g_string_append_printf(arguments, "%s%s", arguments->len ? ", " : "", argument_code(script, index, i));
    if (callable->signature->traits & TRAIT_CONSTRUCTOR)
        return arguments->str;
    /* A method may have a namesake that is not constant, or that hides it in a derived class. */
    const CallArgument *self = &script->sequence->calls[index].arguments[0];
    const bool is_upcast =
        object && !self->is_blank && holder_of(script, self->object)->class != callable->parameters[0].class;
    if (object && callable->signature->traits & TRAIT_OVERLOADED &&
        (callable->signature->traits & TRAIT_CONST || is_upcast) && !g_str_has_prefix(object, "*const"))
        object = cast_code(script->draft.code,
                           g_strconcat(callable->signature->traits & TRAIT_CONST ? "const " : "",
                                       callable->parameters[0].type->spelling, NULL),
                           object);
    return call_code(callable->name, object, arguments->str);
}

static void observe_getters(Script *script, DraftKind kind, const Holder *holder)
{
    guint left = MOST_GETTERS;
    for (const ObjectClass *class = holder->class; class; class = class->base) {
        for (guint i = 0; i < class->getters->len && left; i++, left--) {
            const Callable *getter = class->getters->pdata[i];
            const char *call =
                call_code(getter->name, g_strconcat(holder->is_pointer ? "*" : "", holder->name, NULL), "");
            draft_observe(&script->draft, kind,
                          (Observable){getter->unit->code->bitcode->declarations, getter->result, call}, 1);
        }
    }
}

/* Everything that is there after the call at `index`, but for its result. */
static void observe_all(Script *script, DraftKind kind, guint index)
{
    LiveObject objects[MOST_OBJECTS];
    const guint count = sequence_objects(script->sequence, index + 1, objects);
    for (guint i = index + 1; i--;) {
        for (guint j = MOST_PARAMETERS + (i < index); j--;) {
            const Holder *holder = &script->holders[i][j];
            bool is_live = holder->name && !holder->class;
            for (guint k = 0; k < count && !is_live; k++)
                is_live = is_same_object(objects[k].id, (ObjectId){script->sequence->calls[i].id, j});
            if (is_live && holder->type)
                draft_observe(&script->draft, kind, (Observable){holder->types, holder->type, holder->name},
                              MOST_OBSERVED);
            if (is_live && holder->class)
                observe_getters(script, kind, holder);
        }
    }
}

static void add_call(Script *script, guint index, const char *text, bool is_last)
{
    const Callable *callable = script->sequence->calls[index].callable;
    const Type *result = callable->result;
    const Declarations *types = callable->unit->code->bitcode->declarations;
    Holder *holder = &script->holders[index][AS_RESULT];
    if (callable->signature->traits & TRAIT_CONSTRUCTOR) {
        const Type *type = callable->gives->type;
        *holder =
            (Holder){draft_name(&script->draft, noun_for(type)), false, type, callable->gives->types, callable->gives};
        draft_add(&script->draft, DRAFT_STATEMENT, *text ? "%s(%s);" : "%s%s;",
                  declarator(type->spelling, holder->name), text);
    } else if (callable->signature->traits & TRAIT_VOID || !*result->spelling) {
        draft_add(&script->draft, DRAFT_STATEMENT, "%s;", text);
        return;
    } else {
        const char *name = draft_name(&script->draft, callable->gives ? noun_for(callable->gives->type) : "result");
        draft_add(&script->draft, DRAFT_RESULT, "%s\t%s\t%s",
                  result->traits & TRAIT_STRING ? "std::string" : result->spelling, name, text);
        draft_observe(&script->draft, DRAFT_ASSERTION, (Observable){types, result, name}, is_last ? MOST_OF_RESULT : 1);
        if (callable->gives)
            *holder = (Holder){name, result->kind == TYPE_POINTER, result, types, callable->gives};
        else if (result->kind == TYPE_POINTER && !g_str_has_prefix(result->spelling, "const ") && is_last)
            holder->type = result, holder->name = name;
    }
    if (is_last && holder->class)
        observe_getters(script, DRAFT_ASSERTION, holder);
}

char *sequence_draft(const CallSequence *sequence, guint body_count, bool throws, const Code *code)
{
    g_autofree Script *script = g_memdup2(&(Script){.sequence = sequence, .draft = draft_new(code)}, sizeof *script);
    for (guint i = 0; i < sequence->count; i++) {
        const Callable *callable = sequence->calls[i].callable;
        const char *text = call_text(script, i);
        const bool is_last = i + 1 == body_count;
        if (is_last)
            observe_all(script, DRAFT_BASELINE, i);
        if (is_last && throws)
            draft_add(&script->draft, DRAFT_THROW, "%s",
                      callable->signature->traits & TRAIT_CONSTRUCTOR
                          ? g_strdup_printf("static_cast<void>(%s(%s))", callable->gives->type->spelling, text)
                          : text);
        else
            add_call(script, i, text, is_last);
        if (is_last)
            observe_all(script, DRAFT_CHANGE, i);
    }
    const Holder *last = &script->holders[body_count - 1][AS_RESULT];
    if (last->name && !last->class)
        draft_add(&script->draft, DRAFT_RELEASE, "free(%s);", last->name);
    if (!sequence_is_fair(sequence))
        draft_add(&script->draft, DRAFT_UNFAIR, "%s", "");
    return draft_text(&script->draft);
}

bool sequence_is_fair(const CallSequence *sequence)
{
    bool is_fair = true;
    for (guint i = 0; i < sequence->count; i++) {
        const Callable *callable = sequence->calls[i].callable;
        for (guint j = 0, objects = 0; j < callable->parameter_count; j++) {
            const Parameter *parameter = &callable->parameters[j];
            const CallArgument *argument = &sequence->calls[i].arguments[j];
            const bool is_set_up_here =
                parameter->class && (j || g_ptr_array_find(parameter->class->initialisers, callable, NULL));
            const bool is_unsized = !parameter->has_length &&
                                    (parameter->role == ROLE_BUFFER || parameter->role == ROLE_NUMBERS) &&
                                    parameter->type->kind == TYPE_POINTER;
            objects += parameter->class && !argument->is_blank;
            is_fair &= objects < 2 && !argument->is_null && !is_unsized && (!argument->is_blank || is_set_up_here) &&
                       !callable->releases;
        }
    }
    return is_fair;
}
