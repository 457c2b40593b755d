// Gives a file of GoogleTest's or Catch2's tests a listener, which tells the runtime where each begins and ends.
#pragma once

#include <clang/Frontend/CompilerInstance.h>

namespace footpath
{

// Before parsing: has the listener's header included after the framework's.
void include_listeners(clang::CompilerInstance &compiler);

// After it. A file without tests may not be linked with the framework, so nothing of its listener is compiled.
void start_listeners(clang::CompilerInstance &compiler);

} // namespace footpath
