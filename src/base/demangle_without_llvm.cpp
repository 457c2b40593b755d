// For a build that has no LLVM. The C++ library's demangler gives only the whole name, which is then cut.
#include "base/demangle.h"

#include <cstdlib>
#include <cstring>
#include <cxxabi.h>
#include <string>

static size_t start_of_parameters(const std::string &name)
{
    size_t at = name.rfind(')');
    for (int depth = 0; at != std::string::npos; at--) {
        depth += (name[at] == ')') - (name[at] == '(');
        if (!depth)
            break;
    }
    return at;
}

// Only a template has its return type before it.
static size_t start_of_name(const std::string &name)
{
    const size_t end = std::min(name.rfind("operator"), name.size());
    size_t start = 0;
    int depth = 0;
    for (size_t at = 0; name.back() == '>' && at < end; at++) {
        depth += !!strchr("<([{", name[at]) - !!strchr(">)]}", name[at]);
        start = !depth && name[at] == ' ' && name.compare(at + 1, strlen("const::"), "const::") != 0 ? at + 1 : start;
    }
    return start;
}

char *demangle(const char *symbol, bool with_parameters)
{
    char *text = strncmp(symbol, "_Z", 2) != 0 ? nullptr : abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr);
    std::string whole = text ? text : symbol;
    free(text);
    for (size_t at = 0; (at = whole.find("> >")) != std::string::npos;)
        whole.erase(at + 1, 1);
    const size_t end = start_of_parameters(whole);
    if (!end || end == std::string::npos)
        return strdup(whole.c_str());
    const size_t start = start_of_name(whole.substr(0, end));
    return strdup(whole.substr(start, with_parameters ? std::string::npos : end - start).c_str());
}
