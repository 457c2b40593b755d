#include "llvm/source/read_marks.h"

#include "llvm/source/idioms.h"

#include <stdlib.h>

enum { VALUE_OPERAND, NOTE_OPERAND, FILE_OPERAND };

static const char *string_in(LLVMValueRef global)
{
    LLVMValueRef text = LLVMIsAGlobalVariable(global) ? LLVMGetInitializer(global) : NULL;
    size_t length = 0;
    return LLVMIsAConstantDataArray(text) && LLVMIsConstantString(text) ? LLVMGetAsString(text, &length) : "";
}

static Mark *read_mark(LLVMValueRef call, const char *intrinsic)
{
    Mark mark;
    const bool is_mark =
        g_str_has_prefix(callee_name(call), intrinsic) &&
        mark_parse(&mark, string_in(LLVMGetOperand(call, NOTE_OPERAND)), string_in(LLVMGetOperand(call, FILE_OPERAND)));
    return is_mark ? g_memdup2(&mark, sizeof mark) : NULL;
}

static bool is_branched_on_at_once(LLVMValueRef call)
{
    LLVMValueRef next = LLVMGetNextInstruction(call);
    LLVMUseRef use = LLVMGetFirstUse(call);
    return LLVMIsABranchInst(next) && use && LLVMGetUser(use) == next && !LLVMGetNextUse(use) &&
           LLVMGetSuccessor(next, 0) != LLVMGetSuccessor(next, 1);
}

/* The last operand of `a && b`, and the condition of a select, are decisions too. The optimiser undoes this. */
static void add_branch(const Ir *ir, LLVMValueRef call)
{
    LLVMValueRef next = LLVMGetNextInstruction(call);
    LLVMValueRef branch = ir_if(ir, LLVMGetOperand(call, VALUE_OPERAND), next);
    LLVMBasicBlockRef arms[] = {LLVMGetSuccessor(branch, 0), LLVMGetInstructionParent(branch)};
    LLVMValueRef values[] = {LLVMConstInt(ir->flag, 1, false), LLVMConstInt(ir->flag, 0, false)};
    ir_before(ir, next);
    LLVMValueRef outcome = LLVMBuildPhi(ir->builder, ir->flag, "");
    LLVMAddIncoming(outcome, values, arms, 2);
    LLVMReplaceAllUsesWith(call, outcome);
}

static LLVMValueRef switch_on(LLVMValueRef value)
{
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
        if (LLVMIsASwitchInst(LLVMGetUser(use)))
            return LLVMGetUser(use);
    return NULL;
}

static void detach(const Ir *ir, Marks *marks, LLVMValueRef call, Mark *mark)
{
    LLVMValueRef value = LLVMGetOperand(call, VALUE_OPERAND);
    if (mark->kind == NOTE_CONDITION && !LLVMIsAConstantInt(value)) {
        if (!is_branched_on_at_once(call))
            add_branch(ir, call);
        g_hash_table_insert(marks->decisions, LLVMGetInstructionParent(call), mark);
    } else if (mark->kind == NOTE_CONDITION) {
        Operand constant = mark_operand(mark);
        constant.next[0] = constant.next[1] = constant.next[LLVMIsNull(value)];
        g_array_append_vals(marks->constants, &constant, constant.expression != 0);
    } else if (mark->kind == NOTE_SWITCH && !LLVMIsAConstantInt(value) && switch_on(call)) {
        g_hash_table_insert(marks->decisions, LLVMGetInstructionParent(switch_on(call)), mark);
    } else if (mark->kind != NOTE_SWITCH && LLVMGetFirstUse(call)) {
        LLVMInstructionEraseFromParent(LLVMGetUser(LLVMGetFirstUse(call))); /* The llvm.assume that holds it. */
    }
    LLVMReplaceAllUsesWith(call, value);
    LLVMSetOperand(call, VALUE_OPERAND, LLVMGetPoison(LLVMTypeOf(value)));
}

/* clang sends every computed goto of a function through one indirectbr, which the first of them stands for. */
static void attach_computed_goto(Marks *marks, LLVMValueRef function, Mark *mark)
{
    for (EACH_BLOCK(block, function))
        if (LLVMIsAIndirectBrInst(LLVMGetBasicBlockTerminator(block)))
            g_hash_table_insert(marks->decisions, block, mark);
}

