// C++: conditions are found in the trees. Of those, GCC has folded only variables' first values so far.
#include "gcc/shim/language.hpp"
#include "gcc/shim/listeners.hpp"
#include "gcc/shim/marker.hpp"
#include "gcc/shim/meaning.hpp"
#include "mapping/front_end.h"

#include <c-family/c-pragma.h>
#include <gimplify.h>

namespace footpath
{

namespace
{

bool is_pair(tree node)
{
    return TREE_CODE(node) == TRUTH_ANDIF_EXPR || TREE_CODE(node) == TRUTH_ORIF_EXPR;
}

bool is_wrapper(tree node)
{
    const tree_code code = TREE_CODE(node);
#if !GCC_AT_LEAST(14)
    if (code == NON_DEPENDENT_EXPR)
        return true;
#endif
    return code == CLEANUP_POINT_EXPR || code == PAREN_EXPR || code == ANNOTATE_EXPR || code == IMPLICIT_CONV_EXPR ||
           code == SAVE_EXPR || (code == NON_LVALUE_EXPR && !location_wrapper_p(node));
}

// That of what the user wrote, without a conversion to bool.
GccRange range_of(tree node)
{
    while (EXPR_P(node) && TREE_OPERAND_LENGTH(node)) {
        const bool is_conversion = TREE_CODE(node) == NE_EXPR && CONSTANT_CLASS_P(TREE_OPERAND(node, 1)) &&
                                   initializer_zerop(TREE_OPERAND(node, 1)) &&
                                   notes_operator_after(range_of(TREE_OPERAND(node, 0))) != WRITTEN_OTHER;
        if (EXPR_HAS_LOCATION(node) && !is_conversion && TREE_CODE(node) != CLEANUP_POINT_EXPR &&
            TREE_CODE(node) != SAVE_EXPR)
            return {pure(get_start(EXPR_LOCATION(node))), pure(get_finish(EXPR_LOCATION(node))), nullptr,
                    GccRange::RANGE_EXACT};
        node = TREE_OPERAND(node, TREE_CODE(node) == TARGET_EXPR);
        if (!node)
            break;
    }
    return {};
}

tree tested_value(tree node)
{
    while (is_wrapper(node) || CONVERT_EXPR_P(node) || TREE_CODE(node) == TRUTH_NOT_EXPR ||
           ((TREE_CODE(node) == NE_EXPR || TREE_CODE(node) == EQ_EXPR) && initializer_zerop(TREE_OPERAND(node, 1))))
        node = TREE_OPERAND(node, 0);
    return node;
}

bool calls_conversion_operator(tree operand)
{
    tree node = tested_value(operand);
    tree callee = TREE_CODE(node) == CALL_EXPR ? cp_get_callee_fndecl_nofold(node) : NULL_TREE;
    return callee && DECL_CONV_FN_P(callee);
}

tree find_variable(tree *node, int *descends, void * /*unused*/)
{
    const tree_code code = TREE_CODE(*node);
    *descends =
        !TYPE_P(*node) && code != SIZEOF_EXPR && code != ALIGNOF_EXPR && code != NOEXCEPT_EXPR && code != REQUIRES_EXPR;
    const bool varies =
        code == PARM_DECL || code == FIELD_DECL || code == COMPONENT_REF ||
        (code == VAR_DECL && !DECL_DECLARED_CONSTEXPR_P(*node) && (!TREE_STATIC(*node) || !TREE_READONLY(*node)));
    return varies ? *node : NULL_TREE;
}

// GCC loses its place when it takes the address of `name ? a : b`.
bool is_bare_name(tree condition)
{
    return DECL_P(condition) && DECL_NAME(condition);
}

tree find_name(tree *node, int *descends, void * /*unused*/)
{
    *descends = !TYPE_P(*node);
    tree named = TREE_CODE(*node) == COMPONENT_REF ? TREE_OPERAND(*node, 1) : *node;
    return DECL_P(named) ? DECL_NAME(named) : NULL_TREE;
}

const char *name_in(tree operand)
{
    tree name = cp_walk_tree_without_duplicates(&operand, find_name, nullptr);
    return name ? IDENTIFIER_POINTER(name) : nullptr;
}

// What GCC has made of the whole `?:` is at the `?`.
tree find_located(tree *node, int *descends, void *whole)
{
    *descends = !TYPE_P(*node);
    return EXPR_HAS_LOCATION(*node) && pure(EXPR_LOCATION(*node)) != *static_cast<GccLocation *>(whole) ? *node
                                                                                                        : NULL_TREE;
}

FoldedArm folded_arm(tree arm, GccLocation whole)
{
    tree located = cp_walk_tree_without_duplicates(&arm, find_located, &whole);
    return {located ? pure(EXPR_LOCATION(located)) : 0, name_in(arm), CONSTANT_CLASS_P(arm)};
}

tree find_plain_call(tree *node, int * /*descends*/, void * /*unused*/)
{
    return TREE_CODE(*node) == FUNCTION_DECL && !DECL_DECLARED_CONSTEXPR_P(*node) ? *node : NULL_TREE;
}

bool is_constant_test(tree condition)
{
    while (is_wrapper(condition) || CONVERT_EXPR_P(condition) || TREE_CODE(condition) == NE_EXPR ||
           TREE_CODE(condition) == EQ_EXPR || TREE_CODE(condition) == TRUTH_NOT_EXPR)
        condition = TREE_OPERAND(condition, 0);
    tree callee = TREE_CODE(condition) == CALL_EXPR ? cp_get_callee_fndecl_nofold(condition) : NULL_TREE;
    return callee && fndecl_built_in_p(callee, BUILT_IN_CONSTANT_P);
}

// A first value, or one that is returned, has no location to tell that __LINE__ has made it.
bool is_its_line(tree value, location_t at)
{
    return value && tree_fits_shwi_p(value) && tree_to_shwi(value) == LOCATION_LINE(at);
}

bool gives_its_line(tree node)
{
    tree given = TREE_CODE(node) == RETURN_EXPR ? TREE_OPERAND(node, 0) : node;
    return given && TREE_CODE(given) == INIT_EXPR && is_its_line(TREE_OPERAND(given, 1), EXPR_LOCATION(node));
}

tree add_to_hash(tree *node, int *descends, void *data)
{
    uint64_t &hash = *static_cast<uint64_t *>(data);
    const tree_code code = TREE_CODE(*node);
    *descends =
        !TYPE_P(*node) && !gives_its_line(*node) &&
        !(EXPR_HAS_LOCATION(*node) && location_wrapper_p(*node) && notes_is_built_in(pure(EXPR_LOCATION(*node))));
    // Only an optimising compiler adds these.
    if (code == PREDICT_EXPR || code == DEBUG_BEGIN_STMT || code == STATEMENT_LIST)
        return NULL_TREE;
    hash = hash * 0x100000001b3 + code + (EXPR_P(*node) ? hash_of_type(TREE_TYPE(*node)) : 0);
    tree name = DECL_P(*node) ? DECL_NAME(*node) : NULL_TREE;
    if (name)
        hash += hash_without_digits(IDENTIFIER_POINTER(name), IDENTIFIER_LENGTH(name)) + hash_of_declaration(*node);
    else if (code == INTEGER_CST)
        hash += TREE_INT_CST_LOW(*node);
    else if (code == REAL_CST)
        hash += real_hash(TREE_REAL_CST_PTR(*node));
    else if (code == STRING_CST && !strchr(TREE_STRING_POINTER(*node), '/'))
        hash += hash_without_digits(TREE_STRING_POINTER(*node), static_cast<size_t>(TREE_STRING_LENGTH(*node)));
    // GCC's walk would take in the first values of its variables.
    if (code == BIND_EXPR) {
        *descends = false;
        cp_walk_tree_without_duplicates(&BIND_EXPR_BODY(*node), add_to_hash, data);
    }
    if (code == DECL_EXPR && VAR_P(DECL_EXPR_DECL(*node)) &&
        !is_its_line(DECL_INITIAL(DECL_EXPR_DECL(*node)), DECL_SOURCE_LOCATION(DECL_EXPR_DECL(*node))))
        cp_walk_tree_without_duplicates(&DECL_INITIAL(DECL_EXPR_DECL(*node)), add_to_hash, data);
    return NULL_TREE;
}

// A member or a global that the statement gives its first value.
tree find_initialised(tree *node, int *descends, void * /*unused*/)
{
    const bool is_global = VAR_P(*node) && TREE_STATIC(*node) && !DECL_ARTIFICIAL(*node) &&
                           (DECL_NONTRIVIALLY_INITIALIZED_P(*node) || TYPE_NEEDS_CONSTRUCTING(TREE_TYPE(*node)));
    *descends = !TYPE_P(*node);
    return is_global || TREE_CODE(*node) == FIELD_DECL ? *node : NULL_TREE;
}

bool initialises_globals(tree function)
{
    const char *name = DECL_ARTIFICIAL(function) && DECL_NAME(function) ? IDENTIFIER_POINTER(DECL_NAME(function)) : "";
    return startswith(name, "__static_initialization_and_destruction") || !strcmp(name, "__tls_init");
}

class CxxMarker : public TreeMarker
{
public:
    CxxMarker(tree function, bool is_template)
        : TreeMarker(function, !is_template, hook_wants_outlines() && (is_template || may_be_left_out(function))),
          is_template(is_template)
    {
    }

private:
    static bool may_be_left_out(tree function)
    {
        return (!DECL_ARTIFICIAL(function) || LAMBDA_FUNCTION_P(function)) && !DECL_DEFAULTED_FN(function) &&
               !is_instantiated(function) && (!TREE_PUBLIC(function) || DECL_DECLARED_INLINE_P(function));
    }

