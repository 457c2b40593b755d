#pragma once

#include "clang/spelling.hpp"

namespace footpath
{

// Outlines each of the user's definitions that the compiler may leave out: inline and static functions, templates,
// lambdas, and the initialisers of members.
void outline_definitions(clang::ASTContext &context, const Spelling &spelling);

} // namespace footpath