static GArray *read_declarations(const GPtrArray *calls)
{
    GArray *declarations = g_array_new(false, false, sizeof(Declaration));
    for (guint i = 0; i < calls->len; i++) {
        g_autofree Mark *mark = read_mark(calls->pdata[i], "llvm.var.annotation.");
        if (mark)
            g_array_append_vals(declarations, &(Declaration){calls->pdata[i], *mark}, 1);
    }
    return declarations;
}

static void remove_declarations(GArray *declarations)
{
    for (guint i = 0; i < declarations->len; i++)
        LLVMInstructionEraseFromParent(g_array_index(declarations, Declaration, i).call);
    g_array_unref(declarations);
}

/* LLVM keeps one copy of each name, so the address is enough. */
static void *debug_file_of(LLVMValueRef instruction)
{
    unsigned length = 0;
    return (void *)LLVMGetDebugLocFilename(instruction, &length);
}

Position marks_place_of(const Marks *marks, LLVMValueRef instruction, Position near)
{
    if (!LLVMGetDebugLocLine(instruction))
        return near;
    const char *file = g_hash_table_lookup(marks->files, debug_file_of(instruction));
    return (Position){file ? file : near.file, LLVMGetDebugLocLine(instruction), LLVMGetDebugLocColumn(instruction)};
}

Marks *marks_read(const Ir *ir, LLVMValueRef function)
{
    g_autoptr(GPtrArray) calls = calls_in(function);
    g_autoptr(GPtrArray) marked = g_ptr_array_new();
    g_autoptr(GHashTable) by_instruction = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < calls->len; i++) {
        Mark *mark = read_mark(calls->pdata[i], "llvm.annotation.");
        if (mark) {
            g_hash_table_insert(by_instruction, calls->pdata[i], mark);
            g_ptr_array_add(marked, calls->pdata[i]);
        }
    }
    GArray *declarations = read_declarations(calls);
    if (!marked->len) {
        remove_declarations(declarations);
        return NULL;
    }

    for (guint i = 0; i < calls->len; i++)
        if (begins_catch(calls->pdata[i]))
            shim_split_block(calls->pdata[i]);
    Marks *marks = g_new(Marks, 1);
    *marks = (Marks){g_steal_pointer(&by_instruction),
                     g_hash_table_new(NULL, NULL),
                     g_hash_table_new(NULL, NULL),
                     declarations,
                     g_array_new(false, false, sizeof(Operand)),
                     NULL};
    Mark *first_goto = NULL;
    for (guint i = 0; i < marked->len; i++) {
        Mark *mark = g_hash_table_lookup(marks->by_instruction, marked->pdata[i]);
        if (LLVMGetDebugLocLine(marked->pdata[i]) == mark->at.line)
            g_hash_table_insert(marks->files, debug_file_of(marked->pdata[i]), (void *)mark->at.file);
        detach(ir, marks, marked->pdata[i], mark);
        if (!marks->function || mark_opens_function(mark))
            marks->function = mark;
        if (!first_goto && mark->kind == NOTE_GOTO)
            first_goto = mark;
    }
    if (first_goto)
        attach_computed_goto(marks, function, first_goto);
    return marks;
}

void marks_free(Marks *marks)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, marks->by_instruction);
    for (void *call = NULL; g_hash_table_iter_next(&iterator, &call, NULL);)
        LLVMInstructionEraseFromParent(call);
    remove_declarations(marks->declarations);
    g_hash_table_unref(marks->by_instruction);
    g_hash_table_unref(marks->decisions);
    g_hash_table_unref(marks->files);
    g_array_unref(marks->constants);
    g_free(marks);
}

void marks_remove_notes(LLVMModuleRef module)
{
    for (LLVMValueRef global = LLVMGetFirstGlobal(module), next = NULL; global; global = next) {
        next = LLVMGetNextGlobal(global);
        if (LLVMGetLinkage(global) == LLVMPrivateLinkage && !LLVMGetFirstUse(global) &&
            !g_strcmp0(LLVMGetSection(global), "llvm.metadata"))
            LLVMDeleteGlobal(global);
    }
}

void marks_remove_all(LLVMModuleRef module)
{
    for (EACH_FUNCTION(function, module)) {
        if (!g_str_has_prefix(name_of(function), "llvm.") || !strstr(name_of(function), ".annotation."))
            continue;
        for (LLVMUseRef use = LLVMGetFirstUse(function), next = NULL; use; use = next) {
            next = LLVMGetNextUse(use);
            if (!LLVMGetFirstUse(LLVMGetUser(use)))
                LLVMInstructionEraseFromParent(LLVMGetUser(use));
        }
    }
    marks_remove_notes(module);
}
