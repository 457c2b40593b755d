#include "llvm/source/read_constraints.h"

#include "mapping/constraint_list.h"
#include "llvm/source/idioms.h"

#include <xxhash.h>

enum { MOST_TERMS = 48, MOST_INSTRUCTIONS = 128, MOST_CASES_EXCLUDED = 32 };

/* Reads the expressions that one instruction uses, as they stand when it runs. */
typedef struct {
    const Variables *variables;
    LLVMValueRef user;
    guint terms_left;
} SubjectReader;

static Subject combined(Subject left, Subject right)
{
    const uint64_t hash = left.hash && right.hash ? XXH3_64bits_withSeed(&right.hash, sizeof right.hash, left.hash) : 0;
    return (Subject){hash, left.inputs | right.inputs};
}

static Subject tagged(Subject subject, uint64_t tag)
{
    return combined(subject, (Subject){tag + 1, 0});
}

/* Of a load or a store; of any other instruction, what it may change. */
static uint32_t input_accessed(const Variables *variables, LLVMValueRef instruction)
{
    const Access *access = g_hash_table_lookup(variables->accesses, instruction);
    return access ? input_of_variable(access->variable) : INPUT_MEMORY;
}

/* Whether what `access` has read or written is still there. */
static bool is_current(const SubjectReader *reader, LLVMValueRef access)
{
    const uint32_t input = input_accessed(reader->variables, access);
    LLVMValueRef at = LLVMGetNextInstruction(access);
    for (guint i = 0; at && at != reader->user && i < MOST_INSTRUCTIONS; i++, at = LLVMGetNextInstruction(at))
        if (may_write(at) && input_accessed(reader->variables, at) == input)
            return false;
    return at == reader->user;
}

static Subject subject_of(SubjectReader *reader, LLVMValueRef value);

static Subject subject_at(SubjectReader *reader, LLVMValueRef access)
{
    const bool is_store = LLVMIsAStoreInst(access);
    if (is_shared_access(access))
        return (Subject){0};
    const Subject address = subject_of(reader, LLVMGetOperand(access, is_store));
    LLVMTypeRef type = LLVMTypeOf(is_store ? LLVMGetOperand(access, 0) : access);
    return combined(address, (Subject){(uintptr_t)type, input_accessed(reader->variables, access)});
}

/* As in `(next = find()) == NULL`. */
static LLVMValueRef store_of(const SubjectReader *reader, LLVMValueRef value)
{
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (user != reader->user && LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == value &&
            g_hash_table_contains(reader->variables->accesses, user) && is_current(reader, user))
            return user;
    }
    return NULL;
}

static Subject subject_of(SubjectReader *reader, LLVMValueRef value)
{
    if (!reader->terms_left)
        return (Subject){0};
    reader->terms_left--;
    if (!LLVMIsAInstruction(value) || LLVMIsAAllocaInst(value))
        return (Subject){(uintptr_t)value, 0};
    LLVMValueRef store = store_of(reader, value);
    if (store)
        return subject_at(reader, store);
    if (LLVMIsALoadInst(value))
        return is_current(reader, value) ? subject_at(reader, value) : (Subject){0};
    Subject subject = tagged((Subject){(uintptr_t)LLVMTypeOf(value), 0}, LLVMGetInstructionOpcode(value));
    if (LLVMIsAGetElementPtrInst(value))
        subject = tagged(subject, (uintptr_t)LLVMGetGEPSourceElementType(value));
    else if (LLVMIsAICmpInst(value))
        subject = tagged(subject, LLVMGetICmpPredicate(value));
    else if (LLVMIsAFCmpInst(value))
        subject = tagged(subject, LLVMGetFCmpPredicate(value));
    else if (!LLVMIsABinaryOperator(value) && !LLVMIsACastInst(value))
        return (Subject){0};
    for (int i = 0; subject.hash && i < LLVMGetNumOperands(value); i++)
        subject = combined(subject, subject_of(reader, LLVMGetOperand(value, (unsigned)i)));
    return subject;
}

/* A flag is 0 or 1. */
static bool read_constant(LLVMValueRef value, uint64_t *constant)
{
    const unsigned width = LLVMIsAConstantInt(value) ? LLVMGetIntTypeWidth(LLVMTypeOf(value)) : 0;
    if (!width || width > 64)
        *constant = 0;
    else
        *constant = width == 1 ? LLVMConstIntGetZExtValue(value) : (uint64_t)LLVMConstIntGetSExtValue(value);
    return width ? width <= 64 : LLVMIsAConstantPointerNull(value) != NULL;
}

