#include "solve/execution/activation.h"

#include "solve/execution/calls.h"
#include "solve/machine/constants.h"
#include "solve/machine/memory.h"
#include "solve/machine/objects.h"
#include "solve/machine/operations.h"

enum { LARGEST_VARIABLE = 1 << 16, WIDEST_VALUE = 4096 };

static void set_value(CallFrame *activation, LLVMValueRef name, Value value)
{
    guint slot = 0;
    if (shape_slot(activation->shape, name, &slot))
        activation->slots[slot] = value;
    else
        g_hash_table_insert(activation->values, name, g_memdup2(&value, sizeof value));
}

static Value slot_value(CallFrame *activation, guint slot, LLVMTypeRef type)
{
    if (!activation->slots[slot].bits)
        activation->slots[slot] = value_unknown(activation->machine, bits_of_type(activation->machine, type));
    return activation->slots[slot];
}

Value activation_value(CallFrame *activation, LLVMValueRef value)
{
    guint slot = 0;
    if (shape_slot(activation->shape, value, &slot))
        return slot_value(activation, slot, LLVMTypeOf(value));
    const Value *known = g_hash_table_lookup(activation->values, value);
    return known ? *known : constant_value(activation->machine, value);
}

static Value allocate(CallFrame *activation, LLVMValueRef variable, Term count, bool is_fixed)
{
    Machine *machine = activation->machine;
    Term size = fold(Z3_mk_bvmul(z3, resize(count, 64, false),
                                 word(LLVMABISizeOfType(machine->code->layout, LLVMGetAllocatedType(variable)))));
    machine_require(machine, is_fixed ? yes : below(resize(count, 64, false), word(LARGEST_VARIABLE)));
    const Value address = memory_allocate(machine, size, is_fixed && is_private_address(variable));
    if (machine->proves) {
        g_hash_table_add(machine->distinct, address.bits);
        machine->facts = both(machine->facts, negation(is_zero(address.bits)));
    }
    g_array_append_val(activation->variables, address);
    return address;
}

/* Whether the address is that of a variable which is kept in a slot. */
static bool is_slot(const CallFrame *activation, LLVMValueRef address, guint *slot)
{
    return is_fixed_variable(address) && shape_slot(activation->shape, address, slot);
}

CallFrame *activation_new(Machine *machine, const Shape *shape, const Value *arguments)
{
    CallFrame *activation = g_new(CallFrame, 1);
    *activation =
        (CallFrame){machine, shape, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                    g_new0(Value, g_hash_table_size(shape->slots) + 1), g_array_new(false, false, sizeof(Value))};
    for (unsigned i = 0; i < LLVMCountParams(shape->function); i++)
        set_value(activation, LLVMGetParam(shape->function, i), arguments[i]);
    guint slot = 0;
    for (EACH_INSTRUCTION(instruction, LLVMGetEntryBasicBlock(shape->function)))
        if (is_fixed_variable(instruction) && !is_slot(activation, instruction, &slot))
            set_value(
                activation, instruction,
                allocate(activation, instruction, constant_value(machine, LLVMGetOperand(instruction, 0)).bits, true));
    return activation;
}

static Value load(CallFrame *activation, LLVMValueRef instruction)
{
    Machine *machine = activation->machine;
    const unsigned width = bits_of_type(machine, LLVMTypeOf(instruction));
    guint slot = 0;
    if (is_slot(activation, LLVMGetOperand(instruction, 0), &slot))
        return slot_value(activation, slot, LLVMTypeOf(instruction));
    /* Once another thread has been heard from, it may have changed anything. */
    if (machine->proves && is_shared_access(instruction)) {
        memory_forget_shared(machine);
        return value_unknown(machine, width);
    }
    if (width > WIDEST_VALUE)
        return value_unknown(machine, width);
    return value_slice(
        memory_load(machine, activation_value(activation, LLVMGetOperand(instruction, 0)), (width + 7) / 8), 0, width);
}

