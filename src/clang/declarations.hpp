// Tells the C side what a generated test needs to know of the source: types, names and flags.
#pragma once

#include <clang/Frontend/CompilerInstance.h>

namespace footpath
{

// Watches which macros of the command line are expanded. The value of any other may be a secret, and is not kept.
class ExpandedMacros
{
public:
    explicit ExpandedMacros(clang::Preprocessor &preprocessor);
    bool contains(llvm::StringRef name) const;

private:
    clang::Preprocessor &preprocessor;
    std::shared_ptr<llvm::DenseSet<const clang::IdentifierInfo *>> names;
};

// `declarations` are functions with bodies, and variables at file or class scope.
void describe_configuration(const clang::CompilerInstance &compiler, const ExpandedMacros &macros);

void describe_declarations(clang::CompilerInstance &compiler, llvm::ArrayRef<const clang::ValueDecl *> declarations,
                           const ExpandedMacros &macros);

} // namespace footpath
