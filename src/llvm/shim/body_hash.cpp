#include "llvm/shim/body_hash.hpp"

#include "llvm/shim/annotations.hpp"
#include "llvm/shim/body_text.hpp"
#include "llvm/shim/syntax.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/Support/xxhash.h>

using namespace clang;

namespace footpath
{

static uint64_t mix(uint64_t hash, uint64_t more)
{
    return (llvm::rotl(hash, 23) ^ more) * 0x9e3779b97f4a7c15 + 1;
}

static uint64_t mix(uint64_t hash, StringRef text)
{
    return mix(hash, llvm::xxh3_64bits(text));
}

static const Decl *referent_of(const Stmt *node)
{
    if (const auto *name = dyn_cast<DeclRefExpr>(node))
        return name->getDecl();
    if (const auto *member = dyn_cast<MemberExpr>(node))
        return member->getMemberDecl();
    if (const auto *construction = dyn_cast<CXXConstructExpr>(node))
        return construction->getConstructor();
    const auto *allocation = dyn_cast<CXXNewExpr>(node);
    return allocation ? allocation->getOperatorNew() : nullptr;
}

uint64_t BodyHasher::of_arguments(ArrayRef<TemplateArgument> arguments)
{
    uint64_t hash = 0;
    for (const TemplateArgument &argument : arguments) {
        if (argument.getKind() == TemplateArgument::Type)
            hash = mix(hash, of_type(argument.getAsType()));
        else if (argument.getKind() == TemplateArgument::Pack)
            hash = mix(hash, of_arguments(argument.pack_elements()));
        else if (argument.getKind() == TemplateArgument::Integral)
            hash = mix(hash, argument.getAsIntegral().extOrTrunc(64).getZExtValue());
        else if (argument.getKind() == TemplateArgument::Declaration)
            hash = mix(hash, of_declaration(argument.getAsDecl()));
    }
    return hash;
}

uint64_t BodyHasher::of_definition(const NamedDecl *declaration)
{
    // The names of local variables are in the text.
    const bool is_named = declaration->getIdentifier() && !declaration->getDeclContext()->isFunctionOrMethod();
    uint64_t hash = is_named ? mix(0, declaration->getName()) : 0;
    if (const auto *parent = dyn_cast<Decl>(declaration->getDeclContext()); isa<NamespaceDecl, TagDecl>(parent))
        hash = mix(hash, of_declaration(parent));
    if (const auto *specialization = dyn_cast<ClassTemplateSpecializationDecl>(declaration))
        return mix(hash, of_arguments(specialization->getTemplateArgs().asArray()));
    if (const auto *function = dyn_cast<FunctionDecl>(declaration); function && function->getPrimaryTemplate())
        return mix(hash, of_arguments(function->getTemplateSpecializationArgs()->asArray()));
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(declaration))
        return mix(hash, of_type(constructor->getType()));
    if (const auto *enumerator = dyn_cast<EnumConstantDecl>(declaration))
        return mix(hash, enumerator->getInitVal().extOrTrunc(64).getZExtValue());
    if (const auto *field = dyn_cast<FieldDecl>(declaration))
        return mix(hash, field->isBitField() ? field->getBitWidthValue(context) : 0);
    // Every unit that uses such a constant sees its value.
    const auto *variable = dyn_cast<VarDecl>(declaration);
    if (variable && variable->isFileVarDecl() && variable->getType().isConstQualified() &&
        (!variable->isExternallyVisible() || variable->isUsableInConstantExpressions(context)))
        return mix(hash, of_value(variable->getAnyInitializer()));
    return hash;
}

uint64_t BodyHasher::of_declaration(const Decl *declaration)
{
    if (!isa_and_nonnull<NamedDecl>(declaration))
        return 0;
    if (const auto known = meanings.find(declaration); known != meanings.end())
        return known->second;
    const uint64_t hash = of_definition(cast<NamedDecl>(declaration));
    return meanings[declaration] = hash;
}

