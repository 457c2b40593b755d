#pragma once

#include <clang/AST/ASTContext.h>

namespace footpath
{

// Code as clang prints it, but without marks or the bodies of lambdas, and the same wherever in a file it stands.
std::string body_text(const clang::ASTContext &context, llvm::ArrayRef<const clang::Stmt *> roots);

} // namespace footpath
