// The expressions that && and || make of conditions, which MC/DC is about.
#pragma once

#include "clang/spelling.hpp"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace footpath
{

class Expressions
{
public:
    Expressions(clang::ASTContext &context, const Spelling &spelling) : context(context), spelling(spelling) {}

    // The && or || of the user's that a condition is, but for parentheses and `!`; or null.
    const clang::BinaryOperator *as_users_logical(const clang::Expr *condition, bool *is_negated = nullptr) const;

    // Call it on each && and ||, outermost first, before asking about their operands.
    void enter(const clang::BinaryOperator *logical);

    // What a condition's note says of its place in an expression. Empty if it is in none.
    std::string place_of(const clang::Expr *condition) const;

    // Instantiations of a template share some of their nodes.
    void start_function();

private:
    struct Place {
        unsigned expression, number, next[2];
    };

    const clang::BinaryOperator *as_part(const clang::Expr *operand, bool &is_negated) const;
    unsigned count_operands(const clang::Expr *operand) const;
    unsigned add(const clang::Expr *operand, unsigned if_true, unsigned if_false, Place &last);

    clang::ASTContext &context;
    const Spelling &spelling;
    llvm::DenseSet<const clang::BinaryOperator *> entered;
    llvm::DenseMap<const clang::Stmt *, Place> places;
};

} // namespace footpath