    static bool is_instantiated(tree function)
    {
        for (; function; function = decl_function_context(function))
            if (DECL_LANG_SPECIFIC(function) && DECL_TEMPLATE_INFO(function) && !DECL_TEMPLATE_SPECIALIZATION(function))
                return true;
        return false;
    }

    GccRange range_of_operand(tree operand) const
    {
        return converted.count(operand) ? converted.at(operand) : range_of(operand);
    }

    void place_conversions(tree left, tree right)
    {
        GccRange range = range_of(right);
        range.meaning = GccRange::RANGE_ENDS_THERE;
        if (calls_conversion_operator(right))
            converted[right] = range;
        range.meaning = GccRange::RANGE_OF_NEXT_OPERAND;
        // Nor has a reference its place, in an instantiation.
        if (calls_conversion_operator(left) || REFERENCE_REF_P(tested_value(left)))
            converted[left] = range;
    }

    bool is_logical(tree *&condition, bool &is_negated, Logical &logical) override
    {
        for (; is_wrapper(*condition) || TREE_CODE(*condition) == TRUTH_NOT_EXPR;
             condition = &TREE_OPERAND(*condition, 0))
            is_negated ^= TREE_CODE(*condition) == TRUTH_NOT_EXPR;
        if (!is_pair(*condition))
            return false;
        tree last = TREE_OPERAND(*condition, 0);
        const bool is_and = TREE_CODE(*condition) == TRUTH_ANDIF_EXPR;
        if (!is_template)
            place_conversions(last, TREE_OPERAND(*condition, 1));
        const WrittenOperator written = notes_operator_after(range_of_operand(last));
        logical = {&TREE_OPERAND(*condition, 0), &TREE_OPERAND(*condition, 1), is_and,
                   written == (is_and ? WRITTEN_OR : WRITTEN_AND)};
        return written == WRITTEN_AND || written == WRITTEN_OR || written == WRITTEN_UNKNOWN;
    }

