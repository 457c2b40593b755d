#pragma once

#include "clang/spelling.hpp"

#include <clang/Frontend/CompilerInstance.h>

namespace footpath
{

// Tells the C side which of the user's files were read, also for a precompiled header.
void describe_inputs(const clang::CompilerInstance &compiler, const Spelling &spelling);

} // namespace footpath
