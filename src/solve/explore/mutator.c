#include "solve/explore/mutator.h"

enum { DEEPEST_MAKER = 3 };

static guint below(const Mutator *mutator, guint limit)
{
    return limit ? (guint)g_rand_int_range(mutator->random, 0, (gint32)limit) : 0;
}

static bool one_in(const Mutator *mutator, guint chances)
{
    return !below(mutator, chances);
}

static void *any_of(const Mutator *mutator, const GPtrArray *array)
{
    return array->len ? array->pdata[below(mutator, array->len)] : NULL;
}

static uint64_t number_for(const Mutator *mutator, const Callable *callable, const Type *type)
{
    if (type->kind == TYPE_BOOL || type->kind == TYPE_POINTER)
        return type->kind == TYPE_BOOL && one_in(mutator, 2);
    if (type->fields->len)
        return g_array_index(type->fields, Field, below(mutator, type->fields->len)).offset;
    const GArray *own = g_hash_table_lookup(mutator->dictionary->by_symbol, callable->symbol),
                 *numbers = own && one_in(mutator, 2) ? own : mutator->dictionary->numbers;
    uint64_t number =
        one_in(mutator, 3) ? below(mutator, 4) : g_array_index(numbers, uint64_t, below(mutator, numbers->len));
    number += one_in(mutator, 2) ? (uint64_t)below(mutator, 3) - 1 : 0;
    if (type->kind != TYPE_REAL)
        return one_in(mutator, 16) ? -number : number;
    const GArray *reals = mutator->dictionary->reals;
    const double real = one_in(mutator, 3)
                            ? (double)(int64_t)number
                            : g_array_index(reals, double, below(mutator, reals->len)) * (one_in(mutator, 4) ? 2 : 1);
    number = 0;
    memcpy(&number, type->size == 4 ? (const void *)&(float){(float)real} : (const void *)&real, type->size);
    return number;
}

static void insert_bytes(CallArgument *argument, guint at, const uint8_t *bytes, size_t count)
{
    uint8_t copy[LONGEST_TEXT];
    count = MIN(count, LONGEST_TEXT - argument->length);
    memcpy(copy, bytes, count);
    memmove(argument->text + at + count, argument->text + at, argument->length - at);
    memcpy(argument->text + at, copy, count);
    argument->length += (uint32_t)count;
}

static void insert_string(const Mutator *mutator, CallArgument *argument, guint at)
{
    const char *string = any_of(mutator, mutator->dictionary->strings);
    string += strlen(string) > LONGEST_TEXT && one_in(mutator, 2) ? below(mutator, (guint)strlen(string)) : 0;
    insert_bytes(argument, at, (const uint8_t *)string, strlen(string));
}

static bool is_text(CallRole role)
{
    return role == ROLE_TEXT || role == ROLE_BUFFER || role == ROLE_STRING;
}

/* The longest text of one of its calls, chosen at random. */
static const CallArgument *text_in(const Mutator *mutator, const CallSequence *sequence, const CallArgument *otherwise)
{
    const CallArgument *found = otherwise;
    for (guint i = 0, seen = 0; sequence && i < sequence->count; i++)
        for (guint j = 0; j < sequence->calls[i].callable->parameter_count; j++)
            if (is_text(sequence->calls[i].callable->parameters[j].role) && sequence->calls[i].arguments[j].length &&
                one_in(mutator, ++seen))
                found = &sequence->calls[i].arguments[j];
    return found;
}

