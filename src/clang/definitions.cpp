#include "clang/definitions.hpp"

#include "clang/outliner.hpp"

#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/Mangle.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace footpath
{

namespace
{

class DefinitionFinder
{
public:
    DefinitionFinder(ASTContext &context, const Spelling &spelling)
        : context(context), spelling(spelling), notes(context, spelling), symbols(context),
          policy(context.getPrintingPolicy())
    {
        policy.AnonymousTagLocations = false;
    }

    void visit_members(const DeclContext *scope)
    {
        for (const Decl *member : scope->decls())
            visit(member);
    }

private:
    void visit(const Decl *declaration)
    {
        // A namespace or a linkage block of the system's may include a header of the user's.
        if (isa_and_nonnull<NamespaceDecl, LinkageSpecDecl, ExportDecl>(declaration)) {
            visit_members(cast<DeclContext>(declaration));
            return;
        }
        if (!declaration || declaration->isImplicit() || declaration->isInAnotherModuleUnit() ||
            !spelling.is_wanted_file(context.getSourceManager().getExpansionLoc(declaration->getLocation())))
            return;
        if (const auto *pattern = dyn_cast<TemplateDecl>(declaration))
            visit(pattern->getTemplatedDecl());
        else if (const auto *befriended = dyn_cast<FriendDecl>(declaration))
            visit(befriended->getFriendDecl());
        else if (const auto *function = dyn_cast<FunctionDecl>(declaration))
            visit_function(function);
        else if (const auto *field = dyn_cast<FieldDecl>(declaration))
            visit_field(field);
        else if (const auto *variable = dyn_cast<VarDecl>(declaration); variable && variable->isFileVarDecl())
            visit_variable(variable);
        else if (const auto *record = dyn_cast<CXXRecordDecl>(declaration);
                 record && !record->isLambda() && !record->getTemplateInstantiationPattern())
            visit_members(record);
    }

    void visit_function(const FunctionDecl *function)
    {
        if (function->isDefaulted() || function->isTemplateInstantiation() || !notes.is_wanted(function))
            return;
        const bool is_template = function->isDependentContext();
        if (is_template || !context.DeclMustBeEmitted(function)) {
            Outliner(context.getSourceManager(), notes)
                .add_function(function, is_template ? "" : symbols.getName(function));
            if (is_template)
                hook_outline_end(name_of(function, true).c_str(), name_of(function, false).c_str(), true);
            else
                hook_outline_end(nullptr, nullptr, false);
        }
        if (!context.getLangOpts().CPlusPlus)
            return;
        if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
            for (const CXXCtorInitializer *initializer : constructor->inits())
                visit_lambdas(initializer->getInit());
        visit_lambdas(function->getBody());
        visit_members(function);
    }

    void add_initialiser(const ValueDecl *declaration, const Expr *value)
    {
        if (!notes.is_wanted(declaration, value))
            return;
        const std::string name = name_of(declaration, false);
        Outliner(context.getSourceManager(), notes).add_initialiser(declaration, value);
        hook_outline_end(name.c_str(), name.c_str(), false);
    }

    void visit_field(const FieldDecl *field)
    {
        add_initialiser(field, field->getInClassInitializer());
        visit_lambdas(field->getInClassInitializer());
    }

    // A template's initialiser that depends on its arguments may turn out to be a constant, which never runs.
    void visit_variable(const VarDecl *variable)
    {
        const Expr *value = variable->getInit();
        if (variable->isTemplated() && value && !value->isInstantiationDependent() &&
            !variable->getType()->isDependentType() && !variable->isConstexpr() && !value->isCXX11ConstantExpr(context))
            add_initialiser(variable, value);
        visit_lambdas(variable);
    }

    // One that only helps to work out a constant never runs.
    void visit_lambdas(const VarDecl *variable)
    {
        const Expr *value = variable->getInit();
        if (value && (!variable->isConstexpr() || isa<LambdaExpr>(value->IgnoreUnlessSpelledInSource())))
            visit_lambdas(value);
    }

    void visit_lambdas(const Stmt *node)
    {
        if (const auto *directive = dyn_cast_or_null<OMPExecutableDirective>(node); directive && !is_opaque(node))
            node = directive->getRawStmt();
        if (!node || is_opaque(node))
            return;
        if (const auto *declarations = dyn_cast<DeclStmt>(node)) {
            for (const Decl *declaration : declarations->decls())
                if (const auto *variable = dyn_cast<VarDecl>(declaration))
                    visit_lambdas(variable);
        } else if (const auto *lambda = dyn_cast<LambdaExpr>(node)) {
            for (const Stmt *capture : lambda->capture_inits())
                visit_lambdas(capture);
            if (lambdas.insert(lambda->getCallOperator()).second)
                visit_function(lambda->getCallOperator());
        } else {
            for (const Stmt *child : node->children())
                visit_lambdas(child);
        }
    }

    std::string name_of(const NamedDecl *declaration, bool with_parameters) const
    {
        std::string name;
        llvm::raw_string_ostream stream(name);
        declaration->printQualifiedName(stream, policy);
        // Its own name has the canonical type, in which a template's parameters have only numbers.
        if (const auto *conversion = dyn_cast<CXXConversionDecl>(declaration))
            name = name.substr(0, name.size() - conversion->getNameAsString().size()) + "operator " +
                   conversion->getConversionType().getAsString(policy);
        // As the demangler has it. Versions of clang differ.
        for (const StringRef closure : {"(anonymous class)::operator()", "(lambda)::operator()"})
            for (size_t at = 0; (at = name.find(closure, at)) != std::string::npos;)
                name.replace(at, closure.size(), "'lambda'::operator()");
        if (!with_parameters)
            return name;
        const auto *function = cast<FunctionDecl>(declaration);
        stream << '(';
        llvm::interleaveComma(function->parameters(), stream,
                              [&](const ParmVarDecl *parameter) { parameter->getType().print(stream, policy); });
        const auto *method = dyn_cast<CXXMethodDecl>(function);
        stream << (method && method->isConst() ? ") const" : ")");
        return name;
    }

    ASTContext &context;
    const Spelling &spelling;
    Notes notes;
    ASTNameGenerator symbols;
    PrintingPolicy policy;
    llvm::DenseSet<const Decl *> lambdas;
};

} // namespace

void outline_definitions(ASTContext &context, const Spelling &spelling)
{
    DefinitionFinder(context, spelling).visit_members(context.getTranslationUnitDecl());
}

} // namespace footpath