uint64_t BodyHasher::of_parts(const Type *type)
{
    if (const auto *builtin = dyn_cast<BuiltinType>(type))
        return mix(0, builtin->getName(context.getPrintingPolicy()));
    if (const auto *tag = dyn_cast<TagType>(type))
        return of_declaration(tag->getDecl());
    if (!type->getPointeeType().isNull())
        return mix(type->isReferenceType(), of_type(type->getPointeeType()));
    // The length of an array may be that of __FILE__, or be known in only some units.
    if (const auto *array = dyn_cast<ArrayType>(type))
        return mix(2, of_type(array->getElementType()));
    const auto *function = dyn_cast<FunctionType>(type);
    if (!function)
        return mix(0, QualType(type, 0).getAsString(context.getPrintingPolicy()));
    uint64_t hash = mix(3, of_type(function->getReturnType()));
    if (const auto *prototype = dyn_cast<FunctionProtoType>(function))
        for (const QualType parameter : prototype->param_types())
            hash = mix(hash, of_type(parameter));
    return hash;
}

uint64_t BodyHasher::of_type(QualType type)
{
    if (type.isNull())
        return 0;
    type = type.getCanonicalType();
    const auto known = meanings.find(type.getTypePtr());
    const uint64_t hash = known != meanings.end() ? known->second : of_parts(type.getTypePtr());
    if (known == meanings.end())
        meanings[type.getTypePtr()] = hash;
    return mix(hash, type.getCVRQualifiers());
}

// 0 unless it is a number that is known when compiling.
uint64_t BodyHasher::of_value(const Stmt *node) const
{
    const auto *expression = dyn_cast_or_null<Expr>(node);
    Expr::EvalResult result;
    if (!expression || expression->isInstantiationDependent() || !expression->getType()->isScalarType() ||
        !expression->EvaluateAsRValue(result, context))
        return 0;
    if (result.Val.isInt())
        return mix(1, result.Val.getInt().extOrTrunc(64).getZExtValue());
    return result.Val.isFloat() ? mix(2, result.Val.getFloat().bitcastToAPInt().zextOrTrunc(64).getZExtValue()) : 0;
}

uint64_t BodyHasher::of_meaning(const Stmt *node)
{
    node = without_marks(node);
    if (!node || is_statement_mark(node) || isa<PredefinedExpr>(node))
        return 0;
    if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(node))
        return of(argument->getExpr());
    if (const auto *initialiser = dyn_cast<CXXDefaultInitExpr>(node))
        return of(initialiser->getExpr());
    uint64_t hash = 0;
    if (const auto *region = dyn_cast<CapturedStmt>(node))
        return of_meaning(region->getCapturedStmt());
    if (const auto *expression = dyn_cast<Expr>(node))
        hash = mix(of_type(expression->getType()), of_declaration(referent_of(node)));
    if (isa<UnaryExprOrTypeTraitExpr, OffsetOfExpr, TypeTraitExpr, CXXNoexceptExpr, ConstantExpr>(node))
        hash = mix(hash, of_value(node));
    // A constant that a function works out decides which arm is compiled.
    if (const Control control = control_of(node); control.condition && !is_loop(node))
        hash = mix(hash, of_value(control.condition));
    if (const auto *handler = dyn_cast<CXXCatchStmt>(node))
        hash = of_type(handler->getCaughtType());
    const auto *lambda = dyn_cast<LambdaExpr>(node);
    for (const Stmt *child : node->children())
        if (const uint64_t more = lambda && child == lambda->getBody() ? 0 : of_meaning(child))
            hash = hash ? mix(hash, more) : more;
    return hash;
}

uint64_t BodyHasher::of_text(const FunctionDecl *function)
{
    const FunctionDecl *pattern = function->getTemplateInstantiationPattern();
    pattern = pattern && pattern->getBody() ? pattern : function;
    if (const auto known = texts.find(pattern); known != texts.end())
        return known->second;
    SmallVector<const Stmt *, 8> roots = {pattern->getBody()};
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(pattern))
        for (const CXXCtorInitializer *initializer : constructor->inits())
            roots.push_back(initializer->getInit());
    uint64_t hash = mix(0, body_text(context, roots));
    for (const ParmVarDecl *parameter : pattern->parameters())
        hash = mix(hash, parameter->getName());
    return texts[pattern] = hash;
}

uint64_t BodyHasher::of(const FunctionDecl *function)
{
    uint64_t hash = mix(of_text(function), of_type(function->getType()));
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
        for (const CXXCtorInitializer *initializer : constructor->inits())
            hash = mix(mix(hash, of_declaration(initializer->getAnyMember())), of_meaning(initializer->getInit()));
    return mix(hash, of_meaning(function->getBody()));
}

uint64_t BodyHasher::of(const Expr *initialiser)
{
    return mix(of_meaning(initialiser), body_text(context, initialiser));
}

} // namespace footpath