/* It holds when its subject is in its range. */
typedef struct {
    Subject subject;
    ValueRange range;
} Predicate;

static Predicate negated(Predicate predicate)
{
    return (Predicate){predicate.subject, value_range_complement(predicate.range)};
}

static Predicate compared(Subject subject, LLVMIntPredicate how, uint64_t constant)
{
    const uint64_t least = how >= LLVMIntSGT ? (uint64_t)INT64_MIN : 0;
    const Predicate equal = {subject, {constant, constant}},
                    at_most = {constant == least - 1 ? (Subject){0} : subject, {least, constant}},
                    at_least = {constant == least ? (Subject){0} : subject, {constant, least - 1}};
    switch (how) {
    case LLVMIntEQ:
        return equal;
    case LLVMIntNE:
        return negated(equal);
    case LLVMIntULE:
    case LLVMIntSLE:
        return at_most;
    case LLVMIntUGT:
    case LLVMIntSGT:
        return negated(at_most);
    case LLVMIntUGE:
    case LLVMIntSGE:
        return at_least;
    default:
        return negated(at_least);
    }
}

static LLVMIntPredicate with_sign(LLVMIntPredicate how, bool is_signed)
{
    const bool was_signed = how >= LLVMIntSGT;
    return how < LLVMIntUGT ? how : (LLVMIntPredicate)((int)how + (is_signed - was_signed) * (LLVMIntSGT - LLVMIntUGT));
}

static LLVMIntPredicate swapped(LLVMIntPredicate how)
{
    const bool is_greater = with_sign(how, false) <= LLVMIntUGE;
    return how < LLVMIntUGT ? how : (LLVMIntPredicate)((int)how + (is_greater ? 1 : -1) * (LLVMIntULT - LLVMIntUGT));
}

/* Of two values that are not constant, the subject is the sign of their difference. */
static Predicate compare_values(SubjectReader *reader, LLVMValueRef left, LLVMIntPredicate how, LLVMValueRef right)
{
    const Subject first = subject_of(reader, left), second = subject_of(reader, right);
    const bool is_unsigned =
        LLVMGetTypeKind(LLVMTypeOf(left)) == LLVMPointerTypeKind || (how >= LLVMIntUGT && how < LLVMIntSGT);
    /* Hashes differ from one compilation to the next, so they do not choose the order. */
    const bool swaps = first.inputs > second.inputs;
    return compared(tagged(swaps ? combined(second, first) : combined(first, second), is_unsigned),
                    with_sign(swaps ? swapped(how) : how, true), 0);
}

static Predicate predicate_of(SubjectReader *reader, LLVMValueRef flag);

static Predicate compare_with(SubjectReader *reader, LLVMValueRef value, LLVMIntPredicate how, uint64_t constant)
{
    const bool is_extended = (LLVMIsASExtInst(value) || LLVMIsAZExtInst(value)) && !store_of(reader, value);
    LLVMValueRef narrow = is_extended ? LLVMGetOperand(value, 0) : NULL;
    const unsigned width =
        narrow && !LLVMIsAConstant(narrow) && LLVMGetTypeKind(LLVMTypeOf(narrow)) == LLVMIntegerTypeKind
            ? LLVMGetIntTypeWidth(LLVMTypeOf(narrow))
            : 0;
    if (width == 1 && LLVMIsAZExtInst(value) && how < LLVMIntUGT && constant <= 1)
        return (how == LLVMIntEQ) == constant ? predicate_of(reader, narrow) : negated(predicate_of(reader, narrow));
    if (width > 1 && LLVMIsASExtInst(value))
        return compare_with(reader, narrow, how, constant);
    if (width > 1 && width <= 64 && !(constant >> (width - 1)))
        return compare_with(reader, narrow, with_sign(how, false), constant);
    return compared(subject_of(reader, value), how, constant);
}

