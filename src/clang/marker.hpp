// Puts marks in a function's body: before each statement and initialiser, and around each of the user's conditions.
#pragma once

#include "clang/annotations.hpp"
#include "clang/body_hash.hpp"
#include "clang/notes.hpp"

#include <clang/AST/Mangle.h>

namespace footpath
{

class Marker
{
public:
    Marker(clang::ASTContext &context, const Spelling &spelling)
        : context(context), notes(context, spelling), annotations(context), hasher(context), symbols(context)
    {
    }

    // Each returns whether the declaration is one that gets marks. It may have come with them, from a module.
    bool mark_function(clang::FunctionDecl *function);
    bool mark_global(clang::VarDecl *variable);

private:
    using Statements = llvm::SmallVector<clang::Stmt *, 16>;

    bool runs_users_initialisers(const clang::FunctionDecl *function) const;
    std::string common_symbol(const clang::FunctionDecl *function);
    void mark_initialisers(clang::CXXConstructorDecl *constructor);

    void add_marks(Statements &statements, llvm::ArrayRef<Note> marks);
    clang::Stmt *mark_block(clang::Stmt *block, llvm::ArrayRef<Note> opening = {});
    void mark_body(clang::Stmt *&body, const clang::Stmt *owner);
    void add_statement(Statements &statements, clang::Stmt *statement);
    void mark_variable(clang::Decl *declaration);

    clang::Expr *marked(const Note &note, clang::Stmt *value);
    void descend(clang::Stmt *&node);
    void descend_into_children(clang::Stmt *node);
    void descend_into_directive(clang::OMPExecutableDirective *directive);
    void mark_condition(clang::Stmt *&node, const clang::Stmt *owner, clang::SourceLocation token);
    void mark_switch(clang::Stmt *&node, const clang::SwitchStmt *owner);

    clang::ASTContext &context;
    Notes notes;
    Annotations annotations;
    BodyHasher hasher;
    clang::ASTNameGenerator symbols;
};

} // namespace footpath