static void change_text(const Mutator *mutator, CallArgument *argument)
{
    const guint at = one_in(mutator, 4) ? argument->length : below(mutator, argument->length + 1),
                left = argument->length - at;
    const GByteArray *bytes = mutator->dictionary->bytes;
    const uint8_t byte =
        one_in(mutator, 16) ? (uint8_t)(1 + below(mutator, UINT8_MAX)) : bytes->data[below(mutator, bytes->len)];
    const guint choice = below(mutator, 12);
    if (choice < 4) {
        insert_bytes(argument, at, &byte, 1);
    } else if (choice < 6 && left) {
        argument->text[at] = byte;
    } else if (choice < 8 && left) {
        const guint count = one_in(mutator, 3) ? 1 + below(mutator, left) : 1;
        memmove(argument->text + at, argument->text + at + count, left - count);
        argument->length -= count;
    } else if (choice < 9) {
        insert_string(mutator, argument, at);
    } else {
        const CallArgument *other =
            one_in(mutator, 3) ? argument : text_in(mutator, any_of(mutator, mutator->corpus), argument);
        const guint start = one_in(mutator, 2) ? 0 : below(mutator, other->length);
        insert_bytes(argument, at, other->text + start,
                     one_in(mutator, 2) ? other->length - start : below(mutator, other->length - start + 1));
    }
}

/* For any role but an object's. A name is often used twice in one test, so a text may be another of the sequence's. */
static void choose_value(const Mutator *mutator, const CallSequence *sequence, const Callable *callable, guint index,
                         CallArgument *argument)
{
    const Parameter *parameter = &callable->parameters[index];
    const CallArgument earlier = *text_in(mutator, sequence, &(CallArgument){0});
    *argument = (CallArgument){.is_null = parameter->role == ROLE_NULL ||
                                          (parameter->type->kind == TYPE_POINTER && one_in(mutator, 16))};
    if (parameter->role == ROLE_NUMBER || (parameter->role == ROLE_NUMBERS && one_in(mutator, 2)))
        argument->number =
            number_for(mutator, callable, parameter->role == ROLE_NUMBER ? parameter->type : parameter->element);
    if (parameter->role == ROLE_LENGTH && one_in(mutator, 8))
        argument->number = one_in(mutator, 2) ? 1 + below(mutator, 3) : BUFFER_SIZE - below(mutator, 8);
    if (!is_text(parameter->role) || (parameter->role == ROLE_BUFFER && parameter->has_length && !one_in(mutator, 4)))
        return;
    if (earlier.length && one_in(mutator, 3))
        insert_bytes(argument, 0, earlier.text, earlier.length);
    else
        insert_string(mutator, argument, 0);
}

/* The newest is the likeliest. */
static bool choose_object(const Mutator *mutator, const CallSequence *sequence, guint index, const Parameter *parameter,
                          bool takes_newest, CallArgument *argument)
{
    LiveObject objects[MOST_OBJECTS];
    bool has_one = false;
    for (guint i = 0, count = sequence_objects(sequence, index, objects); i < count; i++) {
        if (object_suits(&objects[i], parameter) && (!has_one || takes_newest || one_in(mutator, 2))) {
            *argument = (CallArgument){.object = objects[i].id};
            has_one = true;
        }
    }
    return has_one;
}

static bool insert(const Mutator *mutator, CallSequence *sequence, guint *index, const Callable *callable, guint depth);

static bool supply_object(const Mutator *mutator, CallSequence *sequence, guint *index, const Callable *callable,
                          guint which, CallArgument *argument, guint depth)
{
    const Parameter *parameter = &callable->parameters[which];
    const ObjectClass *class = parameter->class;
    const bool is_initialised_here = !which && g_ptr_array_find(class->initialisers, callable, NULL);
    *argument = (CallArgument){.is_null = parameter->type->kind == TYPE_POINTER && !depth && one_in(mutator, 20),
                               .is_blank = is_initialised_here};
    if (argument->is_null || argument->is_blank)
        return true;
    if (!one_in(mutator, which && class_can_be_blank(class) ? 2 : 6) &&
        choose_object(mutator, sequence, *index, parameter, false, argument))
        return true;
    /* What comes after the first parameter is often filled in by the call. */
    argument->is_blank = class_can_be_blank(class) && (!class->initialisers->len || one_in(mutator, which ? 2 : 16));
    for (guint tries = 0; !argument->is_blank && depth < DEEPEST_MAKER && tries < 4; tries++) {
        const Callable *maker = any_of(mutator, class_can_be_blank(class) ? class->initialisers : class->makers);
        if (maker && insert(mutator, sequence, index, maker, depth + 1))
            return choose_object(mutator, sequence, *index, parameter, true, argument);
    }
    return argument->is_blank || choose_object(mutator, sequence, *index, parameter, false, argument);
}

