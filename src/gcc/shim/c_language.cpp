// C: conditions are wrapped among a function's tokens, in calls of a built-in function that turns into their marks.
#include "gcc/shim/c_tokens.h"
#include "gcc/shim/language.hpp"
#include "gcc/shim/marker.hpp"
#include "gcc/shim/meaning.hpp"
#include "mapping/front_end.h"

#include <c-family/c-pragma.h>
#include <cpplib.h>

extern "C" void _cpp_push_token_context(cpp_reader *, cpp_hashnode *, const cpp_token *, unsigned);

namespace footpath
{

namespace
{

const char wrapper_name[] = "__builtin_footpath_condition";

struct Wrapped {
    GccRange condition;
    GccLocation owner;
    bool is_value;
};

std::vector<Wrapped> wrapped;
std::vector<cpp_token> replayed;
uint64_t body_hash;
decltype(targetm.resolve_overloaded_builtin) resolve_for_target;

tree truth_of(location_t at, tree value)
{
    return c_objc_common_truthvalue_conversion(at, value);
}

// Alike at every -O level. GCC expects the arguments of a call to be folded already.
tree folded(tree truth)
{
    const int level = std::exchange(optimize, 1);
    tree result = c_fully_fold(truth, false, nullptr);
    optimize = level;
    // It does not go back to the second operands of these.
    if (TREE_CODE(result) == COMPOUND_EXPR || TREE_CODE(result) == MODIFY_EXPR)
        TREE_OPERAND(result, 1) = folded(TREE_OPERAND(result, 1));
    return result;
}

bool is_settled_by_compiler(tree truth)
{
    while (CONVERT_EXPR_P(truth) || TREE_CODE(truth) == NE_EXPR || TREE_CODE(truth) == EQ_EXPR)
        truth = TREE_OPERAND(truth, 0);
    tree callee = TREE_CODE(truth) == CALL_EXPR ? get_callee_fndecl(truth) : NULL_TREE;
    return callee && fndecl_built_in_p(callee, BUILT_IN_CONSTANT_P);
}

// GCC has yet to make the test of `a ?: b`, which will then take this mark.
tree with_empty_mark(location_t at, NoteId note, tree value)
{
    tree simple = folded(value);
    return TREE_CONSTANT(simple)
               ? value
               : build2(COMPOUND_EXPR, TREE_TYPE(simple), condition_mark(note, boolean_false_node, at), simple);
}

template <typename... More> tree resolve(location_t at, tree function, void *list, More... more)
{
    if (!id_equal(DECL_NAME(function), wrapper_name))
        return resolve_for_target ? resolve_for_target(at, function, list, more...) : NULL_TREE;
    const vec<tree, va_gc> &arguments = *static_cast<vec<tree, va_gc> *>(list);
    tree value = arguments[1];
    if (value == error_mark_node || CONSTANT_CLASS_P(value))
        return value;
    const bool is_in_function = current_function_decl && is_wanted(current_function_decl);
    if (wrapped[note_of(arguments[0])].is_value)
        return is_in_function ? with_empty_mark(at, note_of(arguments[0]), value) : value;
    // The conversion would keep a constant variable from being folded later.
    tree truth = truth_of(at, folded(value));
    if (truth == error_mark_node)
        return truth;
    tree simple = folded(truth);
    if (TREE_CODE(simple) == INTEGER_CST)
        return build_int_cst(integer_type_node, !integer_zerop(simple));
    if (TREE_CODE(last_value(simple)) == INTEGER_CST)
        return simple;
    if (is_settled_by_compiler(simple) || !is_in_function)
        return truth;
    return build1(NOP_EXPR, integer_type_node, condition_mark(note_of(arguments[0]), simple, at));
}

CTokenKind kind_of_word(tree word)
{
    if (!C_IS_RESERVED_WORD(word)) {
        tree declaration = lookup_name(word);
        return declaration && TREE_CODE(declaration) == TYPE_DECL ? C_TYPE : C_VALUE;
    }
    const rid keyword = C_RID_CODE(word);
    if (keyword == RID_IF || keyword == RID_WHILE)
        return C_IF;
    if (keyword == RID_FOR || keyword == RID_SWITCH)
        return keyword == RID_FOR ? C_FOR : C_SWITCH;
    if (keyword == RID_RETURN || keyword == RID_ELSE || keyword == RID_DO || keyword == RID_CASE ||
        keyword == RID_GOTO || keyword == RID_STATIC)
        return C_SEPARATOR;
    return keyword_begins_type_specifier(keyword) ? C_TYPE : C_VALUE;
}

CTokenKind kind_of(const cpp_token &token)
{
    static const std::map<cpp_ttype, CTokenKind> kinds = {{CPP_OPEN_PAREN, C_OPEN},
                                                          {CPP_OPEN_SQUARE, C_OPEN},
                                                          {CPP_CLOSE_PAREN, C_CLOSE},
                                                          {CPP_CLOSE_SQUARE, C_CLOSE},
                                                          {CPP_OPEN_BRACE, C_OPEN_BRACE},
                                                          {CPP_CLOSE_BRACE, C_CLOSE_BRACE},
                                                          {CPP_AND_AND, C_AND},
                                                          {CPP_OR_OR, C_OR},
                                                          {CPP_NOT, C_NOT},
                                                          {CPP_QUERY, C_QUESTION},
                                                          {CPP_COLON, C_COLON},
                                                          {CPP_COMMA, C_COMMA},
                                                          {CPP_SEMICOLON, C_SEMICOLON},
                                                          {CPP_EQ, C_SEPARATOR},
                                                          {CPP_ELLIPSIS, C_SEPARATOR},
                                                          {CPP_MULT, C_TYPE},
                                                          {CPP_PLUS_PLUS, C_VALUE},
                                                          {CPP_MINUS_MINUS, C_VALUE},
                                                          {CPP_PRAGMA_EOL, C_PRAGMA_END}};
    const cpp_ttype type = token.type;
    if (type == CPP_NAME)
        return kind_of_word(HT_IDENT_TO_GCC_IDENT(HT_NODE(token.val.node.node)));
    if (type == CPP_PRAGMA)
        return token.val.pragma > PRAGMA_NONE && token.val.pragma <= PRAGMA_OMP__LAST_ ? C_PARALLEL_PRAGMA : C_PRAGMA;
    const auto found = kinds.find(type);
    if (found != kinds.end())
        return found->second;
    return type >= CPP_PLUS_EQ && type <= CPP_LSHIFT_EQ ? C_SEPARATOR : type > CPP_NAME ? C_VALUE : C_OTHER;
}

// The parser has looked at the first of them already.
std::vector<cpp_token> read_body()
{
    const location_t outer = input_location;
    std::vector<cpp_token> tokens;
    _cpp_backup_tokens(parse_in, 1);
    for (int depth = 0;;) {
        location_t at = UNKNOWN_LOCATION;
        cpp_token token = *cpp_get_token_with_location(parse_in, &at);
        if (token.type == CPP_PADDING)
            continue;
        token.src_loc = at;
        token.flags |= token.type == CPP_NAME ? NO_EXPAND : 0;
        tokens.push_back(token);
        depth += (token.type == CPP_OPEN_BRACE) - (token.type == CPP_CLOSE_BRACE);
        if (token.type == CPP_EOF || (token.type == CPP_CLOSE_BRACE && depth <= 0))
            break;
    }
    input_location = outer;
    return tokens;
}

const char *text_of(const cpp_token &token)
{
    const bool is_spelled = token.type != CPP_PRAGMA && token.type != CPP_PRAGMA_EOL && token.type != CPP_EOF;
    return is_spelled ? reinterpret_cast<const char *>(cpp_token_as_text(parse_in, &token)) : "";
}

// Without what __LINE__ and its like have become.
uint64_t hash_of(const std::vector<cpp_token> &tokens)
{
    uint64_t hash = 0;
    for (const cpp_token &token : tokens) {
        const bool is_literal = token.type > CPP_NAME && token.type < CPP_PRAGMA;
        hash = hash * 0x100000001b3 + token.type;
        if (token.type == CPP_NAME) {
            tree name = HT_IDENT_TO_GCC_IDENT(HT_NODE(token.val.node.node)), declaration = lookup_name(name);
            hash += hash_without_digits(IDENTIFIER_POINTER(name), IDENTIFIER_LENGTH(name));
            hash += declaration && DECL_P(declaration) ? hash_of_declaration(declaration) : 0;
        } else if (token.type == CPP_STRING && !notes_is_built_in(pure(token.src_loc))) {
            hash += hash_without_digits(reinterpret_cast<const char *>(token.val.str.text), token.val.str.len);
        } else if (is_literal && !notes_is_built_in(pure(token.src_loc))) {
            hash += iterative_hash(token.val.str.text, token.val.str.len, 0);
        }
    }
    return hash;
}

// Each once and in any order, since the trees differ between -O levels.
tree add_member_to_hash(tree *node, int * /*descends*/, void *hash)
{
    *static_cast<uint64_t *>(hash) += TREE_CODE(*node) == FIELD_DECL ? hash_of_declaration(*node) : 0;
    return NULL_TREE;
}

void replay(cpp_ttype type, location_t at, const char *text = nullptr)
{
    cpp_token token = {};
    token.src_loc = at;
    token.type = type;
    if (type == CPP_NAME)
        token.val.node.node = token.val.node.spelling = CPP_HASHNODE(GCC_IDENT_TO_HT_IDENT(get_identifier(text)));
    else if (text)
        token.val.str = {static_cast<unsigned>(strlen(text)), reinterpret_cast<const unsigned char *>(xstrdup(text))};
    replayed.push_back(token);
}

// Parentheses would hide an assignment from GCC's warning, so only a comma gets them.
bool has_comma(const std::vector<CToken> &tokens, const CCondition &condition)
{
    int depth = 0;
    for (uint32_t i = condition.first; i <= condition.last && (depth || tokens[i].kind != C_COMMA); i++) {
        depth += (tokens[i].kind == C_OPEN || tokens[i].kind == C_OPEN_BRACE) -
                 (tokens[i].kind == C_CLOSE || tokens[i].kind == C_CLOSE_BRACE);
        if (i == condition.last)
            return false;
    }
    return true;
}

void begin_wrapper(const std::vector<cpp_token> &tokens, const CCondition &condition)
{
    const location_t at = tokens[condition.first].src_loc;
    std::string text;
    for (uint32_t i = condition.first; i <= condition.last && !notes_have_text(pure(at)); i++)
        text += (i > condition.first && tokens[i].flags & PREV_WHITE ? " " : "") + std::string(text_of(tokens[i]));
    wrapped.push_back({{pure(at), pure(tokens[condition.last].src_loc), text.empty() ? nullptr : xstrdup(text.c_str()),
                        GccRange::RANGE_EXACT},
                       pure(tokens[condition.owner].src_loc),
                       condition.is_value});
    replay(CPP_NAME, at, wrapper_name);
    replay(CPP_OPEN_PAREN, at);
    replay(CPP_NUMBER, at, std::to_string(wrapped.size() - 1).c_str());
    replay(CPP_COMMA, at);
}

void wrap_conditions(const std::vector<cpp_token> &tokens)
{
    std::vector<CToken> kinds;
    kinds.reserve(tokens.size());
    for (const cpp_token &token : tokens)
        kinds.push_back({kind_of(token), pure(token.src_loc)});
    size_t count = 0, next = 0;
    CCondition *conditions = hook_find_conditions(kinds.data(), static_cast<uint32_t>(kinds.size()), &count);
    std::vector<unsigned> closings(tokens.size());
    replayed.clear();
    for (size_t i = 1; i < tokens.size(); i++) {
        for (; next < count && conditions[next].first == i; next++) {
            const bool needs_parentheses = has_comma(kinds, conditions[next]);
            begin_wrapper(tokens, conditions[next]);
            if (needs_parentheses)
                replay(CPP_OPEN_PAREN, tokens[i].src_loc);
            closings[conditions[next].last] += 1 + needs_parentheses;
        }
        replayed.push_back(tokens[i]);
        while (closings[i]--)
            replay(CPP_CLOSE_PAREN, tokens[i].src_loc);
    }
    free(conditions);
    _cpp_push_token_context(parse_in, nullptr, replayed.data(), static_cast<unsigned>(replayed.size()));
}

// GCC may have converted a truth value, compared it with zero or negated it.
tree *inside_conversions(tree *value, bool &is_negated)
{
    for (;; value = &TREE_OPERAND(*value, 0)) {
        const tree_code code = TREE_CODE(*value);
        const bool is_test = (code == NE_EXPR || code == EQ_EXPR) && integer_zerop(TREE_OPERAND(*value, 1));
        if (!is_test && code != TRUTH_NOT_EXPR && !CONVERT_EXPR_P(*value) && code != NON_LVALUE_EXPR)
            return value;
        is_negated ^= code == EQ_EXPR || code == TRUTH_NOT_EXPR;
    }
}

class CMarker : public TreeMarker
{
public:
    explicit CMarker(tree function)
        : TreeMarker(function, true,
                     hook_wants_outlines() && (!TREE_PUBLIC(function) || DECL_DECLARED_INLINE_P(function)) &&
                         !decl_function_context(function))
    {
    }

