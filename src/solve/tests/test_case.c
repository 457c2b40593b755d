#include "solve/tests/test_case.h"

#include "solve/machine/inputs.h"
#include "solve/tests/draft.h"
#include "solve/tests/literals.h"
#include "solve/tests/releasers.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_OBSERVED = 24 };

/* How a test holds an object. */
typedef struct {
    const char *name;
    bool is_single; /* It is a variable of the object's type, and no array or pointer. */
    bool is_gone;   /* The call frees it. */
    const Type *type;
} Variable;

typedef struct {
    const Machine *machine;
    Z3_model model;
    GArray *inputs;
    Draft draft;
    GHashTable *variables; /* By Object. */
    GPtrArray *waiting;    /* Objects whose contents are to be set. */
    const char *obstacle;  /* Why there can be no test. */
} TestWriter;

static void add_input(const TestWriter *writer, const char *name, InputKind kind, const char *value)
{
    g_array_append_vals(writer->inputs, &(Input){name, kind, value}, 1);
}

typedef struct {
    const char *shown, *code;
    InputKind kind;
} Literal;

static Literal number_literal(TestWriter *writer, const Type *type, uint64_t bits, bool is_exact)
{
    static const Type byte = {TYPE_UNSIGNED, 1, "unsigned char", 0, NULL, 0};
    type = type ? type : &byte;
    const char *code = number_code(writer->machine->code, type, bits, is_exact);
    if (type->fields && type->fields->len && !enumerator_of(type, bits))
        draft_add(&writer->draft, DRAFT_UNFAIR, "%s", "");
    if (type->kind != TYPE_REAL)
        return (Literal){type->kind == TYPE_SIGNED ? g_strdup_printf("%" PRId64, as_signed(bits, type->size))
                                                   : g_strdup_printf("%" PRIu64, bits),
                         code, INPUT_NUMBER};
    const double value = real_of(bits, type->size);
    if (isfinite(value))
        return (Literal){real_text(value, false), code, INPUT_NUMBER};
    return (Literal){g_strconcat(signbit(value) ? "-" : "", isnan(value) ? "NaN" : "infinity", NULL), code,
                     INPUT_OTHER};
}

static uint64_t bits_at(const TestWriter *writer, const Object *object, uint64_t offset, uint64_t size)
{
    uint64_t bits = 0;
    for (uint64_t i = 0; i < size; i++) {
        const Value *byte = input_cell(object, offset + i);
        bits |= byte ? model_number(writer->model, byte->bits) << 8 * i : 0;
    }
    return bits;
}

static int compare_offsets(const void *left, const void *right)
{
    return COMPARE(GPOINTER_TO_SIZE(left), GPOINTER_TO_SIZE(right));
}

/* The offsets of the bytes that this call reads before it writes them, in order. */
static GList *offsets_read(const TestWriter *writer, const Object *object)
{
    g_autoptr(GHashTable) offsets = g_hash_table_new(NULL, NULL);
    const uint64_t size = model_number(writer->model, object->size);
    for (guint i = 0; i < object->reads->len; i++) {
        const Read *read = &g_array_index(object->reads, Read, i);
        const uint64_t first =
            model_holds(writer->model, read->guard) ? model_number(writer->model, read->offset) : size;
        for (uint64_t offset = first; offset < size && offset - first < read->size; offset++)
            g_hash_table_add(offsets, GSIZE_TO_POINTER(offset));
    }
    return g_list_sort(g_hash_table_get_keys(offsets), compare_offsets);
}

/* Past the last byte that this call writes; 0 if it writes none. An unknown callee's writes count if they `may`. */
static uint64_t end_of_writes(const TestWriter *writer, const Object *object, bool may)
{
    uint64_t end = 0;
    for (const Write *write = (const Write *)object->writes->data;
         write < (const Write *)object->writes->data + object->writes->len; write++)
        if (model_holds(writer->model, write->guard->term) && model_holds(writer->model, write->when) &&
            (may || write->count))
            end = MAX(end, !write->count ? UINT32_MAX
                                         : model_number(writer->model, write->offset) +
                                               model_number(writer->model, write->count));
    return end;
}

