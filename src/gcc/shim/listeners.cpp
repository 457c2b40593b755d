#include "gcc/shim/listeners.hpp"

#include "mapping/frameworks.h"

#include <c-family/c-pragma.h>
#include <cpplib.h>

namespace footpath
{

namespace
{

decltype(cpp_callbacks::file_change) on_file_change;
std::vector<std::string> open_files;

struct Listener {
    tree listen; // Its function, which GCC keeps since it is in a namespace.
    bool is_started;
};

std::map<std::string, Listener> listeners; // By the framework's name.

bool is_defined(const char *macro)
{
    return cpp_defined(parse_in, reinterpret_cast<const unsigned char *>(macro), static_cast<int>(strlen(macro)));
}

void watch_headers(cpp_reader *reader, const line_map_ordinary *map)
{
    on_file_change(reader, map);
    if (map && map->reason == LC_ENTER) {
        open_files.emplace_back(lbasename(map->to_file));
        if (hook_is_catch2_version_2(map->to_file) && !is_defined(CATCH2_INTERFACES))
            cpp_push_default_include(reader, "footpath-catch2-interfaces.h");
    }
    if (!map || map->reason != LC_LEAVE || open_files.empty())
        return;
    const std::string left = open_files.back();
    open_files.pop_back();
    for (const TestFramework *framework = test_frameworks; framework->header; framework++)
        if (left == framework->header && is_defined(framework->macro) &&
            listeners.emplace(framework->name, Listener{}).second)
            cpp_push_default_include(reader, concat("footpath-", framework->name, ".h", nullptr));
}

bool is_named(tree declaration, const std::string &scope, const char *name)
{
    tree outer = declaration && DECL_NAME(declaration) ? CP_DECL_CONTEXT(declaration) : NULL_TREE;
    return outer && id_equal(DECL_NAME(declaration), name) && TREE_CODE(outer) == NAMESPACE_DECL && DECL_NAME(outer) &&
           id_equal(DECL_NAME(outer), scope.c_str());
}

tree find_test(tree *node, int * /*descends*/, void *data)
{
    const auto *framework = static_cast<const TestFramework *>(data);
    const bool constructs = TREE_CODE(*node) == FUNCTION_DECL && DECL_CONSTRUCTOR_P(*node) &&
                            is_named(TYPE_NAME(DECL_CONTEXT(*node)), framework->scope, framework->test);
    return constructs ? *node : NULL_TREE;
}

void start(Listener &listener, priority_type priority)
{
    listener.is_started = true;
    DECL_STATIC_CONSTRUCTOR(listener.listen) = true;
    decl_init_priority_insert(listener.listen, priority);
    mark_used(listener.listen);
    mark_needed(listener.listen);
}

} // namespace

void include_listeners()
{
    if (cxx_dialect >= cxx11 && !cpp_get_options(parse_in)->preprocessed)
        on_file_change = std::exchange(cpp_get_callbacks(parse_in)->file_change, watch_headers);
}

void note_listener_use(tree function)
{
    for (const TestFramework *framework = test_frameworks; framework->header; framework++) {
        const auto found = listeners.find(framework->name);
        if (found == listeners.end() || found->second.is_started)
            continue;
        Listener &listener = found->second;
        if (is_named(function, std::string("footpath_") + framework->name, "footpath_listen"))
            listener.listen = function;
        if (listener.listen && is_defined(CATCH2_OWN_CODE))
            start(listener, PRIORITY_WITH_FRAMEWORK);
        else if (listener.listen && cp_walk_tree_without_duplicates(&DECL_SAVED_TREE(function), find_test,
                                                                    const_cast<TestFramework *>(framework)))
            start(listener, PRIORITY_WITH_TESTS);
    }
}

} // namespace footpath