    std::vector<tree> nested;

private:
    static bool has_marks(tree operand)
    {
        bool is_negated = false;
        operand = *inside_conversions(&operand, is_negated);
        const bool is_pair = TREE_CODE(operand) == TRUTH_ANDIF_EXPR || TREE_CODE(operand) == TRUTH_ORIF_EXPR;
        return is_pair ? has_marks(TREE_OPERAND(operand, 1)) || has_marks(TREE_OPERAND(operand, 0))
                       : is_condition_mark(operand);
    }

    static bool take_empty_mark(tree *condition, tree saved)
    {
        bool is_negated = false;
        tree *pair = TREE_CODE(saved) == SAVE_EXPR ? inside_conversions(&TREE_OPERAND(saved, 0), is_negated) : nullptr;
        tree mark = pair && TREE_CODE(*pair) == COMPOUND_EXPR ? TREE_OPERAND(*pair, 0) : NULL_TREE;
        if (!mark || !is_condition_mark(mark) || !wrapped[note_of(CALL_EXPR_ARG(mark, 0))].is_value)
            return false;
        *pair = TREE_OPERAND(*pair, 1);
        *condition = condition_mark(note_of(CALL_EXPR_ARG(mark, 0)), *condition, EXPR_LOCATION(mark));
        return true;
    }

