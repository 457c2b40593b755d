#include "base/demangle.h"

#include <llvm/Demangle/Demangle.h>

#include <cstdlib>
#include <cstring>
#include <cxxabi.h>

char *demangle(const char *symbol, bool with_parameters)
{
    llvm::ItaniumPartialDemangler demangler;
    if (strncmp(symbol, "_Z", 2) != 0)
        return strdup(symbol);
    // LLVM 19 cannot read the names of generic lambdas.
    if (demangler.partialDemangle(symbol) || !demangler.isFunction()) {
        char *whole = abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr);
        return whole ? whole : strdup(symbol);
    }
    char *name = demangler.getFunctionName(nullptr, nullptr);
    if (!with_parameters)
        return name;
    char *whole = demangler.finishDemangle(nullptr, nullptr);
    const char *start = strstr(whole, (std::string(name) + "(").c_str());
    char *result = strdup(start ? start : whole);
    free(whole);
    free(name);
    return result;
}
