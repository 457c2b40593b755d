#include "gcc/shim/marks.hpp"

#include "gcc/shim/language.hpp"

#include <ggc.h>

namespace footpath
{

enum { OF_STATEMENT, OF_CONDITION, MARK_COUNT };

static tree functions[MARK_COUNT];

static tree declare(const char *name, tree type)
{
    tree function = build_fn_decl(name, type);
    SET_DECL_ASSEMBLER_NAME(function, DECL_NAME(function));
    DECL_ATTRIBUTES(function) = tree_cons(get_identifier("leaf"), NULL_TREE, NULL_TREE);
    DECL_IS_NOVOPS(function) = true;
    DECL_SOURCE_LOCATION(function) = BUILTINS_LOCATION;
    language_adopt(function);
    return function;
}

void declare_marks(const char *plugin)
{
    static const ggc_root_tab roots[] = {
        {&functions[0], MARK_COUNT, sizeof(tree), &gt_ggc_mx_tree_node, &gt_pch_nx_tree_node}, LAST_GGC_ROOT_TAB};
    register_callback(plugin, PLUGIN_REGISTER_GGC_ROOTS, nullptr, const_cast<ggc_root_tab *>(roots));
    functions[OF_STATEMENT] =
        declare("footpath.statement", build_function_type_list(void_type_node, unsigned_type_node, NULL_TREE));
    functions[OF_CONDITION] =
        declare("footpath.condition",
                build_function_type_list(boolean_type_node, unsigned_type_node, boolean_type_node, NULL_TREE));
}

static tree call(int kind, NoteId note, tree condition, location_t at)
{
    tree function = functions[kind], type = TREE_TYPE(function);
    tree arguments[] = {build_int_cst(unsigned_type_node, note), condition};
    tree mark = build_call_array_loc(at, TREE_TYPE(type), build1(ADDR_EXPR, build_pointer_type(type), function),
                                     condition ? 2 : 1, arguments);
    TREE_SIDE_EFFECTS(mark) = TREE_NOTHROW(mark) = true;
    return mark;
}

tree statement_mark(NoteId note, location_t at)
{
    return call(OF_STATEMENT, note, NULL_TREE, at);
}

tree condition_mark(NoteId note, tree condition, location_t at)
{
    const bool is_flag = TREE_CODE(TREE_TYPE(condition)) == BOOLEAN_TYPE;
    return call(
        OF_CONDITION, note,
        is_flag ? condition : build2(NE_EXPR, boolean_type_node, condition, build_zero_cst(TREE_TYPE(condition))), at);
}

bool is_mark(tree callee)
{
    return callee && (callee == functions[OF_STATEMENT] || callee == functions[OF_CONDITION]);
}

bool is_condition_mark(tree expression)
{
    tree callee = TREE_CODE(expression) == CALL_EXPR ? CALL_EXPR_FN(expression) : NULL_TREE;
    return callee && TREE_CODE(callee) == ADDR_EXPR && TREE_OPERAND(callee, 0) == functions[OF_CONDITION];
}

} // namespace footpath