    bool is_logical(tree *&condition, bool &is_negated, Logical &logical) override
    {
        condition = inside_conversions(condition, is_negated);
        const tree_code code = TREE_CODE(*condition);
        if ((code != TRUTH_ANDIF_EXPR && code != TRUTH_ORIF_EXPR) || !has_marks(*condition))
            return false;
        logical = {&TREE_OPERAND(*condition, 0), &TREE_OPERAND(*condition, 1), code == TRUTH_ANDIF_EXPR, false};
        return true;
    }

    NoteId mark_condition(tree *condition, Owner /*owner*/, bool &is_negated) override
    {
        tree *inner = inside_conversions(condition, is_negated);
        if (take_empty_mark(condition, *inner)) {
            inner = condition;
            is_negated = false;
        }
        tree mark = *inner;
        if (!is_condition_mark(mark) || !numbered.insert(mark).second)
            return 0;
        const Wrapped &own = wrapped[note_of(CALL_EXPR_ARG(mark, 0))];
        const NoteId note = note_condition(own.condition, own.owner);
        CALL_EXPR_ARG(mark, 0) = build_int_cst(unsigned_type_node, note);
        descend(&CALL_EXPR_ARG(mark, 1));
        return note;
    }

    bool is_constant(tree condition, bool &value) override
    {
        value = !integer_zerop(condition);
        return TREE_CODE(condition) == INTEGER_CST;
    }

