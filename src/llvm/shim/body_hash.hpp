#pragma once

#include "llvm/shim/annotations.hpp"

namespace footpath
{

// Changes when a function's code does, through a macro too. Layout, comments, __LINE__ and marks do not change it.
uint64_t body_hash(const clang::FunctionDecl *function, const Annotations &annotations);

} // namespace footpath
