#include "model/error.h"

G_DEFINE_QUARK(footpath_error, footpath_error)

bool fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(footpath_error_quark(), 0, format, arguments));
    va_end(arguments);
    return false;
}
