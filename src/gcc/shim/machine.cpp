#include "gcc/shim/machine.h"

#include "gcc/shim/build.h"
#include "gcc/shim/gcc.hpp"

#include <emit-rtl.h>
#include <output.h>
#include <rtl-iter.h>
#include <tm_p.h>

#ifndef DEBUGGER_REGNO
#define DEBUGGER_REGNO DBX_REGISTER_NUMBER
#endif

namespace
{

rtx_insn *current;

bool is_on_stack(rtx place, HOST_WIDE_INT &offset, rtx &base)
{
    poly_int64 distance = 0;
    base = MEM_P(place) ? strip_offset(XEXP(place, 0), &distance) : nullptr;
    return base && REG_P(base) && distance.is_constant(&offset) &&
           (REGNO(base) == STACK_POINTER_REGNUM || (frame_pointer_needed && REGNO(base) == HARD_FRAME_POINTER_REGNUM));
}

// Follows the markers' values forwards, through copies and additions of constants.
class MarkedOperands
{
public:
    void clear() { copies.clear(); }

    uint32_t add(rtx marker)
    {
        const auto number = static_cast<uint32_t>(INTVAL(ASM_OPERANDS_INPUT(marker, 0)));
        for (int i = 1; i < ASM_OPERANDS_INPUT_LENGTH(marker); i++)
            add_copy({number, static_cast<uint32_t>(i - 1), ASM_OPERANDS_INPUT(marker, i), 0});
        return number;
    }

    void step_over(rtx_insn *instruction)
    {
        rtx set = single_set(instruction);
        poly_int64 added = 0;
        rtx source = set && GET_MODE(SET_DEST(set)) == DImode ? strip_offset(SET_SRC(set), &added) : nullptr;
        for (const Copy &copy : std::exchange(copies, {})) {
            if (source && rtx_equal_p(source, copy.holder) && !rtx_equal_p(SET_DEST(set), copy.holder))
                add_copy({copy.marker, copy.operand, SET_DEST(set), copy.addend - word(added.to_constant())});
            if (!modified_in_p(copy.holder, instruction))
                add_copy(copy);
            else if (source && rtx_equal_p(source, copy.holder) && rtx_equal_p(SET_DEST(set), copy.holder))
                add_copy({copy.marker, copy.operand, copy.holder, copy.addend - word(added.to_constant())});
        }
    }

    std::vector<HeldValue> describe() const
    {
        std::vector<HeldValue> values;
        for (const Copy &copy : copies) {
            HeldValue value = {copy.marker, copy.operand, HeldValue::HELD_NOWHERE, 0, 0, copy.addend};
            HOST_WIDE_INT offset = 0;
            rtx base = copy.holder;
            if (CONST_INT_P(base)) {
                value.addend += UINTVAL(base);
            } else {
                value.place = REG_P(base) || !is_on_stack(base, offset, base) ? HeldValue::HELD_IN_REGISTER
                                                                              : HeldValue::HELD_IN_MEMORY;
                value.dwarf_register = static_cast<unsigned>(DEBUGGER_REGNO(REGNO(base)));
                value.offset = word(offset);
            }
            values.push_back(value);
        }
        return values;
    }

private:
    struct Copy {
        uint32_t marker, operand;
        rtx holder;
        uint64_t addend;
    };

    static uint64_t word(HOST_WIDE_INT value) { return static_cast<uint64_t>(value); }

    void add_copy(const Copy &copy)
    {
        enum { MOST = 64 };
        HOST_WIDE_INT offset = 0;
        rtx base = nullptr;
        const bool is_word =
            CONST_INT_P(copy.holder) ||
            (REG_P(copy.holder) ? TEST_HARD_REG_BIT(reg_class_contents[GENERAL_REGS], REGNO(copy.holder))
                                : is_on_stack(copy.holder, offset, base) && offset != -1);
        if (is_word && copies.size() < MOST)
            copies.push_back(copy);
    }