static bool is_text(const Object *object)
{
    return !object->is_variable && object->type->size == 1 && object->type->kind <= TYPE_UNSIGNED;
}

static char *text_of(const TestWriter *writer, const Object *object, size_t *length)
{
    g_autoptr(GList) offsets = offsets_read(writer, object);
    g_autofree uint8_t *bytes = g_malloc0(model_number(writer->model, object->size));
    *length = 0;
    for (const GList *link = offsets; link; link = link->next) {
        const size_t offset = GPOINTER_TO_SIZE(link->data);
        bytes[offset] = (uint8_t)bits_at(writer, object, offset, 1);
        *length = bytes[offset] ? offset + 1 : *length;
    }
    return escaped(bytes, *length);
}

static void declare(TestWriter *writer, const Object *object, Variable *variable)
{
    const Type *type = object->type;
    const Code *code = writer->machine->code;
    g_autoptr(GList) offsets = offsets_read(writer, object);
    const uint64_t size = model_number(writer->model, object->size),
                   used = MAX(end_of_writes(writer, object, true),
                              offsets ? GPOINTER_TO_SIZE(g_list_last(offsets)->data) + 1 : 1),
                   count = is_text(object) ? size : (MIN(used, size) + type->size - 1) / type->size;
    size_t length = 0;
    const char *text = is_text(object) ? text_of(writer, object, &length) : NULL;
    variable->is_gone = model_holds(writer->model, object->freed);
    if (variable->is_gone || !*type->spelling) {
        const char *pointer =
            *type->spelling && !strpbrk(type->spelling, "([") ? declarator(type->spelling, "*") : "unsigned char *";
        const char *call =
            g_strdup_printf("calloc(%" PRIu64 ", sizeof *%s)", *type->spelling ? count : size, variable->name);
        draft_add(&writer->draft, DRAFT_DECLARATION, "%s = %s;", declarator(pointer, variable->name),
                  cast_code(code, pointer, call));
        if (length)
            draft_add(&writer->draft, DRAFT_STATEMENT, "memcpy(%s, \"%s\", %zu);", variable->name, text, length);
        variable->type = NULL;
        return;
    }
    variable->is_single = count == 1 && !text;
    const Type array = {TYPE_ARRAY, count * type->size,
                        "",         (uint32_t)(type - (const Type *)code->bitcode->declarations->types->data),
                        NULL,       0};
    variable->type = variable->is_single ? type : type->traits ? g_memdup2(&array, sizeof array) : NULL;
    const char *name = variable->is_single
                           ? variable->name
                           : g_strdup_printf("%s[%" PRIu64 "]", variable->name, count + (text && length == count));
    const char *value = text                                                  ? g_strdup_printf("\"%s\"", text)
                        : !variable->is_single || type->kind > TYPE_REFERENCE ? "{}"
                        : type_is_pointer(type)                               ? null_code(code)
                                                                              : number_code(code, type, 0, false);
    draft_add(&writer->draft, DRAFT_DECLARATION, "%s = %s;", declarator(type->spelling, name), value);
}

#define NEEDS_OBJECT "it needs an object that only its own methods can set up"

static const Variable *variable_for(TestWriter *writer, Object *object)
{
    Variable *variable = g_hash_table_lookup(writer->variables, object);
    if (variable)
        return variable;
    const Type *type = object->type;
    if (type->kind == TYPE_OPAQUE ||
        (type->kind == TYPE_RECORD && type->traits && !(type->traits & (TRAIT_PLAIN | TRAIT_ZEROABLE))))
        writer->obstacle = NEEDS_OBJECT;
    const char *scope = strrchr(type->spelling, ':');
    variable = g_new0(Variable, 1);
    variable->name = draft_name(&writer->draft, !g_str_equal(object->name, "this") ? object->name
                                                : scope                            ? scope
                                                                                   : type->spelling);
    declare(writer, object, variable);
    g_hash_table_insert(writer->variables, object, variable);
    g_ptr_array_add(writer->waiting, object);
    return variable;
}

