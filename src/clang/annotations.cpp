#include "clang/annotations.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/Builtins.h>

using namespace clang;

namespace footpath
{

FunctionDecl *Annotations::declare(unsigned builtin, QualType result, ArrayRef<QualType> parameters, bool is_variadic)
{
    const DeclarationName name(&context.Idents.get(context.BuiltinInfo.getName(builtin)));
    FunctionProtoType::ExtProtoInfo details;
    details.Variadic = is_variadic;
    const QualType type = context.getFunctionType(result, parameters, details);
    auto *function = FunctionDecl::Create(context, context.getTranslationUnitDecl(), {}, {}, name, type, nullptr,
                                          SC_Extern, false, false, true, ConstexprSpecKind::Constexpr);
    SmallVector<ParmVarDecl *, 2> variables;
    for (const QualType parameter : parameters) {
        variables.push_back(
            ParmVarDecl::Create(context, function, {}, {}, nullptr, parameter, nullptr, SC_None, nullptr));
        variables.back()->setScopeInfo(0, static_cast<unsigned>(variables.size()) - 1);
    }
    function->setParams(variables);
    function->setImplicit();
    function->addAttr(BuiltinAttr::CreateImplicit(context, builtin));
    function->addAttr(ConstAttr::CreateImplicit(context));
    return function;
}

// The importer of a module would take the two for one function, if they had one type.
FunctionDecl *Annotations::declare_annotation(QualType type, bool has_body)
{
    const QualType text = context.getPointerType(context.CharTy.withConst());
    return declare(Builtin::BI__builtin_annotation, type, {type, text}, !has_body);
}

// Code generation sees the builtin. The constant evaluator does not know that one, and runs the body instead.
FunctionDecl *Annotations::annotation_of(QualType type)
{
    FunctionDecl *&function = annotations[type];
    if (function)
        return function;
    function = declare_annotation(type, true);
    Expr *name =
        DeclRefExpr::Create(context, {}, {}, function->getParamDecl(0), false, SourceLocation(), type, VK_LValue);
    Expr *value = ImplicitCastExpr::Create(context, type, CK_LValueToRValue, name, nullptr, VK_PRValue, {});
    Stmt *result = ReturnStmt::Create(context, {}, value, nullptr);
    function->setBody(CompoundStmt::Create(context, result, {}, {}, {}));
    return function;
}

Expr *Annotations::call(FunctionDecl *callee, ArrayRef<Expr *> arguments, SourceRange at)
{
    Expr *name = DeclRefExpr::Create(context, {}, {}, callee, false, at.getBegin(), callee->getType(), VK_LValue);
    Expr *pointer = ImplicitCastExpr::Create(context, context.getPointerType(callee->getType()),
                                             CK_FunctionToPointerDecay, name, nullptr, VK_PRValue, {});
    return CallExpr::Create(context, pointer, arguments, callee->getReturnType(), VK_PRValue, at.getEnd(), {});
}

Expr *Annotations::annotate(FunctionDecl *callee, Expr *value, SourceRange at, StringRef note)
{
    const QualType array = context.getStringLiteralArrayType(context.CharTy, static_cast<unsigned>(note.size()));
    Expr *literal = StringLiteral::Create(context, note, StringLiteralKind::Ordinary, false, array, at.getBegin());
    Expr *text = ImplicitCastExpr::Create(context, callee->getParamDecl(1)->getType(), CK_ArrayToPointerDecay, literal,
                                          nullptr, VK_PRValue, {});
    return call(callee, {value, text}, at);
}

Expr *Annotations::around(Expr *value, StringRef note)
{
    return annotate(annotation_of(value->getType().getCanonicalType().getUnqualifiedType()), value,
                    value->getSourceRange(), note);
}

// An annotation without a body is not folded away, and the constant evaluator never looks inside __builtin_assume.
Expr *Annotations::statement(SourceLocation at, StringRef note)
{
    if (!assume) {
        assume = declare(Builtin::BI__builtin_assume, context.VoidTy, {context.BoolTy}, false);
        bodiless = declare_annotation(context.BoolTy, false);
    }
    Expr *yes = CXXBoolLiteralExpr::Create(context, true, context.BoolTy, at);
    return call(assume, annotate(bodiless, yes, at, note), at);
}

Expr *Annotations::after(SourceLocation at, StringRef note, Expr *value)
{
    return BinaryOperator::Create(context, statement(at, note), value, BO_Comma, value->getType(),
                                  value->getValueKind(), value->getObjectKind(), at, {});
}

// Those that clang declares for the user have a location.
static bool calls_own(const Stmt *node, unsigned builtin)
{
    const auto *call = dyn_cast_or_null<CallExpr>(node);
    const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
    return callee && callee->getLocation().isInvalid() && callee->getBuiltinID() == builtin;
}

bool is_around_mark(const Stmt *node)
{
    return calls_own(node, Builtin::BI__builtin_annotation);
}

bool is_statement_mark(const Stmt *node)
{
    return calls_own(node, Builtin::BI__builtin_assume);
}

bool is_after_mark(const Stmt *node)
{
    const auto *binary = dyn_cast_or_null<BinaryOperator>(node);
    return binary && binary->isCommaOp() && is_statement_mark(binary->getLHS());
}

const Stmt *without_marks(const Stmt *node)
{
    while (is_after_mark(node))
        node = cast<BinaryOperator>(node)->getRHS();
    return is_around_mark(node) ? cast<CallExpr>(node)->getArg(0) : node;
}

} // namespace footpath
