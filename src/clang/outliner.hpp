// Gives the C side the outline of one definition: its notes, in a flow graph that follows its syntax.
#pragma once

#include "clang/notes.hpp"

#include <clang/AST/StmtCXX.h>

namespace footpath
{

class Outliner
{
public:
    Outliner(const clang::SourceManager &sources, Notes &notes) : sources(sources), notes(notes) {}

    // Use each Outliner once.
    void add_function(const clang::FunctionDecl *function, llvm::StringRef symbol);
    void add_initialiser(const clang::ValueDecl *declaration, const clang::Expr *value);

private:
    using Node = uint32_t;

    Node new_node(const Note &note = {}) const;
    void go_on_to(Node next);
    void pass(llvm::ArrayRef<Note> marks);
    void jump_to(Node target);
    void fork(const Note &note, llvm::ArrayRef<Node> targets);
    Node node_of(const clang::LabelDecl *label);
    void begin(const Note &entry);

    void add_block(const clang::Stmt *block, llvm::ArrayRef<Note> opening = {});
    void add_body(const clang::Stmt *body, const clang::Stmt *owner);
    void add_statement(const clang::Stmt *statement);
    void add_label(const clang::Stmt *label);
    void descend(const clang::Stmt *node);
    bool add_control(const clang::Stmt *node);
    bool add_jump(const clang::Stmt *node);
    void add_test(const clang::Stmt *condition, const clang::Stmt *owner, clang::SourceLocation token, Node yes,
                  Node no);
    void add_logical(const clang::BinaryOperator *logical, Node yes, Node no);
    void add_if(const clang::IfStmt *branch);
    void add_conditional(const clang::AbstractConditionalOperator *choice);
    void add_loop(const clang::Stmt *loop);
    void add_switch(const clang::SwitchStmt *choice);
    void add_try(const clang::CXXTryStmt *attempt);
    void add_directive(const clang::OMPExecutableDirective *directive);

    struct Cases {
        std::vector<Node> values;
        Node rest;
    };

    const clang::SourceManager &sources;
    Notes &notes;
    Node here = 0; // It has no edge out yet.
    Node on_return = 0, on_break = 0, on_continue = 0;
    Node any_label = 0; // Where a computed goto leads.
    Cases *cases = nullptr;
    llvm::DenseMap<const clang::Stmt *, Node> breaks, continues; // Of each loop and switch, for jumps that name one.
    llvm::DenseMap<const clang::LabelDecl *, Node> labels;
};

} // namespace footpath