    NoteId mark_condition(tree *condition, Owner owner, bool &is_negated) override
    {
        while (TREE_CODE(*condition) == ANNOTATE_EXPR)
            condition = &TREE_OPERAND(*condition, 0);
        const bool is_fixed = is_template ? !cp_walk_tree_without_duplicates(condition, find_variable, nullptr) &&
                                                !cp_walk_tree_without_duplicates(condition, find_plain_call, nullptr)
                                          : is_constant_test(*condition);
        if (is_fixed || (!is_template && !INTEGRAL_TYPE_P(TREE_TYPE(*condition))))
            return 0;
        const GccRange range = range_of_operand(*condition);
        const NoteId note = owner.towards_operator && is_bare_name(*condition)
                                ? note_choice_on(pure(owner.statement), IDENTIFIER_POINTER(DECL_NAME(*condition)))
                            : owner.towards_operator ? note_operand(range, owner.towards_operator, owner.was_inverted)
                                                     : note_condition_of(pure(owner.statement), range);
        if (!note)
            return 0;
        descend(condition);
        is_negated = owner.was_inverted;
        const auto negation = [&](tree value) {
            return is_negated ? build1(TRUTH_NOT_EXPR, boolean_type_node, value) : value;
        };
        if (marks) {
            *condition =
                negation(condition_mark(note, negation(*condition), EXPR_LOC_OR_LOC(*condition, owner.statement)));
            added++;
        }
        return note;
    }

