#include "gcc/shim/listeners.hpp"

namespace footpath
{

void include_listeners() {}
void note_listener_use(tree /*function*/) {}

} // namespace footpath
