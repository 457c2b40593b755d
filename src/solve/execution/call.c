#include "solve/execution/call.h"

Term size_argument(const Call *call, unsigned index)
{
    return resize(value_known(call->machine, call->arguments[index]), 64, false);
}