    // It calls no function, so that the answer is the same at every -O level.
    bool is_constant(tree condition, bool &value) override
    {
        tree known = is_template || TREE_SIDE_EFFECTS(condition) || is_constant_test(condition)
                         ? tree_strip_any_location_wrapper(condition)
                         : maybe_constant_value(condition);
        value = !integer_zerop(known);
        return TREE_CODE(known) == INTEGER_CST;
    }

    bool is_users_choice(tree choice) override
    {
        // The condition may itself be a test that GCC has made, such as for a null pointer when it converts one.
        tree test = COND_EXPR_COND(choice);
        if (is_bare_name(test))
            return notes_has_choice_on(pure(statement_start), IDENTIFIER_POINTER(DECL_NAME(test)));
        const GccRange condition = range_of(test);
        return notes_operator_after(condition) == WRITTEN_QUESTION &&
               questions.insert(notes_key_of_operator_after(condition)).second;
    }

    bool has_swapped_arms(tree choice) override
    {
        tree test = COND_EXPR_COND(choice);
        if (is_template || is_bare_name(test) || !COND_EXPR_THEN(choice) || !COND_EXPR_ELSE(choice))
            return false;
        const GccLocation whole = pure(EXPR_LOCATION(choice));
        const std::array<FoldedArm, 2> arms = {folded_arm(COND_EXPR_THEN(choice), whole),
                                               folded_arm(COND_EXPR_ELSE(choice), whole)};
        return notes_arms_are_swapped(range_of(test), arms.data());
    }

    // The operands have no side effects, so the test can be made once more.
    void add_folded_choice(tree *node)
    {
        tree code = *node, first = TREE_OPERAND(code, 0);
        const bool is_absolute = TREE_CODE(code) == ABS_EXPR;
        tree second = is_absolute ? build_zero_cst(TREE_TYPE(first)) : TREE_OPERAND(code, 1);
        const std::array<const char *, 2> names = {name_in(first), name_in(second)};
        const location_t at = EXPR_LOCATION(code);
        const FoldedNote found = note_folded_choice(pure(at), pure(get_finish(at)), names.data(), is_absolute);
        const tree_code relation =
            found.if_less ? (found.if_equal ? LE_EXPR : LT_EXPR) : (found.if_equal ? GE_EXPR : GT_EXPR);
        tree test = build2(relation, boolean_type_node, unshare_expr(first), unshare_expr(second));
        descend_into_operands(code);
        if (!found.note)
            return;
        const Node yes = new_node(), no = new_node();
        fork(found.note, {yes, no});
        here = yes;
        go_on_to(no);
        *node = build2(COMPOUND_EXPR, TREE_TYPE(code), condition_mark(found.note, test, at), code);
        TREE_SIDE_EFFECTS(*node) = true;
        added++;
    }

    void add_try(tree attempt)
    {
        const Node after = new_node();
        add_block(&TRY_STMTS(attempt));
        go_on_to(after);
        const auto add_handler = [&](tree handler) {
            here = new_node(outlines ? note_catch(pure(EXPR_LOCATION(handler))) : 0);
            add_block(&HANDLER_BODY(handler));
            go_on_to(after);
        };
        if (TREE_CODE(TRY_HANDLERS(attempt)) == HANDLER)
            add_handler(TRY_HANDLERS(attempt));
        else if (TREE_CODE(TRY_HANDLERS(attempt)) == STATEMENT_LIST)
            for (tree handler : tsi_range(TRY_HANDLERS(attempt)))
                if (TREE_CODE(handler) == HANDLER)
                    add_handler(handler);
    }