static const char *fake_for(TestWriter *writer, const Type *type, const char *expression)
{
    const char *last = expression + strlen(expression);
    while (last > expression && (g_ascii_isalnum(last[-1]) || last[-1] == '_'))
        last--;
    const char *name = g_strdup_printf("fake_%s", *last ? last : "function");
    draft_add(&writer->draft, DRAFT_FAKE, "%s\t%s", name, type->spelling);
    return name;
}

/* What a pointer that is an input points at. Its kind is INPUT_KIND_COUNT if the object's own inputs say it all. */
static Literal pointer_literal(TestWriter *writer, const Type *type, const Value *pointer, const char *expression)
{
    for (guint i = 0; pointer && pointer->targets && i < pointer->targets->len; i++) {
        const PointerTarget *target = &g_array_index(pointer->targets, PointerTarget, i);
        if (!model_holds(writer->model, target->when))
            continue;
        if (target->object->kind == OBJECT_STUB)
            return (Literal){"a function", fake_for(writer, type, target->object->name), INPUT_OTHER};
        const uint64_t offset = model_number(writer->model, target->offset);
        const Variable *variable = variable_for(writer, target->object);
        const char *moved = offset ? g_strdup_printf(" + %" PRIu64, offset) : "",
                   *code = g_strconcat(variable->is_single ? "&" : "", variable->name, moved, NULL);
        const Type *element = declared_type(writer->machine->code->bitcode->declarations, type->element);
        if (type->kind == TYPE_REFERENCE)
            code = g_strconcat(variable->is_single ? "" : "*", variable->name, NULL);
        else if (element->spelling != target->object->type->spelling && !strstr(type->spelling, "void") &&
                 *type->spelling)
            code = reinterpret_code(writer->machine->code, type->spelling, code);
        if (g_str_equal(target->object->name, expression))
            return (Literal){"", code, INPUT_KIND_COUNT};
        return (Literal){g_strconcat(target->object->name, moved, NULL), code, INPUT_OTHER};
    }
    return (Literal){"null", null_code(writer->machine->code), INPUT_NULL};
}

/* Adds the leaf to the inputs. */
static Literal leaf_value(TestWriter *writer, const Object *object, Leaf leaf, bool is_exact)
{
    char *name = leaf_expression(object, object->name, leaf);
    const Literal literal =
        type_is_pointer(leaf.type)
            ? pointer_literal(writer, leaf.type, input_cell(object, leaf.offset), name)
            : number_literal(writer, leaf.type, bits_at(writer, object, leaf.offset, leaf.type ? leaf.type->size : 1),
                             is_exact);
    if (literal.kind != INPUT_KIND_COUNT)
        add_input(writer,
                  leaf.is_named || !leaf.offset ? name
                                                : g_strdup_printf("%s, byte %" PRIu64, object->name, leaf.offset),
                  literal.kind, literal.shown);
    return literal;
}

/* `variable` is null for a global. */
static void set_leaf(TestWriter *writer, const Object *object, const Variable *variable, Leaf leaf)
{
    const Code *code = writer->machine->code;
    const Literal value = leaf_value(writer, object, leaf, false);
    const uint64_t size = leaf.type ? leaf.type->size : 1, bits = type_is_pointer(leaf.type)
                                                                      ? value.kind != INPUT_NULL
                                                                      : bits_at(writer, object, leaf.offset, size);
    if (variable && !bits)
        return;
    const char *name = variable ? variable->name : object->name;
    const bool is_single = !variable || variable->is_single;
    if (leaf.is_named) {
        leaf.path += is_single && !object->is_variable ? strlen("[0]") : 0;
        draft_add(&writer->draft, DRAFT_STATEMENT, "%s = %s;",
                  leaf_expression(&(Object){.is_variable = is_single}, name, leaf), value.code);
        return;
    }
    if (code->bitcode->is_cxx && object->type->kind == TYPE_RECORD && !(object->type->traits & TRAIT_PLAIN))
        writer->obstacle = NEEDS_OBJECT;
    const char *start = reinterpret_code(code, "char *", g_strconcat(is_single ? "&" : "", name, NULL));
    if (type_is_pointer(leaf.type))
        draft_add(&writer->draft, DRAFT_STATEMENT,
                  "{ const void *pointer = %s; memcpy(%s + %" PRIu64 ", &pointer, sizeof pointer); }", value.code,
                  start, leaf.offset);
    else
        draft_add(&writer->draft, DRAFT_STATEMENT, "memcpy(%s + %" PRIu64 ", \"%s\", %" PRIu64 ");", start, leaf.offset,
                  escaped((const uint8_t *)&bits, size), size);
}

