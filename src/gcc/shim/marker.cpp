#include "gcc/shim/marker.hpp"

#include "mapping/front_end.h"

#include <wide-int-print.h>

namespace footpath
{

tree last_value(tree expression)
{
    for (tree at = expression; EXPR_P(at);) {
        const tree_code code = TREE_CODE(at);
        const bool is_test = code == NE_EXPR && integer_zerop(TREE_OPERAND(at, 1));
        if (code == COMPOUND_EXPR || (code == MODIFY_EXPR && TREE_CODE(TREE_OPERAND(at, 1)) == INTEGER_CST))
            expression = at = TREE_OPERAND(at, 1);
        else if (is_test || code == CLEANUP_POINT_EXPR || code == NON_LVALUE_EXPR)
            at = TREE_OPERAND(at, 0);
        else
            break;
    }
    return expression;
}

bool is_wanted(tree function)
{
    return !seen_error() && !has_attribute(function, "naked") &&
           !has_attribute(function, "no_profile_instrument_function") &&
           notes_want(pure(DECL_SOURCE_LOCATION(function)));
}

TreeMarker::Node TreeMarker::new_node(NoteId note) const
{
    return outlines ? note_outline_node(note) : node_count++;
}

void TreeMarker::go_on_to(Node next)
{
    if (outlines)
        hook_outline_edge(here, next);
    here = next;
}

void TreeMarker::pass(NoteId note)
{
    if (note)
        go_on_to(new_node(note));
}

// Nothing leads to what follows, unless it has a label.
void TreeMarker::jump_to(Node target)
{
    go_on_to(target);
    here = new_node();
}

void TreeMarker::fork(NoteId note, const std::vector<Node> &targets)
{
    go_on_to(new_node(note));
    for (const Node target : targets)
        if (outlines)
            hook_outline_edge(here, target);
    here = new_node();
}

TreeMarker::Node TreeMarker::node_of(tree label)
{
    if (!labels.count(label)) {
        labels[label] = new_node();
        if (outlines)
            hook_outline_edge(any_label, labels[label]);
    }
    return labels[label];
}

tree TreeMarker::after_marks(NotePair notes, tree code, location_t at)
{
    if (!marks || (!notes.first && !notes.second))
        return code;
    tree list = alloc_stmt_list();
    for (const NoteId note : {notes.first, notes.second})
        if (note)
            append_to_statement_list_force(statement_mark(note, at), &list);
    if (code)
        append_to_statement_list_force(code, &list);
    TREE_SIDE_EFFECTS(list) = true;
    added++;
    return list;
}

void TreeMarker::run(tree source, location_t name, uint64_t hash, bool only_initialises)
{
    const std::string resumes = source == function ? "" : symbol_of(source) + std::string(".resume");
    // For C++, GCC has not stored it yet.
    const location_t stored = DECL_STRUCT_FUNCTION(source) ? DECL_STRUCT_FUNCTION(source)->function_end_locus : 0,
                     end = stored ? stored : input_location;
    const NoteId opening =
        note_function(pure(name), pure(end), hash, resumes.empty() ? nullptr : resumes.c_str(), only_initialises);
    here = new_node(opening);
    on_return = new_node(outlines ? note_return() : 0);
    any_label = new_node();
    // GCC expects a function's variables in its outermost statement.
    tree *body = &DECL_SAVED_TREE(function);
    body = TREE_CODE(*body) == BIND_EXPR ? &BIND_EXPR_BODY(*body) : body;
    descend(body);
    *body = after_marks({opening, 0}, *body, name);
    TREE_SIDE_EFFECTS(DECL_SAVED_TREE(function)) |= marks;
    jump_to(on_return);
    if (outlines)
        end_outline();
}

void TreeMarker::add_block(tree *block, NotePair opening)
{
    const location_t owner = statement_start;
    const size_t outer = notes_open_block();
    pass(opening.first);
    pass(opening.second);
    descend(block);
    *block = after_marks(opening, *block, owner);
    notes_close_block(outer);
    statement_start = owner;
}

void TreeMarker::insert(tree_stmt_iterator *place, NoteId note, location_t at)
{
    if (note && marks)
        tsi_link_after(place, statement_mark(note, at), TSI_NEW_STMT);
    added += note && marks;
}

static bool is_start(tree statement)
{
    return TREE_CODE(statement) == DEBUG_BEGIN_STMT ||
           (TREE_CODE(statement) == PREDICT_EXPR && PREDICT_EXPR_PREDICTOR(statement) == PRED_NO_PREDICTION);
}

static tree statement_after(tree_stmt_iterator place)
{
    do
        tsi_next(&place);
    while (!tsi_end_p(place) && is_start(tsi_stmt(place)));
    return tsi_end_p(place) ? NULL_TREE : tsi_stmt(place);
}

static std::string value_of(tree label)
{
    std::string value;
    for (tree bound : {CASE_LOW(label), CASE_HIGH(label)}) {
        if (!bound || TREE_CODE(bound) != INTEGER_CST)
            break;
        std::array<char, 64> digits = {};
        print_dec(wi::to_wide(bound), digits.data(), TYPE_SIGN(TREE_TYPE(bound)));
        value += (value.empty() ? "" : " ... ") + std::string(digits.data());
    }
    return value;
}

void TreeMarker::add_label(tree_stmt_iterator *place)
{
    tree label = tsi_stmt(*place), next = statement_after(*place);
    const location_t at = EXPR_LOCATION(label);
    NoteId note = 0;
    if (TREE_CODE(label) == LABEL_EXPR) {
        tree declaration = LABEL_EXPR_LABEL(label);
        go_on_to(node_of(declaration));
        if (DECL_NAME(declaration) && !DECL_ARTIFICIAL(declaration))
            note = note_label(pure(DECL_SOURCE_LOCATION(declaration)), IDENTIFIER_POINTER(DECL_NAME(declaration)));
    } else if (cases && cases->is_users) {
        note = note_case(pure(get_start(at)), CASE_LOW(label) ? value_of(label).c_str() : nullptr);
    }
    go_on_to(new_node(note));
    if (cases && TREE_CODE(label) == CASE_LABEL_EXPR && CASE_LOW(label))
        cases->values.push_back(here);
    else if (cases && TREE_CODE(label) == CASE_LABEL_EXPR)
        cases->rest = here;
    insert(place, note, at);
    // Or the mark would draw a warning.
    if (note && marks && next && TREE_CODE(next) == CASE_LABEL_EXPR)
        tsi_link_after(place, build_call_expr_internal_loc(at, IFN_FALLTHROUGH, void_type_node, 0), TSI_NEW_STMT);
}

// Without the scope that GCC may have put around it.
static tree innermost(tree statement)
{
    while (statement && (TREE_CODE(statement) == BIND_EXPR || TREE_CODE(statement) == CLEANUP_POINT_EXPR ||
                         TREE_CODE(statement) == STATEMENT_LIST)) {
        if (TREE_CODE(statement) == STATEMENT_LIST)
            statement = STATEMENT_LIST_TAIL(statement) ? STATEMENT_LIST_TAIL(statement)->stmt : NULL_TREE;
        else
            statement = TREE_OPERAND(statement, TREE_CODE(statement) == BIND_EXPR);
    }
    return statement;
}

static bool is_fallthrough(tree statement)
{
    statement = innermost(statement);
    while (statement &&
           (TREE_CODE(statement) == CONVERT_EXPR || !strcmp(get_tree_code_name(TREE_CODE(statement)), "expr_stmt")))
        statement = TREE_OPERAND(statement, 0);
    return statement && TREE_CODE(statement) == CALL_EXPR && !CALL_EXPR_FN(statement) &&
           CALL_EXPR_IFN(statement) == IFN_FALLTHROUGH;
}

static bool has_code_after(tree_stmt_iterator start)
{
    for (tsi_next(&start); !tsi_end_p(start); tsi_next(&start)) {
        tree next = tsi_stmt(start);
        if (TREE_CODE(next) != DECL_EXPR || VAR_P(DECL_EXPR_DECL(next)))
            return TREE_CODE(next) != LABEL_EXPR && TREE_CODE(next) != CASE_LABEL_EXPR && !is_start(next) &&
                   !is_fallthrough(next);
    }
    return false;
}

// GCC tells where each statement starts, for debuggers. Some of them have no code.
void TreeMarker::add_statements(tree list)
{
    for (tree_stmt_iterator place = tsi_start(list); !tsi_end_p(place); tsi_next(&place)) {
        tree statement = tsi_stmt(place);
        if (TREE_CODE(statement) == LABEL_EXPR || TREE_CODE(statement) == CASE_LABEL_EXPR) {
            add_label(&place);
        } else if (is_start(statement)) {
            const location_t start = EXPR_LOCATION(statement);
            if (marks && TREE_CODE(statement) == PREDICT_EXPR)
                *tsi_stmt_ptr(place) = build_empty_stmt(start);
            const GccLocation first = pure(get_start(start));
            if (notes_is_in_head(first))
                continue;
            statement_start = get_start(start);
            const NotePair notes = note_statement(first, has_code_after(place));
            for (const NoteId note : {notes.first, notes.second}) {
                pass(note);
                insert(&place, note, start);
            }
        } else {
            descend(tsi_stmt_ptr(place));
        }
    }
}

void TreeMarker::add_operands(tree *condition, Owner owner, Node yes, Node no, std::vector<Leaf> &leaves)
{
    Logical logical = {};
    bool is_negated = false, value = false;
    tree *inner = condition;
    if (is_logical(inner, is_negated, logical)) {
        const unsigned before = added;
        const Node right = new_node();
        if (is_negated)
            std::swap(yes, no);
        add_operands(logical.left, {owner.statement, 1, logical.was_inverted}, logical.is_and ? right : yes,
                     logical.is_and ? no : right, leaves);
        here = right;
        add_operands(logical.right, {owner.statement, -1, logical.was_inverted}, yes, no, leaves);
        for (tree outer = *condition; added != before && marks; outer = TREE_OPERAND(outer, 0)) {
            TREE_SIDE_EFFECTS(outer) = true;
            if (outer == *inner)
                break;
        }
        return;
    }
    const Node start = here;
    if (is_constant(last_value(*condition), value)) {
        if (TREE_SIDE_EFFECTS(*condition))
            descend(condition);
        leaves.push_back({0, start, {value ? yes : no, value ? yes : no}});
        jump_to(value ? yes : no);
        return;
    }
    is_negated = false;
    const NoteId note = mark_condition(condition, owner, is_negated);
    if (!note)
        descend(condition);
    const Leaf leaf = {note, start, {is_negated ? no : yes, is_negated ? yes : no}};
    leaves.push_back(leaf);
    fork(note, {leaf.next[0], leaf.next[1]});
}

void TreeMarker::add_test(tree *condition, Owner owner, Node yes, Node no)
{
    std::vector<Leaf> leaves;
    add_operands(condition, owner, yes, no, leaves);
    if (leaves.size() < 2)
        return;
    // From right to left, so that what a constant leads to is known before what leads to it.
    std::map<Node, uint32_t> numbers = {{yes, ENDS_TRUE}, {no, ENDS_FALSE}};
    expression_count++;
    for (size_t i = leaves.size(); i--;) {
        const Leaf &leaf = leaves[i];
        const auto number = static_cast<uint32_t>(FIRST_OPERAND + i);
        numbers[leaf.start] = leaf.note ? number : numbers[leaf.next[0]];
        if (leaf.note)
            note_place_operand(leaf.note, expression_count, number, numbers[leaf.next[0]], numbers[leaf.next[1]]);
    }
}

void TreeMarker::add_if(tree *condition, tree *yes, tree *no, Owner owner)
{
    const Node starts[] = {new_node(), new_node()}, after = new_node();
    tree *const arms[] = {yes, no};
    add_test(condition, owner, starts[0], starts[1]);
    for (int arm = 0; arm < 2; arm++) {
        here = starts[arm];
        add_block(arms[arm]);
        go_on_to(after);
    }
}

void TreeMarker::add_loop(tree *condition, tree *step, tree *body, bool tests_first)
{
    const location_t start = statement_start;
    const Node test = new_node(), turn = new_node(), next = new_node(), after = new_node();
    bool value = true;
    const bool is_tested = condition && *condition && !is_constant(*condition, value);
    jump_to(tests_first ? test : turn);
    here = test;
    if (condition && *condition)
        add_test(condition, {start, 0, false}, turn, after);
    else
        fork(condition ? 0 : note_condition_of(pure(start), {}),
             condition ? std::vector<Node>{turn} : std::vector<Node>{turn, after});

    const Node outer[] = {std::exchange(on_break, after), std::exchange(on_continue, next)};
    here = turn;
    add_block(body,
              note_loop_body(pure(start), tests_first && (is_tested || !condition), tests_first || is_tested || value));
    go_on_to(next);
    // So that the loop turns at one place, and not in each arm of a test that the compiler has made.
    if (marks && *body && (tests_first || is_tested || value)) {
        tree list = alloc_stmt_list();
        append_to_statement_list_force(*body, &list);
        append_to_statement_list_force(statement_mark(0, start), &list);
        *body = list;
        added++;
    }
    if (step && *step)
        add_block(step, {note_increment(pure(start)), 0});
    jump_to(test);
    on_break = outer[0];
    on_continue = outer[1];
    here = after;
}

void TreeMarker::add_switch(tree choice)
{
    tree *condition = &SWITCH_STMT_COND(choice);
    bool value = false;
    // A coroutine has switches that GCC has made.
    const bool is_written = notes_start_with(pure(statement_start), "switch");
    const NoteId note = !is_written || is_constant(*condition, value) ? 0 : note_switch(pure(statement_start));
    descend(condition);
    if (note && marks) {
        tree saved = build1(SAVE_EXPR, TREE_TYPE(*condition), *condition);
        TREE_SIDE_EFFECTS(saved) = true;
        *condition = build2(COMPOUND_EXPR, TREE_TYPE(saved), saved,
                            build2(COMPOUND_EXPR, TREE_TYPE(saved), statement_mark(note, statement_start), saved));
        added++;
    }
    const Node test = std::exchange(here, new_node()), after = new_node(), outer_break = std::exchange(on_break, after);
    Cases own = {{}, after, is_written && notes_are_users(pure(statement_start))};
    Cases *const outer_cases = std::exchange(cases, &own);
    add_block(&SWITCH_STMT_BODY(choice));
    jump_to(after);
    own.values.push_back(own.rest);
    here = test;
    fork(note, own.values);
    here = after;
    on_break = outer_break;
    cases = outer_cases;
}

// GCC makes loops of its own, such as to construct an array.
bool TreeMarker::is_users_loop()
{
    return notes_start_with(pure(statement_start), "while for do") && loop_starts.insert(statement_start).second;
}

bool TreeMarker::add_control(tree *node)
{
    tree code = *node;
    if ((TREE_CODE(code) == WHILE_STMT || TREE_CODE(code) == DO_STMT || TREE_CODE(code) == FOR_STMT) &&
        !is_users_loop())
        return false;
    switch (TREE_CODE(code)) {
    case STATEMENT_LIST:
        add_statements(code);
        return true;
    case COND_EXPR:
        if (!is_users_choice(code))
            return false;
        add_if(&COND_EXPR_COND(code), &COND_EXPR_THEN(code), &COND_EXPR_ELSE(code),
               {statement_start, 1, has_swapped_arms(code)});
        return true;
    case WHILE_STMT:
#ifdef WHILE_COND_PREP
        add_block(&WHILE_COND_PREP(code));
#endif
        add_loop(&WHILE_COND(code), nullptr, &WHILE_BODY(code), true);
        return true;
    case DO_STMT:
        add_loop(&DO_COND(code), nullptr, &DO_BODY(code), false);
        return true;
    case FOR_STMT: {
        const location_t start = statement_start;
        descend(&FOR_INIT_STMT(code));
        statement_start = start;
#ifdef FOR_COND_PREP
        add_block(&FOR_COND_PREP(code));
#endif
        add_loop(&FOR_COND(code), &FOR_EXPR(code), &FOR_BODY(code), true);
        return true;
    }
    case SWITCH_STMT:
        add_switch(code);
        return true;
    case OMP_ATOMIC:
    case OMP_ATOMIC_READ:
    case OMP_ATOMIC_CAPTURE_OLD:
    case OMP_ATOMIC_CAPTURE_NEW:
    case OMP_CLAUSE:
        return true;
    case SAVE_EXPR:
    case TARGET_EXPR:
        if (shared.insert(code).second)
            descend(&TREE_OPERAND(code, TREE_CODE(code) == TARGET_EXPR));
        return true;
    default:
        break;
    }
    Logical logical = {};
    bool is_negated = false;
    tree *inner = node;
    if (!truth_value_p(TREE_CODE(code)) || !is_logical(inner, is_negated, logical))
        return false;
    const Node yes = new_node(), no = new_node();
    add_test(node, {statement_start, 0, false}, yes, no);
    here = yes;
    go_on_to(no);
    return true;
}

// Its operands have been passed.
void TreeMarker::add_jump(tree node)
{
    tree callee = TREE_CODE(node) == CALL_EXPR && TREE_TYPE(node) ? CALL_EXPR_FN(node) : NULL_TREE;
    callee = callee && TREE_CODE(callee) == ADDR_EXPR ? TREE_OPERAND(callee, 0) : callee;
    if (TREE_CODE(node) == RETURN_EXPR)
        jump_to(on_return);
    else if (TREE_CODE(node) == BREAK_STMT || TREE_CODE(node) == CONTINUE_STMT)
        jump_to(TREE_CODE(node) == BREAK_STMT ? on_break : on_continue);
    else if (TREE_CODE(node) == GOTO_EXPR)
        jump_to(TREE_CODE(GOTO_DESTINATION(node)) == LABEL_DECL ? node_of(GOTO_DESTINATION(node)) : any_label);
    else if (callee && TREE_CODE(callee) == FUNCTION_DECL && TREE_THIS_VOLATILE(callee))
        jump_to(new_node());
}

void TreeMarker::descend_into_operands(tree node)
{
    if (TREE_CODE(node) == CONSTRUCTOR) {
        for (unsigned i = 0; !TREE_CONSTANT(node) && i < CONSTRUCTOR_NELTS(node); i++)
            descend(&CONSTRUCTOR_ELT(node, i)->value);
    } else if (TREE_CODE(node) == TREE_LIST) {
        descend(&TREE_VALUE(node));
        descend(&TREE_CHAIN(node));
    } else if (TREE_CODE(node) == DECL_EXPR) {
        tree variable = DECL_EXPR_DECL(node);
        if (VAR_P(variable) && !TREE_STATIC(variable))
            descend(&DECL_INITIAL(variable));
    } else if (TREE_CODE(node) == BIND_EXPR) {
        add_block(&BIND_EXPR_BODY(node));
    } else if (TREE_CODE(node) >= OMP_FOR && TREE_CODE(node) <= OACC_LOOP) {
        const Node outer = std::exchange(on_continue, new_node());
        add_block(&OMP_FOR_BODY(node));
        go_on_to(std::exchange(on_continue, outer));
    } else if (EXPR_P(node)) {
        for (int i = 0; i < TREE_OPERAND_LENGTH(node); i++)
            descend(&TREE_OPERAND(node, i));
        add_jump(node);
    }
}

void TreeMarker::descend(tree *node)
{
    const unsigned before = added;
    tree code = *node;
    if (!code || DECL_P(code) || TYPE_P(code) || CONSTANT_CLASS_P(code))
        return;
    if (!descend_own(node) && !add_control(node))
        descend_into_operands(code);
    if (added != before && TREE_CODE(code) != TREE_LIST) {
        TREE_SIDE_EFFECTS(code) = true;
        TREE_CONSTANT(code) = false;
    }
}

} // namespace footpath
