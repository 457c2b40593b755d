#include "gcc/shim/locations.h"
#include "gcc/shim/gcc.hpp"

#include <c-family/c-pragma.h>
#include <cpplib.h>

static std::set<std::string> users_headers;
static decltype(cpp_callbacks::file_change) on_file_change;

// CMake precompiles the user's headers through a file that it forces in with -include, and calls a system header.
static void watch_headers(cpp_reader *reader, const line_map_ordinary *map)
{
    static std::set<std::string> forced;
    cpp_buffer *buffer = map && map->reason == LC_ENTER && !MAIN_FILE_P(map) ? cpp_get_buffer(reader) : nullptr;
    if (buffer && cpp_get_file(buffer) && !cpp_get_options(reader)->preprocessed) {
        const cpp_dir *folder = cpp_get_dir(cpp_get_file(buffer));
        const expanded_location from = expand_location(linemap_included_from(map));
        const std::string includer = from.file ? from.file : "";
        const bool is_beside = folder && includer.substr(0, includer.rfind('/') + 1) == folder->name;
        if (!from.line && !map->sysp)
            forced.insert(map->to_file);
        else if (map->sysp && folder &&
                 (users_headers.count(includer) ? is_beside || !folder->sysp : forced.count(includer) && !folder->sysp))
            users_headers.insert(map->to_file);
    }
    on_file_change(reader, map);
}

void gcc_watch_headers(void)
{
    on_file_change = std::exchange(cpp_get_callbacks(parse_in)->file_change, watch_headers);
}

bool gcc_is_system_file(const char *file, bool says_gcc)
{
    return says_gcc && (users_headers.empty() || !file || !users_headers.count(file));
}

static const line_map_macro *map_of(GccLocation location)
{
    const auto own = static_cast<location_t>(location);
    const bool is_in_macro = own && linemap_location_from_macro_expansion_p(line_table, own);
    return is_in_macro ? linemap_check_macro(linemap_lookup(line_table, own)) : nullptr;
}

static GccLocation entry_of(GccLocation location, unsigned half)
{
    const line_map_macro *map = map_of(location);
    const location_t entry = map->macro_locations[2 * (location - map->start_location) + half];
    return entry == BUILTINS_LOCATION ? entry : footpath::pure(entry);
}

FilePlace gcc_file_place(GccLocation location)
{
    while (map_of(location))
        location = gcc_macro_use(location).name;
    const expanded_location place = expand_location(static_cast<location_t>(location));
    const bool is_built_in = location <= BUILTINS_LOCATION || !place.file || !place.line;
    return {is_built_in ? nullptr : place.file, static_cast<uint32_t>(place.line), static_cast<uint32_t>(place.column),
            gcc_is_system_file(place.file, place.sysp)};
}

MacroUse gcc_macro_use(GccLocation location)
{
    const line_map_macro *map = map_of(location);
    if (!map)
        return {};
#if GCC_AT_LEAST(14)
    const location_t name = map->get_expansion_point_location();
#else
    const location_t name = map->expansion;
#endif
    return {map->start_location, map->n_tokens, footpath::pure(name), linemap_map_get_macro_name(map)};
}

GccLocation gcc_token_origin(GccLocation location)
{
    return entry_of(location, 0);
}

GccLocation gcc_token_in_definition(GccLocation location)
{
    return entry_of(location, 1);
}

const char *gcc_input_file(void)
{
    return in_fnames[0];
}
