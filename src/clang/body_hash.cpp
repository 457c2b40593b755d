#include "clang/body_hash.hpp"

#define COMPAT_AST
#include "llvm/shim/compat.h"

#include "clang/annotations.hpp"
#include "clang/body_text.hpp"
#include "clang/syntax.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/RecordLayout.h>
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

static uint64_t mix(uint64_t hash, const llvm::APInt &number)
{
    for (const uint64_t word : ArrayRef(number.getRawData(), number.getNumWords()))
        hash = mix(hash, word);
    return hash;
}

// Addresses and text are left to the initialiser's own hash, which knows of __FILE__.
static uint64_t of_numbers(const APValue &value)
{
    if (value.isInt() || value.isFloat())
        return value.isInt() ? mix(1, value.getInt()) : mix(2, value.getFloat().bitcastToAPInt());
    if (value.isUnion())
        return of_numbers(value.getUnionValue());
    uint64_t hash = 0;
    for (unsigned i = 0; value.isStruct() && i < value.getStructNumBases(); i++)
        hash = mix(hash, of_numbers(value.getStructBase(i)));
    for (unsigned i = 0; value.isStruct() && i < value.getStructNumFields(); i++)
        hash = mix(hash, of_numbers(value.getStructField(i)));
    for (unsigned i = 0; value.isArray() && i < value.getArrayInitializedElts(); i++)
        hash = mix(hash, of_numbers(value.getArrayInitializedElt(i)));
    return hash;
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

static bool has_layout(const RecordDecl *record)
{
    return record->isCompleteDefinition() && !record->isDependentType() && !record->isInvalidDecl();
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
    if (const auto *label = declaration->getAttr<AsmLabelAttr>())
        hash = mix(hash, label->getLabel());
    if (const auto *choice = dyn_cast<EnumDecl>(declaration))
        hash = mix(hash, of_type(choice->getIntegerType()));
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
        return mix(mix(hash, field->isBitField() ? compat::bit_width(*field) : 0),
                   has_layout(field->getParent()) ? context.getFieldOffset(field) : 0);
    return hash;
}

// Only one that every unit which uses it can see. Constants may refer to each other, so those inside count by number.
uint64_t BodyHasher::of_constant(const VarDecl *variable)
{
    const Expr *value = variable ? variable->getAnyInitializer(variable) : nullptr;
    if (!value || value->isInstantiationDependent())
        return 0;
    const bool is_shared = variable->isFileVarDecl() && variable->getType().isConstant(context) &&
                           (!variable->isExternallyVisible() || variable->isUsableInConstantExpressions(context));
    if (!is_shared && !variable->isConstexpr())
        return 0;
    if (is_in_constant)
        return of_value(value);
    if (const auto known = constants.find(variable); known != constants.end())
        return known->second;
    is_in_constant = true;
    const uint64_t hash = of(value);
    is_in_constant = false;
    const APValue *result = variable->isConstexpr() && !isa<StringLiteral>(value) ? variable->evaluateValue() : nullptr;
    return constants[variable] = mix(hash, result ? of_numbers(*result) : of_value(value));
}

// Only where the language needs a complete type, since elsewhere some units may lack it.
uint64_t BodyHasher::of_layout(const Stmt *node)
{
    const auto *expression = cast<Expr>(node);
    const auto *binary = dyn_cast<BinaryOperator>(node);
    const auto *unary = dyn_cast<UnaryOperator>(node);
    QualType type = isa<ArraySubscriptExpr>(node) || expression->isPRValue() ? expression->getType() : QualType();
    if (binary && (binary->isAdditiveOp() || binary->isCompoundAssignmentOp()))
        type = (binary->getLHS()->getType()->isPointerType() ? binary->getLHS() : binary->getRHS())
                   ->getType()
                   ->getPointeeType();
    else if (unary && unary->isIncrementDecrementOp())
        type = unary->getType()->getPointeeType();
    const RecordDecl *record = type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsRecordDecl();
    if (!record || !has_layout(record) || record->isLambda())
        return 0;
    auto hash = static_cast<uint64_t>(context.getASTRecordLayout(record).getSize().getQuantity());
    if (isa<InitListExpr, CXXParenListInitExpr>(node))
        for (const FieldDecl *field : record->fields())
            hash = mix(hash, of_declaration(field));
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
    // In C, -Wwrite-strings makes every string const, and that changes no code.
    const unsigned ignored = context.getLangOpts().CPlusPlus ? 0 : unsigned{Qualifiers::Const};
    return mix(hash, type.getCVRQualifiers() & ~ignored);
}

// 0 unless it is a number that is known when compiling.
uint64_t BodyHasher::of_value(const Stmt *node) const
{
    const auto *expression = dyn_cast_or_null<Expr>(node);
    Expr::EvalResult result;
    if (!expression || expression->isInstantiationDependent() || !expression->getType()->isScalarType() ||
        !expression->EvaluateAsRValue(result, context))
        return 0;
    return of_numbers(result.Val);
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
    // Versions of clang differ on whether a result that is thrown away has one of these.
    if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(node))
        return of_meaning(temporary->getSubExpr());
    if (const auto *cast = dyn_cast<ImplicitCastExpr>(node); cast && cast->getCastKind() == CK_NoOp)
        return of_meaning(cast->getSubExpr());
    uint64_t hash = 0;
    if (const auto *region = dyn_cast<CapturedStmt>(node))
        return of_meaning(region->getCapturedStmt());
    if (const auto *expression = dyn_cast<Expr>(node); expression && !expression->getType().isNull()) {
        const Decl *referent = referent_of(node);
        hash = mix(mix(of_type(expression->getType()), of_declaration(referent)),
                   of_layout(node) + of_constant(dyn_cast_or_null<VarDecl>(referent)));
    }
    if (isa<UnaryExprOrTypeTraitExpr, OffsetOfExpr, TypeTraitExpr, CXXNoexceptExpr, ConstantExpr>(node))
        hash = mix(hash, of_value(node));
    // A constant that a function works out decides which arm is compiled.
    if (const Control control = control_of(node); control.condition && !is_loop(node))
        hash = mix(hash, of_value(control.condition));
    if (const auto *declarations = dyn_cast<DeclStmt>(node))
        for (const Decl *declaration : declarations->decls())
            if (const auto *variable = dyn_cast<VarDecl>(declaration))
                hash = mix(hash, of_type(variable->getType()));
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