static void store(CallFrame *activation, LLVMValueRef instruction)
{
    Value value = activation_value(activation, LLVMGetOperand(instruction, 0));
    guint slot = 0;
    if (is_slot(activation, LLVMGetOperand(instruction, 1), &slot)) {
        activation->slots[slot] = value;
        return;
    }
    value.bits = resize(value.bits, (width_of(value.bits) + 7) / 8 * 8, false);
    memory_store(activation->machine, activation_value(activation, LLVMGetOperand(instruction, 1)), value);
}

static bool has_other_effects(LLVMValueRef instruction)
{
    const LLVMOpcode opcode = opcode_of(instruction);
    return opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg || opcode == LLVMFence || opcode == LLVMVAArg ||
           opcode == LLVMCallBr;
}

static Value computed(CallFrame *activation, LLVMValueRef instruction)
{
    Machine *machine = activation->machine;
    if (has_other_effects(instruction)) {
        machine_note_unknown(machine,
                             LLVMIsACallBrInst(instruction) ? "it has inline assembly" : "it has an atomic operation");
        machine_require(machine, no);
        memory_forget_shared(machine);
        return value_unknown(machine, bits_of_type(machine, LLVMTypeOf(instruction)));
    }
    const unsigned count = (unsigned)LLVMGetNumOperands(instruction);
    g_autofree Value *operands = g_new0(Value, count + 1);
    for (unsigned i = 0; i < count - (callee_of(instruction) != NULL); i++)
        operands[i] = activation_value(activation, LLVMGetOperand(instruction, i));
    if (LLVMIsAAllocaInst(instruction))
        return allocate(activation, instruction, value_known(machine, operands[0]), false);
    return is_call(instruction) ? call_value(machine, instruction, operands)
                                : operation_value(machine, instruction, operands);
}

bool activation_run(CallFrame *activation, LLVMBasicBlockRef block)
{
    for (EACH_INSTRUCTION(instruction, block)) {
        if (activation->machine->guard->term == no)
            return false;
        activation->machine->instructions++;
        const bool only_jumps =
            LLVMIsATerminatorInst(instruction) && !LLVMIsAInvokeInst(instruction) && !LLVMIsACallBrInst(instruction);
        if (only_jumps || LLVMIsAPHINode(instruction) || is_fixed_variable(instruction) ||
            is_lifetime_marker(instruction))
            continue;
        if (LLVMIsAStoreInst(instruction))
            store(activation, instruction);
        else
            set_value(activation, instruction,
                      LLVMIsALoadInst(instruction) ? load(activation, instruction) : computed(activation, instruction));
    }
    return activation->machine->guard->term != no;
}

void activation_forget(CallFrame *activation, const GPtrArray *blocks)
{
    bool changes_memory = false;
    for (guint i = 0; i < blocks->len; i++) {
        for (EACH_INSTRUCTION(instruction, ((const ShapeBlock *)blocks->pdata[i])->block)) {
            guint slot = 0;
            const bool is_store = LLVMIsAStoreInst(instruction);
            LLVMValueRef value = is_store ? LLVMGetOperand(instruction, 0) : instruction;
            if (is_store ? is_slot(activation, LLVMGetOperand(instruction, 1), &slot)
                         : shape_slot(activation->shape, instruction, &slot))
                activation->slots[slot] =
                    value_unknown(activation->machine, bits_of_type(activation->machine, LLVMTypeOf(value)));
            else
                changes_memory |= is_store;
            changes_memory |=
                has_other_effects(instruction) || (LLVMIsALoadInst(instruction) && is_shared_access(instruction)) ||
                (is_call(instruction) && !shim_only_reads_memory(instruction) && !is_lifetime_marker(instruction));
        }
    }
    if (!changes_memory)
        return;
    memory_forget_shared(activation->machine);
    for (guint i = 0; i < activation->variables->len; i++)
        if (g_array_index(activation->variables, Value, i).targets)
            memory_forget(activation->machine, g_array_index(activation->variables, Value, i));
}

void activation_end(const CallFrame *activation)
{
    for (guint i = 0; i < activation->variables->len; i++) {
        const GArray *targets = g_array_index(activation->variables, Value, i).targets;
        if (targets)
            g_array_index(targets, PointerTarget, 0).object->freed = yes;
    }
}
