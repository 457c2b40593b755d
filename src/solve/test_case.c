#include "solve/test_case.h"

#include "solve/machine/inputs.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    const Machine *machine;
    Z3_model model;
    GArray *inputs;
    GString *declarations, *statements;
    GHashTable *variables; /* The name of the test's pointer to each object. */
    GHashTable *names;     /* Those that are taken. */
    GPtrArray *waiting;    /* Objects whose contents are still to be set. */
} TestWriter;

static void add_input(const TestWriter *writer, const char *name, InputKind kind, const char *value)
{
    g_array_append_vals(writer->inputs, &(Input){name, kind, value}, 1);
}

/* Octal, so that a digit may follow. Two question marks could start a trigraph. */
static char *escaped(const uint8_t *bytes, size_t count)
{
    GString *text = g_string_new("");
    for (size_t i = 0; i < count; i++) {
        if (!g_ascii_isprint(bytes[i]))
            g_string_append_printf(text, i + 1 < count && g_ascii_isdigit(bytes[i + 1]) ? "\\%03o" : "\\%o", bytes[i]);
        else
            g_string_append_printf(text, strchr("\"\\?", bytes[i]) ? "\\%c" : "%c", bytes[i]);
    }
    return g_string_free(text, false);
}

static int64_t as_signed(uint64_t bits, uint64_t size)
{
    return size && size < 8 && bits >> (8 * size - 1) ? (int64_t)bits - ((int64_t)1 << 8 * size) : (int64_t)bits;
}

typedef struct {
    char *shown, *code;
    InputKind kind;
} Literal;

static Literal real_literal(uint64_t bits, uint64_t size)
{
    float narrow = 0;
    double value = 0;
    memcpy(size == 4 ? (void *)&narrow : (void *)&value, &bits, size);
    value = size == 4 ? narrow : value;
    const char *sign = signbit(value) ? "-" : "";
    if (!isfinite(value))
        return (Literal){g_strconcat(sign, isnan(value) ? "NaN" : "infinity", NULL),
                         g_strconcat(sign, isnan(value) ? "__builtin_nan(\"\")" : "__builtin_inf()", NULL),
                         INPUT_OTHER};
    char *text = g_strdup_printf("%.17g", value);
    text = strpbrk(text, ".e") ? text : g_strconcat(text, ".0", NULL);
    return (Literal){text, text, INPUT_NUMBER};
}

