#include "filters.h"

#include "arch/arch.h"

#include <linux/seccomp.h>

struct Filter {
    Filter *earlier;
    const void *installer; /* Its address of `own`; null if it binds all threads. */
    uint32_t number;       /* From 1. */
    _Atomic bool is_enforced;
    uint16_t length; /* With none, it allows nothing. */
    struct sock_filter code[];
};

static Filter *_Atomic newest;
static _Atomic unsigned unknown_count; /* Of filters that could not be copied. */

static _Thread_local struct {
    bool is_noted;
    uint32_t inherited; /* It may have been created under so many filters. */
} own __attribute__((tls_model("initial-exec")));

static uint32_t compute(uint16_t operation, uint32_t left, uint32_t right)
{
    switch (operation) {
    case BPF_ADD:
        return left + right;
    case BPF_SUB:
        return left - right;
    case BPF_MUL:
        return left * right;
    case BPF_DIV:
        return right ? left / right : 0;
    case BPF_OR:
        return left | right;
    case BPF_AND:
        return left & right;
    case BPF_LSH:
        return left << right % 32;
    case BPF_RSH:
        return left >> right % 32;
    case BPF_NEG:
        return -left;
    default:
        return left ^ right;
    }
}

static uint32_t jump_length(const struct sock_filter *jump, uint32_t left, uint32_t right)
{
    switch (BPF_OP(jump->code)) {
    case BPF_JEQ:
        return left == right ? jump->jt : jump->jf;
    case BPF_JGT:
        return left > right ? jump->jt : jump->jf;
    case BPF_JGE:
        return left >= right ? jump->jt : jump->jf;
    case BPF_JSET:
        return left & right ? jump->jt : jump->jf;
    default:
        return jump->k;
    }
}

typedef union {
    struct seccomp_data fields;
    uint32_t words[sizeof(struct seccomp_data) / sizeof(uint32_t)];
} FilterInput;

static uint32_t load(const struct sock_filter *step, const FilterInput *input, const uint32_t *memory)
{
    switch (BPF_MODE(step->code)) {
    case BPF_ABS:
        return input->words[step->k % sizeof *input / sizeof(uint32_t)];
    case BPF_MEM:
        return memory[step->k % BPF_MEMWORDS];
    case BPF_LEN:
        return sizeof *input;
    default:
        return step->k;
    }
}

/* The kernel has yet to check the code, so every index is bounded here. */
static uint32_t run(const Filter *filter, const FilterInput *input)
{
    uint32_t accumulator = 0, index = 0, memory[BPF_MEMWORDS];
    fill_bytes(memory, 0, sizeof memory);
    for (uint64_t next = 0; next < filter->length; next++) {
        const struct sock_filter *step = &filter->code[next];
        const uint32_t operand = BPF_SRC(step->code) == BPF_X ? index : step->k;
        switch (BPF_CLASS(step->code)) {
        case BPF_LD:
            accumulator = load(step, input, memory);
            break;
        case BPF_LDX:
            index = load(step, input, memory);
            break;
        case BPF_ST:
            memory[step->k % BPF_MEMWORDS] = accumulator;
            break;
        case BPF_STX:
            memory[step->k % BPF_MEMWORDS] = index;
            break;
        case BPF_ALU:
            if (BPF_OP(step->code) == BPF_DIV && !operand)
                return SECCOMP_RET_KILL;
            accumulator = compute(BPF_OP(step->code), accumulator, operand);
            break;
        case BPF_JMP:
            next += jump_length(step, accumulator, operand);
            break;
        case BPF_RET:
            return BPF_RVAL(step->code) == BPF_A ? accumulator : step->k;
        default:
            accumulator = index = BPF_MISCOP(step->code) == BPF_TAX ? accumulator : index;
        }
    }
    return SECCOMP_RET_KILL;
}

static bool binds_caller(const Filter *filter)
{
    return filter->is_enforced &&
           (!filter->installer || filter->installer == &own || !own.is_noted || filter->number <= own.inherited);
}

bool filter_allows(const Filter *filter, long number, const long arguments[6])
{
    FilterInput input;
    input.fields.nr = (int)number;
    input.fields.arch = ARCH_AUDIT_NUMBER;
    input.fields.instruction_pointer = (uintptr_t)system_call;
    copy_bytes(input.fields.args, arguments, sizeof input.fields.args);
    const uint32_t action = filter ? run(filter, &input) & SECCOMP_RET_ACTION_FULL : SECCOMP_RET_KILL;
    return action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG;
}

bool filters_allow(long number, const long arguments[6])
{
    for (const Filter *filter = newest; filter; filter = filter->earlier)
        if (binds_caller(filter) && !filter_allows(filter, number, arguments))
            return false;
    return !unknown_count;
}

void filters_note_thread(void)
{
    if (!own.is_noted)
        own.inherited = newest ? newest->number : 0;
    own.is_noted = true;
}

size_t filter_bytes(const struct sock_fprog *program)
{
    return sizeof(Filter) + (program ? program->len : 0) * sizeof(struct sock_filter);
}

Filter *filters_prepare(void *memory, const struct sock_fprog *program, bool binds_all_threads)
{
    const uint16_t length = program ? program->len : 0;
    Filter *filter = memory;
    if (!filter)
        return NULL;
    /* The other threads get the caller's earlier filters too. */
    for (Filter *other = newest; other && binds_all_threads; other = other->earlier)
        other->installer = binds_caller(other) ? NULL : other->installer;
    filter->earlier = newest;
    filter->installer = binds_all_threads ? NULL : &own;
    filter->number = newest ? newest->number + 1 : 1;
    filter->length = length;
    if (length)
        copy_bytes(filter->code, program->filter, length * sizeof *filter->code);
    return newest = filter;
}

void filters_enforce(Filter *filter)
{
    if (filter)
        filter->is_enforced = true;
    else
        unknown_count++;
}

void filters_withdraw(Filter *filter)
{
    if (filter)
        filter->is_enforced = false;
    else
        unknown_count--;
}
