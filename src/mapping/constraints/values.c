#include "mapping/constraints/values.h"

#include <math.h>
#include <xxhash.h>

enum { TAG_CONSTANT = 1, TAG_SUM, TAG_EXTENSION, TAG_COMPARISON, TAG_NEGATION, TAG_ORDER, FIRST_FREE_TAG };

enum { WHEN_ORDERED = WHEN_EQUAL | WHEN_GREATER | WHEN_LESS };

static Subject hashed(uint64_t tag, uint64_t detail, Subject left, Subject right)
{
    const uint64_t parts[] = {tag, detail, left.hash, right.hash};
    return left.hash && right.hash ? (Subject){XXH3_64bits(parts, sizeof parts), left.inputs | right.inputs}
                                   : (Subject){0};
}

static uint64_t sign_extended(uint64_t value, unsigned width)
{
    return width ? (uint64_t)((int64_t)(value << (64 - width)) >> (64 - width)) : value;
}

Predicate predicate_negated(Predicate predicate)
{
    const ValueRange rest = value_range_complement(predicate.range);
    predicate.range = (ValueRange){sign_extended(rest.low, predicate.width), sign_extended(rest.high, predicate.width)};
    predicate.truth =
        predicate.truth == HOLDS_SOMETIMES ? HOLDS_SOMETIMES : HOLDS_ALWAYS + HOLDS_NEVER - predicate.truth;
    return predicate;
}

AbstractValue abstract_integer(uint64_t value)
{
    return (AbstractValue){ABSTRACT_CONSTANT, hashed(TAG_CONSTANT, value, (Subject){1, 0}, (Subject){1, 0}), 64,
                           .constant = value};
}

/* Both zeros are 0. Around the circle, all that is not a number lies between the two infinities. */
static uint64_t rank_of(double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return signbit(value) ? -(bits & INT64_MAX) : bits;
}

AbstractValue abstract_real(double value)
{
    AbstractValue real = isnan(value) ? (AbstractValue){0} : abstract_integer(rank_of(value));
    real.width = 0;
    return real;
}

AbstractValue abstract_address(const void *object)
{
    return (AbstractValue){ABSTRACT_ADDRESS, {(uintptr_t)object, 0}, .width = 64};
}

AbstractValue abstract_leaf(const void *identity, unsigned width, uint32_t inputs)
{
    const Subject subject = {(uintptr_t)identity, inputs};
    return (AbstractValue){.subject = hashed(0, width, subject, subject), .width = width};
}

/* An extended value has the subject of the narrow one, and is not always equal to it. */
static Subject as_operand(const AbstractValue *value)
{
    return value->kind == ABSTRACT_ZERO_EXTENDED ? hashed(TAG_EXTENSION, 0, value->subject, value->subject)
                                                 : value->subject;
}

static AbstractValue computed(uint64_t tag, uint64_t detail, unsigned width, const AbstractValue *left,
                              const AbstractValue *right)
{
    return (AbstractValue){.subject = hashed(tag, detail << 8 | width, as_operand(left), as_operand(right)),
                           .width = width};
}

AbstractValue abstract_operation(uint64_t tag, unsigned width, const AbstractValue *left, const AbstractValue *right)
{
    return computed(FIRST_FREE_TAG + tag, 0, width, left, right);
}

AbstractValue abstract_sum(unsigned width, const AbstractValue *left, const AbstractValue *right)
{
    AbstractValue sum = computed(TAG_SUM, 0, width, left, right);
    if (left->kind == ABSTRACT_PLAIN && right->kind == ABSTRACT_CONSTANT && width >= 8) {
        sum.kind = ABSTRACT_SUM;
        sum.base = left->subject.hash;
        sum.constant = right->constant;
    }
    return sum;
}

AbstractValue abstract_extension(const AbstractValue *value, unsigned from, unsigned to, bool is_unsigned)
{
    if (value->kind == ABSTRACT_FLAG && from == 1 && !is_unsigned)
        return computed(TAG_EXTENSION, from, to, value, value);
    if (!is_unsigned || value->kind == ABSTRACT_FLAG || value->kind == ABSTRACT_ZERO_EXTENDED)
        return *value;
    return value->width == from ? (AbstractValue){ABSTRACT_ZERO_EXTENDED, value->subject, .width = from}
                                : computed(TAG_EXTENSION, from, to, value, value);
}

static Predicate flag_is_in(Predicate predicate, ValueRange range)
{
    const bool has_one = value_range_has(range, 1);
    if (has_one == value_range_has(range, 0))
        return (Predicate){.truth = has_one ? HOLDS_ALWAYS : HOLDS_NEVER};
    return has_one ? predicate : predicate_negated(predicate);
}