static Literal literal_of(const Type *type, uint64_t bits)
{
    if (type && type->kind == TYPE_REAL)
        return real_literal(bits, type->size);
    if (!type || type->kind != TYPE_SIGNED) {
        char *text = g_strdup_printf("%" PRIu64, bits);
        return (Literal){text, bits > INT32_MAX ? g_strconcat(text, "u", NULL) : text, INPUT_NUMBER};
    }
    char *text = g_strdup_printf("%" PRId64, as_signed(bits, type->size));
    return (Literal){text, as_signed(bits, type->size) == INT64_MIN ? "(-9223372036854775807 - 1)" : text,
                     INPUT_NUMBER};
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

static const char *spelling_of(const Type *type)
{
    return strpbrk(type->spelling, "([") ? g_strdup_printf("__typeof__(%s)", type->spelling) : type->spelling;
}

static const char *variable_for(TestWriter *writer, Object *object)
{
    char *name = g_hash_table_lookup(writer->variables, object);
    if (name)
        return name;
    g_autoptr(GRegex) punctuation = g_regex_new("\\W+", G_REGEX_RAW, 0, NULL);
    name = g_regex_replace_literal(punctuation, object->name, -1, 0, "_", 0, NULL);
    /* A global variable that points at it has its name already. */
    for (bool is_taken = object->depth == 1 && !g_hash_table_remove(writer->names, name);
         is_taken || g_str_equal(name, "this") || !g_hash_table_add(writer->names, name); is_taken = false)
        name = g_strconcat(name, "_", NULL);
    uint64_t size = 0;
    is_number(object->size, &size);
    const char *type = *object->type->spelling ? spelling_of(object->type) : "unsigned char";
    g_string_append_printf(writer->declarations, "    %s *%s = FOOTPATH_NEW(%s, %" PRIu64 ");\n", type, name,
                           strchr(type, ',') ? g_strdup_printf("__typeof__(*%s)", name) : type,
                           *object->type->spelling ? size / object->type->size : size);
    g_hash_table_insert(writer->variables, object, name);
    g_ptr_array_add(writer->waiting, object);
    return name;
}

/* What a pointer that is an input points at. Its kind is INPUT_KIND_COUNT if the object's own inputs say it all. */
static Literal pointer_literal(TestWriter *writer, const Value *pointer, const char *expression)
{
    for (guint i = 0; pointer && pointer->targets && i < pointer->targets->len; i++) {
        const PointerTarget *target = &g_array_index(pointer->targets, PointerTarget, i);
        if (!model_holds(writer->model, target->when))
            continue;
        if (target->object->kind == OBJECT_STUB)
            return (Literal){"a function", "footpath_answer", INPUT_OTHER};
        const uint64_t offset = model_number(writer->model, target->offset);
        char *moved = offset ? g_strdup_printf(" + %" PRIu64, offset) : "";
        char *code = g_strconcat(variable_for(writer, target->object), moved, NULL);
        if (g_str_equal(target->object->name, expression))
            return (Literal){"", code, INPUT_KIND_COUNT};
        return (Literal){g_strconcat(target->object->name, moved, NULL), code, INPUT_OTHER};
    }
    return (Literal){"null", "0", INPUT_NULL};
}

/* Adds the leaf to the inputs, and returns the code for its value. */
static const char *leaf_value(TestWriter *writer, const Object *object, Leaf leaf)
{
    char *name = leaf_expression(object, object->name, leaf);
    const Literal literal =
        type_is_pointer(leaf.type)
            ? pointer_literal(writer, input_cell(object, leaf.offset), name)
            : literal_of(leaf.type, bits_at(writer, object, leaf.offset, leaf.type ? leaf.type->size : 1));
    if (literal.kind != INPUT_KIND_COUNT)
        add_input(writer,
                  leaf.is_named || !leaf.offset ? name
                                                : g_strdup_printf("%s, byte %" PRIu64, object->name, leaf.offset),
                  literal.kind, literal.shown);
    return literal.code;
}

static void set_leaf(TestWriter *writer, const Object *object, const char *variable, Leaf leaf)
{
    const char *value = leaf_value(writer, object, leaf);
    const bool is_global = variable == object->name;
    if (!is_global && g_str_equal(value, "0"))
        return;
    const Object shown = {.is_variable = is_global};
    leaf.path = object->is_variable && !is_global ? g_strconcat("[0]", leaf.path, NULL) : leaf.path;
    const uint64_t size = leaf.type ? leaf.type->size : 1;
    if (leaf.is_named) {
        const char *place = leaf_expression(&shown, variable, leaf);
        const bool needs_cast =
            g_str_equal(value, "footpath_answer") ||
            (type_is_pointer(leaf.type) && !g_str_equal(value, "0") && writer->machine->code->bitcode->is_cxx) ||
            (writer->machine->code->bitcode->is_cxx && leaf.type->kind <= TYPE_UNSIGNED &&
             !g_str_equal(leaf.type->spelling, "int"));
        g_string_append_printf(writer->statements, "    %s = %s%s;\n", place,
                               needs_cast ? g_strdup_printf("(__typeof__(%s))", place) : "", value);
    } else if (type_is_pointer(leaf.type)) {
        g_string_append_printf(writer->statements, "    *(void **)((char *)%s%s + %" PRIu64 ") = (void *)(%s);\n",
                               is_global ? "&" : "", variable, leaf.offset, value);
    } else {
        const uint64_t bits = bits_at(writer, object, leaf.offset, size);
        g_string_append_printf(
            writer->statements, "    __builtin_memcpy((char *)%s%s + %" PRIu64 ", \"%s\", %" PRIu64 ");\n",
            is_global ? "&" : "", variable, leaf.offset, escaped((const uint8_t *)&bits, size), size);
    }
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

static void set_string(TestWriter *writer, const Object *object, const char *variable, const GList *offsets)
{
    g_autofree uint8_t *bytes = g_malloc0(model_number(writer->model, object->size));
    size_t length = 0;
    for (; offsets; offsets = offsets->next) {
        const size_t offset = GPOINTER_TO_SIZE(offsets->data);
        bytes[offset] = (uint8_t)bits_at(writer, object, offset, 1);
        length = bytes[offset] ? offset + 1 : length;
    }
    add_input(writer, object->name, INPUT_STRING, escaped(bytes, length));
    if (length)
        g_string_append_printf(writer->statements, "    __builtin_memcpy(%s, \"%s\", %zu);\n", variable,
                               escaped(bytes, length), length);
}

static void set_contents(TestWriter *writer, const Object *object, const char *variable)
{
    g_autoptr(GList) offsets = offsets_read(writer, object);
    if (!object->is_variable && object->type->size == 1 && object->type->kind <= TYPE_UNSIGNED) {
        set_string(writer, object, variable, offsets);
        return;
    }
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
static const char *argument_for(TestWriter *writer, Object *parameter)
{
    const Type *type = parameter->type;
    if (type->kind == TYPE_OPAQUE || type->kind == TYPE_RECORD)
        return *type->spelling && type->kind == TYPE_RECORD ? g_strconcat("*", variable_for(writer, parameter), NULL)
                                                            : NULL;
    const char *value = leaf_value(writer, parameter, leaf_at(writer->machine, parameter, 0));
    if (!writer->machine->code->bitcode->is_cxx)
        return g_str_equal(value, "footpath_answer") ? "(void *)footpath_answer" : value;
    /* The cast picks one of several overloads. */
    if (!*type->spelling)
        return NULL;
    if (g_str_equal(type->spelling, "int") && !g_str_equal(value, "-2147483648"))
        return value;
    return g_strdup_printf(type->kind == TYPE_REFERENCE ? "(%s)*%s"
                           : strchr(value, ' ')         ? "(%s)(%s)"
                                                        : "(%s)%s",
                           type->spelling, value);
}

static char *call_of(TestWriter *writer, LLVMValueRef function, const GPtrArray *parameters)
{
    const Field *declared = code_declaration(writer->machine->code, function);
    bool is_callable = declared && *declared->name;
    const char *name = !is_callable ? "" : declared->name;
    GString *call = g_string_append(g_string_new(name), "(");
    for (guint i = 0; i < parameters->len; i++) {
        const char *argument = argument_for(writer, parameters->pdata[i]);
        is_callable &= argument != NULL;
        if (argument && g_str_equal(((const Object *)parameters->pdata[i])->name, "this"))
            g_string_prepend(call, g_strdup_printf("(%s).", argument));
        else if (argument)
            g_string_append_printf(call, "%s%s", call->str[call->len - 1] == '(' ? "" : ", ", argument);
    }
    return is_callable ? g_string_free(g_string_append(call, ")"), false) : NULL;
}

static void append_filling(const TestWriter *writer, GString *code, const char *call, const Filling *filling)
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
    g_string_append_printf(code, "    footpath_fill(%u, \"%s\", %" PRIu64 ");\n", filling->argument,
                           escaped(bytes, count), count);
}

static void add_answers(const TestWriter *writer)
{
    const GArray *answers = writer->machine->answers;
    for (guint i = 0, given = 0; i < answers->len; i++) {
        const Answer *answer = &g_array_index(answers, Answer, i);
        if (!model_holds(writer->model, answer->guard))
            continue;
        const char *name = g_strdup_printf("%s() #%u", answer->name, ++given);
        const unsigned size = answer->result ? (width_of(answer->result) + 7) / 8 : 1;
        const Literal result = literal_of(&(Type){.kind = TYPE_SIGNED, .size = size},
                                          answer->result ? model_number(writer->model, answer->result) : 0);
        const bool allocates = answer->block_bytes && model_number(writer->model, answer->result);
        if (answer->block_bytes)
            add_input(writer, name, allocates ? INPUT_OTHER : INPUT_NULL, allocates ? "a new block" : "null");
        else if (answer->result)
            add_input(writer, name, INPUT_NUMBER, result.shown);
        const char *code = allocates ? g_strdup_printf("(long)FOOTPATH_NEW(char, %" PRIu64 ")",
                                                       model_number(writer->model, answer->block_bytes))
                                     : result.code;
        g_string_append_printf(writer->statements, "    footpath_expect(%s); /* from %s */\n", code,
                               g_strdelimit(g_strdup(answer->name), "/", ' '));
        for (guint j = 0; j < answer->fillings->len; j++)
            append_filling(writer, writer->statements, name, &g_array_index(answer->fillings, Filling, j));
    }
}

void describe_witness(SolverResult *solved, const Machine *machine, LLVMValueRef function, const GPtrArray *parameters,
                      Z3_model model)
{
    TestWriter writer = {machine,
                         model,
                         solved->inputs,
                         g_string_new(""),
                         g_string_new(""),
                         g_hash_table_new(NULL, NULL),
                         g_hash_table_new(g_str_hash, g_str_equal),
                         g_ptr_array_new()};
    for (guint i = 0; i < parameters->len; i++)
        if (type_is_pointer(((const Object *)parameters->pdata[i])->type))
            g_hash_table_add(writer.names, (void *)((const Object *)parameters->pdata[i])->name);
    const char *call = call_of(&writer, function, parameters);
    for (guint i = 0; i < machine->objects->len; i++) {
        const Object *object = machine->objects->pdata[i];
        if (object->is_variable && !g_ptr_array_find((GPtrArray *)parameters, object, NULL))
            set_contents(&writer, object, object->name);
    }
    for (guint i = 0; i < writer.waiting->len; i++)
        set_contents(&writer, writer.waiting->pdata[i],
                     g_hash_table_lookup(writer.variables, writer.waiting->pdata[i]));
    add_answers(&writer);
    if (!call && !*solved->reason)
        solved->reason = "a test cannot call its function";
    if (!*solved->reason)
        solved->test = g_strdup_printf("%s%s    %s;\n", writer.declarations->str, writer.statements->str, call);
}
