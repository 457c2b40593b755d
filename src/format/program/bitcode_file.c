#include "format/program/bitcode_file.h"

#include "format/container.h"

#define JUMP_LABEL_TYPE "(tuuuu)"
#define TYPES_TYPE "a(utayua(aytu))"
#define SYMBOLS_TYPE "a(ayayu)"
#define BITCODE_TYPE "(taya" JUMP_LABEL_TYPE TYPES_TYPE SYMBOLS_TYPE "aybaay)"

/* A type's traits are stored above its kind. */
enum { TRAITS_SHIFT = 8 };

void bitcode_free(Bitcode *bitcode)
{
    g_bytes_unref(bitcode->module);
    g_array_unref(bitcode->jump_labels);
    declarations_free(bitcode->declarations);
    g_free(bitcode->main_file);
    g_strfreev(bitcode->flags);
    g_free(bitcode);
}

static GVariant *put_types(const GArray *types)
{
    GVariantBuilder all = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(TYPES_TYPE));
    for (guint i = 0; i < types->len; i++) {
        const Type *type = &g_array_index(types, Type, i);
        GVariantBuilder fields = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(aytu)"));
        for (guint j = 0; j < type->fields->len; j++) {
            const Field *field = &g_array_index(type->fields, Field, j);
            g_variant_builder_add(&fields, "(^aytu)", field->name, field->offset, field->type);
        }
        g_variant_builder_add(&all, "(ut^ayua(aytu))", type->traits << TRAITS_SHIFT | type->kind, type->size,
                              type->spelling, type->element, &fields);
    }
    return g_variant_builder_end(&all);
}

static GVariant *put_symbols(GHashTable *symbols)
{
    GVariantBuilder all = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(SYMBOLS_TYPE));
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(symbols), (GCompareFunc)strcmp);
    for (const GList *symbol = names; symbol; symbol = symbol->next) {
        const Field *field = g_hash_table_lookup(symbols, symbol->data);
        g_variant_builder_add(&all, "(^ay^ayu)", symbol->data, field->name, field->type);
    }
    return g_variant_builder_end(&all);
}

GBytes *bitcode_file_encode(const Bitcode *bitcode)
{
    const GArray *signs = bitcode->jump_labels;
    return container_pack(
        FILE_BITCODE,
        g_variant_new("(t@ay@a" JUMP_LABEL_TYPE "@" TYPES_TYPE "@" SYMBOLS_TYPE "^ayb^aay)", bitcode->unit,
                      g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, bitcode->module, true),
                      variant_of_records(JUMP_LABEL_TYPE, signs->data, signs->len, sizeof(JumpLabel)),
                      put_types(bitcode->declarations->types), put_symbols(bitcode->declarations->symbols),
                      bitcode->main_file, bitcode->is_cxx, bitcode->flags));
}

static void get_declarations(Declarations *declarations, GVariantIter *types, GVariantIter *symbols)
{
    uint32_t kind = 0, index = 0;
    uint64_t size = 0;
    const char *text = NULL, *name = NULL;
    for (GVariantIter *fields = NULL;
         g_variant_iter_next(types, "(ut^&ayua(aytu))", &kind, &size, &text, &index, &fields);
         g_variant_iter_free(fields)) {
        declarations_add_type(declarations, (uint8_t)kind < TYPE_KIND_COUNT ? (TypeKind)(uint8_t)kind : TYPE_OPAQUE,
                              size, text, index, kind >> TRAITS_SHIFT);
        while (g_variant_iter_next(fields, "(^&aytu)", &name, &size, &index))
            declarations_add_field(declarations, name, size, index);
    }
    while (g_variant_iter_next(symbols, "(^&ay^&ayu)", &text, &name, &index))
        declarations_add_symbol(declarations, text, name, index);
}

Bitcode *bitcode_file_decode(GBytes *file, GError **error)
{
    g_autoptr(GVariant) value = container_unpack(file, FILE_BITCODE, BITCODE_TYPE, error);
    if (!value)
        return NULL;
    Bitcode *bitcode = g_new0(Bitcode, 1);
    g_autoptr(GVariant) module = NULL;
    g_autoptr(GVariantIter) types = NULL, symbols = NULL;
    gboolean is_cxx = false;
    g_variant_get(value, "(t@aya" JUMP_LABEL_TYPE TYPES_TYPE SYMBOLS_TYPE "^ayb^aay)", &bitcode->unit, &module, NULL,
                  &types, &symbols, &bitcode->main_file, &is_cxx, &bitcode->flags);
    bitcode->is_cxx = is_cxx;
    bitcode->module = g_variant_get_data_as_bytes(module);
    bitcode->jump_labels = g_array_new(false, false, sizeof(JumpLabel));
    append_records(bitcode->jump_labels, value, 2);
    bitcode->declarations = declarations_new();
    get_declarations(bitcode->declarations, types, symbols);
    return bitcode;
}
