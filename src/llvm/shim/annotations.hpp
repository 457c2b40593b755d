// Builds the AST for marks. They change no value, and constant expressions see through them.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/TypeOrdering.h>

namespace footpath
{

class Annotations
{
public:
    explicit Annotations(clang::ASTContext &context) : context(context) {}

    // An expression with the value and the source range of `value`, which must be an integer.
    clang::Expr *around(clang::Expr *value, llvm::StringRef note);
    clang::Stmt *statement(clang::SourceLocation at, llvm::StringRef note);

    // Instantiations share parts with their template, so marks can turn up in a function that has not been marked.
    bool is_around(const clang::Stmt *node) const;
    bool is_statement(const clang::Stmt *node) const;

private:
    clang::FunctionDecl *declare(unsigned builtin, clang::QualType result, llvm::ArrayRef<clang::QualType> parameters);
    clang::FunctionDecl *declare_annotation(clang::QualType type);
    clang::FunctionDecl *annotation_of(clang::QualType type);
    clang::Expr *annotate(clang::FunctionDecl *callee, clang::Expr *value, clang::SourceRange at, llvm::StringRef note);
    clang::Expr *call(clang::FunctionDecl *callee, llvm::ArrayRef<clang::Expr *> arguments, clang::SourceRange at);

    clang::ASTContext &context;
    llvm::DenseMap<clang::QualType, clang::FunctionDecl *> annotations;
    clang::FunctionDecl *assume = nullptr;
    clang::FunctionDecl *bodiless = nullptr;
};

} // namespace footpath
