// The clang plugin. It finds each function that will be compiled, and has it marked before code is generated.
#include "llvm/shim/declarations.hpp"
#include "llvm/shim/marker.hpp"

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
    explicit MarkingConsumer(CompilerInstance &compiler) : compiler(compiler), marker(compiler.getASTContext()) {}

    // Code for these is generated at once. All others wait for the end, when no more templates are instantiated.
    bool HandleTopLevelDecl(DeclGroupRef group) override
    {
        for (Decl *declaration : group)
            visit(declaration);
        return true;
    }

    void HandleTranslationUnit(ASTContext &context) override
    {
        // A mark is a step and a call to the constant evaluator.
        compiler.getLangOpts().ConstexprStepLimit =
            llvm::SaturatingMultiply(context.getLangOpts().ConstexprStepLimit, 4U);
        compiler.getLangOpts().ConstexprCallDepth = 2 * context.getLangOpts().ConstexprCallDepth;
        at_end = true;
        visit(context.getTranslationUnitDecl());
        if (hook_wants_bitcode() && !compiler.getDiagnostics().hasErrorOccurred())
            footpath::describe_declarations(compiler, declarations.getArrayRef());

        const SourceManager &sources = context.getSourceManager();
        for (unsigned i = 0; i < sources.local_sloc_entry_size(); i++) {
            const SrcMgr::SLocEntry &entry = sources.getLocalSLocEntry(i);
            if (entry.isFile() && !SrcMgr::isSystem(entry.getFile().getFileCharacteristic()) &&
                entry.getFile().getContentCache().OrigEntry)
                hook_source_file(entry.getFile().getName().str().c_str());
        }
    }

private:
    void visit(Decl *declaration)
    {
        if (!declaration || compiler.getDiagnostics().hasErrorOccurred())
            return;
        if (auto *function = dyn_cast<FunctionDecl>(declaration)) {
            visit_function(function);
        } else if (const auto *variable = dyn_cast<VarDecl>(declaration)) {
            if (at_end && variable->isFileVarDecl() && !variable->isTemplated() &&
                !variable->getType().isConstant(compiler.getASTContext()) &&
                !compiler.getSourceManager().isInSystemHeader(variable->getLocation()))
                declarations.insert(variable);
        } else if (const auto *befriended = dyn_cast<FriendDecl>(declaration)) {
            visit(befriended->getFriendDecl());
        } else if (const auto *pattern = dyn_cast<FunctionTemplateDecl>(declaration)) {
            visit_specializations(pattern);
        } else if (const auto *pattern = dyn_cast<ClassTemplateDecl>(declaration)) {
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

    void visit_function(FunctionDecl *function)
    {
        if (marker.wants(function) && (at_end || compiler.getASTContext().DeclMustBeEmitted(function)) &&
            declarations.insert(function))
            marker.mark_function(function);
    }

    CompilerInstance &compiler;
    footpath::Marker marker;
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
            return std::make_unique<MarkingConsumer>(compiler);
        default:
            return std::make_unique<ASTConsumer>();
        }
    }

    bool ParseArgs(const CompilerInstance & /*compiler*/, const std::vector<std::string> &arguments) override
    {
        for (const std::string &argument : arguments)
            hook_option(argument.c_str());
        return true;
    }

    ActionType getActionType() override { return AddBeforeMainAction; }
};

const FrontendPluginRegistry::Add<MarkingAction> registration("footpath", "marks statements and decisions");

} // namespace
