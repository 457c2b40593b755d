// Gives a file of GoogleTest's or Catch2's tests a listener, which tells the runtime where each begins and ends.
#pragma once

#include "gcc/shim/gcc.hpp"

namespace footpath
{

// Before parsing: has the listener's header included after the framework's.
void include_listeners();

// For each function. A file without tests may not be linked with the framework, so nothing of its listener is compiled.
void note_listener_use(tree function);

} // namespace footpath
