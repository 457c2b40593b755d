#include "solve/explore/module.h"

#include "solve/execution/calls.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/Comdat.h>

/* The functions of libc, libm and the C++ library that touch only the process's own memory. */
static const char harmless[] =
    "^(llvm\\.(?!trap|ubsantrap|debugtrap).*|(__)?(w?mem|str(?!ftime)|stp|wcs|mb|wc|v?sn?printf|v?asprintf|(isoc\\d+_)?"
    "v?sscanf|isoc\\d+_strto).*|"
    "(m|c|re)alloc|reallocarray|free|aligned_alloc|posix_memalign|malloc_usable_size|b(cmp|zero|copy|search)|explicit_"
    "bzero|qsort|ato[ifl]+|l*(abs|div)|"
    "__ctype_.*|__errno_location|isw?(al[a-z]+|x?digit|space|upper|lower|punct|print|graph|cntrl|blank|ascii)|tow?("
    "lower|upper)|localeconv|[hn]to[hn][ls]|"
    "(a?(sin|cos|tan)h?|atan2|exp2?|expm1|log(2|10|1p|b)?|pow|sqrt|cbrt|hypot|fabs|floor|ceil|trunc|l*round|l*rint|"
    "fmod|modf|frexp|ldexp|scalbn|fm(in|ax|a)|copysign|nan|nextafter)[fl]?|"
    "_*(sig)?(set|long)jmp.*|__(isnan|isinf|finite|fpclassify|signbit)[fl]?|pthread_(mutex|rwlock)_(init|destroy|"
    "unlock|trylock|lock)|"
    "__cxa_(?!pure|call_unexpected).*|__gxx_personality.*|__dynamic_cast|_Unwind_Resume|__tls_get_addr|__stack_chk.*|__"
    "ubsan.*|"
    "_Z(?!.*(fstream|filebuf|filesystem|thread|condition_variable|random_device|chrono|terminate|assert_fail)).*)$";

typedef struct {
    Ir ir;
    const TestedProgram *built;
    GRegex *harmless;
    LLVMTypeRef number;
} Rewriter;

static LLVMValueRef declared(const Ir *ir, const char *name, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMGetNamedFunction(ir->module, name);
    return function ? function : LLVMAddFunction(ir->module, name, type);
}

static void refuse_outside_calls(const Rewriter *rewriter, LLVMValueRef function)
{
    const Ir *ir = &rewriter->ir;
    const char *name = name_of(function);
    const bool is_librarys = is_from_library(name);
    if (LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage && !is_librarys) {
        LLVMSetLinkage(function, LLVMInternalLinkage);
    } else if (is_defined_elsewhere(function) && !g_hash_table_contains(rewriter->built->definers, name) &&
               !(is_librarys && g_regex_match(rewriter->harmless, name, 0, NULL)) &&
               !g_str_has_prefix(name, "footpath_") && !g_str_has_prefix(name, "llvm.")) {
        LLVMReplaceAllUsesWith(function,
                               declared(ir, "footpath_refuse", LLVMFunctionType(ir->nothing, NULL, 0, false)));
    }
    if (!LLVMIsDeclaration(function))
        add_attribute(function, "sanitize_address");
    for (EACH_BLOCK(block, function)) {
        for (EACH_INSTRUCTION(instruction, block)) {
            size_t length = 0;
            if (is_inline_assembly(instruction) &&
                LLVMGetInlineAsmAsmString(LLVMGetCalledValue(instruction), &length) && length) {
                ir_before(ir, instruction);
                ir_call(ir, "footpath_refuse", ir->nothing, NULL, 0);
            }
        }
    }
}

static void add_entry(const Ir *ir, const char *section, LLVMValueRef first, LLVMValueRef second)
{
    LLVMValueRef entry = ir_global(ir, "footpath.entry",
                                   LLVMConstStructInContext(ir->context, (LLVMValueRef[]){first, second}, 2, false));
    LLVMSetSection(entry, section);
    LLVMSetAlignment(entry, sizeof(uint64_t));
    shim_keep_global(ir->module, entry);
}