static Predicate predicate_of(SubjectReader *reader, LLVMValueRef flag)
{
    uint64_t constant = 0;
    if (LLVMIsAICmpInst(flag)) {
        LLVMValueRef left = LLVMGetOperand(flag, 0), right = LLVMGetOperand(flag, 1);
        const LLVMIntPredicate how = LLVMGetICmpPredicate(flag);
        if (read_constant(right, &constant))
            return compare_with(reader, left, how, constant);
        return read_constant(left, &constant) ? compare_with(reader, right, swapped(how), constant)
                                              : compare_values(reader, left, how, right);
    }
    if (opcode_of(flag) == LLVMXor && read_constant(LLVMGetOperand(flag, 1), &constant) && constant)
        return negated(predicate_of(reader, LLVMGetOperand(flag, 0)));
    /* A bool is kept as a byte that is 0 or 1. */
    return compared(subject_of(reader, LLVMIsATruncInst(flag) ? LLVMGetOperand(flag, 0) : flag), LLVMIntNE, 0);
}

static Predicate predicate_of_case(const Variables *variables, LLVMValueRef choice, unsigned index)
{
    uint64_t constant = 0;
    SubjectReader reader = {variables, choice, MOST_TERMS};
    return read_constant(shim_case_value(choice, index), &constant)
               ? compare_with(&reader, branch_condition(choice), LLVMIntEQ, constant)
               : (Predicate){0};
}

typedef struct {
    const Variables *variables;
    ConstraintList list;
    GHashTable *cases; /* By the block of each case of the current switch: its index, or 0 if several lead there. */
} ConstraintReader;

static void add_predicate(const ConstraintReader *reader, EdgeId edge, Predicate predicate, bool is_first)
{
    if (predicate.subject.hash && is_first)
        constraint_list_add_test(&reader->list, predicate.subject);
    if (predicate.subject.hash)
        constraint_list_add_range(&reader->list, edge, predicate.subject, predicate.range);
}

static void add_case(const ConstraintReader *reader, EdgeId edge, LLVMValueRef choice, const Link *link, bool is_first)
{
    const unsigned count = LLVMGetNumSuccessors(choice);
    if (is_first)
        g_hash_table_remove_all(reader->cases);
    for (unsigned i = 0; is_first && i < count; i++) {
        LLVMBasicBlockRef block = LLVMGetSuccessor(choice, i);
        g_hash_table_insert(reader->cases, block,
                            GUINT_TO_POINTER(g_hash_table_contains(reader->cases, block) ? 0 : i));
    }
    const unsigned index = GPOINTER_TO_UINT(g_hash_table_lookup(reader->cases, link->edge.to));
    if (index)
        add_predicate(reader, edge, predicate_of_case(reader->variables, choice, index), is_first);
    for (unsigned i = 1; link->edge.to == LLVMGetSwitchDefaultDest(choice) && i < MIN(count, MOST_CASES_EXCLUDED); i++)
        if (LLVMGetSuccessor(choice, i) != link->edge.to)
            add_predicate(reader, edge, negated(predicate_of_case(reader->variables, choice, i)), false);
}

static void add_write(const ConstraintReader *reader, EdgeId edge, LLVMValueRef write)
{
    uint64_t constant = 0;
    const bool is_store = LLVMIsAStoreInst(write);
    SubjectReader address = {reader->variables, write, MOST_TERMS};
    const uint32_t input = input_accessed(reader->variables, write);
    constraint_list_add_write(&reader->list, edge, input, is_store ? subject_at(&address, write) : (Subject){0},
                              is_store && read_constant(LLVMGetOperand(write, 0), &constant) ? &constant : NULL);
}

void constraints_describe(Function *function, Vertex *const *vertices, const Variables *variables)
{
    if (!function->decision_count)
        return;
    g_autoptr(GHashTable) cases = g_hash_table_new(NULL, NULL);
    const ConstraintReader reader = {variables, constraint_list_new(), cases};
    for (NodeId node = 0; node < function->graph->node_count; node++) {
        LLVMValueRef branch = function->steps[node].kind == STEP_DECISION ? vertices[node]->anchor : NULL;
        const Predicate predicate =
            LLVMIsABranchInst(branch) && branch_condition(branch)
                ? predicate_of(&(SubjectReader){variables, branch, MOST_TERMS}, branch_condition(branch))
                : (Predicate){0};
        for (guint i = 0; i < vertices[node]->links->len; i++) {
            const Link *link = &g_array_index(vertices[node]->links, Link, i);
            const EdgeId edge = function->graph->first_edge[node] + i;
            if (LLVMIsASwitchInst(branch))
                add_case(&reader, edge, branch, link, !i);
            else
                add_predicate(&reader, edge, i ? negated(predicate) : predicate, !i);
            for (guint j = 0; link->writes && j < link->writes->len; j++)
                add_write(&reader, edge, link->writes->pdata[j]);
        }
    }
    function_take_constraints(function, &reader.list);
}
