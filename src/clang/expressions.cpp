#include "clang/expressions.hpp"

#include "mapping/front_end.h"
#include "clang/annotations.hpp"
#include "clang/syntax.hpp"

#include <clang/Basic/Builtins.h>
#include <llvm/Support/FormatVariadic.h>

using namespace clang;

namespace footpath
{

const BinaryOperator *Expressions::as_users_logical(const Expr *condition, bool *is_negated) const
{
    const BinaryOperator *logical = as_logical(without_negation(condition, is_negated));
    return logical && spelling.is_users(logical->getOperatorLoc()) ? logical : nullptr;
}

// `likely(a || b) && c` is one expression of three conditions.
const BinaryOperator *Expressions::as_part(const Expr *operand, bool &is_negated) const
{
    operand = without_negation(cast<Expr>(without_marks(operand)), &is_negated);
    const auto *call = dyn_cast<CallExpr>(operand);
    return call && call->getBuiltinCallee() == Builtin::BI__builtin_expect && call->getNumArgs()
               ? as_part(call->getArg(0), is_negated)
               : as_users_logical(operand);
}

unsigned Expressions::count_operands(const Expr *operand) const
{
    bool is_negated = false;
    const BinaryOperator *logical = as_part(operand, is_negated);
    return logical ? count_operands(logical->getLHS()) + count_operands(logical->getRHS()) : 1;
}

// Goes from right to left, and returns where the operand starts. A constant has a number, but nothing leads to it.
unsigned Expressions::add(const Expr *operand, unsigned if_true, unsigned if_false, Place &last)
{
    bool is_negated = false, value = false;
    if (const BinaryOperator *logical = as_part(operand, is_negated)) {
        entered.insert(logical);
        if (is_negated)
            std::swap(if_true, if_false);
        const unsigned right = add(logical->getRHS(), if_true, if_false, last);
        return logical->getOpcode() == BO_LAnd ? add(logical->getLHS(), right, if_false, last)
                                               : add(logical->getLHS(), if_true, right, last);
    }
    last = {last.expression, last.number - 1, {if_true, if_false}};
    operand = cast<Expr>(without_marks(operand));
    if (!operand->isInstantiationDependent() && operand->EvaluateAsBooleanCondition(value, context))
        return value ? if_true : if_false;
    places[operand] = last;
    return last.number;
}

void Expressions::enter(const BinaryOperator *logical)
{
    if (entered.contains(logical) || !as_users_logical(logical))
        return;
    Place last = {logical->getOperatorLoc().getRawEncoding(), FIRST_OPERAND + count_operands(logical), {}};
    add(logical, ENDS_TRUE, ENDS_FALSE, last);
}

std::string Expressions::place_of(const Expr *condition) const
{
    const Place place = places.lookup(without_marks(condition));
    return place.number
               ? llvm::formatv(",{0},{1},{2},{3}", place.expression, place.number, place.next[0], place.next[1])
               : std::string();
}

void Expressions::start_function()
{
    entered.clear();
    places.clear();
}

} // namespace footpath
