#include "llvm/memory/library.h"

#include "abi/memory.h"
#include "llvm/emit/runtime.h"
#include "llvm/source/idioms.h"

typedef enum {
    EFFECT_COPY,
    EFFECT_SET,
    EFFECT_COMPARE, /* These three are in the order of ExtentRule. */
    EFFECT_COMPARE_TEXT,
    EFFECT_COMPARE_FOLDED,
    EFFECT_READ_TEXT,
    EFFECT_COPY_TEXT,
    EFFECT_APPEND_TEXT,
    /* These depend on the result. */
    EFFECT_FIND,
    EFFECT_FIND_IN_TEXT,
    EFFECT_SPAN,
    EFFECT_DUPLICATE_TEXT,
    EFFECT_ALLOCATE,
    EFFECT_REALLOCATE,
} LibraryEffect;

/* Parameters are p for a pointer, n for a factor of the size, and - for any other. More may follow. */
static const struct Entry {
    const char *name, *parameters;
    LibraryEffect effect;
} entries[] = {
    {"memcpy", "ppn", EFFECT_COPY},
    {"memmove", "ppn", EFFECT_COPY},
    {"mempcpy", "ppn", EFFECT_COPY},
    {"memset", "p-n", EFFECT_SET},
    {"bzero", "pn", EFFECT_SET},
    {"memcmp", "ppn", EFFECT_COMPARE},
    {"bcmp", "ppn", EFFECT_COMPARE},
    {"strcmp", "pp", EFFECT_COMPARE_TEXT},
    {"strncmp", "ppn", EFFECT_COMPARE_TEXT},
    {"memchr", "p-n", EFFECT_FIND},
    {"strchr", "p-", EFFECT_FIND_IN_TEXT},
    {"strstr", "pp", EFFECT_FIND_IN_TEXT},
    {"strpbrk", "pp", EFFECT_FIND_IN_TEXT},
    {"strlen", "p", EFFECT_READ_TEXT},
    {"strnlen", "pn", EFFECT_READ_TEXT},
    {"strrchr", "p-", EFFECT_READ_TEXT},
    {"strspn", "pp", EFFECT_SPAN},
    {"strcspn", "pp", EFFECT_SPAN},
    {"strcasecmp", "pp", EFFECT_COMPARE_FOLDED},
    {"strncasecmp", "ppn", EFFECT_COMPARE_FOLDED},
    {"strcpy", "pp", EFFECT_COPY_TEXT},
    {"stpcpy", "pp", EFFECT_COPY_TEXT},
    {"strncpy", "ppn", EFFECT_COPY_TEXT},
    {"strcat", "pp", EFFECT_APPEND_TEXT},
    {"strncat", "ppn", EFFECT_APPEND_TEXT},
    {"strdup", "p", EFFECT_DUPLICATE_TEXT},
    {"strndup", "pn", EFFECT_DUPLICATE_TEXT},
    {"malloc", "n", EFFECT_ALLOCATE},
    {"calloc", "nn", EFFECT_ALLOCATE},
    {"aligned_alloc", "-n", EFFECT_ALLOCATE},
    {"_Znwm", "n", EFFECT_ALLOCATE},
    {"_Znam", "n", EFFECT_ALLOCATE},
    {"__cxa_allocate_exception", "n", EFFECT_ALLOCATE},
    {"realloc", "pn", EFFECT_REALLOCATE},
    {"reallocarray", "pnn", EFFECT_REALLOCATE},
};

static bool fits(const Ir *ir, const struct Entry *entry, LLVMValueRef call)
{
    const bool needs_result = entry->effect >= EFFECT_FIND;
    if (LLVMGetNumArgOperands(call) < strlen(entry->parameters) ||
        (needs_result && LLVMTypeOf(call) != (entry->effect == EFFECT_SPAN ? ir->word : ir->pointer)))
        return false;
    for (unsigned i = 0; entry->parameters[i]; i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(call, i));
        if (entry->parameters[i] == 'p' ? type != ir->pointer : entry->parameters[i] == 'n' && type != ir->word)
            return false;
    }
    return true;
}

/* An intrinsic, a fortified form and an overload of operator new all go by the plain function's name. */
static const struct Entry *entry_for(const Ir *ir, LLVMValueRef call)
{
    const char *name = callee_name(call);
    g_autofree char *plain = g_str_has_prefix(name, "llvm.") ? g_strndup(name + 5, strcspn(name + 5, "."))
                             : g_str_has_prefix(name, "__") && g_str_has_suffix(name + 2, "_chk")
                                 ? g_strndup(name + 2, strlen(name) - 6)
                             : g_str_has_prefix(name, "_Zn") && !g_str_has_suffix(name, "Pv") ? g_strndup(name, 5)
                                                                                              : g_strdup(name);
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
        if (g_str_equal(plain, entries[i].name) && fits(ir, &entries[i], call))
            return &entries[i];
    return NULL;
}

/* Null if it has none. */
static LLVMValueRef size_of(const Ir *ir, const struct Entry *entry, LLVMValueRef call)
{
    LLVMValueRef size = NULL;
    for (unsigned i = 0; entry->parameters[i]; i++)
        if (entry->parameters[i] == 'n')
            size = size ? LLVMBuildMul(ir->builder, size, LLVMGetOperand(call, i), "") : LLVMGetOperand(call, i);
    return size;
}

