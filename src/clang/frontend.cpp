// The clang plugin. It finds each function that will be compiled, and has it marked before code is generated.
#include "clang/declarations.hpp"
#include "clang/definitions.hpp"
#include "clang/inputs.hpp"
#include "clang/listeners.hpp"
#include "clang/marker.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

using namespace clang;

namespace
{

class MarkingConsumer : public ASTConsumer
{
public:
    explicit MarkingConsumer(CompilerInstance &compiler)
        : compiler(compiler), spelling(compiler.getPreprocessor()), marker(compiler.getASTContext(), spelling),
          macros(compiler.getPreprocessor())
    {
    }

    // Code for these is generated at once. All others wait for the end, when no more templates are instantiated.
    bool HandleTopLevelDecl(DeclGroupRef group) override
    {
        for (Decl *declaration : group)
            visit(declaration);
        return true;
    }

    void HandleInlineFunctionDefinition(FunctionDecl *function) override { visit(function); }
    void HandleCXXStaticMemberVarInstantiation(VarDecl *variable) override { visit(variable); }

    void HandleTranslationUnit(ASTContext &context) override
    {
        if (compiler.getDiagnostics().hasErrorOccurred())
            return;
        footpath::start_listeners(compiler);
        footpath::describe_inputs(compiler, spelling);
        footpath::describe_configuration(compiler, macros);
        if (hook_wants_outlines())
            footpath::outline_definitions(context, spelling);
        // A mark is a step and a call to the constant evaluator.
        compiler.getLangOpts().ConstexprStepLimit =
            llvm::SaturatingMultiply(context.getLangOpts().ConstexprStepLimit, 4U);
        compiler.getLangOpts().ConstexprCallDepth = 2 * context.getLangOpts().ConstexprCallDepth;
        at_end = true;
        visit(context.getTranslationUnitDecl());
        if (hook_wants_bitcode())
            footpath::describe_declarations(compiler, declarations.getArrayRef(), macros);
    }

private:
    void visit(Decl *declaration)
    {
        if (!declaration || compiler.getDiagnostics().hasErrorOccurred())
            return;
        if (auto *function = dyn_cast<FunctionDecl>(declaration)) {
            visit_function(function);
        } else if (auto *variable = dyn_cast<VarDecl>(declaration)) {
            visit_variable(variable);
        } else if (const auto *befriended = dyn_cast<FriendDecl>(declaration)) {
            visit(befriended->getFriendDecl());
        } else if (const auto *pattern = dyn_cast<FunctionTemplateDecl>(declaration)) {
            visit_specializations(pattern);
        } else if (const auto *pattern = dyn_cast<ClassTemplateDecl>(declaration)) {
            visit_specializations(pattern);
        } else if (const auto *pattern = dyn_cast<VarTemplateDecl>(declaration)) {
            visit_specializations(pattern);
        }
        auto *scope = dyn_cast<DeclContext>(declaration);
        if (scope && !scope->isDependentContext() && (!at_end || visited.insert(declaration).second))
            for (Decl *member : scope->decls())
                visit(member);
    }

    template <typename Template> void visit_specializations(const Template *pattern)
    {
        if (at_end && visited.insert(pattern->getCanonicalDecl()).second)
            for (Decl *specialization : pattern->specializations())
                for (Decl *redeclaration : specialization->redecls())
                    visit(redeclaration);
    }

    bool must_be_emitted(const Decl *declaration) const
    {
        return compiler.getLangOpts().EmitAllDecls || compiler.getASTContext().DeclMustBeEmitted(declaration);
    }

    // Most of a C++ header is never used, and its outline is all that it needs.
    static bool may_be_emitted(const FunctionDecl *function)
    {
        return !function->isInlined() || function->isReferenced() || function->isUsed() || function->isMultiVersion() ||
               function->getLanguageLinkage() != CXXLanguageLinkage;
    }

    void visit_function(FunctionDecl *function)
    {
        if (function->doesThisDeclarationHaveABody() && !function->isDependentContext() &&
            ((at_end && may_be_emitted(function)) || must_be_emitted(function)) && marker.mark_function(function))
            declarations.insert(function);
    }

    void visit_variable(VarDecl *variable)
    {
        if (!variable->isFileVarDecl() || variable->isTemplated())
            return;
        if (compiler.getLangOpts().CPlusPlus && variable->hasInit() && (at_end || must_be_emitted(variable)))
            marker.mark_global(variable);
        if (at_end && !variable->getType().isConstant(compiler.getASTContext()) &&
            !spelling.is_system(variable->getLocation()))
            declarations.insert(variable);
    }

    CompilerInstance &compiler;
    footpath::Spelling spelling;
    footpath::Marker marker;
    footpath::ExpandedMacros macros;
    llvm::SetVector<const ValueDecl *> declarations; // Marked functions, and global variables.
    llvm::DenseSet<const Decl *> visited;
    bool at_end = false;
};

class MarkingAction : public PluginASTAction
{
protected:
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef file) override
    {
        hook_input_file(file.str().c_str());
        switch (compiler.getFrontendOpts().ProgramAction) {
        case frontend::EmitAssembly:
        case frontend::EmitBC:
        case frontend::EmitLLVM:
        case frontend::EmitObj:
            footpath::include_listeners(compiler);
            return std::make_unique<MarkingConsumer>(compiler);
        default:
            return std::make_unique<ASTConsumer>();
        }
    }

    bool ParseArgs(const CompilerInstance &compiler, const std::vector<std::string> &arguments) override
    {
        const frontend::ActionKind action = compiler.getFrontendOpts().ProgramAction;
        const CodeGenOptions &options = compiler.getCodeGenOpts();
        if ((action == frontend::EmitObj || action == frontend::EmitAssembly) && !options.FatLTO &&
            options.getEmbedBitcode() == CodeGenOptions::Embed_Off)
            hook_option("machine-code");
        if (options.OptimizationLevel)
            hook_option("optimize");
        if (!options.EmulatedTLS && !options.IndirectTlsSegRefs)
            hook_option("plain-storage");
        for (const std::string &argument : arguments)
            hook_option(argument.c_str());
        return true;
    }

    ActionType getActionType() override { return AddBeforeMainAction; }
};

const FrontendPluginRegistry::Add<MarkingAction> registration("footpath", "marks statements and decisions");

} // namespace
