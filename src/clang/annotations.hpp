// Builds the AST for marks. They change no value, and constant expressions see through them.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/TypeOrdering.h>

namespace footpath
{

// Instantiations share parts with their template, and modules come with their marks, so marks can turn up anywhere.
bool is_around_mark(const clang::Stmt *node);
bool is_statement_mark(const clang::Stmt *node);
bool is_after_mark(const clang::Stmt *node);
// What an expression was before it was marked.
const clang::Stmt *without_marks(const clang::Stmt *node);

class Annotations
{
public:
    explicit Annotations(clang::ASTContext &context) : context(context) {}

    // An expression with the value and the source range of `value`, which must be an integer.
    clang::Expr *around(clang::Expr *value, llvm::StringRef note);
    clang::Expr *statement(clang::SourceLocation at, llvm::StringRef note);
    // A statement's mark, a comma, and `value`.
    clang::Expr *after(clang::SourceLocation at, llvm::StringRef note, clang::Expr *value);

private:
    clang::FunctionDecl *declare(unsigned builtin, clang::QualType result, llvm::ArrayRef<clang::QualType> parameters,
                                 bool is_variadic);
    clang::FunctionDecl *declare_annotation(clang::QualType type, bool has_body);
    clang::FunctionDecl *annotation_of(clang::QualType type);
    clang::Expr *annotate(clang::FunctionDecl *callee, clang::Expr *value, clang::SourceRange at, llvm::StringRef note);
    clang::Expr *call(clang::FunctionDecl *callee, llvm::ArrayRef<clang::Expr *> arguments, clang::SourceRange at);

    clang::ASTContext &context;
    llvm::DenseMap<clang::QualType, clang::FunctionDecl *> annotations;
    clang::FunctionDecl *assume = nullptr;
    clang::FunctionDecl *bodiless = nullptr;
};

} // namespace footpath
