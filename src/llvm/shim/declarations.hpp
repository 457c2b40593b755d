// Tells the C side what a generated test needs to know of the source: types, names and flags.
#pragma once

#include <clang/Frontend/CompilerInstance.h>

namespace footpath
{

// `declarations` are functions with bodies, and variables at file or class scope.
void describe_declarations(clang::CompilerInstance &compiler, llvm::ArrayRef<const clang::ValueDecl *> declarations);

} // namespace footpath