static LLVMValueRef extent(const Ir *ir, LLVMValueRef first, LLVMValueRef second, LLVMValueRef most, ExtentRule kind)
{
    LLVMValueRef arguments[] = {first, second ? second : LLVMConstNull(ir->pointer),
                                most ? most : ir_word(ir, UINT64_MAX), ir_word(ir, kind)};
    return ask_runtime(ir, "footpath2_memory_extent", ir->word, arguments, G_N_ELEMENTS(arguments));
}

static LLVMValueRef read_text(Logger *logger, LLVMValueRef text, LLVMValueRef most)
{
    LLVMValueRef size = extent(logger->ir, text, NULL, most, EXTENT_OF_TEXT);
    log_access(logger, SITE_READ, text, size);
    return size;
}

/* A search stops at what it finds. */
static void log_search(Logger *logger, const struct Entry *entry, LLVMValueRef call, LLVMValueRef size)
{
    const Ir *ir = logger->ir;
    LLVMValueRef start = LLVMGetOperand(call, 0);
    LLVMValueRef matched =
        entry->parameters[1] == 'p' ? read_text(logger, LLVMGetOperand(call, 1), NULL) : ir_word(ir, 1);
    LLVMValueRef found =
        LLVMBuildAdd(ir->builder, LLVMBuildPtrDiff2(ir->builder, ir->byte, call, start, ""), matched, "");
    LLVMValueRef most = LLVMBuildSelect(ir->builder, LLVMBuildIsNull(ir->builder, call, ""),
                                        size ? size : ir_word(ir, UINT64_MAX), found, "");
    log_access(logger, SITE_READ, start, size ? most : extent(ir, start, NULL, most, EXTENT_OF_TEXT));
}

static void log_before(Logger *logger, const struct Entry *entry, LLVMValueRef call, LLVMValueRef size)
{
    const Ir *ir = logger->ir;
    LLVMValueRef first = LLVMGetOperand(call, 0), second = entry->parameters[1] == 'p' ? LLVMGetOperand(call, 1) : NULL;
    if (entry->effect >= EFFECT_COMPARE && entry->effect <= EFFECT_COMPARE_FOLDED) {
        size = extent(ir, first, second, size, (ExtentRule)(entry->effect - EFFECT_COMPARE));
        log_access(logger, SITE_READ, first, size);
        log_access(logger, SITE_READ, second, size);
    } else if (entry->effect == EFFECT_COPY || entry->effect == EFFECT_SET) {
        if (second)
            log_access(logger, SITE_READ, second, size);
        log_access(logger, SITE_WRITE, first, size);
    } else if (entry->effect == EFFECT_COPY_TEXT) {
        LLVMValueRef length = read_text(logger, second, size);
        log_access(logger, SITE_WRITE, first, size ? size : length);
    } else if (entry->effect == EFFECT_APPEND_TEXT) {
        LLVMValueRef end = LLVMBuildSub(ir->builder, read_text(logger, first, NULL), ir_word(ir, 1), "");
        log_access(logger, SITE_WRITE, LLVMBuildGEP2(ir->builder, ir->byte, first, &end, 1, ""),
                   read_text(logger, second, size));
    } else if (entry->effect == EFFECT_READ_TEXT) {
        read_text(logger, first, size);
    } else if (entry->effect == EFFECT_REALLOCATE) {
        log_access(logger, SITE_MOVE, first, ir_word(ir, 1));
    }
}

static void log_after(Logger *logger, const struct Entry *entry, LLVMValueRef call, LLVMValueRef size)
{
    if (entry->effect == EFFECT_FIND || entry->effect == EFFECT_FIND_IN_TEXT) {
        log_search(logger, entry, call, size);
        return;
    }
    if (entry->effect == EFFECT_SPAN) {
        read_text(logger, LLVMGetOperand(call, 1), NULL);
        log_access(logger, SITE_READ, LLVMGetOperand(call, 0),
                   LLVMBuildAdd(logger->ir->builder, call, ir_word(logger->ir, 1), ""));
        return;
    }
    size = entry->effect == EFFECT_DUPLICATE_TEXT ? read_text(logger, LLVMGetOperand(call, 0), size) : size;
    log_access(logger, SITE_ALLOCATE, call, size);
    if (entry->effect == EFFECT_DUPLICATE_TEXT)
        log_access(logger, SITE_WRITE, call, size);
}

/* The allocator's state, errno and the state of an exception are each thread's own affair. */
static bool is_harmless(LLVMValueRef call)
{
    const char *name = callee_name(call);
    LLVMTypeRef first = LLVMGetNumArgOperands(call) ? LLVMTypeOf(LLVMGetOperand(call, 0)) : NULL;
    const bool is_mathematics = first == LLVMTypeOf(call) && LLVMGetTypeKind(first) >= LLVMFloatTypeKind &&
                                LLVMGetTypeKind(first) <= LLVMX86_FP80TypeKind;
    return (is_mathematics && !first_pointer(call) && shim_is_library_function(callee_of(call))) ||
           !is_call_site(call) || g_str_equal(name, "free") || g_str_has_prefix(name, "_Zd") ||
           g_str_has_prefix(name, "__cxa_");
}

bool log_library_call(Logger *logger, LLVMValueRef call)
{
    if (!callee_of(call) || !is_defined_elsewhere(callee_of(call)))
        return false;
    const struct Entry *entry = entry_for(logger->ir, call);
    if (!entry)
        return is_harmless(call);
    LLVMValueRef size = size_of(logger->ir, entry, call);
    log_before(logger, entry, call, size);
    const bool looks_at_result = entry->effect >= EFFECT_FIND;
    if (looks_at_result && !is_musttail(call)) {
        ir_before(logger->ir, after_call(call));
        log_after(logger, entry, call, size);
    }
    return true;
}