static void list_globals(const Rewriter *rewriter)
{
    const Ir *ir = &rewriter->ir;
    for (LLVMValueRef global = LLVMGetLastGlobal(ir->module), earlier = NULL; global; global = earlier) {
        earlier = LLVMGetPreviousGlobal(global);
        LLVMTypeRef type = LLVMGlobalGetValueType(global);
        const char *name = name_of(global);
        if (LLVMIsDeclaration(global) && !is_from_library(name) &&
            !g_hash_table_contains(rewriter->built->definers, name) && LLVMTypeIsSized(type)) {
            LLVMSetInitializer(global, LLVMConstNull(type));
            LLVMSetLinkage(global, LLVMWeakAnyLinkage);
        }
        if (!LLVMIsDeclaration(global) && !LLVMIsGlobalConstant(global) && !LLVMIsThreadLocal(global) &&
            !g_str_has_prefix(name, "llvm.") &&
            !(LLVMGetComdat(global) && LLVMGetLinkage(global) == LLVMInternalLinkage) &&
            LLVMGetLinkage(global) != LLVMPrivateLinkage)
            add_entry(ir, GLOBAL_SECTION, global,
                      ir_word(ir, LLVMABISizeOfType(LLVMGetModuleDataLayout(ir->module), type)));
    }
}

/* `goals` has a goal's number by the block that leads to it. */
static void report_choice(const Rewriter *rewriter, LLVMBasicBlockRef block, GHashTable *goals)
{
    const Ir *ir = &rewriter->ir;
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block), condition = branch_condition(terminator), goal = NULL;
    if (!condition)
        return;
    ir_before(ir, terminator);
    for (EACH_SUCCESSOR(i, block)) {
        LLVMValueRef own = LLVMConstInt(
            rewriter->number, GPOINTER_TO_UINT(g_hash_table_lookup(goals, successor_of(block, i))) - 1, false);
        goal =
            !i ? own
            : LLVMIsABranchInst(terminator)
                ? LLVMBuildSelect(ir->builder, condition, goal, own, "")
                : LLVMBuildSelect(ir->builder,
                                  LLVMBuildICmp(ir->builder, LLVMIntEQ, condition, shim_case_value(terminator, i), ""),
                                  own, goal, "");
    }
    ir_call(ir, "footpath_hit", ir->nothing, &goal, 1);
}

static void report_goals(const Rewriter *rewriter, LLVMValueRef function, const JumpLabel *labels, const JumpLabel *end,
                         guint entry)
{
    const Ir *ir = &rewriter->ir;
    g_autofree LLVMBasicBlockRef *blocks = g_new(LLVMBasicBlockRef, LLVMCountBasicBlocks(function));
    g_autoptr(GHashTable) by_block = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    LLVMGetBasicBlocks(function, blocks);
    for (const JumpLabel *label = labels; label < end; label++) {
        if (label->kind != JUMP_CHOICE || MAX(label->from, label->to) >= LLVMCountBasicBlocks(function))
            continue;
        if (!g_hash_table_contains(by_block, blocks[label->from]))
            g_hash_table_insert(by_block, blocks[label->from], g_hash_table_new(NULL, NULL));
        g_hash_table_insert(g_hash_table_lookup(by_block, blocks[label->from]), blocks[label->to],
                            GUINT_TO_POINTER(entry + label->value + 2));
    }
    for (EACH_BLOCK(block, function))
        if (g_hash_table_contains(by_block, block))
            report_choice(rewriter, block, g_hash_table_lookup(by_block, block));
    ir_before(ir, shim_after_allocas(function));
    ir_call(ir, "footpath_hit", ir->nothing, &(LLVMValueRef){LLVMConstInt(rewriter->number, entry, false)}, 1);
}

static void report_all_goals(const Rewriter *rewriter, const ProgramUnit *unit, ExplorerGoals *goals)
{
    const GArray *all = unit->code->bitcode->jump_labels;
    const JumpLabel *labels = (const JumpLabel *)all->data, *end = labels + all->len;
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (const JumpLabel *label = end; label-- > labels;)
        g_hash_table_insert(firsts, (void *)&label->function, (void *)label);
    for (guint i = 0; i < unit->unit->functions->len; i++) {
        const Function *own = unit->unit->functions->pdata[i];
        LLVMValueRef function = LLVMGetNamedFunction(rewriter->ir.module, own->symbol);
        const JumpLabel *first = g_hash_table_lookup(firsts, &own->fingerprint), *last = first;
        while (last && last < end && last->function == own->fingerprint)
            last++;
        if (function && !LLVMIsDeclaration(function))
            report_goals(rewriter, function, first, last, explorer_goals_of(goals, own));
    }
}

