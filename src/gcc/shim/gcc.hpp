// GCC's headers, in the order that they need, and what differs between its versions.
#pragma once

#define INCLUDE_ALGORITHM
#define INCLUDE_ARRAY
#define INCLUDE_MAP
#define INCLUDE_MEMORY
#define INCLUDE_SET
#define INCLUDE_STRING
#define INCLUDE_VECTOR

// clang-format off
#include <gcc-plugin.h>
#include <bversion.h>
#include <backend.h>
#include <target.h>
#include <rtl.h>
#include <tree.h>
#include <gimple.h>
#include <cfghooks.h>
#include <tree-pass.h>
#include <memmodel.h>
#include <ssa.h>
#include <cgraph.h>
#ifdef WITH_CXX_TREES
#include <cp/cp-tree.h>
#elif defined WITH_C_TREES
#include <c-tree.h>
#else
#include <c-family/c-common.h>
#endif
#include <diagnostic-core.h>
#include <opts.h>
#include <tree-into-ssa.h>
#include <fold-const.h>
#include <attribs.h>
#include <langhooks.h>
#include <gimple-iterator.h>
#include <tree-cfg.h>
#include <tree-iterator.h>
#include <cfgloop.h>
// clang-format on

#include "gcc/shim/places.h"

#define GCC_AT_LEAST(major) (BUILDING_GCC_MAJOR >= (major))

#if GCC_AT_LEAST(15)
#define cpp_get_dir _cpp_get_file_dir
#endif

namespace footpath
{

// Without its range, and the scope that GCC may have joined to it.
inline GccLocation pure(location_t location)
{
    return location <= BUILTINS_LOCATION ? 0 : get_pure_location(location);
}

inline GccScope scope_of(tree block)
{
    while (block && TREE_CODE(block) == BLOCK && !inlined_function_outer_scope_p(block))
        block = BLOCK_SUPERCONTEXT(block);
    return block && TREE_CODE(block) == BLOCK ? block : nullptr;
}

inline GccPlace place_of(location_t location)
{
    return {scope_of(LOCATION_BLOCK(location)), pure(location)};
}

inline const char *symbol_of(tree declaration)
{
    return targetm.strip_name_encoding(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(declaration)));
}

inline bool has_attribute(tree declaration, const char *name)
{
    return lookup_attribute(name, DECL_ATTRIBUTES(declaration));
}

} // namespace footpath