    bool descend_own(tree *node) override
    {
        tree code = *node;
        switch (TREE_CODE(code)) {
        case IF_STMT:
            // Older versions turn a loop whose condition declares a variable into one that starts with this.
            if (IF_COND(code) && THEN_CLAUSE(code) && TREE_CODE(THEN_CLAUSE(code)) == BREAK_STMT &&
                notes_have_text(pure(statement_start)) && notes_start_with(pure(statement_start), "while for")) {
                add_if(&IF_COND(code), &THEN_CLAUSE(code), &ELSE_CLAUSE(code), {statement_start, 0, true});
                return true;
            }
            if (!IF_COND(code) || !notes_start_with(pure(EXPR_LOCATION(code)), "if constexpr") ||
                !notes_start_with(pure(statement_start), "if"))
                return false;
            add_if(&IF_COND(code), &THEN_CLAUSE(code), &ELSE_CLAUSE(code), {statement_start, 0, false});
            return true;
        case RANGE_FOR_STMT:
            descend(&RANGE_FOR_EXPR(code));
            add_loop(nullptr, nullptr, &RANGE_FOR_BODY(code), true);
            return true;
        case MIN_EXPR:
        case MAX_EXPR:
        case ABS_EXPR:
            if (is_template || TREE_SIDE_EFFECTS(code) || !EXPR_HAS_LOCATION(code))
                return false;
            add_folded_choice(node);
            return true;
        case TRY_BLOCK:
            add_try(code);
            return true;
        case CLEANUP_STMT:
            descend(&CLEANUP_BODY(code));
            return true;
        case THROW_EXPR:
            descend(&TREE_OPERAND(code, 0));
            jump_to(new_node());
            return true;
        case CTOR_INITIALIZER:
            add_initialisers(TREE_OPERAND(code, 0));
            return true;
        case EXPR_STMT:
            if (const NoteId note = statement_start == UNKNOWN_LOCATION ? note_initialiser_in(code) : 0) {
                go_on_to(new_node(note));
                descend(&EXPR_STMT_EXPR(code));
                *node = after_marks({note, 0}, code, EXPR_LOCATION(code));
                return true;
            }
            return false;
        case SIZEOF_EXPR:
        case ALIGNOF_EXPR:
        case NOEXCEPT_EXPR:
        case REQUIRES_EXPR:
        case STATIC_ASSERT:
            return true;
        default:
            return false;
        }
    }

    // Only a template still has them as a list.
    void add_initialisers(tree list)
    {
        for (; list && TREE_CODE(list) == TREE_LIST; list = TREE_CHAIN(list)) {
            tree member = TREE_PURPOSE(list);
            tree name = TYPE_P(member) ? TYPE_IDENTIFIER(member) : DECL_P(member) ? DECL_NAME(member) : NULL_TREE;
            if (name && notes_initialises_member(IDENTIFIER_POINTER(name)))
                go_on_to(new_node(note_member_initialiser(IDENTIFIER_POINTER(name))));
            descend(&TREE_VALUE(list));
        }
    }

    // Before the first statement of a constructor, or in what starts the program.
    NoteId note_initialiser_in(tree statement)
    {
        tree target = cp_walk_tree_without_duplicates(&EXPR_STMT_EXPR(statement), find_initialised, nullptr);
        if (!target || is_template)
            return 0;
        if (VAR_P(target))
            return initialises_globals(function) && initialised.insert(target).second
                       ? note_initialiser(pure(DECL_SOURCE_LOCATION(target)))
                       : 0;
        if (!DECL_CONSTRUCTOR_P(function) || DECL_VIRTUAL_P(target) || !initialised.insert(target).second)
            return 0;
        tree name = DECL_FIELD_IS_BASE(target) ? TYPE_IDENTIFIER(TREE_TYPE(target)) : DECL_NAME(target);
        if (name && notes_initialises_member(IDENTIFIER_POINTER(name)))
            return note_member_initialiser(IDENTIFIER_POINTER(name));
        tree value = DECL_INITIAL(target);
        return value && !TREE_CONSTANT(value) && TREE_CODE(value) != DEFERRED_PARSE
                   ? note_initialiser(pure(DECL_SOURCE_LOCATION(target)))
                   : 0;
    }

    void end_outline() override
    {
        const std::string name = lang_hooks.decl_printable_name(function, 1);
        const std::string whole =
            decl_as_string(function, TFF_NO_TEMPLATE_BINDINGS | TFF_NO_OMIT_DEFAULT_TEMPLATE_ARGUMENTS);
        note_outline_end(whole.c_str(), name.c_str(), is_template);
    }

