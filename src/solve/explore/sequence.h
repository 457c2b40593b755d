/* Calls in order, in which later ones use the objects of earlier ones. */
#pragma once

#include "solve/explore/catalogue.h"

enum { MOST_CALLS = 16, BUFFER_SIZE = 512, ARRAY_LENGTH = 3 };

/* Which call made an object, and whether as its result or for one of its parameters. */
typedef struct {
    uint32_t call, parameter;
} ObjectId;

enum { AS_RESULT = MOST_PARAMETERS };

typedef struct {
    bool is_null;
    bool is_blank; /* It is a new object that is all zeros. */
    ObjectId object;
    uint64_t number; /* For a length: how much shorter it is than the whole. */
    uint32_t length;
    uint8_t text[LONGEST_TEXT];
} CallArgument;

typedef struct {
    const Callable *callable;
    uint32_t id;
    CallArgument arguments[MOST_PARAMETERS];
} SequenceCall;

typedef struct {
    guint count;
    uint32_t next_id;
    SequenceCall calls[MOST_CALLS];
} CallSequence;

typedef struct {
    ObjectId id;
    const ObjectClass *class;
    bool is_constant;
} LiveObject;

enum { MOST_OBJECTS = MOST_CALLS * (MOST_PARAMETERS + 1) };

static inline bool is_same_object(ObjectId left, ObjectId right)
{
    return left.call == right.call && left.parameter == right.parameter;
}

void sequence_copy(CallSequence *to, const CallSequence *from);

/* Writes the objects that are there before the call at `index`, the oldest first. Returns how many they are. */
guint sequence_objects(const CallSequence *sequence, guint index, LiveObject *objects);

bool object_suits(const LiveObject *object, const Parameter *parameter);

/* Takes a call out, and those that need what it made. */
void sequence_remove(CallSequence *sequence, guint index);

/* What a parameter of ROLE_LENGTH gets. */
uint64_t call_length(const SequenceCall *call, guint index);

/* Of the array for a parameter of ROLE_BUFFER. */
uint32_t buffer_size(const Parameter *parameter, const CallArgument *argument);

/* Returns false if the sequence uses an object that is not there, or makes one that it cannot destroy. */
bool sequence_plan(const CallSequence *sequence, SharedPlan *plan);