    bool is_users_choice(tree /*choice*/) override { return true; }

    bool descend_own(tree *node) override
    {
        if (TREE_CODE(*node) == DECL_EXPR && TREE_CODE(DECL_EXPR_DECL(*node)) == FUNCTION_DECL &&
            DECL_SAVED_TREE(DECL_EXPR_DECL(*node)))
            nested.push_back(DECL_EXPR_DECL(*node));
        if (!is_condition_mark(*node))
            return false;
        // GCC has folded its branch away, as in `c ? 1 : 0`.
        const Node after = new_node();
        bool is_negated = false;
        fork(mark_condition(node, {}, is_negated), {after, after});
        here = after;
        return true;
    }

    void end_outline() override
    {
        const char *name = IDENTIFIER_POINTER(DECL_NAME(function));
        note_outline_end(name, name, false);
    }

    std::set<tree> numbered;
};

} // namespace

void language_start_unit()
{
    add_builtin_function(wrapper_name,
                         build_varargs_function_type_list(integer_type_node, integer_type_node, NULL_TREE), 0,
                         BUILT_IN_MD, nullptr, NULL_TREE);
    resolve_for_target = targetm.resolve_overloaded_builtin;
    targetm.resolve_overloaded_builtin = resolve;
}

void language_adopt(tree /*function*/) {}

void language_start_function(tree function)
{
    if (current_function_decl || !function || TREE_CODE(function) != FUNCTION_DECL ||
        !notes_want(pure(DECL_SOURCE_LOCATION(function))))
        return;
    const std::vector<cpp_token> tokens = read_body();
    body_hash = hash_of(tokens);
    wrapped.clear();
    wrap_conditions(tokens);
}

bool language_folds_early(tree /*function*/)
{
    return false;
}

void language_mark_function(tree function)
{
    if (!is_wanted(function))
        return;
    uint64_t hash = body_hash;
    for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter))
        hash = hash * 0x100000001b3 + hash_of_declaration(parameter);
    walk_tree_without_duplicates(&DECL_SAVED_TREE(function), add_member_to_hash, &hash);
    CMarker marker(function);
    marker.run(function, DECL_SOURCE_LOCATION(function), hash, false);
    for (tree inner : marker.nested)
        language_mark_function(inner);
}

void language_finish_function(tree /*function*/) {}

} // namespace footpath
