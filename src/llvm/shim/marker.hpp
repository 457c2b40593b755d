// Puts marks in a function's body: before each statement, and around each of the user's conditions.
#pragma once

#include "llvm/shim/annotations.hpp"
#include "llvm/shim/hooks.h"
#include "llvm/shim/spelling.hpp"

#include <llvm/ADT/SetVector.h>

namespace footpath
{

class Marker
{
public:
    explicit Marker(clang::ASTContext &context) : context(context), spelling(context), annotations(context) {}

    bool wants(const clang::FunctionDecl *function) const;
    void mark_function(clang::FunctionDecl *function);

private:
    using Statements = llvm::SmallVector<clang::Stmt *, 16>;

    std::string note(NoteKind kind, clang::SourceRange range, const llvm::Twine &first = "",
                     const llvm::Twine &second = "") const;
    clang::Stmt *new_mark(NoteKind kind, clang::SourceRange range, const llvm::Twine &first = "",
                          const llvm::Twine &second = "");

    clang::Stmt *mark_block(clang::Stmt *block, clang::Stmt *opening = nullptr);
    void mark_body(clang::Stmt *&body, bool of_loop);
    void add_statement(Statements &statements, clang::Stmt *statement);
    void mark_variable(clang::Decl *declaration);
    clang::Stmt *mark_label(clang::Stmt *label);
    clang::Stmt *mark_start(const clang::Stmt *statement);
    clang::Stmt *mark_in_argument(const clang::Stmt *statement);

    void descend(clang::Stmt *&node);
    void descend_into_children(clang::Stmt *node);
    void descend_into_directive(clang::Stmt *node);
    void mark_condition(clang::Stmt *&node, const clang::Stmt *owner, clang::SourceLocation token);
    void mark_switch(clang::Stmt *&node, const clang::SwitchStmt *owner);
    const char *macro_flag(clang::SourceLocation token) const;
    bool is_constant(const clang::Expr *condition) const;

    clang::ASTContext &context;
    Spelling spelling;
    Annotations annotations;
    llvm::SetVector<clang::SourceLocation> open_places; // Of the statements around and before the current one.
    bool in_users_switch = false;
    bool in_argument_control = false; // The current statement is an if, a loop or a switch in a macro's argument.
};

} // namespace footpath