    std::vector<Copy> copies;
};

bool only_loads(rtx_insn *instruction)
{
    rtx set = NONJUMP_INSN_P(instruction) ? single_set(instruction) : nullptr;
    return set && !MEM_P(SET_DEST(set)) && contains_mem_rtx_p(SET_SRC(set));
}

// GCC trusts that a reference to a field or an element is good.
bool may_fault(rtx code)
{
    HOST_WIDE_INT offset = 0;
    rtx base = nullptr;
    const rtx_code kind = GET_CODE(code);
    if (kind == MEM)
        return !is_on_stack(code, offset, base) && (CONST_INT_P(XEXP(code, 0)) || !CONSTANT_P(XEXP(code, 0))) &&
               GET_RTX_CLASS(GET_CODE(XEXP(code, 0))) != RTX_AUTOINC;
    if (kind == TRAP_IF || kind == UDIV || (kind == DIV && INTEGRAL_MODE_P(GET_MODE(code))))
        return true;
    for (int i = 0; i < GET_RTX_LENGTH(kind); i++) {
        if (GET_RTX_FORMAT(kind)[i] == 'e' && XEXP(code, i) && may_fault(XEXP(code, i)))
            return true;
        for (int j = 0; GET_RTX_FORMAT(kind)[i] == 'E' && j < XVECLEN(code, i); j++)
            if (may_fault(XVECEXP(code, i, j)))
                return true;
    }
    return false;
}

// A load may have become part of a later statement's instruction.
GccLocation location_of_access(rtx_insn *instruction)
{
    subrtx_iterator::array_type parts;
    FOR_EACH_SUBRTX(part, parts, PATTERN(instruction), NONCONST)
    if (MEM_P(*part) && MEM_EXPR(*part) && EXPR_HAS_LOCATION(MEM_EXPR(*part)))
        return footpath::pure(EXPR_LOCATION(MEM_EXPR(*part)));
    return 0;
}

} // namespace

uint32_t gcc_label_here(void)
{
    static int count = 1 << 30; // Clear of GCC's own.
    rtx_note *note =
        current ? emit_note_before(NOTE_INSN_DELETED, current) : emit_note_after(NOTE_INSN_DELETED, get_last_insn());
    NOTE_KIND(note) = NOTE_INSN_DELETED_DEBUG_LABEL;
    CODE_LABEL_NUMBER(note) = ++count;
    return static_cast<uint32_t>(count);
}

const char *gcc_function_group(void)
{
    tree group = DECL_COMDAT_GROUP(current_function_decl);
    return !group ? nullptr : DECL_P(group) ? footpath::symbol_of(group) : IDENTIFIER_POINTER(group);
}

void footpath::read_machine_code()
{
    MarkedOperands values;
    uint32_t marker = 0;
    for (current = get_insns(); current; current = NEXT_INSN(current)) {
        rtx assembly = NONDEBUG_INSN_P(current) ? extract_asm_operands(PATTERN(current)) : nullptr;
        const char *text = assembly ? ASM_OPERANDS_TEMPLATE(assembly) : "";
        if (NOTE_P(current) && NOTE_KIND(current) == NOTE_INSN_SWITCH_TEXT_SECTIONS)
            hook_end_part();
        const bool is_probe = strstr(text, OWN_ASSEMBLY), is_marker = !strcmp(text, MARKER_TEXT);
        // GCC would print the name of its file for the assembler, with no escapes.
        if (is_probe || is_marker)
            ASM_OPERANDS_SOURCE_LOCATION(assembly) = UNKNOWN_LOCATION;
        if (is_marker) {
            marker = values.add(assembly);
            ASM_OPERANDS_TEMPLATE(assembly) = "";
            continue;
        }
        const bool is_code =
            NONDEBUG_INSN_P(current) && GET_CODE(PATTERN(current)) != USE && GET_CODE(PATTERN(current)) != CLOBBER;
        if (is_code) {
            const bool faults = !is_probe && !CALL_P(current) && may_fault(PATTERN(current));
            const std::vector<HeldValue> held = faults ? values.describe() : std::vector<HeldValue>();
            const MachineInstruction instruction = {place_of(INSN_LOCATION(current)),
                                                    faults ? location_of_access(current) : 0,
                                                    faults,
                                                    only_loads(current),
                                                    marker,
                                                    held.data(),
                                                    held.size()};
            hook_instruction(&instruction);
            values.step_over(current);
        }
        if (LABEL_P(current) || CALL_P(current) || is_probe) {
            values.clear();
            marker = 0;
        }
    }
    hook_end_part();
}

void footpath::print_tables()
{
    char *text = hook_end_function();
    fputs(text, asm_out_file);
    free(text);
}