static LLVMValueRef call_and_catch(const Ir *ir, LLVMValueRef thunk, LLVMValueRef function, LLVMValueRef *arguments)
{
    LLVMBasicBlockRef returned = LLVMAppendBasicBlockInContext(ir->context, thunk, ""),
                      threw = LLVMAppendBasicBlockInContext(ir->context, thunk, "");
    LLVMValueRef call = LLVMBuildInvoke2(ir->builder, LLVMGlobalGetValueType(function), function, arguments,
                                         LLVMCountParams(function), returned, threw, "");
    LLVMTypeRef number = LLVMInt32TypeInContext(ir->context);
    LLVMSetPersonalityFn(thunk, declared(ir, "__gxx_personality_v0", LLVMFunctionType(number, NULL, 0, true)));
    LLVMPositionBuilderAtEnd(ir->builder, threw);
    LLVMValueRef pad = LLVMBuildLandingPad(
        ir->builder, LLVMStructTypeInContext(ir->context, (LLVMTypeRef[]){ir->pointer, number}, 2, false), NULL, 1, "");
    LLVMAddClause(pad, LLVMConstNull(ir->pointer));
    ir_call(ir, "__cxa_begin_catch", ir->pointer, &(LLVMValueRef){LLVMBuildExtractValue(ir->builder, pad, 0, "")}, 1);
    ir_call(ir, "__cxa_end_catch", ir->nothing, NULL, 0);
    LLVMBuildRet(ir->builder, LLVMConstInt(ir->byte, true, false));
    LLVMPositionBuilderAtEnd(ir->builder, returned);
    return call;
}

/* See Thunk, in the executor. */
static void add_thunk(const Ir *ir, const Callable *callable)
{
    LLVMValueRef function = module_function(ir->module, callable->symbol), arguments[MOST_PARAMETERS + 1];
    LLVMValueRef thunk = LLVMAddFunction(
        ir->module, "footpath.thunk", LLVMFunctionType(ir->byte, (LLVMTypeRef[]){ir->pointer, ir->pointer}, 2, false));
    LLVMSetLinkage(thunk, LLVMInternalLinkage);
    LLVMPositionBuilderAtEnd(ir->builder, LLVMAppendBasicBlockInContext(ir->context, thunk, ""));
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        arguments[i] = LLVMBuildLoad2(
            ir->builder, LLVMTypeOf(LLVMGetParam(function, i)),
            LLVMBuildGEP2(ir->builder, ir->word, LLVMGetParam(thunk, 0), &(LLVMValueRef){ir_word(ir, i)}, 1, ""), "");
    LLVMValueRef call = call_and_catch(ir, thunk, function, arguments);
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
    for (unsigned i = 1; i <= LLVMCountParams(function); i++) {
        g_autofree LLVMAttributeRef *attributes =
            g_new(LLVMAttributeRef, LLVMGetAttributeCountAtIndex(function, i) + 1);
        LLVMGetAttributesAtIndex(function, i, attributes);
        for (unsigned j = 0; j < LLVMGetAttributeCountAtIndex(function, i); j++)
            LLVMAddCallSiteAttribute(call, i, attributes[j]);
    }
    if (LLVMTypeOf(call) == ir->pointer)
        LLVMBuildStore(ir->builder, call, LLVMGetParam(thunk, 1));
    LLVMBuildRet(ir->builder, LLVMConstInt(ir->byte, false, false));
    add_entry(ir, THUNK_SECTION, ir_word(ir, callable->number), thunk);
}

bool module_write(const ProgramUnit *unit, const TestedProgram *built, const Catalogue *catalogue, ExplorerGoals *goals,
                  const char *path)
{
    LLVMModuleRef module = LLVMCloneModule(unit->code->module);
    g_autoptr(GRegex) pattern = g_regex_new(harmless, G_REGEX_RAW, 0, NULL);
    g_auto(Ir) ir = ir_of(module);
    const Rewriter rewriter = {ir, built, pattern, LLVMInt32TypeInContext(ir.context)};
    LLVMSetModuleInlineAsm2(module, "", 0);
    report_all_goals(&rewriter, unit, goals);
    list_globals(&rewriter);
    for (EACH_FUNCTION(function, module))
        refuse_outside_calls(&rewriter, function);
    for (guint i = 0; i < catalogue->callables->len; i++)
        if (((const Callable *)catalogue->callables->pdata[i])->unit == unit)
            add_thunk(&ir, catalogue->callables->pdata[i]);
    if (LLVMGetNamedFunction(module, "main"))
        LLVMSetLinkage(LLVMGetNamedFunction(module, "main"), LLVMInternalLinkage);
    const bool is_written = !LLVMWriteBitcodeToFile(module, path);
    LLVMDisposeModule(module);
    return is_written;
}
