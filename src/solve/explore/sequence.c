#include "solve/explore/sequence.h"

void sequence_copy(CallSequence *to, const CallSequence *from)
{
    memmove(to, from, offsetof(CallSequence, calls) + from->count * sizeof(SequenceCall));
}

static guint drop_object(LiveObject *objects, guint count, ObjectId id)
{
    guint kept = 0;
    for (guint i = 0; i < count; i++)
        if (!is_same_object(objects[i].id, id))
            objects[kept++] = objects[i];
    return kept;
}

static bool is_constant(const Type *type)
{
    return g_str_has_prefix(type->spelling, "const ");
}

/* A function that frees takes what it frees last. */
static guint pass_call(const SequenceCall *call, LiveObject *objects, guint count)
{
    const Callable *callable = call->callable;
    for (guint i = 0; i < callable->parameter_count; i++) {
        const CallArgument *argument = &call->arguments[i];
        if (callable->parameters[i].role != ROLE_OBJECT || argument->is_null)
            continue;
        if (callable->releases && i + 1 == callable->parameter_count)
            count = drop_object(objects, count, argument->object);
        else if (argument->is_blank)
            objects[count++] = (LiveObject){{call->id, i}, callable->parameters[i].class, false};
    }
    if (callable->gives)
        objects[count++] = (LiveObject){{call->id, AS_RESULT}, callable->gives, is_constant(callable->result)};
    return count;
}

guint sequence_objects(const CallSequence *sequence, guint index, LiveObject *objects)
{
    guint count = 0;
    for (guint i = 0; i < index; i++)
        count = pass_call(&sequence->calls[i], objects, count);
    return count;
}

bool object_suits(const LiveObject *object, const Parameter *parameter)
{
    return class_is_a(object->class, parameter->class) && (!object->is_constant || is_constant(parameter->type));
}

static bool uses_object(const SequenceCall *call, guint index)
{
    return call->callable->parameters[index].role == ROLE_OBJECT && !call->arguments[index].is_null &&
           !call->arguments[index].is_blank;
}

void sequence_remove(CallSequence *sequence, guint index)
{
    const uint32_t id = sequence->calls[index].id;
    memmove(&sequence->calls[index], &sequence->calls[index + 1], (--sequence->count - index) * sizeof(SequenceCall));
    for (guint i = sequence->count; i-- > index;) {
        const SequenceCall *call = &sequence->calls[i];
        bool needs_it = false;
        for (guint j = 0; j < call->callable->parameter_count; j++)
            needs_it |= uses_object(call, j) && call->arguments[j].object.call == id;
        if (needs_it)
            sequence_remove(sequence, i);
    }
}

uint32_t buffer_size(const Parameter *parameter, const CallArgument *argument)
{
    return parameter->has_length && !argument->length ? BUFFER_SIZE : argument->length + 1;
}

uint64_t call_length(const SequenceCall *call, guint index)
{
    const Parameter *array = &call->callable->parameters[index - 1];
    const CallArgument *argument = &call->arguments[index - 1];
    const uint64_t whole = argument->is_null                                 ? 0
                           : array->role == ROLE_NUMBERS                     ? ARRAY_LENGTH
                           : array->role == ROLE_BUFFER && !argument->length ? BUFFER_SIZE - 1
                                                                             : argument->length;
    return whole - MIN(whole, call->arguments[index].number);
}

typedef struct {
    SharedPlan *plan;
    LiveObject objects[MOST_OBJECTS];
    guint object_count;
    const CallSequence *sequence;
} Planner;

static uint32_t register_of(const CallSequence *sequence, ObjectId id)
{
    guint index = 0;
    while (sequence->calls[index].id != id.call)
        index++;
    return index * (MOST_PARAMETERS + 1) + id.parameter;
}

static PlannedBlock *add_block(SharedPlan *plan, uint32_t target, uint64_t size)
{
    PlannedBlock *block = &plan->blocks[plan->block_count++];
    block->target = target;
    block->size = (uint32_t)size;
    block->length = 0;
    block->is_string = false;
    return block;
}