/* The values of a type are an arc of the circle. What a range has of them is one range on the type's own, smaller
 * circle. */
Predicate abstract_is_in(const AbstractValue *value, ValueRange range)
{
    if (value->kind == ABSTRACT_FLAG)
        return flag_is_in(value->predicate, range);
    if (!value->width)
        return (Predicate){0};
    const uint64_t last = UINT64_MAX >> (64 - value->width),
                   least = value->kind == ABSTRACT_ZERO_EXTENDED ? 0 : ~(last / 2);
    const uint64_t start = range.low - least, end = range.high - least;
    const uint64_t low = start <= last ? start : 0, high = MIN(end, last);
    if (start > last && start <= end)
        return (Predicate){.truth = HOLDS_NEVER};
    if (!((high + 1 - low) & last))
        return (Predicate){.truth = HOLDS_ALWAYS};
    return (Predicate){value->subject,
                       {sign_extended(low + least, value->width), sign_extended(high + least, value->width)},
                       value->width,
                       HOLDS_SOMETIMES};
}

Predicate abstract_is_true(const AbstractValue *value)
{
    return abstract_is_in(value, (ValueRange){1, UINT64_MAX});
}

/* `when` is not both less and greater, unless it is equal too. */
static Predicate compare_with(const AbstractValue *value, unsigned when, uint64_t constant, ValueRange all)
{
    if (!when || (when == WHEN_LESS && constant == all.low) || (when == WHEN_GREATER && constant == all.high))
        return (Predicate){.truth = HOLDS_NEVER};
    const bool is_strict = !(when & WHEN_EQUAL);
    const ValueRange range = {when & WHEN_LESS ? all.low : constant + is_strict,
                              when & WHEN_GREATER ? all.high : constant - is_strict};
    return value->width ? abstract_is_in(value, range) : (Predicate){.subject = value->subject, .range = range};
}

static unsigned mirrored(unsigned when)
{
    return (when & ~(unsigned)(WHEN_LESS | WHEN_GREATER)) | (when & WHEN_LESS ? WHEN_GREATER : 0) |
           (when & WHEN_GREATER ? WHEN_LESS : 0);
}

static Predicate compare(const ConstraintList *list, const AbstractValue *left, unsigned when, bool is_unsigned,
                         const AbstractValue *right)
{
    const bool is_real = !left->width, differs = when == (WHEN_LESS | WHEN_GREATER);
    const uint64_t least = is_unsigned ? 0 : (uint64_t)INT64_MIN;
    const ValueRange all =
        is_real ? (ValueRange){rank_of(-HUGE_VAL), rank_of(HUGE_VAL)} : (ValueRange){least, least - 1};
    if (when & WHEN_UNORDERED || (differs && !is_real))
        return predicate_negated(compare(list, left, ~when & WHEN_ORDERED, is_unsigned, right));
    if (differs)
        return (Predicate){0};
    if (right->kind == ABSTRACT_CONSTANT)
        return compare_with(left, when, right->constant, all);
    if (left->kind == ABSTRACT_CONSTANT)
        return compare_with(right, mirrored(when), left->constant, all);
    const Subject first = as_operand(left), second = as_operand(right);
    if (is_real && first.hash == second.hash && when & WHEN_EQUAL)
        return (Predicate){.subject = first, .range = all};

    /* The subject is the sign of their difference, or 2 if they are unordered. */
    const uint32_t first_number = constraint_list_number(list, first);
    const bool swaps = first_number > constraint_list_number(list, second);
    const AbstractValue order = {.subject =
                                     hashed(TAG_ORDER, is_unsigned, swaps ? second : first, swaps ? first : second),
                                 .width = is_real ? 0 : 64};
    return compare_with(&order, swaps ? mirrored(when) : when, 0,
                        is_real ? (ValueRange){UINT64_MAX, 1} : (ValueRange){(uint64_t)INT64_MIN, INT64_MAX});
}

static AbstractValue flag_of(AbstractValue value, Predicate predicate)
{
    value.kind = ABSTRACT_FLAG;
    value.predicate = predicate;
    return value;
}

AbstractValue abstract_comparison(const ConstraintList *list, const AbstractValue *left, unsigned when,
                                  bool is_unsigned, const AbstractValue *right)
{
    const bool is_known = (left->subject.hash || left->width) && (right->subject.hash || right->width);
    return flag_of(computed(TAG_COMPARISON, when * 2 + is_unsigned, 8, left, right),
                   is_known ? compare(list, left, when, is_unsigned, right) : (Predicate){0});
}

AbstractValue abstract_negation(const AbstractValue *value)
{
    return flag_of(computed(TAG_NEGATION, 0, 8, value, value), predicate_negated(abstract_is_true(value)));
}
