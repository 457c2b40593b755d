#include "llvm/memory/memory.h"

#include "abi/memory.h"
#include "llvm/emit/placeholders.h"
#include "llvm/emit/runtime.h"
#include "llvm/emit/unit.h"
#include "llvm/memory/library.h"
#include "llvm/memory/repeats.h"
#include "llvm/memory/variables.h"
#include "llvm/source/idioms.h"

#include <llvm-c/Target.h>

#define PAGE_NAME "footpath.memory"

typedef struct {
    Logger logger;
    LLVMValueRef depth; /* Null unless the function's calls are logged. */
    bool is_leaf;       /* It is a short one, whose entry and return are implied. */
    GHashTable *relations;
    GHashTable *sites; /* By an instruction that touches memory: the index of its site, plus 1. */
} Prober;

static LLVMValueRef size_of_type(const Ir *ir, LLVMTypeRef type)
{
    return ir_word(ir, LLVMStoreSizeOfType(LLVMGetModuleDataLayout(ir->module), type));
}

static void log_unwinding(Prober *prober, SiteKind kind)
{
    const Ir *ir = prober->logger.ir;
    if (!prober->depth) {
        log_plain(&prober->logger, prober->is_leaf ? SITE_RETURN : SITE_TICK, "");
        logger_last_site(&prober->logger)->implication.is_of_leaf = prober->is_leaf;
        return;
    }
    LLVMValueRef arguments[] = {NULL, NULL, prober->depth, logger_take_clock(&prober->logger),
                                LLVMBuildSub(ir->builder, prober->depth, ir_word(ir, kind == SITE_RETURN), "")};
    logger_add_site(&prober->logger, kind, 0, "", arguments);
    log_through(ir, "footpath2_memory_unwind", ir->nothing, arguments, G_N_ELEMENTS(arguments));
}

static void log_new_variable(Logger *logger, LLVMValueRef variable)
{
    const Ir *ir = logger->ir;
    const uint64_t each = LLVMABISizeOfType(LLVMGetModuleDataLayout(ir->module), LLVMGetAllocatedType(variable));
    LLVMValueRef count = LLVMBuildIntCast2(ir->builder, LLVMGetOperand(variable, 0), ir->word, false, "");
    log_access(logger, SITE_FRESH, variable, LLVMBuildMul(ir->builder, count, ir_word(ir, each), ""));
}

/* Masked and gathered accesses are among these. */
static bool touches_unknown_memory(const Ir *ir, LLVMValueRef instruction)
{
    const char *name = callee_name(instruction);
    return (is_inline_assembly(instruction) || g_str_has_prefix(name, ir->target->intrinsic_prefix) ||
            g_str_has_prefix(name, "llvm.masked.")) &&
           first_pointer(instruction);
}

/* A result is taken to be predicted, whether it comes back in registers or in memory. */
static void probe_call(Prober *prober, LLVMValueRef call)
{
    Logger *logger = &prober->logger;
    const Ir *ir = logger->ir;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (type_passed(call, i, "byval"))
            log_access(logger, SITE_READ, LLVMGetOperand(call, i), size_of_type(ir, type_passed(call, i, "byval")));
    if (is_musttail(call))
        log_unwinding(prober, SITE_RETURN);
    if (!callee_of(call) || is_defined_elsewhere(callee_of(call)))
        log_plain(logger, SITE_CALL_OUT, callee_name(call));
    else
        log_plain(logger, SITE_CALL, first_pointer(call) ? memory_name(first_pointer(call)) : "");
    if (!is_musttail(call))
        announce_ending(ir, call);
    LLVMTypeRef result = LLVMGetNumArgOperands(call) ? type_passed(call, 0, "sret") : NULL;
    const bool resumes = returns_twice(call) || g_str_equal(callee_name(call), "swapcontext");
    if (is_musttail(call) || (!result && !resumes))
        return;
    ir_before(ir, after_call(call));
    if (result)
        log_access(logger, SITE_FRESH, LLVMGetOperand(call, 0), size_of_type(ir, result));
    if (resumes) {
        LLVMBuildStore(ir->builder, ir_word(ir, 0), logger->clock);
        log_unwinding(prober, SITE_RESUME);
    }
}

