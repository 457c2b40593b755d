#include "clang/listeners.hpp"

#include "mapping/frameworks.h"

#define COMPAT_AST
#include "llvm/shim/compat.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Path.h>

using namespace clang;

namespace footpath
{

namespace
{

class HeaderWatcher : public PPCallbacks
{
public:
    explicit HeaderWatcher(Preprocessor &preprocessor) : preprocessor(preprocessor) {}

    void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind /*kind*/, FileID left,
                          SourceLocation at) override
    {
        if (reason == LexedFileChangeReason::EnterFile && is_catch2_version_2(file))
            define(CATCH2_INTERFACES, at);
        if (reason != LexedFileChangeReason::ExitFile)
            return;
        // By the end of the predefined text, a precompiled header has been read.
        const bool is_start = left == preprocessor.getPredefinesFileID();
        const SourceManager &sources = preprocessor.getSourceManager();
        for (const TestFramework *framework = test_frameworks; framework->header; framework++)
            if ((is_start || name_of(left) == framework->header) && preprocessor.isMacroDefined(framework->macro))
                include(*framework, is_start ? sources.getLocForStartOfFile(file) : sources.getIncludeLoc(left));
    }

private:
    StringRef name_of(FileID file) const
    {
        const OptionalFileEntryRef entry = preprocessor.getSourceManager().getFileEntryRefForID(file);
        return entry ? llvm::sys::path::filename(entry->getName()) : "";
    }

    bool is_catch2_version_2(FileID file) const
    {
        const OptionalFileEntryRef entry = preprocessor.getSourceManager().getFileEntryRefForID(file);
        return entry && hook_is_catch2_version_2(entry->getName().str().c_str());
    }

    void define(const char *name, SourceLocation at)
    {
        if (!preprocessor.isMacroDefined(name))
            preprocessor.appendDefMacroDirective(preprocessor.getIdentifierInfo(name),
                                                 preprocessor.AllocateMacroInfo(at));
    }

    void include(const TestFramework &framework, SourceLocation at)
    {
        const std::string text = std::string("extern \"C++\" {\n#include <footpath-") + framework.name + ".h>\n}\n";
        const FileID file = preprocessor.getSourceManager().createFileID(
            llvm::MemoryBuffer::getMemBufferCopy(text, "<footpath>"), SrcMgr::C_System, 0, 0, at);
        preprocessor.EnterSourceFile(file, nullptr, at);
    }

    Preprocessor &preprocessor;
};

template <typename Kind> Kind *find(ASTContext &context, StringRef scope, StringRef name)
{
    for (NamedDecl *outer : context.getTranslationUnitDecl()->lookup(&context.Idents.get(scope)))
        if (const auto *space = dyn_cast<NamespaceDecl>(outer))
            return space->lookup(&context.Idents.get(name)).find_first<Kind>();
    return nullptr;
}

bool is_constructed(const CXXRecordDecl *record)
{
    return record && record->hasDefinition() &&
           llvm::any_of(record->getDefinition()->ctors(), [](const Decl *one) { return one->isUsed(); });
}

} // namespace

void include_listeners(CompilerInstance &compiler)
{
    if (compiler.getLangOpts().CPlusPlus11)
        compiler.getPreprocessor().addPPCallbacks(std::make_unique<HeaderWatcher>(compiler.getPreprocessor()));
}

void start_listeners(CompilerInstance &compiler)
{
    ASTContext &context = compiler.getASTContext();
    const bool has_framework = compiler.getPreprocessor().isMacroDefined(CATCH2_OWN_CODE);
    for (const TestFramework *framework = test_frameworks; framework->header; framework++) {
        auto *listen = find<FunctionDecl>(context, std::string("footpath_") + framework->name, "footpath_listen");
        if (!listen || listen->hasAttr<ConstructorAttr>() ||
            !(has_framework || is_constructed(find<CXXRecordDecl>(context, framework->scope, framework->test))))
            continue;
        listen->addAttr(
            compat::constructor_attribute(context, has_framework ? PRIORITY_WITH_FRAMEWORK : PRIORITY_WITH_TESTS));
        compiler.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(listen));
    }
}

} // namespace footpath
