#include "model/map/scheme.h"

void scheme_clear(Scheme *scheme)
{
    g_clear_pointer(&scheme->fake_edges, g_array_unref);
    g_clear_pointer(&scheme->chords, g_array_unref);
    g_clear_pointer(&scheme->warm, numbering_free);
}