static void probe_access(Prober *prober, LLVMValueRef access, SiteKind kind, LLVMValueRef address, LLVMTypeRef type)
{
    const Relation *relation = g_hash_table_lookup(prober->relations, access);
    const guint base = relation ? GPOINTER_TO_UINT(g_hash_table_lookup(prober->sites, relation->base)) : 0;
    LLVMValueRef size = size_of_type(prober->logger.ir, type);
    if (relation && relation->is_repeat)
        return;
    if (!base || !log_implied_access(&prober->logger, kind, address, (uint32_t)LLVMConstIntGetZExtValue(size), base - 1,
                                     relation->offset))
        log_access(&prober->logger, kind, address, size);
}

static void probe_instruction(Prober *prober, LLVMValueRef instruction)
{
    Logger *logger = &prober->logger;
    const Ir *ir = logger->ir;
    const LLVMOpcode opcode = opcode_of(instruction);
    const bool is_atomic = opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg;
    if (opcode == LLVMLoad || is_atomic)
        probe_access(prober, instruction, SITE_READ, LLVMGetOperand(instruction, 0),
                     LLVMTypeOf(is_atomic ? LLVMGetOperand(instruction, 1) : instruction));
    if (opcode == LLVMStore || is_atomic)
        probe_access(prober, instruction, SITE_WRITE, LLVMGetOperand(instruction, !is_atomic),
                     LLVMTypeOf(LLVMGetOperand(instruction, is_atomic)));
    if (opcode == LLVMRet && !is_musttail(LLVMGetPreviousInstruction(instruction)))
        log_unwinding(prober, SITE_RETURN);
    if (opcode == LLVMLandingPad || opcode == LLVMAlloca) {
        ir_before(ir, LLVMGetNextInstruction(instruction));
        opcode == LLVMAlloca ? log_new_variable(logger, instruction) : log_unwinding(prober, SITE_RESUME);
    }
    if (g_str_has_prefix(callee_name(instruction), "llvm.lifetime.start") &&
        LLVMIsAAllocaInst(first_pointer(instruction)))
        log_new_variable(logger, first_pointer(instruction));
    if (touches_unknown_memory(ir, instruction))
        log_plain(logger, SITE_CALL_OUT, callee_of(instruction) ? callee_name(instruction) : "inline assembly");
    else if (is_call(instruction) && !log_library_call(logger, instruction) && is_real_call(instruction))
        probe_call(prober, instruction);
}

static bool may_leave(LLVMValueRef instruction)
{
    return is_real_call(instruction) || is_inline_assembly(instruction) ||
           g_str_has_prefix(callee_name(instruction), "llvm.coro.") ||
           g_str_has_prefix(callee_name(instruction), "llvm.eh.sjlj.");
}

/* A signal handler that interrupts it is taken to have left it, which costs no spawn that is worth making. */
static bool is_short_leaf(const Function *function, const GPtrArray *instructions)
{
    bool is_leaf = function && !(function->patterns >> PATTERN_LOOPING & 1);
    for (guint i = 0; is_leaf && i < instructions->len; i++)
        is_leaf = !may_leave(instructions->pdata[i]);
    return is_leaf;
}

/* What a block has run since its last event goes to the variable, for the next block's first. */
static void probe_instructions(Prober *prober, const GPtrArray *instructions)
{
    Logger *logger = &prober->logger;
    const Ir *ir = logger->ir;
    for (guint i = 0; i < instructions->len; i++) {
        LLVMValueRef instruction = instructions->pdata[i];
        const bool is_last = LLVMIsATerminatorInst(instruction) && !LLVMIsAInvokeInst(instruction);
        logger->cost += has_cost(instruction) || (is_last && LLVMGetNumSuccessors(instruction) > 1);
        logger->line = LLVMGetDebugLocLine(instruction) ? LLVMGetDebugLocLine(instruction) : logger->line;
        ir_before(ir, instruction);
        const guint sites_before = logger->unit->sites->len;
        probe_instruction(prober, instruction);
        if (logger->unit->sites->len > sites_before)
            g_hash_table_insert(prober->sites, instruction, GUINT_TO_POINTER(logger->unit->sites->len));
        if (LLVMIsATerminatorInst(instruction) && logger->is_entering)
            log_plain(logger, SITE_TICK, "");
        logger->can_follow &= !LLVMIsATerminatorInst(instruction) && !may_leave(instruction);
        if (LLVMIsATerminatorInst(instruction) && logger->cost && LLVMGetNumSuccessors(instruction)) {
            ir_before(ir, instruction);
            LLVMBuildStore(ir->builder, logger_take_clock(logger), logger->clock);
        }
        logger->cost = LLVMIsATerminatorInst(instruction) ? 0 : logger->cost;
    }
}

