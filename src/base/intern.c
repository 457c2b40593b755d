#include "base/intern.h"

#include <glib.h>

enum { CHUNK_BYTES = 1 << 16 };

/* g_intern_string keeps every table that it outgrows, which takes memory in the square of the number of strings. */
const char *intern(const char *text)
{
    static GMutex lock;
    static GStringChunk *strings;
    if (!text)
        return NULL;
    g_mutex_lock(&lock);
    strings = strings ? strings : g_string_chunk_new(CHUNK_BYTES);
    const char *interned = g_string_chunk_insert_const(strings, text);
    g_mutex_unlock(&lock);
    return interned;
}

const char *intern_taken(char *text)
{
    const char *interned = intern(text);
    g_free(text);
    return interned;
}
