#include "solve/tests/draft.h"

#include "base/keywords.h"

enum { DEEPEST_OBSERVED = 2, MOST_ELEMENTS = 4 };

Draft draft_new(const Code *code)
{
    return (Draft){code, g_string_new(""), g_string_new(""), g_hash_table_new(g_str_hash, g_str_equal)};
}

void draft_add(Draft *draft, DraftKind kind, const char *format, ...)
{
    GString *text = kind == DRAFT_DECLARATION ? draft->declarations : draft->rest;
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(g_string_append_c(text, (char)kind), format, arguments);
    g_string_append_c(text, '\n');
    va_end(arguments);
}

char *draft_text(const Draft *draft)
{
    return g_strconcat(draft->declarations->str, draft->rest->str, NULL);
}

const char *draft_name(Draft *draft, const char *wish)
{
    GString *stem = g_string_new("");
    for (const char *at = wish; *at; at++) {
        const bool starts_word =
            at > wish && g_ascii_isupper(*at) && (g_ascii_islower(at[-1]) || g_ascii_islower(at[1]));
        if ((starts_word || !g_ascii_isalnum(*at)) && stem->len && stem->str[stem->len - 1] != '_')
            g_string_append_c(stem, '_');
        if (g_ascii_isalpha(*at) || (g_ascii_isdigit(*at) && stem->len))
            g_string_append_c(stem, g_ascii_tolower(*at));
    }
    if (stem->len && stem->str[stem->len - 1] == '_')
        g_string_truncate(stem, stem->len - 1);
    if (!stem->len ||
        IS_ONE_OF(stem->str, "this", "new", "delete", "class", "template", "default", "int", "char", "bool", "long",
                  "double", "float", "operator", "union", "struct", "enum", "namespace", "case", "switch", "signed",
                  "unsigned", "short", "void", "auto", "register", "private", "public"))
        g_string_assign(stem, "object");
    for (guint number = 1;; number++) {
        char *name = number > 1 ? g_strdup_printf("%s%u", stem->str, number) : stem->str;
        if (!LLVMGetNamedGlobal(draft->code->module, name) && !LLVMGetNamedFunction(draft->code->module, name) &&
            !g_hash_table_contains(draft->code->bitcode->declarations->symbols, name) &&
            g_hash_table_add(draft->names, name))
            return name;
    }
}

typedef struct {
    Draft *draft;
    DraftKind kind;
    const Declarations *types;
    guint left;
} Observer;

static void add_value(Observer *observer, ObservedKind kind, const char *guard, const char *expression,
                      const Type *type)
{
    g_autoptr(GString) names = g_string_new("");
    for (guint i = 0; type->kind <= TYPE_UNSIGNED && type->fields && i < type->fields->len; i++) {
        const Field *enumerator = &g_array_index(type->fields, Field, i);
        g_string_append_printf(names, " %" G_GINT64_FORMAT "=%s ", (int64_t)enumerator->offset, enumerator->name);
    }
    draft_add(observer->draft, observer->kind, "%c\t%s\t%s\t%s", kind, guard, expression, names->str);
    observer->left--;
}

static bool is_byte(const Type *type)
{
    return type->size == 1 && (type->kind == TYPE_SIGNED || type->kind == TYPE_UNSIGNED) &&
           strstr(type->spelling, "char");
}

static void observe(Observer *observer, const Type *type, const char *expression, const char *guard, unsigned depth);

/* Nothing says which member of a union has been set. */
static void observe_members(Observer *observer, const Type *type, const char *start, const char *guard, unsigned depth)
{
    for (int takes_records = false; takes_records <= true && !(type->traits & TRAIT_UNION); takes_records++) {
        for (guint i = 0; i < type->fields->len; i++) {
            const Field *field = &g_array_index(type->fields, Field, i);
            const Type *member = declared_type(observer->types, field->type);
            if (*field->name && (member->kind >= TYPE_POINTER) == takes_records)
                observe(observer, member, g_strconcat(start, field->name, NULL), guard, depth);
        }
    }
}

static void observe(Observer *observer, const Type *type, const char *expression, const char *guard, unsigned depth)
{
    static const ObservedKind numbers[] = {[TYPE_SIGNED] = OBSERVED_SIGNED,
                                           [TYPE_UNSIGNED] = OBSERVED_UNSIGNED,
                                           [TYPE_BOOL] = OBSERVED_BOOL,
                                           [TYPE_REAL] = OBSERVED_DOUBLE};
    const Type *element = declared_type(observer->types, type->element);
    if (!observer->left)
        return;
    if (type->traits & TRAIT_STRING) {
        add_value(observer, OBSERVED_TEXT, guard, g_strconcat(expression, ".c_str()", NULL), type);
    } else if (type->kind != TYPE_OPAQUE && type->kind <= TYPE_REAL) {
        add_value(observer, type->kind == TYPE_REAL && type->size == 4 ? OBSERVED_FLOAT : numbers[type->kind], guard,
                  expression, type);
    } else if ((type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY) && is_byte(element)) {
        add_value(observer, g_str_equal(element->spelling, "char") ? OBSERVED_TEXT : OBSERVED_BYTES, guard, expression,
                  type);
    } else if (type->kind == TYPE_POINTER && element->kind != TYPE_CODE) {
        add_value(observer, OBSERVED_POINTER, guard, expression, type);
        const char *inner = g_strdup_printf("%s && footpath_can_read(%s, sizeof *%s)", guard, expression, expression);
        if (element->kind == TYPE_RECORD && depth < DEEPEST_OBSERVED)
            observe_members(observer, element, g_strconcat(expression, "->", NULL), inner, depth + 1);
        else if (element->kind != TYPE_OPAQUE && element->kind <= TYPE_REAL && !depth)
            observe(observer, element, g_strconcat(expression, "[0]", NULL), inner, depth + 1);
    } else if (type->kind == TYPE_REFERENCE) {
        observe(observer, element, expression, guard, depth);
    } else if (type->kind == TYPE_RECORD) {
        observe_members(observer, type, g_strconcat(expression, ".", NULL), guard, depth);
    }
    for (uint64_t i = 0; type->kind == TYPE_ARRAY && !is_byte(element) && element->size &&
                         i < MIN(type->size / element->size, MOST_ELEMENTS);
         i++)
        observe(observer, element, g_strdup_printf("%s[%" G_GUINT64_FORMAT "]", expression, i), guard, depth);
}

void draft_observe(Draft *draft, DraftKind kind, Observable value, guint most)
{
    observe(&(Observer){draft, kind, value.types, most}, value.type, value.expression, "1", 0);
}