static bool has_lifetime(LLVMValueRef variable)
{
    for (LLVMUseRef use = LLVMGetFirstUse(variable); use; use = LLVMGetNextUse(use))
        if (g_str_has_prefix(callee_name(LLVMGetUser(use)), "llvm.lifetime.start"))
            return true;
    return false;
}

static void probe_entry(Prober *prober, LLVMValueRef function, LLVMValueRef first)
{
    Logger *logger = &prober->logger;
    const Ir *ir = logger->ir;
    logger->clock = ir_variable(ir, function, ir->word);
    ir_before(ir, first);
    LLVMBuildStore(ir->builder, ir_word(ir, 0), logger->clock);
    if (logger->function && !is_coroutine(function)) {
        LLVMValueRef arguments[2];
        logger_add_site(logger, SITE_ENTER, 0, "", arguments);
        logger_last_site(logger)->implication.is_of_leaf = logger->is_entering = prober->is_leaf;
        logger->can_follow = !prober->is_leaf;
        if (!prober->is_leaf)
            prober->depth = log_through(ir, "footpath2_memory_enter", ir->word, arguments, G_N_ELEMENTS(arguments));
    }
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (type_passed(function, i, "byval"))
            log_access(logger, SITE_FRESH, LLVMGetParam(function, i),
                       size_of_type(ir, type_passed(function, i, "byval")));
    for (LLVMValueRef variable = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)); LLVMIsAAllocaInst(variable);
         variable = LLVMGetNextInstruction(variable))
        if (!has_lifetime(variable))
            log_new_variable(logger, variable);
}

static void probe_function(Logger logger, LLVMValueRef function)
{
    g_autoptr(GHashTable) escaping = escaping_locals(function);
    g_autoptr(GHashTable) relations = access_relations(logger.ir, function, escaping),
                          sites = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) instructions = g_ptr_array_new();
    LLVMValueRef first = shim_after_allocas(function);
    for (EACH_BLOCK(block, function))
        for (EACH_INSTRUCTION(instruction, block))
            if (instructions->len || instruction == first)
                g_ptr_array_add(instructions, instruction);
    Prober prober = {logger, NULL, is_short_leaf(logger.function, instructions), relations, sites};
    prober.logger.escaping = escaping;
    prober.logger.line = logger.function ? logger.function->at.line : 0;
    function_set_probed(function);
    probe_entry(&prober, function, first);
    probe_instructions(&prober, instructions);
}

void memory_instrument(const Ir *ir, Unit *unit, GHashTable *functions)
{
    LLVMTypeRef type = LLVMStructTypeInContext(ir->context, (LLVMTypeRef[]){ir->word, ir->pointer}, 2, false);
    LLVMValueRef page = LLVMAddGlobal(ir->module, type, PAGE_NAME);
    LLVMSetLinkage(page, LLVMPrivateLinkage);
    unit->sites = g_array_new(false, false, sizeof(MemorySite));
    for (EACH_FUNCTION(function, ir->module))
        if (!LLVMIsDeclaration(function) && !has_attribute(function, "naked"))
            probe_function((Logger){.ir = ir, unit, page, g_hash_table_lookup(functions, function)}, function);
    size_t length = 0;
    g_autofree char *complaint = g_strconcat(
        LLVMGetSourceFileName(ir->module, &length),
        " has more than 1,048,575 reads, writes and calls, which --footpath-mode=memory cannot log; split it", NULL);
    if (unit->sites->len > MEMORY_MOST_SITES)
        shim_fail(ir->module, complaint);
}

void memory_link_to_unit(const Ir *ir)
{
    LLVMValueRef fields[] = {ir_word(ir, 0), unit_global(ir->module)};
    LLVMSetInitializer(LLVMGetNamedGlobal(ir->module, PAGE_NAME),
                       LLVMConstStructInContext(ir->context, fields, 2, false));
}
