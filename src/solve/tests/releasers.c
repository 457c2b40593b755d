#include "solve/tests/releasers.h"

static bool has_word(const char *name, const char *words)
{
    const char *scope = strrchr(name, ':');
    g_autofree char *pattern = g_strdup_printf("((^|[_:])(?i:%s)|(?=[A-Z])(?i:%s))($|[_A-Z0-9])", words, words);
    return g_regex_match_simple(pattern, scope ? scope : name, G_REGEX_RAW, 0);
}

bool name_initialises(const char *name)
{
    return has_word(name, "init|initiali[sz]e|setup|construct|create|new");
}

bool name_releases(const char *name)
{
    return has_word(name, "free|delete|destroy|release|dispose|cleanup|fini|deinit|unref|close");
}

void draft_add_releases(Draft *draft, const Type *pointer, const char *name)
{
    const Declarations *types = draft->code->bitcode->declarations;
    g_autoptr(GList) symbols = g_list_sort(g_hash_table_get_keys(types->symbols), (GCompareFunc)strcmp);
    for (const GList *symbol = symbols; symbol; symbol = symbol->next) {
        const Field *function = g_hash_table_lookup(types->symbols, symbol->data);
        const Type *signature = declared_type(types, function->type);
        if (signature->kind == TYPE_SIGNATURE && signature->traits & TRAIT_VOID && signature->fields->len == 1 &&
            declared_type(types, g_array_index(signature->fields, Field, 0).type) == pointer &&
            name_releases(function->name))
            draft_add(draft, DRAFT_RELEASE, "%s(%s);", function->name, name);
    }
    if (!g_str_has_prefix(pointer->spelling, "const ") && !strchr(pointer->spelling, '('))
        draft_add(draft, DRAFT_RELEASE, "free(%s);", name);
}
