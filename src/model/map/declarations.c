#include "model/map/declarations.h"

#include "base/intern.h"

static void type_clear(void *type)
{
    g_array_unref(((Type *)type)->fields);
}

Declarations *declarations_new(void)
{
    Declarations *declarations = g_new(Declarations, 1);
    *declarations = (Declarations){g_array_new(false, false, sizeof(Type)),
                                   g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    g_array_set_clear_func(declarations->types, type_clear);
    return declarations;
}

void declarations_free(Declarations *declarations)
{
    g_array_unref(declarations->types);
    g_hash_table_unref(declarations->symbols);
    g_free(declarations);
}

void declarations_add_type(Declarations *declarations, TypeKind kind, uint64_t size, const char *spelling,
                           uint32_t element, uint32_t traits)
{
    const Type type = {kind, size, intern(spelling), element, g_array_new(false, false, sizeof(Field)), traits};
    g_array_append_val(declarations->types, type);
}

void declarations_add_field(Declarations *declarations, const char *name, uint64_t offset, uint32_t type)
{
    const Field field = {intern(name), offset, type};
    g_array_append_val(g_array_index(declarations->types, Type, declarations->types->len - 1).fields, field);
}

void declarations_add_symbol(Declarations *declarations, const char *symbol, const char *name, uint32_t type)
{
    const Field field = {intern(name), 0, type};
    g_hash_table_insert(declarations->symbols, (void *)intern(symbol), g_memdup2(&field, sizeof field));
}

const Type *declared_type(const Declarations *declarations, uint32_t index)
{
    static const Type opaque = {TYPE_OPAQUE, 1, "", 0, NULL, 0};
    return index < declarations->types->len ? &g_array_index(declarations->types, Type, index) : &opaque;
}