static bool insert(const Mutator *mutator, CallSequence *sequence, guint *index, const Callable *callable, guint depth)
{
    SequenceCall call = {.callable = callable};
    for (guint i = 0; i < callable->parameter_count; i++) {
        if (callable->parameters[i].role != ROLE_OBJECT)
            choose_value(mutator, sequence, callable, i, &call.arguments[i]);
        else if (!supply_object(mutator, sequence, index, callable, i, &call.arguments[i], depth))
            return false;
    }
    if (sequence->count == MOST_CALLS || callable_is_destructor(callable))
        return false;
    memmove(&sequence->calls[*index + 1], &sequence->calls[*index], (sequence->count++ - *index) * sizeof call);
    call.id = ++sequence->next_id;
    sequence->calls[(*index)++] = call;
    return true;
}

bool mutator_insert(const Mutator *mutator, CallSequence *sequence, guint index, const Callable *callable)
{
    return insert(mutator, sequence, &index, callable, 0);
}

static void insert_user(const Mutator *mutator, CallSequence *sequence)
{
    const guint index = one_in(mutator, 2) ? sequence->count : below(mutator, sequence->count + 1);
    LiveObject objects[MOST_OBJECTS];
    const guint count = sequence_objects(sequence, index, objects);
    const ObjectClass *class = count && !one_in(mutator, 8) ? objects[below(mutator, count)].class : NULL;
    while (class && class->base && one_in(mutator, 2))
        class = class->base;
    const Callable *callable =
        any_of(mutator, class && class->users->len ? class->users : mutator->catalogue->callables);
    mutator_insert(mutator, sequence, index, callable);
}

static void change_argument(const Mutator *mutator, CallSequence *sequence)
{
    const guint index = below(mutator, sequence->count);
    SequenceCall *call = &sequence->calls[index];
    const guint which = below(mutator, call->callable->parameter_count);
    if (!call->callable->parameter_count)
        return;
    if (call->callable->parameters[which].role != ROLE_OBJECT)
        choose_value(mutator, sequence, call->callable, which, &call->arguments[which]);
    else if (!call->arguments[which].is_blank)
        choose_object(mutator, sequence, index, &call->callable->parameters[which], false, &call->arguments[which]);
}

/* Some state is reached only by doing one thing many times. */
static void repeat_call(const Mutator *mutator, CallSequence *sequence)
{
    const guint index = below(mutator, sequence->count);
    for (guint times = one_in(mutator, 3) ? 1 + below(mutator, MOST_CALLS) : 1;
         times-- && sequence->count < MOST_CALLS;) {
        memmove(&sequence->calls[index + 1], &sequence->calls[index],
                (sequence->count++ - index) * sizeof(SequenceCall));
        sequence->calls[index + 1].id = ++sequence->next_id;
    }
}

void mutator_change(const Mutator *mutator, CallSequence *sequence)
{
    CallArgument *text = one_in(mutator, 2) ? (CallArgument *)text_in(mutator, sequence, NULL) : NULL;
    const guint choice = below(mutator, 16);
    if (text) {
        for (guint times = 1U << below(mutator, 3); times--;)
            change_text(mutator, text);
    } else if (choice < 8 || !sequence->count) {
        insert_user(mutator, sequence);
    } else if (choice < 13) {
        change_argument(mutator, sequence);
    } else if (choice < 14) {
        repeat_call(mutator, sequence);
    } else {
        sequence_remove(sequence, below(mutator, sequence->count));
    }
}