    const bool is_template;
    std::set<tree> initialised;
    std::set<const void *> questions;
    std::map<tree, GccRange> converted; // Each `?` that has been found.
};

tree find_users_global(tree *node, int *descends, void * /*unused*/)
{
    tree found = find_initialised(node, descends, nullptr);
    return found && VAR_P(found) && notes_want(pure(DECL_SOURCE_LOCATION(found))) ? found : NULL_TREE;
}

bool has_users_initialisers(tree function)
{
    for (tree field =
             DECL_CONSTRUCTOR_P(function) && !DECL_COPY_CONSTRUCTOR_P(function) && !DECL_MOVE_CONSTRUCTOR_P(function)
                 ? TYPE_FIELDS(DECL_CONTEXT(function))
                 : NULL_TREE;
         field; field = DECL_CHAIN(field))
        if (TREE_CODE(field) == FIELD_DECL && DECL_INITIAL(field) && !TREE_CONSTANT(DECL_INITIAL(field)))
            return true;
    return false;
}

// A call of a constexpr function with constants decides nothing. Working it out may instantiate, and so mark, others.
tree settle_calls(tree *node, int *descends, void * /*unused*/)
{
    *descends = !TYPE_P(*node);
    const bool has_condition = TREE_CODE(*node) == IF_STMT || TREE_CODE(*node) == COND_EXPR;
    for (int i = 0; i < (is_pair(*node) ? 2 : has_condition); i++) {
        tree &condition = TREE_OPERAND(*node, i);
        if (!condition || !TREE_SIDE_EFFECTS(condition) || is_constant_test(condition) ||
            cp_walk_tree_without_duplicates(&condition, find_variable, nullptr))
            continue;
        tree value = maybe_constant_value(condition);
        if (TREE_CODE(value) == INTEGER_CST)
            condition = maybe_wrap_with_location(value, EXPR_LOCATION(condition));
    }
    return NULL_TREE;
}

// Newer versions would take this copy of its body after it has marks.
void save_for_constant_expressions([[maybe_unused]] tree function)
{
#if GCC_AT_LEAST(15)
    if (!(DECL_DECLARED_CONSTEXPR_P(function) || LAMBDA_FUNCTION_P(function) || flag_implicit_constexpr) ||
        retrieve_constexpr_fundef(function))
        return;
#if GCC_AT_LEAST(16)
    cp_fold_function_non_odr_use(function);
#endif
    maybe_save_constexpr_fundef(function);
    cp_function_chain->invalid_constexpr = true;
#endif
}

// Instantiating a template drops the starts of its statements, but copies a hint for the branch predictor.
tree keep_starts(tree *node, int * /*descends*/, void * /*unused*/)
{
    if (TREE_CODE(*node) == DEBUG_BEGIN_STMT) {
        const location_t start = EXPR_LOCATION(*node);
        *node = build_predict_expr(PRED_NO_PREDICTION, TAKEN);
        SET_EXPR_LOCATION(*node, start);
    }
    return NULL_TREE;
}

// In C++11 a constexpr function may hold nothing but a return, so its template's one start is kept aside.
std::map<location_t, location_t> only_starts;

tree find_start(tree *node, int * /*descends*/, void * /*unused*/)
{
    return TREE_CODE(*node) == DEBUG_BEGIN_STMT ? *node : NULL_TREE;
}

void keep_starts_of(tree pattern)
{
    if (cxx_dialect >= cxx14 || !DECL_DECLARED_CONSTEXPR_P(pattern))
        cp_walk_tree_without_duplicates(&DECL_SAVED_TREE(pattern), keep_starts, nullptr);
    else if (tree start = cp_walk_tree_without_duplicates(&DECL_SAVED_TREE(pattern), find_start, nullptr))
        only_starts[DECL_SOURCE_LOCATION(pattern)] = EXPR_LOCATION(start);
}

void restore_only_start(tree function)
{
    const auto found = only_starts.find(DECL_SOURCE_LOCATION(function));
    if (found == only_starts.end())
        return;
    tree *body = &DECL_SAVED_TREE(function), list = alloc_stmt_list(), start = build0(DEBUG_BEGIN_STMT, void_type_node);
    body = TREE_CODE(*body) == BIND_EXPR ? &BIND_EXPR_BODY(*body) : body;
    SET_EXPR_LOCATION(start, found->second);
    append_to_statement_list_force(start, &list);
    append_to_statement_list_force(*body, &list);
    *body = list;
}

void mark(tree function, tree source, location_t name, bool only_initialises)
{
    if (function == current_function_decl)
        save_for_constant_expressions(function);
    restore_only_start(function);
    cp_walk_tree_without_duplicates(&DECL_SAVED_TREE(function), settle_calls, nullptr);
    uint64_t hash = 0;
    for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter))
        hash = hash * 0x100000001b3 + hash_of_declaration(parameter);
    cp_walk_tree_without_duplicates(&DECL_SAVED_TREE(function), add_to_hash, &hash);
    CxxMarker(function, false).run(source, name, hash, only_initialises);
    // GCC remembers what it made of a condition when it looked for something to warn of.
    clear_fold_cache();
}