static void add_block_for(SharedPlan *plan, uint32_t target, const Parameter *parameter, const CallArgument *argument)
{
    if (parameter->role == ROLE_OBJECT) {
        add_block(plan, target, parameter->class->type->size);
    } else if (parameter->role == ROLE_NUMBERS) {
        PlannedBlock *block =
            add_block(plan, target, parameter->element->size * (parameter->has_length ? ARRAY_LENGTH : 1));
        block->length = parameter->element->kind == TYPE_POINTER ? 0 : (uint32_t)parameter->element->size;
        memcpy(block->bytes, &argument->number, block->length);
    } else {
        PlannedBlock *block = add_block(
            plan, target, parameter->role == ROLE_BUFFER ? buffer_size(parameter, argument) : argument->length + 1);
        block->is_string = parameter->role == ROLE_STRING;
        memcpy(block->bytes, argument->text, block->length = argument->length);
    }
}

static void add_argument(PlannedCall *planned, uint64_t value, bool is_register)
{
    planned->in_registers |= (uint32_t)is_register << planned->count;
    planned->arguments[planned->count++] = value;
}

static bool is_there(const Planner *planner, ObjectId id, const Parameter *parameter)
{
    for (guint i = 0; i < planner->object_count; i++)
        if (is_same_object(planner->objects[i].id, id))
            return object_suits(&planner->objects[i], parameter);
    return false;
}

static bool plan_call(Planner *planner, const SequenceCall *call)
{
    const Callable *callable = call->callable;
    SharedPlan *plan = planner->plan;
    const uint32_t own = register_of(planner->sequence, (ObjectId){call->id, 0});
    PlannedCall *planned = &plan->calls[plan->call_count++];
    *planned = (PlannedCall){.thunk = callable->number,
                             .target = callable->gives_storage ? MOST_REGISTERS - 1 : own + AS_RESULT};
    if (callable->gives_storage) {
        PlannedBlock *block = add_block(plan, own + AS_RESULT, callable->gives ? callable->gives->type->size : 0);
        block->is_string = !callable->gives;
        block->length = callable->gives ? 0 : UINT32_MAX;
        add_argument(planned, own + AS_RESULT, true);
    }
    for (guint i = 0; i < callable->parameter_count; i++) {
        const Parameter *parameter = &callable->parameters[i];
        const CallArgument *argument = &call->arguments[i];
        if (parameter->role <= ROLE_LENGTH || argument->is_null) {
            add_argument(planned,
                         parameter->role == ROLE_LENGTH ? call_length(call, i)
                         : argument->is_null            ? 0
                                                        : argument->number,
                         false);
        } else if (uses_object(call, i)) {
            if (!is_there(planner, argument->object, parameter))
                return false;
            add_argument(planned, register_of(planner->sequence, argument->object), true);
        } else {
            add_block_for(plan, own + i, parameter, argument);
            add_argument(planned, own + i, true);
        }
    }
    planner->object_count = pass_call(call, planner->objects, planner->object_count);
    return true;
}

bool sequence_plan(const CallSequence *sequence, SharedPlan *plan)
{
    static Planner planner;
    planner.plan = plan;
    planner.sequence = sequence;
    planner.object_count = plan->block_count = plan->call_count = 0;
    for (guint i = 0; i < sequence->count; i++)
        if (!plan_call(&planner, &sequence->calls[i]))
            return false;
    for (guint i = sequence->count; i--;) {
        const ObjectClass *class =
            sequence->calls[i].callable->gives_storage ? sequence->calls[i].callable->gives : NULL;
        if (class && !class->destructor && !(class->type->traits & TRAIT_TRIVIAL_END))
            return false;
        if (class && class->destructor)
            plan->calls[plan->call_count++] = (PlannedCall){
                class->destructor->number, MOST_REGISTERS - 1, 1, 1, {i * (MOST_PARAMETERS + 1) + AS_RESULT}};
    }
    return sequence->count;
}