static void set_contents(TestWriter *writer, const Object *object, const Variable *variable)
{
    size_t length = 0;
    if (is_text(object)) {
        add_input(writer, object->name, INPUT_STRING, text_of(writer, object, &length));
        return;
    }
    g_autoptr(GList) offsets = offsets_read(writer, object);
    if (!offsets && !object->is_variable)
        add_input(writer, object->name, INPUT_OTHER, "not null");
    uint64_t end = 0;
    for (const GList *offset = offsets; offset; offset = offset->next) {
        const Leaf leaf = leaf_at(writer->machine, object, GPOINTER_TO_SIZE(offset->data));
        if (GPOINTER_TO_SIZE(offset->data) < end || (leaf.type && leaf.type->kind == TYPE_OPAQUE))
            continue;
        end = leaf.offset + (leaf.type ? leaf.type->size : 1);
        set_leaf(writer, object, variable, leaf);
    }
}

/* Returns null if a test cannot pass it. */
static const char *argument_for(TestWriter *writer, Object *parameter, bool is_overloaded)
{
    const Type *type = parameter->type;
    if (type->kind == TYPE_OPAQUE || type->kind == TYPE_RECORD)
        return *type->spelling && type->kind == TYPE_RECORD ? variable_for(writer, parameter)->name : NULL;
    const char *value = leaf_value(writer, parameter, leaf_at(writer->machine, parameter, 0), is_overloaded).code;
    if (!*type->spelling && writer->machine->code->bitcode->is_cxx)
        return NULL;
    return is_overloaded && type_is_pointer(type) ? cast_code(writer->machine->code, type->spelling, value) : value;
}

static char *call_of(TestWriter *writer, const Field *declared, const Type *signature, const GPtrArray *parameters)
{
    bool is_callable = declared && *declared->name;
    const char *object = NULL;
    GString *arguments = g_string_new("");
    for (guint i = 0; i < parameters->len; i++) {
        const bool is_this = g_str_equal(((const Object *)parameters->pdata[i])->name, "this");
        const bool is_overloaded =
            writer->machine->code->bitcode->is_cxx && (signature->traits & TRAIT_OVERLOADED || !signature->traits);
        const char *argument = argument_for(writer, parameters->pdata[i], is_overloaded && !is_this);
        is_callable &= argument != NULL;
        if (argument && is_this)
            object =
                is_overloaded && signature->traits & TRAIT_CONST
                    ? cast_code(writer->machine->code,
                                g_strconcat("const ", ((const Object *)parameters->pdata[i])->type->spelling, NULL),
                                argument)
                    : argument;
        else if (argument)
            g_string_append_printf(arguments, "%s%s", arguments->len ? ", " : "", argument);
    }
    return is_callable ? call_code(declared->name, object, arguments->str) : NULL;
}

