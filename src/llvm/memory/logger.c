#include "llvm/memory/logger.h"

#include "abi/memory.h"
#include "base/intern.h"
#include "llvm/emit/runtime.h"
#include "llvm/memory/variables.h"

static void append_site(const Logger *logger, SiteKind kind, uint32_t size, const char *name, Implication implication)
{
    const MemorySite site = {kind,         size,       logger->function, logger->function ? logger->line : 0,
                             intern(name), implication};
    g_array_append_val(logger->unit->sites, site);
}

void logger_add_site(Logger *logger, SiteKind kind, uint32_t size, const char *name, LLVMValueRef *arguments)
{
    arguments[0] = logger->page;
    uint64_t digits = 0;
    digits_write((uint8_t *)&digits, MEMORY_INDEX_DIGITS, logger->unit->sites->len);
    arguments[1] = ir_word(logger->ir, digits);
    append_site(logger, kind, size, name, (Implication){.has_predecessor = logger->is_entering});
    logger->can_follow = true;
    logger->is_entering = false;
}

bool log_follower(Logger *logger, SiteKind kind, uint32_t size, const char *name, Implication implication)
{
    if (!logger->can_follow)
        return false;
    logger_last_site(logger)->implication.has_follower = true;
    implication.cost = (uint32_t)logger->cost;
    logger->cost = 0;
    append_site(logger, kind, size, name, implication);
    return true;
}

bool log_implied_access(Logger *logger, SiteKind kind, LLVMValueRef address, uint32_t size, guint base, int32_t offset)
{
    const guint distance = logger->unit->sites->len - base;
    return size && distance < FARTHEST_BASE / 4 && memory_is_shared(address, logger->escaping) &&
           log_follower(logger, kind, size, memory_accessed_name(address),
                        (Implication){.base = distance, .offset = offset});
}

LLVMValueRef logger_take_clock(Logger *logger)
{
    const Ir *ir = logger->ir;
    LLVMValueRef earlier = LLVMBuildLoad2(ir->builder, ir->word, logger->clock, "");
    LLVMValueRef total = LLVMBuildAdd(ir->builder, earlier, ir_word(ir, logger->cost), "");
    LLVMBuildStore(ir->builder, ir_word(ir, 0), logger->clock);
    logger->cost = 0;
    return total;
}

void log_plain(Logger *logger, SiteKind kind, const char *name)
{
    if (log_follower(logger, kind, 0, name, (Implication){0}))
        return;
    LLVMValueRef arguments[] = {NULL, NULL, ir_word(logger->ir, 0), logger_take_clock(logger)};
    logger_add_site(logger, kind, 0, name, arguments);
    log_through(logger->ir, "footpath2_memory", logger->ir->nothing, arguments, 4);
}

void log_access(Logger *logger, SiteKind kind, LLVMValueRef address, LLVMValueRef size)
{
    const Ir *ir = logger->ir;
    if (!memory_is_shared(address, logger->escaping) || LLVMIsNull(size))
        return;
    const uint64_t fixed = LLVMIsAConstantInt(size) ? LLVMConstIntGetZExtValue(size) : 0;
    const bool is_fixed = fixed && fixed <= UINT32_MAX;
    LLVMValueRef arguments[] = {NULL, NULL, LLVMBuildPtrToInt(ir->builder, address, ir->word, ""),
                                logger_take_clock(logger), LLVMBuildIntCast2(ir->builder, size, ir->word, false, "")};
    logger_add_site(logger, kind, is_fixed ? (uint32_t)fixed : 0,
                    kind <= SITE_WRITE ? memory_accessed_name(address) : "", arguments);
    log_through(ir, is_fixed ? "footpath2_memory" : "footpath2_memory_range", ir->nothing, arguments, is_fixed ? 4 : 5);
}

LLVMValueRef log_through(const Ir *ir, const char *name, LLVMTypeRef result, LLVMValueRef *arguments, unsigned count)
{
    LLVMValueRef call = ask_runtime(ir, name, result, arguments, count);
    shim_set_hidden_effects_only(call);
    return call;
}
