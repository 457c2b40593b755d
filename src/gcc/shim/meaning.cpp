#include "gcc/shim/meaning.hpp"

namespace footpath
{

static uint64_t mixed(uint64_t hash, uint64_t more)
{
    return hash * 0x100000001b3 + more;
}

static uint64_t number_of(tree value)
{
    return value && TREE_CODE(value) == INTEGER_CST ? TREE_INT_CST_LOW(value) : 0;
}

uint64_t hash_without_digits(const char *text, size_t length)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = ISDIGIT(text[i]) ? hash : mixed(hash, static_cast<unsigned char>(text[i]));
    return hash;
}

// Only a complete type has a size, and one file may know a type that another does not. So pointers are not followed.
uint64_t hash_of_type(tree type)
{
    if (!type || !TYPE_P(type))
        return 0;
    const bool has_sign = INTEGRAL_TYPE_P(type) && !TYPE_UNSIGNED(type);
    return mixed(mixed(TREE_CODE(type), has_sign),
                 INTEGRAL_TYPE_P(type) || SCALAR_FLOAT_TYPE_P(type) ? number_of(TYPE_SIZE(type)) : 0);
}

static uint64_t hash_of_constant(tree value)
{
    enum { MOST = 4096 };
    STRIP_NOPS(value);
    switch (TREE_CODE(value)) {
    case REAL_CST:
        return real_hash(TREE_REAL_CST_PTR(value));
    case STRING_CST:
        return hash_without_digits(TREE_STRING_POINTER(value), static_cast<size_t>(TREE_STRING_LENGTH(value)));
    case ADDR_EXPR:
    case VIEW_CONVERT_EXPR:
        return hash_of_constant(TREE_OPERAND(value, 0));
    case CONSTRUCTOR: {
        uint64_t hash = CONSTRUCTOR_NELTS(value);
        for (unsigned i = 0; i < MIN(CONSTRUCTOR_NELTS(value), MOST); i++)
            hash = mixed(hash, hash_of_constant(CONSTRUCTOR_ELT(value, i)->value));
        return hash;
    }
    default:
        return number_of(value);
    }
}

uint64_t hash_of_declaration(tree declaration)
{
    uint64_t hash = hash_of_type(TREE_TYPE(declaration));
    const tree_code code = TREE_CODE(declaration);
    const bool is_constant =
        code == CONST_DECL || (code == VAR_DECL && TREE_READONLY(declaration) && TREE_STATIC(declaration));
    if (is_constant && DECL_INITIAL(declaration))
        return mixed(hash, hash_of_constant(DECL_INITIAL(declaration)));
    if (code == FIELD_DECL) {
        for (tree part : {DECL_FIELD_OFFSET(declaration), DECL_FIELD_BIT_OFFSET(declaration), DECL_SIZE(declaration)})
            hash = mixed(hash, number_of(part));
    } else if (code == FUNCTION_DECL && DECL_ASSEMBLER_NAME_SET_P(declaration) && !DECL_IN_SYSTEM_HEADER(declaration) &&
               *IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME_RAW(declaration)) == '*') {
        hash = mixed(hash, htab_hash_string(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME_RAW(declaration))));
    }
    return hash;
}

} // namespace footpath