static void add_filling(TestWriter *writer, const char *call, const Filling *filling)
{
    const uint64_t count = model_number(writer->model, filling->count);
    uint8_t *bytes = g_malloc0(count + sizeof(uint64_t));
    for (unsigned i = 0; i < count; i++)
        bytes[i] = (uint8_t)model_number(writer->model, slice(filling->bytes, 8 * i, 8));
    const char *name = g_strdup_printf("%s, into argument %u", call, filling->argument + 1);
    if (count && filling->is_number)
        add_input(writer, name, INPUT_NUMBER,
                  g_strdup_printf("%" PRId64, as_signed(model_number(writer->model, filling->bytes), count)));
    else if (count)
        add_input(writer, name, INPUT_STRING, escaped(bytes, count));
    draft_add(&writer->draft, DRAFT_STATEMENT, "will_write(%u, \"%s\", %" PRIu64 ");", filling->argument,
              escaped(bytes, count), count);
}

static void add_answers(TestWriter *writer)
{
    const GArray *answers = writer->machine->answers;
    for (guint i = 0, given = 0; i < answers->len; i++) {
        const Answer *answer = &g_array_index(answers, Answer, i);
        if (!model_holds(writer->model, answer->guard))
            continue;
        const char *name = g_strdup_printf("%s() #%u", answer->name, ++given);
        const unsigned size = answer->result ? (width_of(answer->result) + 7) / 8 : 1;
        const Literal result = number_literal(writer, &(Type){.kind = TYPE_SIGNED, .size = size, .spelling = ""},
                                              answer->result ? model_number(writer->model, answer->result) : 0, false);
        const bool allocates = answer->block_bytes && model_number(writer->model, answer->result);
        if (answer->block_bytes)
            add_input(writer, name, allocates ? INPUT_OTHER : INPUT_NULL, allocates ? "a new block" : "null");
        else if (answer->result)
            add_input(writer, name, INPUT_NUMBER, result.shown);
        const char *call =
            allocates ? g_strdup_printf("will_allocate(%" PRIu64 ")", model_number(writer->model, answer->block_bytes))
                      : g_strdup_printf("will_return(%s)", result.code);
        draft_add(&writer->draft, DRAFT_STATEMENT, "%s; /* from %s */", call,
                  g_strdelimit(g_strdup(answer->name), "/", ' '));
        for (guint j = 0; j < answer->fillings->len; j++)
            add_filling(writer, name, &g_array_index(answer->fillings, Filling, j));
    }
}

/* Returns the statements that put the globals back, so that the next test finds them as they were. */
static GPtrArray *set_globals(TestWriter *writer, const GPtrArray *parameters, GPtrArray *used)
{
    GPtrArray *restoring = g_ptr_array_new();
    for (guint i = 0; i < writer->machine->objects->len; i++) {
        Object *object = writer->machine->objects->pdata[i];
        if (!object->is_variable || g_ptr_array_find((GPtrArray *)parameters, object, NULL) ||
            (!offsets_read(writer, object) && !end_of_writes(writer, object, false)))
            continue;
        const char *saved = draft_name(&writer->draft, g_strconcat("saved_", object->name, NULL));
        const bool is_array = object->type->kind == TYPE_ARRAY;
        draft_add(&writer->draft, DRAFT_DECLARATION, is_array ? "unsigned char %s[sizeof %s];" : "%s = %s;",
                  is_array ? saved
                           : declarator(*object->type->spelling ? object->type->spelling
                                                                : g_strdup_printf("__typeof__(%s)", object->name),
                                        saved),
                  object->name);
        if (is_array)
            draft_add(&writer->draft, DRAFT_STATEMENT, "memcpy(%s, %s, sizeof %s);", saved, object->name, saved);
        g_ptr_array_add(restoring, is_array ? g_strdup_printf("memcpy(%s, %s, sizeof %s);", object->name, saved, saved)
                                            : g_strdup_printf("%s = %s;", object->name, saved));
        g_ptr_array_add(used, object);
        set_contents(writer, object, NULL);
    }
    return restoring;
}

