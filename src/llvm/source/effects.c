#include "llvm/source/effects.h"

#include "llvm/source/idioms.h"

enum { LONGEST_CHAIN = 12, LOCATION_BITS = 24 };

/* Where a pointer points. */
typedef struct {
    uint32_t location;
    uint16_t root;
    bool varies, is_private;
} Pointee;

typedef struct {
    const SourceGraph *source;
    GArray *effects;
    GHashTable *roots;     /* By a local, a call or a parameter. */
    GHashTable *variables; /* By a local that holds a pointer: its Pointee. */
    NodeId node;
} EffectReader;

/* LLVM numbers a name that is taken, differently in each unit. */
static uint32_t location_named(const char *name, uint64_t part)
{
    size_t length = strlen(name);
    while (length && (g_ascii_isdigit(name[length - 1]) || name[length - 1] == '.'))
        length--;
    return (uint32_t)((source_hash(name, part ? length : strlen(name)) + part) % ((1 << LOCATION_BITS) - 1)) + 1;
}

static void add_effect(const EffectReader *reader, EffectKind kind, Pointee pointee, NodeId node, unsigned argument)
{
    g_array_append_vals(
        reader->effects,
        &(MemoryEffect){node, pointee.location, pointee.root, (uint8_t)kind, argument & 127, pointee.varies}, 1);
}

static bool is_only_touched(LLVMValueRef address)
{
    for (LLVMUseRef use = LLVMGetFirstUse(address); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        const bool touches = LLVMIsALoadInst(user) || (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != address) ||
                             LLVMIsAIntrinsicInst(user);
        if (LLVMIsAGetElementPtrInst(user) ? !is_only_touched(user) : !touches)
            return false;
    }
    return true;
}

/* A local that no other function can reach has none. */
static uint16_t root_of(const EffectReader *reader, LLVMValueRef value)
{
    void *known = NULL;
    if (g_hash_table_lookup_extended(reader->roots, value, NULL, &known))
        return (uint16_t)GPOINTER_TO_UINT(known);
    const NodeId site = source_graph_site(reader->source, value);
    const unsigned number = ROOT_FIRST_OWN + g_hash_table_size(reader->roots) % (ROOT_IS_RESULT - ROOT_FIRST_OWN);
    const unsigned root = LLVMIsAAllocaInst(value) ? (is_only_touched(value) ? ROOT_UNKNOWN : number)
                          : site == NO_NODE        ? ROOT_UNKNOWN
                                                   : ROOT_IS_RESULT | number;
    g_hash_table_insert(reader->roots, value, GUINT_TO_POINTER(root));
    if (root & ROOT_IS_RESULT)
        add_effect(reader, EFFECT_RECEIVES, (Pointee){.root = (uint16_t)root}, site, 0);
    return (uint16_t)root;
}

static Pointee pointee_of(const EffectReader *reader, LLVMValueRef pointer, unsigned depth);

static Pointee element_of(const EffectReader *reader, LLVMValueRef address, unsigned depth)
{
    Pointee pointee = pointee_of(reader, LLVMGetOperand(address, 0), depth + 1);
    LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
    pointee.varies |= !is_fixed_offset(address);
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMGetStructName(type) && LLVMGetNumOperands(address) > 2)
        pointee.location = location_named(LLVMGetStructName(type), constant_operand(address, 2) + 1);
    return pointee;
}

static Pointee pointee_of(const EffectReader *reader, LLVMValueRef pointer, unsigned depth)
{
    if (depth == LONGEST_CHAIN)
        return (Pointee){0};
    if (opcode_of(pointer) == LLVMGetElementPtr)
        return element_of(reader, pointer, depth);
    if (LLVMIsAPHINode(pointer) || g_str_has_prefix(callee_name(pointer), "llvm.threadlocal.address"))
        return pointee_of(reader, LLVMGetOperand(pointer, 0), depth + 1);
    if (LLVMIsAGlobalVariable(pointer))
        return (Pointee){location_named(name_of(pointer), 0), ROOT_GLOBAL, .is_private = LLVMIsGlobalConstant(pointer)};
    if (!LLVMIsALoadInst(pointer)) {
        const uint16_t root = root_of(reader, pointer);
        const bool is_accessor = callee_of(pointer) && !is_defined_elsewhere(callee_of(pointer));
        return (Pointee){is_accessor ? location_named(callee_name(pointer), 0) : 0, root,
                         .is_private = LLVMIsAConstant(pointer) || (LLVMIsAAllocaInst(pointer) && !root)};
    }
    const Pointee *held = g_hash_table_lookup(reader->variables, LLVMGetOperand(pointer, 0));
    if (held)
        return *held;
    const Pointee holder = pointee_of(reader, LLVMGetOperand(pointer, 0), depth + 1);
    return (Pointee){holder.location ? location_named("*", holder.location) : 0, .varies = holder.varies};
}

