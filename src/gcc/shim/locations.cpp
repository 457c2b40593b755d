#include "gcc/shim/gcc.hpp"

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
            place.sysp};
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
