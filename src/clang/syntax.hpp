// The shapes in clang's AST that marks are placed by.
#pragma once

#include <clang/AST/DeclCXX.h>
#include <clang/AST/Expr.h>
#include <clang/AST/StmtOpenMP.h>

namespace footpath
{

// The parts of a statement or expression that chooses.
struct Control {
    const clang::Expr *condition = nullptr;
    clang::SourceLocation token;
    const clang::Stmt *body = nullptr;
    const clang::Stmt *other_body = nullptr;
};

Control control_of(const clang::Stmt *node);

bool is_loop(const clang::Stmt *node);
// `do ... while (0)` is only how a macro makes one statement.
bool may_repeat(const clang::Stmt *node);

const clang::Stmt *without_attributes(const clang::Stmt *statement);
// Also without parentheses. Flips `is_negated`, if given, for each `!`.
const clang::Expr *without_negation(const clang::Expr *condition, bool *is_negated = nullptr);
const clang::BinaryOperator *as_logical(const clang::Stmt *node);

// A label's statement, an attribute's, and the body of a `for`, is its last child.
clang::Stmt *&last_child(clang::Stmt *node);

// The statement that follows a label and any further ones.
clang::Stmt *labelled_by(const clang::LabelDecl *label);

// Where it ends, or gives way to the statements inside it.
clang::SourceLocation end_of_own_text(const clang::Stmt *node);

// Whether nothing in it runs as part of the function around it, or may be marked.
bool is_opaque(const clang::Stmt *node);

// The loops of an OpenMP directive must keep their form, so only the body of this one is marked. Null if it has none.
clang::Stmt *innermost_loop(const clang::OMPExecutableDirective *directive);
// Whether it is a block whose statements may each be marked.
bool has_plain_block(const clang::OMPExecutableDirective *directive);

// Whether an initialiser is code that runs, and not a value that the compiler works out.
bool runs_at_run_time(const clang::Expr *initialiser, clang::QualType type, clang::ASTContext &context);

} // namespace footpath