static void add_access(const EffectReader *reader, EffectKind kind, LLVMValueRef address, bool is_range)
{
    Pointee pointee = pointee_of(reader, address, 0);
    pointee.varies |= is_range;
    if (!pointee.is_private && (pointee.location || pointee.root))
        add_effect(reader, kind, pointee, reader->node, 0);
}

static bool is_pointer(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

static bool is_set_twice(LLVMValueRef variable)
{
    unsigned stores = 0;
    for (LLVMUseRef use = LLVMGetFirstUse(variable); use && stores < 2; use = LLVMGetNextUse(use))
        stores +=
            LLVMIsAStoreInst(LLVMGetUser(use)) && !LLVMIsAConstantPointerNull(LLVMGetOperand(LLVMGetUser(use), 0));
    return stores > 1;
}

/* A variable is taken to point where it last did in the order of the source. */
static void take_store(const EffectReader *reader, LLVMValueRef value, LLVMValueRef address)
{
    add_access(reader, EFFECT_WRITES, address, false);
    if (!LLVMIsAAllocaInst(address) || !is_pointer(value) || LLVMIsAConstantPointerNull(value))
        return;
    Pointee pointee = pointee_of(reader, value, 0);
    pointee.varies |= g_hash_table_contains(reader->variables, address) || is_set_twice(address);
    g_hash_table_insert(reader->variables, address, g_memdup2(&pointee, sizeof pointee));
}

/* The C library's functions write through their first pointer, if at all. */
static void take_library_call(const EffectReader *reader, LLVMValueRef call)
{
    const bool writes = LLVMIsAMemIntrinsic(call) ||
                        IS_ONE_OF(callee_name(call), "memcpy", "memmove", "memset", "strcpy", "strncpy", "strcat");
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (is_pointer(LLVMGetOperand(call, i)))
            add_access(reader, writes && !i ? EFFECT_WRITES : EFFECT_READS, LLVMGetOperand(call, i), true);
}

static void take_call(const EffectReader *reader, LLVMValueRef call, NodeId site)
{
    for (unsigned i = 0; i < MIN(LLVMGetNumArgOperands(call), ROOT_FIRST_OWN - ROOT_FIRST_PARAMETER); i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        const Pointee pointee = is_pointer(argument) ? pointee_of(reader, argument, 0) : (Pointee){.is_private = true};
        if (!pointee.is_private && (pointee.location || pointee.varies || pointee.root != ROOT_FIRST_PARAMETER + i))
            add_effect(reader, EFFECT_PASSES, pointee, site, i);
    }
}

static void take_instruction(EffectReader *reader, LLVMValueRef instruction)
{
    const NodeId site = is_call(instruction) ? source_graph_site(reader->source, instruction) : NO_NODE;
    const char *callee = callee_name(instruction);
    if (LLVMIsALoadInst(instruction))
        add_access(reader, EFFECT_READS, LLVMGetOperand(instruction, 0), false);
    else if (LLVMIsAStoreInst(instruction))
        take_store(reader, LLVMGetOperand(instruction, 0), LLVMGetOperand(instruction, 1));
    else if (LLVMIsAMemIntrinsic(instruction) ||
             ((g_str_has_prefix(callee, "mem") || g_str_has_prefix(callee, "str")) &&
              shim_is_library_function(callee_of(instruction))))
        take_library_call(reader, instruction);
    else if (site != NO_NODE && is_call_site(instruction))
        take_call(reader, instruction, site);
    reader->node = site == NO_NODE ? reader->node : site;
}

static int by_node(const void *left, const void *right)
{
    const MemoryEffect *first = left, *second = right;
    return first->node == second->node ? memcmp(first, second, sizeof *first) : COMPARE(first->node, second->node);
}

void effects_describe(LLVMValueRef function, const SourceGraph *source)
{
    g_autoptr(GHashTable) roots = g_hash_table_new(NULL, NULL),
                          variables = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    EffectReader reader = {source, g_array_new(false, false, sizeof(MemoryEffect)), roots, variables, 0};
    for (unsigned i = 0; i < MIN(LLVMCountParams(function), ROOT_FIRST_OWN - ROOT_FIRST_PARAMETER); i++)
        g_hash_table_insert(roots, LLVMGetParam(function, i), GUINT_TO_POINTER(ROOT_FIRST_PARAMETER + i));
    for (EACH_BLOCK(block, function))
        for (EACH_INSTRUCTION(instruction, block))
            take_instruction(&reader, instruction);
    g_array_sort(reader.effects, by_node);
    MemoryEffect *all = (MemoryEffect *)reader.effects->data;
    uint32_t count = 0;
    for (guint i = 0; i < reader.effects->len; i++)
        if (!count || by_node(&all[count - 1], &all[i]))
            all[count++] = all[i];
    source->function->has_effects = true;
    source->function->effect_count = count;
    source->function->effects = (MemoryEffect *)g_array_free(reader.effects, false);
}
