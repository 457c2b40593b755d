// A hash that changes when a function's code does. Layout, comments, __LINE__ and marks do not change it.
#pragma once

#include <clang/AST/ASTContext.h>

namespace footpath
{

// It has two parts. One is of the code as clang prints it with its macros expanded, which leaves nothing out that was
// written. The other is of what the words mean: the type of each expression, what each name refers to, and
// the layouts and the constants that the code depends on.
class BodyHasher
{
public:
    explicit BodyHasher(const clang::ASTContext &context) : context(context) {}

    uint64_t of(const clang::FunctionDecl *function);
    uint64_t of(const clang::Expr *initialiser);

private:
    uint64_t of_text(const clang::FunctionDecl *function);
    uint64_t of_meaning(const clang::Stmt *node);
    uint64_t of_value(const clang::Stmt *node) const;
    uint64_t of_layout(const clang::Stmt *node);
    uint64_t of_constant(const clang::VarDecl *variable);
    uint64_t of_type(clang::QualType type);
    uint64_t of_parts(const clang::Type *type);
    uint64_t of_declaration(const clang::Decl *declaration);
    uint64_t of_definition(const clang::NamedDecl *declaration);
    uint64_t of_arguments(llvm::ArrayRef<clang::TemplateArgument> arguments);

    const clang::ASTContext &context;
    llvm::DenseMap<const void *, uint64_t> meanings; // By type or declaration.
    llvm::DenseMap<const clang::FunctionDecl *, uint64_t> texts;
    llvm::DenseMap<const clang::VarDecl *, uint64_t> constants;
    bool is_in_constant = false;
};

} // namespace footpath
