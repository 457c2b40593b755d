#include "llvm/trace/bodies.h"

#include "base/cxx_names.h"
#include "base/intern.h"
#include "llvm/emit/placeholders.h"
#include "llvm/source/idioms.h"

/* A function that others can call is copied for its own unit only up to this many instructions, or if it recurses. */
enum { LARGEST_COPY = 400 };

typedef struct {
    GArray *bodies;
    GHashTable *by_self;
    GHashTable *quiet; /* By function without probes: whether it is. */
} BodyReader;

static void site_clear(void *site)
{
    g_array_unref(((Site *)site)->tag.nodes);
}

static void body_clear(void *pointer)
{
    TracedBody *body = pointer;
    g_array_unref(body->sites);
    g_ptr_array_unref(body->candidates);
    g_ptr_array_unref(body->resumptions);
    g_ptr_array_unref(body->cleanup_calls);
}

static bool has_linkage(LLVMValueRef function, LLVMLinkage first, LLVMLinkage second)
{
    return LLVMGetLinkage(function) == first || LLVMGetLinkage(function) == second;
}

static bool is_local(LLVMValueRef function)
{
    return has_linkage(function, LLVMInternalLinkage, LLVMPrivateLinkage);
}

/* Any unit that needs it has a copy of its own, which does the same. */
static bool is_inline(LLVMValueRef function)
{
    return has_linkage(function, LLVMLinkOnceODRLinkage, LLVMAvailableExternallyLinkage);
}

static bool may_be_direct(LLVMValueRef call, LLVMValueRef callee)
{
    bool is_hidden = false;
    if (callee_of(call) != callee || !site_is_tagged(call, &is_hidden) || is_hidden || is_musttail(call) ||
        returns_twice(call) || LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(callee))
        return false;
    const bool recurses = parent_function(call) == callee;
    return is_final(callee) &&
           (recurses || shim_binds_locally(callee) || LLVMGetLinkage(callee) != LLVMExternalLinkage);
}

static bool has_other_users(LLVMValueRef function)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsABlockAddress(user) &&
            (!may_be_direct(user, function) || use != LLVMGetOperandUse(user, (unsigned)LLVMGetNumOperands(user) - 1)))
            return true;
    }
    return false;
}

static bool forbids_copy(LLVMValueRef instruction)
{
    return LLVMIsAIndirectBrInst(instruction) || is_inline_assembly(instruction);
}

static void sort_call(TracedBody *body, LLVMValueRef call)
{
    const Placeholder kind = placeholder_of(call);
    Site site = {.call = call};
    if (kind == PLACEHOLDER_CANDIDATE || kind == PLACEHOLDER_RESUMED)
        g_ptr_array_add(kind == PLACEHOLDER_CANDIDATE ? body->candidates : body->resumptions, call);
    else if (site_tag_read(call, &site.tag))
        g_array_append_val(body->sites, site);
    else if (LLVMHasPersonalityFn(body->self) && is_call_site(call) && *name_called(call) &&
             !is_terminate_block(LLVMGetInstructionParent(call)))
        g_ptr_array_add(body->cleanup_calls, call);
}

static void read_body(TracedBody *body)
{
    unsigned size = 0;
    bool can_copy = true, recurses = false, jumps = false;
    for (EACH_BLOCK(block, body->self)) {
        for (EACH_INSTRUCTION(instruction, block)) {
            if (is_call(instruction))
                sort_call(body, instruction);
            size += placeholder_of(instruction) == PLACEHOLDER_NONE;
            can_copy &= !forbids_copy(instruction);
            recurses |= callee_of(instruction) == body->self;
            jumps |= is_musttail(instruction);
        }
    }
    const bool has_others = has_other_users(body->self);
    body->is_entered = has_others || !(is_local(body->self) || is_inline(body->self));
    /* setjmp and catch find their frame by its depth, and a tail call leaves it: both need one that was entered. */
    body->can_be_direct = !body->resumptions->len && !jumps &&
                          ((is_local(body->self) && !has_others) || (can_copy && (recurses || size <= LARGEST_COPY)));
}

/* The likes of sqrt and abs. A call that takes a pointer gets a token, since it may crash. */
static bool is_mathematics(LLVMValueRef function, LLVMValueRef call)
{
    const LLVMTypeKind result = LLVMGetTypeKind(LLVMTypeOf(call));
    return !first_pointer(call) && shim_is_library_function(function) &&
           (result == LLVMFloatTypeKind || result == LLVMDoubleTypeKind || shim_only_reads_memory(call));
}

