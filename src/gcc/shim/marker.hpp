// Puts marks in a function's body, and gives its outline. A subclass knows what is particular to its language.
#pragma once

#include "gcc/shim/marks.hpp"

namespace footpath
{

class TreeMarker
{
public:
    TreeMarker(tree function, bool marks, bool outlines) : function(function), marks(marks), outlines(outlines) {}
    virtual ~TreeMarker() = default;

    // `source` is the function that the user wrote: this one, or the coroutine whose body GCC has moved into it.
    void run(tree source, location_t name, uint64_t hash, bool only_initialises);

protected:
    using Node = uint32_t;

    // What a test is part of. An operand has the way to its operator: 1 or -1.
    struct Owner {
        location_t statement;
        int towards_operator;
        bool was_inverted;
    };

    // Two operands. GCC may have turned `!(a && b)` into `!a || !b`.
    struct Logical {
        tree *left, *right;
        bool is_and, was_inverted;
    };

    // Each of these may look through what wraps the expression, and move `condition` inside that.
    virtual bool is_logical(tree *&condition, bool &is_negated, Logical &logical) = 0;
    // Returns 0 if it gets no note. Otherwise it has been marked and walked.
    virtual NoteId mark_condition(tree *condition, Owner owner, bool &is_negated) = 0;
    virtual bool is_constant(tree condition, bool &value) = 0;
    virtual bool is_users_choice(tree choice) = 0;
    // GCC has then inverted the condition too.
    virtual bool has_swapped_arms(tree /*choice*/) { return false; }
    // Returns whether it has walked the node.
    virtual bool descend_own(tree *node) = 0;
    virtual void end_outline() = 0;

    void descend(tree *node);
    void descend_into_operands(tree node);
    void add_block(tree *block, NotePair opening = {});
    void add_if(tree *condition, tree *yes, tree *no, Owner owner);
    void add_loop(tree *condition, tree *step, tree *body, bool tests_first);
    void add_test(tree *condition, Owner owner, Node yes, Node no);
    tree after_marks(NotePair notes, tree code, location_t at);

    Node new_node(NoteId note = 0) const;
    void go_on_to(Node next);
    void jump_to(Node target);
    void fork(NoteId note, const std::vector<Node> &targets);

    tree function;
    const bool marks, outlines;
    Node here = 0, on_return = 0;
    location_t statement_start = UNKNOWN_LOCATION;
    unsigned added = 0; // How many marks.

private:
    // A condition of an expression, and the outline's nodes at which it starts and to which it leads.
    struct Leaf {
        NoteId note;
        Node start, next[2];
    };

    struct Cases {
        std::vector<Node> values;
        Node rest;
        bool is_users;
    };

    void pass(NoteId note);
    void insert(tree_stmt_iterator *place, NoteId note, location_t at);
    void add_statements(tree list);
    void add_label(tree_stmt_iterator *place);
    void add_operands(tree *condition, Owner owner, Node yes, Node no, std::vector<Leaf> &leaves);
    void add_switch(tree choice);
    bool is_users_loop();
    bool add_control(tree *node);
    void add_jump(tree node);
    Node node_of(tree label);

    Node on_break = 0, on_continue = 0, any_label = 0;
    Cases *cases = nullptr;
    std::map<tree, Node> labels;
    std::set<tree> shared;
    std::set<location_t> loop_starts;
    uint32_t expression_count = 0;
    mutable Node node_count = 0;
};

// What gives a condition such as `(f(), 1)` its value; or else the condition.
tree last_value(tree expression);

// Whether the user wrote it, and wants it counted.
bool is_wanted(tree function);

} // namespace footpath