static void observe_objects(TestWriter *writer, DraftKind kind, const GPtrArray *globals)
{
    const Declarations *types = writer->machine->code->bitcode->declarations;
    for (guint i = 0; i < writer->waiting->len + globals->len; i++) {
        const Object *object = i < globals->len ? globals->pdata[i] : writer->waiting->pdata[i - globals->len];
        const Variable *variable = g_hash_table_lookup(writer->variables, object);
        if ((!variable || variable->type) && end_of_writes(writer, object, true))
            draft_observe(
                &writer->draft, kind,
                (Observable){types, variable ? variable->type : object->type, variable ? variable->name : object->name},
                4 * MOST_OBSERVED);
    }
}

/* Returns the name of the result, or null. */
static const char *add_call(TestWriter *writer, const char *call, const Type *signature)
{
    const Declarations *types = writer->machine->code->bitcode->declarations;
    const Type *result = declared_type(types, signature->element);
    if (!signature->traits || signature->traits & TRAIT_VOID || !*result->spelling) {
        draft_add(&writer->draft, DRAFT_STATEMENT, signature->traits & TRAIT_VOID ? "%s;" : "(void)%s;", call);
        return NULL;
    }
    const char *name = draft_name(&writer->draft, "result");
    draft_add(&writer->draft, DRAFT_RESULT, "%s\t%s\t%s",
              result->traits & TRAIT_STRING ? "std::string" : result->spelling, name, call);
    for (guint i = 0; result->kind == TYPE_POINTER && i < writer->waiting->len; i++) {
        const Variable *variable = g_hash_table_lookup(writer->variables, writer->waiting->pdata[i]);
        if (!variable->is_gone &&
            ((const Object *)writer->waiting->pdata[i])->type == declared_type(types, result->element))
            draft_add(&writer->draft, DRAFT_ASSERTION, "%c\t1\t%s == %s%s\t", OBSERVED_TRUTH, name,
                      variable->is_single ? "&" : "", variable->name);
    }
    draft_observe(&writer->draft, DRAFT_ASSERTION, (Observable){types, result, name}, MOST_OBSERVED);
    return result->kind == TYPE_POINTER ? name : NULL;
}

void describe_witness(SolverResult *solved, const Machine *machine, LLVMValueRef function, const GPtrArray *parameters,
                      Z3_model model)
{
    TestWriter writer = {
        machine,           model, solved->inputs, draft_new(machine->code), g_hash_table_new(NULL, NULL),
        g_ptr_array_new(), NULL};
    const Field *declared = code_declaration(machine->code, function);
    const Type *signature = declared_type(machine->code->bitcode->declarations, declared ? declared->type : UINT32_MAX);
    const char *call = call_of(&writer, declared, signature, parameters);
    g_autoptr(GPtrArray) globals = g_ptr_array_new(), restoring = set_globals(&writer, parameters, globals);
    for (guint i = 0; i < writer.waiting->len; i++)
        set_contents(&writer, writer.waiting->pdata[i],
                     g_hash_table_lookup(writer.variables, writer.waiting->pdata[i]));
    add_answers(&writer);
    if (!*solved->reason && (!call || writer.obstacle))
        solved->reason = call ? writer.obstacle : "a test cannot call its function";
    if (*solved->reason)
        return;
    /* The callers of a static function see to it that its structs make sense. */
    bool has_struct = false;
    for (guint i = 0; i < writer.waiting->len; i++)
        has_struct |= ((const Object *)writer.waiting->pdata[i])->type->kind == TYPE_RECORD;
    if (model_holds(model, machine->calls_blindly) || (has_struct && LLVMGetLinkage(function) == LLVMInternalLinkage))
        draft_add(&writer.draft, DRAFT_UNFAIR, "%s", "");
    observe_objects(&writer, DRAFT_BASELINE, globals);
    const char *pointer = add_call(&writer, call, signature);
    observe_objects(&writer, DRAFT_CHANGE, globals);
    for (guint i = 0; i < restoring->len; i++)
        draft_add(&writer.draft, DRAFT_STATEMENT, "%s", (const char *)restoring->pdata[i]);
    if (pointer)
        draft_add_releases(&writer.draft, declared_type(machine->code->bitcode->declarations, signature->element),
                           pointer);
    solved->test = draft_text(&writer.draft);
}