int inlining_was_off = -1;

// Where `__builtin_constant_p` is used, in order. GCC reads all tokens before it parses any.
std::vector<location_t> constant_tests;

cpp_hashnode *note_constant_test(cpp_reader * /*reader*/, const cpp_token * /*name*/)
{
    constant_tests.push_back(line_table->highest_line);
    return nullptr;
}

// A conditional macro is not defined as far as #ifdef can tell, and GCC asks before it expands one.
void watch_constant_tests()
{
    cpp_define(parse_in, "__builtin_constant_p=__builtin_constant_p");
    C_CPP_HASHNODE(get_identifier("__builtin_constant_p"))->flags |= NODE_CONDITIONAL;
    cpp_get_callbacks(parse_in)->macro_to_expand = note_constant_test;
}

bool may_test_for_constant(tree function)
{
    if (cpp_get_options(parse_in)->preprocessed)
        return true;
    const location_t name =
        linemap_resolve_location(line_table, DECL_SOURCE_LOCATION(function), LRK_MACRO_EXPANSION_POINT, nullptr);
    const auto next = std::lower_bound(constant_tests.begin(), constant_tests.end(), name);
    return (next != constant_tests.end() && notes_function_has_line(name, *next)) ||
           (next != constant_tests.begin() && notes_function_has_line(name, next[-1]));
}

} // namespace

void language_start_unit()
{
    include_listeners();
    watch_constant_tests();
}

void language_adopt(tree function)
{
    retrofit_lang_decl(function);
}

void language_start_function(tree /*function*/) {}

// GCC folds a variable's first value at once. If it optimises, it makes one test of `a > 0 && a < 9` then. If it does
// not, it makes 0 of `__builtin_constant_p(a)`.
bool language_folds_early(tree function)
{
    return is_wanted(function) && !may_test_for_constant(function);
}

void language_mark_function(tree function)
{
    note_listener_use(function);
    if (seen_error() || !DECL_SAVED_TREE(function) || DECL_IMMEDIATE_FUNCTION_P(function) ||
        DECL_CLONED_FUNCTION_P(function) || DECL_THUNK_P(function))
        return;
    const bool is_implicit = (DECL_ARTIFICIAL(function) && !LAMBDA_FUNCTION_P(function)) || DECL_DEFAULTED_FN(function);
    tree global = initialises_globals(function)
                      ? cp_walk_tree_without_duplicates(&DECL_SAVED_TREE(function), find_users_global, nullptr)
                      : NULL_TREE;
    tree ramp = DECL_COROUTINE_P(function) ? DECL_RAMP_FN(function) : NULL_TREE;
    if (global)
        mark(function, function, DECL_SOURCE_LOCATION(global), true);
    else if (ramp && DECL_ACTOR_FN(ramp) == function && is_wanted(ramp))
        mark(function, ramp, DECL_SOURCE_LOCATION(ramp), true);
    else if (is_wanted(function) && (!is_implicit || has_users_initialisers(function)))
        mark(function, function, DECL_SOURCE_LOCATION(function), is_implicit);
    else
        return;
    // Older versions finish it without telling plugins.
    tree actor = DECL_COROUTINE_P(function) && !ramp ? DECL_ACTOR_FN(function) : NULL_TREE;
    if (actor && DECL_SAVED_TREE(actor) && !DECL_STRUCT_FUNCTION(actor))
        mark(actor, function, DECL_SOURCE_LOCATION(function), true);
    optimize = opt_for_fn(function, optimize);

    // An optimising GCC would now work out calls of constexpr functions, which then would not be counted.
    inlining_was_off = std::exchange(flag_no_inline, 1);
}

void language_finish_function(tree function)
{
    if (inlining_was_off >= 0)
        flag_no_inline = std::exchange(inlining_was_off, -1);
    if (!processing_template_decl || !function || TREE_CODE(function) != FUNCTION_DECL || !DECL_SAVED_TREE(function) ||
        !DECL_STRUCT_FUNCTION(function) || DECL_IMMEDIATE_FUNCTION_P(function) || !is_wanted(function))
        return;
    if (hook_wants_outlines() && !current_instantiation())
        CxxMarker(function, true).run(function, DECL_SOURCE_LOCATION(function), 0, false);
    keep_starts_of(function);
}

} // namespace footpath