static bool is_quiet(BodyReader *reader, LLVMValueRef call)
{
    LLVMValueRef callee = callee_of(call);
    if (!callee || function_is_probed(callee) || returns_twice(call) || is_musttail(call) ||
        shim_call_has(call, "noreturn"))
        return false;
    if (!is_final(callee))
        return is_mathematics(callee, call);
    if (!g_hash_table_contains(reader->quiet, callee)) {
        g_hash_table_insert(reader->quiet, callee, GINT_TO_POINTER(false));
        g_autoptr(GPtrArray) calls = calls_in(callee);
        bool quiet = true;
        for (guint i = 0; quiet && i < calls->len; i++)
            quiet = !is_call_site(calls->pdata[i]) || is_terminate_block(LLVMGetInstructionParent(calls->pdata[i])) ||
                    is_quiet(reader, calls->pdata[i]);
        g_hash_table_insert(reader->quiet, callee, GINT_TO_POINTER(quiet));
    }
    return g_hash_table_lookup(reader->quiet, callee);
}

static void classify_sites(BodyReader *reader, const TracedBody *body)
{
    uint32_t hidden_count = 0;
    for (guint i = 0; i < body->sites->len; i++) {
        Site *site = &g_array_index(body->sites, Site, i);
        TracedBody *callee = g_hash_table_lookup(reader->by_self, callee_of(site->call));
        if (callee && callee->can_be_direct && may_be_direct(site->call, callee->self)) {
            site->kind = CALL_KNOWN;
            site->target = callee->index;
            callee->is_called_directly = true;
        } else {
            site->kind = is_quiet(reader, site->call) ? CALL_QUIET : site->tag.is_hidden ? CALL_MAYBE : CALL_OUT;
            site->target = site->kind == CALL_MAYBE ? hidden_count++ : 0;
        }
    }
}

/* The calls that clang and footpath make for their own ends have no name. A throw is worth seeing. */
const char *name_called(LLVMValueRef call)
{
    /* clang gives the body of a fortified builtin, such as fread, a name of its own. */
    const char *full = callee_name(call);
    g_autofree char *symbol =
        g_strndup(full, strlen(full) - (g_str_has_suffix(full, ".inline") ? strlen(".inline") : 0));
    const bool is_machinery = (g_str_has_prefix(symbol, "__cxa_") && !g_str_has_suffix(symbol, "throw")) ||
                              g_str_has_prefix(symbol, "footpath2_") || g_str_has_prefix(symbol, "llvm.");
    return symbol_name(is_machinery ? "" : symbol + (*symbol == '\1'), false);
}

static int by_node(const void *left, const void *right)
{
    const TracedCall *first = left, *second = right;
    return first->function != second->function ? COMPARE(first->function, second->function)
                                               : COMPARE(first->node, second->node);
}

/* A quiet call in a hidden branch is left out, since nothing shows whether it is made. */
static void list_calls(const TracedBody *body, GArray *calls)
{
    for (guint i = 0; i < body->sites->len; i++) {
        const Site *site = &g_array_index(body->sites, Site, i);
        if (site->kind == CALL_QUIET && site->tag.is_hidden)
            continue;
        const bool is_traced = callee_of(site->call) && function_is_probed(callee_of(site->call));
        const char *name = is_traced ? intern("") : name_called(site->call);
        for (guint j = 0; j < site->tag.nodes->len; j++) {
            const TracedCall call = {body->index, g_array_index(site->tag.nodes, NodeId, j),
                                     site->kind,  site->target,
                                     name,        LLVMIsAInvokeInst(site->call)};
            g_array_append_val(calls, call);
        }
    }
}

GArray *bodies_read(LLVMModuleRef module, const Unit *unit, GHashTable *functions)
{
    g_autoptr(GHashTable) selves = g_hash_table_new(NULL, NULL), by_self = g_hash_table_new(NULL, NULL),
                          quiet = g_hash_table_new(NULL, NULL);
    for (EACH_FUNCTION(function, module))
        g_hash_table_insert(selves, g_hash_table_lookup(functions, function), function);
    BodyReader reader = {g_array_sized_new(false, false, sizeof(TracedBody), unit->functions->len), by_self, quiet};
    g_array_set_clear_func(reader.bodies, body_clear);
    for (uint32_t i = 0; i < unit->functions->len; i++) {
        TracedBody body = {g_hash_table_lookup(selves, unit->functions->pdata[i]),
                           unit->functions->pdata[i],
                           i,
                           .sites = g_array_new(false, false, sizeof(Site)),
                           .candidates = g_ptr_array_new(),
                           .resumptions = g_ptr_array_new(),
                           .cleanup_calls = g_ptr_array_new()};
        g_array_set_clear_func(body.sites, site_clear);
        read_body(&body);
        g_array_append_val(reader.bodies, body);
        g_hash_table_insert(by_self, body.self, &g_array_index(reader.bodies, TracedBody, i));
    }
    for (guint i = 0; i < reader.bodies->len; i++) {
        classify_sites(&reader, &g_array_index(reader.bodies, TracedBody, i));
        list_calls(&g_array_index(reader.bodies, TracedBody, i), unit->trace->calls);
    }
    g_array_sort(unit->trace->calls, by_node);
    return reader.bodies;
}
